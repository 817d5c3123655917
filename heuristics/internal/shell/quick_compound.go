package shell

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// compound reads a command that starts with a keyword or a bracket, or returns nil.
func (q *quick) compound(pos int) *ir.Node {
	if q.got("((") {
		return q.arithmetic(pos)
	}
	if q.sees("()") {
		return q.fail()
	}
	if q.got("(") {
		n := q.body(pos)
		q.want(")")
		return n
	}
	word, start := q.bare(), q.at
	q.at += len(word)
	switch word {
	case "{":
		n := q.body(pos)
		q.wantWord("}")
		return n
	case "if":
		return q.conditional(pos, start)
	case "while", "until":
		m := q.Mark()
		q.statements()
		return q.loop(pos, nil, q.Reduce(m, ir.Block, pos, ""))
	case "for":
		return q.each(pos)
	case "case":
		return q.choice(pos)
	case "[[":
		return q.test(pos)
	case "export", "local", "declare", "readonly":
		return q.declaration(pos)
	case "!", "]]", "let", "function", "typeset", "nameref", "time", "coproc", "select":
		return q.fail()
	}
	if isCloser(word) {
		return q.fail()
	}
	if q.got(" "); q.sees("()") && word != "" && !strings.ContainsAny(word, "=[?*+@!") {
		q.at += len("()")
		q.blanks()
		return q.function(pos, word)
	}
	q.at = start
	return nil
}

func (q *quick) function(pos int, name string) *ir.Node {
	if q.bare() != "{" {
		return q.fail()
	}
	n := q.New(ir.Func, pos, name, q.Leaf(ir.List, pos, ""), q.command(q.at))
	if !q.atLineEnd() {
		q.fail()
	}
	return n
}

func (q *quick) body(pos int) *ir.Node {
	m := q.Mark()
	q.statements()
	return q.Close(m, ir.Block, pos, "")
}

func (q *quick) conditional(pos, arm int) *ir.Node {
	m := q.Mark()
	for more := true; more; more = q.gotWord("elif") {
		q.statements()
		q.wantWord("then")
		q.Push(q.body(arm))
		arm = q.at
	}
	if q.gotWord("else") {
		q.Push(q.body(arm))
	}
	q.wantWord("fi")
	return q.Close(m, ir.Branch, pos, "")
}

func (q *quick) loop(pos int, name, head *ir.Node) *ir.Node {
	q.wantWord("do")
	body := q.body(pos)
	q.wantWord("done")
	return q.New(ir.Loop, pos, "", name, head, body)
}

func (q *quick) each(pos int) *ir.Node {
	q.blanks()
	name := q.Leaf(ir.Name, q.at, q.name())
	q.at += len(name.Text)
	if name.Text == "" || !q.got(" in ") {
		return q.fail()
	}
	m := q.Mark()
	for q.blanks(); q.atWord(); q.blanks() {
		q.Push(q.word(split))
	}
	q.got(";")
	q.emptyLines()
	return q.loop(pos, name, q.Close(m, ir.List, pos, ""))
}

func (q *quick) choice(pos int) *ir.Node {
	m := q.Mark()
	q.blanks()
	q.Push(q.word(whole))
	q.blanks()
	q.wantWord("in")
	for q.emptyLines(); !q.failed && !q.gotWord("esac"); q.emptyLines() {
		start := pos
		for more := true; more; more = q.got("|") {
			q.blanks()
			n := q.word(whole)
			if start = int(n.Pos); n.Op != ir.Str {
				q.Push(q.Over(ir.Test, "", n))
			}
			q.blanks()
		}
		q.want(")")
		arm := q.Mark()
		q.anyStatements()
		q.Push(q.Close(arm, ir.Block, start, ""))
		if !q.got(";;") && q.bare() != "esac" {
			q.fail()
		}
	}
	return q.Close(m, ir.Branch, pos, "")
}

// test reads [[ ]] without parentheses, of which only the operands are kept.
func (q *quick) test(pos int) *ir.Node {
	m := q.Mark()
	for more := true; more; more = q.got("&& ") || q.got("|| ") {
		q.blanks()
		q.got("! ")
		if word := q.bare(); len(word) == 2 && word[0] == '-' && strings.IndexByte("nzfdexrwsLt", word[1]) >= 0 {
			q.at += len(word)
			q.testOperand()
			continue
		}
		q.testOperand()
		switch word := q.bare(); word {
		case "==", "!=", "=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot":
			q.at += len(word)
			q.testOperand()
		case "=~":
			q.at += len(word)
			q.Push(q.expression())
			q.blanks()
		}
	}
	q.wantWord("]]")
	return q.Close(m, ir.Test, pos, "")
}

func (q *quick) testOperand() {
	q.blanks()
	if word := q.bare(); word == "]]" || word == "!" || len(word) == 2 && word[0] == '-' {
		q.fail()
	}
	q.Push(q.word(whole))
	q.blanks()
}

// expression reads a regular expression that has no blanks, quotes or variables.
func (q *quick) expression() *ir.Node {
	q.want(" ")
	pos := q.at
	text, _, _ := strings.Cut(q.src[pos:], " ")
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == '|', c == '$' && i == len(text)-1, c == '\\' && strings.HasPrefix(text[i+1:], "."):
		case classes[c] != 0:
			return q.fail()
		}
	}
	if !strings.HasPrefix(text, "^") || depth > 0 {
		return q.fail()
	}
	q.at += len(text)
	return q.Leaf(ir.Str, pos, unquote(q.unmask(text), whole))
}

// declaration reads export and its kin, where they name variables and print none.
func (q *quick) declaration(pos int) *ir.Node {
	m, named := q.Mark(), false
	for q.blanks(); q.atWord() && !q.atRedirect(); q.blanks() {
		switch word := q.bare(); {
		case q.atAssignment():
			n, _ := q.assignment()
			q.Push(n)
			named = true
		case word != "" && word == q.name():
			q.at += len(word)
			named = true
		case len(word) == 2 && word[0] == '-' && isLetter(word[1]) && word[1] != 'p':
			q.at += len(word)
		default:
			q.fail()
		}
	}
	if !named || q.atRedirect() {
		q.fail()
	}
	return q.Reduce(m, ir.Block, pos, "")
}
