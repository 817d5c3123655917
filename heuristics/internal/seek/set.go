package seek

import (
	"math/bits"
	"strings"
)

// Width is how many bytes a mask covers.
const Width = 64

// A Set is some ASCII characters, and either all other bytes or none.
type Set struct {
	// Bit h of columns[l] is set if the set treats the byte h<<4|l otherwise than those beyond ASCII.
	columns [16]byte
	// narrow has every bit set if the set lacks the bytes beyond ASCII.
	narrow uint64
	has    [256]byte
}

// NewSet returns the bytes for which in is true. It asks about 0x80 for all beyond ASCII.
func NewSet(in func(c byte) bool) *Set {
	var s Set
	wide := in(0x80)
	if !wide {
		s.narrow = ^uint64(0)
	}
	for c := range 256 {
		has := wide
		if c < 0x80 {
			has = in(byte(c))
		}
		if has {
			s.has[c] = 1
		}
		if has != wide {
			s.columns[c&15] |= 1 << (c >> 4)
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
	mask, _ := Masks(s, s, text, at)
	return mask
}

func masksPlainly(a, b *Set, text string) (inA, inB uint64) {
	for i := min(len(text), Width) - 1; i >= 0; i-- {
		inA, inB = inA<<1|uint64(a.has[text[i]]), inB<<1|uint64(b.has[text[i]])
	}
	return inA, inB
}

// A pattern is a byte of one set followed by one of another, or else so many of the first in a row.
type pattern struct {
	first, second *Set
	// stride is how many of the places in a mask can begin a match.
	stride int
	// steps says by how much the known length of a row grows each time.
	steps [5]uint64
}

func pair(first, second *Set) pattern {
	return pattern{first: first, second: second, stride: Width - 1}
}

// findPlainly is find, a mask at a time.
func (p *pattern) findPlainly(text string, from int) int {
	for ; from < len(text); from += p.stride {
		var starts, seconds uint64
		if p.second != nil {
			starts, seconds = Masks(p.first, p.second, text, from)
			starts &= seconds >> 1
		} else {
			starts = p.first.Mask(text, from)
			for _, step := range &p.steps {
				starts &= starts >> (step & 63)
			}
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
	p := pattern{first: s, stride: Width - n + 1}
	for i, known := 0, 1; known < n; i++ {
		more := min(known, n-known)
		p.steps[i], known = uint64(more), known+more
	}
	return p.find(text, from)
}

// Then returns the first index from from on at which a byte of the set is followed by one of
// the next set, or len(text).
func (s *Set) Then(next *Set, text string, from int) int {
	p := pair(s, next)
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
