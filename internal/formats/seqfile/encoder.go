package seqfile

import (
	"encoding/binary"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/codec"
	"github.com/howdah-hadoop/howdah/internal/formats/container"
	"github.com/howdah-hadoop/howdah/internal/java"
)

// Hadoop's own defaults: the plain bytes in a block, and the bytes of records between syncs.
const blockSize, syncInterval = 1_000_000, 100 << 10

type encoder struct {
	classes  [2]*writable
	codec    *codec.Codec
	inBlocks bool
	marker   []byte

	pending int       // bytes since the last sync
	count   int       // of the block's records
	buffers [4][]byte // of the block
	pair    [2][]byte
	scratch []byte
}

// NewEncoder returns an encoder of a key and a value, or of a value alone, none of them null. With a codec, it
// compresses blocks or else each value.
func NewEncoder(columns batch.Schema, c *codec.Codec, inBlocks bool, marker []byte) container.Encoder {
	e := &encoder{classes: [2]*writable{nullWritable}, codec: c, inBlocks: inBlocks && c != nil, marker: marker}
	for i, column := range columns {
		e.classes[i+2-len(columns)] = writableOfType(column.Type)
	}
	return e
}

func writableOfType(t batch.Type) *writable {
	switch {
	case t.Binary:
		return bytesWritable
	case t.Kind == batch.Int:
		return longWritable
	case t.Kind == batch.Float:
		return doubleWritable
	case t.Kind == batch.Bool:
		return booleanWritable
	}
	return textWritable
}

func (e *encoder) Header() ([]byte, error) {
	header := []byte(Magic)
	for _, class := range e.classes {
		header = java.AppendText(header, javaPackage+class.class)
	}
	if header = append(header, byte(batch.Bit(e.codec != nil)), byte(batch.Bit(e.inBlocks))); e.codec != nil {
		header = java.AppendText(header, e.codec.Class)
	}
	return append(binary.BigEndian.AppendUint32(header, 0), e.marker...), nil
}

func (e *encoder) Append(dst []byte, b *batch.Batch) (_ []byte, err error) {
	for row := 0; row < b.Len && err == nil; row++ {
		for i, v := range b.Vectors {
			side := i + 2 - len(b.Vectors)
			e.pair[side] = e.appendValue(e.pair[side][:0], e.classes[side], v, row)
		}
		if e.inBlocks {
			dst, err = e.addToBlock(dst)
		} else {
			dst, err = e.appendRecord(dst)
		}
	}
	return dst, err
}

func (e *encoder) appendValue(dst []byte, class *writable, v *batch.Vector, row int) []byte {
	switch class {
	case textWritable:
		e.scratch = v.AppendText(e.scratch[:0], row)
		return java.AppendText(dst, e.scratch)
	case bytesWritable:
		return append(binary.BigEndian.AppendUint32(dst, uint32(v.Spans[row].Len())), v.Bytes(row)...)
	case booleanWritable:
		return append(dst, byte(v.Words[row]))
	default:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Words[row]))
	}
}

func (e *encoder) appendSync(dst []byte) []byte {
	return append(append(dst, syncEscape...), e.marker...)
}

func (e *encoder) appendRecord(dst []byte) (_ []byte, err error) {
	key, value := e.pair[0], e.pair[1]
	if e.codec != nil {
		if value, err = container.Compress(e.scratch[:0], e.codec, value); err != nil {
			return dst, err
		}
		e.scratch = value
	}
	if e.pending >= syncInterval {
		dst, e.pending = e.appendSync(dst), 0
	}
	e.pending += 8 + len(key) + len(value)
	dst = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(dst, uint32(len(key)+len(value))), uint32(len(key)))
	return append(append(dst, key...), value...), nil
}

func (e *encoder) addToBlock(dst []byte) ([]byte, error) {
	for side, data := range e.pair {
		e.buffers[2*side], e.buffers[2*side+1] = java.AppendVint(e.buffers[2*side], len(data)), append(e.buffers[2*side+1], data...)
		e.pending += 1 + len(data)
	}
	if e.count++; e.pending < blockSize {
		return dst, nil
	}
	return e.Flush(dst)
}

func (e *encoder) Flush(dst []byte) (_ []byte, err error) {
	if e.count == 0 {
		return dst, nil
	}
	dst = java.AppendVint(e.appendSync(dst), e.count)
	for i, plain := range e.buffers {
		if e.scratch, err = container.Compress(e.scratch[:0], e.codec, plain); err != nil {
			return dst, err
		}
		dst, e.buffers[i] = java.AppendText(dst, e.scratch), plain[:0]
	}
	e.count, e.pending = 0, 0
	return dst, nil
}
