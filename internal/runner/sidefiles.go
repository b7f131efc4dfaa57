package runner

import (
	"fmt"
	"io"

	"github.com/howdah-hadoop/howdah/internal/plan"
)

// maxSideFile is the most bytes that a side file may have, since every task is sent a copy.
const maxSideFile = 256 << 20

func (r *run) loadSideFiles() error {
	for _, side := range r.draft.SideFiles {
		content, err := r.readSideFile(side.Path)
		if err == nil {
			err = side.Load(content)
		}
		if err != nil {
			return fmt.Errorf("side file %s: %w", side.Path, err)
		}
		r.sideFiles = append(r.sideFiles, content)
	}
	return nil
}

func (r *run) readSideFile(path string) (content []byte, err error) {
	if path == plan.Standard {
		return nil, usagef("it cannot be standard input")
	}
	files, err := r.list(path, nil)
	for i := 0; i < len(files) && err == nil; i++ {
		err = ReadFile(r.ctx, r.Mounts, files[i], func(plain io.Reader) error {
			more, err := io.ReadAll(io.LimitReader(plain, int64(maxSideFile+1-len(content))))
			if len(content) > 0 && content[len(content)-1] != '\n' { // or two files' lines would run together
				content = append(content, '\n')
			}
			if content = append(content, more...); len(content) > maxSideFile {
				return fmt.Errorf("it is past the limit of %d MiB: join it instead", maxSideFile>>20)
			}
			return err
		})
	}
	return content, err
}
