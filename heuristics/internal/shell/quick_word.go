package shell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// The classes of bytes that end a run of plain text outside quotes.
const (
	delimiter = 1 + iota
	expander
)

var classes = func() (table [256]uint8) {
	for _, c := range []byte(" \t\n;&|()<>") {
		table[c] = delimiter
	}
	for _, c := range []byte("'\"$`\\") {
		table[c] = expander
	}
	return table
}()

func (q *quick) atWord() bool {
	return q.at < len(q.src) && (classes[q.src[q.at]] != delimiter || isProcess(q.src[q.at:]))
}

func isProcess(s string) bool { return len(s) > 1 && s[1] == '(' && (s[0] == '<' || s[0] == '>') }

func (q *quick) word(how quoting) *ir.Node {
	pos := q.at
	if text := q.bare(); text != "" {
		q.at += len(text)
		return q.endWord(q.Leaf(ir.Str, pos, q.unmask(text)))
	}
	m := q.Mark()
	if q.got("<(") || q.got(">(") {
		return q.endWord(q.capture(pos, q.src[pos:pos+1]))
	}
	for q.at < len(q.src) && classes[q.src[q.at]] != delimiter {
		switch start := q.at; q.src[start] {
		case '#':
			return q.fail()
		case '\'':
			text, _, closed := strings.Cut(q.src[start+1:], "'")
			if !closed {
				return q.fail()
			}
			q.at += len(text) + len("''")
			q.Push(q.Leaf(ir.Str, start, q.unmask(text)))
		case '"':
			q.doubleQuotes()
		case '$':
			q.pushDollar(how)
		default:
			q.pushUnquoted(how)
		}
	}
	if q.at == pos {
		return q.fail()
	}
	return q.endWord(q.join(m, pos, how))
}

// endWord gives up where what follows may change the meaning of a word: @(a|b), {name}>file.
func (q *quick) endWord(n *ir.Node) *ir.Node {
	switch q.peek(0) {
	case 0, ' ', '\t', '\n', ';', '&', '|', ')':
		return n
	case '<', '>':
		if last := q.src[q.at-1]; q.peek(1) != '(' && last != '}' && !isDigit(last) {
			return n
		}
	}
	return q.fail()
}

func (q *quick) pushDollar(how quoting) {
	switch pos := q.at; {
	case q.got("$'"):
		text, _, _ := strings.Cut(q.src[q.at:], "'")
		q.at += len(text)
		if q.want("'"); strings.HasSuffix(text, `\`) || strings.Contains(text, "\\\n") {
			q.fail()
		}
		q.Push(q.Unescape(pos, q.unmask(text), ir.Bash))
	case q.sees("$(("):
		q.Push(q.expansion())
	default:
		q.pushExpansion(q.expansion(), how)
	}
}

func (q *quick) pushUnquoted(how quoting) {
	start := q.at
	for q.at < len(q.src) && (classes[q.src[q.at]] == 0 || q.src[q.at] == '\\') {
		if q.src[q.at] == '\\' {
			if c := q.peek(1); c == '\n' || c == 0 || isWordByte(c) || c == '\\' && (isWordByte(q.peek(2)) || q.peek(2) == '\n') {
				q.fail()
				return
			}
			q.at++
		}
		q.at++
	}
	if q.at == start {
		q.fail()
		return
	}
	q.Push(q.Leaf(ir.Str, start, unquote(q.unmask(q.src[start:q.at]), how)))
}

func (q *quick) doubleQuotes() {
	q.at++
	q.pushQuoted(quoted)
	q.want(`"`)
}

// pushQuoted pushes the parts of what is in double quotes, or of a here-document.
func (q *quick) pushQuoted(how quoting) {
	for start := q.at; ; {
		for q.at < len(q.src) && classes[q.src[q.at]] != expander {
			q.at++
		}
		c, next := q.peek(0), q.peek(1)
		switch {
		case c == '`', c == '\\' && next == 0:
			q.fail()
			return
		case c == '\\' && next != '\n':
			q.at += 2
			continue
		case c == '\'', c == '"' && how == document:
			q.at++
			continue
		}
		if q.at > start {
			q.Push(q.Leaf(ir.Str, start, unquote(q.unmask(q.src[start:q.at]), how)))
		}
		switch {
		case c == '\\' && q.at > start && q.src[q.at-1] == ' ':
			q.at += 2
		case c != '$':
			return
		case next == '"' || next == ' ' || next == '/':
			q.Push(q.Leaf(ir.Str, q.at, "$"))
			q.at++
		default:
			q.Push(q.expansion())
		}
		start = q.at
	}
}
