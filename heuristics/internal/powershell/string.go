package powershell

import (
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// joined returns the parts pushed since mark as a Str, or else as a Concat.
func (p *parser) joined(mark, pos int) *ir.Node {
	p.JoinText(mark)
	switch parts := p.Since(mark); {
	case len(parts) == 0:
		return p.Leaf(ir.Str, pos, "")
	case len(parts) == 1 && parts[0].Op == ir.Str:
		n := p.Reduce(mark, ir.Concat, pos, "")
		n.Pos = int32(pos) //nolint:gosec // sources are far below 2 GiB
		return n
	}
	return p.Close(mark, ir.Concat, pos, "")
}

func (p *parser) pushText(start int) {
	if p.pos > start {
		p.Push(p.Leaf(ir.Str, start, p.src[start:p.pos]))
	}
}

// quoted reads a string, which ends with its line if nothing closes it.
func (p *parser) quoted() *ir.Node {
	m, pos, quote := p.Mark(), p.pos, p.peek()
	last := p.lastSingle
	if quote == '"' {
		last = p.lastDouble
	}
	p.step()
	start := p.pos
	for !p.done() {
		c, size := p.char(p.pos)
		switch {
		case c == quote:
			p.pushText(start)
			if p.pos += size; p.peek() != quote {
				return p.joined(m, pos)
			}
			start = p.pos
			p.step()
		case isNewline(c) && p.pos > last:
			p.pushText(start)
			return p.joined(m, pos)
		case quote == '"' && (c == '$' || c == '`'):
			start = p.expand(start)
		default:
			p.pos += size
		}
	}
	p.pushText(start)
	return p.joined(m, pos)
}

// hereString returns nil if the @ and quote that are next do not open one.
func (p *parser) hereString() *ir.Node {
	m, pos := p.Mark(), p.pos
	end, last := "\n'@", p.lastSingleHere
	if p.at(pos+1) == '"' {
		end, last = "\n\"@", p.lastDoubleHere
	}
	rest := strings.TrimLeft(p.src[pos+2:], " \t\r")
	if last < pos || !strings.HasPrefix(rest, "\n") {
		return nil
	}
	p.pos = len(p.src) - len(rest)
	start := p.pos + 1
	for p.pos < last && (p.src[p.pos] != '\n' || !p.has(end)) {
		if c := p.src[p.pos]; end[1] == '"' && (c == '$' || c == '`' && !isNewline(p.at(p.pos+1))) {
			start = p.expand(start)
		} else {
			p.pos++
		}
	}
	if p.pos > start {
		p.Push(p.Leaf(ir.Str, start, strings.TrimSuffix(p.src[start:p.pos], "\r")))
	}
	p.accept(end)
	return p.joined(m, pos)
}

// expand handles the $ or backtick that is next, in text that has run since start.
// It returns where the text that follows starts.
func (p *parser) expand(start int) int {
	if p.has("$") && !p.has("$(") && !p.atVariable(p.pos) {
		p.pos++
		return start
	}
	p.pushText(start)
	pos := p.pos
	if !p.accept("`") {
		if p.Push(p.primary()); p.pos == pos {
			p.pos++
		}
		return p.pos
	}
	const letters, values, longestCode = "0abefnrtv", "\x00\a\b\x1b\f\n\r\t\v", 10
	if i := strings.IndexByte(letters, p.at(p.pos)); i >= 0 {
		p.pos++
		p.Push(p.Leaf(ir.Str, pos, values[i:i+1]))
		return p.pos
	}
	if p.has("u{") {
		code, _, closed := strings.Cut(p.src[p.pos+2:min(len(p.src), p.pos+longestCode)], "}")
		if r, err := strconv.ParseInt(code, 16, 32); closed && err == nil {
			p.pos += len("u{}") + len(code)
			p.Push(p.Leaf(ir.Str, pos, string(rune(r))))
			return p.pos
		}
	}
	p.step()
	return pos + 1
}

func (p *parser) atVariable(i int) bool {
	next := p.at(i + 1)
	return p.at(i) == '$' && (next == '{' || next == '?' || next == '$' || next == '^' || p.nameEnd(i+1) > i+1)
}

// variable reads one from its $, or from the @ that splats it.
func (p *parser) variable() *ir.Node {
	pos := p.pos
	p.pos++
	start, name := p.pos, ""
	switch {
	case p.accept("{"):
		for !p.done() && !p.has("}") && !isNewline(p.src[p.pos]) {
			p.pos++
		}
		name = strings.ReplaceAll(p.src[start+1:p.pos], "`", "")
		p.accept("}")
	case p.accept("?") || p.accept("$") || p.accept("^"):
		name = p.src[start:p.pos]
	default:
		if p.pos = p.nameEnd(start); p.has(":") && isWordByte(p.at(p.pos+1)) {
			p.pos = p.nameEnd(p.pos + 1)
		}
		name = p.src[start:p.pos]
	}
	if scope, rest, ok := strings.Cut(name, ":"); ok {
		if strings.EqualFold(scope, "env") {
			return p.Leaf(ir.Env, pos, strings.ToUpper(rest))
		}
		name = rest
	}
	if name = strings.ToLower(name); name == "psitem" {
		name = "_"
	}
	return p.Leaf(ir.Name, pos, name)
}
