package runner

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/codec"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

// adjustOutput gives a sink the shape that its name and the user's flags ask for.
func (r *run) adjustOutput(sink *plan.Node) (err error) {
	w := sink.Op.(*plan.Write)
	if w.Single = w.Path == plan.Standard; w.Format.Kind == formats.Blocks {
		return nil
	}
	if !slices.ContainsFunc(w.Columns, func(name string) bool { return !r.unnamed[name] }) {
		w.Format.Header = false
	}
	if w.Codec = r.Codec; r.Format != "" {
		if w.Format, err = w.Format.As(r.Format); err != nil {
			return usagef("--format: %w", err)
		}
	}
	if !w.Single {
		asked := w.Format.String()
		if w.Format, w.Single, err = w.Format.ForOutput(w.Path); err != nil {
			return usagef("output %s: %w", w.Path, err)
		}
		if r.Format != "" && w.Format.String() != asked {
			return usagef("the name %s asks for %v, but --format for %s", w.Path, w.Format, asked)
		}
		if w.Single && w.Format.Kind.IsBinary() && codec.ForFile(w.Path) != nil {
			return usagef("output %s: %v is compressed inside: drop the codec's extension, and give --compress", w.Path, w.Format)
		} else if w.Single && !w.Format.Kind.IsBinary() {
			if err := codecOfFile(w); err != nil {
				return err
			}
		}
	}
	if w.Format.Kind.IsBinary() {
		w.Format.Codec, w.Codec = w.Codec, ""
	}
	if w.Path == plan.Standard && len(r.PartitionBy) > 0 {
		return usagef("--partition-by needs a directory, not -")
	}
	if w.Single = w.Single && len(w.PartitionKeys) == 0; w.Single && r.Parts > 1 {
		return usagef("%s is one file, so it cannot have --parts %d", w.Path, r.Parts)
	} else if !w.Single {
		w.Parts = r.Parts
	}
	if err := w.Format.CheckOutput(sink.Inputs[0].Schema.Select(w.Columns)); err != nil {
		return usagef("output %s: %w", w.Path, err)
	}
	return nil
}

// codecOfFile lets a single file's name choose its codec, since readers will go by that.
func codecOfFile(w *plan.Write) error {
	named := codec.ForFile(w.Path)
	if w.Codec != "" && (named == nil || named.Name != w.Codec) {
		return usagef("the name %s does not end in the extension of --compress %s", w.Path, w.Codec)
	}
	if named == nil {
		return nil
	}
	if w.Codec = named.Name; named.CheckWritable() != nil {
		return usagef("output %s: %w", w.Path, named.CheckWritable())
	}
	return nil
}
