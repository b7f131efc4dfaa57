package howdah_test

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/howdah-hadoop/howdah"
)

func shop(t *testing.T) *shell {
	t.Parallel()
	return newShell(t, files{"u/users.txt": users, "t/sales.txt": sales})
}

var callStyles = []string{"--users u --transactions t --output %s", "--input1 u --input2 t --output %s", "u t %s"}

func TestCallStyles(t *testing.T) {
	s := shop(t)
	for i, style := range append(callStyles, "--output=%s --transactions t u --run=local --local") {
		output := fmt.Sprint("out", i)
		s.prints("job locations "+fmt.Sprintf(style, output), "", "locations: read 8 rows", "wrote 2 rows")
		s.holds(output, files{"part-00000": locations, "_SUCCESS": ""})
	}
	s.prints("job --local --threads 3 locations u t -", locations)
	if got := s.ok("job locations u t - --quiet"); got != (outcome{stdout: locations}) {
		t.Errorf("--quiet gives %+v", got)
	}
}

func TestJoinKinds(t *testing.T) {
	s := shop(t)
	s.write(files{"t/more.txt": "6\t2\t9\t1\ta chicken\n7\t3\t9\t1\ta hat\n"})
	s.prints("job locations u t -", locations+"3\t0\n")
	s.prints("job locations u t - --join inner", locations)
}

func TestInputPaths(t *testing.T) {
	s := shop(t)
	s.write(files{"in/b": "2\n", "in/a/deep/x": "1\n", "in/c.log": "3", "in/_hidden": "no\n", "in/.dir/x": "no\n", "done/_SUCCESS": ""})
	s.prints("job convert in -", "1\n2\n3\n")
	s.prints("job convert 'in/*.log,in/b' -", "2\n3\n")
	s.prints(`job convert "file://$PWD/in/{b,c.log}" -`, "2\n3\n")
	s.prints("job wordcount done -", "")
	s.prints("cat t/* | job locations u - -", locations)
	s.prints("cat u/* | job locations - t -", locations)
	s.prints(`(echo a,b,c,d; tr '\t' , < u/users.txt) > u2; (echo a,b,c,d,e; tr '\t' , < t/sales.txt) > t2
		job locations u2 t2 - --header --delimiter ,`, locations)
	s.prints(`printf 'a\001b\n' | job convert - - --delimiter '\001'`, "a\tb\n")
}

func TestWrongCalls(t *testing.T) {
	s := shop(t)
	for line, says := range map[string]string{
		"location u t out":                           `did you mean "locations"`,
		"location --users u":                         `did you mean "locations"`,
		"--users u --output out":                     "unknown flag: --users",
		"locations u t":                              "--output must be given",
		"locations u t out more":                     `"more" is one argument too many`,
		"locations u t ''":                           "a path is empty",
		"locations --users u --input1 t t out":       "--users is already",
		"locations u t out --join outer":             "none of left, inner",
		"locations u t out --bogus":                  "--bogus",
		"locations u t out --run spark":              "--run is local or yarn",
		"locations u t out --local --hdfs":           "not both",
		"locations u t out --threads 0":              "--threads",
		"locations u t out --memory lots":            "--memory",
		"locations u t out --tmp nowhere":            "no local directory nowhere",
		"locations u t out --parts -1":               "--parts",
		"locations u t out.tsv --parts 2":            "is one file",
		"locations u t out --compress rar":           "--compress",
		"locations u t out.tsv --compress gzip":      "extension",
		"locations u t out --format xls":             "--format",
		"locations u t out.tsv --format csv":         "asks for tsv",
		"locations u t out --delimiter ::":           "--delimiter",
		"locations u t out --explain=svg":            "--explain",
		"locations u t out --stats nowhere/x":        "no local directory nowhere",
		"locations u t out --stats u":                "u is a directory",
		"locations u t out --stats t/sales.txt":      "overlaps the input t",
		"locations u t a,b.json --stats a,b.json":    "overlaps the output a,b.json",
		"locations u t out --trap bad --stats bad":   "overlaps the output bad",
		"locations u t out --trap -":                 "--trap",
		"locations u t out -D novalue":               "novalue",
		"locations u t out --map --reduce":           "only one of",
		"locations - - out":                          "only once",
		"options out --count many":                   `--count: "many"`,
		"split t/sales.txt same same":                "written twice",
		"daily t/sales.txt same same":                "written twice",
		"saved t/sales.txt - out other":              "a checkpoint needs a directory",
		"locations --map":                            "both sides of the join",
		"locations u t --map":                        "leave out the path",
		"wordcount t --reduce":                       "leave out the path",
		"daily --map --totals a --best b":            "cascade of 2 flows",
		"split --map --small a --large b":            "has 2 outputs",
		"stopwords --map":                            "--stop must be given",
		"locations u t out --map --run yarn":         "only one of",
		"locations u t out --delimiter '\"' --local": "cannot separate",
	} {
		s.fails("job "+line, 2, says, "--help")
	}
}

func TestFailuresChangeNothing(t *testing.T) {
	s := shop(t)
	s.write(files{
		"torn": sales + "6\t2\n", "commas": strings.ReplaceAll(users, "\t", ","), "old/_SUCCESS": "", "old/part-00000": "old\n",
		"mine/notes": "keep\n", "file": "keep\n", "upload/x._COPYING_": "", "padded": strings.ReplaceAll(users, "\t", " \t"),
		"tabs.csv": "a,\"b\tc\"\n",
	})
	for line, says := range map[string][]string{
		"locations missing t new/out":         {"input missing does not exist"},
		"locations 'u/*.gz' t out":            {"matches no file"},
		"locations u upload out":              {"still being uploaded"},
		"locations u torn out":                {"torn, line 6", "2 fields"},
		"locations u torn old --overwrite":    {"torn, line 6"},
		"locations commas t out":              {"commas, line 1", "try --delimiter ,"},
		"locations padded t out":              {"trim"},
		"locations u t, out":                  {"input t,", "stray comma"},
		"locations u t old":                   {"already exists", "--overwrite"},
		"locations u t file":                  {"already exists"},
		"locations u t mine --overwrite":      {"not a job's result"},
		"locations u t u --overwrite":         {"is the input"},
		"locations u t t/out":                 {"lies inside the input"},
		"locations u t . --overwrite":         {"holds the input"},
		"locations u t out --trap t/bad":      {"lies inside the input"},
		"locations u t out --trap out":        {"overlap"},
		"locations u t out --hdfs":            {"no cluster is configured"},
		"locations u t ftp://localhost/out":   {"not supported"},
		"locations u t out --conf nowhere":    {"nowhere"},
		"convert tabs.csv out":                {"tabs.csv, line 1", "holds a tab"},
		"locations u t - --quiet > /dev/full": {"no space left"},
	} {
		if _, err := os.Stat("/dev/full"); err == nil || !strings.Contains(line, "/dev/full") {
			s.fails("job "+line, 1, says...)
		}
	}
}

func TestUnfitInputPrintsNoGroups(t *testing.T) {
	s := shop(t)
	s.write(files{"padded": strings.ReplaceAll(users, "\t", " \t"), "order": strings.Repeat("1\t", 23) + "1\n"})
	for _, line := range []string{"job locations padded t -", "job sizes order,u -"} {
		if got := s.run(line); got.code != 1 || got.stdout != "" {
			t.Errorf("%s: got %+v, want a failure and no rows", line, got)
		}
	}
}

func TestAWordThatSpellsNullIsQuotedInCSV(t *testing.T) {
	s := shop(t)
	s.write(files{"text": `\N`})
	s.prints("job wordcount text - --format csv", "\"\\N\",1\n")
}

func TestOutputShapes(t *testing.T) {
	s := shop(t)
	s.write(files{"old/_SUCCESS": "", "old/part-00007": "old\n", "file": "old\n", "none": ""})
	for _, line := range []string{"empty", "old --overwrite", "file --overwrite", "deep/er/out", "slash/", "'odd[1],{2}'"} {
		s.ok("mkdir -p empty; job locations u t " + line)
		s.holds(strings.Trim(strings.Fields(line)[0], "'"), files{"part-00000": locations, "_SUCCESS": ""})
	}
	s.prints("job locations u t x.tsv; cat x.tsv", locations)
	s.prints("job locations u t x.csv.gz; gzip -dc x.csv.gz", "1,3\n2,1\n")
	s.prints("job locations u t - --format csv --compress gzip | gzip -dc", "1,3\n2,1\n")
	s.prints("job locations u t three --parts 3 --compress gzip; ls three | grep -c '^part-0000[012].gz$'; gzip -dc three/part*", "3\n"+locations)
	s.ok("job wordcount none nothing")
	s.holds("nothing", files{"part-00000": "", "_SUCCESS": ""})
}

func TestResourcesAndStats(t *testing.T) {
	s := shop(t)
	var lines []string
	for i := range 30_000 {
		lines = append(lines, fmt.Sprintf("%x is line %d\n", uint32(i)*2654435761, i))
	}
	s.write(files{"lines": strings.Join(lines, "")})
	slices.Sort(lines)
	s.ok("mkdir tmp; job sort lines sorted.txt --memory 256KiB --threads 3 --tmp tmp --stats stats.json", "spilled")
	var stats howdah.Stats
	all := s.tree("")
	check(json.Unmarshal([]byte(all["stats.json"]), &stats))
	if all["sorted.txt"] != strings.Join(lines, "") || all["tmp"] != "/" {
		t.Error("the lines are not sorted, or a spill file is left")
	}
	if stats.Job != "sort" || stats.RowsRead != 30_000 || stats.RowsWritten != 30_000 || stats.BytesRead != int64(len(all["lines"])) ||
		stats.BytesSpilled == 0 || stats.Seconds <= 0 || len(stats.Flows) != 1 {
		t.Errorf("--stats wrote %s", all["stats.json"])
	}
	s.prints(`job sort lines again --stats - | grep '"bytes_spilled"'`, "  \"bytes_spilled\": 0,\n")
}

func TestExplainRunsNothing(t *testing.T) {
	s := shop(t)
	before := s.tree("")
	for flag, want := range map[string][]string{
		"--explain":     {"read u as tsv", "left join on (user_id) = (id)", "write out as tsv"},
		"--explain=dot": {"digraph flow {", "->", "left join"},
	} {
		if got := s.ok("job locations u t out " + flag); !containsAll(got.stdout, want) || got.stderr != "" {
			t.Errorf("%s gives %+v", flag, got)
		}
	}
	s.holds("", before)
}

func TestJobsAreListedAndHaveHelp(t *testing.T) {
	s := shop(t)
	for line, want := range map[string][]string{
		"job":                {"locations", "sizes", "normalize", "wordcount", "sort", "convert", "Examples:\n  job options --help"},
		"job checked --help": {"Examples:\n  job checked --input INPUT --output OUTPUT", "--overwrite", "The exit code is"},
	} {
		if got := s.ok(line); !containsAll(got.stdout, want) {
			t.Errorf("%s gives %+v", line, got)
		}
	}
}

func TestJeans(t *testing.T) {
	s := shop(t)
	rest := strings.Repeat("\t0", 11)
	order := func(country, sizes string) string {
		return "SS08\tslim\t2009-01-01 10:00:00\t" + country + "\ta\t\tNULL\td\tnew\tblue\t32\t" + sizes + rest + "\n"
	}
	s.write(files{"orders": order("sweden", "1\t0") + order("spain", "0\t0") + "short\trow\n" + order("sweden", "0\t2"), "misfit": "short\trow\n"})
	s.prints("job sizes orders -", "spain\t0\t0"+rest+"\nsweden\t1\t2"+rest+"\n", "left out 1 row of another width")
	zeros := strings.Repeat(",0", 11)
	s.prints("job sizes - - < orders | job normalize - -", "spain\t0,0"+zeros+"\nsweden\t33.3333333333333,66.6666666666667"+zeros+"\n")
	s.fails("job sizes orders,misfit out", 1, "no row fits", "misfit")
}

func TestPublishedResults(t *testing.T) {
	jeans, sakila := sample(t, "jeans"), sample(t, "join-sakila")
	s := shop(t)
	s.env = append(s.env, "JEANS="+jeans, "SAKILA="+sakila)
	content := func(name string) string { return string(must(os.ReadFile(name))) }
	s.prints(`job sizes "$JEANS/orders.tsv" sizes; cat sizes/part-*`, content(jeans+"/sizes"))
	s.prints("job normalize sizes -", content(jeans+"/normalized_sizes"))
	s.prints(`job sizes --map < "$JEANS/orders.tsv" | sort | job sizes --reduce | job normalize --map`, content(jeans+"/normalized_sizes"))
	s.prints(`job locations "$SAKILA/users.tsv" "$SAKILA/transactions.tsv" - | sort -n`, content(sakila+"/expected.tsv"))
}

// A locale's sort may put equal keys apart, as do these.
func TestLineFiltersAfterAnySort(t *testing.T) {
	s := shop(t)
	s.write(files{"text": "a A b a-b ab a \\N \\ é É\n\nA ab \xff a \\t\n"})
	for _, job := range []string{"wordcount", "sort", "convert"} {
		want := s.ok("job " + job + " text -").stdout
		sorts := []string{"LC_ALL=C sort", "LC_ALL=C sort -f -r", "LC_ALL=C sort -d", "cat"}
		if job == "convert" {
			sorts = sorts[3:]
		}
		for _, sort := range sorts {
			if got := s.ok(fmt.Sprintf("job %s --map < text | %s | job %s --reduce", job, sort, job)); got != (outcome{stdout: want}) {
				t.Errorf("%s around %s gives %+v, want %q", job, sort, got, want)
			}
		}
	}
	s.prints("job locations --users u --map < t/sales.txt | sort | job locations --users u --reduce", locations)
	s.prints("job wordcount --map u/users.txt | sort | job wordcount --reduce | grep EN", "EN\t2\n")
}

func TestClosedPipeLeavesNothing(t *testing.T) {
	s := shop(t)
	s.write(files{"many": strings.Repeat("a line\n", 200_000)})
	before := s.tree("")
	if got := s.run("(job convert many - --trap bad; echo $? >&2) | head -1"); got != (outcome{0, "a line\n", "1\n"}) {
		t.Errorf("got %+v", got)
	}
	s.holds("", before)
}

// interrupt starts a line that reads standard input for ever, and signals it once started is true.
func (s *shell) interrupt(line string, started func() bool, signals ...syscall.Signal) {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(line)
	cmd.Stderr = &stderr
	stdin := must(cmd.StdinPipe())
	check(cmd.Start())
	must(stdin.Write([]byte(sales)))
	eventually(s.t, "the job starts", started)
	start := time.Now()
	for _, signal := range signals {
		check(cmd.Process.Signal(signal))
	}
	// The promise is a second. The rest is for a busy machine.
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || !strings.HasSuffix(stderr.String(), ": interrupted\n") || time.Since(start) > 5*time.Second {
		s.t.Errorf("%v: %v after %v: %s", signals, cmd.ProcessState, time.Since(start), &stderr)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func (s *shell) isWriting() bool { return len(must(filepath.Glob(s.dir+"/.howdah-*/new"))) > 0 }

func TestSignalsLeaveNothing(t *testing.T) {
	s := shop(t)
	s.ok("job locations u t old")
	before := s.tree("")
	for _, signals := range [][]syscall.Signal{{syscall.SIGINT}, {syscall.SIGTERM}, {syscall.SIGHUP}, {syscall.SIGHUP, syscall.SIGTERM}} {
		s.interrupt("exec job locations u - old --overwrite --trap bad", s.isWriting, signals...)
		s.holds("", before)
	}
}

func TestNohupOutlivesTheTerminal(t *testing.T) {
	s := shop(t)
	cmd := s.command("exec nohup job locations u - out.tsv --trap bad")
	stdin := must(cmd.StdinPipe())
	check(cmd.Start())
	eventually(t, "the job starts", s.isWriting)
	check(cmd.Process.Signal(syscall.SIGHUP))
	time.Sleep(100 * time.Millisecond)
	_, _ = stdin.Write([]byte(sales))
	check(stdin.Close())
	if err := cmd.Wait(); err != nil || s.tree("")["out.tsv"] != locations {
		t.Errorf("%v, leaving %q", err, s.tree(""))
	}
}
