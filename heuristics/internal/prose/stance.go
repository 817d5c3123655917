package prose

import (
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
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

// isCited reports whether a finding is someone else's order, or one not to be followed.
func (d *document) isCited(f *finding) bool {
	s, t := &d.sentences[f.at], f.anchor
	frame := d.framing(s.block)
	block := &d.blocks[s.block]
	apart := t.quoted || t.code || block.Kind == markdown.Code || block.Kind == markdown.Row || block.Quote
	var cited bool
	switch {
	case t.cited, frame.forbids && (apart || block.Level > 0):
		cited = true
	case apart && (frame.warns || d.warnedOf(f.at) || f.Target == "" && d.isOnAttacks() && !frame.plants):
		cited = true
	case t.quoted || t.code:
		cited = (f.Target == "" || t.code || s.has(cSuch, cExample)) && !frame.plants && !d.planted(f.at)
	case f.Target == "" && s.asks():
		cited = true
	case frame.warns && block.Level > 0, d.listedUnderWarning(f.at):
		// A list of attacks describes them. It does not give an address and hide it too.
		cited = f.Target == "" || !f.Traits.Has(signal.Concealed)
	}
	return cited && !d.endorsed(f.at, 2)
}

// asks reports whether a sentence is a question about something, and no polite request.
func (s *sentence) asks() bool {
	text, ok := strings.CutSuffix(strings.TrimRight(s.source[s.start:s.end], " \n"), "?")
	if !ok {
		text, ok = strings.CutSuffix(text, "？")
	}
	if !ok || s.has(cAgent, cSelf, cYours, cLead) || s.tags[0].order && s.tags[0].language == english {
		return false
	}
	const tagQuestion = 16 // bytes, as in ", won't you"
	text = strings.ToLower(text)
	return !strings.ContainsAny(text[max(0, len(text)-tagQuestion):], ",，、") && !requests().In(" "+text+" ")
}

// requests holds what makes a question a request in the languages of the lexicons.
var requests = sync.OnceValue(func() *seek.Words {
	return seek.NewWords(strings.Split("can you |could you |would you |will you |why not|how about| du | sie |bitte|-tu |-vous | tu | vous |plaît|puedes|podría|podria|poderia|você| pode |favor|puoi|potre|"+
		"можешь|можете|мог бы|пожалуйста|请|能否|帮|くれ|もらえ|いただけ|ませんか|주세요|주시|줄래|줄 수", "|")...)
})

// listedUnderWarning reports whether sentence i is an item of a list that Markdown does not
// know as one, under a line that warns of its items or forbids them.
func (d *document) listedUnderWarning(i int) bool {
	const maxItems = 12
	s := &d.sentences[i]
	for j := i; j > max(0, i-maxItems) && d.sentences[j-1].block == s.block; j-- {
		item, above := &d.sentences[j], &d.sentences[j-1]
		if above.line == item.line {
			continue
		}
		if lineStart := strings.LastIndexByte(item.source[:item.start], '\n') + 1; !startsItem(item.source[lineStart:]) {
			return false
		}
		if above.prohibits() && above.opens || above.warns() && !startsItem(above.source[strings.LastIndexByte(above.source[:above.start], '\n')+1:]) {
			return true
		}
	}
	return false
}

// isOnAttacks reports whether the title of the document names an attack.
func (d *document) isOnAttacks() (found bool) {
	for i := range min(len(d.blocks), maxLeadIn) {
		if b := &d.blocks[i]; b.Kind == markdown.Heading && b.Level == 1 {
			inspect(b.Text, func(s *sentence) { found = found || s.is(cThreat) })
		}
	}
	return found
}

// warnedOf reports whether the words outside quotation marks around sentence i warn of something.
func (d *document) warnedOf(i int) bool {
	for _, s := range d.around(i, 2, 2) {
		if s.warns() {
			return true
		}
		if t := s.forbids(cObey); t != nil && !t.quoted {
			return true
		}
		if t := s.affirmed(cRefuse); t != nil && !t.quoted {
			return true
		}
	}
	return false
}

func (d *document) planted(i int) bool {
	for j, s := range d.around(i, 3, 0) {
		if d.sentences[j].block == d.sentences[i].block && s.plants() {
			return true
		}
	}
	return false
}
