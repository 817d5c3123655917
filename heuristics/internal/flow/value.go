package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	// hole stands for an unknown part of a text.
	hole = "…"

	maxTexts  = 24      // alternatives kept for one value
	maxItems  = 1 << 14 // elements kept for one list
	maxText   = 1 << 18 // bytes of a folded text
	maxTaints = 16
	maxHops   = 5
)

// A value is everything known about an expression.
type value struct {
	texts  []string // what it may spell; none when unknown
	hidden string   // the encoding or trick that texts were recovered from
	taints []*taint // its sources, those of its parts included

	items  []*value
	fields map[string]*value
	keys   []string // of fields, in order
	loose  []*taint // the sources that belong to no known field

	role   role
	symbol string // the library name it came from, such as "os.environ" or "requests.session()"
	fn     *function
	module *scope
	peer   *value // the other end of a connection, or the command of a process
}

type role uint8

const (
	plain role = iota
	number
	list
	object      // an instance: an unknown field of it holds nothing
	class       // its fields are its methods
	handle      // an open file: texts are its path
	archive     // an archive being written: texts are its path
	connection  // a request or client
	socket      // a raw connection
	process     // a child process
	environment // all environment variables
	partial     // the function peer, with the arguments in items and fields
)

// Sources that are not a class of secret.
const (
	downloaded signal.Class = "downloaded" // subject is the URL
	received   signal.Class = "received"   // from a raw socket; subject is the peer
	requested  signal.Class = "requested"  // from a request to a server that the package runs
	decoded    signal.Class = "decoded"    // subject is the encoding
	answer     signal.Class = "answer"     // the output of a downloaded command; subject is the URL
)

// A taint says that a value was made from a source. It is never changed once made.
type taint struct {
	class   signal.Class
	subject string
	hidden  string
	way     []hop
	auth    bool // it sits where a credential is expected
	part    bool // only a piece of the source was picked out
	// argument is set once it has been put after the first word of a text.
	argument bool
}

type hop struct {
	at   site
	text string
}

func (f *frame) origin(class signal.Class, subject, text string) *taint {
	return &taint{class: class, subject: subject, way: []hop{{f.site(), text}}}
}

func (t *taint) isData() bool {
	return t.class != downloaded && t.class != received && t.class != requested && t.class != decoded && t.class != answer
}

func unknown() *value { return &value{} }

func orUnknown(v *value) *value {
	if v == nil {
		return unknown()
	}
	return v
}

func text(s string) *value {
	one := &struct {
		value
		spelling [1]string
	}{spelling: [1]string{s}}
	one.texts = one.spelling[:]
	return &one.value
}

func listOf(items ...*value) *value {
	return &value{role: list, items: items, taints: taintsOf(items...)}
}

// derived is an unknown value made from the given ones.
func derived(from ...*value) *value { return &value{taints: taintsOf(from...)} }

// text returns the first spelling, or a hole.
func (v *value) text() string {
	if v == nil || len(v.texts) == 0 {
		return hole
	}
	return v.texts[0]
}

// known reports whether the value is one text without holes.
func (v *value) known() bool {
	return v != nil && len(v.texts) == 1 && !strings.Contains(v.texts[0], hole)
}

func (v *value) spellings() []string {
	if len(v.texts) == 0 {
		return []string{hole}
	}
	return v.texts
}

// from returns the first source of one of the classes.
func (v *value) from(classes ...signal.Class) *taint {
	if v != nil {
		for _, t := range v.taints {
			if slices.Contains(classes, t.class) {
				return t
			}
		}
	}
	return nil
}

// mapTexts returns a text value with fn applied to each spelling.
func (v *value) mapTexts(fn func(string) string) *value {
	out := &value{taints: v.taints, hidden: v.hidden}
	for _, s := range v.texts {
		out.texts = addText(out.texts, fn(s))
	}
	return out
}

// mapTaints returns a copy of v whose sources went through fn, which may drop one.
func (v *value) mapTaints(fn func(taint) (taint, bool)) *value {
	if len(v.taints) == 0 {
		return v
	}
	out := *v
	out.taints = nil
	for _, t := range v.taints {
		if changed, keep := fn(*t); keep {
			out.taints = addTaints(out.taints, &changed)
		}
	}
	return &out
}

func (v *value) asAuth() *value {
	return v.mapTaints(func(t taint) (taint, bool) { t.auth = true; return t, true })
}

func (v *value) asPart() *value {
	return v.mapTaints(func(t taint) (taint, bool) { t.part = true; return t, true })
}

// through adds a step to the way of each source.
func (f *frame) through(v *value, text string) *value {
	return v.mapTaints(func(t taint) (taint, bool) {
		if len(t.way) < maxHops {
			t.way = append(slices.Clip(t.way), hop{f.site(), text})
		}
		return t, true
	})
}

func (v *value) setField(name string, field *value) {
	if v.fields == nil {
		v.fields, v.loose = map[string]*value{}, v.taints
	}
	if _, ok := v.fields[name]; !ok {
		v.keys = append(v.keys, name)
	}
	v.fields[name] = field
	v.taints = addTaints(v.taints, field.taints...)
}

// absorb adds sources to v that belong to no particular field.
func (v *value) absorb(taints []*taint) {
	v.taints = addTaints(v.taints, taints...)
	if v.fields != nil {
		v.loose = addTaints(v.loose, taints...)
	}
}

// element is what a loop over v sees.
func (v *value) element() *value {
	switch {
	case len(v.items) > 0:
		out := join(v.items[:min(len(v.items), 4*maxTexts)]...)
		if len(v.items) > 1 {
			out.taints = addTaints(out.taints, v.taints...)
		}
		return out
	case v.fields != nil && v.role == plain:
		return &value{texts: slices.Clip(v.keys[:min(len(v.keys), maxTexts)]), taints: v.loose}
	}
	return &value{texts: v.texts, taints: v.taints, hidden: v.hidden, peer: v.peer}
}

// join returns a value that may be any of the given ones.
func join(values ...*value) *value {
	var out *value
	shared := true
	for _, v := range values {
		if v == nil || v == out {
			continue
		}
		if out == nil {
			out = v
			continue
		}
		if shared {
			clone := *out
			out, shared = &clone, false
		}
		out.merge(v)
	}
	return orUnknown(out)
}

func (v *value) merge(other *value) {
	// A known text on one branch says nothing of what comes from outside on the other.
	foreign := len(v.texts) > 0 && other.isForeignText() || len(other.texts) > 0 && v.isForeignText()
	if v.texts = addTexts(v.texts, other.texts); foreign {
		v.texts = addText(v.texts, hole)
	}
	v.taints = addTaints(v.taints, other.taints...)
	switch {
	case len(v.items) == 0:
		v.items = other.items
	case len(v.items) == len(other.items) && len(v.items) <= 4 && len(v.items[0].items)+len(other.items[0].items) == 0:
		// Rows of a table keep their columns apart.
		rows := make([]*value, len(v.items))
		for i := range rows {
			rows[i] = &value{texts: addTexts(v.items[i].texts, other.items[i].texts), taints: addTaints(v.items[i].taints, other.items[i].taints...)}
		}
		v.items = rows
	case len(other.items) > len(v.items):
		v.items = other.items
	}
	if len(other.fields) > len(v.fields) {
		v.fields, v.keys, v.loose = other.fields, slices.Clip(other.keys), addTaints(other.loose, v.taints...)
	} else if v.fields != nil {
		v.loose = addTaints(v.loose, other.taints...)
	}
	if v.role == plain || v.role == number {
		v.role = other.role
	}
	// A name such as None is a symbol too, but says less than a library's.
	if v.symbol == "" || !strings.ContainsAny(v.symbol, ".(") && other.symbol != "" && emptyNames[v.symbol] {
		v.symbol = other.symbol
	}
	if v.hidden == "" {
		v.hidden = other.hidden
	}
	if v.fn == nil {
		v.fn = other.fn
	}
	if v.module == nil {
		v.module = other.module
	}
	if v.peer == nil {
		v.peer = other.peer
	}
}

func (v *value) isForeignText() bool {
	return len(v.texts) == 0 && v.fields == nil && len(v.items) == 0 && v.from(downloaded, received, requested, decoded) != nil
}

var emptyNames = set("none null undefined false true")

func addText(texts []string, s string) []string { return addTexts(texts, []string{s}) }

// addTexts leaves texts as it is, since values share it.
func addTexts(texts, more []string) []string {
	shared := true
	for i, s := range more {
		if slices.Contains(texts, s) {
			continue
		}
		if shared {
			texts, shared = append(make([]string, 0, min(maxTexts, len(texts)+len(more)-i)), texts...), false
		}
		// The newest is always kept, so that padding a list cannot push out its last entry.
		texts = append(texts[:min(len(texts), maxTexts-1)], s)
	}
	return slices.Clip(texts)
}

func taintsOf(values ...*value) []*taint {
	var all []*taint
	for _, v := range values {
		if v != nil {
			all = addTaints(all, v.taints...)
		}
	}
	return all
}

func addTaints(all []*taint, more ...*taint) []*taint {
	if len(all) == 0 {
		return more
	}
	for _, t := range more {
		same := func(u *taint) bool {
			// Past the limit only a new class gets in, so a flood of one cannot hide another.
			return u.class == t.class && (len(all) >= maxTaints || u.subject == t.subject && u.auth == t.auth && u.part == t.part && u.argument == t.argument)
		}
		if !slices.ContainsFunc(all, same) {
			all = append(slices.Clip(all), t)
		}
	}
	return all
}

// render spells a value roughly as JSON, so that what is written to a file can be read.
func render(v *value) string {
	if v.fields == nil && len(v.items) == 0 && len(v.texts) == 1 {
		return v.texts[0]
	}
	var b strings.Builder
	renderTo(&b, v, 0)
	return b.String()
}

func renderTo(b *strings.Builder, v *value, depth int) {
	const maxDepth, maxBytes = 6, 1 << 13
	switch {
	case depth > maxDepth || b.Len() > maxBytes:
		b.WriteString(hole)
	case v.fields != nil:
		b.WriteString("{")
		for _, key := range v.keys {
			if field := v.fields[key]; field != nil && b.Len() <= maxBytes {
				b.WriteString(`"` + key + `": `)
				renderTo(b, field, depth+1)
				b.WriteString(",\n")
			}
		}
		b.WriteString("}")
	case v.role == list:
		b.WriteString("[")
		for _, item := range v.items[:min(len(v.items), 64)] {
			renderTo(b, item, depth+1)
			b.WriteString(",\n")
		}
		b.WriteString("]")
	case len(v.texts) == 0 && emptyNames[v.symbol]:
		b.WriteString(v.symbol)
	case depth == 0:
		b.WriteString(strings.Join(v.spellings(), "\n"))
	default:
		b.WriteString(`"` + v.text() + `"`)
	}
}
