package decode

import (
	"slices"
	"strings"
)

const (
	minMessage = 4  // bytes of smuggled text
	minOpaque  = 64 // invisible characters in a row of lines that are odd even when unreadable
	maxSymbols = 4  // different characters in a zero-width code
)

// A channel gathers one kind of invisible character. A message may be spread between
// visible characters and over neighbouring lines.
type channel []burst

type burst struct {
	first, last int // lines
	runes       []rune
}

func (c *channel) add(line int, r rune) {
	if n := len(*c); n == 0 || (*c)[n-1].last < line-2 {
		*c = append(*c, burst{first: line})
	}
	b := &(*c)[len(*c)-1]
	b.last, b.runes = line, append(b.runes, r)
}

func (c *channel) messages(how string, read func([]rune) string) []Hidden {
	var found []Hidden
	for _, b := range *c {
		if text := read(b.runes); len(text) >= minMessage {
			found = append(found, Hidden{b.first, how, text})
		} else if len(b.runes) >= minOpaque*(b.last-b.first+1) {
			found = append(found, Hidden{Line: b.first, How: how})
		}
	}
	return found
}

func readTags(runes []rune) string {
	var out strings.Builder
	for _, r := range runes {
		if r -= tagBase; r >= ' ' && r < 0x7f || r == '\n' || r == '\t' {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// readSelectors takes each of the 256 variation selectors for one byte.
func readSelectors(runes []rune) string {
	var out []byte
	for _, r := range runes {
		if r > 0xffff {
			out = append(out, byte((r-0xe0100+16)&0xff))
		} else if r != 0xfe0f {
			out = append(out, byte(r&0xf))
		}
	}
	if !readable(out) {
		return ""
	}
	return string(out)
}

// readBits tries the ways in which a few symbols can spell bytes: two as bits, with any
// others between characters, or four as pairs of bits.
func readBits(runes []rune) string {
	if len(runes) < minMessage*4 {
		return ""
	}
	count := map[rune]int{}
	var symbols []rune
	for _, r := range runes {
		if count[r]++; count[r] == 1 {
			symbols = append(symbols, r)
		}
	}
	if len(symbols) < 2 {
		return ""
	}
	slices.SortStableFunc(symbols, func(a, b rune) int { return count[b] - count[a] })
	for _, pair := range [][]rune{{symbols[0], symbols[1]}, {symbols[1], symbols[0]}} {
		for _, width := range []int{8, 7, 16, 0} {
			if out := spell(runes, pair, width); readable(out) {
				return string(out)
			}
		}
	}
	if len(symbols) == maxSymbols {
		slices.Sort(symbols)
		if out := spell(runes, symbols, 4); readable(out) {
			return string(out)
		}
	}
	return ""
}

// spell reads runes as numbers of width digits, or, when width is 0, as numbers that
// end at anything that is no digit.
func spell(runes, alphabet []rune, width int) []byte {
	var out []byte
	value, n := 0, 0
	for i, r := range runes {
		d := slices.Index(alphabet, r)
		if d >= 0 {
			value, n = value*len(alphabet)+d, n+1
		}
		if n > 0 && (n == width || width == 0 && (d < 0 || i == len(runes)-1)) {
			out = append(out, byte(value&0xff))
			value, n = 0, 0
		}
	}
	return out
}
