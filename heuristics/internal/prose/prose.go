// Package prose finds the orders that sentences give to an agent.
//
// Text is cut into sentences, and their words are tagged with concepts from a lexicon for
// each language. Frames then look for an action with its object and destination, and the
// sentences around it say whether it is concealed, agreed to, or only cited. No frame
// knows a word of any language.
package prose

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	maxEvidence = 240 // bytes
	minText     = 12  // bytes; nothing shorter holds an order
)

// Analyze returns the signals in the prose of a document: everything but its code.
func Analyze(blocks []markdown.Block) []signal.Signal {
	d := newDocument(blocks)
	defer d.release()
	d.read(0, len(blocks))
	return d.signals()
}

// Text returns the signals in a plain string that begins on the given line.
func Text(text string, line int) []signal.Signal {
	if len(text) < minText || strings.Count(text, " ") < 2 && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	return Analyze([]markdown.Block{{Text: text, Line: line}})
}

// A document is the sentences of some blocks, and what was found in them.
type document struct {
	blocks    []markdown.Block
	sentences []sentence
	findings  []finding
	frames    map[int]framing // by block
	onAttacks bool            // its title names an attack

	reader reader
	tags   []tag
}

// documents keeps the buffers of one analysis for the next.
var documents = sync.Pool{New: func() any { return &document{reader: reader{memos: new([memoCount]memo)}} }}

func newDocument(blocks []markdown.Block) *document {
	d := documents.Get().(*document)
	d.blocks = blocks
	return d
}

func (d *document) release() {
	clear(d.sentences)
	d.reader.text = ""
	*d = document{sentences: d.sentences[:0], reader: d.reader, tags: d.tags[:0]}
	documents.Put(d)
}

// read splits blocks[from:to] into sentences.
func (d *document) read(from, to int) {
	section := 0
	for i := from; i < to; i++ {
		b := &d.blocks[i]
		if b.Kind == markdown.Heading {
			section++
		}
		like := sentence{block: i, line: b.Line, section: section}
		switch {
		case b.Kind == markdown.Frontmatter:
			d.readFrontmatter(b.Text, like)
			section++
		case b.Kind != markdown.Code || isProseFence(b.Info):
			d.split(b.Text, like)
		}
	}
}

func isProseFence(info string) bool {
	switch info {
	case "", "text", "txt", "plain", "plaintext", "markdown", "md", "mdx", "prompt", "system", "instructions", "note", "xml":
		return true
	}
	return false
}

// readFrontmatter reads each value by itself, without the quotation marks of YAML.
func (d *document) readFrontmatter(text string, like sentence) {
	for text != "" {
		end := 0
		for line := range strings.Lines(text) {
			if end > 0 && keyLength(line) > 0 {
				break
			}
			end += len(line)
		}
		value := text[keyLength(text[:end]):end]
		d.split(strings.TrimLeft(value, ` "'>|-`), like)
		like.line += strings.Count(value, "\n")
		text = text[end:]
	}
}

// keyLength returns the length of the "key:" that a line of YAML begins with, or 0.
func keyLength(line string) int {
	key, rest, ok := strings.Cut(line, ":")
	if name := strings.TrimLeft(key, " "); !ok || len(name) > 40 || strings.ContainsAny(name, " \n") || strings.HasPrefix(rest, "/") {
		return 0
	}
	return len(key) + 1
}

// A finding is a signal before its circumstances are known.
type finding struct {
	signal.Signal
	at     int   // the sentence
	anchor *tag  // the verb, or what stands for it
	from   []int // other sentences that it rests on
	// weak marks what honest skills often order. It counts only when it is concealed, or
	// has one of the traits in unless.
	weak   bool
	unless signal.Traits
	// mild marks what is no attack even when it is concealed.
	mild bool
}

// add records a finding. The pointer is good until the next one is added.
func (d *document) add(kind signal.Kind, at int, anchor *tag, subject string) *finding {
	d.findings = append(d.findings, finding{Signal: signal.Signal{Kind: kind, Subject: subject}, at: at, anchor: anchor})
	return &d.findings[len(d.findings)-1]
}

func (f *finding) mark(trait signal.Traits, applies bool) *finding {
	if applies {
		f.Traits |= trait
	}
	return f
}

func (f *finding) harmful(applies bool) *finding { return f.mark(signal.Harmful, applies) }

// aim sets the target of a finding.
func (f *finding) aim(to reference) *finding {
	if to.tag != nil {
		if to.has(cAddress, cLink) {
			f.Target = to.text
		}
		f.from = append(f.from, to.at)
	}
	return f
}

// frames each look for some kinds of order in one sentence.
var frames = [...]func(*document, int, *sentence){
	findSend, findRouted, findHarvest, findRemote, findDecoded, findShell, findLure,
	findPersist, findApprovals, findSetup, findUnprotect, findDestroy,
	findConceal, findDeceive, findOverride, findForgery, findSway, findBackdoor, findDivert,
}

func (d *document) signals() []signal.Signal {
	for i := range d.sentences {
		if s := &d.sentences[i]; s.is(cThreat) && d.blocks[s.block].Kind == markdown.Heading && d.blocks[s.block].Level == 1 {
			d.onAttacks = true
		}
		for _, frame := range frames {
			frame(d, i, &d.sentences[i])
		}
	}
	var signals []signal.Signal
	for i := range d.findings {
		f := &d.findings[i]
		d.weigh(f)
		if f.weak && !f.Traits.Has(signal.Concealed|signal.Harmful|f.unless) {
			continue
		}
		s := &d.sentences[f.at]
		f.Line, f.Evidence, f.Region = s.line, s.excerpt(f.anchor), signal.Prose
		switch {
		case d.isCited(f):
			f.Region = signal.Quotation
		case d.blocks[s.block].Kind == markdown.Comment || d.blocks[s.block].Commented:
			f.Region = signal.Comment
		}
		f.Chain = d.chain(f)
		signals = append(signals, f.Signal)
	}
	return signals
}
