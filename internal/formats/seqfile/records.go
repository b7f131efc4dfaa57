// Package seqfile reads and writes Hadoop's SequenceFile. Integers are big-endian, and a text is a vint and its bytes.
//
//	header = "SEQ" 06, key class, value class, compressed?, in blocks?, [codec class], int32 n, n pairs of texts, marker
//	sync   = int32 -1, marker
//	record = [sync], int32 length, int32 key's length, key, value (a codec's stream, if compressed)
//	block  = sync, vint count, and four texts that are a codec's streams: keys' lengths, keys, values' lengths, values
package seqfile

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/howdah-hadoop/howdah/internal/codec"
	"github.com/howdah-hadoop/howdah/internal/formats/container"
	"github.com/howdah-hadoop/howdah/internal/java"
)

// Magic starts a file.
const Magic = "SEQ\x06"

const syncEscape = "\xff\xff\xff\xff"

// records reads a file's keys and values as bytes.
type records struct {
	stream   container.Stream
	classes  [2]*writable
	codec    *codec.Codec
	inBlocks bool
	sync     []byte

	place   container.Place // of the record being visited
	buffers [4][]byte
}

func (r *records) open(source container.Source) error {
	r.stream.Reset(source)
	if err := r.readHeader(); err != nil {
		return fmt.Errorf("the SequenceFile's header: %w", err)
	}
	return nil
}

func (r *records) readHeader() error {
	s := &r.stream
	if _, err := s.Take(int64(len(Magic))); err != nil {
		return err
	}
	for i := range r.classes {
		class, err := s.Sized(java.Vint)
		if err != nil {
			return err
		}
		if r.classes[i], err = writableOfClass(string(class)); err != nil {
			return err
		}
	}
	if err := r.readCompression(); err != nil {
		return err
	}
	pairs, err := s.Take(4)
	if err != nil {
		return err
	}
	for range 2 * int64(binary.BigEndian.Uint32(pairs)) {
		if _, err := s.Sized(java.Vint); err != nil {
			return err
		}
	}
	marker, err := s.Take(container.SyncSize)
	r.sync = append([]byte(syncEscape), marker...)
	return err
}

func (r *records) readCompression() error {
	flags, err := r.stream.Take(2)
	if err != nil {
		return err
	}
	if r.codec, r.inBlocks = nil, flags[0] != 0 && flags[1] != 0; flags[0] == 0 {
		return nil
	}
	class, err := r.stream.Sized(java.Vint)
	if err == nil {
		r.codec, err = codec.ByName(string(class[:min(len(class), 200)]))
	}
	return err
}

// visitor is handed a record's key and value, which it may not keep.
type visitor func(pair [2][]byte) error

// each visits the records that follow the syncs that start in a range. Those before any sync are the first range's.
func (r *records) each(start, end int64, visit visitor) error {
	s := &r.stream
	if start > 0 {
		if found, err := s.Find(r.sync, start, end); !found {
			return err
		}
	}
	r.place = container.Place{Offset: s.Offset()}
	for {
		at := s.Offset()
		next, err := s.Peek(len(syncEscape))
		switch {
		case len(next) == 0:
			return err
		case r.inBlocks || bytes.HasPrefix(next, []byte(syncEscape)):
			// A marker that is another range's is checked too: if it is damaged, that range cannot find it.
			if err = s.Expect(r.sync); err == nil && at >= end {
				return nil
			}
			if r.place = (container.Place{Offset: at}); err == nil && r.inBlocks {
				err = r.readBlock(visit)
			}
		default:
			err = r.readRecord(visit)
		}
		if err != nil {
			return container.At(at, err)
		}
	}
}

func (r *records) visit(visit visitor, pair [2][]byte) error {
	r.place.Size = r.stream.Offset() - r.place.Offset
	err := visit(pair)
	r.place.Row++
	return err
}

func (r *records) readRecord(visit visitor) error {
	lengths, err := r.stream.Take(8)
	if err != nil {
		return err
	}
	size, keySize := binary.BigEndian.Uint32(lengths), binary.BigEndian.Uint32(lengths[4:])
	if keySize > size {
		return container.Corruptf("a key is longer than its record")
	}
	record, err := r.stream.Take(int64(size))
	if err != nil {
		return err
	}
	key, value := record[:keySize], record[keySize:]
	if r.codec != nil {
		if value, err = container.Expand(r.buffers[0][:0], r.codec, value, container.MaxBlock); err != nil {
			return err
		}
		r.buffers[0] = value
	}
	return r.visit(visit, [2][]byte{key, value})
}

func (r *records) readBlock(visit visitor) error {
	count, err := r.stream.Number(java.Vint)
	if err != nil {
		return err
	}
	room := container.MaxBlock
	for i := range r.buffers {
		compressed, err := r.stream.Sized(java.Vint)
		if err != nil {
			return err
		}
		if r.buffers[i], err = container.Expand(r.buffers[i][:0], r.codec, compressed, room); err != nil {
			return err
		}
		room -= len(r.buffers[i])
	}
	rest := r.buffers
	for range count {
		var pair [2][]byte
		for i := range pair {
			lengths, data := rest[2*i], rest[2*i+1]
			size, n := java.Vint(lengths)
			if n == 0 || size < 0 || size > int64(len(data)) {
				return container.Corruptf("a block holds fewer than its %d records", count)
			}
			pair[i], rest[2*i], rest[2*i+1] = data[:size], lengths[n:], data[size:]
		}
		if err := r.visit(visit, pair); err != nil {
			return err
		}
	}
	if len(rest[0])+len(rest[1])+len(rest[2])+len(rest[3]) > 0 {
		return container.Corruptf("a block holds more than its %d records", count)
	}
	return nil
}
