package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

func (l *lowerer) pushStmts(stmts []*syntax.Stmt, last []syntax.Comment) {
	for _, s := range stmts {
		l.Push(l.stmt(s))
	}
	l.comments(last)
}

func (l *lowerer) block(pos int, stmts []*syntax.Stmt, last []syntax.Comment) *ir.Node {
	m := l.Mark()
	l.pushStmts(stmts, last)
	return l.Close(m, ir.Block, pos, "")
}

// group is block, without the Block around a single statement.
func (l *lowerer) group(pos int, stmts []*syntax.Stmt, last []syntax.Comment) *ir.Node {
	m := l.Mark()
	l.pushStmts(stmts, last)
	return l.Reduce(m, ir.Block, pos, "")
}

func (l *lowerer) stmt(s *syntax.Stmt) *ir.Node {
	if s == nil {
		return l.Leaf(ir.Block, l.base, "")
	}
	pos := l.offset(s.Pos())
	if !l.Enter() {
		return l.Leaf(ir.Unknown, pos, "")
	}
	defer l.Leave()
	l.comments(s.Comments)
	m, op := l.Mark(), ir.Redirected
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		op = ir.Command
		l.pushCall(call)
	} else if s.Cmd == nil {
		op = ir.Command
	} else {
		l.Push(l.compound(pos, s.Cmd))
	}
	for _, r := range s.Redirs {
		l.Push(l.redirect(r))
	}
	var n *ir.Node
	if op == ir.Command {
		n = l.Close(m, op, pos, "")
	} else {
		n = l.Reduce(m, op, pos, "")
	}
	if s.Background {
		return l.Over(ir.Background, "", n)
	}
	return n
}

func (l *lowerer) pushCall(c *syntax.CallExpr) {
	for _, a := range c.Assigns {
		l.Push(l.assign(a))
	}
	for _, w := range c.Args {
		l.Push(l.word(w, split))
	}
}

func (l *lowerer) compound(pos int, cmd syntax.Command) *ir.Node {
	m := l.Mark()
	switch c := cmd.(type) {
	case *syntax.CallExpr:
		l.pushCall(c)
		return l.Reduce(m, ir.Block, pos, "")
	case *syntax.BinaryCmd:
		return l.chain(pos, c)
	case *syntax.Block:
		return l.block(pos, c.Stmts, c.Last)
	case *syntax.Subshell:
		return l.block(pos, c.Stmts, c.Last)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			l.pushStmts(c.Cond, c.CondLast)
			l.Push(l.block(l.offset(c.Position), c.Then, c.ThenLast))
			l.comments(c.Last)
		}
		return l.Close(m, ir.Branch, pos, "")
	case *syntax.CaseClause:
		return l.caseClause(pos, c)
	case *syntax.WhileClause:
		return l.New(ir.Loop, pos, "", nil, l.group(pos, c.Cond, c.CondLast), l.block(pos, c.Do, c.DoLast))
	case *syntax.ForClause:
		return l.forClause(pos, c)
	case *syntax.FuncDecl:
		name := ""
		if c.Name != nil {
			name = c.Name.Value
		}
		return l.New(ir.Func, pos, name, l.Leaf(ir.List, pos, ""), l.stmt(c.Body))
	case *syntax.DeclClause:
		return l.declaration(pos, c)
	case *syntax.TimeClause:
		return l.stmt(c.Stmt)
	case *syntax.CoprocClause:
		return l.coprocess(pos, c)
	case *syntax.TestClause:
		l.pushOperands(c.X)
	case *syntax.ArithmCmd:
		l.pushOperands(c.X)
	case *syntax.LetClause:
		for _, x := range c.Exprs {
			l.pushOperands(x)
		}
	}
	return l.Close(m, ir.Test, pos, "")
}

func (l *lowerer) coprocess(pos int, c *syntax.CoprocClause) *ir.Node {
	m := l.Mark()
	if c.Name != nil {
		l.Push(l.word(c.Name, whole))
	}
	l.Push(l.stmt(c.Stmt))
	return l.New(ir.Background, pos, "", l.Reduce(m, ir.Block, pos, ""))
}

// chain flattens a pipeline or a list of && and ||, which the parser nests to the left.
func (l *lowerer) chain(pos int, c *syntax.BinaryCmd) *ir.Node {
	op := chainOp(c)
	links := []*syntax.Stmt{c.Y}
	for {
		left, ok := c.X.Cmd.(*syntax.BinaryCmd)
		if !ok || chainOp(left) != op || len(c.X.Redirs) > 0 {
			break
		}
		l.comments(c.X.Comments)
		c = left
		links = append(links, c.Y)
	}
	m := l.Mark()
	l.Push(l.stmt(c.X))
	for _, s := range slices.Backward(links) {
		l.Push(l.stmt(s))
	}
	return l.Close(m, op, pos, "")
}

func chainOp(c *syntax.BinaryCmd) ir.Op {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		return ir.Pipe
	}
	return ir.Branch
}

func (l *lowerer) caseClause(pos int, c *syntax.CaseClause) *ir.Node {
	m := l.Mark()
	l.Push(l.word(c.Word, whole))
	for _, item := range c.Items {
		l.comments(item.Comments)
		start := pos
		for _, p := range item.Patterns {
			n := l.word(p, whole)
			if start = int(n.Pos); n.Op != ir.Str {
				l.Push(l.Over(ir.Test, "", n))
			}
		}
		l.Push(l.block(start, item.Stmts, item.Last))
	}
	l.comments(c.Last)
	return l.Close(m, ir.Branch, pos, "")
}

func (l *lowerer) forClause(pos int, c *syntax.ForClause) *ir.Node {
	var name *ir.Node
	m, op := l.Mark(), ir.List
	switch head := c.Loop.(type) {
	case *syntax.WordIter:
		name = l.Leaf(ir.Name, l.offset(head.Name.Pos()), head.Name.Value)
		if !head.InPos.IsValid() {
			l.Push(l.Leaf(ir.Name, pos, "@"))
		}
		for _, w := range head.Items {
			l.Push(l.word(w, split))
		}
	case *syntax.CStyleLoop:
		op = ir.Test
		l.pushOperands(head.Init, head.Cond, head.Post)
	}
	return l.New(ir.Loop, pos, "", name, l.Close(m, op, pos, ""), l.block(pos, c.Do, c.DoLast))
}

// declaration lowers export, local and their kin. One that names no variable, or has -p,
// prints variables or computes their names, and stays a Command.
func (l *lowerer) declaration(pos int, c *syntax.DeclClause) *ir.Node {
	named, prints := false, false
	for _, a := range c.Args {
		named = named || a.Name != nil
		if a.Name == nil && a.Value != nil {
			flag := a.Value.Lit()
			prints = prints || strings.HasPrefix(flag, "-") && strings.Contains(flag, "p")
		}
	}
	m := l.Mark()
	for _, a := range c.Args {
		if !a.Naked {
			l.Push(l.assign(a))
		}
	}
	words := l.Mark()
	l.Push(l.Leaf(ir.Str, pos, c.Variant.Value))
	computed := false
	for _, a := range c.Args {
		switch {
		case a.Name == nil && a.Value != nil:
			l.Push(l.word(a.Value, split))
			computed = computed || a.Value.Lit() == ""
		case a.Name != nil && a.Naked:
			l.Push(l.Leaf(ir.Str, l.offset(a.Name.Pos()), a.Name.Value))
		}
	}
	if command := l.Close(words, ir.Command, pos, ""); !named || prints || computed {
		l.Push(command)
	}
	return l.Reduce(m, ir.Block, pos, "")
}

func (l *lowerer) assign(a *syntax.Assign) *ir.Node {
	if a.Name == nil {
		return l.word(a.Value, whole)
	}
	pos := l.offset(a.Name.Pos())
	target := l.Leaf(ir.Name, pos, a.Name.Value)
	if a.Index != nil {
		target = l.Over(ir.Index, "", target, l.arithmetic(pos, a.Index))
	}
	var value *ir.Node
	switch {
	case a.Array != nil:
		value = l.array(a.Array)
	case a.Value != nil:
		value = l.word(a.Value, whole)
	default:
		value = l.Leaf(ir.Str, pos, "")
	}
	if a.Append {
		value = l.Over(ir.Binary, "+", l.Again(target), value)
	}
	return l.Over(ir.Assign, "", target, value)
}

func (l *lowerer) array(a *syntax.ArrayExpr) *ir.Node {
	m, pos := l.Mark(), l.offset(a.Lparen)
	for _, e := range a.Elems {
		l.comments(e.Comments)
		if e.Index != nil {
			l.Push(l.effects(pos, e.Index))
		}
		if e.Value != nil {
			l.Push(l.word(e.Value, split))
		}
	}
	l.comments(a.Last)
	return l.Close(m, ir.List, pos, "")
}

// redirect returns nil for one that only copies or closes a descriptor.
func (l *lowerer) redirect(r *syntax.Redirect) *ir.Node {
	pos, op := l.offset(r.OpPos), ">"
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return l.New(ir.Redirect, pos, "<<", l.hereDocument(pos, r))
	case syntax.WordHdoc:
		op = "<<"
	case syntax.RdrIn, syntax.DplIn:
		op = "<"
	case syntax.RdrInOut:
		op = "<>"
	case syntax.AppOut, syntax.AppAll:
		op = ">>"
	}
	target := l.word(r.Word, whole)
	if (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && target.Op == ir.Str && strings.Trim(target.Text, "0123456789-") == "" {
		return nil
	}
	if r.N != nil && r.N.Value == "2" {
		op = "2" + op
	}
	return l.New(ir.Redirect, pos, op, target)
}

func (l *lowerer) hereDocument(pos int, r *syntax.Redirect) *ir.Node {
	if r.Hdoc == nil {
		return l.Leaf(ir.Str, pos, "")
	}
	if end := r.Word.Lit(); end == "" || strings.Contains(end, `\`) {
		return l.word(r.Hdoc, verbatim)
	}
	return l.word(r.Hdoc, document)
}
