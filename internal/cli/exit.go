// Package cli holds what every howdah command shares: exit codes, signals and Hadoop's flags.
package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// Exit codes of every command but those that mirror one of Hadoop's.
const (
	exitFailed = 1
	exitUsage  = 2
)

// ExitError ends the process with a particular code. Err is nil when the command has already said why.
type ExitError struct {
	Code int
	Err  error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit code %d", e.Code)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Usagef reports that the command was called wrongly.
func Usagef(format string, args ...any) error {
	return &ExitError{Code: exitUsage, Err: fmt.Errorf(format, args...)}
}

// Args makes the failure of a cobra argument check a usage error.
func Args(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return Usagef("%w", err)
		}
		return nil
	}
}

// Group returns a command that only holds others. Alone it prints its help; an unknown word is a usage error.
func Group(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.AddCommand(children...)
	cmd.SuggestionsMinimumDistance = 2
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			return Usagef("there is no %q; did you mean %q?", args[0], near[0])
		}
		return Usagef("there is no %q", args[0])
	}
	if cmd.RunE == nil {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return cmd
}
