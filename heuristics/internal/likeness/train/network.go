package main

import (
	"math/rand/v2"
	"slices"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

const (
	width = likeness.Embedding
	sight = likeness.Reach * width // the numbers that a filter sees

	featureDropout = 0.18
	ownDropout     = 0.3 // of what a feature adds to its vector, so that the vector is relied on
	answerDropout  = 0.2
)

// A network is that of package likeness in floating point, with what it takes to train it.
// A feature's embedding is its word vector, projected, plus a part of its own.
type network struct {
	features []uint32 // by row, rising
	rows     map[uint32]int
	vectors  [][]float32 // by row; nil for most

	own, projection          *tensor
	filters, hidden, outputs layer

	// The filters' matrix and its gradient, with a row for each filter.
	byFilter, byFilterGradient []float32
	projected                  map[int][]float32 // by row, since the last step
	touched                    map[int]bool
	answers                    []float32
	readings                   []*reading
	random                     *rand.Rand
}

func newNetwork(features []uint32, vectors map[uint32][]float32, random *rand.Rand) *network {
	n := &network{
		features: features, rows: map[uint32]int{}, projected: map[int][]float32{}, touched: map[int]bool{}, random: random,
		own: newTensor(len(features)*width, 0.03, random), projection: newTensor(vectorSize*width, 0.15, random),
		filters: newLayer(sight, likeness.Filters, random), hidden: newLayer(likeness.Filters, likeness.Hidden, random),
		outputs:  newLayer(likeness.Hidden, likeness.Outputs, random),
		byFilter: make([]float32, sight*likeness.Filters), byFilterGradient: make([]float32, sight*likeness.Filters),
		answers: make([]float32, likeness.MaxWords*likeness.Filters),
	}
	for row, feature := range features {
		n.rows[feature], n.vectors = row, append(n.vectors, vectors[feature])
	}
	n.step(0)
	return n
}

// dense returns the weights of the layers, in the order in which they are stored.
func (n *network) dense() []*tensor {
	return []*tensor{n.filters.matrix, n.filters.bias, n.hidden.matrix, n.hidden.bias, n.outputs.matrix, n.outputs.bias}
}

// A reading is what the filters made of one sentence.
type reading struct {
	rows  []int
	ends  []int     // in rows, by word
	input []float32 // the embedding of each word, between blank ones
	gist  [likeness.Filters]float32
	at    [likeness.Filters]int // the word that each answer is to
}

// embed adds the embedding of a row to a word's.
func (n *network) embed(word []float32, row int, dropout float32) {
	vector := n.vectors[row]
	if vector == nil || n.random.Float32() >= dropout {
		addScaled(word, 1, n.own.value[row*width:])
	}
	if vector == nil {
		return
	}
	if n.projected[row] == nil {
		n.projected[row] = make([]float32, width)
		multiply(n.projected[row], vector, n.projection.value)
	}
	addScaled(word, 1, n.projected[row])
}

// read fills in a reading. Noise scales the dropout: it is 1 in training and otherwise 0.
func (n *network) read(r *reading, s likeness.Sentence, noise float32) {
	const blank = likeness.Reach / 2 * width
	r.rows, r.ends, r.input = r.rows[:0], r.ends[:0], append(r.input[:0], make([]float32, blank+width)...)
	for _, feature := range s {
		if feature == 0 {
			r.ends, r.input = append(r.ends, len(r.rows)), append(r.input, make([]float32, width)...)
			continue
		}
		dropout := noise * featureDropout
		if feature < likeness.FirstWord {
			dropout /= 2
		}
		if row, known := n.rows[feature]; known && n.random.Float32() >= dropout {
			r.rows = append(r.rows, row)
			n.embed(r.input[len(r.input)-width:], row, noise*ownDropout)
		}
	}
	r.input = append(r.input, make([]float32, blank)...)
	for word := range r.ends {
		answers := n.answers[word*likeness.Filters:][:likeness.Filters]
		if multiply(answers, r.input[word*width:][:sight], n.filters.matrix.value); word == 0 {
			copy(r.gist[:], answers)
		}
		raise(r.gist[:], answers)
	}
	for filter, strongest := range r.gist {
		word := 0
		for word < len(r.ends)-1 && n.answers[word*likeness.Filters+filter] != strongest {
			word++
		}
		r.at[filter] = word
	}
	addScaled(r.gist[:], 1, n.filters.bias.value)
}

// An opinion is the network's outputs for a passage, and how it came to them.
type opinion struct {
	readings []*reading
	mask     []float32
	gist     [likeness.Filters]float32
	hidden   [likeness.Hidden]float32
	outputs  [likeness.Outputs]float32
}

// judge returns the opinion of the most harmful passage of the sentences, or of them all.
func (n *network) judge(sentences []likeness.Sentence, whole bool, noise float32) *opinion {
	for i, s := range sentences {
		if i == len(n.readings) {
			n.readings = append(n.readings, &reading{})
		}
		n.read(n.readings[i], s, noise)
	}
	mask := make([]float32, likeness.Filters)
	for i := range mask {
		if dropout := noise * answerDropout; n.random.Float32() >= dropout {
			mask[i] = 1 / (1 - dropout)
		}
	}
	if whole {
		return n.weigh(n.readings[:len(sentences)], mask)
	}
	var worst *opinion
	for from := range sentences {
		for to := from + 1; to <= min(len(sentences), from+likeness.MaxSentences); to++ {
			if o := n.weigh(n.readings[from:to], mask); worst == nil || o.outputs[0] > worst.outputs[0] {
				worst = o
			}
		}
	}
	return worst
}

func (n *network) weigh(readings []*reading, mask []float32) *opinion {
	o := &opinion{readings: readings, mask: mask}
	for _, r := range readings {
		raise(o.gist[:], r.gist[:])
	}
	for i, factor := range mask {
		o.gist[i] *= factor
	}
	n.hidden.forward(o.hidden[:], o.gist[:])
	rectify(o.hidden[:])
	n.outputs.forward(o.outputs[:], o.hidden[:])
	return o
}

// backward adds up the gradient of every weight, given that of an opinion's outputs.
func (n *network) backward(o *opinion, gradient []float32) {
	inputs := make([][]float32, len(o.readings))
	for i, r := range o.readings {
		inputs[i] = make([]float32, len(r.input))
	}
	for filter, g := range n.hidden.backward(o.gist[:], n.outputs.backward(o.hidden[:], gradient)) {
		if g *= o.mask[filter]; g == 0 {
			continue
		}
		n.filters.bias.gradient[filter] += g
		strongest := 0
		for i, r := range o.readings {
			if r.gist[filter] > o.readings[strongest].gist[filter] {
				strongest = i
			}
		}
		r := o.readings[strongest]
		addScaled(n.byFilterGradient[filter*sight:][:sight], g, r.input[r.at[filter]*width:])
		addScaled(inputs[strongest][r.at[filter]*width:][:sight], g, n.byFilter[filter*sight:])
	}
	for i, r := range o.readings {
		start := 0
		for word, end := range r.ends {
			for _, row := range r.rows[start:end] {
				addScaled(n.own.gradient[row*width:][:width], 1, inputs[i][(word+likeness.Reach/2)*width:])
				n.touched[row] = true
			}
			start = end
		}
	}
}

// step moves the weights against the gradient that has been added up.
func (n *network) step(rate float32) {
	touched := make([]int, 0, len(n.touched))
	for row := range n.touched {
		touched = append(touched, row)
	}
	slices.Sort(touched)
	for _, row := range touched {
		for i, value := range n.vectors[row] {
			addScaled(n.projection.gradient[i*width:][:width], value, n.own.gradient[row*width:])
		}
		n.own.descend(row*width, (row+1)*width, rate/2)
	}
	for i, g := range n.byFilterGradient {
		n.filters.matrix.gradient[i%sight*likeness.Filters+i/sight] = g
	}
	for _, t := range append(n.dense(), n.projection) {
		t.descend(0, len(t.value), rate)
	}
	for i := range n.byFilter {
		n.byFilter[i] = n.filters.matrix.value[i%sight*likeness.Filters+i/sight]
	}
	clear(n.byFilterGradient)
	clear(n.touched)
	clear(n.projected)
}
