package ir

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The Text of the Unknown kid of a Str whose spelling hides it.
const (
	Escapes    = "escapes"     // mostly printable ASCII, written as numeric escapes
	SplitWords = "split words" // letters broken up by quoting that does nothing
)

// A Dialect is a family of backslash escapes.
type Dialect uint8

// The dialects differ in \x, \u, \a, \e and in what an unknown escape means.
const (
	PythonText Dialect = iota
	PythonBytes
	JavaScript
	Bash
)

// Unescape returns the Str that the body of a quoted literal stands for.
func (b *Builder) Unescape(pos int, s string, d Dialect) *Node {
	i := strings.IndexByte(s, '\\')
	if i < 0 {
		return b.Leaf(Str, pos, s)
	}
	out := make([]byte, 0, len(s))
	printable, other := 0, 0
	for ; i >= 0 && i+1 < len(s); i = strings.IndexByte(s, '\\') {
		out, s = append(out, s[:i]...), s[i+1:]
		r, size := numericEscape(s, d)
		if size == 0 {
			out, s = letterEscape(out, s, d)
			continue
		}
		if ' ' <= r && r <= '~' {
			printable++
		} else {
			other++
		}
		if s[0] != 'u' && s[0] != 'U' && (d == PythonBytes || d == Bash) {
			out = append(out, byte(r&0xff))
		} else {
			out = utf8.AppendRune(out, r)
		}
		s = s[size:]
	}
	n := b.Leaf(Str, pos, string(append(out, s...)))
	// Binary data has printable bytes too, but among many that are not.
	if printable >= 3 && 2*printable > len(n.Text) && printable > 4*other {
		b.Flag(n, Escapes)
	}
	return n
}

// numericEscape decodes the escape that s starts with, after its backslash. The size is 0 if it is not numeric.
func numericEscape(s string, d Dialect) (r rune, size int) {
	width := 0
	switch c := s[0]; {
	case '0' <= c && c <= '7':
		return digits(s, 8, 3)
	case c == 'x':
		width = 2
	case d == JavaScript && strings.HasPrefix(s, "u{"):
		if r, size = digits(s[2:], 16, len(s)); size > 0 && strings.HasPrefix(s[2+size:], "}") {
			return r, size + 3
		}
	case c == 'u' && d != PythonBytes:
		width = 4
	case c == 'U' && (d == PythonText || d == Bash):
		width = 8
	}
	if r, size = digits(s[1:], 16, width); size == 0 || size < width && d != Bash {
		return 0, 0
	}
	size++
	if utf16.IsSurrogate(r) && strings.HasPrefix(s[size:], `\u`) {
		low, n := digits(s[size+2:], 16, 4)
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, size + 2 + n
		}
	}
	return r, size
}

func digits(s string, base rune, most int) (r rune, size int) {
	for ; size < min(most, len(s)); size++ {
		v := base
		switch c := rune(s[size]); {
		case '0' <= c && c <= '9':
			v = c - '0'
		case 'a' <= c|0x20 && c|0x20 <= 'f':
			v = c | 0x20 - 'a' + 10
		}
		if v >= base {
			break
		}
		r = min(r*base+v, utf8.MaxRune+1)
	}
	return r, size
}

func letterEscape(out []byte, s string, d Dialect) ([]byte, string) {
	const letters, values = "ntrbfv\\'\"", "\n\t\r\b\f\v\\'\""
	switch c, i := s[0], strings.IndexByte(letters, s[0]); {
	case i >= 0:
		out = append(out, values[i])
	case c == '\n':
	case strings.HasPrefix(s, "\r\n"):
		return out, s[2:]
	case d == JavaScript:
		out = append(out, c)
	case c == 'a':
		out = append(out, '\a')
	case c|0x20 == 'e' && d == Bash:
		out = append(out, 0x1b)
	default:
		out = append(out, '\\', c)
	}
	return out, s[1:]
}
