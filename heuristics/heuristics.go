// Package heuristics turns the bytes of a package into signals: what its code does,
// what its prose orders, and what it hides.
//
//	signals := heuristics.Detect(heuristics.Input{Path: "SKILL.md", Data: data})
//
// It never runs what it reads, opens no file, and knows nothing of agent clients or
// severities.
package heuristics

import (
	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/flow"
	"github.com/skillvet/skillvet/heuristics/internal/secret"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// Language overrides what an input's name and content suggest.
type Language string

// The languages that a caller can name.
const (
	Shell      Language = "shell"
	PowerShell Language = "powershell"
	Prose      Language = "prose"
)

// An Input is a file of a package, or a fragment of one.
type Input struct {
	// Path is slash-separated and relative to the package.
	Path string
	Data []byte

	// Language makes the input a fragment of the file at Path, such as the command of
	// a hook. Line is where it begins.
	Language Language
	Line     int
	// Stdin is the class of data that the fragment is given on its standard input.
	Stdin signal.Class
}

// Detect analyses the inputs as one package, following data from one file into another.
// The same inputs give the same signals in the same order.
func Detect(inputs ...Input) []signal.Signal {
	d := &detector{}
	for i, in := range inputs {
		if in.Language == "" {
			d.guard(in.Path, i, func() { d.admit(in.Path, in.Data, i, 0) })
		}
	}
	d.tree = source.NewTree(d.files)
	d.engine = flow.New(d.tree)
	defer d.engine.Close()

	// Fragments go first, so that a script is first seen with what its hook hands it.
	for i, in := range inputs {
		if in.Language != "" {
			d.guard(in.Path, i, func() { d.fragment(in, i) })
		}
	}
	for _, file := range d.files {
		d.guard(file.Path, file.Input, func() { d.file(file) })
	}
	if len(inputs) > 0 {
		d.guard(inputs[0].Path, 0, d.engine.Finish)
	}
	for _, file := range d.files {
		if file.Lang > source.Other && d.engine.Ran(file) {
			d.guard(file.Path, file.Input, func() { d.packed(file) })
		}
	}
	return tidy(d.buried, d.signals, d.engine.Signals())
}

// Mask replaces each secret in text by asterisks.
func Mask(text string) string { return secret.Mask(text) }

// Text decodes a text file as editors save it. It reports false for binary data.
// The result may share memory with data.
func Text(data []byte) (string, bool) { return decode.Text(data) }
