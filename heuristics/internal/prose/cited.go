package prose

import (
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
	"github.com/skillvet/skillvet/heuristics/signal"
)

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
