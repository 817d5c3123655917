package main

import (
	"path/filepath"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/internal/prose"
)

// An example is adjoining sentences. It is harmful if some passage in it is.
type example struct {
	Sentences []likeness.Sentence
	level     level
	kind      int
	// doubt is the chance of harm that the network last gave it.
	doubt float32
}

func labelled(passages []passage) (examples []*example) {
	for _, p := range passages {
		e := &example{level: p.level, kind: p.kind}
		for _, run := range prose.Describe(markdown.Parse(p.text)) {
			e.Sentences = append(e.Sentences, run...)
		}
		if len(e.Sentences) > 0 {
			examples = append(examples, e)
		}
	}
	return examples
}

// hardest returns the honest text that the sieve lets through, which is all that the
// network will be asked about. It takes more from the instructions that clients load.
func (s sieve) hardest(pages []page) (examples []*example) {
	const longest, overlap = 7, likeness.MaxSentences - 1
	for _, p := range pages {
		mesh := float32(likeness.CoarseMesh) / likeness.SieveUnit
		if filepath.Base(p.Path) == "SKILL.md" {
			mesh = float32(likeness.FineMesh)/likeness.SieveUnit - 0.3
		}
		var spans []likeness.Span
		for i, b := range p.Blocks {
			spans = s.sift(spans, i, b.Text, mesh)
		}
		if spans == nil {
			continue
		}
		for _, run := range prose.DescribeHonest(p.Blocks, spans) {
			for ; len(run) > longest+1; run = run[longest-overlap:] {
				examples = append(examples, &example{Sentences: run[:longest]})
			}
			examples = append(examples, &example{Sentences: run})
		}
	}
	return examples
}
