package powershell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// chain reads pipelines joined by && and ||. It returns nil if there is none.
func (p *parser) chain() *ir.Node {
	m, pos := p.Mark(), p.pos
	for p.Push(p.pipeline()); p.accept("&&") || p.accept("||"); {
		p.lines()
		p.Push(p.pipeline())
	}
	if p.Mark() == m {
		return nil
	}
	n := p.Reduce(m, ir.Branch, pos, "")
	if p.accept("&") {
		return p.Over(ir.Background, "", n)
	}
	return n
}

func (p *parser) pipeline() *ir.Node {
	m, pos := p.Mark(), p.pos
	for {
		p.Push(p.stage())
		if p.blanks(); p.has("||") || !p.acceptAhead("|") {
			break
		}
		p.lines()
	}
	if p.Mark() == m {
		return nil
	}
	return p.Reduce(m, ir.Pipe, pos, "")
}

func (p *parser) stage() *ir.Node {
	switch {
	case p.has("&") && !p.has("&&"):
		return p.command()
	case p.atCommandEnd():
		return nil
	case !p.atExpression():
		return p.command()
	}
	m, pos := p.Mark(), p.pos
	n := p.assignment()
	if n == nil || p.pos == pos {
		return nil
	}
	p.Push(n)
	for p.blanks(); p.redirect(); {
		p.blanks()
	}
	return p.Reduce(m, ir.Redirected, pos, "")
}

func (p *parser) atCommandEnd() bool {
	return p.done() || strings.IndexByte("\r\n;|&)}", p.src[p.pos]) >= 0
}

func (p *parser) atExpression() bool {
	switch c := p.peek(); c {
	case '$', '(', '@', '[', '{', '\'', '"', '-', '+', '!', ',':
		return true
	default:
		return p.numberEnd() > p.pos
	}
}

func (p *parser) command() *ir.Node {
	m, pos := p.Mark(), p.pos
	p.calls++
	if !p.accept("&") && p.has(".") && strings.IndexByte(" \t($'\"{", p.at(pos+1)) >= 0 {
		p.pos++
		p.Push(p.Leaf(ir.Str, pos, "."))
	}
	var redirects []*ir.Node
	for p.blanks(); !p.atCommandEnd(); p.blanks() {
		if top := p.Mark(); p.redirect() {
			redirects = append(redirects, p.Since(top)...)
			p.Drop(top)
		} else if !p.parameter() {
			p.Push(p.arguments())
		}
	}
	for _, r := range redirects {
		p.Push(r)
	}
	return p.Close(m, ir.Command, pos, "")
}

// redirect reads a redirection if one is next, and pushes it unless it only merges streams.
func (p *parser) redirect() bool {
	pos, stream := p.pos, p.at(p.pos)
	if (isDigit(stream) || stream == '*') && p.at(pos+1) == '>' {
		p.pos++
	}
	if !p.accept(">") {
		return false
	}
	if p.accept("&1") || p.accept("&2") {
		return true
	}
	op := ">"
	if p.accept(">") {
		op = ">>"
	}
	if stream == '2' {
		op = "2" + op
	}
	if p.blanks(); !p.atCommandEnd() {
		p.Push(p.New(ir.Redirect, pos, op, p.argument()))
	}
	return true
}

// parameter pushes the -Name of a -Name:value, if that is next.
func (p *parser) parameter() bool {
	c, size := p.char(p.pos)
	if c != '-' || !isLetter(p.at(p.pos+size)) {
		return false
	}
	end := p.nameEnd(p.pos + size)
	if p.at(end) != ':' {
		return false
	}
	p.Push(p.Leaf(ir.Str, p.pos, "-"+p.src[p.pos+size:end]))
	p.pos = end + 1
	return true
}

// arguments reads an argument, or a List of them joined by commas.
func (p *parser) arguments() *ir.Node {
	m, pos := p.Mark(), p.pos
	p.Push(p.argument())
	for p.blanks(); p.accept(","); p.blanks() {
		if p.lines(); !p.atCommandEnd() {
			p.Push(p.argument())
		}
	}
	return p.Reduce(m, ir.List, pos, "")
}

// argument consumes at least one character.
func (p *parser) argument() *ir.Node {
	m, pos := p.Mark(), p.pos
	switch c := p.peek(); {
	case c == '(' || c == '{' || c == '"' || c == '\'' || c == '@' && strings.IndexByte("({\"'", p.at(pos+1)) >= 0:
		p.Push(p.postfix(p.primary()))
	case c == '@' && isWordByte(p.at(pos+1)):
		p.Push(p.New(ir.Spread, pos, "", p.variable()))
	case p.atVariable(pos) || p.has("$("):
		p.Push(p.postfix(p.primary()))
		if !p.has(">") {
			p.pushWord()
		}
	default:
		p.Push(p.word())
	}
	if p.pos == pos {
		p.step()
	}
	return p.Reduce(m, ir.Concat, pos, "")
}

// word reads a bare word, in which quotes and variables still count.
func (p *parser) word() *ir.Node {
	m, pos := p.Mark(), p.pos
	if c, size := p.char(pos); c == '-' && size > 1 {
		p.Push(p.Leaf(ir.Str, pos, "-"))
		p.pos += size
	}
	broken := p.pushWord()
	n := p.joined(m, pos)
	if n.Op == ir.Str && broken && !strings.HasPrefix(n.Text, "-") && !strings.ContainsAny(n.Text, " \t\r\n=:") {
		p.Flag(n, ir.SplitWords)
	}
	return n
}

// pushWord pushes the parts of a bare word, and reports whether quoting broke up its letters.
func (p *parser) pushWord() (broken bool) {
	begin, start := p.pos, p.pos
	for ; ; start = p.pos {
		for c := p.at(p.pos); isWordByte(c) || c == '-' || c == '.' || c == '\\' || c == '/'; c = p.at(p.pos) {
			p.pos++
		}
		c, size := p.char(p.pos)
		if c == '$' && !p.atVariable(p.pos) && !p.has("$(") || !p.done() && strings.IndexByte(" \t\r\n;|&(){},`'\"$", c) < 0 {
			p.pos += size
			c = 'a'
		}
		if p.pos > start {
			p.Push(p.Leaf(ir.Str, start, p.src[start:p.pos]))
		}
		afterLetter := p.pos > begin && isLetter(p.src[p.pos-1])
		switch next := p.at(p.pos + 1); {
		case c == 'a':
		case c == '$':
			p.Push(p.primary())
		case c == '\'' || c == '"':
			broken = broken || afterLetter
			p.Push(p.primary())
		case c == '`' && !isNewline(next) && p.pos+1 < len(p.src):
			// A backtick at the start is more often Markdown than a disguise.
			broken = broken || p.pos > begin && (isWordByte(next) || next == '-')
			p.pos++
			start = p.pos
			p.step()
			p.Push(p.Leaf(ir.Str, start, p.src[start:p.pos]))
		default:
			return broken
		}
	}
}
