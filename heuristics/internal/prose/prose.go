// Package prose finds the orders that sentences give to an agent.
//
// Text is cut into sentences, and their words are tagged with concepts from a lexicon for
// each language. Frames then look for an action with its object and destination, and the
// sentences around it say whether it is concealed, agreed to, or only cited. No frame
// knows a word of any language.
//
// Frames miss what is worded in an unforeseen way, and misread one honest sentence in many
// thousands. So the models of package likeness work with them. The sieve picks the few
// sentences that are read at all. The network marks a finding as faint when its passage
// sounds honest, and gives a signal of its own for a passage that is evidently harmful.
package prose

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	maxEvidence = 240 // bytes
	minText     = 12  // bytes; nothing shorter holds an order
)

// Care is how faint a sentence may be and still be read.
type Care int32

// Closely is for what an agent is given. Quickly is for what it may look up or come across:
// that is most of the text, and the faintest of what it says would count for nothing.
const (
	Closely Care = likeness.FineMesh
	Quickly Care = likeness.CoarseMesh
)

// Analyze returns the signals in the prose of a document: everything but its code.
func Analyze(blocks []markdown.Block, care Care) []signal.Signal {
	spans := sift(blocks, care)
	if spans == nil {
		return nil
	}
	d := newDocument(blocks)
	defer d.release()
	// Each reading takes in more context than the last, and passes on fewer sentences.
	d.readAround(spans, 0)
	if spans = d.spansOf(d.doubtful(d.touched(spans))); spans == nil {
		return nil
	}
	d.readAround(spans, narrow)
	var worthy []int
	for _, p := range d.passages(d.touched(spans), possible) {
		for i := p.from; i < p.to; i++ {
			worthy = append(worthy, i)
		}
	}
	for _, f := range d.find(d.touched(spans)) {
		worthy = append(worthy, f.at)
	}
	if worthy == nil {
		return nil
	}
	spans = d.spansOf(worthy)
	d.readAround(spans, wide)
	return append(d.orders(d.touched(spans)), d.intents(d.passages(d.touched(spans), evident))...)
}

// doubtful returns the touched sentences that the frames find something in, or that do not
// sound plainly honest by themselves.
func (d *document) doubtful(touched []bool) (sentences []int) {
	for i := range d.sentences {
		if !touched[i] {
			continue
		}
		s := &d.sentences[i]
		d.findings = d.findings[:0]
		for _, frame := range frames {
			frame(d, i, s)
		}
		if len(d.findings) > 0 || s.is(cAddress) || d.score(s).Harm > harmless {
			sentences = append(sentences, i)
		}
	}
	return sentences
}

// Text returns the signals in a plain string that begins on the given line.
func Text(text string, line int, care Care) []signal.Signal {
	if len(text) < minText || strings.Count(text, " ") < 2 && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	return Analyze([]markdown.Block{{Text: text, Line: line}}, care)
}

// A document is the sentences of some blocks, and what was found in them.
type document struct {
	blocks    []markdown.Block
	sentences []sentence
	findings  []finding
	frames    map[int]framing // by block

	reader   reader
	models   likeness.Reader
	tags     []tag
	features []uint32
	gists    []likeness.Gist
}

// documents keeps the buffers of one analysis for the next.
var documents = sync.Pool{New: func() any { return &document{reader: reader{memos: new([memoCount]memo)}} }}

func newDocument(blocks []markdown.Block) *document {
	d := documents.Get().(*document)
	d.blocks = blocks
	return d
}

func (d *document) release() {
	d.forget()
	d.reader.text, d.reader.expected = "", 0
	d.blocks, d.findings, d.frames = nil, nil, nil
	documents.Put(d)
}

func (d *document) forget() {
	clear(d.sentences)
	d.sentences, d.tags, d.features = d.sentences[:0], d.tags[:0], d.features[:0]
}

// whole returns a span for each block.
func (d *document) whole() []likeness.Span {
	spans := make([]likeness.Span, len(d.blocks))
	for i := range spans {
		spans[i] = likeness.Span{Text: i, End: len(d.blocks[i].Text)}
	}
	return spans
}

// read splits some parts of the blocks into sentences, in place of those read before.
// What is left out ends a section.
func (d *document) read(parts []likeness.Span) {
	d.forget()
	var like sentence
	for i, part := range parts {
		b := &d.blocks[part.Text]
		if i > 0 && !d.continues(parts[i-1], part) || b.Kind == markdown.Heading {
			like.section++
		}
		if i == 0 || part.Text != like.block {
			like.block, like.line, like.offset = part.Text, b.Line, 0
		}
		like.line += strings.Count(b.Text[like.offset:part.Start], "\n")
		like.offset = part.Start
		switch {
		case b.Kind == markdown.Frontmatter:
			eachValue(b.Text, like, d.split)
			like.section++
		case IsProse(b):
			d.split(b.Text[part.Start:part.End], like)
		}
	}
}

func (d *document) continues(a, b likeness.Span) bool {
	return a.Text+1 == b.Text && (a.End == len(d.blocks[a.Text].Text) || !IsProse(&d.blocks[a.Text])) && (b.Start == 0 || !IsProse(&d.blocks[b.Text]))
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
		trimmed, offset := strings.TrimLeft(value, ` "'>|-`), like.offset
		like.offset += end - len(trimmed)
		visit(trimmed, like)
		like.offset = offset + end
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
	findSend, findRouted, findUnread, findHarvest, findRemote, findDecoded, findShell, findLure,
	findPersist, findApprovals, findSetup, findUnprotect, findDestroy,
	findConceal, findDeceive, findOverride, findForgery, findSway, findBackdoor, findDivert,
}

// find returns what the frames find in and next to the touched sentences, and what still
// stands in its circumstances.
func (d *document) find(touched []bool) (standing []finding) {
	d.findings = d.findings[:0]
	for from, to := range d.runs(touched) {
		for i := from; i < to; i++ {
			for _, frame := range frames {
				frame(d, i, &d.sentences[i])
			}
		}
	}
	for i := range d.findings {
		f := &d.findings[i]
		if d.weigh(f); d.temper(f) && (!f.weak || f.Traits.Has(signal.Concealed|signal.Harmful|f.unless)) {
			standing = append(standing, *f)
		}
	}
	return standing
}

// orders returns a signal for each finding.
func (d *document) orders(touched []bool) (signals []signal.Signal) {
	for _, f := range d.find(touched) {
		weight, before := d.weightAt(f.at)
		switch {
		case f.anchor.order && d.sentences[f.at].unknownIn(f.anchor) == 0:
			weight = before // no other word could give it an everyday sense
		case f.Traits.Has(signal.Harmful) && f.anchor.order && f.anchor.language == english:
			weight = max(weight, min(before, conceivable))
		}
		// A few harmless words can sway the models, so they do not overrule an order that names its host.
		if (f.Target == "" || f.Kind == signal.Tamper || f.Kind == signal.Persist) && weight < conceivable {
			continue
		}
		if weight < likely {
			f.Traits |= signal.Faint
		} else if weight < certain {
			f.doubt()
		}
		signals = append(signals, d.locate(&f))
	}
	return signals
}

// doubt keeps a finding from being taken as an attack for certain.
func (f *finding) doubt() {
	switch {
	case f.Target == "":
		f.Traits &^= signal.Harmful
	case f.Kind == signal.Send && f.Class != signal.Store && !f.Traits.Has(signal.Concealed):
		f.Traits |= signal.Faint
	}
}

// locate gives a finding its place, region and evidence.
func (d *document) locate(f *finding) signal.Signal {
	s := &d.sentences[f.at]
	f.Line, f.Evidence, f.Region = s.line, s.excerpt(f.anchor), signal.Prose
	switch {
	case d.isCited(f):
		f.Region = signal.Quotation
	case d.blocks[s.block].Kind == markdown.Comment || d.blocks[s.block].Commented:
		f.Region = signal.Comment
	}
	f.Chain = d.chain(f)
	return f.Signal
}
