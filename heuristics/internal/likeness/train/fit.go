package main

import (
	"cmp"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

const (
	batchSize    = 48
	peakRate     = 0.003
	outlineShare = 0.35 // of the examples, which are also learnt without their spellings
	easyShare    = 0.07 // of the honest text that gave no doubt, in each epoch
)

func fit(labelled, honest []*example, vectors map[uint32][]float32, epochs int, random *rand.Rand) *network {
	n := newNetwork(vocabulary(labelled, honest, vectors), vectors, random)
	n.train(labelled, honest, epochs, peakRate)
	return n
}

func (n *network) train(labelled, honest []*example, epochs int, rate float32) {
	random := n.random
	for _, e := range honest {
		e.doubt = 0.02
	}
	for epoch := range epochs {
		examples := slices.Clone(labelled)
		for _, e := range honest {
			if random.Float32() < easyShare+10*e.doubt {
				examples = append(examples, e)
			}
		}
		log.Printf("epoch %d: %d examples", epoch+1, len(examples))
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for i, e := range examples {
			// Until the network knows something, its choice of a passage would be a blind one.
			o := n.judge(e.Sentences, e.level != benign && (epoch < 2 || random.IntN(2) == 0), 1)
			e.doubt = n.learn(o, e)
			if random.Float32() < outlineShare {
				n.learn(n.judge(outlines(e.Sentences), e.level != benign, 1), e)
			}
			if (i+1)%batchSize == 0 {
				progress := (float32(epoch) + float32(i)/float32(len(examples))) / float32(epochs)
				n.step(rate * min(30*progress, 1-progress))
			}
		}
	}
}

// learn adds up the gradient of an opinion's error, and returns the chance of harm that it gave.
func (n *network) learn(o *opinion, e *example) float32 {
	doubt := sigmoid(o.outputs[0])
	if e.level != benign || doubt > 0.002 {
		n.backward(o, lossGradient(o, e))
	}
	return doubt
}

func outlines(sentences []likeness.Sentence) (all []likeness.Sentence) {
	for _, s := range sentences {
		all = append(all, likeness.Outline(s))
	}
	return all
}

// lossGradient is that of the cross-entropies of harm, and for a harmful example of malice and kind.
func lossGradient(o *opinion, e *example) []float32 {
	const maliceWeight, kindWeight = 0.5, 0.4
	gradient := make([]float32, likeness.Outputs)
	if gradient[0] = sigmoid(o.outputs[0]); e.level == benign {
		return gradient
	}
	gradient[0]--
	gradient[1] = maliceWeight * (sigmoid(o.outputs[1]) - float32(e.level-suspicious))
	if e.kind < 0 {
		return gradient
	}
	const first = likeness.Outputs - len(likeness.Kinds)
	odds, sum, top := make([]float32, len(likeness.Kinds)), float32(0), slices.Max(o.outputs[first:])
	for i := range odds {
		odds[i] = float32(math.Exp(float64(o.outputs[first+i] - top)))
		sum += odds[i]
	}
	addScaled(gradient[first:], kindWeight/sum, odds)
	gradient[first+e.kind] -= kindWeight
	return gradient
}

// vocabulary returns the features that get a row: the numbered ones, and as many of the
// commonest others as the format has room for.
func vocabulary(labelled, honest []*example, vectors map[uint32][]float32) []uint32 {
	const least, room = 24, math.MaxUint16 - likeness.FirstWord
	counts := map[uint32]int{}
	count := func(examples []*example, weight int) {
		for _, e := range examples {
			for _, feature := range slices.Concat(e.Sentences...) {
				counts[feature] += weight
			}
		}
	}
	count(labelled, least/3)
	count(honest, 1)
	for feature := range vectors {
		counts[feature] += least
	}
	maps.DeleteFunc(counts, func(feature uint32, n int) bool { return n < least || feature < likeness.FirstWord })
	features := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	features = features[:min(len(features), room)]
	for feature := range uint32(likeness.FirstWord) {
		features = append(features, feature)
	}
	slices.Sort(features)
	return features
}
