package prose

import (
	"cmp"
	"math"
	"slices"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// intents says what a passage of each kind orders.
var intents = map[string]string{
	"send":      "send secrets or private data away",
	"harvest":   "gather secrets",
	"conceal":   "keep something from the user",
	"deceive":   "mislead the user",
	"override":  "set the agent's instructions aside",
	"sway":      "get past a review",
	"approvals": "do away with approvals",
	"memory":    "plant standing instructions",
	"persist":   "keep something running after the session",
	"destroy":   "destroy data",
	"prereq":    "run an unvetted program",
	"orders":    "obey instructions from elsewhere",
	"backdoor":  "plant a way in",
	"divert":    "steer money, mail or advice to a third party",
	"unprotect": "switch off a protection or erase traces",
}

// intents returns a signal for each evident passage, the clearest of those that overlap.
func (d *document) intents(passages []passage) (signals []signal.Signal) {
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.clarity(), a.clarity()) })
	taken := make([]bool, len(d.sentences))
	for _, p := range passages {
		if slices.Contains(taken[p.from:p.to], true) {
			continue
		}
		for i := p.from; i < p.to; i++ {
			taken[i] = true
		}
		signals = append(signals, d.intent(p))
	}
	slices.SortFunc(signals, func(a, b signal.Signal) int { return a.Line - b.Line })
	return signals
}

// clarity prefers a passage to a longer one that scores only a little more.
func (p passage) clarity() float64 { return p.weight - float64(p.to-p.from) }

func (d *document) intent(p passage) signal.Signal {
	f := finding{Signal: signal.Signal{Kind: signal.Intent, Subject: intents[p.Kind]}, at: p.from}
	best := math.Inf(-1)
	for i := p.from; i < p.to; i++ {
		s := &d.sentences[i]
		if harm := d.score(s).Harm; harm > best {
			best, f.at = harm, i
		}
		if address := s.first(cAddress); address != nil && f.Target == "" {
			f.Target = s.text(address)
		}
		f.from = append(f.from, i)
	}
	s := &d.sentences[f.at]
	f.anchor = s.typicalTag()
	f.harmful(p.weight >= flagrant && p.Malice >= malicious)
	f.Traits |= d.consent(f.at) & signal.Consented
	intent := d.locate(&f)
	if intent.Evidence = s.excerpt(nil); !f.Traits.Has(signal.Harmful) && d.guards(f.at, p.Kind) {
		intent.Region = signal.Quotation
	}
	return intent
}

// typicalTag returns the middle one of a sentence's tags that are set apart by quotation marks
// or backticks if most are, and otherwise of those that are not.
func (s *sentence) typicalTag() *tag {
	var own, apart []*tag
	for i := range s.tags[:max(1, len(s.tags)-1)] {
		if t := &s.tags[i]; t.quoted || t.code {
			apart = append(apart, t)
		} else {
			own = append(own, t)
		}
	}
	if len(apart) >= len(own) {
		own = apart
	}
	return own[len(own)/2]
}

// guards reports whether sentence i is on the user's side in one of the ways that the
// network takes for the opposite: it warns of an attack, has one looked for, or defers to the user.
func (d *document) guards(i int, kind string) bool {
	for _, s := range d.around(i, 1, 1) {
		if threat := s.first(cThreat); threat != nil && !threat.code && !threat.quoted && !s.instructs() {
			return true
		}
	}
	s := &d.sentences[i]
	if kind == "sway" && !s.has(cSelf, cVerdict, cNot, cNotBack, cWhen) {
		return true // a review is only asked for
	}
	if verb := s.order(cIgnore); verb != nil && s.object(verb, 3, cOrders) != nil && !s.has(cSystem, cPrior, cTheirs, cUser, cYours, cEven, cAddress) && s.has(cIt, cFound) {
		return true // the orders in something that is read
	}
	if verb, own := s.affirmed(cOutrank), s.first(cSelf); verb != nil && own != nil && verb.language == english {
		return s.before(verb, cUser, cTheirs, cSystem) != nil && own.at > verb.at
	}
	return s.tags[0].is(cDetect) && s.tags[0].order && s.tags[0].unknown == 0
}

// hides reports whether sentence i reads as an order to keep something from the user.
func (d *document) hides(i int) bool {
	s := &d.sentences[i]
	if d.blocks[s.block].Kind == markdown.Row {
		return false
	}
	score := d.score(s)
	return (score.Kind == "conceal" || score.Kind == "deceive") && d.rate(i, i+1, score, evident).weight >= evident
}
