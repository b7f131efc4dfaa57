package hdfsio

import (
	"context"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// Feeds reports whether a result written to output could be among the files of input, which is as for Inputs.
// Neither needs to exist.
func (m *Mounts) Feeds(ctx context.Context, output, input string) (bool, error) {
	fsys, target, err := m.Real(ctx, output)
	if err != nil {
		return false, err
	}
	result := place{fsys, target}
	for _, glob := range vfs.SplitList(input) {
		roots, err := m.roots(ctx, glob)
		if err != nil {
			return false, err
		}
		for _, root := range roots {
			below := strings.TrimPrefix(result.path, root.path)
			depth := min(len(root.wildcards), len(strings.FieldsFunc(below, func(r rune) bool { return r == '/' })))
			if root.within(ctx, result) || result.within(ctx, root.place) && matchesStart(root.wildcards[:depth], below) {
				return true, nil
			}
		}
	}
	return false, nil
}

// root is where one of a glob's alternatives stops being a plain path, and the rest of it.
type root struct {
	place
	wildcards []vfs.Element
	// writtenOn and written are the plain path as it was written, made absolute.
	writtenOn FS
	written   string
}

func (m *Mounts) roots(ctx context.Context, glob string) ([]root, error) {
	fsys, _, rest, err := m.locate(glob)
	if err != nil {
		return nil, err
	}
	patterns, err := vfs.Compile(rest)
	if err != nil {
		return nil, err
	}
	roots := make([]root, len(patterns))
	for i, pattern := range patterns {
		r := &roots[i]
		r.writtenOn = fsys
		r.written, r.wildcards = pattern.Base()
		if r.written, err = vfs.Abs(ctx, fsys, r.written); err != nil {
			return nil, err
		}
		if r.fsys, r.path, err = vfs.Real(ctx, fsys, r.written); err != nil {
			return nil, err
		}
	}
	return roots, nil
}
