//go:build !amd64 || purego

package simd

func (x *Index) addBlocks([]byte, byte, byte) int { return 0 }

func (x *Index) addQuotedBlocks([]byte, byte, *quoteState) int { return 0 }

func parseFours([]int64, []uint64, []byte) int { return 0 }

func spellFours([]uint64, []byte, []int64) int { return 0 }

func findEdgeBlocks([]uint32, []byte) (n int, done bool) { return 0, false }

// PrefetchRuns does nothing here: the processor's own look-ahead overlaps the loads that follow.
func PrefetchRuns[T any]([]T, []uint32, int) {}

func spanFours([]uint64, []uint32, []uint32) (int, bool) { return 0, false }
