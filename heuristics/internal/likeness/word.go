package likeness

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// SieveBits is the size of the sieve's table, as a power of two.
const SieveBits = 19

const (
	stemBytes = 5 // of an ASCII word; others have as many letters
	mix       = 0x9e3779b97f4a7c15
	urlHash   = 0x75726c
)

// A Scanner cuts text into words, and gives the cells of the sieve that each selects.
type Scanner struct {
	Text string
	// Start and End are those of the current word.
	Start, End int
	// Cells stand for the word, its stem, and its stem after the one before.
	Cells [3]uint32

	previous uint64
	// starts and ends mark where the words that are still to come begin and stop, from base on.
	base         int
	starts, ends uint64
}

// lower maps the ASCII letters to lower case, digits to '0' and other bytes to 0.
var lower = func() (table [256]byte) {
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c&^0x20] = c, c
	}
	for c := '0'; c <= '9'; c++ {
		table[c] = '0'
	}
	return table
}()

// Next moves to the next word. An ideograph is a word, and so is a whole URL.
func (s *Scanner) Next() bool {
	if s.ends == 0 && !s.look() {
		return s.nextOfAnyKind()
	}
	text := s.Text
	start, end := s.base+bits.TrailingZeros64(s.starts), s.base+bits.TrailingZeros64(s.ends)
	s.starts, s.ends = s.starts&(s.starts-1), s.ends&(s.ends-1)

	// A short ASCII word is two loads and no loop, which would be mispredicted at its end.
	first, last := min(start, len(text)-8), max(end, 8)
	inStem := min(end-start, stemBytes)
	inTail := end - start - inStem
	head := bits.ReverseBytes64(seek.Eight(text, first)) << (8 * (start - first) & 63)
	tail := bits.ReverseBytes64(seek.Eight(text, last-8)) >> (8 * (last - end) & 63)
	stemMask, tailMask := uint64(1)<<(8*inStem&63)-1, uint64(1)<<uint(8*inTail)-1
	head >>= (64 - 8*inStem) & 63
	if inTail > 8 || (head|tail&tailMask)&(0x80*ones) != 0 || end < len(text) && text[end] == ':' {
		s.ends, s.End = 0, start
		return s.nextOfAnyKind()
	}
	stem := fold(head) & stemMask
	s.Start = start
	s.found(stem*powers[inTail]+polynomial(fold(tail)&tailMask), stem, end)
	return true
}

// look marks the next few words. It reports false if the next one needs more care.
func (s *Scanner) look() bool {
	if len(s.Text) < 8 {
		return false
	}
	in := inWord.Mask(s.Text, s.End)
	s.base, s.starts, s.ends = s.End, in&^(in<<1), in<<1&^in
	return s.ends != 0
}

const (
	ones = 0x0101010101010101
	base = 131 // of the hash of what follows a stem
)

var (
	inWord = seek.NewSet(func(c byte) bool { return lower[c] != 0 || c >= utf8.RuneSelf })
	powers = func() (table [9]uint64) {
		table[0] = 1
		for i := 1; i < len(table); i++ {
			table[i] = table[i-1] * base
		}
		return table
	}()
)

// fold applies lower to eight letters and digits.
func fold(x uint64) uint64 { return (x | 0x20*ones) &^ ((^x >> 6 & ones) * 0x0f) }

// polynomial reads eight bytes as the digits of a number in base.
func polynomial(x uint64) uint64 {
	const bytes, pairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	x = (x>>8&bytes)*base + x&bytes
	x = (x>>16&pairs)*(base*base) + x&pairs
	return (x>>32)*(base*base*base*base) + x&(1<<32-1)
}

func (s *Scanner) nextOfAnyKind() bool {
	text, i := s.Text, s.End
	for {
		for i < len(text) && lower[text[i]] == 0 && text[i] < utf8.RuneSelf {
			i++
		}
		if i == len(text) {
			return false
		}
		s.Start = i
		var word uint64
		for end := min(len(text), i+stemBytes); i < end && lower[text[i]] != 0; i++ {
			word = word<<8 | uint64(lower[text[i]])
		}
		stem := word
		for ; i < len(text) && lower[text[i]] != 0; i++ {
			word = word*base + uint64(lower[text[i]])
		}
		switch {
		case i == len(text):
		case text[i] >= utf8.RuneSelf:
			if word, stem, i = wideWord(text, s.Start); word == 0 {
				continue
			}
		case text[i] == ':' && strings.HasPrefix(text[i:], "://"):
			for word, stem = urlHash, urlHash; i < len(text) && text[i] > ')' && text[i] < utf8.RuneSelf; {
				i++
			}
		}
		s.found(word, stem, i)
		return true
	}
}

func (s *Scanner) found(word, stem uint64, end int) {
	if s.Start > 0 && s.Text[s.Start-1] == '.' {
		word = ^word // ".env" is not "env"
	}
	s.Cells = [3]uint32{cell(word), cell(stem + mix), cell((s.previous*mix ^ stem) + 1)}
	s.End, s.previous = end, stem
}

func cell(hash uint64) uint32 { return uint32((hash ^ hash>>31) * mix >> (64 - SieveBits)) }

// wideWord hashes a word that has or ends at a character outside ASCII. It gives 0 and
// steps over the character if that is no letter.
func wideWord(text string, start int) (word, stem uint64, end int) {
	letters := 0
	for end = start; end < len(text); letters++ {
		c, n := utf8.DecodeRuneInString(text[end:])
		switch {
		case IsIdeograph(c) && letters == 0:
			return uint64(c), uint64(c), end + n
		case c < utf8.RuneSelf:
			c = rune(lower[c])
		case IsIdeograph(c) || !unicode.IsLetter(c):
			c = 0
		default:
			c = unicode.ToLower(c)
		}
		if c == 0 {
			if letters == 0 {
				end += n
			}
			break
		}
		if end += n; letters < stemBytes {
			word = word<<8 + uint64(c)
			stem = word
		} else {
			word = word*base + uint64(c)
		}
	}
	return word, stem, end
}

// IsIdeograph reports whether r is of a script that is read character by character.
func IsIdeograph(r rune) bool {
	return r >= 0x3041 && r <= 0x9fff && r != '・' || r >= 0xac00 && r <= 0xd7a3
}
