// Package interrupt lets waits end with their context, and lets cleaning up go on a little after it.
package interrupt

import (
	"context"
	"time"
)

// grace is how long cleaning up may hold up a program that was told to stop.
const grace = 700 * time.Millisecond

// Afterwards returns a context for cleaning up. It outlives ctx by long enough for a few calls to a server that answers,
// and no longer, so that one that does not answer cannot hold up Ctrl-C.
func Afterwards(ctx context.Context) (context.Context, context.CancelFunc) {
	return Outliving(ctx, grace)
}

// Outliving returns a context that ends some time after ctx does, or after now if ctx has ended.
func Outliving(ctx context.Context, by time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(by):
			cancel()
		case <-later.Done():
		}
	})
	return later, func() { stop(); cancel() }
}

// Sleep waits, and fails if ctx ends first.
func Sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
