package formats

import (
	"errors"
	"io"
	"syscall"

	"github.com/howdah-hadoop/howdah/internal/formats/container"
)

// peeked is a file whose first bytes have been read, and are read again.
type peeked struct {
	lead []byte
	rest io.Reader
}

func peek(r io.Reader) (*peeked, error) {
	lead, err := io.ReadAll(io.LimitReader(r, leadSize))
	return &peeked{lead, r}, err
}

func (p *peeked) Read(into []byte) (int, error) {
	if len(p.lead) == 0 {
		return p.rest.Read(into)
	}
	n := copy(into, p.lead)
	p.lead = p.lead[n:]
	return n, nil
}

// Seek never counts from the current place.
func (p *peeked) Seek(offset int64, whence int) (int64, error) {
	seeker, ok := p.rest.(io.Seeker)
	if !ok {
		return 0, syscall.ESPIPE
	}
	offset, err := seeker.Seek(offset, whence)
	if err == nil {
		p.lead = nil
	}
	return offset, err
}

// source returns the file from its start, with its size unless it is a stream.
func (p *peeked) source() (container.Source, error) {
	size, err := p.Seek(0, io.SeekEnd)
	if errors.Is(err, syscall.ESPIPE) {
		return container.Source{Reader: p}, nil
	}
	if err == nil {
		_, err = p.Seek(0, io.SeekStart)
	}
	return container.Source{Reader: p, Size: size}, err
}
