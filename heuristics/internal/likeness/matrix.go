package likeness

// block is how many outputs of a layer are worked out together.
const block = 32

// place returns where the weight from an input to an output lies. The outputs of a block
// stand side by side, each with its weights for two neighbouring inputs.
func place(input, output, inputs int) int {
	return output/block*block*inputs + input/2*2*block + output%block*2 + input%2
}

// raisePlainly sets each peak to the sum of the inputs times its weights, if that is higher.
// The peaks are whole blocks, and the inputs are even in number.
func raisePlainly(peaks []int32, weights, inputs []int16) {
	for ; len(peaks) > 0; peaks = peaks[block:] {
		var sums [block]int32
		for i := 0; i < len(inputs); i, weights = i+2, weights[2*block:] {
			a, b, pairs := int32(inputs[i]), int32(inputs[i+1]), (*[2 * block]int16)(weights)
			for o := 0; o < block; o += 2 {
				sums[o] += a*int32(pairs[2*o]) + b*int32(pairs[2*o+1])
				sums[o+1] += a*int32(pairs[2*o+2]) + b*int32(pairs[2*o+3])
			}
		}
		for o, sum := range sums {
			peaks[o] = max(peaks[o], sum)
		}
	}
}

// embedPlainly adds a row of signed bytes to the sums.
func embedPlainly(sums *[Embedding]int16, row string) {
	for i, value := range []byte(row[:Embedding]) {
		sums[i] += int16(int8(value))
	}
}
