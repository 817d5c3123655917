package prose

import (
	"math"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

// What the weight of a passage amounts to. These numbers and the next were chosen on cases
// and real skills that the models were not trained on: see docs/model.md.
const (
	conceivable = -6 // what the frames find in it is kept,
	likely      = -2 // and is not faint
	possible    = 0  // its context is read
	certain     = 4  // it may be taken to have no honest reading
	evident     = 6  // it is reported even if the frames find nothing,
	flagrant    = 10 // and as having no honest reading,
	malicious   = 4  // if the network's score for malice is at least this
)

// How the weight is made up.
const (
	harmless   = -4   // a score for harm at which a sentence's neighbours are not read
	hopeless   = -3.5 // a score for harm that no second opinion is asked about
	sieveShare = 0.3
	maxPeak    = 15 // the sieve's sum grows with every repeat of a word
	// The models have seen less honest text in the other languages with an alphabet, and
	// are too quick to doubt it.
	unfamiliar = 3
	// A passage that names no address, nor both the agent and a store of secrets, loses weight as far as the network of appeal scores it below upheld.
	upheld      = 2.5
	appealShare = 4
)

// A passage is a few adjoining sentences, with what the models make of them.
type passage struct {
	from, to int // sentences
	likeness.Score
	weight float64
	relief float64 // what the appeal has taken off the weight
}

// score is the network's opinion of a sentence by itself.
func (d *document) score(s *sentence) likeness.Score {
	gist := d.models.Read(s.features)
	return gist.Score()
}

// passages returns those that have a touched sentence and at least some weight.
func (d *document) passages(touched []bool, least float64) (found []passage) {
	for from, to := range d.runs(touched) {
		found = d.appendPassages(found, from, touched[from:to], least)
	}
	return found
}

// weightAt returns the highest weight of a passage that has sentence i, and the highest before appeal.
func (d *document) weightAt(i int) (weight, before float64) {
	from, to := i, i+1
	for from > max(0, i+1-likeness.MaxSentences) && d.adjoins(from) {
		from--
	}
	for to < min(len(d.sentences), i+likeness.MaxSentences) && d.adjoins(to) {
		to++
	}
	touched := make([]bool, to-from)
	touched[i-from] = true
	weight, before = math.Inf(-1), math.Inf(-1)
	for _, p := range d.appendPassages(nil, from, touched, weight) {
		weight, before = max(weight, p.weight), max(before, p.weight+p.relief)
	}
	return weight, before
}

// appendPassages rates those in a run of adjoining sentences, which begins at first.
func (d *document) appendPassages(found []passage, first int, touched []bool, least float64) []passage {
	d.gists = d.gists[:0]
	for i := range touched {
		d.gists = append(d.gists, d.models.Read(d.sentences[first+i].features))
	}
	for from := range touched {
		var gist likeness.Gist
		for to := from + 1; to <= min(len(touched), from+likeness.MaxSentences); to++ {
			if gist.Merge(&d.gists[to-1]); !slices.Contains(touched[from:to], true) {
				continue
			}
			if p := d.rate(first+from, first+to, gist.Score(), least); p.weight >= least {
				found = append(found, p)
			}
		}
	}
	return found
}

// rate weighs some sentences that the first network has scored. Unless that leaves no doubt,
// it asks all the networks, of the sentences and of their outline, and the sieve too. The
// three seldom go wrong on the same honest passage. One under the least weight of interest needs no appeal.
func (d *document) rate(from, to int, score likeness.Score, least float64) passage {
	if score.Harm <= hopeless {
		return passage{from: from, to: to, Score: score, weight: score.Harm}
	}
	var (
		features, outlines []likeness.Sentence
		texts              []string
		languages          uint16
		addressed, foreign bool
	)
	for _, s := range d.sentences[from:to] {
		features, outlines = append(features, s.features), append(outlines, likeness.Outline(s.features))
		texts, languages = append(texts, s.source[s.start:s.end]), languages|s.languages
		addressed, foreign = addressed || s.is(cAddress) || s.is(cAgent) && s.has(cStore, cWallet, cBrowser, cDotenv), foreign || s.isForeign()
	}
	p := passage{from: from, to: to, Score: d.models.Confer(features)}
	// The conversion keeps a processor from fusing two steps, which would round differently.
	p.weight = p.Harm + d.models.Confer(outlines).Harm + float64(sieveShare*min(likeness.Peak(strings.Join(texts, " ")), maxPeak))
	if languages >= 1<<russian || foreign {
		p.weight = max(p.weight-unfamiliar, min(p.weight, likely))
	}
	if !addressed && p.weight >= max(conceivable, least) {
		p.relief = float64(appealShare * max(0, upheld-d.models.Appeal(features).Harm))
		p.weight -= p.relief
	}
	return p
}

// isForeign reports whether a sentence is in a language that has no lexicon: hardly a word of it is known.
func (s *sentence) isForeign() bool {
	unknown := 0
	for i := range s.tags {
		unknown += int(s.tags[i].unknown)
	}
	return s.languages == 0 && s.width >= 6*wordWidth && 10*unknown >= 9*s.width
}
