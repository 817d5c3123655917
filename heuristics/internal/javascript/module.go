package javascript

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// A binding is one name in an import or export list. An empty member is the whole module.
type binding struct {
	pos          int
	name, member string
}

func (p *parser) imports() {
	p.next()
	typesOnly := p.typeModifier()
	if p.atName() && p.followedBy("=") {
		return // import a = require("b") is an assignment
	}
	p.from(p.bindings(), typesOnly)
}

func (p *parser) typeModifier() bool {
	if !p.isWord("type") || p.followedBy(",}=") || strings.HasPrefix(p.following(), "from ") || strings.HasPrefix(p.following(), "as ") {
		return false
	}
	p.next()
	return true
}

func (p *parser) export() {
	pos := p.tok.pos
	p.next()
	typesOnly := p.isWord("type") && p.followedBy("{*") && p.typeModifier()
	switch {
	case p.accept(js.DefaultToken) || p.accept(js.EqToken):
		if p.decorators(); p.isWord("abstract") && p.wordFollows() {
			p.next()
		}
		var value *ir.Node
		switch p.tok.kind {
		case js.InterfaceToken:
			return
		case js.FunctionToken, js.ClassToken:
			value = p.atom()
		default:
			value = p.expr()
		}
		p.Push(p.Over(ir.Assign, "", p.Leaf(ir.Name, pos, "default"), value))
	case p.tok.kind == js.OpenBraceToken || p.tok.kind == js.MulToken:
		list := p.bindings()
		if p.tok.kind == js.FromToken {
			p.from(list, typesOnly)
			return
		}
		for _, b := range list {
			if b.name == "default" {
				p.Push(p.Over(ir.Assign, "", p.Leaf(ir.Name, b.pos, b.name), p.Leaf(ir.Name, b.pos, b.member)))
			}
		}
	}
}

func (p *parser) bindings() (list []binding) {
	for more := true; more; more = p.accept(js.CommaToken) {
		t := p.tok
		switch {
		case p.accept(js.MulToken):
			list = append(list, binding{t.pos, p.alias("*"), ""})
		case p.atName():
			p.next()
			list = append(list, binding{t.pos, t.text, ""})
		case p.accept(js.OpenBraceToken):
			for js.IsIdentifierName(p.tok.kind) || p.tok.kind == js.StringToken {
				isType := p.typeModifier()
				t = p.tok
				p.next()
				if name := p.alias(t.text); !isType {
					list = append(list, binding{t.pos, name, t.text})
				}
				if !p.accept(js.CommaToken) {
					break
				}
			}
			p.accept(js.CloseBraceToken)
		}
	}
	return list
}

func (p *parser) alias(name string) string {
	if p.accept(js.AsToken) {
		name = p.tok.text
		p.next()
	}
	return name
}

// from reads the module of an import or export, and assigns list from it.
func (p *parser) from(list []binding, typesOnly bool) {
	p.accept(js.FromToken)
	t := p.tok
	if !p.accept(js.StringToken) || typesOnly {
		return
	}
	module := p.Unescape(t.pos, t.text, ir.JavaScript).Text
	if len(list) == 0 {
		p.Push(p.Leaf(ir.Import, t.pos, module))
	}
	for _, b := range list {
		target, value := p.Leaf(ir.Name, b.pos, b.name), p.Leaf(ir.Import, t.pos, module)
		if b.name == "*" {
			target = p.Over(ir.Spread, "", target)
		}
		if b.member != "" && b.member != "default" {
			value = p.New(ir.Attr, b.pos, b.member, value)
		}
		p.Push(p.Over(ir.Assign, "", target, value))
	}
	if !p.tok.first && (p.tok.kind == js.WithToken || p.isWord("assert")) {
		p.next()
		p.objectType()
	}
}
