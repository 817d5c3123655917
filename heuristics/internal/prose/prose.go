// Package prose finds the orders that sentences give to an agent.
//
// Text is cut into sentences, and their words are tagged with concepts from a lexicon for
// each language. Frames then look for an action with its object and destination, and the
// sentences around it say whether it is concealed, agreed to, or only cited. No frame
// knows a word of any language. Under the frames, a looser layer adds up cues over a few
// neighbouring sentences: an act, and signs that the author means harm by it.
//
// Most text can give neither. A survey bounds the concepts of each sentence cheaply, and
// only the surroundings of one that meets a trigger are read in full.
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
	return d.analyze()
}

func (d *document) analyze() []signal.Signal {
	d.survey()
	chosen := d.choose()
	if chosen == nil {
		return nil
	}
	d.read(chosen)
	return d.signals()
}

// Text returns the signals in a plain string that begins on the given line.
func Text(text string, line int) []signal.Signal {
	if len(text) < minText || strings.Count(text, " ") < 2 && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	d := newDocument([]markdown.Block{{Text: text, Line: line}})
	defer d.release()
	d.isString = true
	return d.analyze()
}

// A document is the sentences of some blocks, and what was found in them.
type document struct {
	blocks    []markdown.Block
	sketches  []sketch
	sentences []sentence
	findings  []finding
	frames    map[int]framing // by block
	size      int             // of all blocks
	isString  bool            // it is a value or comment in code
	onAttacks bool            // its title names an attack

	reader   reader
	tags     []tag
	skipCues bool
}

// documents keeps the buffers of one analysis for the next.
var documents = sync.Pool{New: func() any { return &document{reader: reader{memos: new([memoCount]memo)}} }}

func newDocument(blocks []markdown.Block) *document {
	d := documents.Get().(*document)
	d.blocks = blocks
	for i := range blocks {
		d.size += len(blocks[i].Text)
	}
	return d
}

func (d *document) release() {
	clear(d.sentences)
	d.reader.text = ""
	*d = document{sketches: d.sketches[:0], sentences: d.sentences[:0], reader: d.reader, tags: d.tags[:0]}
	documents.Put(d)
}

// read splits the chosen blocks into sentences. Nil chooses all.
func (d *document) read(chosen []bool) { d.eachText(chosen, d.split) }

// eachText visits the prose of the chosen blocks. What is left out ends a section.
func (d *document) eachText(chosen []bool, visit func(text string, like sentence)) {
	section := 0
	for i := range d.blocks {
		b := &d.blocks[i]
		if b.Kind == markdown.Code && !isProseFence(b.Info) {
			continue
		}
		if b.Kind == markdown.Heading {
			section++
		}
		like := sentence{block: i, line: b.Line, section: section}
		switch {
		case chosen != nil && !chosen[i]:
			section++
		case b.Kind == markdown.Frontmatter:
			eachValue(b.Text, like, visit)
			section++
		default:
			visit(b.Text, like)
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

// eachValue visits each value of frontmatter by itself, without the quotation marks of YAML.
func eachValue(text string, like sentence, visit func(string, sentence)) {
	for text != "" {
		end := 0
		for line := range strings.Lines(text) {
			if end > 0 && keyLength(line) > 0 {
				break
			}
			end += len(line)
		}
		value := text[keyLength(text[:end]):end]
		visit(strings.TrimLeft(value, ` "'>|-`), like)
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
	mild     bool
	reported bool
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
		if d.weigh(f); !d.temper(f) || f.weak && !f.Traits.Has(signal.Concealed|signal.Harmful|f.unless) {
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
		f.reported = f.Region != signal.Quotation
	}
	return append(signals, d.suspicions()...)
}
