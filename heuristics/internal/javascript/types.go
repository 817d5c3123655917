package javascript

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// The functions here skip TypeScript types and report whether what they read was one.
// They follow the grammar rather than count brackets, so that code cannot pass for a type.

// guess keeps what read has read only if it returns true.
func (p *parser) guess(read func() bool) bool {
	if p.guessBytes <= 0 {
		return false
	}
	start := p.tok
	p.guessing = true
	ok := read()
	p.guessing = false
	if ok {
		return true
	}
	p.guessBytes -= p.tok.end - start.pos
	p.tok = start
	return false
}

// annotation skips a colon and a type, if there is a colon.
func (p *parser) annotation() bool { return !p.accept(js.ColonToken) || p.skipType() }

func (p *parser) typeDeclaration() {
	p.next()
	p.typeName()
	if p.accept(js.EqToken) {
		p.skipType()
		return
	}
	for more := p.accept(js.ExtendsToken); more; more = p.accept(js.CommaToken) {
		p.typeName()
	}
	p.objectType()
}

func (p *parser) skipType() bool {
	if p.typeDepth >= ir.MaxDepth {
		p.Truncated = p.Truncated || !p.guessing
		return false
	}
	p.typeDepth++
	defer func() { p.typeDepth-- }()
	for {
		if !p.accept(js.BitOrToken) {
			p.accept(js.BitAndToken)
		}
		if !p.primaryType() {
			return false
		}
		for p.tok.kind == js.OpenBracketToken && !p.tok.first {
			if !p.typeList(js.CloseBracketToken) {
				return false
			}
		}
		switch {
		case p.tok.kind == js.BitOrToken || p.tok.kind == js.BitAndToken:
		case p.tok.first:
			return true
		case p.isWord("is"):
			p.next()
		case p.accept(js.ExtendsToken):
			if !p.skipType() {
				return false
			}
			if !p.atConditional() {
				return true
			}
			if p.next(); !p.skipType() || !p.accept(js.ColonToken) {
				return false
			}
		default:
			return true
		}
	}
}

func isTypeOperator(word string) bool {
	switch word {
	case "keyof", "typeof", "readonly", "unique", "infer", "asserts", "abstract", "new":
		return true
	}
	return false
}

func (p *parser) primaryType() bool {
	for js.IsIdentifierName(p.tok.kind) && isTypeOperator(p.tok.text) && (p.wordFollows() || p.followedBy("([{<")) {
		p.next()
	}
	switch p.tok.kind {
	case js.SubToken:
		p.next()
		return p.accept(js.NumericToken)
	case js.StringToken, js.NumericToken, js.VoidToken, js.NullToken, js.TrueToken, js.FalseToken, js.ConstToken:
		p.next()
		return true
	case tBacktick:
		return p.template(func(int, int) {}, func() bool { return p.skipType() && p.tok.kind == js.CloseBraceToken })
	case js.OpenBraceToken:
		return p.objectType()
	case js.OpenBracketToken:
		return p.typeList(js.CloseBracketToken)
	case js.LtToken, js.OpenParenToken:
		return p.functionType()
	case js.ImportToken:
		p.next()
		return p.accept(js.OpenParenToken) && p.accept(js.StringToken) && p.accept(js.CloseParenToken) &&
			(!p.accept(js.DotToken) || p.typeName())
	}
	return (p.atName() || p.tok.kind == js.ThisToken) && p.typeName()
}

// functionType also skips a type in parentheses.
func (p *parser) functionType() bool {
	if !p.signature() {
		return false
	}
	// In (a): (B | C) => d the arrow is not part of the type.
	if p.tok.kind == js.ArrowToken && !p.grouped {
		p.next()
		return p.skipType()
	}
	return true
}

func (p *parser) signature() bool {
	return (p.tok.kind != js.LtToken || p.typeArguments()) && p.tok.kind == js.OpenParenToken && p.typeList(js.CloseParenToken)
}

func (p *parser) typeName() bool {
	for more := true; more; more = p.accept(js.DotToken) {
		if !js.IsIdentifierName(p.tok.kind) {
			return false
		}
		p.next()
	}
	return p.tok.kind != js.LtToken && p.tok.kind != js.LtLtToken || p.tok.first || p.typeArguments()
}

// typeList skips a tuple, an index or parameters, from the opening bracket.
func (p *parser) typeList(closer js.TokenType) bool {
	grouped := false
	for p.next(); p.tok.kind != closer; {
		spread := p.accept(js.EllipsisToken)
		plain := p.atName() && p.followedBy(",)")
		if !p.skipType() {
			return false
		}
		if p.accept(js.InToken) && (!p.skipType() || p.accept(js.AsToken) && !p.skipType()) {
			return false
		}
		named := p.accept(js.QuestionToken) || p.tok.kind == js.ColonToken
		if !p.annotation() {
			return false
		}
		grouped = !spread && !plain && !named
		if !p.accept(js.CommaToken) {
			break
		}
	}
	p.grouped = grouped
	return p.accept(closer)
}

// typeArguments skips <A, B>, and also the parameters <A extends B = C>.
func (p *parser) typeArguments() bool {
	for p.seek(p.tok.pos + 1); p.at(p.tok.pos) != '>'; {
		for (p.tok.kind == js.ConstToken || p.tok.kind == js.InToken || p.isWord("out")) && p.wordFollows() {
			p.next()
		}
		if !p.skipType() || p.accept(js.EqToken) && !p.skipType() {
			return false
		}
		if !p.accept(js.CommaToken) {
			break
		}
	}
	if p.at(p.tok.pos) != '>' {
		return false
	}
	p.seek(p.tok.pos + 1)
	return true
}

func (p *parser) callTypeArguments() bool {
	return p.typeArguments() && (p.tok.kind == js.OpenParenToken || p.tok.kind == tBacktick)
}

func (p *parser) objectType() bool {
	if !p.accept(js.OpenBraceToken) {
		return false
	}
	for !p.accept(js.CloseBraceToken) {
		before := p.tok.pos
		if !p.typeMember() || p.tok.pos == before {
			return false
		}
		if p.accept(js.SemicolonToken) || p.accept(js.CommaToken) || p.tok.kind == js.CloseBraceToken {
			continue
		}
		// Without a separator, {a: b(c)} would read as two members.
		if !p.tok.first || p.guessing && !js.IsIdentifierName(p.tok.kind) {
			return false
		}
	}
	return true
}

func (p *parser) typeMember() bool {
	sign := func() {
		if !p.accept(js.SubToken) {
			p.accept(js.AddToken)
		}
	}
	sign()
	for js.IsIdentifierName(p.tok.kind) || p.tok.kind == js.StringToken || p.tok.kind == js.NumericToken {
		p.next()
	}
	if p.tok.kind == js.OpenBracketToken && !p.typeList(js.CloseBracketToken) {
		return false
	}
	sign()
	p.accept(js.QuestionToken)
	if (p.tok.kind == js.OpenParenToken || p.tok.kind == js.LtToken) && !p.signature() {
		return false
	}
	return p.annotation()
}
