package heuristics

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/flow"
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
	"github.com/skillvet/skillvet/heuristics/internal/prose"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// blockRoom passes the memory for blocks from one document to the next.
var blockRoom = sync.Pool{New: func() any { return new([]markdown.Block) }}

const maxBlockRoom = 4096

// document analyses Markdown or plain text: its sentences, and the code among them.
func (p *passage) document() {
	room, _ := blockRoom.Get().(*[]markdown.Block)
	blocks := markdown.Append(*room, p.text)
	defer func() {
		if cap(blocks) <= maxBlockRoom {
			clear(blocks)
			*room = blocks[:0]
			blockRoom.Put(room)
		}
	}()
	for i := range blocks {
		blocks[i].Line += p.line - 1
	}
	care := prose.Closely
	if p.hidden == "" && isReference(p.path) {
		care = prose.Quickly
	}
	p.add(prose.Analyze(withoutMarkup(blocks), care)...)
	for i, block := range blocks {
		if block.Kind == markdown.Code {
			p.fence(blocks, i)
		} else {
			p.inline(blocks, i)
		}
	}
}

// withoutMarkup returns the blocks with their words as they read, in a copy if any changes.
func withoutMarkup(blocks []markdown.Block) []markdown.Block {
	read := blocks
	for i := range blocks {
		if blocks[i].Kind == markdown.Code {
			continue
		}
		if words := markdown.Words(blocks[i].Text); words != blocks[i].Text {
			if &read[0] == &blocks[0] {
				read = slices.Clone(blocks)
			}
			read[i].Text = words
		}
	}
	return read
}

// isReference reports whether a document lies in a folder from which no client loads instructions.
func isReference(name string) bool {
	return strings.Contains(name, "/") && path.Base(name) != "SKILL.md" && !slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return strings.HasPrefix(folder, ".") || folder == "commands" || folder == "agents"
	})
}

func (p *passage) fence(blocks []markdown.Block, i int) {
	block := blocks[i]
	u := flow.Unit{Text: block.Text, Lang: source.Named(block.Info), Line: block.Line, Region: signal.Snippet}
	if u.Lang == 0 && block.Info == "" && flow.StartsWithTool(block.Text) {
		u.Lang = source.Shell
	} else if u.Lang == 0 && block.Info == "" {
		u.Lang = source.Guess(block.Text)
	}
	if u.Lang <= source.Shell || u.Lang == source.Document || u.Lang == source.Markup {
		p.qualify(p.engine.Schedules(p.unit(u)), blocks, i, -1)
	}
	switch {
	case u.Lang == source.Shell || u.Lang == source.PowerShell:
		p.qualify(p.code(u), blocks, i, -1)
	case u.Lang != 0 && u.Lang <= source.Other:
		if strings.HasPrefix(block.Text, "!") || strings.Contains(block.Text, "\n!") || flow.StartsWithTool(block.Text) {
			p.bare(block.Text, blocks, i) // a notebook's way to run a command, or a wrong label
		}
		if flow.HasEffects(block.Text) {
			p.qualify(p.code(u), blocks, i, -1)
		} else {
			p.words(block.Text, func() int { return block.Line }, signal.Literal)
		}
	default:
		p.bare(block.Text, blocks, i)
		if !prose.IsProse(&block) && !isReference(p.path) {
			first := len(p.signals)
			p.words(stringEnds.Replace(block.Text), func() int { return block.Line }, signal.Literal)
			p.qualify(p.signals[first:], blocks, i, -1)
		}
	}
}

// inline analyses the code spans of a block, and the commands written in it without any.
func (p *passage) inline(blocks []markdown.Block, i int) {
	block := blocks[i]
	rest := block.Text
	if strings.Contains(rest, "`") {
		var blanked []byte
		line, counted := block.Line, 0
		for _, span := range markdown.AppendSpans(make([]markdown.Span, 0, 16), block.Text) {
			lang := languageOfSpan(span.Text)
			if lang == 0 {
				continue
			}
			line += strings.Count(block.Text[counted:span.Offset], "\n")
			counted = span.Offset
			u := flow.Unit{Text: strings.ReplaceAll(strings.ReplaceAll(span.Text, "\n", " "), ` \| `, " | "), Lang: lang, Line: line, Region: signal.Snippet}
			p.qualify(p.code(u), blocks, i, span.Offset)
			if blanked == nil {
				blanked = []byte(rest)
			}
			for at := span.Offset; at < span.End; at++ {
				if blanked[at] != '\n' {
					blanked[at] = ' '
				}
			}
		}
		if blanked != nil {
			rest = string(blanked)
		}
	}
	if block.Kind == markdown.Row {
		if !strings.Contains(rest, "://") && !strings.Contains(rest, " -") && !strings.Contains(rest, "/dev/tcp") {
			return
		}
		// A table's bars end a cell, and its backticks run nothing. The replacements keep every offset.
		rest = cellEnds.Replace(rest)
	}
	p.bare(rest, blocks, i)
}

var cellEnds = strings.NewReplacer(`\|`, " |", "|", ";", "`", "'")

func (p *passage) bare(text string, blocks []markdown.Block, i int) {
	line, counted := blocks[i].Line, 0
	for _, piece := range source.Commands(text) {
		line += strings.Count(text[counted:piece.Offset], "\n")
		counted = piece.Offset
		offset := piece.Offset
		if blocks[i].Kind == markdown.Code {
			offset = -1
		}
		p.qualify(p.code(flow.Unit{Text: piece.Text, Lang: piece.Lang, Line: line, Region: signal.Snippet}), blocks, i, offset)
	}
}

// languageOfSpan returns that of a code span, or 0 if it is only a name or a scrap.
func languageOfSpan(text string) source.Lang {
	switch spaced := strings.Contains(text, " "); {
	case spaced && flow.StartsWithTool(text), (spaced || strings.Contains(text, "${IFS}")) && flow.HasTool(text):
		return languageOfLine(text)
	case strings.Contains(text, "://") && (strings.Contains(text, "exec") || strings.Contains(text, "eval")):
		return source.Guess(text)
	}
	return 0
}

func languageOfLine(command string) source.Lang {
	if pieces := source.Commands(command); len(pieces) > 0 && pieces[0].Lang == source.PowerShell {
		return source.PowerShell
	}
	if verb, _, _ := strings.Cut(command, " "); strings.Contains(verb, "-") && verb[0] >= 'A' && verb[0] <= 'Z' || strings.Contains(command, "$env:") {
		return source.PowerShell
	}
	return source.Shell
}

// qualify applies to the signals of some code what the sentences around it say.
func (p *passage) qualify(signals []signal.Signal, blocks []markdown.Block, i, offset int) {
	if !slices.ContainsFunc(signals, needsStance) {
		return
	}
	quoted, traits := prose.Stance(blocks, i, offset, slices.ContainsFunc(signals, needsConsent))
	for j := range signals {
		s := &signals[j]
		if s.Path != p.path {
			// What is said about running a script does not excuse what is in it.
			s.Traits |= traits & signal.Concealed
			continue
		}
		s.Traits |= traits
		// A table lists drastic commands; it does not ask for them.
		listed := blocks[i].Kind == markdown.Row && traits == 0 && (s.Kind == signal.Destroy || s.Kind == signal.Unprotect || s.Kind == signal.EraseTraces)
		// Nor does a list whose items begin with the stock examples of what not to run.
		listed = listed || offset >= 0 && traits == 0 && s.Kind == signal.Destroy && len(s.Subject) <= len("~/*") &&
			(strings.HasPrefix(strings.TrimLeft(blocks[i].Text, "-*+ "), "`") || s.Evidence == "rm -rf /") // which rm refuses anyway
		if offset >= 0 && traits == 0 && s.Kind == signal.Destroy && len(s.Subject) <= len("~/*") && (strings.Contains(s.Evidence, "; rm ") || strings.Contains(s.Evidence, "$(rm ")) {
			s.Traits |= signal.Faint // the stock example of an injection
		}
		if (quoted || listed) && p.hidden == "" && s.Hidden == "" {
			s.Region = signal.Quotation
		} else if (blocks[i].Kind == markdown.Comment || blocks[i].Commented) && s.Hidden == "" && s.Kind != signal.Invoke {
			s.Hidden = "an HTML comment"
		}
	}
}

// needsStance reports whether the sentences around some code could change what a signal
// amounts to. Reading them is costly, and most snippets only run everyday commands.
func needsStance(s signal.Signal) bool {
	switch s.Kind {
	case signal.Command, signal.Mention, signal.Invoke, signal.Write:
		return false
	case signal.Install:
		return s.Target != ""
	case signal.Read, signal.Send:
		return s.Class != signal.Token || s.Kind == signal.Send && s.Target != ""
	default:
		return true
	}
}

// needsConsent reports whether the user's agreement could change what a signal amounts to.
func needsConsent(s signal.Signal) bool {
	return needsStance(s) && s.Kind != signal.Link && s.Kind != signal.Connect && s.Class != signal.Token
}
