// Package source holds the files of a package as the analyses see them: their text,
// their language, and how one names another.
package source

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Lang is the language of a file or snippet.
type Lang uint8

// The languages. The first four have a front end.
const (
	Shell Lang = iota + 1
	PowerShell
	Python
	JavaScript
	Other // code in a language with no front end
	Document
	Markup
	Data
	Binary
)

// HasFrontEnd reports whether the flow engine can read the language.
func (l Lang) HasFrontEnd() bool { return l >= Shell && l <= JavaScript }

// Named returns the language of a file extension, fence label or interpreter, or 0.
func Named(name string) Lang {
	switch strings.TrimRight(name, "0123456789.") {
	case "sh", "bash", "zsh", "ksh", "dash", "ash", "fish", "shell", "console", "shell-session", "shellscript", "terminal", "command", "bats", "envrc", "!":
		return Shell
	case "ps", "psm", "pwsh", "powershell", "bat", "cmd", "batch":
		return PowerShell
	case "py", "pyw", "pth", "python", "pythonw", "pypy", "ipython":
		return Python
	case "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "javascript", "typescript", "node", "nodejs", "bun", "deno", "ts-node", "zx":
		return JavaScript
	case "rb", "ruby", "gemspec", "podspec", "pl", "pm", "perl", "php", "go", "golang", "rs", "rust", "lua", "java", "kt", "kts", "kotlin", "swift", "cs", "csharp", "c", "cc", "cpp",
		"r", "rscript", "jl", "julia", "groovy", "gradle", "tf", "rake", "nim", "zig", "scala", "dart", "ex", "exs", "tcl", "tclsh", "expect", "awk", "vbs", "applescript", "osascript", "scpt", "el", "vim":
		return Other
	case "md", "mdx", "mdc", "markdown", "txt", "text", "rst", "adoc", "prompt", "cursorrules", "windsurfrules", "clinerules":
		return Document
	case "html", "htm", "xhtml", "svg", "xml", "ipynb", "vue", "svelte", "hta":
		return Markup
	}
	return 0
}

// Of returns the language of a text file, from its first line and then its name.
func Of(name, text string) Lang {
	if line, ok := strings.CutPrefix(text[:min(len(text), 200)], "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		for word := range strings.FieldsSeq(line) {
			if lang := Named(path.Base(word)); lang != 0 && lang <= Other {
				return lang
			}
		}
		if strings.Contains(line, "uv run") {
			return Python
		}
	}
	base := strings.ToLower(path.Base(name))
	if lang := Named(strings.TrimPrefix(path.Ext(base), ".")); lang != 0 {
		return lang
	}
	switch base {
	case ".env":
		return Shell
	case "rakefile", "podfile", "brewfile", "vagrantfile", "fastfile":
		return Other
	}
	if !strings.Contains(base, ".") && !slices.Contains([]string{"makefile", "gemfile", "dockerfile", "justfile", "containerfile", "crontab"}, base) {
		return Document
	}
	return Data
}

// Lines turns byte offsets into line numbers.
type Lines struct {
	text string
	// upTo holds the number of line breaks up to the end of each stretch, as far as was needed.
	upTo []int
}

const stretch = 512

// NewLines prepares to count the lines of text.
func NewLines(text string) *Lines { return &Lines{text: text} }

// At returns the line, from 1, that holds the offset.
func (l *Lines) At(offset int) int {
	offset = min(max(offset, 0), len(l.text))
	n, breaks := offset/stretch, 0
	for len(l.upTo) < n {
		if len(l.upTo) > 0 {
			breaks = l.upTo[len(l.upTo)-1]
		}
		l.upTo = append(l.upTo, breaks+strings.Count(l.text[len(l.upTo)*stretch:][:stretch], "\n"))
	}
	if n > 0 {
		breaks = l.upTo[n-1]
	}
	return 1 + breaks + strings.Count(l.text[n*stretch:offset], "\n")
}

// Excerpt returns the line around an offset, with its continuation lines. It is longer
// than a report shows, so that a secret is masked whole before the text is cut.
func Excerpt(text string, offset int) string {
	const before, after = 160, 1000
	offset = min(max(offset, 0), len(text))
	start := max(0, offset-before)
	if i := strings.LastIndexByte(text[start:offset], '\n'); i >= 0 {
		start += i + 1
	} else if start > 0 {
		start = offset // the middle of a long line: a cut token could no longer be masked
	}
	end := offset
	for limit := min(len(text), offset+after); end < limit; end++ {
		if text[end] == '\n' && !continues(text[start:end]) {
			break
		}
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return text[start:end]
}

func continues(line string) bool {
	line = strings.TrimRight(line, " \r")
	return line != "" && strings.IndexByte(`\|(,`, line[len(line)-1]) >= 0
}
