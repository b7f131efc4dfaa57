package token

import "github.com/howdah-hadoop/howdah/internal/java"

// reader reads Writable's lengths and texts. It yields zero values once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) vint() int64 {
	n, size := java.Vint(r.data)
	if r.failed = r.failed || size == 0 || n < 0; r.failed {
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) bytes() []byte {
	n := r.vint()
	if r.failed = r.failed || n > int64(len(r.data)); r.failed {
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}
