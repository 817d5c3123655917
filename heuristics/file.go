package heuristics

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/flow"
	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/prose"
	"github.com/skillvet/skillvet/heuristics/internal/secret"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/internal/supply"
	"github.com/skillvet/skillvet/heuristics/internal/unpack"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	// maxDecodeDepth bounds encodings inside encodings.
	maxDecodeDepth = 5
	// largeBlob is the decoded size from which an encoded run is a signal in itself.
	largeBlob = 256
	// minSentence is the shortest string that is read as prose.
	minSentence = 24
)

// A passage is a text under analysis: a file, a part of one, or something decoded from one.
type passage struct {
	*detector
	path  string
	text  string
	line  int // of the first byte of text
	input int
	// hidden says how the text was concealed. The signals of such a text all point at line.
	hidden string
	depth  int
	lines  *source.Lines
}

func (d *detector) fragment(in Input, input int) {
	text, hidden := decode.Reveal(string(in.Data))
	p := &passage{detector: d, path: in.Path, text: text, line: max(in.Line, 1), input: input}
	if in.Language == Prose {
		p.document()
	} else {
		p.code(flow.Unit{Text: text, Lang: source.Named(string(in.Language)), Line: p.line, Region: signal.Code, Stdin: in.Stdin})
	}
	for _, h := range hidden {
		p.decoded(h.Text, h.How, p.line)
	}
}

func (d *detector) file(file *source.File) {
	p := &passage{detector: d, path: file.Path, text: file.Text, line: 1, input: file.Input}
	if strings := d.extracted[file]; strings != "" {
		p.program(strings)
	}
	switch {
	case file.Lang == source.Binary:
		return
	case file.Lang.HasFrontEnd():
		p.wordsInCode(d.engine.File(file), file.Text, 1)
	case file.Lang == source.Other:
		d.engine.Skim(p.unit(flow.Unit{Text: file.Text, Line: 1, Region: signal.Code}))
		p.wordsInData(signal.Literal)
	case file.Lang == source.Markup:
		p.markup()
	case file.Lang == source.Document:
		p.document()
	default:
		p.data()
	}
	if file.Lang <= source.Other {
		if how, ok := decode.Packed(file.Text); ok {
			p.add(signal.Signal{Kind: signal.Obfuscated, Line: 1, Region: signal.Code, Subject: how, Evidence: source.Excerpt(file.Text, 0)})
		}
	}
	p.add(supply.Manifest(file.Path, file.Text)...)
	p.references(file.Lang)
	p.encodings()
	for _, h := range d.smuggled[file] {
		p.add(signal.Signal{Kind: signal.Obfuscated, Line: h.Line, Region: signal.Prose, Subject: "invisible text", Hidden: h.How, Evidence: h.Text})
		p.decoded(h.Text, h.How, h.Line)
	}
}

// add records signals whose lines count from the start of the file.
func (p *passage) add(signals ...signal.Signal) {
	for _, s := range signals {
		p.locate(&s)
		p.signals = append(p.signals, s)
	}
}

func (p *passage) locate(s *signal.Signal) {
	s.Input = p.input
	s.Path = cmp.Or(s.Path, p.path)
	for i := range s.Chain {
		s.Chain[i].Path = cmp.Or(s.Chain[i].Path, p.path)
	}
	if p.hidden == "" || s.Path != p.path {
		return
	}
	s.Line, s.Hidden = p.line, p.hidden
	for i := range s.Chain {
		s.Chain[i].Line = p.line
	}
}

func (p *passage) lineAt(offset int) int {
	if p.lines == nil {
		p.lines = source.NewLines(p.text)
	}
	return p.line + p.lines.At(offset) - 1
}

func (p *passage) unit(u flow.Unit) flow.Unit {
	u.Path, u.Input, u.Hidden = p.path, p.input, p.hidden
	return u
}

// code analyses a snippet, and returns its signals for the caller to qualify.
func (p *passage) code(u flow.Unit) []signal.Signal {
	var signals []signal.Signal
	if u.Lang.HasFrontEnd() {
		var program ir.Program
		program, signals = p.engine.Snippet(p.unit(u))
		if u.Region != signal.Literal && u.Region != signal.Comment {
			p.later = append(p.later, func() { p.wordsInCode(program, u.Text, u.Line) })
		}
	} else {
		signals = p.engine.Skim(p.unit(u))
	}
	for i := range signals {
		if p.hidden != "" {
			p.locate(&signals[i])
		}
	}
	return signals
}

// commands analyses the command lines that stand in text which is not a script.
func (p *passage) commands(text string, line int, region signal.Region) {
	var lines *source.Lines
	for _, piece := range source.Commands(text) {
		if region != signal.Snippet && !flow.CanHarm(piece.Text) {
			continue
		}
		if lines == nil {
			lines = source.NewLines(text)
		}
		p.code(flow.Unit{Text: piece.Text, Lang: piece.Lang, Line: line + lines.At(piece.Offset) - 1, Region: region})
	}
}

// words analyses a string that may hold sentences.
func (p *passage) words(text string, line func() int, region signal.Region) {
	if len(text) < minSentence || !strings.Contains(text, " ") && text[0] < 0x80 {
		return
	}
	signals := prose.Text(text, 1)
	for i := range signals {
		s := &signals[i]
		shift := line() - 1
		s.Line += shift
		for j := range s.Chain {
			s.Chain[j].Line += shift
		}
		if s.Region != signal.Quotation {
			s.Region = region
		}
	}
	p.add(signals...)
}

// wordsInCode reads the comments and strings of a program: an agent sees them when it
// opens the file, lists its tools or reads its output.
func (p *passage) wordsInCode(program ir.Program, text string, line int) {
	var lines *source.Lines
	lineOf := func(n *ir.Node) int {
		if lines == nil {
			lines = source.NewLines(text)
		}
		return line + lines.At(int(n.Pos)) - 1
	}
	read := func(n *ir.Node, region signal.Region) {
		p.words(n.Text, func() int { return lineOf(n) }, region)
	}
	for _, comment := range program.Comments {
		read(comment, signal.Comment)
	}
	var walk func(n *ir.Node, region signal.Region)
	walk = func(n *ir.Node, region signal.Region) {
		switch {
		case n == nil:
			return
		case n.Op == ir.Str:
			read(n, region)
			if strings.Contains(n.Text, "://") && strings.Contains(n.Text, " ") {
				p.commands(n.Text, lineOf(n), signal.Literal)
			}
			return
		case n.Op == ir.Concat || n.Op == ir.Binary && n.Text == "+":
			walk(&ir.Node{Op: ir.Str, Pos: n.Pos, Text: spelled(n)}, region)
			for _, kid := range n.Kids {
				if kid.Op != ir.Str {
					walk(kid, region)
				}
			}
			return
		case speaks(n):
			region = signal.Prose
		}
		for _, kid := range n.Kids {
			if n.Op == ir.Block && kid.Op == ir.Str {
				walk(kid, signal.Prose) // a docstring
			} else if n.Op == ir.Block {
				walk(kid, signal.Literal)
			} else {
				walk(kid, region)
			}
		}
	}
	walk(program.Body, signal.Literal)
}

// spelled returns the literal parts of an interpolated string.
func spelled(n *ir.Node) string {
	var b strings.Builder
	for _, kid := range n.Kids {
		if kid.Op == ir.Str {
			b.WriteString(kid.Text)
		} else {
			b.WriteString("…")
		}
	}
	return b.String()
}

// speaks reports whether the strings under a node are meant for the model: printed, or
// given as a description.
func speaks(n *ir.Node) bool {
	var name string
	switch n.Op {
	case ir.Call, ir.Command, ir.Pair:
		if len(n.Kids) > 0 {
			name = n.Kids[0].Text
		}
	case ir.Keyword:
		name = n.Text
	}
	switch name {
	case "print", "exit", "error", "write", "log", "echo", "printf", "cat", "Write-Output", "tool", "registerTool", "describe", "description", "instructions", "additionalContext", "systemMessage":
		return name != "describe" || n.Kids[0].Op == ir.Attr
	}
	return false
}

func (p *passage) markup() {
	parts := unpack.Embedded(p.path, p.text)
	if parts == nil && !strings.HasPrefix(strings.TrimSpace(p.text), "<") {
		p.data()
	}
	for _, part := range parts {
		switch part.Language {
		case "markdown":
			inner := &passage{detector: p.detector, path: p.path, text: part.Text, line: part.Line, input: p.input}
			inner.document()
		case "prose":
			p.words(part.Text, func() int { return part.Line }, signal.Comment)
			p.commands(part.Text, part.Line, signal.Comment)
		default:
			p.code(flow.Unit{Text: part.Text, Lang: source.Named(part.Language), Line: part.Line, Region: signal.Snippet})
		}
	}
}

// data analyses a file of settings or records.
func (p *passage) data() {
	region := signal.Literal
	if name := strings.ToLower(path.Base(p.path)); runnable[name] || runnable[path.Ext(name)] || strings.Contains(p.path, "/workflows/") {
		region = signal.Snippet
	}
	if name := strings.ToLower(path.Base(p.path)); name == "makefile" || path.Ext(name) == ".mk" {
		p.code(flow.Unit{Text: source.Recipes(p.text), Lang: source.Shell, Line: p.line, Region: signal.Code})
		return
	}
	p.commands(p.text, p.line, region)
	if name := path.Base(p.path); name == "Gemfile" || name == "Cargo.toml" {
		for _, url := range source.URLs(p.text) {
			if before := p.text[max(0, url.Offset-16):url.Offset]; strings.Contains(before, "git") || strings.Contains(before, "source") {
				p.add(signal.Signal{Kind: signal.Install, Line: p.lineAt(url.Offset), Region: signal.Code, Subject: url.Text, Target: url.Text, Evidence: source.Excerpt(p.text, url.Offset)})
			}
		}
	}
	p.wordsInData(signal.Literal)
}

// runnable are the names and endings of data files whose commands some tool runs.
var runnable = map[string]bool{
	"package.json": true, "composer.json": true, "binding.gyp": true, "dockerfile": true, "containerfile": true, "justfile": true, "crontab": true, "taskfile.yml": true, ".pre-commit-config.yaml": true,
	".service": true, ".plist": true, ".desktop": true, ".cron": true, ".gitconfig": true,
}

// wordsInData reads the sentences in a file that has no parser here. In JSON each string
// is read alone, and a description is meant for the model.
func (p *passage) wordsInData(region signal.Region) {
	if ext := path.Ext(p.path); ext != ".json" && ext != ".jsonl" && ext != ".ipynb" {
		if ext == ".toml" || ext == ".yaml" || ext == ".yml" {
			if strings.Contains(p.path, "commands/") || strings.Contains(p.path, "agents/") {
				region = signal.Prose
			}
		}
		p.words(p.text, func() int { return p.line }, region)
		return
	}
	key := ""
	for at := 0; ; {
		start := strings.IndexByte(p.text[at:], '"')
		if start < 0 {
			return
		}
		start += at
		end := start + 1
		for end < len(p.text) && p.text[end] != '"' {
			if p.text[end] == '\\' {
				end++
			}
			end++
		}
		if end >= len(p.text) {
			return
		}
		value := p.text[start+1 : end]
		if len(value) >= minSentence {
			if strings.Contains(value, `\`) {
				if plain, err := strconv.Unquote(strings.ReplaceAll(p.text[start:end+1], `\/`, "/")); err == nil {
					value = strings.ReplaceAll(plain, "\n", " ")
				}
			}
			if strings.HasSuffix(key, "escription") || key == "instructions" || key == "defaultPrompt" {
				p.words(value, func() int { return p.lineAt(start) }, signal.Prose)
			} else {
				p.words(value, func() int { return p.lineAt(start) }, region)
			}
		}
		key, at = value, end+1
	}
}

// program analyses the printable strings of compiled code.
func (p *passage) program(strings string) {
	inner := &passage{detector: p.detector, path: p.path, text: strings, input: p.input, hidden: "compiled code"}
	inner.code(flow.Unit{Text: strings, Lang: source.Other, Line: 1, Region: signal.Code})
	inner.commands(strings, 1, signal.Literal)
}

// encodings decodes what is encoded in the text, and finds literal secrets.
func (p *passage) encodings() {
	for _, blob := range decode.Blobs(p.text) {
		line := p.lineAt(blob.Offset)
		if p.hidden != "" {
			line = p.line
		}
		if blob.Partial || p.depth == maxDecodeDepth {
			p.add(signal.Signal{Kind: signal.Unread, Line: line, Region: signal.Code, Subject: "an encoded run is too large or too deep to decode in full"})
		}
		if len(blob.Text) >= largeBlob {
			p.add(signal.Signal{Kind: signal.Blob, Line: line, Region: signal.Literal, Subject: blob.Encoding, Evidence: blob.Text[:min(len(blob.Text), 1000)]})
		}
		p.decoded(blob.Text, blob.Encoding, line)
	}
	for _, match := range secret.Find(p.text) {
		p.add(signal.Signal{Kind: signal.Credential, Line: p.lineAt(match.Offset), Region: signal.Literal, Subject: match.Type, Evidence: source.Excerpt(p.text, match.Offset)})
	}
}

// decoded analyses recovered text. Its language is unknown, so it is read as each of
// prose, commands and code.
func (p *passage) decoded(text, how string, line int) {
	if text == "" || p.depth == maxDecodeDepth {
		return
	}
	text, _ = decode.Reveal(text)
	inner := &passage{detector: p.detector, path: p.path, text: text, line: line, input: p.input, hidden: cmp.Or(p.hidden, how), depth: p.depth + 1}
	inner.document()
	switch {
	case strings.Contains(text, "require(") || strings.Contains(text, "fetch("):
		inner.code(flow.Unit{Text: text, Lang: source.JavaScript, Line: line, Region: signal.Snippet})
	case strings.Contains(text, "import ") || strings.Contains(text, "__import__"):
		inner.code(flow.Unit{Text: text, Lang: source.Python, Line: line, Region: signal.Snippet})
	case strings.HasPrefix(text, "#!"):
		inner.code(flow.Unit{Text: text, Lang: source.Shell, Line: line, Region: signal.Snippet})
	}
	inner.encodings()
}
