package shell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

const maxQuickDepth = 40

// A quick parser lowers everyday shell straight from the text, several times faster than the
// full parser and to the same nodes. It gives up on whatever is rare, doubtful or broken.
type quick struct {
	*lowerer
	src    string
	at     int
	depth  int
	failed bool
	notes  []int    // where comments start, until their statement is known to be whole
	docs   []unread // the here-documents that start at the next line
}

// quickly lowers the first statements of src, which is the masked text, and returns the
// start of the line from which the full parser must go on.
func (l *lowerer) quickly(src string) int {
	if strings.IndexByte(src, '\r') >= 0 || strings.IndexByte(src, 0) >= 0 {
		return 0
	}
	var room [8]int
	q := quick{lowerer: l, src: src, notes: room[:0]}
	for q.at < len(src) {
		start, m := q.at, l.Mark()
		for q.blanks(); !q.atLineEnd(); q.blanks() {
			if !q.statement() && !q.atLineEnd() {
				q.fail()
			}
		}
		if q.newline(); q.failed || len(q.docs) > 0 {
			l.Drop(m)
			return start
		}
		for _, at := range q.notes {
			text, _, _ := strings.Cut(src[at+1:], "\n")
			if kept, ok := strings.CutSuffix(text, `\`); ok {
				text = kept + " "
			}
			l.Comment(at, at+1+len(text), l.unmask(text), true)
		}
		q.notes = q.notes[:0]
	}
	return len(src)
}

// fail gives up. Every loop then finds the end of the text.
func (q *quick) fail() *ir.Node {
	q.failed, q.at = true, len(q.src)
	return q.Leaf(ir.Unknown, 0, "")
}

// peek returns the byte n places on, or 0 past the end.
func (q *quick) peek(n int) byte {
	if q.at+n < len(q.src) {
		return q.src[q.at+n]
	}
	return 0
}

func (q *quick) sees(s string) bool { return strings.HasPrefix(q.src[q.at:], s) }

func (q *quick) got(s string) bool {
	if !q.sees(s) {
		return false
	}
	q.at += len(s)
	return true
}

func (q *quick) want(s string) {
	if !q.got(s) {
		q.fail()
	}
}

func (q *quick) atLineEnd() bool { return q.at == len(q.src) || q.src[q.at] == '\n' }

// blanks skips spaces, the joins of continued lines, and a comment.
func (q *quick) blanks() {
	for {
		switch q.peek(0) {
		case ' ', '\t':
			q.at++
		case '\\':
			if q.peek(1) != '\n' {
				return
			}
			if q.at == 0 || q.src[q.at-1] != ' ' && q.src[q.at-1] != '\t' {
				q.fail()
				return
			}
			q.at += 2
		case '#':
			text, _, _ := strings.Cut(q.src[q.at:], "\n")
			q.notes = append(q.notes, q.at)
			glued := q.continuesWord(q.at, len(text))
			if q.at += len(text); glued || strings.HasSuffix(text, `\`) && (q.depth > 0 || q.at == len(q.src) || strings.HasSuffix(text, `\\`)) {
				q.fail()
			}
			return
		default:
			return
		}
	}
}

// newline passes the end of a line, if it is at one, and the here-documents after it.
func (q *quick) newline() bool {
	if !q.got("\n") {
		return false
	}
	docs := q.docs
	q.docs = nil
	for _, doc := range docs {
		doc.redirect.Kids[0] = q.hereDocument(doc)
	}
	return true
}

func (q *quick) emptyLines() {
	for q.blanks(); q.newline(); {
		q.blanks()
	}
}

// bare returns the next word if it is written without quotes or expansions.
func (q *quick) bare() string {
	end := q.at
	for end < len(q.src) && classes[q.src[end]] == 0 {
		end++
	}
	if rest := q.src[end:]; rest != "" && (classes[rest[0]] != delimiter || isProcess(rest)) {
		return ""
	}
	return q.src[q.at:end]
}

func (q *quick) gotWord(word string) bool { return q.bare() == word && q.got(word) }

func (q *quick) wantWord(word string) {
	if !q.gotWord(word) {
		q.fail()
	}
}

// statement pushes a list of && and ||, and reports whether a ; or & ends it.
func (q *quick) statement() bool {
	m, pos := q.Mark(), q.at
	for q.Push(q.pipeline()); q.got("&&") || q.got("||"); q.Push(q.pipeline()) {
		q.emptyLines()
	}
	n := q.Reduce(m, ir.Branch, pos, "")
	c, next := q.peek(0), q.peek(1)
	ended := (c == ';' || c == '&') && strings.IndexByte(";&|>!", next) < 0
	if ended {
		q.at++
		if q.blanks(); c == '&' {
			n = q.Over(ir.Background, "", n)
		}
	}
	q.Push(n)
	return ended
}

// statements pushes one or more, up to a word or mark that may close them.
func (q *quick) statements() {
	m := q.Mark()
	q.anyStatements()
	if q.Mark() == m {
		q.fail()
	}
}

func (q *quick) anyStatements() {
	for q.emptyLines(); q.at < len(q.src) && q.peek(0) != ')' && !q.sees(";;") && !isCloser(q.bare()); q.emptyLines() {
		if !q.statement() && !q.atLineEnd() && q.peek(0) != ')' && !q.sees(";;") {
			q.fail()
		}
	}
}

func isCloser(word string) bool {
	switch word {
	case "then", "elif", "else", "fi", "do", "done", "esac", "}":
		return true
	}
	return false
}

func (q *quick) pipeline() *ir.Node {
	m, pos := q.Mark(), q.at
	if q.got("! ") {
		q.blanks()
	}
	for q.Push(q.command(pos)); q.peek(0) == '|' && q.peek(1) != '|'; q.Push(q.command(q.at)) {
		q.at++
		q.emptyLines()
	}
	return q.Reduce(m, ir.Pipe, pos, "")
}

// command reads one with its redirections, and the blanks after it.
func (q *quick) command(pos int) *ir.Node {
	if q.depth++; q.depth > maxQuickDepth {
		return q.fail()
	}
	n := q.compound(pos)
	if n == nil {
		n = q.simple(pos)
	} else {
		m := q.Mark()
		q.Push(n)
		for q.blanks(); q.atRedirect(); q.blanks() {
			q.Push(q.redirect())
		}
		n = q.Reduce(m, ir.Redirected, pos, "")
	}
	q.depth--
	return n
}

func (q *quick) simple(pos int) *ir.Node {
	if q.atRedirect() {
		return q.fail()
	}
	m, arrays := q.Mark(), false
	for q.atAssignment() {
		n, array := q.assignment()
		arrays = arrays || array
		q.Push(n)
		q.blanks()
	}
	var room [4]*ir.Node
	redirects, words := room[:0], q.Mark()
	for ; q.atRedirect() || q.atWord(); q.blanks() {
		if q.atRedirect() {
			if redirects = append(redirects, q.redirect()); q.Mark() == words {
				return q.fail()
			}
			continue
		}
		start := q.at
		q.Push(q.word(split))
		// A first word with a bracket may be an element that is assigned to.
		if q.Mark() == words+1 && (arrays || strings.LastIndexByte(q.src[start:q.at], '[') > 0 && q.src[start] != '"') {
			return q.fail()
		}
	}
	switch q.Mark() {
	case m:
		return q.fail()
	case words:
		return q.Reduce(m, ir.Block, pos, "")
	}
	for _, r := range redirects {
		q.Push(r)
	}
	return q.Close(m, ir.Command, pos, "")
}

// name returns the name of a variable, if one comes next.
func (q *quick) name() string {
	end := q.at
	for end < len(q.src) && isWordByte(q.src[end]) {
		end++
	}
	if isDigit(q.peek(0)) {
		return ""
	}
	return q.src[q.at:end]
}

func (q *quick) atAssignment() bool {
	n := len(q.name())
	return n > 0 && (q.peek(n) == '=' || q.peek(n) == '+' && q.peek(n+1) == '=')
}

func (q *quick) assignment() (n *ir.Node, array bool) {
	pos := q.at
	target := q.Leaf(ir.Name, pos, q.name())
	q.at += len(target.Text)
	appends := q.got("+")
	q.want("=")
	var value *ir.Node
	switch array = q.peek(0) == '('; {
	case array:
		value = q.array()
	case q.atWord():
		value = q.word(whole)
	default:
		value = q.Leaf(ir.Str, pos, "")
	}
	if appends {
		value = q.Over(ir.Binary, "+", q.Again(target), value)
	}
	return q.Over(ir.Assign, "", target, value), array
}

func (q *quick) array() *ir.Node {
	m, pos := q.Mark(), q.at
	q.at++
	for q.emptyLines(); q.atWord() && q.peek(0) != '[' && q.peek(0) != '=' && len(q.docs) == 0; q.emptyLines() {
		start := q.at
		if q.Push(q.word(split)); q.src[start] != '"' && strings.Contains(q.src[start:q.at], "=") || strings.Contains(q.src[start:q.at], `"=`) {
			q.fail() // the full parser may take it for the value of an element
		}
	}
	if q.want(")"); q.atWord() {
		q.fail()
	}
	return q.Close(m, ir.List, pos, "")
}
