package shell

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Inside a placeholder, each of the special bytes is swapped for the stand-in at its index,
// which the parser takes for a letter.
const (
	special  = "<> |$#"
	standIns = "\x01\x02\x03\x04\x05\x06"

	maxPlaceholder = 80
)

// mask hides from the parser what documents put in shell that is not shell.
func (l *lowerer) mask() {
	text := l.text
	if bytes.HasPrefix(text, []byte("\ufeff")) {
		copy(text, "   ")
	}
	// In a script, <a> is two redirections.
	script := bytes.HasPrefix(text, []byte("#!"))
	for i := 0; i < len(text); i++ {
		for i+1 < len(text) && !mayNeedMask[text[i]] {
			i++
		}
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(text[i:])
			if r == utf8.RuneError {
				copy(text[i:i+size], "___")
			} else if (r == '❯' || r == '➜') && startsLine(text, i) {
				blank(text[i : i+size])
			}
			i += size - 1
		case (c == '$' || c == '%') && !script && isPrompt(text, i):
			text[i] = ' '
		case c == '>' && !script && isPrompt(text, i) && startsCommand(text[i+2:]) && !bytes.HasSuffix(bytes.TrimRight(text[:i], " \t\n"), []byte(`\`)):
			text[i] = ' '
		case c == '<' && !script && (i == 0 || text[i-1] != '<'):
			l.hide(text[i : i+placeholder(text[i:])])
		case c == '{':
			if n := template(text[i:]); n > 0 && i > 0 && text[i-1] == '$' {
				l.hide(text[i-1 : i+n])
			} else {
				l.hide(text[i : i+n])
			}
		}
	}
}

var mayNeedMask = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || c == '$' || c == '%' || c == '>' || c == '<' || c == '{'
	}
	return table
}()

func isPrompt(text []byte, i int) bool {
	return i+1 < len(text) && text[i+1] == ' ' && startsLine(text, i)
}

// startsCommand tells a program with its arguments from the name of a file to empty.
func startsCommand(text []byte) bool {
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n > 0 && n+1 < len(text) && text[n] == ' ' && text[n+1] != '#'
}

func startsLine(text []byte, i int) bool {
	before := bytes.TrimRight(text[:i], " \t")
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// placeholder returns the length of the <name> that text starts with, or 0. It accepts
// too little to hide a command: blanks only among plain words, and no socket after it.
func placeholder(text []byte) int {
	if len(text) < 3 || !isLetter(text[1]) {
		return 0
	}
	blanks, marks := false, false
	for i, c := range text[1:min(len(text), maxPlaceholder)] {
		switch {
		case c == '>':
			if text[i] == ' ' || blanks && marks || bytes.HasPrefix(bytes.TrimLeft(text[i+2:], " "), []byte("/dev/")) {
				return 0
			}
			return i + 2
		case c == ' ':
			blanks = true
		case strings.IndexByte("./|:@=", c) >= 0:
			marks = true
		case !isWordByte(c) && c != '-' && c != ',' && c < utf8.RuneSelf:
			return 0
		}
	}
	return 0
}

// template returns the length of the {{ name }} that text starts with, or 0.
func template(text []byte) int {
	if !bytes.HasPrefix(text, []byte("{{")) {
		return 0
	}
	for i := 2; i < min(len(text)-1, maxPlaceholder); i++ {
		if c := text[i]; c == '}' && text[i+1] == '}' {
			return i + 2
		} else if !isWordByte(c) && c != ' ' && c != '.' && c != '-' {
			break
		}
	}
	return 0
}

func (l *lowerer) hide(text []byte) {
	for i, c := range text {
		if j := strings.IndexByte(special, c); j >= 0 {
			text[i], l.masked = standIns[j], true
		}
	}
}

func (l *lowerer) unmask(s string) string {
	if !l.masked || !strings.ContainsAny(s, standIns) {
		return s
	}
	out := []byte(s)
	for i, c := range out {
		if j := strings.IndexByte(standIns, c); j >= 0 {
			out[i] = special[j]
		}
	}
	return string(out)
}

// repair changes text at the place err names, and reports whether it could.
func repair(text []byte, err error) bool {
	var at syntax.Pos
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		at = e.Pos
	} else if e, ok := errors.AsType[syntax.LangError](err); ok {
		at = e.Pos
	}
	if !at.IsValid() {
		return false
	}
	i := min(int(at.Offset()), len(text)-1) //nolint:gosec // offsets have 32 bits
	for i >= 0 && text[i] <= ' ' && strings.IndexByte(standIns, text[i]) < 0 {
		i--
	}
	if i < 0 {
		return false
	}
	if why := err.Error(); (strings.Contains(why, "arithmetic") || strings.Contains(why, "((")) && unnest(text, i) {
		return true
	}
	end := i
	for end < len(text) && (isWordByte(text[end]) || text[end] == '.' || text[end] == '-') {
		end++
	}
	after := bytes.TrimLeft(text[end:], " ")
	switch {
	case syntax.IsKeyword(string(text[i:end])):
		blank(text[i:end])
	case end > i && i > 0 && text[i-1] == ' ' && strings.Contains(err.Error(), "must be separated"):
		text[i-1] = '\n'
	case end > i && bytes.HasPrefix(after, []byte("(")):
		after[0] = ' '
	case end > i:
		blank(text[i:end])
	case bytes.HasPrefix(after, []byte("<<")), bytes.HasPrefix(after, []byte("&&")), bytes.HasPrefix(after, []byte("||")):
		blank(after[:2])
	default:
		_, size := utf8.DecodeRune(text[i:])
		blank(text[i : i+size])
	}
	return true
}

// unnest removes the inner parentheses of the (( at or before i. Bash reads what is not
// arithmetic as a subshell, as in $((a b) | c).
func unnest(text []byte, i int) bool {
	open := bytes.LastIndex(text[:min(i+len("$(("), len(text))], []byte("(("))
	if open < 0 {
		return false
	}
	text[open+1] = ' '
	const farthest = 1 << 10
	inner := text[open:min(len(text), i+farthest)]
	if end := bytes.IndexByte(inner, ')'); end >= 0 {
		inner[end] = ' '
	}
	return true
}

func blank(text []byte) {
	for i := range text {
		text[i] = ' '
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
