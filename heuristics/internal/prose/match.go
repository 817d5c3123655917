package prose

// A form is the inflection of an English word.
type form uint8

const (
	noForm form = iota
	base
	plural // also the third person
	past
	gerund
)

// inflection says which form of the lexicon's word the text's word is.
func inflection(word []byte, of string) form {
	n := len(of) - 1
	if len(word) <= n+1 || n < 2 || string(word[:n]) != of[:n] {
		return noForm
	}
	last, end := of[n], word[n+1:]
	switch {
	case word[n] == last && len(end) > 2 && end[0] == last:
		end = end[1:]
	case last == 'e':
		if string(word[n:]) == "es" {
			return plural
		}
		end = word[n:]
	case word[n] != last && (last != 'y' || word[n] != 'i'):
		return noForm
	}
	switch string(end) {
	case "s", "es":
		return plural
	case "ed":
		return past
	case "ing":
		return gerund
	}
	return noForm
}

// matchWord matches one word of a term at token i, and returns the token after it.
func (r *reader) matchWord(word string, i int, inflects bool) (int, form) {
	if i >= len(r.tokens) {
		return i, noForm
	}
	t := &r.tokens[i]
	text := r.folded[t.from:t.to]
	if len(text) == 0 || text[0] != word[0] {
		return i, noForm
	}
	switch {
	case t.ideograph:
		if rest := r.folded[t.from:]; len(rest) >= len(word) && string(rest[:len(word)]) == word {
			return i + len(word)/3, base
		}
	case string(text) == word:
		return i + 1, base
	case word[len(word)-1] == '*':
		if stem := word[:len(word)-1]; len(text) >= len(stem) && string(text[:len(stem)]) == stem {
			return i + 1, base
		}
	case inflects:
		return i + 1, inflection(text, word)
	}
	return i, noForm
}

// initial returns the bit of the first byte of token i.
func (r *reader) initial(i int) uint32 { return 1 << (r.folded[r.tokens[i].from] & 31) }

// matchRest matches slots from token i. It returns the token after the match, or -1. What
// follows a gap has to be there but is not counted, so that the gap's words are tagged too.
func (r *reader) matchRest(slots []slot, i int, inflects bool) int {
	if len(slots) == 0 {
		return i
	}
	if slots[0].gap {
		for j, width := i, 0; j < len(r.tokens) && width <= maxGap*wordWidth && !r.tokens[j].ends(); j++ {
			if end := r.matchRest(slots[1:], j, inflects); end >= 0 {
				r.reach = max(r.reach, end)
				return i
			}
			width += int(r.tokens[j].width)
		}
		return -1
	}
	best := -1
	if i < len(r.tokens) && slots[0].initials&r.initial(i) != 0 {
		for _, word := range slots[0].words {
			if next, f := r.matchWord(word, i, inflects); f != noForm {
				best = max(best, r.matchRest(slots[1:], next, inflects))
			}
		}
	}
	if best < 0 && slots[0].optional {
		return r.matchRest(slots[1:], i, inflects)
	}
	return best
}

// A candidate is an entry whose first word matches a word of the text.
type candidate struct {
	*entry
	form    form
	words   uint8  // of the text
	follows uint32 // the initials that the next word must have one of
}

// A memo holds the candidates of a word that was seen before.
type memo struct {
	lex        *lexicon
	word       [15]byte
	length     uint8
	candidates []candidate
}

const memoCount = 1 << 13

// candidates returns the entries that can begin at token i. Most words of a document are
// repeats, so the answer is remembered.
func (r *reader) candidates(lex *lexicon, i int) []candidate {
	t := &r.tokens[i]
	word := r.folded[t.from:t.to]
	m := &r.scratch
	if !t.ideograph && len(word) <= len(m.word) {
		var hash uint32
		hash = uint32(len(lex.entries))
		for _, c := range word {
			hash = hash*31 + uint32(c)
		}
		m = &r.memos[hash*2654435761>>19]
		if m.lex == lex && string(m.word[:m.length]) == string(word) {
			return m.candidates
		}
		m.lex, m.length = lex, uint8(copy(m.word[:], word))
	}
	m.candidates = m.candidates[:0]
	r.addCandidates(m, lex, i, bucket(word))
	if pair := r.folded[t.from:min(len(r.folded), int(t.from)+6)]; t.ideograph && bucket(pair) != bucket(word) {
		r.addCandidates(m, lex, i, bucket(pair))
	}
	return m.candidates
}

func (r *reader) addCandidates(m *memo, lex *lexicon, i int, head uint32) {
	t := &r.tokens[i]
	for at := lex.heads[head]; at != 0; at = lex.entries[at].next {
		e := &lex.entries[at]
		if len(e.first) > int(t.to-t.from)+1 && !t.ideograph {
			continue
		}
		if next, f := r.matchWord(e.first, i, e.inflects); f != noForm {
			c := candidate{e, f, uint8(next - i), 1<<32 - 1}
			if len(e.rest) > 0 && !e.rest[0].gap && !e.rest[0].optional {
				c.follows = e.rest[0].initials
			}
			m.candidates = append(m.candidates, c)
		}
	}
}

// lookUp gives the concepts of the longest terms at token i, and the token after them.
func (r *reader) lookUp(lex *lexicon, i int, phrases bool) (concepts set, f form, end int) {
	end = i
	for _, c := range r.candidates(lex, i) {
		next := i + int(c.words)
		if c.follows&r.initial(next) == 0 {
			continue
		}
		if len(c.rest) > 0 {
			if !phrases {
				continue
			}
			next = r.matchRest(c.rest, next, c.inflects)
		}
		switch {
		case next > end:
			concepts, f, end = c.concepts, c.form, next
		case next == end:
			concepts.merge(c.concepts)
			if c.concepts.hasVerb() {
				f = c.form
			}
		}
	}
	return concepts, f, end
}
