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
		return maskBlock(s, &padded[0]) & (1<<len(text) - 1)
	}
	return maskBlock(s, unsafe.StringData(text)) //nolint:gosec // It has Width bytes, which are only read.
}

// skip returns an index from from on before which no match begins.
func (p *pattern) skip(text string, from int) int {
	if !cpu.X86.HasAVX2 || from+Width >= len(text) {
		return from
	}
	return from + skipBlocks(p, text[from:])
}

//go:noescape
func skipBlocks(p *pattern, text string) int

//go:noescape
func maskBlock(s *Set, block *byte) uint64
