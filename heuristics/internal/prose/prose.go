// Package prose finds the orders that sentences give to an agent.
package prose

import (
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// Analyze returns the signals in the prose of a document.
func Analyze(blocks []markdown.Block) []signal.Signal { return nil }

// Text returns the signals in a plain string that begins on the given line.
func Text(text string, line int) []signal.Signal { return nil }

// Stance says how the prose around some code frames it.
func Stance(blocks []markdown.Block, i, offset int) (quoted bool, traits signal.Traits) {
	return false, 0
}
