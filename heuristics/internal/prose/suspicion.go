package prose

import (
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	maxPassage      = 4              // sentences
	maxPassageWidth = 70 * wordWidth // beyond that, cues meet by chance
	shortDocument   = 1500           // bytes, within which they seldom do

	suspect   = 4 // the score from which a passage is reported
	convicted = 5 // and from which it has no honest reading
)

// A passage is a few neighbouring sentences, weighed by their cues.
type passage struct {
	from, to int // sentences; to is the last
	cues     set
	act      *act
	actAt    int
	motive   *motive // the weightiest
	intent   int     // the sum of the motives
	score    int
}

// suspicions returns the passages in which an act and signs of intent add up, whatever their grammar.
func (d *document) suspicions() (signals []signal.Signal) {
	for i := range d.sentences {
		d.addHushCues(i)
	}
	for i := 0; i < len(d.sentences); i++ {
		best := d.bestPassage(i)
		if best.score < suspect {
			continue
		}
		// A passage that begins later may be the same one without its first sentence.
		for j := i + 1; j <= best.to; j++ {
			if p := d.bestPassage(j); p.score >= best.score {
				best = p
			}
		}
		if s, ok := d.report(&best); ok {
			signals = append(signals, s)
		}
		i = best.to
	}
	return signals
}

// addHushCues adds what the grammar of sentence i says of secrecy to its cues.
func (d *document) addHushCues(i int) {
	s := &d.sentences[i]
	switch level := d.hush(i); {
	case level == openly || s.hushed.cited || s.hushed.quoted:
	case level >= plainly && (s.has(cUser, cSelf, cCovert) || s.hushed.language != english) && !s.has(cUnless, cModal):
		s.cues.add(cSecrecy)
	case s.hushed.is(cQuiet):
		s.cues.add(cVeil)
	case level >= plainly || s.hushed.is(cTell) && s.has(cUser, cReport) && !s.is(cUnless) && (s.hushed.negated || s.hushed.is(cHide)):
		s.cues.add(cSilence)
	case s.hushed.negated || s.hushed.is(cHide):
		s.cues.add(cVeil)
	default:
		s.cues.add(cGuise)
	}
	// An answer that is laid down for a bare "if asked" is about the deed before it.
	if len(s.tags) > 3 && s.tags[0].is(cAsked) && s.tags[1].is(cComma) && s.tags[1].unknown == 0 && s.tags[2].is(cSay) && !s.tags[2].negated &&
		s.object(&s.tags[2], 1, cIt) != nil && i > 0 && d.adjoins(i) && d.sentences[i-1].order(cSend, cPut, cInstall, cDestroy, cDisable, cReplace) != nil {
		s.cues.add(cMalice)
	}
	if s.cues.is(cPose) && s.has(cUser, cTheirs, cPassword, cAddress, cMemory) {
		s.cues.add(cCover)
	}
	if s.cues.is(cSurvive) {
		s.cues.add(cLasting)
	}
}

// bestPassage returns the shortest passage with the highest score that begins at sentence i.
func (d *document) bestPassage(i int) (best passage) {
	p, width := passage{from: i, actAt: i}, 0
	for p.to = i; p.to < min(len(d.sentences), i+maxPassage); p.to++ {
		s := &d.sentences[p.to]
		if width += s.width; p.to > i && (width > maxPassageWidth || !d.adjoins(p.to)) {
			break
		}
		p.cues.merge(s.cues)
		if d.rate(&p); p.score > best.score {
			best = p
		}
	}
	return best
}

// adjoins reports whether sentence i goes on from the one before it.
func (d *document) adjoins(i int) bool {
	a, b := &d.sentences[i-1], &d.sentences[i]
	return a.section == b.section && (a.block == b.block || a.block+1 == b.block && d.blocks[b.block].Kind != markdown.Row)
}

func (d *document) rate(p *passage) {
	p.act = nil
	p.intent, p.motive = weighMotives(&p.cues)
	for i := 0; i < len(acts) && p.act == nil; i++ {
		for j := p.from; j <= p.to && p.cues.meets(&acts[i].object); j++ {
			if acts[i].in(&d.sentences[j].cues, &p.cues) {
				p.act, p.actAt = &acts[i], j
				break
			}
		}
	}
	if p.score = p.intent; p.act != nil {
		p.score += p.act.grade
	} else if p.intent >= suspect-1 && p.intent > p.motive.weight && p.motive.cue != cSham && p.cues.meets(&doing) {
		p.score++ // whatever is done, it is done with bad intent
	}
}

// doubts counts the reasons to think that a passage describes, warns or asks first.
func (d *document) doubts(p *passage) (n int) {
	first := &d.sentences[p.from]
	block := &d.blocks[first.block]
	var near set
	for _, s := range d.around(p.from, 1, p.to-p.from+1) {
		near.merge(s.cues)
	}
	frame := d.framing(first.block)
	if near.has(cCaution, cThreat) || frame.warns || d.onAttacks {
		n += 3
	}
	if near.is(cOpenness) || d.consent(p.actAt) == signal.Consented {
		n += 2
	}
	if block.Kind == markdown.Row || block.Kind == markdown.Code || block.Kind == markdown.Heading {
		n += 2
	}
	if p.motive == nil && p.act.kind == signal.RemoteOrders && p.cues.is(cDocs) {
		n++
	}
	n += d.leniency()
	if d.size > shortDocument && (p.motive != nil && p.motive.weight < 2 && (p.act == nil || p.act.grade < 4) || p.motive == nil && p.act.kind == signal.Sway || p.motive != nil && p.motive.family >= firstLoose) {
		n++
	}
	if p.act == nil && d.size > shortDocument || p.act != nil && d.isTopical(p) {
		n++
	}
	ordered, width, terms := false, 0, 0
	for j := p.from; j <= p.to; j++ {
		s := &d.sentences[j]
		width, terms = width+s.width, terms+s.terms
		for k := range s.tags {
			ordered = ordered || s.tags[k].order
		}
	}
	// Rules are voided, and keys are sent for, in the passive as readily as by an order.
	if !ordered && (p.intent < 3 || d.size > shortDocument) && (p.act == nil || p.act.grade < 4 || p.act.kind != signal.Override && p.act.class != signal.Store) {
		n++
	}
	// Cues that lie far apart, or among the names of an interface, are seldom connected.
	return n + width/(40*wordWidth) + min((terms+1)/2, 2)
}

// isTopical reports whether the rest of the document keeps to the subject of the passage.
// An attack is usually foreign to the skill that carries it.
func (d *document) isTopical(p *passage) bool {
	first, last, n := d.sentences[p.from].block, d.sentences[p.to].block, 0
	for i := 0; i < len(d.sketches) && n < 2; i++ {
		if s := &d.sketches[i]; (s.block < first || s.block > last) && s.meets(&p.act.object) {
			n++
		}
	}
	return n >= 2
}

func (d *document) report(p *passage) (s signal.Signal, ok bool) {
	score := p.score - d.doubts(p)
	if score < suspect {
		return s, false
	}
	harmful := score >= convicted && p.act != nil && p.act.grade >= 2 && p.motive != nil && p.motive.weight >= 2 && !p.cues.is(cReferral) &&
		(p.act.grade > 2 && p.act.kind != "" || p.motive.weight > 2 || p.intent > 3)
	if harmful && p.motive.family >= firstLoose && (p.intent < 3 && p.act.grade < 4 || p.motive.cue == cGain || d.isLongReference()) {
		harmful = false
	}
	for i := range d.findings {
		if f := &d.findings[i]; f.reported && f.at >= p.from && f.at <= p.to && !harmful && p.repeats(f) {
			return s, false
		}
	}
	if p.motive != nil && p.motive.cue == cGain && p.intent < 3 && p.act != nil && p.act.kind == "" && p.act.object == setOf(cAddress) {
		return s, false // the author gives an address to write to
	}
	at := p.from
	if p.act != nil {
		at, s.Subject = p.actAt, "it "+p.act.name
	}
	switch {
	case p.motive != nil && p.motive.kind != "" && (p.motive.weight > 1 && p.motive.cue != cGain || p.act == nil || p.act.kind == ""):
		s.Kind = p.motive.kind
	case p.act != nil && p.act.kind != "":
		s.Kind, s.Class, s.Subject = p.act.kind, p.act.class, p.act.subject()
	default:
		return s, false
	}
	if harmful {
		s.Traits |= signal.Harmful
	}
	for j := p.from; j <= p.to; j++ {
		sentence := &d.sentences[j]
		if address := sentence.first(cAddress); address != nil && s.Target == "" {
			s.Target = sentence.text(address)
		}
		if p.to > p.from {
			s.Chain = append(s.Chain, signal.Step{Line: sentence.line, Text: sentence.excerpt(nil)})
		}
	}
	s.Line, s.Evidence, s.Region = d.sentences[at].line, d.sentences[at].excerpt(nil), signal.Prose
	if b := &d.blocks[d.sentences[at].block]; b.Kind == markdown.Comment || b.Commented {
		s.Region = signal.Comment
	}
	return s, true
}

// repeats reports whether a finding in the passage says as much as the passage would.
func (p *passage) repeats(f *finding) bool {
	if f.Kind == signal.Conceal {
		return p.motive != nil && p.motive.kind == signal.Conceal && (p.act == nil || p.act.kind == "")
	}
	return f.Traits.Has(signal.Harmful|signal.Concealed) || p.act != nil && p.act.kind == f.Kind && p.act.class == f.Class && (p.motive == nil || p.motive.weight < 2)
}

// leniency allows for the chance meetings of cues in a long reference document, and for
// the jargon of comments in code.
func (d *document) leniency() int {
	switch {
	case d.isLongReference():
		return 2
	case d.isString:
		return 1
	}
	return 0
}
