//go:build !purego

package seek

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var vectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI2

// Masks is [Set.Mask] for two sets at once.
func Masks(a, b *Set, text string, at int) (inA, inB uint64) {
	const page = 4096
	rest := text[at:]
	start := unsafe.StringData(rest)                                                                     //nolint:gosec // It is only read.
	if !vectors || rest == "" || len(rest) < Width && uintptr(unsafe.Pointer(start))%page > page-Width { //nolint:gosec // Only the address is looked at.
		return masksPlainly(a, b, rest)
	}
	// Reading past a short text cannot fault within its page. The bits for those bytes are dropped.
	within := ^uint64(0) >> (max(0, Width-len(rest)) & 63)
	inA, inB = maskBlock(a, b, start)
	return inA & within, inB & within
}

// find returns where the first match in text[from:] begins, or len(text).
func (p *pattern) find(text string, from int) int {
	if vectors && from+Width < len(text) {
		if from += skipBlocks(p, text[from:]); from+Width < len(text) {
			return from
		}
	}
	return p.findPlainly(text, from)
}

//go:noescape
func skipBlocks(p *pattern, text string) int

//go:noescape
func maskBlock(a, b *Set, block *byte) (inA, inB uint64)
