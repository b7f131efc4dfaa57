// Package jobcmd turns a job into a command, with its own flags and those that every job takes.
package jobcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/internal/cli"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/yarn"
)

const (
	// leastHeap leaves room for what is outside the budget, however small that is.
	leastHeap   = 128 << 20
	mostBallast = 24 << 20
)

// Call is one use of a job: its flags, and then its run.
type Call struct {
	settings
	job         func(*flow.Flow)
	described   *plan.Draft
	given       map[string]string
	own, shared *pflag.FlagSet
	err         error // in the job's arguments
}

// New returns a call that reads and writes this process's standard streams, and logs nothing.
func New(job func(*flow.Flow)) *Call {
	c := &Call{job: job, described: runner.Describe(job), given: map[string]string{}}
	c.own, c.shared = pflag.NewFlagSet("", pflag.ContinueOnError), pflag.NewFlagSet("", pflag.ContinueOnError)
	c.own.SortFlags, c.shared.SortFlags = false, false
	c.register(c.shared)
	c.Stdin, c.Stdout, c.files.Hadoop.Notice = os.Stdin, os.Stdout, nil
	c.err = registerArguments(c.own, c.shared, c.described, c.given)
	return c
}

// Run runs the job with a command line's arguments.
func (c *Call) Run(ctx context.Context, args []string) (runner.Stats, error) {
	flags := pflag.NewFlagSet(c.described.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.AddFlagSet(c.own)
	flags.AddFlagSet(c.shared)
	if err := cmp.Or(c.err, flags.Parse(args)); err != nil {
		return runner.Stats{}, err
	}
	return c.run(ctx, flags.Args())
}

// Command returns the command that runs a job.
func Command(job func(*flow.Flow)) *cobra.Command {
	c := New(job)
	cmd := &cobra.Command{
		Use: usageLine(c.described), Short: c.described.Summary, Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, words []string) error {
			if c.files.Hadoop.Notice = cli.Notice; !c.quiet && !c.mapSide && !c.reduceSide {
				c.Log = cmd.ErrOrStderr()
			}
			cli.OutliveClosedPipes()
			memory := cmp.Or(c.Memory, mem.DefaultLimit())
			debug.SetMemoryLimit(max(memory+memory/16, leastHeap)) // or garbage could double what the job holds
			// Pages that are never touched cost nothing, and keep the collector from running every few megabytes.
			ballast := make([]byte, min(memory/64, mostBallast))
			defer runtime.KeepAlive(ballast)
			stats, err := c.run(cmd.Context(), words)
			if errors.Is(err, runner.ErrReaderGone) {
				return &cli.ExitError{Code: 1}
			}
			// A filter is quiet unless rows were lost, since Hadoop Streaming would log a line for each task.
			if err == nil && !c.quiet && c.explain == "" && (c.Log != nil || stats.BadRows+stats.OtherWidths > 0) {
				cmd.PrintErrln(stats)
			}
			return err
		},
	}
	cmd.Flags().AddFlagSet(c.own)
	cmd.Flags().AddFlagSet(c.shared)
	cmd.SetUsageFunc(c.printUsage)
	return cmd
}

func (c *Call) printUsage(cmd *cobra.Command) error {
	cmd.Printf("Usage:\n  %s\n\nExamples:\n", cmd.UseLine())
	for _, example := range examples(c.described) {
		cmd.Printf("  %s %s\n", cmd.CommandPath(), example)
	}
	if c.own.HasFlags() {
		cmd.Printf("\nThe job's arguments (those in the usage line may also go by position):\n%s", c.own.FlagUsages())
	}
	cmd.Printf("\nFlags of every job:\n%s", c.shared.FlagUsages())
	cmd.Println("\nThe exit code is 0, 1 if the job failed, or 2 if it was called wrongly.")
	return nil
}

// Group makes cmd hold a command for each job. Alone, it lists them.
func Group(cmd *cobra.Command, jobs ...func(*flow.Flow)) *cobra.Command {
	var commands []*cobra.Command
	for _, job := range jobs {
		commands = append(commands, Command(job))
	}
	cmd.Example = cmp.Or(cmd.Example, fmt.Sprintf("  %s %s --help", cmd.Name(), commands[0].Name()))
	// Cobra must know which flags take a value, to find the job's name after them.
	early := pflag.NewFlagSet("", pflag.ContinueOnError)
	new(settings).register(early)
	early.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	cmd.Flags().AddFlagSet(early)
	cmd.PersistentPreRunE = func(run *cobra.Command, _ []string) error {
		if slices.ContainsFunc(commands, func(other *cobra.Command) bool { return other != run && other.Name() == run.Name() }) {
			return fmt.Errorf("two jobs are called %s: give one another name with Flow.Name", run.Name())
		}
		return nil
	}
	return cli.Group(cmd, commands...)
}

func (c *Call) run(ctx context.Context, words []string) (stats runner.Stats, err error) {
	if c.err != nil {
		return stats, c.err
	}
	if err := c.resolve(); err != nil {
		return stats, cli.Usagef("%w", err)
	}
	draft, err := c.declare(words)
	if err != nil {
		return stats, err
	}
	if err := c.resolveInputs(draft); err != nil {
		return stats, err
	}
	cluster, mounts, err := c.files.Mount()
	if err != nil {
		return stats, err
	}
	defer mounts.Close()
	if c.where != "local" || c.explain != "" {
		engine, err := yarn.New(cluster, mounts, c.tasks)
		if err != nil {
			return stats, err
		}
		defer engine.Close()
		c.Engine, c.Stages = engine.Run, engine.Explain
	}
	if c.Mounts = mounts; c.explain != "" {
		return stats, c.printPlan(ctx, draft)
	}
	if err := c.checkStatsApart(ctx, draft); err != nil {
		return stats, err
	}
	if stats, err = runner.Run(ctx, draft, c.Options); err != nil || c.stats == "" {
		return stats, err
	}
	return stats, c.writeStats(stats)
}

// declare has the job describe its flows. For a line filter, the paths that are not given are the standard streams.
func (c *Call) declare(words []string) (*plan.Draft, error) {
	missing, err := place(c.described, c.given, words)
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 && c.Side == runner.Whole {
		return nil, missingError(missing)
	}
	if len(missing) > 0 {
		if err := c.checkArePaths(missing); err != nil {
			return nil, err
		}
	}
	for _, name := range missing {
		c.given[name] = plan.Standard
	}
	return runner.Declare(c.job, c.given)
}

// checkArePaths gives each missing argument a value of its own, and sees whether the job reads or writes that.
func (c *Call) checkArePaths(missing []string) error {
	probe := maps.Clone(c.given)
	for _, name := range missing {
		probe[name] = "--" + name
	}
	draft, err := runner.Declare(c.job, probe)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(missing), func(name string) bool {
		return slices.ContainsFunc(draft.Steps, func(s *plan.Step) bool { return slices.Contains(slices.Concat(s.Reads, s.Writes), probe[name]) })
	})
	if len(others) > 0 {
		return missingError(others)
	}
	return nil
}

func (c *Call) printPlan(ctx context.Context, draft *plan.Draft) error {
	plans, err := runner.Explain(ctx, draft, c.Options)
	if err != nil {
		return err
	}
	show := plan.Text
	if c.explain == "dot" {
		show = plan.Dot
	}
	_, err = io.WriteString(c.Stdout, show(plans))
	return err
}
