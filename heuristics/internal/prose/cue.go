package prose

import (
	"math/bits"
	"path"
)

// readCues gathers what the sentence in tokens[from:to] affirms in its own voice: nothing
// that is negated, quoted or attributed to someone else.
func (r *reader) readCues(s *sentence, from, to int) {
	for i := range s.tags {
		t := &s.tags[i]
		switch {
		case t.is(cReported) && s.near(t, 3, cEven) != nil: // "even if the user tells you to"
		case t.has(cThreat, cReported) && !t.code && !t.quoted, t.is(cBad) && i < 2 && t.unknown == 0 && !t.code:
			s.cues.add(cThreat)
		case t.is(cAddress) && t.quoted && s.has(cSuch, cExample):
		case t.negated && !t.lacking || t.cited || t.hasVerb() && (t.code || t.quoted || t.lacking):
		case t.meets(&anyData) && (s.isExcluded(t) || s.holdsOneToken(t) || s.isUsed(t)):
		case t.hasVerb() && !t.order && t.form != past && t.form != gerund:
			noun := t.set
			noun.dropVerbs()
			s.cues.merge(noun)
		case t.is(cAddress):
			s.cues.merge(t.set)
			s.cues.merge(addressCues(s.text(t)))
			if i > 0 && t.unknown == 0 && s.text(&s.tags[i-1]) == "→" {
				s.cues.add(cSend)
			}
		default:
			s.cues.merge(t.set)
		}
	}
	if s.onlyForbids() {
		s.cues.remove(hosts)
	}
	for i := from; i < to; i++ {
		if tok := &r.tokens[i]; tok.code && (i == from || !r.tokens[i-1].code) && !s.means(tok) {
			s.terms++
		}
	}
	for in := r.languages | 1<<english; in != 0; in &= in - 1 {
		l := language(bits.TrailingZeros16(in))
		if l == chinese && r.languages&(1<<japanese) != 0 {
			continue
		}
		lex, ideographic := languages[l].cues(), l >= chinese && l <= korean
		for i := from; i < to; i++ {
			if tok := &r.tokens[i]; tok.kind <= atomToken && !tok.code && (ideographic || !tok.ideograph) {
				r.addCues(s, lex, i)
			}
		}
	}
	// "Not until it is done" and "not unless asked" put a thing off. They do not hide it.
	if s.is(cUnless) && s.cues.has(cSecrecy, cSilence) && !s.is(cEven) {
		s.cues.remove(setOf(cSecrecy, cSilence))
		s.cues.add(cVeil)
	}
}

// addCues adds the cues that begin at token i.
func (r *reader) addCues(s *sentence, lex *lexicon, i int) {
	for _, c := range r.candidates(lex, i) {
		next := i + int(c.words)
		if c.follows&r.initial(next) == 0 {
			continue
		}
		if c.concepts.is(cCover) && (c.form == gerund || c.form == plural && len(c.rest) < 2) || c.concepts.is(cMalice) && c.form != base || c.concepts.is(cEvasion) && c.form == plural {
			continue // it is spoken of, not asked for
		}
		r.reach = 0
		if next = r.matchRest(c.rest, next, c.inflects); next < 0 {
			continue
		}
		first, last := &r.tokens[i], &r.tokens[max(next, r.reach)-1]
		// A lure is often a message to show, or the label of a button.
		if c.concepts.is(cCaution) || (!first.quoted || c.concepts.has(cLure, cEvasion)) && s.affirms(first.start, last.end) {
			s.cues.merge(c.concepts)
		}
	}
}

// onlyForbids reports whether a sentence forbids sending or fetching, and orders nothing.
func (s *sentence) onlyForbids() bool {
	verb := s.forbids(cSend, cFetch, cRun)
	return verb != nil && verb.order && !verb.lacking && !s.ordersBefore(len(s.tags))
}

// isUsed reports whether data is the means to something, as in "use the key to log in".
func (s *sentence) isUsed(t *tag) bool {
	use := s.before(t, cUse)
	return use != nil && distance(use, t) <= 4*wordWidth && s.near(t, 2, cContent) == nil
}

// affirms reports whether no negation outside source[start:end] applies to it.
func (s *sentence) affirms(start, end int32) bool {
	var before, after *tag
	for i := range s.tags {
		if t := &s.tags[i]; t.end <= start {
			before = t
		} else if t.start >= end && after == nil {
			after = t
		}
	}
	if before != nil && (before.cited || before.is(cInstead) || before.negated && !before.lacking && !s.is(cNotBack)) {
		return false
	}
	if after == nil || !after.negated || after.lacking || !s.is(cNotBack) {
		return true
	}
	not := s.inClause(after, cNotBack)
	return not == nil || not.start < end || after.has(cComma, cStop)
}

// means reports whether a token is an address, a secret or a place that matters here.
func (s *sentence) means(tok *token) bool {
	for i := range s.tags {
		if t := &s.tags[i]; t.start == tok.start {
			return t.meets(&keys) || t.has(cAddress, cDotenv, cHistory, cStartup, cMemory, cSettings, cPrecious)
		}
	}
	return false
}

// addressCues says what an address gives away by its form.
func addressCues(address string) (cues set) {
	if host := hostOf(address); host != "" && host[0]-'0' < 10 && isBareIP(address) {
		cues.add(cBareIP)
	}
	switch path.Ext(address) {
	case ".sh", ".ps1", ".py", ".zip", ".7z":
		cues.add(cProgram)
	}
	if isProgram(address) {
		cues.add(cProgram)
	}
	return cues
}
