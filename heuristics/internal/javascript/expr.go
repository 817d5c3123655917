package javascript

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

const (
	precOr = iota + 1
	precAnd
	precBitOr
	precBitXor
	precBitAnd
	precEqual
	precCompare
	precShift
	precSum
	precProduct
	precPower
)

func infix(kind js.TokenType) (prec int, op ir.Op) {
	switch kind {
	case js.OrToken, js.NullishToken:
		return precOr, ir.Either
	case js.AndToken:
		return precAnd, ir.Either
	case js.BitOrToken:
		return precBitOr, ir.Binary
	case js.BitXorToken:
		return precBitXor, ir.Binary
	case js.BitAndToken:
		return precBitAnd, ir.Binary
	case js.EqEqToken, js.EqEqEqToken, js.NotEqToken, js.NotEqEqToken:
		return precEqual, ir.Test
	case js.LtToken, js.LtEqToken, js.GtToken, js.GtEqToken, js.InToken, js.InstanceofToken:
		return precCompare, ir.Test
	case js.LtLtToken, js.GtGtToken, js.GtGtGtToken:
		return precShift, ir.Binary
	case js.AddToken, js.SubToken:
		return precSum, ir.Binary
	case js.MulToken, js.DivToken, js.ModToken:
		return precProduct, ir.Binary
	case js.ExpToken:
		return precPower, ir.Binary
	}
	return 0, ir.Unknown
}

func assigns(kind js.TokenType) bool {
	switch kind {
	case js.EqToken, js.AddEqToken, js.SubEqToken, js.MulEqToken, js.DivEqToken, js.ModEqToken, js.ExpEqToken,
		js.LtLtEqToken, js.GtGtEqToken, js.GtGtGtEqToken, js.BitAndEqToken, js.BitOrEqToken, js.BitXorEqToken,
		js.AndEqToken, js.OrEqToken, js.NullishEqToken:
		return true
	}
	return false
}

// exprs reads expressions joined by commas.
func (p *parser) exprs() *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	for p.Push(p.expr()); p.accept(js.CommaToken); {
		p.Push(p.expr())
	}
	return p.Reduce(m, ir.Block, pos, "")
}

func (p *parser) expr() *ir.Node {
	if !p.Enter() {
		return p.Leaf(ir.Unknown, p.tok.pos, "")
	}
	n := p.binary(precOr)
	if p.atConditional() {
		n = p.conditional(n)
	} else if assigns(p.tok.kind) {
		n = p.assignment(n)
	}
	p.Leave()
	return n
}

// atConditional tells the ? of a conditional from that of an optional parameter.
func (p *parser) atConditional() bool {
	return p.tok.kind == js.QuestionToken && !p.followedBy(":,)=")
}

func (p *parser) untilColon() *ir.Node {
	outer := p.beforeColon
	p.beforeColon = true
	n := p.expr()
	p.beforeColon = outer
	return n
}

func (p *parser) conditional(n *ir.Node) *ir.Node {
	m, pos := p.Mark(), int(n.Pos)
	var arms []*ir.Node
	for p.atConditional() {
		p.Push(n)
		p.next()
		arms = append(arms, p.untilColon())
		p.accept(js.ColonToken)
		if n = p.binary(precOr); assigns(p.tok.kind) {
			n = p.assignment(n)
		}
	}
	return p.New(ir.Block, pos, "", p.Close(m, ir.Test, pos, ""), p.Over(ir.Either, "", append(arms, n)...))
}

// assignment reads a = b = c as b = c, then a = b.
func (p *parser) assignment(n *ir.Node) *ir.Node {
	type step struct {
		target *ir.Node
		op     string
	}
	steps := make([]step, 0, 2)
	for assigns(p.tok.kind) {
		steps = append(steps, step{n, p.tok.text[:len(p.tok.text)-1]})
		p.next()
		n = p.binary(precOr)
	}
	if p.atConditional() && p.Enter() {
		n = p.conditional(n)
		p.Leave()
	}
	m := p.Mark()
	for i, s := range slices.Backward(steps) {
		switch s.op {
		case "":
		case "&&", "||", "??":
			n = p.Over(ir.Either, "", p.Again(s.target), n)
		default:
			n = p.Over(ir.Binary, s.op, p.Again(s.target), n)
		}
		n = p.Over(ir.Assign, "", s.target, n)
		// A pattern cannot be read back, so it stays inside the next assignment.
		if i == 0 || s.target.Op != ir.List && s.target.Op != ir.Dict {
			p.Push(n)
			if i > 0 {
				n = p.Again(s.target)
			}
		}
	}
	return p.Reduce(m, ir.Block, int(steps[0].target.Pos), "")
}

func (p *parser) binary(least int) *ir.Node {
	n := p.unary()
	m, links := p.Mark(), 0
	for {
		if (p.tok.kind == js.AsToken || p.isWord("satisfies")) && !p.tok.first {
			p.next()
			p.skipType()
			continue
		}
		prec, op := infix(p.tok.kind)
		if prec < least || p.atTagLine() {
			return p.End(m, n)
		}
		text := p.tok.text
		if op == ir.Either {
			text = ""
		}
		p.next()
		n = p.Operator(&links, op, text, n, p.binary(prec+1))
	}
}

func (p *parser) unary() *ir.Node {
	kind, pos, text := p.tok.kind, p.tok.pos, p.tok.text
	switch kind {
	case js.NotToken, js.TypeofToken, js.VoidToken, js.DeleteToken, js.AddToken, js.SubToken, js.BitNotToken,
		js.AwaitToken, js.IncrToken, js.DecrToken, js.EllipsisToken, js.YieldToken:
	default:
		return p.postfix(p.atom(), true)
	}
	if !p.Enter() {
		return p.Leaf(ir.Unknown, pos, "")
	}
	defer p.Leave()
	p.next()
	switch kind {
	case js.NotToken, js.TypeofToken, js.VoidToken:
		return p.New(ir.Test, pos, text, p.unary())
	case js.DeleteToken:
		return p.Over(ir.Call, "", p.Leaf(ir.Name, pos, "del"), p.unary())
	case js.AddToken, js.SubToken, js.BitNotToken:
		return p.Signed(pos, text, p.unary())
	case js.EllipsisToken:
		return p.New(ir.Spread, pos, "", p.expr())
	case js.YieldToken:
		if p.accept(js.MulToken); p.tok.first {
			return p.Leaf(ir.Return, pos, "")
		}
		return p.New(ir.Return, pos, "", p.expr())
	}
	return p.unary()
}

// postfix reads members, indexes and, if calls is set, calls.
func (p *parser) postfix(n *ir.Node, calls bool) *ir.Node {
	m, links := p.Mark(), 0
	for {
		switch k := p.tok.kind; {
		case k == js.DotToken || k == js.OptChainToken:
			if p.next(); js.IsIdentifierName(p.tok.kind) {
				n = p.Over(ir.Attr, p.tok.text, p.Link(&links, n))
				p.next()
			}
		case k == js.OpenParenToken && calls:
			n = p.call(p.Link(&links, n))
		case k == js.OpenBracketToken:
			n = p.Link(&links, n)
			keys, pos := p.Mark(), p.tok.pos
			p.bracketed(js.CloseBracketToken, p.element)
			n = p.Over(ir.Index, "", n, p.Reduce(keys, ir.Block, pos, ""))
		case k == tBacktick:
			n = p.Link(&links, n)
			parts, pos := p.Mark(), p.tok.pos
			p.pushTemplate()
			n = p.Over(ir.Call, "", n, p.Close(parts, ir.Concat, pos, ""))
		case (k == js.IncrToken || k == js.DecrToken || k == js.NotToken) && !p.tok.first:
			p.next()
		case k == js.LtToken && !p.tok.first && p.guess(p.callTypeArguments):
		default:
			return p.End(m, n)
		}
	}
}

func (p *parser) call(callee *ir.Node) *ir.Node {
	m := p.Mark()
	p.Push(callee)
	if p.tok.kind == js.OpenParenToken {
		p.bracketed(js.CloseParenToken, p.element)
	}
	return p.Close(m, ir.Call, int(callee.Pos), "")
}

func (p *parser) element() {
	before := p.tok.pos
	if n := p.expr(); p.tok.pos > before {
		p.Push(n)
	}
}

// bracketed calls item for each element up to closer. A bracket left open ends at a
// semicolon, or at a line that no comma leads to or that starts no element.
func (p *parser) bracketed(closer js.TokenType, item func()) {
	outer := p.beforeColon
	p.beforeColon = false
	p.next()
	for separated := true; ; {
		t := p.tok
		if t.kind == js.CommaToken {
			if separated && closer == js.CloseBracketToken {
				p.Push(p.Leaf(ir.Unknown, t.pos, "")) // a hole keeps the places of the others
			}
			p.next()
			separated = true
			continue
		}
		if t.kind == js.CloseParenToken || t.kind == js.CloseBracketToken || t.kind == js.CloseBraceToken ||
			t.kind == js.SemicolonToken || t.kind == tEOF || t.first && !separated {
			break
		}
		if item(); p.tok.pos == t.pos {
			if t.first {
				break
			}
			p.next()
		}
		separated = false
	}
	p.beforeColon = outer
	p.accept(closer)
}

func (p *parser) atom() *ir.Node {
	kind, pos, text := p.tok.kind, p.tok.pos, p.tok.text
	switch kind {
	case js.StringToken:
		p.next()
		return p.Unescape(pos, text, ir.JavaScript)
	case js.NumericToken:
		p.next()
		return p.Leaf(ir.Num, pos, text)
	case js.ThisToken, js.SuperToken, js.TrueToken, js.FalseToken, js.NullToken:
		p.next()
		return p.Leaf(ir.Name, pos, text)
	case js.ImportToken:
		if p.next(); p.tok.kind == js.OpenParenToken {
			text = "require"
		}
		return p.Leaf(ir.Name, pos, text)
	case js.DivToken, js.DivEqToken:
		return p.regexp()
	case js.AsyncToken:
	default:
		if js.IsIdentifier(kind) {
			p.next()
			n := p.Leaf(ir.Name, pos, text)
			if p.tok.kind == js.ArrowToken {
				return p.arrow(p.Over(ir.List, "", n))
			}
			return n
		}
	}
	if !p.Enter() {
		return p.Leaf(ir.Unknown, pos, "")
	}
	defer p.Leave()
	return p.compound()
}

// compound reads an atom that holds others.
func (p *parser) compound() *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	switch p.tok.kind {
	case js.OpenParenToken:
		return p.group(false)
	case js.OpenBracketToken:
		p.bracketed(js.CloseBracketToken, p.element)
		return p.Close(m, ir.List, pos, "")
	case js.OpenBraceToken:
		p.bracketed(js.CloseBraceToken, p.property)
		return p.Close(m, ir.Dict, pos, "")
	case tBacktick:
		p.pushTemplate()
		if parts := p.Since(m); len(parts) == 0 {
			return p.Leaf(ir.Str, pos, "")
		} else if parts[0].Op == ir.Str {
			return p.Reduce(m, ir.Concat, pos, "")
		}
		return p.Close(m, ir.Concat, pos, "")
	case js.FunctionToken:
		if n := p.function(); n != nil {
			return n
		}
	case js.ClassToken:
		return p.class()
	case js.AsyncToken:
		return p.async()
	case js.NewToken:
		if p.next(); p.tok.kind == js.DotToken {
			return p.Leaf(ir.Name, pos, "new")
		}
		return p.call(p.postfix(p.atom(), false))
	case js.LtToken:
		return p.angled()
	}
	return p.Leaf(ir.Unknown, pos, "")
}

func (p *parser) pushTemplate() {
	p.template(func(start, end int) {
		if start < end {
			p.Push(p.Unescape(start, p.src[start:end], ir.JavaScript))
		}
	}, func() bool {
		p.Push(p.exprs())
		return true
	})
}
