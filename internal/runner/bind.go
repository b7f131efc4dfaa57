package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/cli"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

var (
	usagef     = cli.Usagef
	errPending = errors.New("the input is not written yet")
)

// prepare binds the step of a number, and cuts it at its checkpoints. It lists the inputs, except those that are
// among the pending outputs of earlier steps.
func (r *run) prepare(step *plan.Step, number int, pending []string) ([]*unit, error) {
	name := "flow-" + strconv.Itoa(number)
	var inputErr error // which is no fault of the job's line
	binder := &plan.Binder{Adjust: r.adjustInput, AdjustOutput: r.adjustPartitions}
	binder.Infer = func(path string, format formats.Spec) (schema batch.Schema, _ error) {
		if schema, inputErr = r.infer(path, format, pending); len(schema) == 0 {
			binder.HasEmptyInput = true
		}
		schema = r.withPartitionKeys(schema, path)
		r.reads[len(r.reads)-1].columns = schema // of the input that was just adjusted
		return schema, inputErr
	}
	p, err := step.Bind(binder)
	if errors.Is(inputErr, errPending) {
		return []*unit{{name: name, unbound: true}}, nil
	}
	if err := cmp.Or(inputErr, err); err != nil {
		return nil, err
	}
	for _, sink := range p.Sinks {
		if err := r.adjustOutput(sink); err != nil {
			return nil, err
		}
	}
	if r.Side != Whole {
		if p, err = r.Side.of(p, r.draft); err != nil {
			return nil, err
		}
	}
	for _, scan := range plan.Ops[*plan.Scan](p) {
		if scan.Files, err = r.list(scan.Path, pending); err != nil && !errors.Is(err, errPending) {
			return nil, err
		}
	}
	if err := r.bindPartitions(p); err != nil {
		return nil, err
	}
	p.ChooseBuildSides()
	return cutAtCheckpoints(p, name), nil
}

// list returns a path's files, as they were when it was first asked.
func (r *run) list(path string, pending []string) ([]hdfsio.File, error) {
	if files, known := r.listed[path]; known || path == plan.Standard {
		return files, nil
	}
	if fed, err := r.feeds(pending, path); err != nil || fed {
		return nil, cmp.Or(err, errPending)
	}
	files, err := r.Mounts.Inputs(r.ctx, path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := formats.CheckFileSize(file.Size); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	r.listed[path] = files
	return files, nil
}

// infer takes an input's columns from its first file that has any.
func (r *run) infer(path string, format formats.Spec, pending []string) (schema batch.Schema, err error) {
	if path == plan.Standard {
		var seen bytes.Buffer
		stdin := r.Stdin
		r.Stdin = io.MultiReader(&seen, stdin)
		var found batch.Schema
		if err := exec.Interruptible(r.ctx, func() (err error) {
			found, err = formats.Infer(format, exec.StdinName, io.TeeReader(stdin, &seen))
			return err
		}); err != nil {
			return nil, err
		}
		return found, nil
	}
	files, err := r.list(path, pending)
	for i := 0; i < len(files) && err == nil && len(schema) == 0; i++ {
		err = ReadFile(r.ctx, r.Mounts, files[i], func(plain io.Reader) (err error) {
			schema, err = formats.Infer(format, files[i].Name, plain)
			return err
		})
	}
	return schema, err
}

// ReadFile hands use the decompressed bytes of a file, and fails if the file has changed meanwhile.
func ReadFile(ctx context.Context, mounts *hdfsio.Mounts, file hdfsio.File, use func(plain io.Reader) error) (err error) {
	raw, err := mounts.Open(ctx, file)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, raw.Close()) }()
	plain, err := exec.Decompress(file, raw)
	if err != nil {
		return err
	}
	defer plain.Close()
	return use(plain)
}
