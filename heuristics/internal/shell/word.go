package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

// A quoting says what backslashes and expansions mean in part of a word.
type quoting uint8

const (
	split    quoting = iota // unquoted, where expansions are split into words
	whole                   // unquoted, where they are not: assignments, tests, redirections
	quoted                  // in double quotes
	document                // in a here-document
	verbatim                // in a here-document with a quoted delimiter
)

func (l *lowerer) word(w *syntax.Word, q quoting) *ir.Node {
	if w == nil || len(w.Parts) == 0 {
		return l.Leaf(ir.Str, l.base, "")
	}
	pos := l.offset(w.Pos())
	if !l.Enter() {
		return l.Leaf(ir.Unknown, pos, "")
	}
	m := l.Mark()
	l.pushParts(w.Parts, q)
	l.Leave()
	n := l.join(m, pos, q)
	if n.Op == ir.Str && q <= whole && hasIdleBackslash(w, n.Text) {
		l.Flag(n, ir.SplitWords)
	}
	return n
}

// join makes a word of the parts pushed since mark.
func (l *lowerer) join(mark, pos int, q quoting) *ir.Node {
	broken := seamInWord(l.Since(mark))
	l.JoinText(mark)
	if l.Mark() == mark {
		return l.Leaf(ir.Str, pos, "")
	}
	n := l.Reduce(mark, ir.Concat, pos, "")
	if n.Op == ir.Str && q <= whole && broken && isPlain(n.Text) {
		l.Flag(n, ir.SplitWords)
	}
	return n
}

// seamInWord reports whether two literal parts meet between letters.
func seamInWord(parts []*ir.Node) bool {
	letter := false
	for _, p := range parts {
		if p.Op != ir.Str || p.Text == "" {
			continue
		}
		if letter && isWordByte(p.Text[0]) {
			return true
		}
		letter = isLetter(p.Text[len(p.Text)-1])
	}
	return false
}

// isPlain reports whether s needs no quotes and is not an option, as in -d'x'.
func isPlain(s string) bool {
	for i := range len(s) {
		if !isWordByte(s[i]) && strings.IndexByte("./~-", s[i]) < 0 {
			return false
		}
	}
	return s != "" && s[0] != '-'
}

// hasIdleBackslash reports whether w, which reads text, escapes a letter in mid-word.
// Windows paths do too, so the word must look like a command or an absolute path.
func hasIdleBackslash(w *syntax.Word, text string) bool {
	for _, p := range w.Parts {
		lit, ok := p.(*syntax.Lit)
		if !ok {
			continue
		}
		if i := strings.LastIndexByte(lit.Value, '\\'); i < 1 || i+1 == len(lit.Value) || !isWordByte(lit.Value[i+1]) {
			continue
		}
		const longestCommand = 10
		return isPlain(text) && (text[0] == '/' || text[0] == '~' ||
			len(text) <= longestCommand && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == "")
	}
	return false
}

func (l *lowerer) pushParts(parts []syntax.WordPart, q quoting) {
	for _, part := range parts {
		pos := l.offset(part.Pos())
		switch p := part.(type) {
		case *syntax.Lit:
			l.Push(l.Leaf(ir.Str, pos, unquote(l.unmask(p.Value), q)))
		case *syntax.SglQuoted:
			if p.Dollar {
				l.Push(l.Unescape(pos, l.unmask(p.Value), ir.Bash))
			} else {
				l.Push(l.Leaf(ir.Str, pos, l.unmask(p.Value)))
			}
		case *syntax.DblQuoted:
			l.pushParts(p.Parts, quoted)
		case *syntax.ParamExp:
			l.pushExpansion(l.parameter(pos, p), q)
		case *syntax.CmdSubst:
			l.pushExpansion(l.New(ir.Capture, pos, "", l.group(pos, p.Stmts, p.Last)), q)
		case *syntax.ProcSubst:
			l.Push(l.New(ir.Capture, pos, p.Op.String()[:1], l.group(pos, p.Stmts, p.Last)))
		case *syntax.ArithmExp:
			m := l.Mark()
			l.pushOperands(p.X)
			l.Push(l.Close(m, ir.Test, pos, ""))
		case *syntax.ExtGlob:
			l.Push(l.Leaf(ir.Str, pos, p.Op.String()+l.unmask(p.Pattern.Value)+")"))
		}
	}
}

func (l *lowerer) pushExpansion(n *ir.Node, q quoting) {
	if q == split {
		n = l.Over(ir.Split, "", n)
	}
	l.Push(n)
}

func unquote(s string, q quoting) string {
	if q == verbatim || strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) {
			if c := s[i+1]; q <= whole || c == '$' || c == '`' || c == '\\' || c == '"' && q == quoted {
				i++
			}
		}
		out = append(out, s[i])
	}
	return string(out)
}

func (l *lowerer) parameter(pos int, p *syntax.ParamExp) *ir.Node {
	if p.Param == nil {
		return l.Leaf(ir.Unknown, pos, "")
	}
	m := l.Mark()
	if p.Index != nil {
		l.Push(l.effects(pos, p.Index))
	}
	n := l.Leaf(ir.Name, pos, p.Param.Value)
	if index, ok := p.Index.(*syntax.Word); ok && len(index.Lit()) == 1 && isDigit(index.Lit()[0]) {
		n = l.Over(ir.Index, "", n, l.Leaf(ir.Num, pos, index.Lit()))
	}
	switch {
	case p.Length:
		n = l.Over(ir.Test, "", n)
	case p.Repl != nil:
		n = l.Over(ir.Call, "", l.Over(ir.Attr, "replace", n), l.operand(pos, p.Repl.Orig), l.operand(pos, p.Repl.With))
	case p.Slice != nil:
		n = l.slice(n, p.Slice)
	case p.Exp != nil:
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			n = l.Over(ir.Either, "", n, l.operand(pos, p.Exp.Word))
		case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
			n = l.operand(pos, p.Exp.Word)
		case syntax.RemSmallPrefix, syntax.RemLargePrefix:
			n = l.trimmed(n, "removeprefix", l.operand(pos, p.Exp.Word))
		case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
			n = l.trimmed(n, "removesuffix", l.operand(pos, p.Exp.Word))
		default:
			if p.Exp.Word != nil {
				l.Push(l.effects(pos, p.Exp.Word))
			}
		}
	}
	l.Push(n)
	return l.Reduce(m, ir.Block, pos, "")
}

// trimmed takes a fixed text off n. A pattern leaves it whole, and is pushed if it may run a command.
func (l *lowerer) trimmed(n *ir.Node, method string, cut *ir.Node) *ir.Node {
	if cut.Op == ir.Str && !strings.ContainsAny(cut.Text, "*?[") {
		return l.Over(ir.Call, "", l.Over(ir.Attr, method, n), cut)
	}
	if mayRun(cut) {
		l.Push(l.Over(ir.Test, "", cut))
	}
	return n
}

func (l *lowerer) operand(pos int, w *syntax.Word) *ir.Node {
	if w == nil {
		return l.Leaf(ir.Str, pos, "")
	}
	return l.word(w, whole)
}

// slice turns the length of ${x:offset:length} into the upper bound that Slice wants.
func (l *lowerer) slice(x *ir.Node, s *syntax.Slice) *ir.Node {
	var low, high *ir.Node
	if s.Offset != nil {
		low = l.arithmetic(int(x.Pos), s.Offset)
	}
	if s.Length != nil {
		high = l.arithmetic(int(x.Pos), s.Length)
		if low != nil && !strings.HasPrefix(high.Text, "-") {
			high = l.sum(low, high)
		}
	}
	return l.Over(ir.Slice, "", x, low, high, nil)
}

func (l *lowerer) sum(a, b *ir.Node) *ir.Node {
	x, errA := strconv.Atoi(a.Text)
	y, errB := strconv.Atoi(b.Text)
	switch {
	case a.Op != ir.Num || b.Op != ir.Num || errA != nil || errB != nil:
		return l.Over(ir.Binary, "+", l.Again(a), b)
	case x < 0 && x+y >= 0:
		return nil
	}
	return l.Leaf(ir.Num, int(b.Pos), strconv.Itoa(x+y))
}

// arithmetic lowers an index or a bound: a Num, a word, or a Test of its operands.
func (l *lowerer) arithmetic(pos int, x syntax.ArithmExpr) *ir.Node {
	sign := ""
	if u, ok := x.(*syntax.UnaryArithm); ok && u.Op == syntax.Minus {
		sign, x = "-", u.X
	}
	if w, ok := x.(*syntax.Word); ok {
		n := l.word(w, whole)
		if n.Op == ir.Str && n.Text != "" && strings.Trim(n.Text, "0123456789") == "" {
			return l.Leaf(ir.Num, int(n.Pos), sign+n.Text)
		}
		return n
	}
	m := l.Mark()
	l.pushOperands(x)
	return l.Close(m, ir.Test, pos, "")
}

// effects returns a Test of the operands of x if they may run a command, else nil.
func (l *lowerer) effects(pos int, x syntax.Node) *ir.Node {
	m := l.Mark()
	l.pushOperands(x)
	if slices.ContainsFunc(l.Since(m), mayRun) {
		return l.Close(m, ir.Test, pos, "")
	}
	l.Drop(m)
	return nil
}

func mayRun(n *ir.Node) bool {
	if n.Op == ir.Concat {
		return slices.ContainsFunc(n.Kids, func(k *ir.Node) bool { return k.Op != ir.Str && k.Op != ir.Name })
	}
	return n.Op != ir.Str && n.Op != ir.Name
}

// pushOperands pushes the words of tests and arithmetic, whose trees may be of any depth.
func (l *lowerer) pushOperands(todo ...syntax.Node) {
	slices.Reverse(todo)
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		switch x := next.(type) {
		case *syntax.Word:
			l.Push(l.word(x, whole))
		case *syntax.BinaryArithm:
			todo = append(todo, x.Y, x.X)
		case *syntax.BinaryTest:
			todo = append(todo, x.Y, x.X)
		case *syntax.UnaryArithm:
			todo = append(todo, x.X)
		case *syntax.UnaryTest:
			todo = append(todo, x.X)
		case *syntax.ParenArithm:
			todo = append(todo, x.X)
		case *syntax.ParenTest:
			todo = append(todo, x.X)
		}
	}
}
