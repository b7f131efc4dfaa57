package howdah_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/howdah-hadoop/howdah/internal/mapreduce"
)

func openTerminal() (screen, device *os.File) {
	screen = must(os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0))
	check(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	name := fmt.Sprint("/dev/pts/", must(unix.IoctlGetUint32(int(screen.Fd()), unix.TIOCGPTN)))
	return screen, must(os.OpenFile(name, os.O_RDWR|unix.O_NOCTTY, 0))
}

// The job waits for its reader, and the reader for the job's progress.
func TestProgressGivesWayToTheSummary(t *testing.T) {
	s := shop(t)
	s.write(files{"many": strings.Repeat("a line\n", 200_000)})
	screen, device := openTerminal()
	defer screen.Close()
	cmd := s.command("exec timeout 60 job convert many -")
	cmd.Stderr = device
	stdout := must(cmd.StdoutPipe())
	check(cmd.Start())
	check(device.Close())
	shown := bufio.NewReader(screen)
	progress, _ := shown.ReadString('/')
	must(io.Copy(io.Discard, stdout))
	rest, _ := io.ReadAll(shown) // a terminal that nothing has open ends in an error
	check(cmd.Wait())
	if !regexp.MustCompile(`convert +\d+% .* of 1.3 MiB .*B/$`).MatchString(progress) ||
		!regexp.MustCompile(`\r\x1b\[Kconvert: read 200,000 rows .*\r\n$`).Match(rest) {
		t.Errorf("the terminal shows %q, and then %q", progress, rest)
	}
}

func TestNothingIsRedrawnOnADumbTerminal(t *testing.T) {
	t.Setenv("TERM", "dumb")
	screen, device := openTerminal()
	defer screen.Close()
	mapreduce.NewBoard(device).Watch("job")(mapreduce.Status{ID: "application_1_0001", State: mapreduce.Running})
	check(device.Close())
	if shown, _ := io.ReadAll(screen); string(shown) != "job: application_1_0001\r\n" {
		t.Errorf("the terminal shows %q", shown)
	}
}
