package mem

import "unsafe"

const hugePage = 2 << 20

// Make returns n zeroed elements, on huge pages if there are enough of them: a big table read at random
// otherwise spends its time on page faults and TLB misses.
func Make[T any](n int) []T {
	s := make([]T, n)
	if size := Size(s); size >= hugePage {
		adviseHugePages(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size))
	}
	return s
}

// Reserve returns s with room for extra more elements. Capacity doubles, where append's would grow by a quarter.
func Reserve[T any](s []T, extra int) []T {
	if len(s)+extra <= cap(s) {
		return s
	}
	grown := Make[T](max(len(s)+extra, 2*cap(s)))
	return grown[:copy(grown, s)]
}

// Expect returns s with room for some times its length, if that is more. Pages that are never used cost nothing.
func Expect[T any](s []T, times float64) []T { return Reserve(s, int(float64(len(s))*max(times-1, 0))) }

// Resize returns s with n elements, keeping those it has. Those beyond are zero unless s was longer before.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return Reserve(s, n-len(s))[:n]
}

// Size is the number of bytes that s keeps allocated.
func Size[T any](s []T) int64 {
	var element T
	return int64(cap(s)) * int64(unsafe.Sizeof(element))
}

// Short is the length up to which Append is fast.
const Short = 48

// Append is append for bytes that are mostly few. Where both slices have the capacity, it moves a fixed amount: a copy
// of the exact length branches on that, and mispredicts. So it may read and overwrite spare capacity, and the
// two must not overlap.
func Append(dst, value []byte) []byte {
	n := len(dst)
	if len(value) > Short || cap(value) < Short || cap(dst)-n < Short {
		return append(dst, value...)
	}
	to, from := (*[3][16]byte)(unsafe.Pointer(&dst[:n+1][n])), (*[3][16]byte)(unsafe.Pointer(&value[:1][0]))
	to[0], to[1], to[2] = from[0], from[1], from[2]
	return dst[:n+len(value)]
}
