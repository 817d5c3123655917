package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// eval returns the value of an expression, or the output of a shell statement.
func (f *frame) eval(n *ir.Node) *value {
	if n == nil {
		return f.blank()
	}
	f.spend(1)
	switch n.Op {
	case ir.Str:
		return f.literal(n)
	case ir.Num:
		v := f.word(n.Text)
		v.role = number
		return v
	case ir.Name:
		f.pos = n.Pos
		return f.variable(n.Text)
	case ir.Env:
		f.pos = n.Pos
		return f.environmentVariable(n.Text)
	case ir.Attr:
		base := f.eval(n.Kids[0])
		f.pos = n.Pos
		return f.member(base, n.Text)
	case ir.Index:
		base, key := f.eval(n.Kids[0]), f.eval(n.Kids[1])
		f.pos = n.Pos
		return f.index(base, key)
	case ir.Slice:
		return f.slice(n)
	case ir.Concat:
		return f.concat(f.evalInto(make([]*value, 0, fewOperands), n.Kids)...)
	case ir.Binary:
		return f.binary(n.Text, f.evalAll(n.Kids))
	case ir.Either:
		choices := f.evalInto(make([]*value, 0, fewOperands), n.Kids)
		f.noticePayee(n, choices)
		return join(choices...)
	case ir.List, ir.Pair:
		return listOf(f.evalAll(n.Kids)...)
	case ir.Dict:
		return f.dict(n)
	case ir.Spread, ir.Keyword, ir.Split:
		return f.eval(n.Kids[0])
	case ir.Call:
		return f.call(n)
	case ir.Import:
		f.pos = n.Pos
		return f.importModule(n.Text)
	case ir.Func:
		return f.define(n)
	case ir.Class:
		return f.defineClass(n)
	case ir.Collect:
		return f.collect(n.Kids[0])
	case ir.Block:
		return f.block(n.Kids)
	case ir.Assign:
		if n.Kids[0].Op == ir.Name && n.Kids[1].Op == ir.Call {
			f.assigning = n
		}
		v := f.capture(n.Kids[1])
		if f.assign(n.Kids[0], v); f.isShell() {
			return f.word("")
		}
		return v
	case ir.Return:
		if len(n.Kids) > 0 {
			f.result = join(f.result, f.capture(n.Kids[0]))
		}
		return f.word("")
	case ir.Branch:
		f.branches++
		out := f.block(n.Kids)
		f.branches--
		return out
	case ir.Loop:
		return f.loop(n)
	case ir.Command:
		return f.command(n)
	case ir.Pipe:
		return f.pipe(n.Kids)
	case ir.Redirected:
		return f.redirected(n.Kids[1:], func() *value { return f.eval(n.Kids[0]) })
	case ir.Capture:
		return f.substitution(n)
	case ir.Background:
		return f.background(n.Kids[0])
	default:
		for _, kid := range n.Kids {
			f.capture(kid)
		}
		return f.blank()
	}
}

// evalAll evaluates nodes in order, and opens spreads of known lists.
func (f *frame) evalAll(nodes []*ir.Node) []*value {
	return f.evalInto(make([]*value, 0, len(nodes)), nodes)
}

// fewOperands is the room on the stack for values that are combined at once.
const fewOperands = 8

func (f *frame) evalInto(values []*value, nodes []*ir.Node) []*value {
	for _, n := range nodes {
		v := f.eval(n)
		if n != nil && n.Op == ir.Spread && len(v.items) > 0 && len(values)+len(v.items) <= maxItems && f.spend(len(v.items)) {
			values = append(values, v.items...)
		} else {
			values = append(values, v)
		}
	}
	return values
}

// capture evaluates a node whose output is kept rather than shown.
func (f *frame) capture(n *ir.Node) *value {
	was := f.captured
	f.captured = true
	v := f.eval(n)
	f.captured = was
	return v
}

func (f *frame) literal(n *ir.Node) *value {
	v := f.word(n.Text)
	if len(n.Kids) > 0 {
		v.hidden = n.Kids[0].Text
	}
	if f.unit.Lang == source.PowerShell && strings.Count(n.Text, "%") >= 2 {
		v = f.batchWord(n.Text)
	}
	if f.unit.Lang == source.Shell && strings.Contains(n.Text, "toJSON(secrets)") {
		v.taints = []*taint{f.origin(signal.Environment, "all secrets of the repository", "expands every secret of the repository")}
	}
	if f.unit.holes != nil && strings.Contains(n.Text, hole) {
		v.taints = f.unit.holes
		if before, _, _ := strings.Cut(n.Text, hole); expectsCredential(before) {
			return v.asAuth()
		}
	}
	return v
}

// batchWord expands the %NAME% variables of cmd.exe.
func (f *frame) batchWord(word string) *value {
	var parts []*value
	for i, part := range strings.SplitN(word, "%", 9) {
		switch set, _ := f.scope.find(lower(part)); {
		case i%2 == 0 || strings.Contains(part, " "):
			parts = append(parts, text(part))
		case set != nil:
			parts = append(parts, set)
		default:
			parts = append(parts, f.environmentVariable(strings.ToUpper(part)))
		}
	}
	return f.concat(parts...)
}

func (f *frame) block(nodes []*ir.Node) *value {
	// Functions can be called above their definition.
	for _, n := range nodes {
		if n.Op == ir.Func && n.Text != "" && !f.isShell() {
			f.define(n)
		}
	}
	var last *value
	var outputs []*value
	for _, n := range nodes {
		if n.Op == ir.Func && n.Text != "" && !f.isShell() {
			continue
		}
		last = f.eval(n)
		if f.isShell() && f.captured && (len(last.taints) > 0 || last.text() != "") && n.Op != ir.Test {
			outputs = append(outputs, last)
		}
	}
	switch {
	case len(outputs) == 1:
		return outputs[0]
	case len(outputs) > 1:
		return f.lines(outputs)
	}
	if last == nil {
		return f.blank()
	}
	return last
}

// lines joins the outputs of several statements.
func (f *frame) lines(outputs []*value) *value {
	out := join(outputs...)
	all := &value{taints: out.taints, hidden: out.hidden, texts: out.texts}
	if len(outputs) <= 64 {
		all.texts = append([]string{f.joinWith(outputs, "\n").text()}, out.texts[:min(len(out.texts), maxTexts-1)]...)
	}
	return all
}

func (f *frame) loop(n *ir.Node) *value {
	over := f.capture(n.Kids[1])
	if f.unit.Lang == source.Shell && len(over.items) == 1 && over.items[0].role == list {
		over = over.items[0] // "${array[@]}"
	}
	if n.Kids[0] != nil {
		f.assign(n.Kids[0], f.iterate(over))
	}
	f.branches++
	out := f.eval(n.Kids[2])
	f.branches--
	return out
}

func (f *frame) iterate(over *value) *value {
	if over.role == handle {
		return f.read(over).element()
	}
	return over.element()
}

// collect evaluates a comprehension, once for each element where they are all known:
// that is how lists of character codes get turned into text.
func (f *frame) collect(n *ir.Node) *value {
	if n.Op != ir.Loop {
		return listOf(f.eval(n))
	}
	over := f.eval(n.Kids[1])
	outer := f.scope
	f.scope = newScope(outer)
	defer func() { f.scope = outer }()
	return f.mapOver(over, func(item *value) *value {
		f.bind(n.Kids[0], item)
		return f.eval(n.Kids[2])
	})
}

func (f *frame) mapOver(over *value, fn func(*value) *value) *value {
	if (len(over.items) > 1 && over.items[0].role == number && over.items[0] != over.items[1] || isEncodedList(over)) && f.frames < maxFrames/2 && f.fuel > baseFuel/2 {
		items := make([]*value, 0, len(over.items))
		f.unrolling = true
		for _, item := range over.items {
			if f.fuel > baseFuel/2 {
				items = append(items, fn(item))
			}
		}
		f.unrolling = false
		return listOf(items...)
	}
	return someOf(fn(f.iterate(over)))
}

// isEncodedList reports whether a list has a few known texts, the longest of which looks encoded.
func isEncodedList(v *value) bool {
	if len(v.items) < 2 || len(v.items) > 16 || v.items[0] == v.items[1] {
		return false
	}
	longest := ""
	for _, item := range v.items {
		if !item.known() || strings.Contains(item.text(), " ") {
			return false
		} else if len(item.text()) > len(longest) {
			longest = item.text()
		}
	}
	return len(longest) >= 16 && !strings.ContainsAny(longest, "._-") && strings.ContainsAny(longest, "0123456789=")
}

// someOf is a list of unknown length whose elements are like v.
func someOf(v *value) *value { return listOf(v, v) }

func (f *frame) dict(n *ir.Node) *value {
	out := f.blank()
	out.fields = map[string]*value{}
	for _, entry := range n.Kids {
		if entry.Op != ir.Pair {
			out.include(f.eval(entry))
			continue
		}
		key := f.eval(entry.Kids[0])
		out.store(key, f.capture(entry.Kids[1]))
	}
	return out
}

// include copies the entries of another dictionary.
func (v *value) include(other *value) {
	if other.role == environment && v.role == plain {
		v.role = environment
	}
	if other.fields == nil || len(other.keys) > 256 {
		v.absorb(other.taints)
		return
	}
	v.absorb(other.loose)
	for _, key := range other.keys {
		if field := other.fields[key]; field != nil {
			v.setField(key, field)
		}
	}
}

func (v *value) store(key, field *value) {
	if !key.known() {
		v.absorb(taintsOf(key, field))
		v.setField(hole, join(v.fields[hole], field))
		return
	}
	if namesCredential(key.text()) {
		field = field.asAuth()
	}
	v.setField(key.text(), field)
}

func (f *frame) variable(name string) *value {
	if f.unit.Lang == source.Shell {
		if v := f.positional(name); v != nil {
			return v
		}
	}
	if v, _ := f.scope.find(name); v != nil {
		return v
	}
	if v := f.builtinName(name); v != nil {
		return v
	}
	for s := f.scope; s != nil; s = s.parent {
		for _, m := range s.starred {
			if m.module != nil && m.module.own(name) != nil || m.module == nil && libraryCalls()[m.symbol+"."+strings.ToLower(name)] != 0 {
				return f.member(m, name)
			}
		}
	}
	return f.standingFor(strings.ToLower(name))
}

func (f *frame) index(base, key *value) *value {
	switch {
	case f.unit.Lang == source.Shell && (base.role != list || slices.ContainsFunc(base.items, func(v *value) bool { return !v.known() })):
		return base // an expansion may have moved the elements
	case key.role == number && base.role == list:
		if i, err := strconv.Atoi(key.text()); err == nil && i >= 0 && i < len(base.items) {
			return base.items[i]
		}
		return base.element()
	case base.symbol == "process.argv" && key.text() == "0":
		return text("node")
	case base.symbol == "sys.modules" && key.known():
		return f.importModule(key.text())
	case base.symbol == "globals()" && key.text() == "__builtins__":
		return f.standingFor("builtins")
	case key.role == number:
		return f.madeFrom(base).asPart()
	case key.known():
		v := f.member(base, key.text())
		if key.hidden != "" && v.symbol != "" {
			return &value{symbol: v.symbol, role: v.role, taints: v.taints, hidden: key.hidden}
		}
		return v
	case base.role == environment:
		return f.environmentAt(key)
	case base.role == list:
		return base.element()
	case base.fields != nil && base.role == plain:
		var fields []*value
		for _, name := range base.keys[:min(len(base.keys), maxTexts)] {
			if len(key.texts) == 0 || name == hole || slices.Contains(key.texts, name) {
				fields = append(fields, base.fields[name])
			}
		}
		return join(append(fields, &value{taints: base.loose})...)
	}
	return f.madeFrom(base).asPart()
}
