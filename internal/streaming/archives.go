package streaming

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/codec"
)

// unpack replaces an archive by a directory of its contents. As in Hadoop its first name says what it is,
// and any other file stays as it is.
func unpack(ctx context.Context, target, name string) error {
	is := func(extension string) bool { return strings.HasSuffix(name, extension) }
	zipped, gzipped := is(".zip") || is(".jar"), is(".tar.gz") || is(".tgz")
	if !zipped && !gzipped && !is(".tar") {
		return nil
	}
	archive, err := os.Open(target)
	if err != nil {
		return err
	}
	defer archive.Close()
	if err := cmp.Or(os.Remove(target), os.Mkdir(target, private)); err != nil {
		return err
	}
	root, err := os.OpenRoot(target) // no entry can lead out of it
	if err != nil {
		return err
	}
	defer root.Close()
	if zipped {
		return unzip(ctx, root, archive)
	}
	if !gzipped {
		return untar(ctx, root, archive)
	}
	plain, err := codec.ForFile(".gz").NewReader(archive)
	if err != nil {
		return err
	}
	defer plain.Close()
	return untar(ctx, root, plain)
}

func unzip(ctx context.Context, root *os.Root, archive *os.File) error {
	info, err := archive.Stat()
	if err != nil {
		return err
	}
	reader, err := zip.NewReader(archive, info.Size())
	if err != nil {
		return err
	}
	for _, entry := range reader.File {
		// A directory's name ends in a slash, so it is its own parent here.
		if err := cmp.Or(ctx.Err(), root.MkdirAll(path.Dir(entry.Name), private)); err != nil {
			return err
		}
		if entry.Mode().IsDir() {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return err
		}
		if err := cmp.Or(writeFile(root.OpenFile, entry.Name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func untar(ctx context.Context, root *os.Root, archive io.Reader) error {
	for reader := tar.NewReader(archive); ; {
		entry, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := strings.TrimLeft(entry.Name, "/")
		if err := cmp.Or(ctx.Err(), root.MkdirAll(path.Dir(name), private)); err != nil {
			return err
		}
		switch entry.Typeflag {
		case tar.TypeReg, tar.TypeGNUSparse:
			err = writeFile(root.OpenFile, name, reader)
		case tar.TypeSymlink:
			err = root.Symlink(entry.Linkname, name)
		case tar.TypeLink:
			err = root.Link(entry.Linkname, name)
		}
		if err != nil {
			return err
		}
	}
}
