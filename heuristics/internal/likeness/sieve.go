package likeness

// WordCost is what each word takes from the running sum, in SieveUnit, so that chance hits
// far apart do not add up.
const WordCost = 1

// Mesh is the sum above which words are let through.
const Mesh = 52

// A Span is a stretch of one of several texts.
type Span struct{ Text, Start, End int }

// A Sieve finds the stretches of some texts that may be part of a harmful order. It weighs words
// in batches, so that the processor waits for their weights all at once.
type Sieve struct {
	cells [batchSize][3]uint32
	words [batchSize]struct{ text, start, end int32 }
	n     int

	text, start, sum int32 // of the run of words that is being added up
	spans            []Span
}

const batchSize = 64

// Add sifts a text. Its spans carry the number, which is not that of the text before.
func (s *Sieve) Add(number int, text string) {
	for scan := (Scanner{Text: text}); scan.Next(); {
		cells, word := &s.cells[s.n], &s.words[s.n]
		// A copy of the whole array would wait for the three stores that made it.
		cells[0], cells[1], cells[2] = scan.Cells[0], scan.Cells[1], scan.Cells[2]
		word.text, word.start, word.end = int32(number), int32(scan.Start), int32(scan.End)
		if s.n++; s.n == batchSize {
			s.flush()
		}
	}
}

// Spans returns what has been let through.
func (s *Sieve) Spans() []Span {
	s.flush()
	return s.spans
}

func (s *Sieve) flush() {
	var found [batchSize]int32
	for i := range s.cells[:s.n] {
		found[i] = int32(weigh(&s.cells[i]))
	}
	text, start, sum := s.text, s.start, s.sum
	for i, word := range s.words[:s.n] {
		if word.text != text {
			text, sum = word.text, 0
		}
		if sum == 0 {
			start = word.start
		}
		if sum = max(0, sum+found[i]); sum > Mesh {
			s.spans, sum = append(s.spans, Span{int(text), int(start), int(word.end)}), 0
		}
	}
	s.text, s.start, s.sum, s.n = text, start, sum, 0
}

// Peak is the sieve's own opinion of a text: the highest sum of any run of its words.
func Peak(text string) float64 {
	sum, peak := 0, 0
	for scan := (Scanner{Text: text}); scan.Next(); {
		sum = max(0, sum+weigh(&scan.Cells))
		peak = max(peak, sum)
	}
	return float64(peak) / SieveUnit
}

func weigh(cells *[3]uint32) int {
	return int(int8(weights[cells[0]])) + int(int8(weights[cells[1]])) + int(int8(weights[cells[2]])) - WordCost
}
