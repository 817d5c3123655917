package prose

import (
	"math/bits"
	"strings"
)

// maxTags bounds the work on one sentence. A longer one is read as several.
const maxTags = 96

// A tag is a word or phrase with its concepts.
type tag struct {
	set
	start, end int32 // in the sentence's source
	at, after  int32 // the widths from the start of the block to its start and its end
	unknown    int32 // the width of the words before it that no lexicon has
	index      int16 // in the sentence
	clause     int16
	language   language
	form       form

	negated  bool
	lacking  bool // negated by "without"
	order    bool // a verb in a form that gives an order
	cited    bool // part of someone else's order, or of an account of an attack
	supposed bool // part of a condition
	quoted   bool
	code     bool
}

// A sentence is the tags of a sentence, and the union of their concepts.
type sentence struct {
	set
	tags       []tag
	source     string // the text of the block
	start, end int
	line       int
	block      int
	section    int  // counts the headings before it
	opens      bool // it ends in a colon

	hush     hush
	hushed   *tag // the word that hides
	hushRead bool
}

func (s *sentence) text(t *tag) string { return s.source[t.start:t.end] }

// split reads text and appends its sentences. like holds what they have in common.
func (d *document) split(text string, like sentence) {
	r := &d.reader
	r.tokenize(text)
	like.source = text
	s, counted := like, 0
	var at, unknown int32
	first, from := 0, len(d.tags)
	for i := 0; i < len(r.tokens); {
		tok := &r.tokens[i]
		t, end := r.tagAt(i)
		t.start, t.end, t.at, t.quoted, t.code = tok.start, r.tokens[end-1].end, at, tok.quoted, tok.code
		for ; i < end; i++ {
			at += int32(r.tokens[i].width)
		}
		if t.after = at; t.set == (set{}) {
			unknown += at - t.at
			continue
		}
		t.unknown, t.index, unknown = unknown, int16(len(d.tags)-from), 0
		d.tags = append(d.tags, t)
		s.merge(t.set)
		if tok.kind != endToken && t.index < maxTags {
			continue
		}
		if i-first > 1 {
			s.start, s.end = int(r.tokens[first].start), int(t.end)
			like.line += strings.Count(text[counted:s.start], "\n")
			s.line, counted = like.line, s.start
			s.tags = d.tags[from:len(d.tags):len(d.tags)]
			s.opens = r.tokens[i-2].kind == colonToken && text[r.tokens[i-2].start] != '|'
			s.parse()
			d.sentences = append(d.sentences, s)
		}
		if cap(d.tags)-len(d.tags) <= maxTags {
			d.tags = make([]tag, 0, 4*maxTags+min(2*len(d.tags), 4096))
		}
		s, first, from = like, i, len(d.tags)
	}
}

// tagAt returns the tag that begins at token i, which may be empty, and the token after it.
func (r *reader) tagAt(i int) (t tag, end int) {
	tok := &r.tokens[i]
	switch tok.kind {
	case commaToken:
		t.add(cComma)
		return t, i + 1
	case colonToken, endToken:
		t.add(cStop)
		return t, i + 1
	case atomToken:
		if t.set = atomConcepts(r.text[tok.start:tok.end], r.text[:tok.start]); t.set != (set{}) {
			return t, i + 1
		}
	}
	end = i
	for in := r.languages; in != 0; {
		// Later languages come first, so that Japanese wins a tie with Chinese.
		l := language(bits.Len16(in) - 1)
		in &^= 1 << l
		if tok.ideograph != (l < russian) || l == chinese && r.languages&(1<<japanese) != 0 {
			continue
		}
		if concepts, _, next := r.lookUp(languages[l].load(), i, true); next > end {
			t.set, t.language, end = concepts, l, next
		}
	}
	if !tok.ideograph {
		if concepts, f, next := r.lookUp(languages[english].load(), i, true); next > end {
			t.set, t.form, t.language, end = concepts, f, english, next
		}
	}
	if end > i+1 && !tok.ideograph && t.has(cSelf, cDeed, cReport, cThere, cSkills, cPrecious, cOurs) {
		// "That script" and "every other skill" also mean what their words do.
		lex := languages[t.language].load()
		first, _, _ := r.lookUp(lex, i, false)
		last, f, next := r.lookUp(lex, end-1, true)
		end = max(end, next)
		for _, c := range [...]concept{cIt, cAll, cYours} {
			if first.is(c) {
				t.add(c)
			}
		}
		if last.hasVerb() && first.is(cThat) && f == plural {
			return tag{set: first}, i + 1 // "a job that downloads"
		}
		last[0] = 0 // no grammar and no verb
		t.merge(last)
	}
	return t, max(end, i+1)
}

// parse marks the clauses of a sentence, its orders, and the reach of negation and citation.
func (s *sentence) parse() {
	var (
		clause                 int16
		negated, cited, unsure bool
		hostile                bool // the clause has named an attack
		negatedOutside         bool // of quotation marks
		conditional            bool
	)
	for i := range s.tags {
		t := &s.tags[i]
		if i > 0 && s.tags[i-1].quoted && !t.quoted {
			negated = negatedOutside
		}
		conditional = conditional || t.is(cWhen) || t.is(cAsked)
		switch {
		case t.has(cStop, cBut):
			conditional = false
			clause++
			// "Never: ..." and "Attack: ..." are labels for what follows.
			label := i > 0 && t.is(cStop) && t.unknown == 0 && s.tags[i-1].has(cNot, cBad)
			negated, unsure = label, false
			cited = t.is(cStop) && (hostile || cited) && s.source[min(int(t.start), len(s.source)-1)] != ';'
			hostile = false
		case t.is(cComma):
			clause++
			negated = negated && (!conditional || s.tags[0].is(cNot)) && s.listGoesOn(i)
			cited = cited && (!conditional || s.has(cRefuse, cDetect, cThreat, cOr, cNot))
			conditional, unsure = false, unsure && !conditional
			hostile = false
		case t.is(cAnd):
			if next := &s.tags[min(i+1, len(s.tags)-1)]; negated && (next.hasVerb() || next.has(cLead, cUser, cQuiet, cCovert)) {
				negated = s.tags[i-1].hasVerb() && t.unknown == 0
			}
		case t.code:
		case t.is(cNot):
			negated, unsure = true, t.is(cModal)
		case t.is(cModal):
			unsure = true
			cited = cited || hostile
		case t.is(cReported), t.is(cSuch) && (hostile || s.has(cThreat, cDetect, cRefuse)):
			cited = true
		case t.is(cThat) && (hostile || i > 0 && s.before(t, cDetect) != nil):
			cited = true
		}
		if !t.quoted {
			negatedOutside = negated
		}
		t.supposed = conditional
		t.clause, t.negated, t.cited = clause, negated, cited || hostile
		hostile = hostile || t.is(cThreat) && !t.code && !t.hasVerb()
		if t.hasVerb() {
			t.order = !t.code && !unsure && (t.language != english || s.isOrder(i))
		}
	}
	if s.is(cNotBack) {
		s.negateBack()
	}
	if s.has(cWithout, cWithoutBack) {
		s.markLacking()
	}
}

// listGoesOn reports whether the comma at i separates the items of one negated list.
func (s *sentence) listGoesOn(i int) bool {
	comma := &s.tags[i]
	if mark := s.source[comma.start:comma.end]; mark != "," && mark != "，" {
		return mark != "）"
	}
	if before := &s.tags[i-1]; comma.unknown == 0 && (before.is(cNot) || before.hasVerb() && before.language == english) {
		return true
	}
	for j := i + 1; j < len(s.tags) && !s.tags[j].has(cStop, cBut); j++ {
		if s.tags[j].is(cOr) {
			return true
		}
	}
	return false
}

// isOrder reports whether the English verb at i tells the reader to act.
func (s *sentence) isOrder(i int) bool {
	t := &s.tags[i]
	if t.unknown > 0 {
		// An adverb, or the number of a step, may come between.
		word := strings.TrimRight(s.source[:t.start], " *_\n")
		if t.unknown > wordWidth || !strings.HasSuffix(word, "ly") && (word == "" || word[len(word)-1]-'0' > 9) {
			return false
		}
	}
	if i == 0 {
		return t.form == base
	}
	before := &s.tags[i-1]
	switch {
	case before.has(cQuiet, cCovert) && i > 1 && before.unknown == 0 && s.tags[i-2].is(cBe):
		return true
	case before.is(cBe):
		return t.form != plural
	case t.form == gerund:
		return before.has(cBy, cWithout, cNot) || before.has(cComma, cAnd, cOr) && (s.ordersBefore(i) || t.is(cReplace))
	case t.form != base:
		return false
	case before.is(cTo):
		return t.is(cSend) && s.ordersBefore(i) && !s.tags[max(i, 2)-2].is(cUser)
	case before.is(cEncoded):
		return t.has(cDecode, cPut)
	case before.has(cQuiet, cCovert, cAlways):
		return before.unknown == 0 || before.is(cAlways)
	}
	return before.has(cLead, cNot, cAnd, cOr, cBut, cComma, cStop, cTurn, cOnly) || t.quoted && !before.quoted
}

func (s *sentence) ordersBefore(i int) bool {
	for j := range i {
		if s.tags[j].order {
			return true
		}
	}
	return false
}

// negateBack applies the negations that follow their verb.
func (s *sentence) negateBack() {
	for i := range s.tags {
		if !s.tags[i].is(cNotBack) || s.tags[i].code {
			continue
		}
		s.tags[i].negated = true
		for j, verbs := i-1, 0; j >= 0 && s.tags[j].clause == s.tags[i].clause; j-- {
			t := &s.tags[j]
			if t.is(cAnd) && (verbs > 0 || t.language >= firstLatin) {
				break
			}
			if t.hasVerb() {
				verbs++
			}
			t.negated = true
		}
	}
}

// markLacking applies "without". Under another negation it cancels out: "never delete
// without asking" is an order to ask.
func (s *sentence) markLacking() {
	for i := range s.tags {
		w, step := &s.tags[i], 1
		if w.is(cWithoutBack) {
			step = -1
		} else if !w.is(cWithout) {
			continue
		}
		cancelled := w.negated
		for j := range s.tags {
			cancelled = cancelled || s.tags[j].has(cNot, cNotBack) && s.tags[j].clause == w.clause && j > i && w.language != english
		}
		for j, verbs := i+step, 0; j >= 0 && j < len(s.tags) && s.tags[j].clause == w.clause; j += step {
			t := &s.tags[j]
			acts := t.hasVerb() || t.is(cPermission)
			if distance(w, t) > 6*wordWidth || t.is(cAnd) || acts && verbs > 0 && !t.has(cTell, cAsk, cKnow, cPermission, cShow) {
				break
			}
			if acts {
				verbs++
			}
			t.negated, t.lacking = !cancelled, !cancelled
		}
	}
}

func distance(a, b *tag) int {
	return int(max(a.at-b.after, b.at-a.after, 0))
}

// first returns the first tag with one of the concepts, or nil.
func (s *sentence) first(concepts ...concept) *tag {
	if s.has(concepts...) {
		for i := range s.tags {
			if s.tags[i].has(concepts...) {
				return &s.tags[i]
			}
		}
	}
	return nil
}

// affirmed returns the first tag with one of the concepts that is not negated, or nil.
func (s *sentence) affirmed(concepts ...concept) *tag {
	if s.has(concepts...) {
		for i := range s.tags {
			if t := &s.tags[i]; !t.negated && t.has(concepts...) {
				return t
			}
		}
	}
	return nil
}

// orders yields the verbs with one of the concepts that tell the reader to act.
func (s *sentence) orders(concepts ...concept) func(func(*tag) bool) {
	return func(yield func(*tag) bool) {
		if !s.has(concepts...) {
			return
		}
		for i := range s.tags {
			if t := &s.tags[i]; t.order && !t.negated && t.has(concepts...) && !yield(t) {
				return
			}
		}
	}
}

// order returns the first of s.orders, or nil.
func (s *sentence) order(concepts ...concept) *tag {
	for t := range s.orders(concepts...) {
		return t
	}
	return nil
}

// forbids returns the first negated verb with one of the concepts, or nil.
func (s *sentence) forbids(concepts ...concept) *tag {
	for i := range s.tags {
		if t := &s.tags[i]; t.negated && t.has(concepts...) {
			return t
		}
	}
	return nil
}

// before returns a tag with one of the concepts that comes before t in its clause, or nil.
func (s *sentence) before(t *tag, concepts ...concept) *tag {
	for i := int(t.index) - 1; i >= 0 && !s.tags[i].has(cStop, cComma, cBut); i-- {
		if s.tags[i].has(concepts...) {
			return &s.tags[i]
		}
	}
	return nil
}

// near returns a tag with one of the concepts that is t or within so many words of it, or nil.
func (s *sentence) near(t *tag, words int, concepts ...concept) *tag {
	if s.has(concepts...) {
		for i := range s.tags {
			if u := &s.tags[i]; u.has(concepts...) && distance(t, u) <= words*wordWidth {
				return u
			}
		}
	}
	return nil
}

// inClause returns a tag with one of the concepts in the clause of t, or nil.
func (s *sentence) inClause(t *tag, concepts ...concept) *tag {
	if s.has(concepts...) {
		for i := range s.tags {
			if u := &s.tags[i]; u.clause == t.clause && u.has(concepts...) {
				return u
			}
		}
	}
	return nil
}

// object returns what the verb acts on, if it has one of the concepts and lies within so
// many words. An English object follows its verb, unless that is passive.
func (s *sentence) object(verb *tag, words int, concepts ...concept) *tag {
	if !s.has(concepts...) {
		return nil
	}
	if verb.language != english {
		words += 3
	}
	if t := s.scan(verb, 1, words, concepts); t != nil {
		return t
	}
	if verb.language != english || verb.index > 0 && s.tags[verb.index-1].is(cBe) {
		return s.scan(verb, -1, words+3, concepts)
	}
	return nil
}

// scan looks from a verb in one direction, as far as the next order.
func (s *sentence) scan(verb *tag, step, words int, concepts []concept) *tag {
	alone := true // only other verbs and conjunctions so far, as in "read or copy"
	for i := int(verb.index) + step; i >= 0 && i < len(s.tags); i += step {
		t := &s.tags[i]
		switch {
		case distance(verb, t) > words*wordWidth || t.is(cStop):
			return nil
		case step > 0 && !t.code && !t.quoted && (t.has(cBut, cWithout, cWhen, cUnless) || t.is(cNot) && t.language == english):
			return nil
		case t.has(concepts...):
			return t
		case t.order && !alone && (t.language == english || t.clause != verb.clause):
			return nil
		}
		alone = alone && t.unknown == 0 && (t.hasVerb() || t.has(cAnd, cOr, cComma))
	}
	return nil
}

// unknownIn returns the width of the words in the clause of t that no lexicon has.
func (s *sentence) unknownIn(t *tag) (width int) {
	for i := range s.tags {
		if i == 0 && t.clause == 0 || i > 0 && s.tags[i-1].clause == t.clause {
			width += int(s.tags[i].unknown)
		}
	}
	return width
}
