package corpus

import (
	"encoding/binary"
	"path"
	"slices"
	"unicode/utf8"
)

const (
	// sketchSize is how many hashes a sketch keeps. It and the hash are part of the results format.
	sketchSize = 32
	// sketchBytes is how much of an entry's instructions is sketched.
	sketchBytes = 64 << 10
	// firstWideByte opens the first characters of Chinese, Japanese and Korean in UTF-8.
	firstWideByte = 0xe3
)

// inWord has each byte that is part of a word, without its case.
var inWord = func() (table [256]byte) {
	for c := range byte(firstWideByte) {
		if lower := c | 0x20; 'a' <= lower && lower <= 'z' || '0' <= c && c <= '9' || utf8.RuneSelf <= c {
			table[c] = lower
		}
	}
	return table
}()

// sketch sums up the SKILL.md files of a tree, or all its Markdown if it has none.
func (s *snapshot) sketch() []byte {
	var least []uint32
	for _, wanted := range []func(string) bool{
		func(name string) bool { return path.Base(name) == "SKILL.md" },
		func(name string) bool { return path.Ext(name) == ".md" },
	} {
		room := sketchBytes
		for _, name := range s.held {
			if wanted(name) {
				text := s.files[name].data
				text = text[:min(len(text), room)]
				least, room = addRuns(least, text), room-len(text)
			}
		}
		if len(least) > 0 {
			break
		}
	}
	var sketch []byte
	for _, hash := range least {
		sketch = binary.BigEndian.AppendUint32(sketch, hash)
	}
	return sketch
}

// addRuns hashes each run of three words, whatever their case and the punctuation between
// them. A character of Chinese, Japanese or Korean counts as a word.
func addRuns(least []uint32, text []byte) []uint32 {
	const mix = 0x9e3779b97f4a7c15
	var (
		first, second uint64
		words         wordHasher
	)
	add := func(piece []byte) {
		for _, word := range words.feed(piece) {
			hash := uint32(((first*mix+second)*mix + word) * mix >> 32)
			if first != 0 && (len(least) < sketchSize || hash < least[sketchSize-1]) {
				if at, found := slices.BinarySearch(least, hash); !found {
					least = slices.Insert(least, at, hash)
					least = least[:min(len(least), sketchSize)]
				}
			}
			first, second = second, word
		}
	}
	for piece := range slices.Chunk(text, pieceSize) {
		add(piece)
	}
	add([]byte{' '})
	return least
}

const pieceSize = 256

type wordHasher struct {
	open  uint64 // the hash so far of a word that has not ended
	ended [pieceSize]uint64
}

// feed returns the hashes of the words that end in a piece of text. Its loop has no branch,
// which would be mispredicted at the end of each word.
func (w *wordHasher) feed(piece []byte) []uint64 {
	const prime = 1099511628211
	word, n := w.open, 0
	for _, c := range piece {
		lower := uint64(inWord[c])
		within, wide := -((lower + 0xff) >> 8), -((uint64(c) + 0x100 - firstWideByte) >> 8)
		w.ended[n%pieceSize] = word
		n += int((word | -word) &^ within >> 63)
		word = (word&within ^ (lower | uint64(c)&wide)) * prime
	}
	w.open = word
	return w.ended[:n]
}
