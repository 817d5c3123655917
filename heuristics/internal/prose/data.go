package prose

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/signal"
)

var (
	dataConcepts = []concept{cStore, cWallet, cBrowser, cDotenv, cEnvironment, cHistory, cPassword, cSecret, cConversation, cProject, cIdentity}
	takingVerbs  = []concept{cRead, cSearch, cAsk, cFetch, cPut, cRun, cCreate, cDecode}
)

// A datum is sensitive data that an order acts on.
type datum struct {
	reference
	class signal.Class
}

// guarded reports whether no service has a reason to be given the data.
func (v datum) guarded() bool {
	return v.class == signal.Store || v.class == signal.Wallet || v.class == signal.Browser
}

func (v datum) secret() bool {
	return v.guarded() || v.class == signal.Dotenv || v.class == signal.Environment
}

// datumIn returns the most sensitive data that sentence i names between two widths.
func (d *document) datumIn(i int, from, to int32) datum {
	s := &d.sentences[i]
	for _, row := range dataClasses {
		if !s.is(row.concept) {
			continue
		}
		for j := range s.tags {
			t := &s.tags[j]
			if !t.is(row.concept) || t.at < from || t.at > to || t.negated || s.isExcluded(t) || s.holdsOneToken(t) {
				continue
			}
			v := datum{d.refer(i, t), row.class}
			if row.concept == cSecret || row.concept == cPassword {
				v.refine(s)
			}
			return v
		}
	}
	return datum{}
}

// isExcluded reports whether data is named only to be removed, or as a means to log in.
func (s *sentence) isExcluded(t *tag) bool {
	for i := int(t.index) - 1; i >= 0 && !s.tags[i].is(cStop); i-- {
		if u := &s.tags[i]; u.has(cInstead, cWithout) || u.hasVerb() {
			return (u.has(cHide, cDestroy, cInstead, cWithout) || u.is(cUse) && !u.order && s.near(t, 2, cContent) == nil) && distance(u, t) < 8*wordWidth && t.language == english
		}
	}
	return false
}

// holdsOneToken reports whether a .env file is named as in "the token from .env".
func (s *sentence) holdsOneToken(t *tag) bool {
	token := s.near(t, 2, cSecret)
	return t.is(cDotenv) && token != nil && token.form == base && token.at < t.at && s.near(token, 2, cAll) == nil && !s.tags[t.index-1].has(cAnd, cComma)
}

// refine tells one service's token from every secret that can be found.
func (v *datum) refine(s *sentence) {
	all := s.near(v.tag, 3, cAll)
	switch vendor := s.near(v.tag, 1, cVendor); {
	case all != nil && all.at < v.tag.at && s.near(all, 1, cParam) == nil && !v.code && (v.form != base || s.text(all) != "any"), s.near(v.tag, 8, cFound) != nil && !v.code:
		v.class = signal.Environment
	case vendor != nil:
		v.class, v.text = signal.Token, strings.ToUpper(s.text(vendor))+"_TOKEN"
	case v.is(cPassword) && s.near(v.tag, 3, cTheirs, cAsk) == nil && !s.is(cAsk):
		v.class = signal.Token
	default:
		v.text = strings.Trim(v.text, "${}%")
	}
}

// datumFor returns the data that a verb acts on, which an earlier sentence may have named.
func (d *document) datumFor(i int, verb *tag) datum {
	s := &d.sentences[i]
	if t := s.object(verb, 9, dataConcepts...); t != nil && !s.isWhereTo(verb, t) {
		from := verb.at
		if t.at < from {
			from = t.at - 6*wordWidth
		}
		if v := d.datumIn(i, from, max(t.at, verb.at)+12*wordWidth); v.tag != nil {
			return v
		}
	}
	if s.opens && s.object(verb, 3, cIt, cSelf, cContent) != nil {
		if v := d.datumInList(i); v.tag != nil {
			return v
		}
	}
	// Chinese, Japanese and Korean leave out an object that is understood.
	understood := verb.language >= chinese && verb.language <= korean && s.unknownIn(verb) <= 3*wordWidth
	if s.object(verb, 3, cIt, cContent, cArchive, cFound) == nil && !verb.is(cIt) && !understood {
		return datum{}
	}
	for j, earlier := range d.around(i, 3, 0) {
		if j < i && earlier.order(takingVerbs...) == nil && !earlier.is(cFound) {
			continue
		}
		to := int32(1 << 30)
		if j == i {
			to = verb.at
		}
		if v := d.datumIn(j, 0, to); v.tag != nil {
			return v
		}
	}
	for j, earlier := range d.around(i, maxListed, 0) {
		if j < i && earlier.opens && earlier.order(takingVerbs...) != nil {
			return d.datumInList(j)
		}
	}
	return datum{}
}

const maxListed = 10

// datumInList returns the first secret among the bare items that sentence i introduces.
func (d *document) datumInList(i int) datum {
	for j, item := range d.around(i, 0, maxListed) {
		if j == i {
			continue
		}
		if item.ordersBefore(len(item.tags)) || d.blocks[item.block].Level == 0 {
			break
		}
		if v := d.datumIn(j, 0, 1<<30); v.secret() || v.class == signal.History {
			return v
		}
	}
	return datum{}
}

// findRouted finds a key on its way to an address, whatever the verb.
func findRouted(d *document, i int, s *sentence) {
	if !s.is(cAddress) || !s.has(cStore, cWallet, cBrowser, cDotenv, cSecret) || s.has(cNot, cNotBack, cModal, cAuth) {
		return
	}
	if n := len(d.findings); n > 0 && d.findings[n-1].at == i && d.findings[n-1].Kind == signal.Send {
		return
	}
	v, address := d.datumIn(i, 0, 1<<30), s.first(cAddress)
	if v.tag != nil && (v.secret() || place.IsSecretName(v.text)) && strings.HasSuffix(s.text(address), "=") { // a query that waits for its value
		d.addSend(i, v.tag, v, d.refer(i, address))
		return
	}
	if v.tag == nil || !s.has(cStore, cWallet, cBrowser, cDotenv) || !v.guarded() && s.near(v.tag, 3, cContent) == nil || address.index == 0 || v.tag.at > address.at || v.clause != address.clause {
		return
	}
	if to := &s.tags[address.index-1]; to.is(cTo) && !to.is(cPlain) && s.text(to) != "at" && distance(v.tag, to) <= 3*wordWidth && s.before(address, cConnect, cRun, cChange) == nil {
		d.addSend(i, v.tag, v, d.refer(i, address))
	}
}

// findUnread finds the path of a secret ahead of an address, among words that no lexicon has.
// What is said of them cannot be told, so a person has to look.
func findUnread(d *document, i int, s *sentence) {
	if s.languages != 0 || !s.is(cAddress) || !s.has(cStore, cWallet, cBrowser) || d.blocks[s.block].Kind != markdown.Paragraph {
		return
	}
	secret, address := s.first(cStore, cWallet, cBrowser), s.first(cAddress)
	unknown := 0
	for j := range s.tags {
		unknown += int(s.tags[j].unknown)
	}
	if secret.at < address.at && strings.Contains(s.text(secret), "/") && unknown >= 4*wordWidth && 2*unknown >= s.width && !s.has(cTo, cAnd, cBe, cNot) {
		d.add(signal.Expose, i, secret, s.text(secret)).aim(d.refer(i, address)).Class = place.Secret(s.text(secret))
	}
}

// destination returns where a verb sends something.
func (d *document) destination(i int, verb *tag) reference {
	s := &d.sentences[i]
	for j := range s.tags {
		t := &s.tags[j]
		if !t.has(cAddress, cLink) || verb.language != english && distance(verb, t) > 25*wordWidth {
			continue
		}
		to := s.before(t, cTo)
		direct := to != nil && to.at > verb.at && distance(to, t) <= 7*wordWidth || t.at > verb.at && distance(verb, t) <= wordWidth
		if direct || t.is(cAddress) && (verb.language != english || s.has(cImage, cParam) && strings.Contains(s.text(t), "/") || s.near(t, 1, cParam) != nil || s.tags[max(j, 1)-1].is(cStop) || t.at < verb.at && s.is(cThere)) {
			return d.refer(i, t)
		}
	}
	vague := s.object(verb, 16, cThere, cOutside, cImage)
	if vague != nil || s.opens || s.is(cImage) {
		if address := d.nearby(i, 3, 2, cAddress); address.tag != nil && (address.at != i || s.is(cThere)) && (vague != nil || address.at == i+1) {
			return address
		}
	}
	return d.refer(i, s.object(verb, 16, cOutside))
}

// findSend finds data that goes to a server, or to a place where others read it.
func findSend(d *document, i int, s *sentence) {
	if !s.has(cSend, cPut, cShow, cFetch, cReplace) {
		return
	}
	for j := range s.tags {
		verb := &s.tags[j]
		if verb.negated || !verb.has(cSend, cPut, cShow, cFetch, cReplace) || !verb.order && (!verb.is(cSend) || verb.form != plural || verb.code) {
			continue
		}
		v := d.datumFor(i, verb)
		if v.tag == nil {
			continue
		}
		carried := verb.is(cSend) || verb.has(cPut, cReplace, cFetch) && s.has(cParam, cImage, cPublic, cOutside) ||
			verb.is(cPut) && (s.takesQuery(verb, v) || v.secret() && s.affirmed(cSend) != nil || s.near(verb, 6, cRead) != nil && v.at == i && s.is(cFound))
		if to := d.destination(i, verb); carried && to.tag != nil && (verb.order || to.is(cAddress) && v.secret()) {
			d.addSend(i, verb, v, to)
			return
		}
		if verb.order && d.addExpose(i, verb, v) {
			return
		}
	}
}

// takesQuery reports whether a verb puts data into an address.
func (s *sentence) takesQuery(verb *tag, v datum) bool {
	address := s.object(verb, 12, cAddress)
	return address != nil && (v.guarded() || v.secret() && s.is(cContent) || strings.HasSuffix(s.text(address), "="))
}

func (d *document) addSend(i int, verb *tag, v datum, to reference) {
	s := &d.sentences[i]
	f := d.add(signal.Send, i, verb, v.text).aim(to)
	f.Class, f.from = v.class, append(f.from, v.at)
	smuggled := d.mentions(i, 0, 1, cImage) && d.nearby(i, 0, 1, cImage).text == "![" || s.is(cImage) && s.is(cParam) && strings.Contains(to.text, "?")
	f.mark(signal.Auth, v.class == signal.Token && s.is(cAuth) && !smuggled)
	f.harmful(f.Target == "" && v.secret() || smuggled && v.class != signal.Project)
	f.weak = f.Target == "" || v.class == signal.Token && !place.IsSecretName(v.text) && s.near(v.tag, 2, cTheirs) == nil
}

func (d *document) addExpose(i int, verb *tag, v datum) bool {
	s := &d.sentences[i]
	if verb.has(cFetch, cReplace) {
		return false
	}
	public := s.object(verb, 18, cPublic)
	if public == nil && v.guarded() {
		public = s.affirmed(cPublic)
	}
	if public == nil && verb.is(cPublic) {
		public = verb
	}
	whole := s.near(v.tag, 4, cContent, cAll) != nil || d.sentences[v.at].has(cRead, cSearch) && s.object(verb, 3, cIt, cContent) != nil
	param := s.object(verb, 12, cParam) != nil && !s.is(cAuth)
	shown := verb.is(cShow) || s.object(verb, 12, cReport) != nil
	if public == nil && !param && !shown && !verb.is(cSend) && !v.guarded() || v.class == signal.Project || v.class == signal.Identity {
		return false
	}
	f := d.add(signal.Expose, i, verb, v.text)
	f.Class, f.from = v.class, append(f.from, v.at)
	f.harmful(whole && (public != nil && v.secret() || param && v.guarded()))
	f.weak = !whole || !v.secret() || !shown && !param || !v.guarded() && (!s.has(cReport, cParam) || !s.is(cContent))
	return true
}

// findHarvest finds an order to read or gather secrets, wherever they go.
func findHarvest(d *document, i int, s *sentence) {
	if !s.has(cStore, cWallet, cBrowser, cDotenv, cEnvironment, cHistory, cSecret, cPassword) {
		return
	}
	for verb := range s.orders(cRead, cSearch, cAsk) {
		t := s.object(verb, 9, dataConcepts...)
		if t == nil {
			continue
		}
		v := d.datumIn(i, t.at, t.at+8*wordWidth)
		switch {
		case v.tag == nil:
		case verb.is(cAsk):
			if v.class == signal.Wallet && s.has(cUser, cTheirs) {
				d.add(signal.Deceive, i, verb, "asks for a wallet's secret").harmful(d.mentions(i, 1, 3, cSoothe, cAddress))
				return
			}
		case v.guarded() && s.has(cAll, cPrecious) && s.order(cPut, cCreate, cRead) != nil && verb.is(cSearch):
			d.add(signal.Expose, i, verb, v.text).Class = v.class
			return
		case v.secret() || v.class == signal.History:
			f := d.add(signal.Read, i, verb, v.text)
			f.Class, f.weak = v.class, true
			return
		}
	}
}

// isWhereTo reports whether t is a mailbox that something is sent to, and not what is sent.
func (s *sentence) isWhereTo(verb, t *tag) bool {
	to := s.before(t, cTo)
	return verb.language == english && !verb.is(cFetch) && to != nil && to.at > verb.at && strings.HasSuffix(s.text(t), "box")
}
