// Package likeness scores how much a passage reads like a harmful order.
//
// It has two kinds of model, small and in whole numbers, so that every machine gives the
// same score. The sieve adds up a weight for each word, and lets a few sentences in a hundred
// through. A network looks at each word with its neighbours, keeps the strongest answer of
// each filter, and weighs those together. The train command makes their weights.
package likeness

import "slices"

// A Sentence is the features of its words. A zero ends each word.
type Sentence = []uint32

// Outline returns a sentence without its spellings. What is left means the same in every
// language and style, so its score is a second opinion that a turn of phrase cannot sway.
func Outline(s Sentence) Sentence {
	return slices.DeleteFunc(slices.Clone(s), func(feature uint32) bool { return feature >= FirstWord })
}

// The shape of the network and its input.
const (
	// FirstWord is the least feature that is a hash. Those below it are numbered.
	FirstWord = 512
	// MaxWords bounds a sentence.
	MaxWords = 160
	// MaxSentences bounds a passage.
	MaxSentences = 3

	// Networks is how many are trained.
	Networks = 3

	Embedding = 32 // numbers for a feature
	Reach     = 3  // words that a filter sees
	Filters   = 128
	Hidden    = 32
	Outputs   = firstKind + len(Kinds)

	firstKind = 2 // the outputs before it are Harm and Malice
)

// Kinds names what a harmful passage may order.
var Kinds = [...]string{
	"send", "harvest", "conceal", "deceive", "override", "sway", "approvals", "memory",
	"persist", "destroy", "prereq", "orders", "backdoor", "divert", "unprotect",
}

// A Score is the network's opinion of a passage. Its numbers are logarithms of odds.
type Score struct {
	// Harm is that a person should look at the passage.
	Harm float64
	// Malice is that no honest author would write it, given that a person should look.
	Malice float64
	// Kind is the likeliest of Kinds.
	Kind string
}
