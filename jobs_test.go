package howdah_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-hadoop/howdah"
	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
)

func Options(f *flow.Flow) {
	f.Describe("Print the options", "- --count 3")
	values := fmt.Sprint(f.Option("count", 7, flow.Help("how many")), f.Option("loud", false), f.Option("wait", time.Second),
		f.Option("day", time.Time{}).Year(), " ", f.Choice("unit", []string{"kg", "lb"}))
	f.From([]struct{ Values string }{{values}}).Write(f.Arg("output"), format.TSV())
}

func TestArguments(t *testing.T) {
	s := shop(t)
	s.prints("job options -", "7 false 1s 1 kg\n")
	s.env = append(s.env, programVariable+"=one")
	s.prints("job --count -2 --loud - --wait 2m --day 2024-02-29 --unit LB", "-2 true 2m0s 2024 lb\n")
	s.fails("job - --day tomorrow", 2, "--day", "See 'job --help'")
	want := []string{"Print the options", "job OUTPUT", "  job - --count 3\n", "how many (default 7)", "--unit kg|lb", "--trap DIR"}
	if got := s.ok("job --help"); !containsAll(got.stdout, want) || got.stderr != "" {
		t.Errorf("--help gives %+v", got)
	}
}

var amounts = format.TSV("name", "amount:int")

type amount struct{ Amount int }

// doubled counts its calls, and refuses some amounts.
func doubled(f *flow.Flow, p *flow.Pipe) *flow.Pipe {
	calls := f.Counter("calls")
	return p.TryMap(func(row amount) (amount, error) {
		switch calls.Add(1); row.Amount {
		case 13:
			return row, errors.New("unlucky")
		case 666:
			panic("worse")
		}
		return amount{2 * row.Amount}, nil
	})
}

func Checked(f *flow.Flow) {
	doubled(f, f.Read(f.Arg("input"), amounts)).Assert(flow.Col("amount").Gt(0), "an amount is positive").Write(f.Arg("output"), format.TSV())
}

func TestBadRows(t *testing.T) {
	s := shop(t)
	for row, reason := range map[string]string{
		"b\t13": "unlucky", "b\t666": "worse", "b\t-1": "an amount is positive", "b\tten": `column amount: "ten" is not a number`, "b": "1 field",
	} {
		s.write(files{"in": "a\t1\n" + row + "\nc\t2\n"})
		if got := s.run("job checked in out"); got.code != 1 || !containsAll(got.stderr, []string{"in, line 2", reason}) {
			t.Errorf("%q gives %+v", row, got)
		}
		s.prints("job checked in - --trap bad --overwrite", "a\t2\nc\t4\n", "trapped 1 bad row", "calls=")
		if trapped := s.tree("bad")["part-00000"]; !strings.HasPrefix(trapped, "in\t4\t") || !strings.Contains(trapped, reason) ||
			!strings.HasSuffix(trapped, "\t"+row+"\n") || strings.Count(trapped, "\n") != 1 {
			t.Errorf("%q is trapped as %q", row, trapped)
		}
	}
}

// Split writes the small amounts before it finds fault with the sums of the others.
func Split(f *flow.Flow) {
	rows := f.Read(f.Arg("input"), amounts)
	rows.Where(flow.Col("amount").Lt(5)).Write(f.Arg("small"), format.TSV())
	doubled(f, totals(rows.Where(flow.Col("amount").Ge(5)))).Write(f.Arg("large"), format.TSV())
}

func totals(p *flow.Pipe) *flow.Pipe {
	return p.GroupBy("name").Aggregate(flow.Sum("amount").As("amount"))
}

func TestSeveralOutputsAppearTogether(t *testing.T) {
	s := shop(t)
	s.write(files{"good": "a\t1\nb\t6\nb\t8\n", "bad": "a\t2\nb\t6\nb\t7\n"})
	s.fails("job split bad small large.tsv", 1, "unlucky")
	s.prints("job split good small large.tsv; cat small/part-* large.tsv", "a\t1\nb\t28\n", "read 3 rows")
	s.fails("job split bad small large.tsv --overwrite", 1, "unlucky")
	s.fails("job split good other large.tsv", 1, "large.tsv already exists")
	s.fails("job split good other other/inner", 1, "overlap")
}

// Daily declares its flows in the wrong order.
func Daily(f *flow.Flow) {
	input, sums, best := f.Arg("input"), f.Arg("totals"), f.Arg("best")
	f.Cascade(
		func(f *flow.Flow) {
			doubled(f, f.Read(sums, amounts).Sort("-amount").Limit(1)).Write(best, format.TSV())
		},
		func(f *flow.Flow) { totals(f.Read(input, amounts)).Write(sums, format.TSV()) },
	)
}

func TestCascadeResumes(t *testing.T) {
	for _, names := range [][2]string{{"sums", "best"}, {"sums.tsv", "best.tsv.gz"}} {
		t.Run(names[0], func(t *testing.T) {
			s, sums, best := shop(t), names[0], names[1]
			daily, show := "job daily in "+sums+" "+best, "; job convert "+best+" - --quiet"
			s.write(files{"in": "a\t6\nb\t9\na\t7\n"})
			if got := s.run(daily); got.code != 1 || !strings.Contains(got.stderr, "unlucky") {
				t.Errorf("the second flow should fail: %+v", got)
			}
			s.prints("job convert "+sums+" -", "a\t13\nb\t9\n")
			s.fails(daily, 1, sums+" already exists")
			s.write(files{"in": "a\t6\nb\t9\n"})
			s.fails(daily+" --resume", 1, sums+" already exists")
			s.prints(daily+" --resume --overwrite"+show, "b\t18\n", "calls=1")
			s.prints(daily+" --resume"+show, "b\t18\n", sums+" is up to date", best+" is up to date", "read 0 rows")
			s.prints("rm -r "+best+"; "+daily+" --resume"+show, "b\t18\n", sums+" is up to date", "read 2 rows")
			s.prints("job convert in "+best+" --overwrite; "+daily+" --resume --overwrite"+show, "b\t18\n", sums+" is up to date", "calls=1")
			s.prints(daily+" --resume --overwrite --header --trap bad"+show, "b\t18\n", "read 2 rows") // the header is the input's alone
		})
	}
}

func TestAResultThatLostAPartIsNotUpToDate(t *testing.T) {
	s := shop(t)
	const job = "job locations u t out --parts 2 --resume --overwrite"
	s.ok(job+"; "+job, "out is up to date")
	s.prints("rm out/part-00001; "+job+"; sort out/part-*", locations, "read 8 rows")
}

func TestAnotherCodecInsideAFileIsNotUpToDate(t *testing.T) {
	s := shop(t)
	const job = "job convert u out.avro --resume --overwrite --compress "
	s.ok(job+"snappy; "+job+"snappy", "out.avro is up to date")
	s.prints(job+"zstd; grep -c zstandard out.avro", "1\n", "read 3 rows")
}

func TestAnotherDefaultIsNotUpToDate(t *testing.T) {
	s := shop(t)
	for _, run := range []struct {
		today   string
		skipped bool
	}{{"monday", false}, {"monday", true}, {"tuesday", false}} {
		stats := must(howdah.Run(t.Context(), func(f *flow.Flow) {
			day := f.Option("day", run.today)
			f.Read(s.dir+"/u", format.Lines()).Limit(1).
				MapTo(func(struct{}) struct{ Day string } { return struct{ Day string }{day} }).
				Write(s.dir+"/out/day.tsv", format.TSV())
		}, "--local", "--resume", "--overwrite"))
		if s.prints("cat out/day.tsv", run.today+"\n"); stats.Flows[0].Skipped != run.skipped {
			t.Errorf("%+v gives %+v", run, stats.Flows)
		}
	}
}

func TestCascadeIsCheckedBeforeItStarts(t *testing.T) {
	s := shop(t)
	s.write(files{"in": "a\t1\n", "best/_SUCCESS": ""})
	s.fails("job daily in sums best", 1, "best already exists")
	s.fails("job daily new sums new", 1, "each wait for another")
	if got := s.ok("job daily in sums best --explain=dot"); !strings.Contains(got.stdout, "style=dashed") {
		t.Errorf("no edge leads from one flow to the other:\n%s", got.stdout)
	}
}

// Saved has work before its checkpoint that also leads past it, from two places.
func Saved(f *flow.Flow) {
	rows := doubled(f, f.Read(f.Arg("input"), amounts))
	sums := totals(rows)
	saved := sums.Project("name").Checkpoint(f.Arg("checkpoint"))
	saved.Join(sums, flow.Using("name")).Sort("name").Write(f.Arg("output"), format.TSV())
	rows.GroupAll().Aggregate(flow.Count()).Write(f.Arg("count"), format.TSV())
}

func TestCheckpoint(t *testing.T) {
	s := shop(t)
	s.write(files{"in": "a\t1\nb\t2\nb\t13\na\t3\n"})
	saved, want := "job saved in 'kept[1]' - count.tsv --trap bad --overwrite", "a\t8\nb\t4\n3\n"
	s.prints(saved+"; cat count.tsv", want, "read 4 rows", "trapped 1 bad row;", "calls=4\n")
	s.prints("rm count.tsv; "+saved+" --resume; cat count.tsv", want, "kept[1] is up to date", "read 0 rows")
	s.prints("job convert bad - | cut -f 4-", "b\t13\n")
	s.write(files{"in": "c\t5\n"})
	s.prints("job saved in 'kept[1]' - one.tsv --resume; cat one.tsv", "c\t10\n1\n", "calls=1\n")
	s.prints("job saved - piped - two.tsv < in; cat two.tsv", "c\t10\n1\n")
	s.fails("job saved in u - three.tsv --overwrite", 1, "not a job's result")
}

func Stopwords(f *flow.Flow) {
	stop := f.SideFile(f.Arg("stop"), func(content []byte) ([]string, error) {
		if len(content) == 0 {
			return nil, errors.New("no words")
		}
		return strings.Fields(string(content)), nil
	})
	f.Read(f.Arg("input"), format.Lines()).Words("line", "word").
		Filter(func(row struct{ Word string }) bool { return !slices.Contains(stop(), row.Word) }).
		Write(f.Arg("output"), format.TSV("word"))
}

func TestSideFiles(t *testing.T) {
	s := shop(t)
	s.write(files{"stop/1": "the", "stop/2": "a", "none": "", "text": "the cat has a hat\n"})
	s.prints("job stopwords stop text -", "cat\nhas\nhat\n")
	s.fails("job stopwords none text out", 1, "side file none: no words")
	s.fails("job stopwords missing text out", 1, "missing does not exist")
	s.fails("job stopwords stop text stop/out", 1, "lies inside")
	s.ok("job stopwords stop text out --resume")
	s.write(files{"stop/2": "has"})
	s.prints("job stopwords stop text out --resume --overwrite; cat out/part-*", "cat\na\nhat\n")
}
