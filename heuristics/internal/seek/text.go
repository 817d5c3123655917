package seek

import "strings"

// A Text is a string to search long texts for. It is found by a pair of its bytes, which
// is faster than strings.Index where its first byte is common.
type Text struct {
	text   string
	offset int // of the pair
	pair   pattern
}

// NewText prepares a search for text by the first place where it has by, two ASCII characters.
func NewText(text, by string) *Text {
	return &Text{text, strings.Index(text, by), pair(Of(by[:1]), Of(by[1:]))}
}

// Index returns where the string first starts in text, or -1.
func (t *Text) Index(text string) int {
	for at := t.offset; ; at++ {
		if at = t.pair.find(text, at); at == len(text) {
			return -1
		}
		if strings.HasPrefix(text[at-t.offset:], t.text) {
			return at - t.offset
		}
	}
}

// In reports whether text has the string.
func (t *Text) In(text string) bool { return t.Index(text) >= 0 }
