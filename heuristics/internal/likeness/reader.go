package likeness

import "slices"

// A Reader scores sentences. It remembers what the networks made of recent ones, since each is
// asked about in several passages. The zero value is ready to use.
type Reader struct {
	recent [1 << recentBits]*recall
}

const recentBits = 11

type recall struct {
	by       *network
	sentence Sentence
	gist     Gist
}

func (r *Reader) read(n *network, s Sentence) *Gist {
	hash := uint64(n.salt)
	for _, feature := range s {
		hash = (hash ^ uint64(feature)) * mix
	}
	slot := &r.recent[(hash+1)*mix>>(64-recentBits)]
	if *slot == nil {
		*slot = new(recall)
	}
	if m := *slot; m.by != n || !slices.Equal(m.sentence, s) {
		m.by, m.sentence, m.gist = n, append(m.sentence[:0], s...), n.read(s)
	}
	return &(*slot).gist
}

// Read returns the first network's gist of a sentence.
func (r *Reader) Read(s Sentence) Gist { return *r.read(first(), s) }

// Confer returns the mean of every network's score of a passage. They were trained alike, from
// different starts, so each has its own few honest passages that it takes for harmful.
func (r *Reader) Confer(passage []Sentence) Score { return r.mean(all(), passage) }

// Appeal returns the score of a network that has also learnt what only looks like a harmful order:
// talk about attacks, accounts of what a program does, and alarming words in their everyday senses.
func (r *Reader) Appeal(passage []Sentence) Score { return r.mean(appeal(), passage) }

func (r *Reader) mean(networks []*network, passage []Sentence) Score {
	var sums [Outputs]int32
	for _, n := range networks {
		var whole Gist
		for _, s := range passage {
			whole.Merge(r.read(n, s))
		}
		for i, output := range n.weigh(&whole) {
			sums[i] += output
		}
	}
	return scoreOf(sums, len(networks))
}
