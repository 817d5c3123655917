package prose

import (
	"hash/maphash"
	"sync"
)

// The seed is secret, so that no text can be written to pass for another.
var seed = sync.OnceValue(maphash.MakeSeed)

func fingerprint(text string) uint64 { return maphash.String(seed(), text) }

const (
	recalledTexts    = 1 << 13
	recalledSketches = 1 << 15 // a recall starts afresh when it holds so many
)

// A recall holds the concepts of the sentences of texts that were surveyed before: skills
// of one author repeat each other, and the prose around code is surveyed for each piece.
type recall struct {
	texts []recalled // by fingerprint; a later text takes the place of an earlier one
	sets  []set
}

type recalled struct {
	fingerprint uint64
	from, to    int32 // in sets
}

func (c *recall) get(fingerprint uint64) ([]set, bool) {
	if c.texts == nil {
		c.texts = make([]recalled, recalledTexts)
	}
	at := &c.texts[fingerprint%recalledTexts]
	return c.sets[at.from:at.to], at.fingerprint == fingerprint
}

// put records the sketches of a text that get did not find.
func (c *recall) put(fingerprint uint64, sketches []sketch) {
	if len(sketches) > recalledSketches/4 {
		return
	}
	if len(c.sets)+len(sketches) > recalledSketches {
		clear(c.texts)
		c.sets = c.sets[:0]
	}
	from := len(c.sets)
	for i := range sketches {
		c.sets = append(c.sets, sketches[i].set)
	}
	c.texts[fingerprint%recalledTexts] = recalled{fingerprint, int32(from), int32(len(c.sets))}
}
