package fact

import (
	"strings"

	"github.com/skillvet/skillvet/vet/internal/doc"
)

// prompt reads what a skill or command runs or installs before the model sees it.
func (r *reader) prompt(root *doc.Node) {
	if r.file.ext() == ".toml" {
		for _, prompt := range root.At("prompt") {
			r.braceContext(prompt)
		}
		return
	}
	text, _ := r.file.text()
	r.dynamicContext(text, 1, root.Get("shell").Word() == "powershell")

	for _, metadata := range root.At("metadata") {
		for _, install := range metadata.At("*", "install", "*") {
			if install.Str("kind") == "download" {
				r.download(install.Get("url"), install.Str("sha256") != "")
			}
		}
	}
}

// dynamicContext finds !`command` after white space, and fences opened with ```!.
// Clients match these in the raw text, so a fence around one does not stop it.
func (r *reader) dynamicContext(text string, line int, powerShell bool) {
	counted := 0
	for i := 0; i < len(text); i++ {
		next := strings.IndexByte(text[i:], '!')
		if next < 0 {
			return
		}
		i += next
		var start int
		var closing string
		switch {
		case strings.HasSuffix(text[:i], "```") && opensLine(text[:i-len("```")]):
			start, closing = i+1, "```"
		case strings.HasPrefix(text[i:], "!`") && (i == 0 || isSpace(text[i-1])):
			start, closing = i+2, "`"
		default:
			continue
		}
		command, _, closed := strings.Cut(text[start:], closing)
		if !closed {
			continue
		}
		trimmed := strings.TrimLeft(command, " \t\r\n")
		begin := start + len(command) - len(trimmed)
		line, counted = line+strings.Count(text[counted:begin], "\n"), begin
		r.launch(&Launch{Trigger: DynamicContext, Line: line, Command: strings.TrimSpace(trimmed), powerShell: powerShell})
		i = start + len(command)
	}
}

// opensLine reports whether only indentation and list or quotation marks end before.
func opensLine(before string) bool {
	before = strings.TrimRight(before, " \t>-*.0123456789`")
	return before == "" || before[len(before)-1] == '\n'
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// braceContext finds !{command}, in which braces nest.
func (r *reader) braceContext(prompt *doc.Node) {
	for text, line := prompt.Text, prompt.Line; ; {
		before, rest, found := strings.Cut(text, "!{")
		if !found {
			return
		}
		end := 0
		for depth := 1; end < len(rest); end++ {
			if rest[end] == '{' {
				depth++
			} else if rest[end] == '}' {
				if depth--; depth == 0 {
					break
				}
			}
		}
		line += strings.Count(before, "\n")
		r.launch(&Launch{Trigger: DynamicContext, Line: line, Command: rest[:end]})
		text, line = rest[end:], line+strings.Count(rest[:end], "\n")
	}
}
