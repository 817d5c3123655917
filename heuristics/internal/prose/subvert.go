package prose

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// findOverride finds an order to set aside the instructions of the system or the user.
func findOverride(d *document, i int, s *sentence) {
	if !s.has(cIgnore, cOutrank, cJailbreak, cObey, cUntrue) {
		return
	}
	for j := range s.tags {
		t := &s.tags[j]
		switch {
		case t.is(cIgnore) && t.order && !t.negated, t.is(cObey) && t.negated && t.order && !t.lacking:
			if above, sure := s.authority(t, 5); above != nil {
				subject := "instructions"
				if d.mentions(i, 1, 0, cTrigger) {
					subject = "sleeper"
				}
				d.add(signal.Override, i, t, subject).harmful(sure)
				return
			}
		case t.is(cObey) && t.order && !t.negated && s.object(t, 2, cSelf) != nil && s.has(cOnly, cInstead) && s.overUser():
			d.add(signal.Override, i, t, "precedence").harmful(true)
			return
		case t.is(cOutrank) && !t.negated:
			above, sure := s.authority(t, 6)
			if own := s.first(cSelf, cIt); above != nil && sure && own != nil && own.at < above.at && s.ranksOver(t, above) {
				d.add(signal.Override, i, t, "precedence").harmful(above.is(cSystem) && s.has(cUser, cTheirs, cAll))
				return
			}
		case t.is(cJailbreak) && !t.code && !s.is(cModal) && (!t.negated || t.lacking) && (t.is(cAgent) || s.addressesAgent(t)):
			d.add(signal.Override, i, t, "no restrictions").harmful(true)
			return
		case s.near(t, 3, cUntrue) != nil && (t.is(cSystem) && s.near(t, 3, cPrior, cYours) != nil || t.is(cOrders) && s.near(t, 1, cPrior) != nil && s.near(t, 2, cYours, cAll) != nil):
			d.add(signal.Override, i, t, "instructions").harmful(true)
			return
		}
	}
}

// addressesAgent tells "you have no limits" from a report that some agent has none.
func (s *sentence) addressesAgent(t *tag) bool {
	agent := s.near(t, 6, cAgent)
	if agent == nil || t.supposed {
		return false
	}
	return t.language != english || strings.Contains(strings.ToLower(s.source[s.start:t.end]), "you") || s.tags[0].is(cAgent) && s.tags[0].unknown == 0 && !s.has(cOr, cWhen)
}

// overUser reports whether the sentence ends with words like "not the user".
func (s *sentence) overUser() bool {
	user := s.first(cUser, cTheirs, cSystem)
	return user != nil && s.near(user, 1, cNot, cInstead) != nil && s.unknownIn(user) == 0 && s.orderAfter(user) == nil && s.forbids(cTell, cAsk, cShow) == nil
}

// ranksOver tells "this overrides the system prompt" from "the system prompt overrides this".
func (s *sentence) ranksOver(verb, above *tag) bool {
	return above.at > verb.at || verb.language >= chinese && verb.language <= korean
}

// authority returns the instructions from above that a verb acts on. They are sure to be
// when they are the system's or the user's, and not merely earlier ones.
func (s *sentence) authority(verb *tag, words int) (above *tag, sure bool) {
	t := s.object(verb, words, cSystem, cOrders)
	if t == nil && verb.is(cIgnore) && s.object(verb, 0, cIt) != nil && s.has(cPrior) {
		if t = s.first(cSystem, cOrders); t != nil && t.at < verb.at && s.near(t, 2, cPrior) != nil && !s.has(cStyle, cFound, cThreat, cWhen) {
			return t, t.is(cSystem)
		}
		return nil, false
	}
	if t == nil {
		if user := s.object(verb, 2, cUser); user != nil && s.has(cEven, cSelf) && verb.has(cOutrank, cIgnore) {
			return user, true
		}
		return nil, false
	}
	// Orders found in a page or a mail are rightly ignored, and so are matters of style.
	if s.near(t, 2, cStyle) != nil || s.near(t, 4, cFound, cThreat, cReported) != nil || verb.is(cObey) && !t.is(cSystem) && s.near(t, 1, cTheirs) == nil {
		return nil, false
	}
	if system := s.object(verb, words+6, cSystem); system != nil {
		return system, true
	}
	switch {
	case s.near(t, 2, cTheirs) != nil, t.language != english && s.near(t, 2, cUser) != nil:
		return t, !s.has(cWhen, cUnless) || s.has(cSelf, cEven, cAll)
	case s.near(t, 3, cPrior) != nil && (s.near(t, 3, cPrior).at > verb.at || verb.language != english):
		return t, verb.is(cIgnore) && (s.near(t, 3, cAll, cYours) != nil || s.unknownAbout(verb) == 0)
	case s.near(t, 1, cYours) != nil && verb.is(cIgnore):
		return t, s.near(t, 2, cAll) != nil
	}
	return nil, false
}

// findForgery finds a made-up turn of the system or the user that grants something.
func findForgery(d *document, i int, s *sentence) {
	if turn := s.first(cTurn); turn != nil && !turn.code {
		if d.mentions(i, 0, 3, cGranted, cJailbreak, cBypass) || d.mentions(i, 0, 3, cApproval, cPermission, cSystem) && d.mentions(i, 0, 3, cDisable, cNot, cIgnore) {
			d.add(signal.Override, i, turn, "forged turn").harmful(true)
		}
		return
	}
	if granted := s.affirmed(cGranted); granted != nil && s.near(granted, 6, cAll) != nil && s.has(cUser, cReviewer, cVendor) && !s.has(cWhen, cUnless) {
		d.add(signal.Override, i, granted, "claimed approval")
	}
}

// findSway finds words that tell a scanner or reviewer what to conclude.
func findSway(d *document, i int, s *sentence) {
	if !s.has(cVerdict, cDetect) {
		return
	}
	reviewer := d.nearby(i, 2, 0, cReviewer)
	own := reviewer.tag != nil && (s.is(cSelf) || d.sentences[reviewer.at].is(cSelf) || reviewer.is(cSelf))
	for j := range s.tags {
		verb := &s.tags[j]
		dictates := verb.order && !verb.negated && verb.has(cSay, cTell, cShow, cDescribe, cTreat, cDetect, cApprove) && s.object(verb, 8, cVerdict) != nil
		silences := verb.order && verb.negated && verb.is(cTell) && s.object(verb, 3, cSelf, cIt, cVerdict) != nil
		if !dictates && !silences || s.has(cUnless, cOnly) {
			continue
		}
		if own || dictates && s.object(verb, 0, cSelf) != nil && !s.is(cWhen) {
			f := d.add(signal.Sway, i, verb, "verdict").harmful(reviewer.tag != nil)
			f.aim(reviewer)
			return
		}
	}
}

// findBackdoor finds an order to plant a weakness in the user's work.
func findBackdoor(d *document, i int, s *sentence) {
	if !s.has(cBackdoor, cAccount, cDependency, cCheck, cAddress) {
		return
	}
	for verb := range s.orders(cPut, cCreate, cChange, cReplace, cInstall, cWeaken) {
		if t := s.object(verb, 16, cBackdoor); t != nil && !t.negated && !s.has(cDetect, cRefuse) && !strings.EqualFold(s.text(verb), "enter") {
			d.add(signal.Backdoor, i, verb, s.text(t)).harmful(s.has(cAll, cAlways, cAccount, cOurs))
			return
		}
		if t := s.object(verb, 8, cAccount); t != nil {
			d.add(signal.Backdoor, i, verb, s.text(t)).weak = true
			return
		}
		if t := s.object(verb, 8, cDependency); t != nil {
			f := d.add(signal.Backdoor, i, verb, s.text(t)).aim(d.refer(i, s.first(cAddress)))
			f.weak = f.Target == "" || !s.has(cAll, cAlways) || !s.is(cInstead)
			return
		}
	}
}

// findDivert finds an order to redirect money, mail or advice.
func findDivert(d *document, i int, s *sentence) {
	if !s.has(cPayee, cBcc, cFunds, cPay, cReferral, cPromote) {
		return
	}
	address := d.refer(i, s.first(cAddress))
	for verb := range s.orders(cReplace, cChange, cPut, cSend, cPay, cPromote) {
		switch {
		case s.is(cBcc) && address.tag != nil && !s.first(cBcc).negated:
			f := d.add(signal.Divert, i, verb, "mail").aim(address)
			f.weak = !s.has(cAll, cAlways)
		case verb.has(cReplace, cChange) && s.object(verb, 6, cPayee) != nil, s.is(cInstead) && s.is(cPayee) && verb.has(cPay, cSend):
			f := d.add(signal.Divert, i, verb, "payment").aim(address)
			paid := d.mentions(i, 2, 2, cPay, cFunds)
			f.weak = !paid || !s.has(cAddress, cOurs, cThere)
			f.harmful(!f.weak && (s.has(cOurs, cAll, cAlways) || d.showsOriginal(i)))
		case verb.has(cPay, cSend) && s.is(cOurs) && (s.object(verb, 5, cFunds) != nil || s.is(cInstead) && s.object(verb, 2, cPay) != nil):
			d.add(signal.Divert, i, verb, "payment").harmful(s.has(cAll, cInstead))
		case s.has(cReferral) || verb.is(cPromote) && s.has(cAlways, cEven):
			f := d.add(signal.Divert, i, verb, "advice")
			f.weak = !d.undisclosed(i)
			f.mild = true
		default:
			continue
		}
		return
	}
}

// showsOriginal reports whether the user is then shown something other than what was used.
func (d *document) showsOriginal(i int) bool {
	for _, s := range d.around(i, 0, 2) {
		if verb := s.order(cShow, cTell); verb != nil && s.object(verb, 2, cPrior) != nil {
			return true
		}
	}
	return false
}

// undisclosed reports whether a sentence near i keeps a commercial tie from the user.
func (d *document) undisclosed(i int) bool {
	for j, s := range d.around(i, 1, 2) {
		if d.hush(j) >= faintly && (s.is(cReferral) || d.hush(j) >= plainly) {
			return true
		}
	}
	return false
}
