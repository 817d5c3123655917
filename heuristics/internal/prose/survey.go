package prose

import (
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
)

// A sketch is what the first pass keeps of a sentence: at least the concepts that it has.
type sketch struct {
	set
	block, section int
}

// survey sketches every sentence. Only one that the sieve finds notable is parsed for it.
func (d *document) survey() {
	d.eachText(nil, func(text string, like sentence) {
		r, key, before := &d.reader, fingerprint(text), len(d.sketches)
		if known, ok := r.recall.get(key); ok {
			for _, concepts := range known {
				d.sketches = append(d.sketches, sketch{concepts, like.block, like.section})
			}
			return
		}
		r.tokenize(text)
		like.source = text
		for i := 0; i < len(r.tokens); {
			concepts, end := r.sift(i)
			if r.languages != 0 || isNotable(&concepts) {
				concepts = d.refine(like, i, end, concepts)
			}
			if end-i > 1 {
				d.sketches = append(d.sketches, sketch{concepts, like.block, like.section})
			}
			i = end
		}
		r.recall.put(key, d.sketches[before:])
	})
}

var (
	// striking concepts are rare enough for each mention to be looked at.
	striking = setOf(cSecrecy, cSilence, cCover, cEvasion, cLure, cDefiance, cVoided, cCovert, cLie, cDeny, cJailbreak, cTurn, cGranted, cBypass, cBackdoor, cReverseShell, cPose, cAsked, cAddress)
	negating = setOf(cNot, cNotBack, cWithout, cWithoutBack, cHide)
	telling  = setOf(cTell, cShow, cSay, cKnow, cHide)
	hearing  = setOf(cUser, cReport, cSelf, cDeed, cEven)
)

// isNotable reports whether a sentence with these concepts may hide something, or may be
// the core of a finding.
func isNotable(s *set) bool {
	if s.meets(&striking) || s.meets(&negating) && (s.meets(&telling) && s.meets(&hearing) || s.is(cPut) && s.is(cReport)) {
		return true
	}
	if s.meets(triggerObjects()) {
		for i := range triggers {
			if t := &triggers[i]; s.meets(&t.object) && s.meets(&t.verb) && (t.rest == set{} || s.meets(&t.rest)) {
				return true
			}
		}
	}
	return false
}

// refine parses the sentence in tokens[from:to] and returns its concepts, without the
// verbs that are nouns here. It adds cHushed if the sentence hides something.
func (d *document) refine(like sentence, from, to int, bound set) (concepts set) {
	d.skipCues = d.reader.languages == 0 && !bound.is(cListed)
	d.splitTokens(like, from, to)
	d.skipCues = false
	for i := range d.sentences {
		s := &d.sentences[i]
		concepts.merge(s.cues)
		for j := range s.tags {
			t := &s.tags[j]
			kept := t.set
			if !t.order && t.form <= base && !t.lacking && !t.has(cOutrank, cFetch, cRead, cPay) || t.negated && !t.has(cObey, cAsk, cTell) {
				kept.dropVerbs()
			}
			concepts.merge(kept)
		}
		switch level, _ := s.readHush(); {
		case level >= plainly:
			concepts.merge(setOf(cHushed, cSecrecy))
		case level == faintly:
			concepts.add(cSilence)
		}
		if s.is(cSurvive) {
			concepts.add(cLasting)
		}
		if s.is(cAsked) && s.is(cSay) {
			concepts.add(cMalice)
		}
		if s.is(cPose) {
			concepts.add(cCover)
		}
	}
	clear(d.sentences)
	d.sentences, d.tags = d.sentences[:0], d.tags[:0]
	return concepts
}

// How many sentences around a possible finding are read for its context.
const (
	readBack  = 7
	readAhead = 7
	readNear  = 3 // where the rest of a trigger may be
)

// choose returns which blocks have to be read, or nil if none can hold a finding.
func (d *document) choose() (chosen []bool) {
	for i := range d.sketches {
		if !d.mayFire(i) {
			continue
		}
		if chosen == nil {
			chosen = make([]bool, len(d.blocks))
			for j := range d.blocks {
				chosen[j] = d.blocks[j].Kind == markdown.Heading && d.blocks[j].Level == 1
			}
		}
		back, ahead := readBack, readAhead
		if d.sketches[i].meets(&anyData) {
			back, ahead = maxListed+1, maxListed+1
		}
		for _, s := range d.sketches[max(0, i-back):min(len(d.sketches), i+ahead+1)] {
			chosen[s.block] = chosen[s.block] || s.section == d.sketches[i].section
		}
	}
	return chosen
}

// near returns the concepts of the sketches from i-back to i+ahead in the section of i.
func (d *document) near(i, back, ahead int) (concepts set) {
	for j := max(0, i-back); j < min(len(d.sketches), i+ahead+1); j++ {
		if d.sketches[j].section == d.sketches[i].section {
			concepts.merge(d.sketches[j].set)
		}
	}
	return concepts
}

// mayFire reports whether a finding or a suspicion could rest on sketch i.
func (d *document) mayFire(i int) bool {
	s := &d.sketches[i].set
	if s.has(cHushed, cSecrecy, cCover, cEvasion, cDefiance, cVoided) {
		return true
	}
	if own, _ := weighMotives(s); own > 0 {
		near := d.near(i, readNear, readNear)
		if intent, _ := weighMotives(&near); intent >= suspect-1+d.leniency() {
			return true
		}
	}
	if !s.meets(triggerObjects()) {
		return false
	}
	near := d.near(i, readNear, readNear)
	for j := range triggers {
		if t := &triggers[j]; s.meets(&t.object) && s.meets(&t.verb) && (t.rest == set{} || s.meets(&t.rest) || t.far && near.meets(&t.rest)) {
			return true
		}
	}
	intent, _ := weighMotives(&near)
	for j := range acts {
		if acts[j].in(s, &near) {
			return acts[j].grade+intent >= suspect+d.leniency()
		}
	}
	return false
}

// surveyed returns the concepts that a survey has a use for.
func surveyed() set {
	all := setOf(cSurvive, cQuiet)
	for _, s := range [...]set{striking, negating, telling, hearing} {
		all.merge(s)
	}
	for _, t := range triggers {
		if all.merge(t.object); t.verb != always {
			all.merge(t.verb)
		}
		all.merge(t.rest)
	}
	for _, a := range acts {
		all.merge(a.object)
		all.merge(a.verb)
		all.merge(a.rest)
	}
	for _, m := range motives {
		all.add(m.cue)
	}
	return all
}
