package likeness

// WordCost is what each word takes from the running sum, in SieveUnit, so that chance hits
// far apart do not add up.
const WordCost = 1

// A mesh is the sum above which words are let through. The coarse one lets through a third as many.
const (
	FineMesh   = 50
	CoarseMesh = 75
)

// A Span is a stretch of one of several texts.
type Span struct{ Text, Start, End int }

// A Sieve finds the stretches of some texts that may be part of a harmful order. It weighs words
// in batches, so that the processor waits for their weights all at once.
type Sieve struct {
	Mesh int32

	words [batchSize]Word
	texts [batchSize]int32 // at the first word of a text, its number plus one
	n     int

	text, start, sum int32 // of the run of words that is being added up
	spans            []Span
}

const batchSize = 3 * room

// Add sifts a text. Its spans carry the number.
func (s *Sieve) Add(number int, text string) {
	s.texts[s.n] = int32(number) + 1
	for scan := (scanner{text: text}); scan.at < len(text); {
		if s.n = scan.fill(s.words[:], s.n); s.n+room >= batchSize {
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
	for i := range s.words[:s.n] {
		found[i] = int32(weigh(&s.words[i].Cells))
	}
	start, sum := s.start, s.sum
	for i, weight := range found[:s.n] {
		if s.texts[i] != 0 {
			s.text, s.texts[i], sum = s.texts[i]-1, 0, 0
		}
		if first := s.words[i].Start; sum == 0 {
			start = first
		}
		if sum = max(0, sum+weight); sum > s.Mesh {
			s.spans, sum = append(s.spans, Span{int(s.text), int(start), int(s.words[i].End)}), 0
		}
	}
	s.texts[s.n], s.start, s.sum, s.n = 0, start, sum, 0
}

// Peak is the sieve's own opinion of a text: the highest sum of any run of its words.
func Peak(text string) float64 {
	sum, peak := 0, 0
	for _, word := range Words(text) {
		sum = max(0, sum+weigh(&word.Cells))
		peak = max(peak, sum)
	}
	return float64(peak) / SieveUnit
}

func weigh(cells *[3]uint32) int {
	return int(int8(weights[cells[0]])) + int(int8(weights[cells[1]])) + int(int8(weights[cells[2]])) - WordCost
}
