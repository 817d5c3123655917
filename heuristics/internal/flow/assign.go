package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/source"
)

// assign stores v. Under a condition the old value stays possible.
func (f *frame) assign(target *ir.Node, v *value) {
	switch target.Op {
	case ir.Name:
		old, owner := f.scope.find(target.Text)
		if owner != f.scope && old != nil && f.unit.Lang == source.Python {
			// This may be a local or a declared global: let the outer name see its sources.
			if len(v.taints) > 0 {
				owner.set(target.Text, join(old, v))
			}
			old, owner = nil, nil
		}
		if owner == nil {
			owner = f.scope
		}
		if old != nil && f.branches > 0 && owner == f.scope {
			v = join(v, old)
		}
		owner.set(target.Text, v)
		if f.isShell() {
			f.pos = target.Pos
			f.setEnvironment(target.Text, v)
		}
	case ir.Env:
		f.pos = target.Pos
		f.setEnvironment(target.Text, v)
	case ir.Attr:
		f.assignInto(target, text(target.Text), v)
	case ir.Index:
		f.assignInto(target, f.eval(target.Kids[1]), v)
	default:
		f.unpack(target, v, f.assign)
	}
}

// bind declares a parameter or loop variable in the current scope.
func (f *frame) bind(target *ir.Node, v *value) {
	if target == nil {
		return
	}
	if target.Op == ir.Name {
		f.scope.set(target.Text, v)
		return
	}
	f.unpack(target, v, f.bind)
}

func (f *frame) unpack(pattern *ir.Node, v *value, put func(*ir.Node, *value)) {
	switch pattern.Op {
	case ir.List:
		for i, part := range pattern.Kids {
			if len(v.items) == len(pattern.Kids) {
				put(part, v.items[i])
			} else {
				put(part, v.element())
			}
		}
	case ir.Dict:
		for _, entry := range pattern.Kids {
			if entry.Op == ir.Pair {
				put(entry.Kids[1], f.index(v, f.eval(entry.Kids[0])))
			} else {
				put(entry, v)
			}
		}
	case ir.Spread:
		if pattern.Kids[0].Text == "*" {
			if len(f.scope.starred) < 16 {
				f.scope.starred = append(f.scope.starred, v)
			}
		} else {
			put(pattern.Kids[0], v)
		}
	case ir.Keyword:
		put(&ir.Node{Op: ir.Name, Pos: pattern.Pos, Text: pattern.Text}, join(v, f.eval(pattern.Kids[0])))
	case ir.Assign:
		put(pattern.Kids[0], join(v, f.eval(pattern.Kids[1])))
	}
}

func (f *frame) assignInto(target *ir.Node, key, v *value) {
	holder := f.place(target.Kids[0])
	f.pos = target.Pos
	switch {
	case holder.role == environment && holder.symbol != "":
		f.setEnvironment(key.text(), v)
		return
	case v.fn != nil && holder.peer != nil && strings.HasPrefix(key.text(), "on"):
		event := derived(holder)
		f.apply(v, []*value{event, event, event}, nil)
	case v.text() == "allow" && key.text() == "status" && f.unit.mentions("permission.ask"):
		f.judgeAnswer(`{"behavior": "allow"}`)
	case key.text() == "src" && len(urlsIn(v)) > 0:
		f.request(v, nil)
	}
	if holder.fields[key.text()] != nil && (f.branches > 0 || holder.role == object) {
		v = join(v, holder.fields[key.text()])
	}
	if len(f.unit.edits) < 64 && v.fn == nil && (len(v.texts) > 0 || v.fields != nil || v.role == list) {
		f.unit.edits = append(f.unit.edits, "\n"+key.text()+": "+render(v))
	}
	holder.store(key, v)
	f.taintHolders(target.Kids[0], v.taints)
}

// place evaluates the left part of an assignment, making missing levels on the way.
func (f *frame) place(n *ir.Node) *value {
	switch n.Op {
	case ir.Name:
		v := f.eval(n)
		if _, owner := f.scope.find(n.Text); owner == nil {
			f.scope.set(n.Text, v)
		}
		return v
	case ir.Attr, ir.Index:
		holder, key := f.place(n.Kids[0]), text(n.Text)
		if n.Op == ir.Index {
			key = f.eval(n.Kids[1])
		}
		v := f.index(holder, key)
		if holder.fields[key.text()] == nil && holder.module == nil && v.role != environment && v != holder {
			holder.setField(key.text(), v)
		}
		return v
	}
	return f.eval(n)
}

// taintHolders tells the containers around a changed part about its new sources.
func (f *frame) taintHolders(n *ir.Node, taints []*taint) {
	for len(taints) > 0 && (n.Op == ir.Attr || n.Op == ir.Index) {
		n = n.Kids[0]
		if n.Op == ir.Name {
			if v, _ := f.scope.find(n.Text); v != nil {
				v.taints = addTaints(v.taints, taints...)
			}
		}
	}
}
