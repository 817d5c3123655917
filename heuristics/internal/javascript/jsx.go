package javascript

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// angled reads what starts with <: an element, a cast, a generic arrow function or a <placeholder>.
func (p *parser) angled() *ir.Node {
	if !p.closed(p.tagName(p.tok.pos+1), p.tok.pos) && p.guess(p.typeArguments) {
		return p.unary()
	}
	n, end := p.tag(p.tok.pos)
	p.seek(end)
	return n
}

// atTagLine reports whether a line starts with a tag, as when a snippet lists elements.
func (p *parser) atTagLine() bool {
	return p.tok.kind == js.LtToken && p.tok.first && isWordByte(p.at(p.tok.end))
}

func (p *parser) tagName(start int) string {
	i := start
	for c := p.at(i); isWordByte(c) || c == '.' || c == '-' || c == ':'; c = p.at(i) {
		i++
	}
	return p.src[start:i]
}

// closed reports whether a closing tag for name comes after pos. Without one, what follows is not text.
func (p *parser) closed(name string, pos int) bool {
	if p.lastClosingTag == nil {
		p.lastClosingTag = map[string]int{}
		for i := 0; ; {
			n := strings.Index(p.src[i:], "</")
			if n < 0 {
				break
			}
			i += n + 2
			if tag := p.tagName(i); strings.HasPrefix(strings.TrimLeft(p.src[i+len(tag):], " \t\r\n"), ">") {
				p.lastClosingTag[tag] = i
			}
		}
	}
	return p.lastClosingTag[name] > pos
}

// tag reads the element at pos as an Unknown of its attributes and children, and returns the offset after it.
func (p *parser) tag(pos int) (n *ir.Node, end int) {
	if !p.Enter() {
		return p.Leaf(ir.Unknown, pos, ""), pos + 1
	}
	defer p.Leave()
	m, name := p.Mark(), p.tagName(pos+1)
	end, open := p.attributes(pos + 1 + len(name))
	if open && p.closed(name, end) {
		end = p.children(end, p.lastClosingTag[name])
	}
	return p.Close(m, ir.Unknown, pos, ""), end
}

// attributes reads to the end of an opening tag, and reports whether children may follow.
func (p *parser) attributes(i int) (end int, open bool) {
	if p.at(i) == '<' {
		if p.seek(i); p.guess(p.typeArguments) {
			i = p.tok.pos
		}
	}
	for {
		switch c := p.at(i); {
		case c == '>':
			return i + 1, true
		case c == '/' && p.at(i+1) == '>':
			return i + 2, false
		case c == '/' && (p.at(i+1) == '/' || p.at(i+1) == '*'):
			p.seek(i)
			i = max(p.tok.pos, i+1)
		case c == '{':
			i = p.embedded(i)
		case c == '"' || c == '\'':
			size := strings.IndexByte(p.src[i+1:], c)
			if size < 0 {
				return i + 1, false
			}
			p.Push(p.Leaf(ir.Str, i, p.src[i+1:i+1+size]))
			i += size + 2
		case isWordByte(c) || strings.IndexByte(" \t\r\n=-:.", c) >= 0:
			i++
		default:
			return i, false
		}
	}
}

// children reads to the end of the next closing tag, which starts before limit.
func (p *parser) children(i, limit int) int {
	for i < limit {
		size := strings.IndexAny(p.src[i:limit], "<{")
		if size < 0 {
			break
		}
		if text := strings.TrimSpace(p.src[i : i+size]); text != "" {
			p.Push(p.Leaf(ir.Str, i, text))
		}
		switch i += size; {
		case p.src[i] == '{':
			i = p.embedded(i)
		case p.at(i+1) == '/':
			i += 2 + len(p.tagName(i+2))
			return len(p.src) - len(strings.TrimPrefix(strings.TrimLeft(p.src[i:], " \t\r\n"), ">"))
		default:
			var n *ir.Node
			n, i = p.tag(i)
			p.Push(n)
		}
	}
	return i
}

// embedded pushes the expression in the braces at i, and returns the offset after them.
func (p *parser) embedded(i int) int {
	outer := p.beforeColon
	p.beforeColon = false
	if p.seek(i + 1); p.tok.kind != js.CloseBraceToken {
		p.Push(p.exprs())
	}
	p.beforeColon = outer
	if p.tok.kind == js.CloseBraceToken {
		return p.tok.end
	}
	return p.tok.pos
}
