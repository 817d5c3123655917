//go:build !purego

package seek

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func (s *Set) mask(text string) uint64 {
	const page = 4096
	start := unsafe.StringData(text) //nolint:gosec // It is only read.
	switch {
	case !cpu.X86.HasAVX2 || text == "":
		return s.maskPlainly(text)
	case len(text) < Width && uintptr(unsafe.Pointer(start))%page > page-Width: //nolint:gosec // Only the address is looked at.
		return s.maskPlainly(text)
	}
	// Reading past a short text cannot fault within its page. The bits for those bytes are dropped.
	return maskBlock(s, start) & (^uint64(0) >> ((Width - len(text)) & 63))
}

// find returns where the first match in text[from:] begins, or len(text).
func (p *pattern) find(text string, from int) int {
	if cpu.X86.HasAVX2 && from+Width < len(text) {
		if from += skipBlocks(p, text[from:]); from+Width < len(text) {
			return from
		}
	}
	return p.findPlainly(text, from)
}

//go:noescape
func skipBlocks(p *pattern, text string) int

//go:noescape
func maskBlock(s *Set, block *byte) uint64
