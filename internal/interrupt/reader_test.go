package interrupt

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

func TestReaderPassesBytesAndErrorsOn(t *testing.T) {
	broken := errors.New("broken")
	for source, want := range map[io.Reader]error{
		strings.NewReader("text"): nil,
		io.MultiReader(strings.NewReader("text"), iotest.ErrReader(broken)): broken,
	} {
		if got, err := io.ReadAll(Reader(t.Context(), source)); string(got) != "text" || !errors.Is(err, want) {
			t.Errorf("got %q, %v, want the error %v", got, err, want)
		}
	}
}

func TestAStuckReadEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent, _ := io.Pipe()
		defer silent.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := io.ReadAll(Reader(ctx, silent)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
