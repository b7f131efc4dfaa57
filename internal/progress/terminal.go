package progress

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Wipe erases the line that the cursor is in.
const Wipe = "\r\x1b[K"

// Terminal returns a function that gives w's width, or nil unless w is a terminal on which a line can be redrawn.
func Terminal(w io.Writer) (width func() int) {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() int {
		columns, _, err := term.GetSize(int(f.Fd()))
		if err != nil || columns <= 0 {
			return 80
		}
		return columns
	}
}

// Fit cuts a line so that Wipe can erase it. The last column stays free: some terminals wrap as soon as it is filled.
func Fit(line string, width int) string {
	text := []rune(line)
	return string(text[:min(len(text), width-1)])
}
