package powershell

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// What a character means depends on whether a command or an expression is being read, so
// there are no tokens: the parser works on the source with these helpers.

// PowerShell takes typographic quotes and dashes for the plain ones.
const (
	singleQuotes = "'‘’‚‛"
	doubleQuotes = "\"“”„"
	dashes       = "–—―"
)

// at returns the byte at i, or 0 past the end.
func (p *parser) at(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

// char returns the character at i and its size, with quotes, dashes and blanks made plain.
// Other characters outside ASCII are utf8.RuneSelf.
func (p *parser) char(i int) (c byte, size int) {
	if c = p.at(i); c < utf8.RuneSelf {
		return c, 1
	}
	r, size := utf8.DecodeRuneInString(p.src[i:])
	switch {
	case strings.ContainsRune(singleQuotes, r):
		return '\'', size
	case strings.ContainsRune(doubleQuotes, r):
		return '"', size
	case strings.ContainsRune(dashes, r):
		return '-', size
	case unicode.IsSpace(r) || r == '\ufeff':
		return ' ', size
	}
	return utf8.RuneSelf, size
}

func (p *parser) peek() byte {
	c, _ := p.char(p.pos)
	return c
}

func (p *parser) done() bool { return p.pos >= len(p.src) }

// step passes one character.
func (p *parser) step() {
	_, size := p.char(p.pos)
	p.pos = min(p.pos+size, len(p.src))
}

func (p *parser) has(s string) bool { return strings.HasPrefix(p.src[p.pos:], s) }

func (p *parser) accept(s string) bool {
	if !p.has(s) {
		return false
	}
	p.pos += len(s)
	return true
}

// blanks passes blanks, comments and continuations, up to the end of the line.
func (p *parser) blanks() {
	for {
		switch c, size := p.char(p.pos); {
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			p.pos += size
		case c == '`' && (p.accept("`\r\n") || p.accept("`\n") || p.accept("`\r") || p.accept("` ")):
		case c == '#':
			end := p.lineEnd(p.pos)
			p.Comment(p.pos, end, p.src[p.pos+1:end], true)
			p.pos = end
		case c == '<' && p.at(p.pos+1) == '#' && p.lastCommentEnd > p.pos+1:
			end := p.pos + 2 + strings.Index(p.src[p.pos+2:], "#>")
			p.Comment(p.pos, end+2, p.src[p.pos+2:end], false)
			p.pos = end + 2
		default:
			return
		}
	}
}

// lines is blanks, across lines.
func (p *parser) lines() {
	for p.blanks(); isNewline(p.at(p.pos)); p.blanks() {
		p.pos++
	}
}

// ahead returns the offset that lines would move to. It remembers the answer, since every
// enclosing statement asks again.
func (p *parser) ahead() int {
	if start := p.pos; start < p.gapStart || start > p.gapEnd {
		p.lines()
		p.gapStart, p.gapEnd, p.pos = start, p.pos, start
	}
	return p.gapEnd
}

// acceptAhead passes s and the lines before it, if s is next.
func (p *parser) acceptAhead(s string) bool {
	i := p.ahead()
	if !strings.HasPrefix(p.src[i:], s) {
		return false
	}
	p.pos = i + len(s)
	return true
}

// acceptKeyword is acceptAhead for a whole word in any case.
func (p *parser) acceptKeyword(word string) bool {
	i := p.ahead()
	if !strings.EqualFold(p.keywordAt(i), word) {
		return false
	}
	p.pos = i + len(word)
	return true
}

// keywordAt returns the word at i, if it ends as a keyword does.
func (p *parser) keywordAt(i int) string {
	end := p.nameEnd(i)
	if c, _ := p.char(end); end < len(p.src) && strings.IndexByte(" \t\r\n({[;})", c) < 0 {
		return ""
	}
	return p.src[i:end]
}

func (p *parser) nameEnd(i int) int {
	for {
		if c := p.at(i); isWordByte(c) {
			i++
			continue
		} else if c < utf8.RuneSelf {
			return i
		}
		r, size := utf8.DecodeRuneInString(p.src[i:])
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
		i += size
	}
}

func (p *parser) name() string {
	start := p.pos
	p.pos = p.nameEnd(start)
	return strings.ToLower(p.src[start:p.pos])
}

func (p *parser) lineEnd(i int) int {
	for i < len(p.src) && !isNewline(p.src[i]) {
		i++
	}
	return i
}

// prompt passes the PS> or PS C:\dir> of a pasted session.
func (p *parser) prompt() {
	const longest = 80
	if p.accept("PS>") || p.accept("$ ") || !p.has("PS ") || p.at(p.pos+4) != ':' {
		return
	}
	line := p.src[p.pos:min(len(p.src), p.pos+longest)]
	if i := strings.IndexAny(line, ">\r\n;|(&"); i >= 0 && line[i] == '>' {
		p.pos += i + 1
	}
}

func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }
