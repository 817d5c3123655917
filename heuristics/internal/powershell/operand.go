package powershell

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

func (p *parser) postfix(n *ir.Node) *ir.Node {
	m, links := p.Mark(), 0
	for p.Enter() {
		var next *ir.Node
		if p.accept("[") || p.accept("?[") {
			next = p.index(p.Link(&links, n))
		} else if p.atMember() {
			next = p.member(p.Link(&links, n))
		}
		if p.Leave(); next == nil {
			break
		}
		n = next
	}
	return p.End(m, n)
}

func (p *parser) index(n *ir.Node) *ir.Node {
	outer := p.inList
	p.inList = false
	p.lines()
	key := p.expr()
	p.inList = outer
	p.acceptAhead("]")
	return p.Over(ir.Index, "", n, key)
}

// atMember passes a dot or a double colon, if a member follows it.
func (p *parser) atMember() bool {
	start := p.pos
	if !p.accept(".") && !p.accept("::") && !p.accept("?.") {
		return false
	}
	// A method may be on the next line. A command there has no parenthesis against its name.
	if i := p.ahead(); isWordByte(p.at(i)) && p.at(p.nameEnd(i)) == '(' {
		p.pos = i
	}
	if c := p.peek(); isWordByte(c) || c == '$' || c == '(' || c == '"' || c == '\'' {
		return true
	}
	p.pos = start
	return false
}

func (p *parser) member(n *ir.Node) *ir.Node {
	if isWordByte(p.at(p.pos)) {
		n = p.Over(ir.Attr, p.name(), n)
	} else if key := p.primary(); key.Op == ir.Str {
		n = p.Over(ir.Attr, strings.ToLower(key.Text), n)
	} else {
		n = p.Over(ir.Index, "", n, key)
	}
	m := p.Mark()
	p.Push(n)
	switch {
	case p.accept("("):
		p.list(func() { p.Push(p.expr()) })
	case p.has("{") && (n.Text == "foreach" || n.Text == "where"):
		p.Push(p.primary())
	default:
		p.Drop(m)
		return n
	}
	p.calls++
	return p.Close(m, ir.Call, int(n.Pos), "")
}

// numberEnd returns the offset after the number that is next. A command such as 7z is none.
func (p *parser) numberEnd() int {
	i := p.pos
	for isDigit(p.at(i)) || p.at(i) == '.' && isDigit(p.at(i+1)) {
		i++
	}
	if i == p.pos {
		return i
	}
	end := p.nameEnd(i)
	switch suffix := strings.ToLower(p.src[i:end]); suffix {
	case "", "kb", "mb", "gb", "tb", "pb", "l", "d", "u", "ul":
	default:
		if suffix[0] != 'x' && suffix[0] != 'b' && suffix[0] != 'e' || strings.Trim(suffix[1:], "0123456789abcdefl") != "" {
			return p.pos
		}
	}
	return end
}

func (p *parser) primary() *ir.Node {
	pos := p.pos
	if p.atVariable(pos) {
		return p.variable()
	}
	if !p.Enter() {
		p.step()
		return p.Leaf(ir.Unknown, pos, "")
	}
	defer p.Leave()
	switch c := p.peek(); {
	case c == '\'' || c == '"':
		return p.quoted()
	case p.accept("(") || p.accept("$("):
		m := p.Mark()
		p.statements()
		p.accept(")")
		runs := slices.ContainsFunc(p.Since(m), isCommand)
		n := p.Reduce(m, ir.Block, pos, "")
		if runs {
			return p.New(ir.Capture, pos, "", n)
		}
		return n
	case p.accept("@("):
		return p.arrayLiteral(pos)
	case p.accept("@{"):
		return p.hashtable(pos)
	case p.has("@'") || p.has(`@"`):
		if n := p.hereString(); n != nil {
			return n
		}
		p.pos++
		return p.quoted()
	case c == '{':
		outer := p.params
		p.params = nil
		body := p.block()
		p.params = outer
		return p.New(ir.Func, pos, "", p.Leaf(ir.List, pos, ""), body)
	}
	if p.pos = p.numberEnd(); p.pos > pos {
		return p.Leaf(ir.Num, pos, p.src[pos:p.pos])
	}
	return p.Leaf(ir.Unknown, pos, "")
}

func (p *parser) arrayLiteral(pos int) *ir.Node {
	m := p.Mark()
	p.statements()
	p.accept(")")
	items := p.Since(m)
	if len(items) == 1 && items[0].Op == ir.List {
		return p.Reduce(m, ir.List, pos, "")
	}
	for i, n := range items {
		items[i] = p.output(n)
	}
	return p.Close(m, ir.List, pos, "")
}

func (p *parser) hashtable(pos int) *ir.Node {
	m, outer := p.Mark(), p.inList
	p.inList = false
	for p.lines(); !p.done() && !p.accept("}"); p.lines() {
		if p.accept(";") {
			continue
		}
		start := p.pos
		for c := p.at(p.pos); isWordByte(c) || c == '-' || c == '.'; c = p.at(p.pos) {
			p.pos++
		}
		key := p.Leaf(ir.Str, start, p.src[start:p.pos])
		if p.pos == start {
			key = p.unary()
		}
		if p.acceptAhead("=") {
			p.Push(p.Over(ir.Pair, "", key, p.value()))
			continue
		}
		// The table was left open. A bare word is read again, as a command.
		if key.Op == ir.Str && int(key.Pos) == start && isWordByte(p.at(start)) {
			p.pos = start
		} else {
			p.Push(p.Over(ir.Spread, "", key))
		}
		break
	}
	p.inList = outer
	return p.Close(m, ir.Dict, pos, "")
}
