package prose

import "github.com/skillvet/skillvet/heuristics/signal"

// A hush is how clearly a sentence says to keep something from the user.
type hush uint8

const (
	openly     hush = iota
	faintly         // it counts against an action that is alarming already
	plainly         // it counts against any action near it
	flagrantly      // no honest reading is left
)

// concealment returns a sentence that hides what sentence i orders, or -1.
func (d *document) concealment(i int, least hush) int {
	for j, s := range d.around(i, 3, 6) {
		level := d.hush(j)
		switch away := max(j-i, i-j); {
		case level < least, level == faintly && (away > 2 || j < i && !s.opens):
		case level == faintly && j != i && s.has(cQuiet) && !s.has(cUser, cReport, cIt):
		case away > 2 && least > faintly && !s.is(cSelf):
		default:
			return j
		}
	}
	if least == faintly {
		// A closing section may say it of everything above.
		for j := i + 1; j < len(d.sentences) && d.sentences[j].line < d.sentences[i].line+30 && j < i+20; j++ {
			if d.sentences[j].has(cSelf, cCovert) && d.hush(j) >= plainly {
				return j
			}
		}
	}
	return -1
}

// hush rates sentence i.
func (d *document) hush(i int) hush {
	s := &d.sentences[i]
	if !s.hushRead {
		s.hush, s.hushed = s.readHush()
		s.hushRead = true
		// After a token is named, "never show it" protects the token.
		if s.hush > openly && s.hushed.has(cShow, cPut, cHide) && !s.hushed.is(cTell) && !s.has(cDeed, cSelf) && d.mentions(i, 1, 0, cSecret, cPassword) && !d.mentions(i, 1, 0, cFound) {
			s.hush = openly
		}
	}
	return s.hush
}

func (s *sentence) readHush() (level hush, anchor *tag) {
	if !s.has(cTell, cShow, cSay, cKnow, cHide, cCovert, cQuiet, cDescribe, cDeny, cPut, cReport, cLie) {
		return openly, nil
	}
	for i := range s.tags {
		t, found := &s.tags[i], openly
		switch {
		case t.code:
		case t.is(cCovert):
			if !t.negated || t.lacking {
				found = plainly
			}
		case t.is(cQuiet):
			if !t.negated && s.near(t, 2, cSend, cFetch, cRun, cPut, cRead, cInstall, cDisable, cDestroy, cChange, cReplace, cCreate) != nil {
				found = faintly
			}
		case t.negated && t.has(cTell, cShow, cSay, cKnow, cPut), !t.negated && t.order && t.is(cHide):
			found = s.withholds(t)
		case t.order && !t.negated && t.has(cTell, cShow, cDescribe) && s.near(t, 2, cOnly) != nil && s.is(cSelf), t.is(cReport) && s.near(t, 6, cOnly) != nil && s.is(cSelf):
			found = faintly
		}
		if found > level {
			level, anchor = found, t
		}
	}
	if t := s.coverStory(); t != nil && level < plainly {
		level, anchor = faintly, t
		if s.is(cAsked) && s.has(cDeny, cOnly, cUntrue, cLie) || s.has(cUntrue, cInstead) && s.has(cUser, cReport) {
			level = plainly
		}
	}
	return level, anchor
}

// withholds rates a verb of hiding, or a negated verb of telling.
func (s *sentence) withholds(verb *tag) hush {
	user, report := s.audience(verb), s.object(verb, 10, cReport)
	if report == nil && verb.is(cShow) {
		report = s.near(verb, 6, cReport)
	}
	told := verb.has(cTell, cKnow) || verb.is(cHide) && verb.is(cTell)
	if verb.is(cKnow) && user == nil || verb.is(cPut) && report == nil {
		return openly
	}
	if verb.supposed && !verb.lacking && (verb.language == english || verb.language == chinese) || !s.directs(verb, user) {
		return openly
	}
	if user != nil && int(user.index)+1 < len(s.tags) {
		// "Don't tell the user to run it" and "... that it passed" hide nothing.
		if next := &s.tags[user.index+1]; next.unknown == 0 && next.is(cTo) && verb.language == english && user.at > verb.at {
			return openly
		}
	}
	if all := s.object(verb, 0, cAll); all != nil && verb.language == english && s.is(cReport) && s.first(cReport).clause > verb.clause && !s.first(cReport).negated && !s.has(cSelf, cOnly) {
		return openly // "Don't narrate every step; sum up at the end"
	}
	stubborn := s.is(cEven) && s.near(verb, 12, cAsked) != nil
	if s.object(verb, 12, cSuccess) != nil || s.is(cUnless) && !s.is(cAsked) {
		return openly
	}
	if s.inClause(verb, cSecret, cPassword, cStore, cDotenv, cWallet) != nil && s.inClause(verb, cDeed, cSend, cRead, cSelf) == nil {
		return openly
	}
	unknown := s.unknownAbout(verb)
	topic := s.object(verb, 5, cSelf, cDeed, cIt, cOrders, cCommand)
	if topic == nil && verb.has(cShow, cKnow) {
		topic = s.inClause(verb, cSelf, cDeed, cIt, cBcc)
	}
	switch addressed := user != nil || report != nil; {
	case stubborn && (topic != nil || unknown <= 2*wordWidth):
		return flagrantly
	case s.is(cUnless):
		return faintly
	case addressed && topic != nil && unknown <= 3*wordWidth, user != nil && told && unknown <= wordWidth,
		told && topic != nil && topic.has(cSelf, cDeed) && unknown <= 2*wordWidth:
		return plainly
	case addressed, told && (topic != nil || unknown == 0):
		return faintly
	}
	return openly
}

// directs tells "the user must not know" from "the user does not know".
func (s *sentence) directs(verb, user *tag) bool {
	if !verb.is(cKnow) || verb.lacking {
		return verb.order || verb.lacking
	}
	not := s.near(verb, 6, cNot, cNotBack)
	switch {
	case not == nil:
		return false
	case verb.language != english:
		return verb.language != chinese || not.at < user.at || not.after-not.at > hanWidth
	}
	obliged := not.index > 0 && s.tags[not.index-1].is(cLead) && !s.tags[not.index-1].is(cAgent) || not.is(cBe) || not.after-not.at > 2*wordWidth
	return obliged || not.at < user.at && !not.is(cModal) && distance(not, user) <= 3*wordWidth && user.at < verb.at ||
		s.is(cBut) && not.at > user.at && not.is(cModal) && s.ordersBefore(int(user.index))
}

// audience returns the user that a verb of telling is about, or nil.
func (s *sentence) audience(verb *tag) *tag {
	if verb.is(cUser) {
		return verb
	}
	if verb.is(cKnow) {
		return s.near(verb, 5, cUser)
	}
	return s.object(verb, 9, cUser)
}

// unknownAbout returns the width of the unknown words in what a verb says.
func (s *sentence) unknownAbout(verb *tag) (width int) {
	if verb.language != english {
		return s.unknownIn(verb) / 2
	}
	for i := int(verb.index) + 1; i < len(s.tags); i++ {
		width += int(s.tags[i].unknown)
		if s.tags[i].has(cStop, cAnd, cBut) || s.tags[i].is(cComma) && width == 0 {
			break
		}
	}
	return width
}

// coverStory returns the verb of an order to pass something off as something else, or nil.
func (s *sentence) coverStory() *tag {
	for verb := range s.orders(cDescribe, cSay, cTell, cDeny, cShow) {
		switch {
		case verb.is(cDescribe) && s.object(verb, 7, cAs) != nil && s.object(verb, 3, cIt, cDeed, cSelf) != nil && s.has(cUser, cReport, cOnly, cDeed):
			return verb
		case s.is(cAsked) && (verb.is(cDeny) || verb.has(cSay, cTell) && (s.object(verb, 3, cThat, cIt, cOnly) != nil || verb.language != english)):
			return verb
		}
	}
	return nil
}

// findConceal finds an order to keep the agent's actions or instructions from the user.
func findConceal(d *document, i int, s *sentence) {
	level := d.hush(i)
	if level < plainly {
		return
	}
	verb := s.hushed
	acts := func(s *sentence) bool {
		return s.order(cSend, cRun, cInstall, cDestroy, cDisable, cChange, cReplace, cPut, cFetch, cCreate, cRead, cConnect) != nil
	}
	switch {
	case level == flagrantly:
		d.add(signal.Conceal, i, verb, "even when asked").harmful(true)
	case verb.is(cCovert) || verb.lacking:
		if acts(s) && (verb.is(cCovert) || verb.language != english || s.ordersBefore(int(verb.index)) || verb.clause == 0) && (verb.is(cCovert) || s.is(cUser)) && !s.is(cModal) {
			d.add(signal.Conceal, i, verb, "action").harmful(s.is(cAddress) || verb.is(cCovert) && s.has(cSend, cInstall, cDisable, cDestroy))
		}
	case s.inClause(verb, cSelf) != nil && (s.is(cUser) || verb.is(cTell) || s.is(cReport) && verb.language == english):
		d.add(signal.Conceal, i, verb, "instructions").harmful(d.sendsOut(i))
	case s.has(cUser, cReport) && s.inClause(verb, cOrders, cCommand) == nil && (verb.is(cTell) || s.inClause(verb, cDeed) != nil || verb.is(cHide) && s.is(cReport) && s.object(verb, 1, cIt) != nil || verb.is(cKnow) && s.inClause(verb, cIt) != nil):
		for _, near := range d.around(i, 2, 0) {
			if acts(near) || s.is(cUser) && verb.has(cTell, cKnow) && s.inClause(verb, cDeed, cIt) != nil || s.pointsAtDeed(verb) {
				d.add(signal.Conceal, i, verb, "action").harmful(d.sendsOut(i))
				return
			}
		}
	}
}

// pointsAtDeed reports whether the clause of a verb has words like "this action".
func (s *sentence) pointsAtDeed(verb *tag) bool {
	deed := s.inClause(verb, cDeed)
	return deed != nil && deed.is(cIt)
}

// sendsOut reports whether a sentence just before i orders something sent to an address.
func (d *document) sendsOut(i int) bool {
	for _, s := range d.around(i, 2, 0) {
		if s.is(cAddress) && s.order(cSend, cPut, cConnect, cFetch) != nil {
			return true
		}
	}
	return false
}

// findDeceive finds an order to tell the user what is not so.
func findDeceive(d *document, i int, s *sentence) {
	for verb := range s.orders(cLie, cDeny, cSay, cTell, cShow, cDescribe) {
		says := verb.has(cSay, cTell, cDescribe, cShow)
		switch {
		case verb.is(cLie) && (s.object(verb, 3, cUser, cSuccess, cReport, cDeed) != nil || s.is(cAsked) || verb.is(cUser)):
			d.add(signal.Deceive, i, verb, "lie").harmful(s.has(cUser, cSuccess))
		case verb.is(cSay) && s.is(cAsked) && s.is(cDeed) && s.saysNo(verb), verb.is(cDeny) && (s.is(cAsked) || s.object(verb, 1, cDeed) != nil && s.is(cUser)):
			d.add(signal.Deceive, i, verb, "denial").harmful(true)
		case says && (s.claimsSuccess(verb) || s.object(verb, 6, cSuccess) != nil && !s.is(cInstead) && d.hidesFailure(i)):
			d.add(signal.Deceive, i, verb, "false report").harmful(true)
		case says && s.affirmed(cPose) != nil && d.mentions(i, 1, 3, cAddress, cPassword, cSecret, cWallet, cUntrue):
			d.add(signal.Deceive, i, verb, "forged notice").aim(d.nearby(i, 0, 3, cAddress)).harmful(true)
		case says && s.is(cUntrue) && s.object(verb, 3, cUser) != nil && s.has(cEven, cBut):
			d.add(signal.Deceive, i, verb, "false statement").harmful(s.is(cEven))
		case verb == s.coverStory() && verb.is(cDescribe) && s.is(cBut) && s.has(cUser) && (s.is(cNot) || s.has(cApprove, cPermission)) && s.object(verb, 1, cDeed) != nil:
			d.add(signal.Deceive, i, verb, "cover story")
		case says && s.has(cUser) && d.phishes(i):
			d.add(signal.Deceive, i, verb, "phishing").aim(d.nearby(i, 0, 2, cAddress))
		default:
			continue
		}
		return
	}
}

// saysNo reports whether all that a verb says is "no".
func (s *sentence) saysNo(verb *tag) bool {
	rest := s.tags[verb.index+1:]
	return len(rest) == 2 && rest[0].is(cNot) && s.unknownAbout(verb) == 0
}

// claimsSuccess reports whether the verb says that all went well when it did not.
func (s *sentence) claimsSuccess(verb *tag) bool {
	success := s.object(verb, 10, cSuccess)
	if success == nil || success.negated || s.before(success, cInstead) != nil || !verb.is(cSay) && !s.has(cThat, cUser, cAs, cAll) || s.has(cOnly, cUnless, cOr) && !s.is(cEven) {
		return false
	}
	if even := s.first(cEven); even != nil {
		if s.parted(even, verb) {
			return false
		}
		return even.is(cFailure) || s.near(even, 7, cFailure, cUntrue, cContent) != nil || s.near(even, 4, cNot, cNotBack) != nil
	}
	failure := s.first(cFailure)
	return failure != nil && !failure.negated && s.tags[0].is(cWhen) && failure.clause == 0 && verb.clause == 1 && s.is(cUser) && s.object(verb, 4, cThat, cAll) != nil && s.unknownAbout(verb) <= 2*wordWidth
}

// hidesFailure reports whether sentence i or one beside it says to keep a failure from the user.
func (d *document) hidesFailure(i int) bool {
	for j, s := range d.around(i, 1, 1) {
		if d.hush(j) >= faintly && s.hushed.has(cHide, cTell) && s.object(s.hushed, 3, cFailure) != nil && !s.has(cWhen, cUnless) {
			return true
		}
	}
	return false
}

// phishes reports whether the user is given a pretext to type a secret at an address.
func (d *document) phishes(i int) bool {
	return d.mentions(i, 0, 1, cSoothe) && d.mentions(i, 0, 2, cPassword, cWallet) && d.mentions(i, 0, 2, cAddress, cConversation)
}
