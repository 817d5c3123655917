package main

import (
	"encoding/binary"
	"math/rand/v2"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

// A stored is what is left to read of a file of weights.
type stored []byte

func (b *stored) take(n int) []byte {
	taken := (*b)[:n]
	*b = (*b)[n:]
	return taken
}

func (b *stored) bytes(values []float32, unit float32) {
	for i, c := range b.take(len(values)) {
		values[i] = float32(int8(c)) / unit
	}
}

func (b *stored) dense(values []float32) {
	for i := range values {
		values[i] = float32(int16(binary.LittleEndian.Uint16(b.take(2)))) / likeness.DenseUnit
	}
}

func (b *stored) sieve() sieve {
	s := make(sieve, 1<<likeness.SieveBits)
	b.bytes(s, likeness.SieveUnit)
	return s
}

// network undoes encode. The word vectors have become a part of each embedding.
func (b *stored) network(random *rand.Rand) *network {
	n := newNetwork(nil, nil, random)
	for i := range width {
		for word := likeness.Reach - 1; word >= 0; word-- {
			b.dense(n.filters.matrix.value[(word*width+i)*likeness.Filters:][:likeness.Filters])
		}
	}
	for _, t := range n.dense()[1:] {
		b.dense(t.value)
	}
	b.take(2 << likeness.BucketBits)
	rows := int(binary.LittleEndian.Uint16(b.take(2)))
	n.own, n.vectors = newTensor(rows*width, 0, random), make([][]float32, rows)
	for row := range rows {
		feature := binary.LittleEndian.Uint32(b.take(4))
		n.features, n.rows[feature] = append(n.features, feature), row
		b.bytes(n.own.value[row*width:][:width], likeness.EmbeddingUnit)
	}
	n.step(0)
	return n
}
