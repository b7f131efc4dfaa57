package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// OutliveClosedPipes makes a write to a closed standard output or error fail, where it would end the process before
// that has killed its applications and removed its unfinished results.
func OutliveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }

// cleanUpTime is how long a command has after a signal before another may end it. A closed terminal and timeout(1)
// both send two at once.
const cleanUpTime = time.Second

// Execute runs root with a context that Ctrl-C, SIGTERM and SIGHUP cancel, prints its error, and returns the
// process's exit code. If that does not stop it, a later signal ends the process at once.
func Execute(root *cobra.Command) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cleanUpTime, stop) })()

	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if words := cmd.Flags().Args(); cmd.HasSubCommands() && len(words) > 0 {
			return cmd.ValidateArgs(words) // the unknown command is the mistake to report, not its flags
		}
		return Usagef("%w", err)
	})
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*ExitError](err)
	if !ok {
		exit = &ExitError{Code: exitFailed, Err: err}
	}
	switch {
	case exit.Err == nil:
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		root.PrintErrf("%s: interrupted\n", root.Name())
	case exit.Code == exitUsage:
		root.PrintErrf("%s: %v\nSee '%s --help'.\n", root.Name(), err, cmd.CommandPath())
	default:
		root.PrintErrf("%s: %v\n", root.Name(), err)
	}
	return exit.Code
}
