//go:build !amd64 || purego

package likeness

func raise(peaks []int32, weights, inputs []int16) { raisePlainly(peaks, weights, inputs) }

func embed(sums *[Embedding]int16, row string) { embedPlainly(sums, row) }
