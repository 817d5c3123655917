package seek

import (
	"math/bits"
	"strings"
)

// Width is how many bytes a mask covers.
const Width = 64

// A Set is some ASCII characters, and either all other bytes or none.
type Set struct {
	// Bit h of columns[l] is set if the set has the byte h<<4|l.
	columns [16]byte
	// wide has every bit set if the set has the bytes beyond ASCII.
	wide uint64
	has  [256]byte
}

// NewSet returns the bytes for which in is true. It asks about 0x80 for all beyond ASCII.
func NewSet(in func(c byte) bool) *Set {
	var s Set
	for c := range 256 {
		switch {
		case !in(byte(min(c, 0x80))):
		case c < 0x80:
			s.has[c], s.columns[c&15] = 1, s.columns[c&15]|1<<(c>>4)
		default:
			s.has[c], s.wide = 1, ^uint64(0)
		}
	}
	return &s
}

// Of returns the set of some ASCII characters.
func Of(chars string) *Set {
	return NewSet(func(c byte) bool { return strings.IndexByte(chars, c) >= 0 })
}

// Has reports whether c is in the set.
func (s *Set) Has(c byte) bool { return s.has[c] != 0 }

// Mask has bit i set if text[at+i] is in the set.
func (s *Set) Mask(text string, at int) uint64 {
	if at+Width <= len(text) {
		return s.mask(text[at : at+Width])
	}
	if len(text) >= Width {
		return s.mask(text[len(text)-Width:]) >> uint(at+Width-len(text))
	}
	return s.mask(text) >> uint(at)
}

// maskPlainly is the mask of at most Width bytes.
func (s *Set) maskPlainly(text string) (mask uint64) {
	for i := len(text) - 1; i >= 0; i-- {
		mask = mask<<1 | uint64(s.has[text[i]])
	}
	return mask
}

// A pattern is so many places in a row at which a byte of one set is followed by one of another.
type pattern struct {
	first, second *Set
	// stride is how many of the places in a mask can begin a match.
	stride int
	// steps has a byte for each time that the known length of a row grows: by how much.
	steps uint64
}

var everything = NewSet(func(byte) bool { return true })

// findPlainly is find, a mask at a time.
func (p *pattern) findPlainly(text string, from int) int {
	for ; from < len(text); from += p.stride {
		starts := p.first.Mask(text, from)
		if p.second != everything && starts != 0 {
			starts &= p.second.Mask(text, from+1)
		}
		for steps := p.steps; steps != 0; steps >>= 8 {
			starts &= starts >> (steps & 63)
		}
		if starts != 0 {
			return from + bits.TrailingZeros64(starts)
		}
	}
	return len(text)
}

// Run returns where text[from:] first has n bytes of the set in a row, or len(text).
// n is at most half of Width.
func (s *Set) Run(text string, from, n int) int {
	p := pattern{first: s, second: everything, stride: Width - n + 1}
	for known, shift := 1, 0; known < n; shift += 8 {
		more := min(known, n-known)
		p.steps, known = p.steps|uint64(more)<<shift, known+more
	}
	return p.find(text, from)
}

// Then returns the first index from from on at which a byte of the set is followed by one of
// the next set, or len(text).
func (s *Set) Then(next *Set, text string, from int) int {
	p := pattern{first: s, second: next, stride: Width}
	return p.find(text, from)
}

// End returns the index of the first byte of text[from:] that is not in the set, or len(text).
func (s *Set) End(text string, from int) int {
	for {
		n := bits.TrailingZeros64(^s.Mask(text, from))
		if from += n; n < Width {
			return from
		}
	}
}
