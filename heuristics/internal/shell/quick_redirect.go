package shell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// An unread here-document has been announced, and its text is still to come.
type unread struct {
	redirect *ir.Node
	end      string
	quoted   bool
}

func (q *quick) atRedirect() bool {
	n := 0
	for isDigit(q.peek(n)) {
		n++
	}
	c, next := q.peek(n), q.peek(n+1)
	return (c == '<' || c == '>') && next != '(' || n == 0 && c == '&' && next == '>'
}

// redirect returns nil for one that only copies or closes a descriptor.
func (q *quick) redirect() *ir.Node {
	start := q.at
	for isDigit(q.peek(0)) {
		q.at++
	}
	pos, op, copies := q.at, ">", false
	switch {
	case q.got("<<<"):
		op = "<<"
	case q.got("<<"):
		return q.announce(pos)
	case q.got(">>"), q.got("&>>"):
		op = ">>"
	case q.got(">&"):
		copies = true
	case q.got(">"), q.got("&>"):
	case q.got("<"):
		op = "<"
	}
	if strings.IndexByte("#!<>", q.peek(0)) >= 0 {
		return q.fail()
	}
	if q.blanks(); q.atRedirect() {
		return q.fail()
	}
	target := q.word(whole)
	if copies && target.Op == ir.Str && strings.Trim(target.Text, "0123456789-") == "" {
		return nil
	}
	if q.src[start:pos] == "2" {
		op = "2" + op
	}
	return q.New(ir.Redirect, pos, op, target)
}

func (q *quick) announce(pos int) *ir.Node {
	q.got(" ")
	quote := ""
	if q.got("'") || q.got(`"`) {
		quote = q.src[q.at-1 : q.at]
	}
	end := q.name()
	q.at += len(end)
	if q.want(quote); end == "" || q.peek(0) != ' ' && q.peek(0) != '\n' {
		return q.fail()
	}
	n := q.New(ir.Redirect, pos, "<<", nil)
	q.docs = append(q.docs, unread{n, end, quote != ""})
	return n
}

func (q *quick) hereDocument(doc unread) *ir.Node {
	start, end := q.at, q.at
	for line := range strings.Lines(q.src[start:]) {
		if strings.HasPrefix(line, doc.end) {
			break
		}
		end += len(line)
	}
	text := q.src[start:end]
	if text == "" || strings.Contains(text, "\\\n") {
		return q.fail()
	}
	n := q.Leaf(ir.Str, start, q.unmask(text))
	if !doc.quoted {
		m, whole := q.Mark(), q.src
		q.src = whole[:end]
		q.pushQuoted(document)
		if q.src = whole; q.at != end {
			return q.fail()
		}
		n = q.join(m, start, document)
	}
	if q.failed {
		return q.fail()
	}
	if q.at = end; !q.got(doc.end) || !q.atLineEnd() {
		return q.fail()
	}
	q.got("\n")
	return n
}
