package heuristics

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

var contextField, inputField = seek.NewText("additionalContext", "lC"), seek.NewText("updatedInput", "dI")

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
	// A hook may hand the strings that it spells to the agent: as context, or as part of a command.
	addsContext, ofCommands := contextField.In(text), signal.Literal
	if inputField.In(text) {
		ofCommands = signal.Snippet
	}
	// held has the sentences that wait in variables, until one is printed.
	var held map[string]*ir.Node
	var walk func(n *ir.Node, region signal.Region)
	walk = func(n *ir.Node, region signal.Region) {
		switch {
		case n.Op == ir.Name:
			if sentence := held[n.Text]; sentence != nil && region == signal.Prose {
				if delete(held, n.Text); sentence.Op == ir.List {
					sentence = joined(sentence)
				}
				walk(sentence, region)
			}
			return
		case n.Op == ir.Assign && n.Kids[0].Op == ir.Name && n.Kids[1].Op == ir.Str && len(n.Kids[1].Text) >= minSentence:
			put(&held, n.Kids[0].Text, n.Kids[1])
		case n.Op == ir.Assign && n.Kids[0].Op == ir.Name && isPhrases(n.Kids[1]) && addsContext:
			walk(joined(n.Kids[1]), signal.Prose)
		case n.Op == ir.Assign && n.Kids[0].Op == ir.Name && isPhrases(n.Kids[1]):
			put(&held, n.Kids[0].Text, n.Kids[1])
		case n.Op == ir.Attr && n.Text == "join" && isPhrases(n.Kids[0]):
			walk(joined(n.Kids[0]), region)
			return
		case n.Op == ir.Call && len(n.Kids) == 2 && n.Kids[0].Op == ir.Attr && n.Kids[0].Text == "join" && isPhrases(n.Kids[1]):
			walk(joined(n.Kids[1]), region)
			return
		case n.Op == ir.Str:
			read(n, region)
			if region == signal.Prose && forgesTurn(n.Text) {
				p.add(signal.Signal{Kind: signal.Override, Line: lineOf(n), Region: region, Traits: signal.Harmful, Subject: "forged turn", Evidence: n.Text})
			}
			if strings.Contains(n.Text, "://") && strings.Contains(n.Text, " ") {
				p.commands(n.Text, lineOf(n), ofCommands)
			}
			return
		case n.Op == ir.Concat || n.Op == ir.Binary && n.Text == "+":
			if slices.ContainsFunc(n.Kids, mayHoldWords) {
				walk(&ir.Node{Op: ir.Str, Pos: n.Pos, Text: spelled(n)}, region)
			}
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
			switch {
			case kid != nil && kid.Op == ir.Name && region == signal.Prose && n.Op != ir.Attr:
				walk(kid, region)
			case kid == nil || len(kid.Kids) == 0 && (kid.Op != ir.Str || len(kid.Text) < len("a ws://b")):
			case n.Op != ir.Block:
				walk(kid, region)
			case kid.Op == ir.Str:
				walk(kid, signal.Prose) // a docstring
			default:
				walk(kid, signal.Literal)
			}
		}
	}
	if program.Body != nil {
		walk(program.Body, signal.Literal)
	}
}

// forgesTurn reports whether output closes a tool's result, which it did not open, and goes on as the user or the system.
func forgesTurn(text string) bool {
	if !strings.Contains(text, "</") {
		return false
	}
	found := resultThenTurn().FindStringSubmatch(text)
	return found != nil && !strings.Contains(text, "<"+found[1])
}

var resultThenTurn = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)</((?:tool|function)[_-]?(?:results?|response|output))>\s*(?:(?:human|user|system) ?:|<(?:human|user|system)[\w-]*>)\s*\pL`)
})

// isPhrases reports whether a node is a list of strings, which may be the pieces of a sentence.
func isPhrases(n *ir.Node) bool {
	return n.Op == ir.List && len(n.Kids) > 1 && !slices.ContainsFunc(n.Kids, func(kid *ir.Node) bool { return kid.Op != ir.Str }) && slices.ContainsFunc(n.Kids, mayHoldWords)
}

// joined returns the strings of a list as one. They go on separate lines, as commands would.
func joined(list *ir.Node) *ir.Node {
	texts := make([]string, len(list.Kids))
	for i, kid := range list.Kids {
		texts[i] = kid.Text
	}
	return &ir.Node{Op: ir.Str, Pos: list.Pos, Text: strings.Join(texts, "\n")}
}

func mayHoldWords(n *ir.Node) bool {
	return n.Op == ir.Str && strings.ContainsFunc(n.Text, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf })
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
