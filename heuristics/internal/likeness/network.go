package likeness

import (
	"math"
	"slices"
)

// answerUnit stands for 1 in the answer of a filter or a hidden unit.
const answerUnit = 128

// A Gist is the strongest answer of each filter to some sentences.
type Gist [Filters]int16

// Merge makes g the gist of its sentences and those of h.
func (g *Gist) Merge(h *Gist) {
	for i, theirs := range h {
		g[i] = max(g[i], theirs)
	}
}

// Score weighs together the answers that Read gave.
func (g *Gist) Score() Score { return scoreOf(first().weigh(g), 1) }

func scoreOf(sums [Outputs]int32, networks int) Score {
	unit, kinds := float64(networks*answerUnit*DenseUnit), sums[firstKind:]
	return Score{float64(sums[0]) / unit, float64(sums[1]) / unit, Kinds[slices.Index(kinds, slices.Max(kinds))]}
}

func (n *network) read(s Sentence) (g Gist) {
	var (
		filters = &n.filters
		peaks   = [Filters]int32(filters.floor)
		window  [Reach * Embedding]int16 // the last words, each as the sum of its features
		words   int
	)
	step := func() {
		if words++; words > Reach/2 {
			raise(peaks[:], filters.weights, window[:])
		}
		copy(window[:], window[Embedding:])
		clear(window[len(window)-Embedding:])
	}
	for batch := range slices.Chunk(s, 64) {
		// Looking up many features at a time lets the processor wait for their rows all at once.
		var rows [64]int32
		for i, feature := range batch {
			rows[i] = int32(n.rowOf(feature))
		}
		for _, row := range rows[:len(batch)] {
			if row == 0 {
				step()
			} else if row > 0 {
				embed((*[Embedding]int16)(window[len(window)-Embedding:]), n.stored[rowsAt+int(row)*rowSize+4:][:Embedding])
			}
		}
	}
	for range Reach / 2 {
		step()
	}
	filters.answer(g[:], peaks[:], EmbeddingUnit*DenseUnit/answerUnit)
	return g
}

func (n *network) weigh(g *Gist) [Outputs]int32 {
	var hidden [Hidden]int16
	sums := [Hidden]int32(n.hidden.floor)
	raise(sums[:], n.hidden.weights, g[:])
	n.hidden.answer(hidden[:], sums[:], DenseUnit)

	var outputs [block]int32
	for i := range outputs {
		outputs[i] = math.MinInt32
	}
	raise(outputs[:], n.outputs.weights, hidden[:])
	for i, floor := range n.outputs.floor {
		outputs[i] -= floor
	}
	return [Outputs]int32(outputs[:])
}

// answer gives what each peak has risen above its floor, in steps of a size, to the nearest.
func (l *layer) answer(answers []int16, peaks []int32, size uint32) {
	for i, floor := range l.floor {
		answers[i] = int16(min((uint32(peaks[i]-floor)+size/2)/size, math.MaxInt16))
	}
}
