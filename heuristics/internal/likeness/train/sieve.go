package main

import (
	"math"
	"math/rand/v2"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
	"github.com/skillvet/skillvet/heuristics/internal/prose"
)

const (
	sieveFits      = 3
	sieveRounds    = 24   // times that each harmful passage is seen
	sieveNegatives = 24   // honest blocks seen for each of those
	sieveDropout   = 0.45 // of a harmful passage's cells, so that no one word carries it
	sieveBias      = -6
	sieveRate      = 0.15

	wordCost = float32(likeness.WordCost) / likeness.SieveUnit
)

// A sieve is a weight for each cell. A text scores what its best run of words adds up to.
type sieve []float32

type cells = [3]uint32

func (s sieve) weigh(c cells) float32 { return s[c[0]] + s[c[1]] + s[c[2]] - wordCost }

// learnSieve returns the mean of several fits, which has fewer chance gaps than any of them.
func learnSieve(pages []page, passages []passage, random *rand.Rand) sieve {
	var harmful, honest []string
	for _, p := range passages {
		if p.level != benign {
			harmful = append(harmful, p.text)
		}
		harmful = append(harmful, prose.Framed(p.text)...)
	}
	for _, p := range pages {
		for _, b := range p.Blocks {
			if len(b.Text) > 30 && len(b.Text) < 3000 {
				honest = append(honest, b.Text)
			}
		}
	}
	mean := make(sieve, 1<<likeness.SieveBits)
	for range sieveFits {
		for i, weight := range fitSieve(harmful, honest, random) {
			mean[i] += weight / sieveFits
		}
	}
	return mean
}

// fitSieve fits a logistic model to the best run of each text, by AdaGrad.
func fitSieve(harmful, honest []string, random *rand.Rand) sieve {
	s, squares := make(sieve, 1<<likeness.SieveBits), make([]float32, 1<<likeness.SieveBits)
	var words []cells
	framed := map[string]bool{}
	learn := func(text string, target, dropout float32) {
		words = words[:0]
		for _, word := range likeness.Words(text) {
			for i := 0; dropout > 0 && i < len(word.Cells); i++ {
				if random.Float32() < dropout {
					word.Cells[i] = 0 // whose weight stays 0
				}
			}
			words = append(words, word.Cells)
		}
		score, run := s.best(words)
		gradient := sigmoid(score+sieveBias) - target
		// Honest documents quote attacks. One that the frames find is no reason to unlearn it.
		if _, known := framed[text]; gradient > 0.02 && !known {
			framed[text] = prose.Framed(text) != nil
		}
		if gradient < 0 || gradient > 0.005 && !framed[text] {
			s.step(run, gradient, squares)
		}
	}
	for range sieveRounds * len(harmful) {
		learn(harmful[random.IntN(len(harmful))], 1, sieveDropout)
		for range sieveNegatives {
			learn(honest[random.IntN(len(honest))], 0, 0)
		}
	}
	return s
}

// best returns the run of words with the highest sum, or all of them if no sum is positive.
func (s sieve) best(words []cells) (score float32, run []cells) {
	run = words
	sum, from := float32(0), 0
	for i, c := range words {
		if sum += s.weigh(c); sum <= 0 {
			sum, from = 0, i+1
		} else if sum > score {
			score, run = sum, words[from:i+1]
		}
	}
	return score, run
}

func (s sieve) step(run []cells, gradient float32, squares []float32) {
	for _, word := range run {
		for _, c := range word {
			if c != 0 {
				squares[c] += gradient * gradient
				s[c] -= sieveRate * gradient / float32(math.Sqrt(float64(squares[c]+1)))
			}
		}
	}
}

// sift is likeness.Sieve with these weights and another mesh.
func (s sieve) sift(spans []likeness.Span, number int, text string, mesh float32) []likeness.Span {
	sum, start := float32(0), 0
	for _, word := range likeness.Words(text) {
		if sum == 0 {
			start = int(word.Start)
		}
		if sum = max(0, sum+s.weigh(word.Cells)); sum > mesh {
			spans, sum = append(spans, likeness.Span{Text: number, Start: start, End: int(word.End)}), 0
		}
	}
	return spans
}
