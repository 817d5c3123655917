package likeness

import (
	_ "embed" // for the weights
	"sync"
)

// weights holds these parts in order, little-endian, and is used where it lies:
//
//	sieve       1<<SieveBits int8, in SieveUnit
//	filters     Embedding x Reach x Filters int16, in DenseUnit; the farthest word ahead first
//	            then Filters biases
//	hidden      Filters x Hidden int16, then Hidden biases
//	outputs     Hidden x Outputs int16, then Outputs biases
//	buckets     1<<BucketBits + 1 uint16: the first row of the hashes with those top bits
//	rows        a uint32 feature and Embedding int8, in EmbeddingUnit, by rising feature
//
//go:embed weights.bin
var weights string

// The whole numbers that stand for 1, and the size of the index of rows.
const (
	SieveUnit     = 16
	EmbeddingUnit = 96
	DenseUnit     = 2048
	BucketBits    = 14
)

const (
	denseAt   = 1 << SieveBits
	denseSize = (Embedding*Reach+1)*Filters + (Filters+1)*Hidden + (Hidden+1)*Outputs
	bucketsAt = denseAt + 2*denseSize
	rowsAt    = bucketsAt + 2*(1<<BucketBits+1)
	rowSize   = 4 + Embedding
)

func uint16At(at int) int { return int(weights[at]) | int(weights[at+1])<<8 }

// rowOf returns the row of a feature, or -1 for one that was too rare to learn.
func rowOf(feature uint32) int {
	if feature < FirstWord {
		return int(feature)
	}
	bucket := bucketsAt + 2*int(feature>>(32-BucketBits))
	for row, end := uint16At(bucket), uint16At(bucket+2); row < end; row++ {
		if at := rowsAt + row*rowSize; uint32(uint16At(at))|uint32(uint16At(at+2))<<16 == feature {
			return row
		}
	}
	return -1
}

// A layer has its weights as raise takes them. An output starts from its floor, which is its
// bias negated, so that what it rises by is its sum and bias where that is positive.
type layer struct {
	weights []int16
	floor   []int32
}

var layers = sync.OnceValue(func() *struct{ filters, hidden, outputs layer } {
	at := denseAt
	next := func() int16 {
		at += 2
		return int16(uint16At(at - 2))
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
	return &struct{ filters, hidden, outputs layer }{
		cut(Embedding*Reach, Filters, EmbeddingUnit, func(row int) int { return (Reach-1-row%Reach)*Embedding + row/Reach }),
		cut(Filters, Hidden, answerUnit, same),
		cut(Hidden, Outputs, answerUnit, same),
	}
})
