package render

import (
	"cmp"
	"slices"

	"github.com/skillvet/skillvet/vet"
)

// Limits of the compact form.
const (
	maxUnasked = 6
	maxValues  = 12
	valueWidth = 80
)

// A powerKind is a kind of capability and its label on the page.
type powerKind struct{ kind, label string }

func powerKinds() []powerKind {
	return []powerKind{
		{"network", "hosts"}, {"secret", "secrets"}, {"write", "writes"},
		{"package", "packages"}, {"tool", "tools"}, {"command", "commands"},
	}
}

func reachRank(r vet.Reach) int {
	return slices.Index([]vet.Reach{vet.AutoRun, vet.AgentDiscretion, vet.Mentioned}, r)
}

// powers merges the capabilities of all assets by kind. Each value appears once, at its
// nearest reach. The nearest come first and, among equals, those of the worst asset.
func powers(assets []vet.Asset) map[string][]vet.Capability {
	var all []vet.Capability
	for _, a := range worstFirst(assets) {
		all = append(all, a.Capabilities...)
	}
	slices.SortStableFunc(all, func(a, b vet.Capability) int { return cmp.Compare(reachRank(a.Reach), reachRank(b.Reach)) })
	byKind := map[string][]vet.Capability{}
	seen := map[[2]string]bool{}
	for _, c := range all {
		if key := [2]string{c.Kind, c.Value}; !seen[key] {
			seen[key] = true
			byKind[c.Kind] = append(byKind[c.Kind], c)
		}
	}
	return byKind
}

func (p *page) capabilities(r *vet.Report) {
	byKind := powers(r.Assets)
	if len(byKind) == 0 && !r.Complete {
		return
	}
	nothing := faint.of("  nothing found")

	unasked := byKind["auto_run"]
	p.heading("Runs unasked")
	n := p.shown(len(unasked), maxUnasked)
	for _, c := range unasked[:n] {
		p.line(yellow.of("  * "), plain.of(p.value(c.Value)))
	}
	switch {
	case len(unasked) == 0:
		p.line(nothing)
	case n < len(unasked):
		p.line(faint.f("    and %d more (--verbose lists them)", len(unasked)-n))
	}

	var reached []vet.Capability
	for _, k := range powerKinds() {
		reached = append(reached, byKind[k.kind]...)
	}
	if slices.ContainsFunc(reached, func(c vet.Capability) bool { return c.Reach == vet.AutoRun }) {
		p.heading("Reaches", faint.of("  * without being asked"))
	} else {
		p.heading("Reaches")
	}
	if len(reached) == 0 {
		p.line(nothing)
	}
	for _, k := range powerKinds() {
		p.flow(faint.f("  %-10s", k.label), p.values(byKind[k.kind]))
	}
}

func (p *page) values(list []vet.Capability) []span {
	live := slices.IndexFunc(list, func(c vet.Capability) bool { return c.Reach == vet.Mentioned })
	if live < 0 || p.Verbose {
		live = len(list)
	}
	n := p.shown(live, maxValues)
	var items []span
	for _, c := range list[:n] {
		switch value := p.value(c.Value); c.Reach {
		case vet.AutoRun:
			items = append(items, yellow.of(value+"*"))
		case vet.Mentioned:
			items = append(items, faint.of(value+" (mentioned)"))
		default:
			items = append(items, plain.of(value))
		}
	}
	if n < live {
		items = append(items, faint.f("%d more", live-n))
	}
	if live < len(list) {
		items = append(items, faint.f("%d only mentioned", len(list)-live))
	}
	for i := 0; i < len(items)-1; i++ {
		items[i].text += ","
	}
	return items
}

func (p *page) value(s string) string {
	if p.Verbose {
		return s
	}
	return clip(s, valueWidth)
}
