//go:build !purego

package likeness

import "golang.org/x/sys/cpu"

func raise(peaks []int32, weights, inputs []int16) {
	if !cpu.X86.HasAVX2 {
		raisePlainly(peaks, weights, inputs)
		return
	}
	for ; len(peaks) > 0; peaks, weights = peaks[block:], weights[block*len(inputs):] {
		raiseBlock((*[block]int32)(peaks), weights[:block*len(inputs)], inputs[:len(inputs)&^1])
	}
}

func embed(sums *[Embedding]int16, row string) {
	if !cpu.X86.HasAVX2 {
		embedPlainly(sums, row)
		return
	}
	embedRow(sums, row[:Embedding])
}

//go:noescape
func raiseBlock(peaks *[block]int32, weights, inputs []int16)

//go:noescape
func embedRow(sums *[Embedding]int16, row string)
