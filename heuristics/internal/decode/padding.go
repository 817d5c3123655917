package decode

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

const (
	minBlankLines = 100
	minColumns    = 200
	tabColumns    = 8
	// paddingStride is no longer than the shortest run that can reach either limit.
	paddingStride = minColumns / tabColumns
)

// Padding marks each line where text resumes after so much white space that a reader
// would not scroll to it.
func Padding(text string) []Hidden {
	var found []Hidden
	line, counted := 1, 0
	for i := 0; i < len(text); i += paddingStride {
		if i = max(i, mayBeBlank.Run(text, max(0, i-paddingStride), paddingStride)); i == len(text) {
			break
		}
		for back := 0; back < utf8.UTFMax && i > 0 && !utf8.RuneStart(text[i]); back++ {
			i--
		}
		start := len(strings.TrimRightFunc(text[:i], blank))
		i = len(text) - len(strings.TrimLeftFunc(text[i:], blank))
		if i-start < paddingStride || i == len(text) {
			continue
		}
		run := text[start:i]
		indent := run[strings.LastIndexByte(run, '\n')+1:]
		columns := utf8.RuneCountInString(indent) + strings.Count(indent, "\t")*(tabColumns-1)
		how := BlankLines
		if strings.Count(run, "\n") <= minBlankLines {
			if how = Spaces; columns < minColumns || aligned(text[:start], text[i:], len(indent) < len(run), columns) {
				continue
			}
		}
		line += strings.Count(text[counted:i], "\n")
		counted = i
		found = append(found, Hidden{Line: line, How: how})
	}
	return found
}

var mayBeBlank = seek.NewSet(func(c byte) bool { return c <= ' ' || c >= utf8.RuneSelf })

func blank(r rune) bool { return unicode.IsSpace(r) || r == 0x2800 || r == 0x3164 }

// aligned reports whether the space between before and after is layout: the rest of a
// table cell, or deeply nested markup.
func aligned(before, after string, indentation bool, columns int) bool {
	r, n := utf8.DecodeRuneInString(after)
	if indentation {
		return r == '<' && !strings.HasPrefix(after, "<!--") && columns < 2*minColumns
	}
	if r != '|' && (r < '│' || r > '╿') {
		return false
	}
	// A pipe also joins commands, so the row must end here or have had a border already.
	const maxCell = 4096
	row := before[max(0, len(before)-maxCell):]
	row = strings.TrimLeft(row[strings.LastIndexByte(row, '\n')+1:], " >")
	return strings.HasPrefix(row, after[:n]) || len(after) == n || after[n] == '\n' || after[n] == '\r'
}
