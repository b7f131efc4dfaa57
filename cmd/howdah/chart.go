package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/howdah-hadoop/howdah/internal/chart"
	"github.com/howdah-hadoop/howdah/internal/cli"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/runner"
)

type chartOptions struct {
	table    chart.Table
	captions chart.Captions
	reading  formats.Override
	output   string
	files    cli.Files
}

func chartCommand() *cobra.Command {
	var o chartOptions
	cmd := &cobra.Command{
		Use:   "chart IN",
		Short: "Draw a result as a bar chart",
		Long: `Draw a result as grouped bars: in the terminal, or as a picture with --output.

IN is a file, a directory, a glob, or - for standard input. Each row is a series: a name, and
then numbers, in a field each or joined by commas in one.`,
		Example: `  howdah chart sizes --rows sweden,unitedstates
  howdah run normalize sizes - | howdah chart - --rows sweden,japan --title 'Jeans' --output jeans.png`,
		Args: cli.Args(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.table.Only, "rows", nil, "draw only the rows with these `NAMES`, in this order")
	flags.StringVar(&o.captions.Title, "title", "", "the `TEXT` above the chart")
	flags.StringSliceVar(&o.captions.Labels, "labels", nil, "`NAMES` for a row's values (default 1,2,3,...)")
	flags.StringVar(&o.captions.Groups, "group-axis", "", "`TEXT` that says what the groups of bars are")
	flags.StringVar(&o.captions.Values, "value-axis", "", "`TEXT` that says what the bars measure")
	flags.StringVarP(&o.output, "output", "o", "", "write a picture to this local `FILE`, .svg or .png")
	flags.BoolVar(&o.reading.Header, "header", false, "each file starts with a header row, which gives the labels")
	flags.Func("delimiter", "the character `C` between fields (default a tab, or a comma in a .csv file)", o.reading.SetDelimiter)
	o.files.Register(flags)
	return cmd
}

func (o *chartOptions) run(ctx context.Context, input string) error {
	o.table.Format = o.reading.Apply(formats.Spec{Separator: '\t'})
	format, err := chart.FormatOf(o.output)
	if o.output != "" && err != nil {
		return cli.Usagef("--output: %w", err)
	}
	if err := o.read(ctx, input); err != nil {
		return err
	}
	bars, err := chart.New(&o.table, o.captions)
	if err != nil {
		return err
	}
	if o.output == "" {
		columns, _, err := term.GetSize(int(os.Stdout.Fd()))
		onTerminal := err == nil && columns > 0
		if !onTerminal {
			columns = 80
		}
		_, err = fmt.Print(bars.Text(columns, onTerminal && os.Getenv("NO_COLOR") == ""))
		return err
	}
	picture, err := bars.Picture(format)
	if err != nil {
		return err
	}
	return os.WriteFile(o.output, picture, 0o666)
}

func (o *chartOptions) read(ctx context.Context, input string) error {
	if input == "-" {
		return o.table.Read(ctx, "standard input", interrupt.Reader(ctx, os.Stdin))
	}
	_, mounts, err := o.files.Mount()
	if err != nil {
		return err
	}
	defer mounts.Close()
	files, err := mounts.Inputs(ctx, input)
	if err != nil {
		return err
	}
	for _, file := range files {
		add := func(plain io.Reader) error { return o.table.Read(ctx, file.Name, plain) }
		if err := runner.ReadFile(ctx, mounts, file, add); err != nil {
			return err
		}
	}
	return nil
}
