package shell

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// expansion reads what starts with a dollar sign.
func (q *quick) expansion() *ir.Node {
	if q.depth++; q.depth > maxQuickDepth {
		return q.fail()
	}
	var n *ir.Node
	switch pos := q.at; {
	case q.got("$(("):
		n = q.arithmetic(pos)
	case q.got("$("):
		n = q.capture(pos, "")
	case q.got("${"):
		n = q.braces(pos)
	default:
		q.at++
		n = q.variable(pos)
	}
	q.depth--
	return n
}

func (q *quick) variable(pos int) *ir.Node {
	name := q.name()
	if c := q.peek(0); name == "" && (isDigit(c) || strings.IndexByte("@*#?!$", c) >= 0) {
		name = q.src[q.at : q.at+1]
	}
	if name == "" || q.peek(len(name)) >= 0x80 && name == "_" {
		return q.fail()
	}
	q.at += len(name)
	return q.Leaf(ir.Name, pos, name)
}

func (q *quick) capture(pos int, kind string) *ir.Node {
	m := q.Mark()
	if len(q.docs) > 0 {
		return q.fail()
	}
	q.statements()
	if q.want(")"); len(q.docs) > 0 {
		return q.fail()
	}
	return q.New(ir.Capture, pos, kind, q.Reduce(m, ir.Block, pos, ""))
}

// braces reads the rest of ${name}, with a default or a part to remove.
func (q *quick) braces(pos int) *ir.Node {
	length := q.peek(0) == '#' && isLetter(q.peek(1)) && q.got("#")
	if !length && q.peek(0) == '!' && isLetter(q.peek(1)) {
		q.at++
	}
	if strings.IndexByte("#!$?", q.peek(0)) >= 0 {
		return q.fail()
	}
	n, m := q.variable(pos), q.Mark()
	if !q.failed && q.peek(0) == '[' && (isLetter(n.Text[0]) || n.Text[0] == '_') && (q.peek(1) == '@' || q.peek(1) == '*' || isDigit(q.peek(1))) && q.peek(2) == ']' {
		if isDigit(q.peek(1)) {
			n = q.Over(ir.Index, "", n, q.Leaf(ir.Num, pos, q.src[q.at+1:q.at+2]))
		}
		q.at += len("[@]")
	}
	switch {
	case length:
		n = q.Over(ir.Test, "", n)
	case q.got(":-"), q.got(":="), q.got("-"):
		n = q.Over(ir.Either, "", n, q.operand(pos))
	case q.got(":+"):
		n = q.operand(pos)
	case q.got(":?"):
		if message := q.operand(pos); mayRun(message) {
			q.fail()
		}
	case q.got("//"), q.got("/"):
		old := q.operandUntil(pos, '/')
		q.got("/")
		n = q.Over(ir.Call, "", q.Over(ir.Attr, "replace", n), old, q.operand(pos))
	case q.got("##"), q.got("#"):
		n = q.trimmed(n, "removeprefix", q.operand(pos))
	case q.got("%%"), q.got("%"):
		n = q.trimmed(n, "removesuffix", q.operand(pos))
	}
	q.want("}")
	q.Push(n)
	return q.Reduce(m, ir.Block, pos, "")
}

func (q *quick) operand(pos int) *ir.Node { return q.operandUntil(pos, '}') }

func (q *quick) operandUntil(pos int, stop byte) *ir.Node {
	m, first := q.Mark(), q.at
	goesOn := func() bool { return q.at < len(q.src) && q.src[q.at] != '}' && q.src[q.at] != stop }
	for goesOn() {
		switch start := q.at; q.src[start] {
		case '"':
			q.doubleQuotes()
		case '$':
			q.Push(q.expansion())
		case '\'', '`':
			q.fail()
		case '\\':
			if c := q.peek(1); c <= ' ' || c >= 0x7f || isWordByte(c) || isWordByte(q.peek(2)) {
				return q.fail()
			}
			q.at += 2
			q.Push(q.Leaf(ir.Str, start, q.src[start+1:q.at]))
		default:
			for goesOn() && classes[q.src[q.at]] != expander {
				q.at++
			}
			q.Push(q.Leaf(ir.Str, start, q.unmask(q.src[start:q.at])))
		}
	}
	if q.at == first {
		return q.Leaf(ir.Str, pos, "")
	}
	return q.join(m, first, whole)
}

// arithmetic reads the rest of ((a + b)), of which only the operands are kept.
func (q *quick) arithmetic(pos int) *ir.Node {
	m, open := q.Mark(), 0
	for more := true; more; more = q.operator() {
		for q.got(" "); open < maxQuickDepth && q.got("("); q.got(" ") {
			open++
		}
		start := q.at
		for isWordByte(q.peek(0)) {
			q.at++
		}
		switch {
		case q.at > start:
			q.Push(q.Leaf(ir.Str, start, q.src[start:q.at]))
			if !isDigit(q.src[start]) {
				q.got("++")
			}
		case q.peek(0) == '$':
			q.Push(q.expansion())
		default:
			return q.fail()
		}
		for q.got(" "); open > 0 && q.got(")"); q.got(" ") {
			open--
		}
	}
	if q.want("))"); open > 0 {
		q.fail()
	}
	return q.Close(m, ir.Test, pos, "")
}

func (q *quick) operator() bool {
	return !q.sees("++") && !q.sees("--") && slices.ContainsFunc(operators, q.got)
}

var operators = strings.Fields("== != <= >= && || < > + - * / %")
