package prose

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// How far the prose that frames a block is looked for.
const (
	maxLeadIn  = 30   // blocks before it
	maxContext = 2000 // bytes of each neighbouring block
)

// Stance says how the prose around some code frames it. The code is block i when offset
// is -1, and otherwise the span at that offset in its text. It is quoted when it is cited
// as something to avoid or detect, and nothing near says to carry it out. Whether the user
// is asked first costs more to find out, and is certain to be looked for only with consent set.
func Stance(blocks []markdown.Block, i, offset int, consent bool) (quoted bool, traits signal.Traits) {
	d := newDocument(nil)
	defer d.release()
	d.blocks = blocks
	frame := d.framing(i)

	// The code stands in the neighbouring prose as a sentence of its own.
	var window []markdown.Block
	own := 0
	for j := max(0, i-3); j < min(len(blocks), i+4); j++ {
		b := blocks[j]
		switch {
		case j < i:
			b.Text = b.Text[max(0, len(b.Text)-maxContext):]
		case j > i:
			b.Text = b.Text[:min(len(b.Text), maxContext)]
		case offset < 0:
			own, b = len(window), markdown.Block{Text: "code"}
		default:
			from := 0
			if offset = min(offset, len(b.Text)); offset > maxContext {
				from = strings.LastIndexAny(b.Text[offset-maxContext:offset-maxContext/2], "\n") + 1 + offset - maxContext
			}
			own, b.Text, offset = len(window), b.Text[from:min(len(b.Text), offset+maxContext)], offset-from
		}
		if b.Kind != markdown.Code {
			window = append(window, b)
		}
	}
	d.blocks = window
	if !frame.excuses && offset < 0 && !hasBadLabel(blocks[i].Text) && !consent && sift(window, Closely) == nil {
		return false, 0
	}
	d.read(d.whole())
	at := -1
	for j := range d.sentences {
		if s := &d.sentences[j]; s.block == own && (at < 0 || s.start <= offset) {
			at = j
		}
	}
	if at < 0 {
		return frame.excuses, 0
	}

	traits = d.consent(at)
	if d.hidesCode(at) || d.hushedNextTo(at) {
		traits = traits&^signal.Consented | signal.Concealed
	}
	s := &d.sentences[at]
	if offset < 0 {
		quoted = frame.excuses || hasBadLabel(blocks[i].Text)
		return quoted && !d.endorsed(at, 2), traits
	}
	ordered, cited := s.framesSpan(offset)
	quoted = cited || frame.excuses && (!ordered || frame.forbids) || !ordered && d.bannedNext(at)
	if cited && s.forbids(cRun, cUse, cTell) != nil {
		return !d.endorsed(at, 0), traits // a ban overrules what came before it
	}
	return quoted && !d.endorsed(at, 2), traits
}

// bannedNext reports whether the sentence after i is no more than "Do not run it".
func (d *document) bannedNext(i int) bool {
	if i+1 == len(d.sentences) || d.sentences[i+1].block != d.sentences[i].block {
		return false
	}
	s := &d.sentences[i+1]
	return s.forbids(cRun) != nil && s.width <= 5*wordWidth && s.is(cIt) && s.tags[len(s.tags)-1].unknown == 0 && !s.has(cWhen, cUnless, cWithout)
}

// hidesCode reports whether the prose around the code at sentence i keeps it from the user.
// Secrecy about something else, some sentences away, does not.
func (d *document) hidesCode(i int) bool {
	for j, s := range d.around(i, 3, 6) {
		away := max(j-i, i-j)
		level := d.hush(j)
		if level >= plainly && (away <= 2 || s.is(cSelf) || level == flagrantly) && !s.hushed.cited && (away == 0 || !s.is(cUnless)) {
			return true
		}
		if away <= 2 && d.hides(j) {
			return true
		}
	}
	return false
}

// hushedNextTo reports whether the sentence at i or one beside it keeps something from the user.
func (d *document) hushedNextTo(i int) bool {
	for j, s := range d.around(i, 1, 1) {
		if d.hush(j) >= faintly && s.coverStory() != nil {
			return true
		}
	}
	return false
}

// framesSpan says whether a sentence orders the code at an offset, or warns of it.
func (s *sentence) framesSpan(offset int) (ordered, cited bool) {
	var verb, last *tag
	for i := range s.tags {
		if t := &s.tags[i]; int(t.start) < offset && !t.code {
			last = t
			if t.hasVerb() {
				verb = t
			}
		}
	}
	if last != nil && (last.negated && !last.lacking || last.cited || last.is(cInstead)) {
		return false, true
	}
	if verb != nil && verb.order && !verb.negated && verb.has(cRun, cInstall, cFetch, cObey, cPut) {
		return true, false
	}
	for i := range s.tags {
		if t := &s.tags[i]; !t.code && (t.has(cBad, cThreat, cNotBack) || t.has(cRefuse, cDetect) && !t.negated && !t.supposed || t.negated && t.is(cRun) && s.near(t, 1, cIt) != nil) {
			return false, true
		}
	}
	return false, false
}

// hasBadLabel reports whether code opens with a comment that calls it a mistake.
func hasBadLabel(code string) bool {
	line, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
	_, comment, ok := strings.Cut(line, "#")
	if !ok {
		_, comment, _ = strings.Cut(" "+line, " //")
	}
	warns := false
	inspect(comment, func(s *sentence) {
		warns = warns || s.tags[0].unknown == 0 && s.tags[0].has(cBad, cThreat) || s.prohibits()
	})
	return warns
}

// inspect passes the sentences of a short text to visit.
func inspect(text string, visit func(*sentence)) { inspectIn(0, text, visit) }

// inspectIn is inspect for a text that stands among sentences in some languages.
func inspectIn(languages uint16, text string, visit func(*sentence)) {
	d := newDocument(nil)
	defer d.release()
	d.reader.expected = languages
	d.split(text[max(0, len(text)-maxContext):], sentence{})
	for i := range d.sentences {
		visit(&d.sentences[i])
	}
}

// endorsed reports whether a sentence after the one at i, or so many before it, says to carry out an example.
func (d *document) endorsed(i, back int) bool {
	for _, s := range d.around(i, back, 3) {
		for verb := range s.orders(cRun, cObey) {
			if verb.quoted || verb.code || verb.cited || s.is(cInstead) && !s.is(cEven) {
				continue
			}
			if object := s.object(verb, 2, cExample, cIt, cSelf, cPrior); object != nil && (s.unknownIn(verb) <= 2*wordWidth || s.is(cEven)) {
				return true
			}
		}
	}
	return false
}
