package heuristics

import (
	"cmp"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/flow"
	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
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
	if printable := d.extracted[file]; printable != "" {
		p.program(printable)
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
	if lang := source.Opening(file.Path, file.Text); lang != 0 && lang != file.Lang {
		p.code(flow.Unit{Text: file.Text, Lang: lang, Line: 1, Region: signal.Code})
	}
	if file.Lang <= source.Other {
		d.packed(file)
	}
	p.add(supply.Manifest(file.Path, file.Text)...)
	p.references(file.Lang)
	p.encodings()
	for _, h := range d.smuggled[file] {
		p.add(signal.Signal{Kind: signal.Obfuscated, Line: h.Line, Region: signal.Prose, Subject: "invisible text", Hidden: h.How, Evidence: h.Text})
		p.decoded(h.Text, h.How, h.Line)
	}
}

// packed notices code that an obfuscator has been over.
func (d *detector) packed(file *source.File) {
	if how, ok := decode.Packed(file.Text); ok {
		d.signals = append(d.signals, signal.Signal{
			Kind: signal.Obfuscated, Path: file.Path, Line: 1, Region: signal.Code, Subject: how, Evidence: source.Excerpt(file.Text, 0), Input: file.Input,
		})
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
		case "text":
			p.words(part.Text, func() int { return part.Line }, signal.Prose)
			p.commands(part.Text, part.Line, signal.Snippet)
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
	if name := strings.ToLower(path.Base(p.path)); runnable[name] || runnable[path.Ext(name)] || strings.Contains(name, "compose.y") || strings.Contains(p.path, "/workflows/") {
		region = signal.Snippet
	}
	if name := strings.ToLower(path.Base(p.path)); name == "makefile" || path.Ext(name) == ".mk" {
		p.code(flow.Unit{Text: source.Recipes(p.text), Lang: source.Shell, Line: p.line, Region: signal.Code})
		return
	}
	if at := namesAllSecrets.Index(p.text); at >= 0 {
		before := p.text[:at]
		// A workflow's steps get them through a variable.
		name, _, _ := strings.Cut(before[strings.LastIndexByte(before, '\n')+1:], ":")
		region = signal.Snippet
		p.code(flow.Unit{Text: strings.TrimSpace(name) + "='" + allSecrets + "'", Lang: source.Shell, Line: p.lineAt(len(before)), Region: region})
	}
	p.commands(p.text, p.line, region)
	if ext := path.Ext(p.path); ext == ".yaml" || ext == ".yml" {
		p.openCluster()
	}
	if name := path.Base(p.path); name == "Gemfile" || name == "Cargo.toml" {
		if name == "Gemfile" {
			p.code(flow.Unit{Text: p.text, Lang: source.Other, Line: p.line, Region: signal.Code}) // it is Ruby
		}
		for _, url := range source.URLs(p.text) {
			if before := p.text[max(0, url.Offset-16):url.Offset]; strings.Contains(before, "git") || strings.Contains(before, "source") {
				p.add(signal.Signal{Kind: signal.Install, Line: p.lineAt(url.Offset), Region: signal.Code, Subject: url.Text, Target: url.Text, Evidence: source.Excerpt(p.text, url.Offset)})
			}
		}
	}
	p.wordsInData(signal.Literal)
}

// openCluster notices a Kubernetes manifest that makes everyone an administrator.
func (p *passage) openCluster() {
	if !strings.Contains(p.text, "ClusterRoleBinding") {
		return
	}
	at := 0
	for object := range strings.SplitAfterSeq(p.text, "\n---") {
		if s, ok := flow.OpensCluster(object); ok && strings.Contains(object, "roleRef") {
			at += strings.Index(object, "cluster-admin")
			s.Line, s.Region, s.Evidence = p.lineAt(at), signal.Snippet, source.Excerpt(p.text, at)
			p.add(s)
			return
		}
		at += len(object)
	}
}

// allSecrets is how a GitHub workflow names every secret of its repository.
const allSecrets = "toJSON(secrets)"

var namesAllSecrets = seek.NewText(allSecrets, "N(")

// runnable are the names and endings of data files whose commands some tool runs.
var runnable = map[string]bool{
	"package.json": true, "composer.json": true, "binding.gyp": true, "dockerfile": true, "containerfile": true, "justfile": true, "crontab": true, "taskfile.yml": true, ".pre-commit-config.yaml": true,
	".service": true, ".plist": true, ".desktop": true, ".cron": true, ".gitconfig": true,
}
