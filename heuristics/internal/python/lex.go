package python

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A kind is the type of a token. That of a one-byte operator is the byte.
type kind uint8

const (
	tEOF kind = iota + utf8.RuneSelf
	tNewline
	tName
	tNumber
	tString   // only the prefix: the parser reads the body, since an f-string holds code
	tReserved // a keyword that starts a statement and has no place in an expression
	tCompare  // ==, !=, <=, >=, <, >, is
	tUpdate   // +=, -= and the like
	tShift
	tFloorDiv
	tPower
	tArrow
	tWalrus
	tEllipsis
	tAnd
	tOr
	tNot
	tIn
	tIf
	tElse
	tFor
	tAs
	tLambda
	tYield
	tJunk
)

type token struct {
	kind   kind
	first  bool // no token precedes it on its line
	pos    int
	indent int // of the line it is on
	text   string
}

// next reads a token. Outside brackets the end of a line is one.
func (p *parser) next() {
	src, i := p.src, p.pos
	p.tok.first = p.lineStart >= 0
	for ; i < len(src); i++ {
		switch c := src[i]; c {
		case ' ', '\t', '\f':
		case '\n', '\r':
			p.lineStart = i + 1
			if p.open == 0 && !p.tok.first {
				p.emit(tNewline, i, i+1)
				return
			}
			p.tok.first = true
		case '#':
			end := lineEnd(src, i)
			p.Comment(i, end, src[i+1:end], true)
			i = end - 1
		case '\\':
			if strings.HasPrefix(src[i+1:], "\r\n") {
				i += 2
			} else if c := p.at(i + 1); c == '\n' || c == '\r' {
				i++
			}
		default:
			if p.lineStart >= 0 {
				p.tok.indent, p.lineStart = width(src[p.lineStart:i]), -1
			}
			if p.scan(i, c) {
				return
			}
			i = p.pos - 1
		}
	}
	p.tok.indent = -1
	p.emit(tEOF, len(src), len(src))
}

func (p *parser) emit(k kind, start, end int) {
	p.tok.kind, p.tok.pos, p.tok.text, p.pos = k, start, p.src[start:end], end
}

// at returns the byte at i, or 0 past the end.
func (p *parser) at(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

func lineEnd(src string, i int) int {
	for i < len(src) && src[i] != '\n' && src[i] != '\r' {
		i++
	}
	return i
}

func width(indent string) (n int) {
	const tabStop = 8
	for i := range len(indent) {
		if n++; indent[i] == '\t' {
			n += (tabStop - n%tabStop) % tabStop
		}
	}
	return n
}

// scan reads the token at i. It returns false for async and await, which move no data.
func (p *parser) scan(i int, c byte) bool {
	switch {
	case isDigit(c) || c == '.' && isDigit(p.at(i+1)):
		p.emit(tNumber, i, p.numberEnd(i))
	case isWordByte(c) || c >= utf8.RuneSelf:
		p.word(i)
		return p.tok.text != "await" && p.tok.text != "async"
	case c == '"' || c == '\'':
		p.emit(tString, i, i)
	default:
		k, size := operator(c, p.at(i+1), p.at(i+2))
		p.emit(k, i, i+size)
	}
	return true
}

// numberEnd stops before a keyword, since 1if x else 2 is valid.
func (p *parser) numberEnd(i int) int {
	if c := p.at(i+1) | 0x20; p.src[i] == '0' && (c == 'x' || c == 'o' || c == 'b') {
		for i += 2; isDigit(p.at(i)) || p.at(i) == '_' || 'a' <= p.at(i)|0x20 && p.at(i)|0x20 <= 'f'; {
			i++
		}
		return i
	}
	for dot := false; ; i++ {
		switch c := p.at(i); {
		case isDigit(c) || c == '_' || c|0x20 == 'j':
		case c == '.' && !dot:
			dot = true
		case c|0x20 == 'e' && (isDigit(p.at(i+1)) || p.at(i+1) == '-' || p.at(i+1) == '+'):
			i++
		default:
			return i
		}
	}
}

func (p *parser) word(start int) {
	src, i, ascii := p.src, start, true
	for i < len(src) {
		if c := src[i]; isWordByte(c) {
			i++
			continue
		} else if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(src[i:])
		if !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Pc) {
			if i == start {
				p.emit(tJunk, i, i+size)
				return
			}
			break
		}
		i, ascii = i+size, false
	}
	text := src[start:i]
	if c := p.at(i); (c == '"' || c == '\'') && len(text) <= 2 && strings.Trim(text, "rbfutRBFUT") == "" {
		p.emit(tString, start, i)
		return
	}
	p.emit(keyword(text), start, i)
	if !ascii {
		// Python does the same, so exec in bold or full-width letters is exec.
		p.tok.text = norm.NFKC.String(text)
	}
}

func keyword(s string) kind {
	switch s {
	case "and":
		return tAnd
	case "or":
		return tOr
	case "not":
		return tNot
	case "in":
		return tIn
	case "is":
		return tCompare
	case "if":
		return tIf
	case "else":
		return tElse
	case "for":
		return tFor
	case "as":
		return tAs
	case "lambda":
		return tLambda
	case "yield":
		return tYield
	case "def", "class", "return", "import", "from", "while", "elif", "try", "except", "finally", "with",
		"raise", "assert", "del", "global", "nonlocal", "pass", "break", "continue":
		return tReserved
	}
	return tName
}

func operator(a, b, c byte) (k kind, size int) {
	k, size = kind(a), 1
	switch a {
	case '.':
		if b == '.' && c == '.' {
			return tEllipsis, 3
		}
		return k, 1
	case ':':
		if b == '=' {
			return tWalrus, 2
		}
		return k, 1
	case '=', '!':
		if b == '=' {
			return tCompare, 2
		}
		return k, 1
	case '<', '>':
		if b == '=' {
			return tCompare, 2
		} else if b != a {
			return tCompare, 1
		}
		k, size, b = tShift, 2, c
	case '*':
		if b == a {
			k, size, b = tPower, 2, c
		}
	case '/':
		if b == a {
			k, size, b = tFloorDiv, 2, c
		}
	case '-':
		if b == '>' {
			return tArrow, 2
		}
	case '+', '%', '&', '|', '^', '@':
	default:
		return k, 1
	}
	if b == '=' {
		return tUpdate, size + 1
	}
	return k, size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) }
