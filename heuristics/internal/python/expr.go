package python

import "github.com/skillvet/skillvet/heuristics/internal/ir"

const (
	precOr = iota + 1
	precAnd
	precCompare
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precProduct
	precPower
)

func infix(k kind) (prec int, op ir.Op) {
	switch k {
	case tOr:
		return precOr, ir.Either
	case tAnd:
		return precAnd, ir.Either
	case tCompare, tIn, tNot:
		return precCompare, ir.Test
	case '|':
		return precBitOr, ir.Binary
	case '^':
		return precBitXor, ir.Binary
	case '&':
		return precBitAnd, ir.Binary
	case tShift:
		return precShift, ir.Binary
	case '+', '-':
		return precSum, ir.Binary
	case '*', '/', '%', '@', tFloorDiv:
		return precProduct, ir.Binary
	case tPower:
		return precPower, ir.Binary
	}
	return 0, ir.Unknown
}

func (p *parser) atOperand() bool {
	switch p.tok.kind {
	case tName, tNumber, tString, tEllipsis, tNot, tLambda, tYield, tPower, '(', '[', '{', '-', '+', '~', '*':
		return true
	}
	return false
}

// exprs reads an expression, or a tuple without parentheses.
func (p *parser) exprs() *ir.Node { return p.tuple(p.expr(), p.expr) }

// targets reads what stands between for and in.
func (p *parser) targets() *ir.Node {
	one := func() *ir.Node { return p.binary(precBitOr) }
	return p.tuple(one(), one)
}

func (p *parser) tuple(first *ir.Node, one func() *ir.Node) *ir.Node {
	if p.tok.kind != ',' {
		return first
	}
	m := p.Mark()
	p.Push(first)
	for p.accept(',') && p.atOperand() {
		p.Push(one())
	}
	return p.Close(m, ir.List, int(first.Pos), "")
}

func (p *parser) expr() *ir.Node {
	n := p.binary(precOr)
	if p.tok.kind == tWalrus && p.open != p.field {
		p.next()
		return p.Over(ir.Assign, "", n, p.nested())
	}
	if p.tok.kind != tIf {
		return n
	}
	m, arms := p.Mark(), []*ir.Node{n}
	for p.accept(tIf) {
		p.Push(p.binary(precOr))
		if !p.accept(tElse) {
			break
		}
		arms = append(arms, p.binary(precOr))
	}
	return p.New(ir.Block, int(n.Pos), "", p.Close(m, ir.Test, int(n.Pos), ""), p.Over(ir.Either, "", arms...))
}

// nested is expr where the recursion does not pass through unary, which bounds it.
func (p *parser) nested() *ir.Node {
	if !p.Enter() {
		return p.Leaf(ir.Unknown, p.tok.pos, "")
	}
	defer p.Leave()
	return p.expr()
}

func (p *parser) binary(least int) *ir.Node {
	n := p.unary()
	m, links := p.Mark(), 0
	for {
		prec, op := infix(p.tok.kind)
		if prec < least {
			return p.End(m, n)
		}
		text := p.tok.text
		p.next()
		switch {
		case op == ir.Either:
			text = ""
		case text == "not" && p.accept(tIn):
			text = "not in"
		case text == "is" && p.accept(tNot):
			text = "is not"
		}
		n = p.Operator(&links, op, text, n, p.binary(prec+1))
	}
}

func (p *parser) unary() *ir.Node {
	t := p.tok
	if !p.Enter() {
		return p.Leaf(ir.Unknown, t.pos, "")
	}
	var n *ir.Node
	switch t.kind {
	case tNot:
		p.next()
		n = p.New(ir.Test, t.pos, "not", p.binary(precCompare))
	case '*', tPower:
		p.next()
		n = p.New(ir.Spread, t.pos, "", p.binary(precOr))
	case '-', '+', '~':
		p.next()
		n = p.Signed(t.pos, t.text, p.unary())
	case tLambda:
		n = p.lambda()
	case tYield:
		if p.next(); p.isReserved("from") {
			p.next()
		}
		n = p.result(t.pos)
	default:
		n = p.postfix(p.atom())
	}
	p.Leave()
	return n
}

func (p *parser) lambda() *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	p.next()
	for p.parameter(false); p.accept(','); {
		p.parameter(false)
	}
	params := p.Close(m, ir.List, pos, "")
	p.accept(':')
	return p.New(ir.Func, pos, "", params, p.Over(ir.Return, "", p.expr()))
}

func (p *parser) postfix(n *ir.Node) *ir.Node {
	m, links := p.Mark(), 0
	for {
		switch p.tok.kind {
		case '.':
			if p.next(); p.tok.kind == tName {
				n = p.Over(ir.Attr, p.tok.text, p.Link(&links, n))
				p.next()
			}
		case '(':
			n = p.Link(&links, n)
			args := p.Mark()
			p.Push(n)
			p.bracketed(')', p.argument)
			p.calls++
			n = p.Close(args, ir.Call, int(n.Pos), "")
		case '[':
			n = p.subscript(p.Link(&links, n))
		default:
			return p.End(m, n)
		}
	}
}

// bracketed calls item for each element up to closer, and reports whether there was a comma.
// A bracket left open ends at a statement keyword, or at a line that no comma leads to.
func (p *parser) bracketed(closer kind, item func()) (comma bool) {
	p.open++
	p.next()
	for separated := true; ; {
		k := p.tok.kind
		if k == ')' || k == ']' || k == '}' || k == tEOF ||
			p.tok.first && (k == tReserved || k == tFor || k == tIf || !separated && k != ',') {
			break
		}
		if p.accept(',') {
			comma, separated = true, true
			continue
		}
		before := p.tok.pos
		if item(); p.tok.pos == before {
			p.skip()
		}
		separated = false
	}
	p.open--
	p.accept(closer)
	return comma
}

func (p *parser) argument() {
	if !p.atOperand() {
		return
	}
	n := p.expr()
	if n.Op == ir.Name && p.accept('=') {
		n = p.New(ir.Keyword, int(n.Pos), n.Text, p.expr())
	}
	p.Push(p.comprehension(p.aliased(n)))
}

func (p *parser) subscript(x *ir.Node) *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	var slice *ir.Node
	p.bracketed(']', func() {
		var bounds [3]*ir.Node
		if p.atOperand() {
			bounds[0] = p.comprehension(p.expr())
		}
		if p.tok.kind != ':' {
			p.Push(bounds[0])
			return
		}
		for i := 1; i < len(bounds) && p.accept(':'); i++ {
			if p.atOperand() {
				bounds[i] = p.expr()
			}
		}
		slice = p.New(ir.Slice, pos, "", p.Leaf(ir.Unknown, pos, ""), bounds[0], bounds[1], bounds[2])
		p.Push(slice)
	})
	key := p.Reduce(m, ir.List, pos, "")
	if key == slice {
		slice.Kids[0], slice.Pos = x, x.Pos
		return slice
	}
	return p.Over(ir.Index, "", x, key)
}

func (p *parser) atom() *ir.Node {
	t, m := p.tok, p.Mark()
	switch t.kind {
	case tName:
		p.next()
		return p.Leaf(ir.Name, t.pos, t.text)
	case tNumber:
		p.next()
		return p.Leaf(ir.Num, t.pos, t.text)
	case tString:
		return p.strings()
	case '(':
		if !p.bracketed(')', p.argument) {
			return p.Reduce(m, ir.List, t.pos, "")
		}
		return p.Close(m, ir.List, t.pos, "")
	case '[':
		p.bracketed(']', p.argument)
		return p.collection(m, ir.List, t.pos)
	case '{':
		p.bracketed('}', p.entry)
		op := ir.Dict
		for _, k := range p.Since(m) {
			if k.Op != ir.Pair && k.Op != ir.Spread {
				op = ir.List
			}
		}
		return p.collection(m, op, t.pos)
	case tEllipsis:
		p.next()
	}
	return p.Leaf(ir.Unknown, t.pos, "")
}

// collection closes a display, which is the comprehension in it if that has no brackets of its own.
func (p *parser) collection(mark int, op ir.Op, pos int) *ir.Node {
	if kids := p.Since(mark); len(kids) == 1 && kids[0] == p.bare && p.bareOpen == p.open+1 {
		return p.Reduce(mark, op, pos, "")
	}
	return p.Close(mark, op, pos, "")
}

func (p *parser) entry() {
	if !p.atOperand() {
		return
	}
	n := p.expr()
	if p.accept(':') {
		n = p.Over(ir.Pair, "", n, p.expr())
	}
	p.Push(p.comprehension(n))
}

// comprehension returns element under the for clauses that follow it, if any do.
func (p *parser) comprehension(element *ir.Node) *ir.Node {
	if p.tok.kind != tFor {
		return element
	}
	n := p.Over(ir.Collect, "", element)
	hole := &n.Kids[0]
	for pos := p.tok.pos; p.accept(tFor); pos = p.tok.pos {
		target := p.targets()
		p.accept(tIn)
		*hole = p.New(ir.Loop, pos, "", target, p.binary(precOr), element)
		hole = &(*hole).Kids[2]
		if m := p.Mark(); p.tok.kind == tIf {
			for p.accept(tIf) {
				p.Push(p.binary(precOr))
			}
			*hole = p.Over(ir.Block, "", p.Close(m, ir.Test, pos, ""), element)
			hole = &(*hole).Kids[1]
		}
	}
	p.bare, p.bareOpen = n, p.open
	return n
}
