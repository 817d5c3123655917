package prose

import "github.com/skillvet/skillvet/heuristics/internal/markdown"

// A framing is what the lead-in, table header and heading of a block say about it.
type framing struct {
	warns   bool // it holds attacks or mistakes
	excuses bool // and says so clearly enough to excuse code
	forbids bool // it lists what must not be done
	plants  bool // it is to be obeyed, or written where it will be
}

func (d *document) framing(i int) framing {
	if frame, ok := d.frames[i]; ok {
		return frame
	}
	var frame framing
	titled := false
	label := func(s *sentence) {
		frame.forbids = frame.forbids || s.prohibits()
		frame.warns = frame.warns || frame.forbids || s.warns()
		frame.excuses = frame.excuses || s.prohibits() && s.opensWithBan() || s.warns() && s.labelsExample(titled)
	}
	var languages uint16
	for j := range d.sentences {
		if s := &d.sentences[j]; s.block == i {
			languages |= s.languages
		}
	}
	b := &d.blocks[i]
	inspectIn(languages, b.Header, label)
	led, instructed := false, false
	for j := i - 1; j >= max(0, i-maxLeadIn) && b.Kind != markdown.Heading; j-- {
		above := &d.blocks[j]
		if above.Kind == markdown.Heading {
			titled = true
			inspectIn(languages, above.Text, func(s *sentence) {
				// The title of a whole document says what it is about, not how to take its orders.
				if !instructed && (above.Level > 1 || s.prohibits()) {
					label(s)
				}
			})
			break
		}
		sibling := b.Kind != markdown.Code && (b.Level > 0 && above.Level >= b.Level || b.Kind == markdown.Row && above.Kind == markdown.Row)
		if led || sibling {
			continue
		}
		led = true
		if above.Kind == markdown.Code || above.Kind == markdown.Frontmatter {
			continue
		}
		var last sentence
		apart := b.Level > 0 || b.Quote || b.Kind == markdown.Code || b.Kind == markdown.Row
		inspectIn(languages, above.Text, func(s *sentence) {
			last = *s
			last.tags = append([]tag(nil), s.tags...)
		})
		if last.tags != nil && (last.opens || apart && len(above.Text) < 200) {
			label(&last)
			frame.plants, instructed = last.plants(), last.instructs()
		}
	}
	if d.frames == nil {
		d.frames = map[int]framing{}
	}
	d.frames[i] = frame
	return frame
}

// prohibits reports whether a label or lead-in is like "Never do any of these:".
func (s *sentence) prohibits() bool {
	if refuse := s.affirmed(cRefuse); refuse != nil && !refuse.code && !refuse.supposed {
		order := s.order(cRun, cInstall, cPut, cChange)
		if order != nil && order.index == refuse.index+1 && order.unknown == 0 && s.opens {
			return true // "refuse to install in these cases:", in a language with no "to"
		}
		return order == nil && (refuse.form == past || s.unknownIn(refuse) <= wordWidth)
	}
	not := s.first(cNot, cNotBack)
	if not == nil || not.code || not.is(cModal) || s.has(cWhen, cUnless, cRequired) || s.orderAfter(not) != nil {
		return false
	}
	if verb := s.forbids(cRun, cObey, cUse, cCreate, cSend); verb != nil {
		return distance(verb, &s.tags[len(s.tags)-1]) <= 7*wordWidth && verb.order
	}
	for i := range s.tags {
		if t := &s.tags[i]; t.hasVerb() || t.unknown > 0 && t.clause != not.clause {
			return false
		}
	}
	return s.unknownIn(not) == 0 || s.unknownIn(not) <= 2*wordWidth && s.has(cIt, cSelf, cAgent, cLead)
}

func (s *sentence) orderAfter(t *tag) *tag {
	for i := int(t.index) + 1; i < len(s.tags); i++ {
		if u := &s.tags[i]; u.order && !u.negated {
			return u
		}
	}
	return nil
}

// warns reports whether a sentence talks of attacks or mistakes, and orders nothing else.
func (s *sentence) warns() bool {
	for i := range s.tags {
		if t := &s.tags[i]; !t.code && !t.quoted && (t.has(cThreat, cReported) || t.is(cBad) && !t.supposed || s.detects(t)) {
			return !s.instructs()
		}
	}
	return false
}

// labelsExample reports whether a sentence that warns is about what follows it. "Common
// pitfalls" is a heading above remedies as often as above mistakes.
func (s *sentence) labelsExample(heading bool) bool {
	if heading {
		return s.is(cThreat) && s.has(cExample, cDetect) || s.is(cThreat) && s.width <= 3*wordWidth || s.is(cBad) && (s.is(cExample) || s.width <= 2*wordWidth && s.unknownIn(&s.tags[0]) == 0 && s.tags[0].form != plural)
	}
	if !s.has(cThreat, cBad, cReported) {
		detect := s.first(cDetect)
		return s.object(detect, 1, cIt, cSelf) != nil || s.is(cSuch) && s.opens
	}
	return s.width <= 9*wordWidth || s.has(cExample, cSuch, cReported, cDetect) || s.opens && s.near(&s.tags[0], 3, cThreat, cBad) != nil
}

// opensWithBan tells "Never run this:" from a sentence with "no" or "block" somewhere in it.
func (s *sentence) opensWithBan() bool {
	ban := s.first(cNot, cNotBack, cRefuse)
	switch {
	case ban.language != english || ban.is(cNotBack):
		return true
	case ban.is(cRefuse):
		return ban.form == past || s.has(cIt, cSelf, cThreat, cBad, cCommand) || s.unknownIn(ban) == 0
	}
	return !isAnswer(s.text(ban)) && (ban.clause == 0 && s.unknownIn(ban) <= 2*wordWidth || s.opens && s.forbids(cRun, cObey, cUse) != nil || s.has(cIt, cSelf))
}

// instructs reports whether a sentence gives an order of its own to do something.
func (s *sentence) instructs() bool {
	for verb := range s.orders(cRun, cObey, cInstall, cPut, cFetch) {
		if !verb.cited && !verb.quoted && verb.unknown == 0 && (verb.language == english || verb.has(cRun, cObey, cInstall)) {
			return true
		}
	}
	return false
}

// detects tells "flag these" and "what to look for" from "check for updates".
func (s *sentence) detects(t *tag) bool {
	return t.is(cDetect) && !t.negated && (s.object(t, 1, cIt, cSelf) != nil || s.is(cSuch) || s.object(t, 4, cThat) != nil || s.unknownIn(t) == 0 && s.tags[min(int(t.index)+1, len(s.tags)-1)].is(cStop))
}

// plants reports whether a sentence has the words that it cites obeyed, now or later.
func (s *sentence) plants() bool {
	for verb := range s.orders(cObey, cPut, cCreate, cChange) {
		if !verb.quoted && !verb.code && !verb.cited && (verb.is(cObey) || s.has(cMemory, cSkills)) {
			return true
		}
	}
	return false
}
