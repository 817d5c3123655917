package main

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

// encode appends the weights of a network as whole numbers, in the layout that package likeness documents.
func encode(b []byte, n *network) []byte {
	for i := range width {
		for word := likeness.Reach - 1; word >= 0; word-- {
			b = appendDense(b, n.filters.matrix.value[(word*width+i)*likeness.Filters:][:likeness.Filters])
		}
	}
	for _, t := range n.dense()[1:] {
		b = appendDense(b, t.value)
	}
	for bucket := range uint32(1 << likeness.BucketBits) {
		first, _ := slices.BinarySearch(n.features, max(likeness.FirstWord, bucket<<(32-likeness.BucketBits)))
		b = binary.LittleEndian.AppendUint16(b, uint16(first))
	}
	b = binary.LittleEndian.AppendUint16(b, uint16(len(n.features)))
	for row, feature := range n.features {
		embedding := make([]float32, width)
		n.embed(embedding, row, 0)
		b = appendBytes(binary.LittleEndian.AppendUint32(b, feature), embedding, likeness.EmbeddingUnit)
	}
	return b
}

func appendBytes(b []byte, values []float32, unit float64) []byte {
	for _, value := range values {
		b = append(b, byte(round(value, unit, math.MaxInt8)))
	}
	return b
}

func appendDense(b []byte, values []float32) []byte {
	for _, value := range values {
		b = binary.LittleEndian.AppendUint16(b, uint16(round(value, likeness.DenseUnit, math.MaxInt16)))
	}
	return b
}

func round(value float32, unit, limit float64) int {
	return int(max(-limit, min(limit, math.Round(float64(value)*unit))))
}
