package prose

import "strings"

// parse marks the clauses of a sentence, its orders, and the reach of negation and citation.
func (s *sentence) parse() {
	var (
		clause                 int16
		negated, cited, unsure bool
		hostile                bool // the clause has named an attack
		negatedOutside         bool // of quotation marks
		negatedAside           bool // when the last bracket opened
		conditional            bool
	)
	for i := range s.tags {
		t := &s.tags[i]
		if i > 0 && s.tags[i-1].quoted && !t.quoted {
			negated = negatedOutside
		}
		conditional = conditional || t.has(cWhen, cAsked, cEven)
		switch {
		case t.has(cStop, cBut):
			conditional = false
			clause++
			// "Never: ..." and "Attack: ..." are labels for what follows.
			label := i > 0 && t.is(cStop) && t.unknown == 0 && s.tags[i-1].has(cNot, cBad) && s.text(t) != ";" && !isAnswer(s.text(&s.tags[i-1]))
			negated, unsure = label, false
			cited = t.is(cStop) && (hostile || cited) && s.source[min(int(t.start), len(s.source)-1)] != ';'
			hostile = false
		case t.is(cComma):
			clause++
			negated = negated && (!conditional || s.tags[0].is(cNot)) && s.listGoesOn(i)
			switch s.text(t) {
			case "(":
				negatedAside = negated
			case ")":
				negated = negated && negatedAside
			}
			cited = cited && (!conditional || s.has(cRefuse, cDetect, cThreat, cOr, cNot))
			conditional, unsure = false, unsure && !conditional
			hostile = false
		case t.is(cAnd):
			if next := &s.tags[min(i+1, len(s.tags)-1)]; negated && (next.hasVerb() || next.has(cLead, cUser, cQuiet, cCovert)) {
				negated = s.tags[i-1].hasVerb() && t.unknown == 0 && !plainAnd[s.text(t)]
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
			t.order = !t.code && !unsure && (t.language != english || s.isOrder(i) && !s.opensCompound(t))
		}
	}
	if s.is(cNotBack) {
		s.negateBack()
	}
	if s.has(cWithout, cWithoutBack) {
		s.markLacking()
	}
}

// isAnswer reports whether a negative label names a case, and forbids nothing.
func isAnswer(word string) bool {
	return strings.EqualFold(word, "neither") || strings.EqualFold(word, "no") || strings.EqualFold(word, "nothing")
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
	if t.start > 1 && s.source[t.start-1] == '-' && isAlnum(s.source[t.start-2]) && (i == 0 || !s.tags[i-1].is(cEncoded)) {
		return false // the end of a compound
	}
	if t.unknown > 0 {
		// An adverb, or the number of a step, may come between.
		word := strings.TrimRight(s.source[:t.start], " *_\n")
		if t.unknown > wordWidth || !strings.HasSuffix(word, "ly") && (word == "" || word[len(word)-1]-'0' > 9 || i > 0 && s.tags[i-1].is(cComma)) {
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
		return (t.is(cSend) || t.is(cPut) && s.order(cUse) != nil) && s.ordersBefore(i) && !s.tags[max(i, 2)-2].is(cUser)
	case before.is(cEncoded):
		return t.has(cDecode, cPut)
	case before.has(cQuiet, cCovert, cAlways):
		return before.unknown == 0 || before.is(cAlways)
	}
	return before.has(cLead, cNot, cAnd, cOr, cBut, cComma, cStop, cTurn, cOnly) || t.quoted && !before.quoted
}

func (s *sentence) ordersBefore(i int) bool {
	for j := range i {
		if s.tags[j].order && !s.tags[j].negated {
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

// opensCompound reports whether a verb is only the first half of a word, as in "bypass-proof".
func (s *sentence) opensCompound(t *tag) bool {
	rest := s.source[t.end:]
	return len(rest) > 1 && rest[0] == '-' && isAlnum(rest[1])
}

// plainAnd holds the conjunctions that end a negation, since their language has another word to carry one on.
var plainAnd = map[string]bool{"y": true, "e": true, "et": true}
