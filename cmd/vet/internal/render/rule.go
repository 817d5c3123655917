package render

import (
	"io"

	"github.com/skillvet/skillvet/vet"
)

// Rules writes the catalogue as a table.
func Rules(w io.Writer, rules []vet.Rule, style Style) error {
	p := page{Style: style}
	idWidth := 0
	for _, r := range rules {
		idWidth = max(idWidth, length(r.ID))
	}
	for _, r := range rules {
		p.line(bold.f("%-*s", idWidth, r.ID), severityInk(r.Severity).f("  %-8s", r.Severity), plain.of("  "+r.Summary))
	}
	p.line()
	p.line(faint.of(count(len(rules), "rule") + ". `vet explain RULE` says why one matters and how to fix it."))
	return p.writeTo(w)
}

// Rule writes everything that the catalogue says about one rule.
func Rule(w io.Writer, r vet.Rule, style Style) error {
	p := page{Style: style}
	p.line(bold.of(r.ID), severityInk(r.Severity).of("  "+string(r.Severity)), faint.f("  %s, %s", r.Category, r.Provenance))
	p.paragraph(plain.of("  "), r.Summary)
	p.line()
	p.paragraph(bold.of("  Why     "), r.Why)
	p.paragraph(bold.of("  Fix     "), r.Fix)
	p.paragraph(bold.of("  Source  "), r.Source)
	return p.writeTo(w)
}
