package render

import (
	"io"
	"slices"

	"github.com/skillvet/skillvet/vet"
)

// maxChanges is how many lines each list of a change has in the compact form.
const maxChanges = 20

// Change writes a comparison for people.
func Change(w io.Writer, r Result, style Style) error {
	p, c := page{Style: style}, r.Change
	p.line(verdictInk(c.New.Verdict).of(verdictWord(c.New.Verdict)),
		plain.f("  score %s %d -> %s %d (%+d)", c.Old.Grade, c.Old.Score, c.New.Grade, c.New.Score, c.New.Score-c.Old.Score))
	p.line(faint.f("  %-10s", "old"), plain.of(c.Old.Source), faint.of("  "+verdictWord(c.Old.Verdict)))
	p.line(faint.f("  %-10s", "new"), plain.of(c.New.Source))
	if !c.New.Complete {
		p.line(yellow.of("  Incomplete: content that could run was not read."))
	}
	p.findingsUnder("New findings", c.NewFindings)
	rows(&p, "Resolved findings", slices.SortedStableFunc(slices.Values(c.ResolvedFindings), byWeight), func(f vet.Finding) []span {
		return []span{severityInk(f.Severity).f("  %-8s", f.Severity), plain.of("  " + f.Rule + "  "), cyan.of(place(f.Path, f.Line))}
	})
	p.changedAssets(c.Changed)
	capability := func(c vet.AssetCapability) []span {
		value, note := plain.of(p.value(c.Value)), "  "+c.Asset
		switch c.Reach {
		case vet.AutoRun:
			value.ink, note = yellow, note+", runs unasked"
		case vet.Mentioned:
			note += ", only mentioned"
		}
		return []span{plain.f("  %-8s  ", c.Kind), value, faint.of(note)}
	}
	rows(&p, "Gained capabilities", nearestFirst(c.Gained), capability)
	rows(&p, "Lost capabilities", nearestFirst(c.Lost), capability)
	p.suppressed(r.Report.Suppressed)
	p.line()
	p.changeClosing(r)
	return p.writeTo(w)
}

// ChangeSummary writes a comparison as one line.
func ChangeSummary(w io.Writer, r Result, style Style) error {
	p := page{Style: style}
	p.changeClosing(r)
	return p.writeTo(w)
}

func (p *page) changedAssets(changes []vet.AssetChange) {
	rows(p, "Changed agent files", changes, func(a vet.AssetChange) []span {
		row := []span{plain.f("  %-8s", a.Change), faint.f("  %-11s  ", a.Kind), cyan.of(a.Path)}
		if a.From != "" {
			row = append(row, faint.of("  from "+a.From))
		}
		return row
	})
}

func (p *page) changeClosing(r Result) {
	c := r.Change
	counts := plain.f("Findings: %d new, %d resolved, %d suppressed.", len(c.NewFindings), len(c.ResolvedFindings), len(r.Report.Suppressed))
	if r.Failure != nil {
		p.line(red.of("Failed"), plain.f(": %v. ", r.Failure), counts)
	} else {
		p.line(green.of("Passed"), plain.f(": score %d -> %d. ", c.Old.Score, c.New.Score), counts)
	}
}

func nearestFirst(list []vet.AssetCapability) []vet.AssetCapability {
	return slices.SortedStableFunc(slices.Values(list), func(a, b vet.AssetCapability) int { return reachRank(a.Reach) - reachRank(b.Reach) })
}

func rows[T any](p *page, title string, items []T, row func(T) []span) {
	if len(items) == 0 {
		return
	}
	p.heading(title)
	n := p.shown(len(items), maxChanges)
	for _, item := range items[:n] {
		p.line(row(item)...)
	}
	if n < len(items) {
		p.line(faint.f("  and %d more (--verbose lists them)", len(items)-n))
	}
}
