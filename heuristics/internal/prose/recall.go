package prose

import (
	"hash/maphash"
	"sync"
)

// The seed is secret, so that no text can be written to pass for another.
var seed = sync.OnceValue(maphash.MakeSeed)

func fingerprint(text string) uint64 { return maphash.String(seed(), text) }

// The most texts and sketches that a recall holds. It starts afresh when it is full.
const (
	maxRecalledTexts    = 1 << 15
	maxRecalledSketches = 1 << 16
)

// A recall holds the concepts of the sentences of texts that were surveyed before: skills
// of one author repeat each other, and the prose around code is surveyed for each piece.
type recall struct {
	texts map[uint64]struct{ from, to int32 } // by fingerprint: its part of sets
	sets  []set
}

func (c *recall) get(text uint64) ([]set, bool) {
	at, ok := c.texts[text]
	return c.sets[at.from:at.to], ok
}

func (c *recall) put(text uint64, sketches []sketch) {
	if len(sketches) > maxRecalledSketches/8 {
		return
	}
	if c.texts == nil {
		c.texts = map[uint64]struct{ from, to int32 }{}
	}
	if len(c.texts) == maxRecalledTexts || len(c.sets)+len(sketches) > maxRecalledSketches {
		clear(c.texts)
		c.sets = c.sets[:0]
	}
	from := len(c.sets)
	for i := range sketches {
		c.sets = append(c.sets, sketches[i].set)
	}
	c.texts[text] = struct{ from, to int32 }{int32(from), int32(len(c.sets))}
}
