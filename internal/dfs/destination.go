package dfs

import (
	"context"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// remoteDestination splits off the last operand, a glob with one match. A lone source goes to the home directory.
func (c *call) remoteDestination(operands []string) (sources []string, dst item, err error) {
	sources, name := splitDestination(operands)
	items, err := c.matches(c.ctx, name)
	switch {
	case err != nil:
		return nil, dst, err
	case len(items) > 1:
		return nil, dst, pathError(name, "Too many matches")
	}
	return sources, items[0], nil
}

func (c *call) localDestination(operands []string) (sources []string, dst item, err error) {
	sources, name := splitDestination(operands)
	dst, err = literal(c.ctx, c.local, name)
	return sources, dst, err
}

func splitDestination(operands []string) (sources []string, dst string) {
	if len(operands) < 2 {
		return operands, "."
	}
	return operands[:len(operands)-1], operands[len(operands)-1]
}

// checkReceives fails unless the item can be the destination of so many sources.
func (it item) checkReceives(ctx context.Context, sources int, overwrite bool) error {
	switch {
	case it.IsDir():
		return nil
	case sources > 1 && it.exists:
		return it.fail(notDirectory)
	case sources > 1:
		return it.fail(missing)
	case !it.exists:
		return it.checkCreatable(ctx)
	case !overwrite:
		return it.fail(exists)
	}
	return nil
}

// targetIn returns the name that a source gets at a destination: it goes into a directory, and else takes its place.
func (it item) targetIn(ctx context.Context, dst item) (item, error) {
	if !it.exists {
		return dst, it.fail(missing)
	}
	if dst.IsDir() {
		dst = dst.child(it.Name())
	}
	if !it.IsDir() {
		return dst, nil
	}
	from, err := it.location(ctx)
	if err != nil {
		return dst, err
	}
	to, err := dst.location(ctx)
	switch {
	case err != nil:
		return dst, err
	case from == to:
		return dst, it.failTo(dst.uri(), "are identical")
	case vfs.Within(to, from) || it.Path == "/" && it.fsys.URI() == dst.fsys.URI():
		return dst, it.failTo(dst.name, "is a subdirectory of itself")
	}
	return dst, nil
}

// sameFile reports whether both are one file, under whatever names.
func sameFile(a, b item) bool {
	return a.exists && b.exists && a.isLocal() == b.isLocal() && a.Version().Equal(b.Version()) && (a.ID != 0 || a.uri() == b.uri())
}
