// Package python lowers Python 3 to package ir. Call Parse; nothing is ever run.
package python

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

type parser struct {
	ir.Builder
	src       string
	pos       int // where the next token is looked for
	lineStart int // of a line whose first token is yet to be read, else -1
	tok       token
	open      int // brackets around the token
	field     int // what open is directly inside the current f-string field
	calls     int // made so far, to tell an annotation that runs code
	// annotations are those of the current signature that run code.
	annotations []*ir.Node
	// bare is the last comprehension read, and bareOpen what open was there.
	bare     *ir.Node
	bareOpen int
	// lastTriple is the offset of the last ''' and of the last """, or 0 until it is needed.
	lastTriple [2]int
}

// Parse lowers src. It skips a token that fits nowhere and goes on.
func Parse(src string, store *ir.Store) ir.Program {
	p := &parser{Builder: store.Builder(), src: src, field: -1}
	p.pos = len(src) - len(strings.TrimPrefix(src, "\ufeff"))
	p.lineStart = p.pos
	p.next()
	for p.tok.kind != tEOF {
		p.statement()
	}
	return p.Finish(src)
}

func (p *parser) accept(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) isReserved(word string) bool { return p.tok.kind == tReserved && p.tok.text == word }

func (p *parser) atLineEnd() bool { return p.tok.kind == tNewline || p.tok.kind == tEOF }

// statement pushes what one statement lowers to, and consumes at least one token.
func (p *parser) statement() {
	switch t := p.tok; {
	case t.kind == tReserved:
		p.reserved()
	case t.kind == tIf || t.kind == tElse:
		p.branch()
	case t.kind == tFor:
		p.next()
		target := p.targets()
		p.accept(tIn)
		p.Push(p.New(ir.Loop, t.pos, "", target, p.exprs(), p.suite(t)))
	case t.kind == tName && (t.text == "match" || t.text == "case") && p.operandFollows():
		p.branch()
	case t.kind == tName && t.text == "type" && p.operandFollows():
		p.next()
	case t.kind == tName && (t.text == "print" || t.text == "exec") && p.operandFollows() && p.at(p.pos+1) != '(':
		p.next()
		p.Push(p.Over(ir.Call, "", p.Leaf(ir.Name, t.pos, t.text), p.exprs()))
	case p.atOperand():
		p.assignment()
		if p.tok.pos == t.pos {
			p.skip()
		}
	default:
		p.next()
	}
}

// operandFollows reports whether a blank and then an operand follow a soft keyword.
func (p *parser) operandFollows() bool {
	c := p.at(p.pos + 1)
	return p.at(p.pos) == ' ' && (isWordByte(c) || strings.IndexByte(`"'([{`, c) >= 0)
}

// skip passes a token that fits nowhere.
func (p *parser) skip() {
	if p.tok.kind == tString {
		p.pos++
	}
	p.next()
}

func (p *parser) reserved() {
	t := p.tok
	if t.text == "try" || t.text == "except" || t.text == "finally" || t.text == "elif" {
		p.branch()
		return
	}
	p.next()
	switch t.text {
	case "def":
		p.function(t)
	case "class":
		p.class(t)
	case "import":
		p.imports()
	case "from":
		p.importsFrom()
	case "return":
		p.Push(p.result(t.pos))
	case "while":
		p.Push(p.New(ir.Loop, t.pos, "", nil, p.exprs(), p.suite(t)))
	case "with":
		p.with(t)
	case "del":
		p.Push(p.Over(ir.Call, "", p.Leaf(ir.Name, t.pos, "del"), p.exprs()))
	case "assert":
		p.Push(p.New(ir.Test, t.pos, "", p.exprs()))
	case "raise":
		if p.atOperand() {
			p.Push(p.exprs())
		}
		if p.isReserved("from") {
			p.next()
		}
	case "global", "nonlocal":
		for p.tok.kind == tName || p.tok.kind == ',' {
			p.next()
		}
	}
}

func (p *parser) result(pos int) *ir.Node {
	if !p.atOperand() {
		return p.Leaf(ir.Return, pos, "")
	}
	return p.New(ir.Return, pos, "", p.exprs())
}

// suite reads the body of the statement that head starts.
func (p *parser) suite(head token) *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	if !p.Enter() {
		return p.Leaf(ir.Block, pos, "")
	}
	p.accept(':')
	for !p.atLineEnd() && !p.tok.first {
		p.statement()
	}
	for p.accept(tNewline); p.tok.indent > head.indent; p.accept(tNewline) {
		p.statement()
	}
	p.Leave()
	return p.Close(m, ir.Block, pos, "")
}

// branch reads if, try, match or case, with the clauses that continue it.
func (p *parser) branch() {
	m, head := p.Mark(), p.tok
	for {
		p.next()
		p.accept('*')
		for first := true; p.atOperand(); first = false {
			n := p.exprs()
			if head.text == "match" {
				n = p.Over(ir.Assign, "", p.Leaf(ir.Name, head.pos, subject), n)
			} else if head.text == "case" && first {
				p.bindPattern(n, maxPattern)
			}
			p.Push(n)
			if p.accept(tAs) {
				p.accept(tName)
			}
			if !p.accept(tIf) {
				break
			}
		}
		p.Push(p.suite(head))
		more := p.tok.kind == tElse || p.isReserved("elif") || p.isReserved("except") || p.isReserved("finally")
		if !more || p.tok.indent != head.indent {
			break
		}
	}
	p.Push(p.Close(m, ir.Branch, head.pos, ""))
}

func (p *parser) with(head token) {
	for more := true; more; more = p.accept(',') {
		if n := p.aliased(p.expr()); n.Op == ir.List {
			for _, k := range n.Kids {
				p.Push(k)
			}
		} else {
			p.Push(n)
		}
	}
	p.Push(p.suite(head))
}

func (p *parser) aliased(n *ir.Node) *ir.Node {
	if !p.accept(tAs) {
		return n
	}
	return p.New(ir.Assign, int(n.Pos), "", p.binary(precBitOr), n)
}

func (p *parser) assignment() {
	n := p.exprs()
	if p.accept(':') {
		p.Push(p.annotation())
		if p.tok.kind != '=' {
			if n.Op != ir.Name {
				p.Push(n)
			}
			return
		}
	}
	if op := p.tok.text; p.accept(tUpdate) {
		p.Push(p.Over(ir.Assign, "", n, p.Over(ir.Binary, op[:len(op)-1], p.Again(n), p.exprs())))
		return
	}
	var room [4]*ir.Node
	targets := room[:0]
	for p.accept('=') {
		targets, n = append(targets, n), p.exprs()
	}
	if len(targets) == 0 {
		p.Push(n)
		return
	}
	// The others copy from a plain name where there is one, since a pattern cannot be read back.
	source := targets[0]
	if i := slices.IndexFunc(targets, func(t *ir.Node) bool { return t.Op == ir.Name }); i >= 0 {
		source = targets[i]
	}
	p.Push(p.Over(ir.Assign, "", source, n))
	for _, t := range targets {
		if t != source {
			p.Push(p.Over(ir.Assign, "", t, p.Again(source)))
		}
	}
}

// annotation reads a type, and returns it only if it makes a call: Python evaluates it.
func (p *parser) annotation() *ir.Node {
	before := p.calls
	if n := p.expr(); p.calls > before {
		return n
	}
	return nil
}

// header reads the name of a function or class, and its type parameters.
func (p *parser) header() (name string) {
	if t := p.tok; p.accept(tName) {
		name = t.text
	}
	if before := p.calls; p.tok.kind == '[' {
		if n := p.atom(); p.calls > before {
			p.Push(n)
		}
	}
	return name
}

func (p *parser) function(head token) {
	name := p.header()
	m := p.Mark()
	if p.tok.kind == '(' {
		p.bracketed(')', func() { p.parameter(true) })
	}
	params := p.Close(m, ir.List, head.pos, "")
	for _, n := range p.annotations {
		p.Push(n)
	}
	p.annotations = nil
	if p.accept(tArrow) {
		p.Push(p.annotation())
	}
	p.Push(p.New(ir.Func, head.pos, name, params, p.suite(head)))
}

func (p *parser) parameter(typed bool) {
	spread := p.accept('*') || p.accept(tPower) || p.accept('/')
	t := p.tok
	if !p.accept(tName) {
		return
	}
	if typed && p.accept(':') {
		if n := p.annotation(); n != nil {
			p.annotations = append(p.annotations, n)
		}
	}
	switch {
	case p.accept('='):
		p.Push(p.New(ir.Keyword, t.pos, t.text, p.expr()))
	case spread:
		p.Push(p.Over(ir.Spread, "", p.Leaf(ir.Name, t.pos, t.text)))
	default:
		p.Push(p.Leaf(ir.Name, t.pos, t.text))
	}
}

func (p *parser) class(head token) {
	name := p.header()
	m := p.Mark()
	body := p.Leaf(ir.Block, head.pos, "")
	p.Push(body)
	if p.tok.kind == '(' {
		p.bracketed(')', p.argument)
	}
	*body = *p.suite(head)
	p.Push(p.Close(m, ir.Class, head.pos, name))
}

// module reads a dotted name, which may have blanks around its dots.
func (p *parser) module() string {
	var name strings.Builder
	for dot := true; p.tok.kind == '.' || p.tok.kind == tEllipsis || dot && p.tok.kind == tName; p.next() {
		name.WriteString(p.tok.text)
		dot = p.tok.kind != tName
	}
	return name.String()
}

func (p *parser) alias(name string) string {
	if p.accept(tAs) && p.tok.kind == tName {
		name = p.tok.text
		p.next()
	}
	return name
}

func (p *parser) imports() {
	for p.tok.kind == tName {
		pos := p.tok.pos
		full := p.module()
		module := full
		if p.tok.kind != tAs {
			module, _, _ = strings.Cut(full, ".")
		}
		p.Push(p.Over(ir.Assign, "", p.Leaf(ir.Name, pos, p.alias(module)), p.Leaf(ir.Import, pos, module)))
		if module != full {
			p.Push(p.Leaf(ir.Import, pos, full))
		}
		if !p.accept(',') {
			return
		}
	}
}

func (p *parser) importsFrom() {
	pos := p.tok.pos
	module := p.module()
	if !p.isReserved("import") {
		return
	}
	p.next()
	one := func() {
		t := p.tok
		if p.accept('*') {
			p.Push(p.Over(ir.Assign, "", p.Over(ir.Spread, "", p.Leaf(ir.Name, t.pos, "*")), p.Leaf(ir.Import, pos, module)))
		} else if p.accept(tName) {
			value := p.New(ir.Attr, t.pos, t.text, p.Leaf(ir.Import, pos, module))
			p.Push(p.Over(ir.Assign, "", p.Leaf(ir.Name, t.pos, p.alias(t.text)), value))
		}
	}
	if p.tok.kind == '(' {
		p.bracketed(')', one)
		return
	}
	for one(); p.accept(','); {
		one()
	}
}

// subject holds what a match statement looks at, for its patterns to take apart.
const subject = "%subject"

const maxPattern = 6

// bindPattern gives the subject to each name in a pattern. With a guard, that was read as a conditional.
func (p *parser) bindPattern(n *ir.Node, room int) {
	switch {
	case n == nil || room == 0:
	case n.Op == ir.Name && room < maxPattern:
		p.Push(p.Over(ir.Assign, "", p.Again(n), p.Leaf(ir.Name, int(n.Pos), subject)))
	case n.Op == ir.Block || n.Op == ir.Either || n.Op == ir.Dict || n.Op == ir.Pair || n.Op == ir.List:
		for _, kid := range n.Kids {
			p.bindPattern(kid, room-1)
		}
	}
}
