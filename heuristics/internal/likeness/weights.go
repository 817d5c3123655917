package likeness

import (
	_ "embed" // for the weights
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// weights holds these parts in order, little-endian, and is used where it lies:
//
//	sieve       1<<SieveBits int8, in SieveUnit
//
// and then for each network:
//
//	filters     Embedding x Reach x Filters int16, in DenseUnit; the farthest word ahead first
//	            then Filters biases
//	hidden      Filters x Hidden int16, then Hidden biases
//	outputs     Hidden x Outputs int16, then Outputs biases
//	buckets     1<<BucketBits + 1 uint16: the first row of the hashes with those top bits, then the number of rows
//	rows        a uint32 feature and Embedding int8, in EmbeddingUnit, by rising feature
//
//go:embed weights.bin
var weights string

// appealWeights holds one more network in that form.
//
//go:embed appeal.bin
var appealWeights string

// The whole numbers that stand for 1, and the size of the index of rows.
const (
	SieveUnit     = 16
	EmbeddingUnit = 96
	DenseUnit     = 2048
	BucketBits    = 14
)

// Where the parts of a network begin within it.
const (
	denseSize = (Embedding*Reach+1)*Filters + (Filters+1)*Hidden + (Hidden+1)*Outputs
	bucketsAt = 2 * denseSize
	rowsAt    = bucketsAt + 2*(1<<BucketBits+1)
	rowSize   = 4 + Embedding
)

type network struct {
	stored                   string // its part of weights
	salt                     int    // differs between networks
	filters, hidden, outputs layer
}

// A layer has its weights as raise takes them. An output starts from its floor, which is its
// bias negated, so that what it rises by is its sum and bias where that is positive.
type layer struct {
	weights []int16
	floor   []int32
}

// The first network reads all that the sieve lets through. Most scans never need the others.
var (
	first = sync.OnceValue(func() *network { return newNetwork(weights[1<<SieveBits:]) })
	all   = sync.OnceValue(func() []*network {
		networks := []*network{first()}
		for rest := weights[1<<SieveBits+len(first().stored):]; rest != ""; {
			n := newNetwork(rest)
			networks, rest = append(networks, n), rest[len(n.stored):]
		}
		return networks
	})
	appeal = sync.OnceValue(func() []*network { return []*network{newNetwork(appealWeights)} })
)

// newNetwork returns the network that stored begins with.
func newNetwork(stored string) *network {
	n := &network{stored: stored, salt: len(stored)}
	n.stored = stored[:rowsAt+n.uint16At(rowsAt-2)*rowSize]
	at := 0
	next := func() int16 {
		at += 2
		return int16(n.uint16At(at - 2))
	}
	// cut reads a layer whose inputs are in a unit, and whose stored rows belong to the inputs that order gives.
	cut := func(inputs, outputs int, unit int32, order func(row int) int) layer {
		l := layer{make([]int16, inputs*((outputs+block-1)/block*block)), make([]int32, outputs)}
		for row := range inputs {
			input := order(row)
			for output := range outputs {
				l.weights[place(input, output, inputs)] = next()
			}
		}
		for i := range l.floor {
			l.floor[i] = -int32(next()) * unit
		}
		return l
	}
	same := func(row int) int { return row }
	n.filters = cut(Embedding*Reach, Filters, EmbeddingUnit, func(row int) int { return (Reach-1-row%Reach)*Embedding + row/Reach })
	n.hidden = cut(Filters, Hidden, answerUnit, same)
	n.outputs = cut(Hidden, Outputs, answerUnit, same)
	return n
}

func (n *network) uint16At(at int) int { return int(n.stored[at]) | int(n.stored[at+1])<<8 }

// rowOf returns the row of a feature, or -1 for one that was too rare to learn.
func (n *network) rowOf(feature uint32) int {
	if feature < FirstWord {
		return int(feature)
	}
	bucket := bucketsAt + 2*int(feature>>(32-BucketBits))
	for row, end := n.uint16At(bucket), n.uint16At(bucket+2); row < end; row++ {
		if seek.Four(n.stored, rowsAt+row*rowSize) == feature {
			return row
		}
	}
	return -1
}
