package dfs

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// updateCRC looks after the hidden file in which Hadoop keeps a local file's checksums. With a stale one, Hadoop would
// take the new file for corrupt.
func (t *transfer) updateCRC(file item) error {
	sums := file.container().child("." + file.Name() + ".crc")
	if !t.writeCRC {
		if file.exists {
			if found, err := sums.look(t.ctx); err == nil && found.exists {
				t.discard(sums, sums.Path)
			}
		}
		return nil
	}
	r, err := file.fsys.Open(t.ctx, file.Path, vfs.ReadOptions{})
	if err != nil {
		return err
	}
	_, err = t.writeAs(sums, sums.Path, vfs.CreateOptions{Overwrite: true}, func(w io.Writer) error { return writeCRCs(w, r) })
	return cmp.Or(err, r.Close())
}

func writeCRCs(w io.Writer, r io.Reader) error {
	var chunk [512]byte
	in, out := bufio.NewReaderSize(r, bufferSize), bufio.NewWriter(w)
	_, err := out.Write(binary.BigEndian.AppendUint32([]byte("crc\x00"), uint32(len(chunk))))
	for err == nil {
		var n int
		if n, err = io.ReadFull(in, chunk[:]); n > 0 {
			_, _ = out.Write(binary.BigEndian.AppendUint32(out.AvailableBuffer(), crc32.ChecksumIEEE(chunk[:n]))) // Flush reports it
		}
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return out.Flush()
}
