package likeness

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// SieveBits is the size of the sieve's table, as a power of two.
const SieveBits = 18

const (
	stemLetters = 5
	mix         = 0x9e3779b97f4a7c15
	urlHash     = 0x75726c
)

// A Word is a place in a text. An ideograph is a word, and so is a whole URL.
type Word struct {
	Start, End int32
	// Cells are those of the sieve for the word, its stem, and its stem after the one before.
	Cells [3]uint32
}

// Words returns the words of a text.
func Words(text string) (words []Word) {
	var batch [2 * room]Word
	for s := (scanner{text: text}); s.at < len(text); {
		words = append(words, batch[:s.fill(batch[:], 0)]...)
	}
	return words
}

type scanner struct {
	text     string
	at       int
	previous uint64 // stem
}

// room is the most words that one step of a scanner gives.
const room = seek.Width / 2

var (
	alnums = seek.NewSet(isAlnum)
	// odd are the bytes next to which a word needs more care.
	odd = seek.NewSet(func(c byte) bool { return c == ':' || c >= utf8.RuneSelf })
)

func isAlnum(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

// fill puts the next words in words[n:] while there is room, and returns the new n.
func (s *scanner) fill(words []Word, n int) int {
	for s.at < len(s.text) && n+room < len(words) {
		from := s.at
		if len(s.text) >= 8 && !odd.Has(s.text[from]) {
			n += s.plain((*[room]Word)(words[n:]))
		}
		if (s.at == from || s.at < len(s.text) && odd.Has(s.text[s.at])) && s.step(&words[n]) {
			n++
		}
	}
	return n
}

// plain reads the ASCII words in the next few bytes. It stops before one that needs more care.
func (s *scanner) plain(words *[room]Word) (n int) {
	text, base, previous := s.text, s.at, s.previous
	odds, in := seek.Masks(odd, alnums, text, base)
	stop := bits.TrailingZeros64(odds)
	before := uint64(1)<<uint(stop) - 1
	in &= before
	starts := in &^ (in << 1)
	for ends := in << 1 &^ in & before; ends != 0; starts, ends, n = starts&(starts-1), ends&(ends-1), n+1 {
		start, end := base+bits.TrailingZeros64(starts), base+bits.TrailingZeros64(ends)
		first := min(start, len(text)-8)
		word, stem := hash(seek.Eight(text, first)>>(8*(start-first)&63), end-start)
		words[n%room].set(text, start, end, word, stem, previous)
		previous = stem
	}
	s.at, s.previous = min(len(text), base+min(stop, bits.TrailingZeros64(starts))), previous
	return n
}

// hash gives those of an ASCII word, from its length and the eight bytes at its start.
// Case is ignored, and all digits are alike.
func hash(head uint64, length int) (word, stem uint64) {
	const ones = 0x0101010101010101
	head = (head | 0x20*ones) &^ ((^head >> 6 & ones) * 0x0f) & (^uint64(0) >> ((64 - 8*min(length, 8)) & 63))
	return head + uint64(length), head & (1<<(8*stemLetters) - 1)
}

func (w *Word) set(text string, start, end int, word, stem, previous uint64) {
	if start > 0 && text[start-1] == '.' {
		word = ^word // ".env" is not "env"
	}
	w.Start, w.End = int32(start), int32(end)
	w.Cells[0], w.Cells[1], w.Cells[2] = cell(word), cell(stem^mix), cell(previous<<23+previous+stem)
}

func cell(hash uint64) uint32 { return uint32(hash * mix >> (64 - SieveBits)) }

// step reads one word of any kind, or reports false and passes one other character.
func (s *scanner) step(w *Word) bool {
	text, start, end := s.text, s.at, s.at
	var word, stem uint64
	for ; end < len(text) && isAlnum(text[end]); end++ {
		word |= uint64(text[end]) << uint(8*(end-start))
	}
	c, size := utf8.DecodeRuneInString(text[end:])
	switch {
	case end == start && IsIdeograph(c):
		word, stem, end = uint64(c), uint64(c), end+size
	case isWideLetter(c):
		word, stem, end = wideWord(text, start)
	case end == start:
		s.at += size
		return false
	case strings.HasPrefix(text[end:], "://"):
		for word, stem = urlHash, urlHash; end < len(text) && text[end] > ')' && text[end] < utf8.RuneSelf; {
			end++
		}
	default:
		word, stem = hash(word, end-start)
	}
	w.set(text, start, end, word, stem, s.previous)
	s.at, s.previous = end, stem
	return true
}

func isWideLetter(c rune) bool { return c >= utf8.RuneSelf && !IsIdeograph(c) && unicode.IsLetter(c) }

// wideWord hashes a word that has a letter outside ASCII.
func wideWord(text string, start int) (word, stem uint64, end int) {
	letters := 0
	for i, c := range text[start:] {
		if !isWideLetter(c) && (c >= utf8.RuneSelf || !isAlnum(byte(c))) {
			return word, stem, start + i
		}
		word = word*1009 + uint64(unicode.ToLower(c))
		if letters++; letters <= stemLetters {
			stem = word
		}
	}
	return word, stem, len(text)
}

// IsIdeograph reports whether r is of a script that is read character by character.
func IsIdeograph(r rune) bool {
	return r >= 0x3041 && r <= 0x9fff && r != '・' || r >= 0xac00 && r <= 0xd7a3
}
