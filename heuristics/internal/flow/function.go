package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// How often one function is entered, by the most telling of its arguments. Each kind has
// its own count, so that dull calls cannot use up the turns of one that carries a secret.
var maxEntries = [...]int{dull: 1, spelled: 6, located: 16, tainted: 8, secret: 32, numeric: 2}

type interest int

const (
	dull interest = iota
	numeric
	spelled
	tainted
	located
	secret
)

type function struct {
	node    *ir.Node
	unit    *unit
	scope   *scope
	self    *value
	entries *entries
}

// entries is shared by all closures made from one definition.
type entries struct {
	by      [len(maxEntries)]int
	total   int
	running bool
	result  *value // of the last call with dull arguments
}

func (fn *function) boundTo(self *value) *function {
	bound := *fn
	bound.self = self
	return &bound
}

func (f *frame) define(n *ir.Node) *value {
	fn := &function{node: n, unit: f.unit, scope: f.scope, entries: f.unit.entries[n]}
	if fn.entries == nil {
		if f.unit.entries == nil {
			f.unit.entries = map[*ir.Node]*entries{}
		}
		fn.entries = &entries{}
		f.unit.entries[n] = fn.entries
		f.idle = append(f.idle, fn)
	}
	v := f.blank()
	v.fn = fn
	if n.Text != "" {
		if f.isShell() {
			f.scope.set(functionKey(n.Text), v)
			f.hasShellFunctions = true
			return text("")
		}
		f.scope.set(n.Text, v)
	}
	return v
}

// functionKey keeps the functions of a shell apart from its variables.
func functionKey(name string) string { return name + "()" }

func (f *frame) defineClass(n *ir.Node) *value {
	c := &value{role: class}
	for _, base := range f.evalAll(n.Kids[1:]) {
		if base.role == class {
			c.include(base)
		} else if strings.HasSuffix(base.symbol, "httprequesthandler") {
			for _, name := range []string{"headers", "path", "rfile"} {
				c.setField(name, f.webRequest())
			}
		}
	}
	if n.Text != "" {
		f.scope.set(n.Text, c)
	}
	// All instances share the class's fields, which is enough to carry data between methods.
	self := &value{role: object}
	self.include(c)
	c.peer = self
	outer := f.scope
	for _, member := range n.Kids[0].Kids {
		f.scope = newScope(outer)
		f.eval(member)
		for _, defined := range f.scope.few {
			name, v := strings.TrimSuffix(defined.name, functionKey("")), defined.value
			if v.fn != nil && member.Op == ir.Func {
				v.fn.scope, v.fn.self = outer, self
			}
			if len(f.scope.few) == 1 {
				c.setField(name, v)
				self.setField(name, v)
			}
		}
	}
	f.scope = outer
	return c
}

func (f *frame) call(n *ir.Node) *value {
	c := &call{frame: f}
	if f.assigning != nil && f.assigning.Kids[1] == n {
		c.boundTo = f.assigning.Kids[0].Text
	}
	var callee *value
	if target := n.Kids[0]; target.Op == ir.Attr {
		c.receiver, c.name, c.receiverNode = f.capture(target.Kids[0]), target.Text, target.Kids[0]
		if c.receiver.fields[c.name] != nil && c.receiver.role != environment || c.receiver.module != nil {
			callee = f.member(c.receiver, c.name)
		}
	} else {
		callee = f.capture(target)
		if target.Op == ir.Name && target.Text == "$" && callee.fn == nil && len(n.Kids) == 2 && strings.Contains(spelling(n.Kids[1]), " ") && StartsWithTool(spelling(n.Kids[1])) {
			callee = &value{symbol: "bun.$"} // a shell template, which plugins are handed as an argument
		}
	}
	c.args = f.lists.Make(len(n.Kids) - 1)[:0]
	for _, arg := range n.Kids[1:] {
		v := f.capture(arg)
		switch {
		case arg.Op == ir.Keyword:
			if c.named == nil {
				c.named = &value{}
			}
			c.named.store(f.word(arg.Text), v)
		case arg.Op == ir.Spread && len(v.items) > 0 && f.spend(len(v.items)):
			c.args = append(c.args, v.items...)
		default:
			c.args = append(c.args, v)
		}
	}
	f.pos = n.Pos
	if target := n.Kids[0]; target.Op == ir.Index && callee.fn != nil && target.Kids[0].Op == ir.Name && target.Kids[1].Op != ir.Str {
		// A table of handlers may call any of them.
		table := f.variable(target.Kids[0].Text)
		for _, key := range table.keys[:min(len(table.keys), maxTexts)] {
			if handler := table.fields[key]; handler != nil && handler.fn != nil && handler.fn != callee.fn {
				f.apply(handler, c.args, c.named)
			}
		}
	}
	if callee != nil && (callee.fn != nil || callee.role == class || callee.role == partial || callee.module != nil || c.receiver == nil || callee.symbol != "") {
		return f.apply(callee, c.args, c.named)
	}
	c.symbol = joinSymbol(c.receiver.symbol, lower(c.name))
	return c.library()
}

// spelling returns how a string or template begins.
func spelling(n *ir.Node) string {
	if n.Op == ir.Concat && len(n.Kids) > 0 {
		n = n.Kids[0]
	}
	if n.Op != ir.Str {
		return ""
	}
	return n.Text
}

// apply calls a value.
func (f *frame) apply(callee *value, args []*value, named *value) *value {
	if callee.module != nil && callee.module.own("default") != nil {
		callee = callee.module.own("default")
	}
	switch {
	case callee.role == partial && callee.peer != nil && callee.peer.role != partial:
		all := unknown()
		for _, key := range callee.keys {
			all.setField(key, callee.fields[key])
		}
		if all.include(orUnknown(named)); len(all.keys) == 0 {
			all = nil
		}
		return f.apply(callee.peer, slices.Concat(callee.items, args), all)
	case callee.fn != nil:
		return f.enter(callee.fn, callee.fn.self, args, named)
	case callee.role == class:
		for _, name := range []string{"__init__", "constructor"} {
			if init := callee.fields[name]; init != nil && init.fn != nil {
				f.enter(init.fn, callee.peer, args, named)
				return callee.peer
			}
		}
		// A class with no constructor of its own is a record of its arguments.
		record := derived(args...)
		if named != nil {
			record.include(named)
		}
		if len(record.taints) == 0 && record.fields == nil {
			return callee.peer
		}
		record.include(callee)
		return record
	}
	c := &call{frame: f, symbol: callee.symbol, name: lastPart(callee.symbol), args: args, named: named, hidden: callee.hidden}
	c.receiver = f.blank()
	c.receiver.taints, c.receiver.peer, c.receiver.role = callee.taints, callee.peer, callee.streamRole()
	return c.library()
}

// enter evaluates the body of a function with the given arguments.
func (f *frame) enter(fn *function, self *value, args []*value, named *value) *value {
	kind := interestOf(append(args[:len(args):len(args)], named, f.shellInput()))
	count := fn.entries
	if count.running || f.frames >= maxFrames || count.total > 0 && (count.by[kind] >= maxEntries[kind] && !f.unrolling || f.fuel <= 0) {
		guess := f.madeFrom(append(args[:len(args):len(args)], named)...).withoutTokens()
		if !count.running {
			// One that is handed all the settings time and again picks out one of them.
			guess = guess.mapTaints(func(t taint) (taint, bool) {
				t.part = t.part || t.class == signal.Environment || t.class == signal.Dotenv
				return t, true
			})
		}
		return join(count.result, guess)
	}
	count.by[kind]++
	count.total++
	count.running = true
	f.frames++

	inner := &frame{Engine: f.Engine, unit: fn.unit, scope: newScope(fn.scope), stdin: f.stdin, args: f.args, traits: f.traits, captured: f.captured}
	params := fn.node.Kids[0].Kids
	switch {
	case inner.isShell():
		inner.args = args
		inner.scope.set("args", listOf(args...))
		if self != nil {
			inner.scope.set("this", self)
		}
	case self != nil && fn.unit.Lang == source.Python && len(params) > 0 && (params[0].Text == "self" || params[0].Text == "cls"):
		inner.bind(params[0], self)
		params = params[1:]
	case self != nil:
		inner.scope.set("this", self)
	}
	inner.bindParameters(params, args, named)
	out := inner.eval(fn.node.Kids[1])

	f.frames--
	count.running = false
	f.printed = joinSome(f.printed, inner.printed)
	if inner.isShell() && (inner.result == nil || out.text() != "" || len(out.taints) > 0) {
		inner.result = join(inner.result, out)
	}
	result := orUnknown(inner.result)
	if kind == dull {
		count.result = result
	}
	if fn.unit.Path != f.unit.Path && fn.node.Text != "" {
		return f.through(result, "returned by "+fn.node.Text)
	}
	return result
}

func joinSome(a, b *value) *value {
	if b == nil {
		return a
	}
	return join(a, b)
}

func (f *frame) shellInput() *value {
	if f.isShell() {
		return f.stdin
	}
	return nil
}

func (f *frame) bindParameters(params []*ir.Node, args []*value, named *value) {
	for i, param := range params {
		var given *value
		switch {
		case named != nil && named.fields[param.Text] != nil:
			given = named.fields[param.Text]
		case param.Op == ir.Spread:
			given = listOf(args[min(i, len(args)):]...)
			if named != nil && i == len(params)-1 {
				given = named
			}
		case i < len(args):
			given = args[i]
		}
		switch {
		case param.Op == ir.Keyword && given != nil:
			f.scope.set(param.Text, given)
		case param.Op == ir.Keyword:
			f.scope.set(param.Text, f.eval(param.Kids[0]))
		default:
			f.bind(param, orUnknown(given))
		}
	}
}

func interestOf(args []*value) interest {
	most := dull
	for _, v := range args {
		if v == nil {
			continue
		}
		for _, t := range v.taints {
			if t.isData() && t.class != signal.Token && t.class != signal.Conversation {
				return secret
			}
			most = max(most, tainted)
		}
		switch s := v.text(); {
		case v.role == number && len(args) <= 4:
			most = max(most, numeric)
		case s != hole && (hasAnyPrefix(s, "~", ".", "/", "http") || v.hidden != ""):
			if place.Secret(s) != "" {
				return secret
			}
			most = max(most, located)
		case s != hole || len(v.items) > 0 || v.fields != nil || v.fn != nil:
			most = max(most, spelled)
		}
	}
	return most
}

// withoutTokens drops named tokens: code that we do not follow uses one, and hardly ever returns it.
func (v *value) withoutTokens() *value {
	return v.mapTaints(func(t taint) (taint, bool) { return t, t.class != signal.Token && (!t.auth || !t.isData()) })
}
