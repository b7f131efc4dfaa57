// Package dfs is Hadoop's file system shell, hdfs dfs, with its flags, output and exit codes.
package dfs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/hadoop/conf"
)

// Hadoop's exit codes.
const (
	exitFailed      = 1
	exitInterrupted = 130
	exitUsage       = 255
)

// Shell runs commands with these standard streams.
type Shell struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs one command line, such as "-D dfs.replication=2 -put a b", and returns its exit code.
func (s Shell) Run(ctx context.Context, args []string) int {
	c := &call{Shell: s, ctx: ctx, name: "dfs", out: bufio.NewWriterSize(s.Stdout, leadSize)}
	generic, args, err := parseGeneric(args)
	if err != nil || len(args) == 0 {
		return c.misuse("dfs", err, Usage())
	}
	cmd, err := lookup(args[0])
	if err != nil {
		return c.misuse(args[0], err, "See 'howdah dfs --help' for the commands.\n")
	}
	c.name = cmd.name
	generic.Notice = c.warn
	disconnect, err := c.connect(generic)
	if err == nil {
		defer disconnect()
		err = cmd.run(c, args[1:])
	}
	if _, misused := errors.AsType[usageError](err); misused {
		return c.misuse(args[0], err, cmd.usage())
	}
	c.report(err)
	if err := c.out.Flush(); !c.failed {
		c.report(err)
	}
	switch {
	case ctx.Err() != nil:
		c.warn("Interrupted")
		return exitInterrupted
	case c.failed:
		return exitFailed
	}
	return 0
}

// call is one run of a command.
type call struct {
	Shell
	ctx    context.Context
	name   string
	conf   *conf.Conf
	mounts *hdfsio.Mounts
	local  *hdfsio.Mounts // for operands that are local unless they are URIs
	out    *bufio.Writer  // keeps its first error, which Run reports
	failed bool
}

func (c *call) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

// say writes to standard error, after all that was printed before.
func (c *call) say(format string, args ...any) {
	_ = c.out.Flush()
	_, _ = fmt.Fprintf(c.Stderr, format, args...)
}

// warn may be called from any goroutine.
func (c *call) warn(message string) { _, _ = fmt.Fprintf(c.Stderr, "%s: %s\n", c.name, message) }

// report makes the command fail, but lets it go on with its other paths.
func (c *call) report(err error) {
	if err == nil {
		return
	}
	c.failed = true
	if c.ctx.Err() == nil {
		c.say("%s: %v\n", c.name, err)
	}
}

func (c *call) misuse(word string, err error, advice string) int {
	if err != nil {
		c.say("%s: %v\n", word, err)
	}
	if _, err := lookup("-" + word); err == nil && !strings.HasPrefix(word, "-") {
		c.say("Did you mean -%s?  This command begins with a dash.\n", word)
	}
	c.say("%s", advice)
	return exitUsage
}
