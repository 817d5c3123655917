package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// How many findings of one rule and weight the compact form shows.
const (
	maxDeciding = 10 // those that make an asset Suspicious or Malicious
	maxOther    = 3
)

func severities() []vet.Severity {
	return []vet.Severity{vet.Critical, vet.High, vet.Medium, vet.Low, vet.Info}
}

// byWeight orders findings worst first. Those that compare equal form a group.
func byWeight(a, b vet.Finding) int {
	return cmp.Or(
		verdictRank(cmp.Or(a.Verdict, vet.Benign))-verdictRank(cmp.Or(b.Verdict, vet.Benign)),
		slices.Index(severities(), a.Severity)-slices.Index(severities(), b.Severity),
		strings.Compare(a.Rule, b.Rule),
	)
}

func decides(f vet.Finding) bool { return f.Verdict == vet.Suspicious || f.Verdict == vet.Malicious }

func (p *page) findings(r *vet.Report) { p.findingsUnder("Findings", r.Findings) }

func (p *page) findingsUnder(title string, findings []vet.Finding) {
	if len(findings) == 0 {
		return
	}
	rest := slices.SortedStableFunc(slices.Values(findings), byWeight)
	if !p.Verbose {
		rest = slices.DeleteFunc(rest, func(f vet.Finding) bool { return f.Severity == vet.Info && !decides(f) })
	}
	if hidden := len(findings) - len(rest); hidden > 0 {
		p.heading(title, faint.f("  %d info hidden (--verbose shows all)", hidden))
	} else {
		p.heading(title)
	}

	explained := map[[3]string]bool{}
	for len(rest) > 0 {
		first := rest[0]
		end := slices.IndexFunc(rest, func(f vet.Finding) bool { return byWeight(first, f) != 0 })
		if end < 0 {
			end = len(rest)
		}
		if len(explained) > 0 {
			p.line()
		}
		p.group(rest[:end])
		if advice := [3]string{first.Rule, first.Why, first.Fix}; !explained[advice] {
			explained[advice] = true
			p.advice(first)
		}
		if rest = rest[end:]; len(rest) == 0 {
			p.offerAccept(findings)
		}
	}
}

func (p *page) offerAccept(findings []vet.Finding) {
	open := slices.DeleteFunc(slices.Clone(findings), func(f vet.Finding) bool { return isRemark(f) || f.Accepted != nil })
	if p.Accept != nil && len(open) > 0 {
		p.line()
		p.line(faint.of("  To accept a finding that you have reviewed: " + p.Accept(slices.MinFunc(open, byWeight).ID)))
	}
}

func (p *page) group(group []vet.Finding) {
	first, limit := group[0], maxOther
	title := []span{severityInk(first.Severity).of("  " + string(first.Severity)), bold.of("  " + first.Rule)}
	if len(group) > 1 {
		title = append(title, faint.of("  "+count(len(group), "finding")))
	}
	if decides(first) {
		limit = maxDeciding
		title = append(title, verdictInk(first.Verdict).of("  -> "+verdictWord(first.Verdict)))
	}
	p.line(title...)
	n := p.shown(len(group), limit)
	for _, f := range group[:n] {
		p.finding(f)
	}
	if n < len(group) {
		p.line(faint.f("    and %d more (--verbose shows them)", len(group)-n))
	}
}

func (p *page) finding(f vet.Finding) {
	note := "  id " + f.ID
	switch f.Reach {
	case vet.AutoRun:
		note = "  runs unasked, id " + f.ID
	case vet.Mentioned:
		note = "  only mentioned, id " + f.ID
	}
	p.line(cyan.of("    "+place(f.Path, f.Line)), faint.of(note))
	p.paragraph(plain.of("      "), f.Message)
	for line := range strings.Lines(f.Evidence) {
		p.line(faint.of("      | "), plain.of(strings.TrimRight(line, "\r\n")))
	}
	for i, step := range f.Chain {
		items := []span{cyan.of(place(step.Path, step.Line) + " ")}
		p.flow(faint.f("      %d. ", i+1), append(items, words(step.Text)...))
	}
	p.paragraph(yellow.of("      ! "), history(f))
}

func (p *page) advice(f vet.Finding) {
	p.paragraph(bold.of("    Why  "), f.Why)
	p.paragraph(bold.of("    Fix  "), f.Fix)
}

func place(path string, line int) string {
	path = cmp.Or(path, ".")
	if line <= 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}

func (p *page) suppressed(findings []vet.Finding) {
	if len(findings) == 0 {
		return
	}
	p.heading("Suppressed", faint.of("  left out of the verdict and score by the policy"))
	findings = slices.SortedStableFunc(slices.Values(findings), byWeight)
	n := p.shown(len(findings), maxDeciding)
	for _, f := range findings[:n] {
		p.line(severityInk(f.Severity).f("  %-8s", f.Severity), plain.of("  "+f.Rule+"  "), cyan.of(place(f.Path, f.Line)))
		if f.Accepted != nil {
			p.paragraph(plain.of("            "), acceptance(f))
		}
	}
	if n < len(findings) {
		p.line(faint.f("  and %d more (--verbose lists them)", len(findings)-n))
	}
}

// Findings writes findings in full, without the rest of their report.
func Findings(w io.Writer, findings []vet.Finding, style Style) error {
	p := page{Style: style}
	p.Verbose = true
	p.findings(&vet.Report{Findings: findings})
	_, err := io.WriteString(w, strings.TrimPrefix(p.text.String(), "\n"))
	return err
}
