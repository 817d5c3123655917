package powershell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

const (
	precLogic = iota + 1
	precBits
	precCompare
	precSum
	precProduct
	precFormat
	precRange
)

// An operator lowers to op with text. For Call, text is the method called on its left side.
type operator struct {
	prec int
	op   ir.Op
	text string
}

// assignment returns nil for an attribute that runs no code.
func (p *parser) assignment() *ir.Node {
	n := p.expr()
	if n.Op == ir.Unknown && len(n.Kids) == 0 {
		return nil
	}
	p.blanks()
	switch c := p.at(p.pos); {
	case p.accept("="):
		return p.Over(ir.Assign, "", uncast(n), p.value())
	case p.accept("??="):
		return p.Over(ir.Assign, "", n, p.Over(ir.Either, "", p.Again(n), p.value()))
	case strings.IndexByte("+-*/%", c) >= 0 && p.at(p.pos+1) == '=':
		p.pos += 2
		n = uncast(n)
		return p.Over(ir.Assign, "", n, p.Over(ir.Binary, string(rune(c)), p.Again(n), p.value()))
	}
	return n
}

// uncast drops the types from a target.
func uncast(n *ir.Node) *ir.Node {
	for n.Op == ir.Call && len(n.Kids) == 2 && isType(n.Kids[0]) {
		n = n.Kids[1]
	}
	return n
}

func isType(n *ir.Node) bool { return n.Op == ir.Name && strings.HasPrefix(n.Text, "[") }

func (p *parser) expr() *ir.Node {
	n := p.binary(precLogic)
	if !p.has("? ") {
		return n
	}
	m, pos := p.Mark(), int(n.Pos)
	var arms []*ir.Node
	for p.accept("? ") {
		p.Push(n)
		arms = append(arms, p.binary(precLogic))
		p.acceptAhead(":")
		p.lines()
		n = p.binary(precLogic)
	}
	return p.New(ir.Block, pos, "", p.Close(m, ir.Test, pos, ""), p.Over(ir.Either, "", append(arms, n)...))
}

// infix returns the operator that is next and the offset after it. Its prec is 0 if there is none.
func (p *parser) infix() (o operator, end int) {
	c, size := p.char(p.pos)
	end = p.pos + size
	switch next := p.at(end); {
	case c == '-' && isLetter(next):
		word := p.src[end:p.nameEnd(end)]
		return named(strings.ToLower(word)), end + len(word)
	case next == '=':
	case c == '+' || c == '-':
		return operator{precSum, ir.Binary, string(rune(c))}, end
	case c == '*' && next != '>' || c == '/' || c == '%':
		return operator{precProduct, ir.Binary, string(rune(c))}, end
	case c == '.' && next == '.':
		return operator{precRange, ir.Binary, ".."}, end + 1
	case c == '?' && next == '?' && p.at(end+1) != '=':
		return operator{precLogic, ir.Either, ""}, end + 1
	}
	return operator{}, end
}

func named(word string) operator {
	switch word {
	case "and", "or", "xor":
		return operator{precLogic, ir.Test, word}
	case "bxor":
		return operator{precBits, ir.Binary, "^"}
	case "band":
		return operator{precBits, ir.Binary, "&"}
	case "bor":
		return operator{precBits, ir.Binary, "|"}
	case "f":
		return operator{precFormat, ir.Call, "format"}
	case "join", "replace", "split", "as":
		return operator{precCompare, ir.Call, word}
	case "ireplace", "creplace", "isplit", "csplit":
		return operator{precCompare, ir.Call, word[1:]}
	}
	return operator{precCompare, ir.Test, word}
}

func (p *parser) binary(least int) *ir.Node {
	n := p.array()
	m, links := p.Mark(), 0
	for {
		o, end := p.infix()
		if o.prec < least {
			return p.End(m, n)
		}
		p.pos = end
		p.lines()
		right := p.binary(o.prec + 1)
		switch {
		case o.op != ir.Call:
			n = p.Operator(&links, o.op, o.text, n, right)
		case o.text == "as":
			n = p.New(ir.Call, int(n.Pos), "", right, p.Link(&links, n))
		default:
			args := []*ir.Node{right}
			if right.Op == ir.List {
				args = right.Kids
			}
			n = p.Over(ir.Call, "", append([]*ir.Node{p.Over(ir.Attr, o.text, p.Link(&links, n))}, args...)...)
		}
	}
}

// array reads operands joined by commas, and the blanks after them.
func (p *parser) array() *ir.Node {
	n := p.unary()
	if p.blanks(); p.inList || !p.has(",") {
		return n
	}
	m := p.Mark()
	for p.Push(n); p.accept(","); p.blanks() {
		p.lines()
		p.Push(p.unary())
	}
	return p.Close(m, ir.List, int(n.Pos), "")
}

func (p *parser) unary() *ir.Node {
	p.blanks()
	pos, c := p.pos, p.peek()
	if strings.IndexByte("[!,+-", c) < 0 {
		n := p.postfix(p.primary())
		if !p.accept("++") {
			p.accept("--")
		}
		return n
	}
	if !p.Enter() {
		return p.Leaf(ir.Unknown, pos, "")
	}
	defer p.Leave()
	if p.accept("++") || p.accept("--") {
		return p.unary()
	}
	p.step()
	switch {
	case c == '[':
		return p.typed(pos)
	case c == '!':
		return p.New(ir.Test, pos, "not", p.unary())
	case c == ',':
		return p.New(ir.List, pos, "", p.unary())
	case c == '+' || !isLetter(p.at(p.pos)):
		return p.Signed(pos, string(rune(c)), p.unary())
	}
	switch word := p.name(); word {
	case "join":
		return p.New(ir.Call, pos, "", p.Over(ir.Attr, word, p.unary()), p.Leaf(ir.Str, pos, ""))
	case "split":
		return p.New(ir.Call, pos, "", p.Over(ir.Attr, word, p.unary()))
	default:
		return p.New(ir.Test, pos, word, p.unary())
	}
}

// typeName reads from after an opening bracket to after its match, or to the ( of an attribute.
func (p *parser) typeName() string {
	start := p.pos
	for depth := 1; depth > 0; p.pos++ {
		if c := p.at(p.pos); c == '[' {
			depth++
		} else if c == ']' {
			depth--
		} else if !isWordByte(c) && strings.IndexByte(". ,+`", c) < 0 {
			break
		}
	}
	name := strings.ToLower(strings.ReplaceAll(p.src[start:p.pos], " ", ""))
	return "[" + strings.TrimPrefix(name, "system.")
}

// typed reads what follows a bracket in front of an operand: a type, a cast or an attribute.
func (p *parser) typed(pos int) *ir.Node {
	name := p.typeName()
	if !strings.HasSuffix(name, "]") && p.has("(") {
		if n := p.attribute(); n != nil {
			return n
		}
		return p.Leaf(ir.Unknown, pos, "")
	}
	n := p.Leaf(ir.Name, pos, name)
	if p.has("::") || p.has(".") {
		return p.postfix(n)
	}
	p.blanks()
	negative := p.has("-") && (isDigit(p.at(p.pos+1)) || strings.EqualFold(p.keywordAt(p.pos+1), "join"))
	if c := p.peek(); negative || p.atExpression() && c != '-' && c != '+' && c != ',' {
		return p.Over(ir.Call, "", n, p.unary())
	}
	return n
}

// attribute reads the arguments of one, and returns them only if they run code.
func (p *parser) attribute() *ir.Node {
	m, pos, calls := p.Mark(), p.pos, p.calls
	p.pos++
	p.list(func() {
		if !p.atExpression() {
			p.name()
			if !p.acceptAhead("=") {
				return
			}
		}
		p.Push(p.expr())
	})
	p.acceptAhead("]")
	if n := p.Close(m, ir.Unknown, pos, ""); p.calls > calls {
		return n
	}
	return nil
}

// list calls item for each element up to a closing parenthesis, or to where no comma follows one.
func (p *parser) list(item func()) {
	outer := p.inList
	p.inList = true
	for !p.acceptAhead(")") {
		p.lines()
		if item(); !p.acceptAhead(",") {
			p.acceptAhead(")")
			break
		}
	}
	p.inList = outer
}
