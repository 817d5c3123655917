package javascript

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// parenthesized reads a List of expressions or parameters, which look alike until the
// token after them. It reports whether they can only be parameters.
func (p *parser) parenthesized() (items *ir.Node, typed bool) {
	m, pos := p.Mark(), p.tok.pos
	p.bracketed(js.CloseParenToken, func() {
		before, extra := p.tok.pos, p.Mark()
		p.decorators()
		for p.atName() && isModifier(p.tok.text) && p.tok.kind != js.AsyncToken && p.wordFollows() && !p.operatorFollows() {
			p.next()
		}
		n := p.expr()
		if p.accept(js.QuestionToken) || p.tok.kind == js.ColonToken {
			typed = true
			if p.annotation(); p.accept(js.EqToken) {
				n = p.Over(ir.Assign, "", n, p.expr())
			}
		}
		// Decorators run when a default would.
		if p.Mark() > extra {
			if n.Op == ir.Assign {
				p.Push(n.Kids[1])
				n = n.Kids[0]
			}
			n = p.Over(ir.Assign, "", n, p.Close(extra, ir.Block, before, ""))
		}
		if p.tok.pos > before && (n.Op != ir.Name || n.Text != "this" || !typed) {
			p.Push(n)
		}
	})
	items = p.Close(m, ir.List, pos, "")
	return items, typed || len(items.Kids) == 0
}

// group reads an expression in parentheses, or an arrow function.
func (p *parser) group(async bool) *ir.Node {
	items, typed := p.parenthesized()
	if p.tok.kind == js.ColonToken && (typed || async || !p.beforeColon) {
		p.guess(func() bool { return p.annotation() && p.tok.kind == js.ArrowToken })
	}
	switch {
	case p.tok.kind == js.ArrowToken:
		return p.arrow(items)
	case async:
		return p.Over(ir.Call, "", append([]*ir.Node{p.Leaf(ir.Name, int(items.Pos), "async")}, items.Kids...)...)
	case len(items.Kids) == 1:
		return items.Kids[0]
	}
	items.Op = ir.Block
	return items
}

func (p *parser) async() *ir.Node {
	pos := p.tok.pos
	if p.next(); p.tok.kind == js.LtToken {
		p.guess(p.callTypeArguments)
	}
	switch {
	case p.tok.kind == js.OpenParenToken:
		return p.group(true)
	case !p.tok.first && (p.tok.kind == js.FunctionToken || p.atName()):
		return p.atom()
	}
	return p.Leaf(ir.Name, pos, "async")
}

func (p *parser) arrow(params *ir.Node) *ir.Node {
	p.next()
	if p.tok.kind == js.OpenBraceToken {
		return p.bind(int(params.Pos), "", params, p.block())
	}
	return p.bind(int(params.Pos), "", params, p.Over(ir.Return, "", p.expr()))
}

// bind makes a Func. The defaults inside patterns are assigned before its body.
func (p *parser) bind(pos int, name string, params, body *ir.Node) *ir.Node {
	m := p.Mark()
	for i, k := range params.Kids {
		if k.Op == ir.Assign && k.Kids[0].Op == ir.Name {
			params.Kids[i] = p.New(ir.Keyword, int(k.Pos), k.Kids[0].Text, k.Kids[1])
		} else {
			params.Kids[i] = p.pattern(k)
		}
	}
	return p.New(ir.Func, pos, name, params, p.End(m, body))
}

// function returns nil for a declaration without a body.
func (p *parser) function() *ir.Node {
	pos, name := p.tok.pos, ""
	p.next()
	if p.accept(js.MulToken); p.atName() {
		name = p.tok.text
		p.next()
	}
	return p.method(pos, name)
}

// method reads what follows the name of a function. It returns nil if there is no body.
func (p *parser) method(pos int, name string) *ir.Node {
	if p.tok.kind == js.LtToken {
		p.typeArguments()
	}
	if p.tok.kind != js.OpenParenToken {
		return nil
	}
	params, _ := p.parenthesized()
	if p.annotation(); p.tok.kind != js.OpenBraceToken {
		return nil
	}
	return p.bind(pos, name, params, p.block())
}

func (p *parser) decorators() {
	for p.accept(tAt) {
		p.Push(p.postfix(p.atom(), true))
	}
}

func isModifier(word string) bool {
	switch word {
	case "public", "private", "protected", "readonly", "override", "static", "abstract", "declare", "accessor", "async":
		return true
	}
	return false
}

// key reads the name of a property or member, after any modifiers. It returns nil if there is none.
func (p *parser) key() *ir.Node {
	for {
		t := p.tok
		switch {
		case t.kind == js.MulToken:
			p.next()
		case js.IsIdentifierName(t.kind):
			p.next()
			k := p.tok.kind
			another := js.IsIdentifierName(k) || k == js.MulToken || k == js.OpenBracketToken || k == js.StringToken || k == js.NumericToken
			if !another || !isModifier(t.text) && t.kind != js.GetToken && t.kind != js.SetToken {
				return p.Leaf(ir.Str, t.pos, t.text)
			}
		case t.kind == js.StringToken || t.kind == js.NumericToken:
			return p.atom()
		case t.kind == js.OpenBracketToken:
			p.next()
			n := p.expr()
			p.annotation()
			p.accept(js.CloseBracketToken)
			return n
		default:
			return nil
		}
	}
}

func (p *parser) property() {
	if p.tok.kind == js.EllipsisToken {
		pos := p.tok.pos
		p.next()
		p.Push(p.New(ir.Spread, pos, "", p.expr()))
		return
	}
	key := p.key()
	if key == nil {
		return
	}
	pos := int(key.Pos)
	var value *ir.Node
	switch p.accept(js.QuestionToken); {
	case p.accept(js.ColonToken):
		value = p.expr()
	case p.tok.kind == js.OpenParenToken || p.tok.kind == js.LtToken:
		if value = p.method(pos, ""); value == nil {
			value = p.Leaf(ir.Unknown, pos, "")
		}
	case p.accept(js.EqToken):
		value = p.Over(ir.Assign, "", p.Leaf(ir.Name, pos, key.Text), p.expr())
	default:
		value = p.Leaf(ir.Name, pos, key.Text)
	}
	p.Push(p.Over(ir.Pair, "", key, value))
}

func (p *parser) class() *ir.Node {
	m, pos, name := p.Mark(), p.tok.pos, ""
	if p.next(); p.atName() && p.tok.kind != js.ImplementsToken {
		name = p.tok.text
		p.next()
	}
	if p.tok.kind == js.LtToken {
		p.typeArguments()
	}
	body := p.Leaf(ir.Block, pos, "")
	p.Push(body)
	if p.accept(js.ExtendsToken) {
		if p.Push(p.postfix(p.atom(), true)); p.tok.kind == js.LtToken {
			p.typeArguments()
		}
	}
	for more := p.accept(js.ImplementsToken); more; more = p.accept(js.CommaToken) {
		p.skipType()
	}
	members := p.Mark()
	for open := p.accept(js.OpenBraceToken); open && p.tok.kind != tEOF && !p.accept(js.CloseBraceToken); {
		before := p.tok.pos
		if p.member(); p.tok.pos == before {
			p.next()
		}
	}
	*body = *p.Close(members, ir.Block, pos, "")
	return p.Close(m, ir.Class, pos, name)
}

func (p *parser) member() {
	p.decorators()
	key := p.key()
	if p.tok.kind == js.OpenBraceToken {
		p.statement()
		return
	}
	if key == nil {
		return
	}
	pos, name := int(key.Pos), key.Text
	if key.Op != ir.Str {
		p.Push(key)
		name = ""
	}
	if !p.accept(js.QuestionToken) {
		p.accept(js.NotToken)
	}
	switch p.tok.kind {
	case js.OpenParenToken, js.LtToken:
		p.Push(p.method(pos, name))
	case js.DotToken:
		// No member looks like this: the class was left open, and this is a statement.
		p.Push(p.postfix(p.Leaf(ir.Name, pos, name), true))
	default:
		if p.annotation(); p.accept(js.EqToken) {
			p.Push(p.Over(ir.Assign, "", p.Leaf(ir.Name, pos, name), p.expr()))
		}
	}
}
