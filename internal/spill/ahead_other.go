//go:build !linux

package spill

import "os"

func readAhead(*os.File, int64, int64) {}
