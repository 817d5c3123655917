//go:build !purego

package seek

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func (s *Set) mask(text string) uint64 {
	switch {
	case !cpu.X86.HasAVX2:
		return s.maskPlainly(text)
	case len(text) < Width:
		var padded [Width]byte
		copy(padded[:], text)
		return maskBlock(&s.columns, s.wide, &padded[0]) & (1<<len(text) - 1)
	}
	return maskBlock(&s.columns, s.wide, unsafe.StringData(text)) //nolint:gosec // It has Width bytes, which are only read.
}

//go:noescape
func maskBlock(columns *[16]byte, wide uint64, block *byte) uint64
