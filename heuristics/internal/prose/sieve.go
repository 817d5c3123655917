package prose

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"
)

const (
	cellBits  = 16
	grainMask = 1<<13 - 1 // the rest of a cell is part of the word's hash
)

// A sieve bounds the concepts of an English sentence at the cost of one look-up a word. A
// phrase is matched only when the sentence has its two rarest slots.
type sieve struct {
	cells   [1 << cellBits]uint32 // every form of every word; a collision only widens the bound
	grains  []grain
	phrases [][]phrase // by their rarest slot
}

// A grain is what the sieve knows of one word.
type grain struct {
	concepts set
	slots    []int32
}

type phrase struct {
	other int32 // the second rarest slot
	// least and most bound the tokens before the rarest slot.
	least, most int32
	// The initials that the tokens on either side of it must have one of.
	before, after uint64
	*term
}

var englishSieve = sync.OnceValue(func() *sieve {
	var cues *lexicon
	var loading sync.WaitGroup
	loading.Go(func() { cues = languages[english].cues() })
	words := languages[english].load()
	b := sieveBuilder{
		sieve: &sieve{grains: make([]grain, 1, 1<<12), phrases: make([][]phrase, 1, 1<<11)},
		words: make(map[word]int, 1<<12), order: make([]word, 0, 1<<12), wanted: surveyed(),
	}
	b.addLexicon(words, set{})
	loading.Wait()
	b.addLexicon(cues, setOf(cListed))
	b.fill()
	return b.sieve
})

type word struct {
	text     string
	inflects bool
}

type sieveBuilder struct {
	*sieve
	slots  []int32      // by the index of their choice
	words  map[word]int // their grains
	order  []word
	wanted set
}

// addLexicon adds its terms, with some concepts besides their own.
func (b *sieveBuilder) addLexicon(lex *lexicon, besides set) {
	b.slots = make([]int32, lex.choices)
	terms := slices.Clone(lex.terms)
	var own, widened *meaning
	for i := range terms {
		t := &terms[i]
		if t.meaning != own {
			own, widened = t.meaning, &meaning{t.concepts, t.inflects}
			widened.concepts.merge(besides)
		}
		t.meaning = widened
		b.addTerm(t)
	}
}

func (b *sieveBuilder) grainOf(w word) *grain {
	i, ok := b.words[w]
	if !ok {
		i = len(b.grains)
		b.words[w], b.grains, b.order = i, append(b.grains, grain{}), append(b.order, w)
	}
	return &b.grains[i]
}

func (b *sieveBuilder) slotID(s *slot) int32 {
	id := b.slots[s.index]
	if id == 0 {
		id = int32(len(b.phrases))
		b.slots[s.index], b.phrases = id, append(b.phrases, nil)
		for _, text := range s.words {
			g := b.grainOf(word{text, true})
			g.slots = append(g.slots, id)
		}
	}
	return id
}

func (b *sieveBuilder) addTerm(t *term) {
	needed := make([]int, 0, 16)
	for i := range t.slots {
		if !t.slots[i].optional && !t.slots[i].gap {
			needed = append(needed, i)
		}
	}
	switch {
	case len(needed) == 0 || !t.concepts.meets(&b.wanted):
	case len(needed) == 1:
		for _, text := range t.slots[needed[0]].words {
			b.grainOf(word{text, t.inflects}).concepts.merge(t.concepts)
		}
	default:
		slices.SortStableFunc(needed, func(i, j int) int { return cmp.Compare(t.slots[j].rarity, t.slots[i].rarity) })
		rarest := b.slotID(&t.slots[needed[0]])
		p := phrase{other: rarest, before: t.initials(needed[0]-1, -1), after: t.initials(needed[0]+1, 1), term: t}
		if second := &t.slots[needed[1]]; second.rarity > 3 {
			p.other = b.slotID(second)
		}
		for _, s := range t.slots[:needed[0]] {
			switch p.most++; {
			case s.gap:
				p.most += maxGap
			case !s.optional:
				p.least++
			}
		}
		b.phrases[rarest] = append(b.phrases[rarest], p)
	}
}

// initials returns those of the first token that the term has from slot i on, in one direction.
func (t *term) initials(i, step int) (initials uint64) {
	for ; i >= 0 && i < len(t.slots) && !t.slots[i].gap; i += step {
		if initials |= t.slots[i].initials; !t.slots[i].optional {
			return initials
		}
	}
	return anyInitial
}

// fill enters each word under every spelling that inflection accepts.
func (b *sieveBuilder) fill() {
	buffer := make([]byte, 0, 64)
	for i, w := range b.order {
		buffer = append(buffer[:0], w.text...)
		b.enter(buffer, i+1)
		n := len(w.text) - 1
		if !w.inflects || n < 2 {
			continue
		}
		last := w.text[n]
		stem, endings := buffer, []string{"s", "es", "ed", "ing"}
		switch last {
		case 'e':
			stem, endings = buffer[:n], endings[1:]
		case 'y':
			stem, endings = buffer[:n], []string{"ys", "yed", "ying", "ies", "ied"}
		}
		for _, ending := range endings {
			b.enter(append(stem, ending...), i+1)
		}
		if last != 'e' && last != 'y' {
			for _, ending := range endings[1:] {
				b.enter(append(append(stem, last), ending...), i+1)
			}
		}
	}
}

func (b *sieveBuilder) enter(spelling []byte, index int) {
	hash := hashWord(spelling)
	cell := b.cell(hash)
	if old := *cell & grainMask; old != 0 {
		both := grain{b.grains[old].concepts, slices.Concat(b.grains[old].slots, b.grains[index].slots)}
		both.concepts.merge(b.grains[index].concepts)
		index, b.grains = len(b.grains), append(b.grains, both)
	}
	*cell = uint32(hash>>16)&^grainMask | uint32(index)
}

// cell returns the cell of a hash, or the empty one where it belongs.
func (v *sieve) cell(hash uint64) *uint32 {
	for at := uint16(hash >> (64 - cellBits)); ; at++ {
		if c := &v.cells[at]; *c == 0 || (*c^uint32(hash>>16))&^grainMask == 0 {
			return c
		}
	}
}

// hashWord needs room for eight bytes from the start of the word.
func hashWord(word []byte) uint64 {
	key := binary.LittleEndian.Uint64(word[:8])
	if n := uint(len(word)); n < 8 {
		key &= 1<<(8*n) - 1
	} else {
		key += binary.LittleEndian.Uint64(word[n-8:])*0x2545f4914f6cdd1d + uint64(n)
	}
	return (key ^ key>>29) * 0x9e3779b97f4a7c15
}
