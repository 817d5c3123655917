package javascript

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// Token types that the lexer has no use for here stand for what it has no name for.
const (
	tEOF      = js.ErrorToken
	tJunk     = js.WhitespaceToken
	tAt       = js.CommentToken
	tBacktick = js.TemplateStartToken // only the backtick: the parser reads the rest
)

type token struct {
	kind     js.TokenType
	first    bool // no token precedes it on its line
	pos, end int
	text     string // of a string, the body
}

// next reads a token. The library's lexer reads words and operators. It is given nothing
// that it could reject, since each of its errors costs a pass over the source.
func (p *parser) next() {
	src, i := p.src, p.tok.end
	p.tok.first = i == 0
	for i < len(src) {
		switch c := src[i]; {
		case c == ' ' || c == '\t' || c == '\v' || c == '\f':
			i++
		case c == '\n' || c == '\r':
			p.tok.first = true
			i++
		case c == '/' && p.at(i+1) == '/', c == '#' && p.at(i+1) == '!', c == '<' && strings.HasPrefix(src[i:], "<!--"):
			end := lineEnd(src, i)
			p.Comment(i, end, src[i+2:end], true)
			i = end
		case c == '/' && p.at(i+1) == '*' && p.lastCommentEnd > i+1:
			end := i + 2 + strings.Index(src[i+2:], "*/")
			p.Comment(i, end+2, src[i+2:end], false)
			p.tok.first = p.tok.first || lineEnd(src[:end], i) < end
			i = end + 2
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(src[i:])
			if !unicode.IsSpace(r) && r != '\ufeff' {
				p.rareWord(i, size)
				return
			}
			p.tok.first = p.tok.first || r == '\u2028' || r == '\u2029'
			i += size
		default:
			p.scan(i, c)
			return
		}
	}
	p.emit(tEOF, len(src), len(src))
}

// seek reads the token at or after i.
func (p *parser) seek(i int) {
	p.tok.end = i
	p.next()
}

func (p *parser) emit(kind js.TokenType, start, end int) {
	p.tok.kind, p.tok.pos, p.tok.end, p.tok.text = kind, start, end, p.src[start:end]
}

// at returns the byte at i, or 0 past the end.
func (p *parser) at(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

// following returns the source after the token and the blanks that follow it on its line.
func (p *parser) following() string {
	i := p.tok.end
	for p.at(i) == ' ' || p.at(i) == '\t' {
		i++
	}
	return p.src[i:]
}

// followedBy reports whether one of chars comes next on the line.
func (p *parser) followedBy(chars string) bool {
	s := p.following()
	return s != "" && strings.IndexByte(chars, s[0]) >= 0
}

func (p *parser) wordFollows() bool {
	s := p.following()
	return s != "" && isWordByte(s[0])
}

func lineEnd(src string, i int) int {
	for ; i < len(src); i++ {
		if c := src[i]; c == '\n' || c == '\r' ||
			c == 0xE2 && (strings.HasPrefix(src[i:], "\u2028") || strings.HasPrefix(src[i:], "\u2029")) {
			break
		}
	}
	return i
}

func (p *parser) scan(i int, c byte) {
	switch {
	case lone[c] != js.ErrorToken:
		p.emit(lone[c], i, i+1)
	case c|0x20 >= 'a' && c|0x20 <= 'z' && p.plainWord(i):
	case isDigit(c) || c == '.' && isDigit(p.at(i+1)):
		p.number(i)
	case c == '"' || c == '\'':
		p.quoted(i)
	case c == '`' && i < p.lastBacktick:
		p.emit(tBacktick, i, i+1)
	case c == '@':
		p.emit(tAt, i, i+1)
	case c == '\\' || c == '#':
		p.rareWord(i, 1)
	case c == '/' && p.at(i+1) == '*', c == '-' && p.at(i+1) == '-':
		// Neither a comment that never ends nor --> is for the lexer to judge.
		p.emit(tJunk, i, i+2)
		if c == '-' {
			p.tok.kind = js.DecrToken
		}
	case c < ' ' || c == '`' || c == 0x7f:
		p.emit(tJunk, i, i+1)
	default:
		p.input.Reset()
		p.input.Move(i)
		p.input.Skip()
		kind, text := p.lexer.Next()
		p.emit(kind, i, min(i+max(len(text), 1), len(p.src)))
		if kind == js.IdentifierToken && strings.IndexByte(p.tok.text, '\\') >= 0 {
			p.tok.text = p.Unescape(i, p.tok.text, ir.JavaScript).Text
		}
	}
}

// rareWord reads a name that starts with #, an escape or a letter outside ASCII.
// If there is none, the size bytes at start are junk.
func (p *parser) rareWord(start, size int) {
	i := start
	if p.src[i] == '#' {
		i++
	}
	for braced := false; i < len(p.src); {
		r, n := utf8.DecodeRuneInString(p.src[i:])
		switch {
		case r == '\\' && p.at(i+1) == 'u':
			if braced = p.at(i+2) == '{'; braced {
				n = 3
			}
		case r == '}' && braced:
			braced = false
		case r != '$' && r != '\u200c' && r != '\u200d' && !unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.Pc):
			n = 0
		}
		if n == 0 {
			break
		}
		i += n
	}
	if i == start || p.src[start:i] == "#" {
		p.emit(tJunk, start, start+size)
		return
	}
	p.emit(js.IdentifierToken, start, i)
	p.tok.text = p.Unescape(start, p.tok.text, ir.JavaScript).Text
}

func (p *parser) number(start int) {
	i, hex, dot := start, p.at(start+1)|0x20 == 'x', false
	for ; ; i++ {
		c := p.at(i)
		if c == '.' && !dot && !hex {
			dot = true
		} else if !isWordByte(c) && (c != '+' && c != '-' || hex || p.src[i-1]|0x20 != 'e') {
			break
		}
	}
	p.emit(js.NumericToken, start, i)
}

// quoted reads a string, which ends with its line if nothing closes it.
func (p *parser) quoted(start int) {
	src, i := p.src, start+1
	for ; i < len(src) && src[i] != src[start] && src[i] != '\n'; i++ {
		if src[i] == '\\' && i+1 < len(src) {
			if i++; src[i] == '\r' && p.at(i+1) == '\n' {
				i++
			}
		}
	}
	p.emit(js.StringToken, start, i)
	p.tok.text = p.tok.text[1:]
	if p.at(i) == src[start] {
		p.tok.end++
	}
}

// regexp reads a regular expression from the slash that is the current token.
func (p *parser) regexp() *ir.Node {
	start, class := p.tok.pos, false
	for i := start + 1; start >= p.noRegexpBefore; i++ {
		switch c := p.at(i); {
		case i >= len(p.src) || c == '\n':
			p.noRegexpBefore = i
		case c == '\\' && p.at(i+1) != '\n':
			i++
		case c == '[' || c == ']':
			class = c == '['
		case c == '/' && !class:
			for i++; isWordByte(p.at(i)); {
				i++
			}
			p.seek(i)
			return p.Leaf(ir.Unknown, start, p.src[start:i])
		}
	}
	p.next()
	return p.Leaf(ir.Unknown, start, "")
}

// template reads a template literal. It calls text for each piece of text, and field with
// the first token of each ${} current. If field returns false it stops there.
func (p *parser) template(text func(start, end int), field func() bool) bool {
	start := p.tok.end
	for i := start; i <= p.lastBacktick; i++ {
		switch p.src[i] {
		case '\\':
			i++
		case '`':
			text(start, i)
			p.seek(i + 1)
			return true
		case '$':
			if p.at(i+1) != '{' {
				continue
			}
			text(start, i)
			if p.seek(i + 2); !field() {
				return false
			}
			if start = p.tok.pos; p.tok.kind == js.CloseBraceToken {
				start++
			}
			i = start - 1
		}
	}
	p.lastBacktick = -1 // all that are left are escaped
	p.seek(start)
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || isDigit(c)
}

// lone has the marks that are a token whatever follows them.
var lone = [256]js.TokenType{
	'(': js.OpenParenToken, ')': js.CloseParenToken, '[': js.OpenBracketToken, ']': js.CloseBracketToken, '{': js.OpenBraceToken, '}': js.CloseBraceToken,
	',': js.CommaToken, ';': js.SemicolonToken, ':': js.ColonToken,
}

// plainWord reads a name or keyword that is all ASCII, which spares the lexer most tokens.
func (p *parser) plainWord(start int) bool {
	end, small := start, true
	for ; end < len(p.src); end++ {
		if c := p.src[end]; c == '\\' || c >= utf8.RuneSelf {
			return false
		} else if c < 'a' || c > 'z' {
			if (c < 'A' || c > 'Z') && !isDigit(c) && c != '_' && c != '$' {
				break
			}
			small = false
		}
	}
	kind := js.IdentifierToken
	if small {
		kind = cmp.Or(js.Keywords[p.src[start:end]], kind)
	}
	p.emit(kind, start, end)
	return true
}
