package python

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// A literal is what the prefix and the quotes of a string say about its body.
type literal struct {
	quote          string
	raw, formatted bool
	dialect        ir.Dialect
}

// strings reads adjacent literals as one Str, or as a Concat if any has fields.
func (p *parser) strings() *ir.Node {
	m, pos := p.Mark(), p.tok.pos
	for p.tok.kind == tString {
		p.body(p.opening())
		p.next()
	}
	p.JoinText(m)
	switch parts := p.Since(m); {
	case len(parts) == 0:
		return p.Leaf(ir.Str, pos, "")
	case len(parts) == 1 && parts[0].Op == ir.Str:
		return p.Reduce(m, ir.Concat, pos, "")
	}
	return p.Close(m, ir.Concat, pos, "")
}

func (p *parser) opening() literal {
	lit := literal{quote: p.src[p.pos : p.pos+1]}
	for i := range len(p.tok.text) {
		switch p.tok.text[i] | 0x20 {
		case 'r':
			lit.raw = true
		case 'f', 't':
			lit.formatted = true
		case 'b':
			lit.dialect = ir.PythonBytes
		}
	}
	if c := lit.quote[0]; p.at(p.pos+1) == c && p.at(p.pos+2) == c {
		last := &p.lastTriple[0]
		if c == '"' {
			last = &p.lastTriple[1]
		}
		if *last == 0 {
			*last = strings.LastIndex(p.src, p.src[p.pos:p.pos+3])
		}
		// Three quotes that nothing closes would swallow the file: they open a one-line string.
		if p.pos += 2; *last > p.pos {
			lit.quote = p.src[p.pos-2 : p.pos+1]
		}
	}
	p.pos++
	return lit
}

// body pushes the parts of a literal and leaves pos after it.
func (p *parser) body(lit literal) {
	src, start, pos := p.src, p.pos, p.tok.pos
	text := func(end int) {
		switch {
		case end <= start:
		case lit.raw:
			p.Push(p.Leaf(ir.Str, pos, src[start:end]))
		default:
			p.Push(p.Unescape(pos, src[start:end], lit.dialect))
		}
	}
	quote, oneLine := lit.quote[0], len(lit.quote) == 1
	for i := start; i < len(src); i++ {
		switch c := src[i]; {
		case c == quote && strings.HasPrefix(src[i:], lit.quote):
			text(i)
			p.pos = i + len(lit.quote)
			return
		case c == '\n' && oneLine:
			text(i)
			p.pos = i
			return
		case c == '\\':
			if next := p.at(i + 1); next == '\r' && p.at(i+2) == '\n' || next == 'N' && p.at(i+2) == '{' && !lit.raw {
				i += 2
			} else if next != '{' && next != '}' {
				i++
			}
		case !lit.formatted || c != '{' && c != '}':
		case p.at(i+1) == c:
			text(i + 1)
			i++
			start, pos = i+1, i
		case c == '{':
			text(i)
			start = p.replacement(i+1, lit)
			i, pos = start-1, start
		}
	}
	text(len(src))
	p.pos = len(src)
}

// replacement pushes the field whose code starts at i, and returns the offset after it.
func (p *parser) replacement(i int, lit literal) int {
	if !p.Enter() {
		return i
	}
	defer p.Leave()
	field, indent := p.field, p.tok.indent
	p.open++
	p.field, p.pos = p.open, i
	if p.next(); p.atOperand() {
		p.Push(p.comprehension(p.exprs()))
	}
	p.open--
	p.field, p.tok.indent = field, indent
	// What is left is a conversion and a format, which may hold fields too.
	for i = p.tok.pos; i < len(p.src); {
		switch c := p.src[i]; {
		case c == '}':
			return i + 1
		case c == '{':
			m := p.Mark()
			i = p.replacement(i+1, lit)
			p.Push(p.Close(m, ir.Test, i, ""))
		case c == '\n' && len(lit.quote) == 1 || strings.HasPrefix(p.src[i:], lit.quote):
			return i
		default:
			i++
		}
	}
	return i
}
