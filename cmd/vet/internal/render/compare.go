package render

import (
	"io"
	"slices"

	"github.com/skillvet/skillvet/vet"
)

// Comparison writes what changed between two sources. failure is why that fails the gate, or nil.
func Comparison(w io.Writer, c *vet.Comparison, failure error, style Style) error {
	p := page{Style: style}
	p.line(verdictInk(c.Old.Verdict).of(verdictWord(c.Old.Verdict)), plain.of(" -> "),
		verdictInk(c.New.Verdict).of(verdictWord(c.New.Verdict)), plain.f("  score %d -> %d", c.Old.Score, c.New.Score))
	p.line(faint.f("  %-10s", "old"), plain.of(c.Old.Source))
	p.line(faint.f("  %-10s", "new"), plain.of(c.New.Source))

	several := slices.ContainsFunc(slices.Concat(c.Gained, c.Lost), func(c vet.AssetCapability) bool { return c.Asset != "." })
	for _, side := range []struct {
		title, sign string
		list        []vet.AssetCapability
	}{{"Gained", "+", c.Gained}, {"Lost", "-", c.Lost}} {
		if len(side.list) > 0 {
			p.heading(side.title)
			p.powerChanges("  ", side.sign, side.list, several)
		}
	}
	for _, side := range []struct {
		title string
		list  []vet.Finding
	}{{"New findings", c.NewFindings}, {"Resolved findings", c.ResolvedFindings}} {
		if len(side.list) > 0 {
			p.heading(side.title)
			p.findingLines("  ", side.list)
		}
	}
	if several {
		p.changedAssets(c.Changed)
	}
	p.line()
	switch {
	case failure != nil:
		p.line(red.of("Failed"), plain.f(": %v.", failure))
	case c.Old.Digest == c.New.Digest:
		p.line(green.of("Passed"), plain.of(": the files are the same."))
	default:
		p.line(green.of("Passed"), plain.of(": the files differ, and nothing was gained that can run."))
	}
	return p.writeTo(w)
}

// powerChanges lists every change: one that is left out could be the one that matters.
func (p *page) powerChanges(indent, sign string, list []vet.AssetCapability, withAsset bool) {
	labels := map[string]string{"network": "host", "auto_run": "starts", "write": "writes"}
	for _, c := range list {
		label, note, color := c.Kind, "", yellow
		if labels[label] != "" {
			label = labels[label]
		}
		switch c.Reach {
		case vet.AutoRun:
			note = "  without being asked"
		case vet.Mentioned:
			note, color = "  only mentioned", faint
		}
		if sign == "-" {
			color = faint
		}
		if withAsset {
			note += "  in " + c.Asset
		}
		p.line(color.f("%s%s %-8s ", indent, sign, label), plain.of(c.Value), faint.of(note))
	}
}

func (p *page) findingLines(indent string, findings []vet.Finding) {
	const most = 20
	n := p.shown(len(findings), most)
	for _, f := range findings[:n] {
		p.line(severityInk(f.Severity).of(indent+string(f.Severity)), bold.of("  "+f.Rule), cyan.of("  "+place(f.Path, f.Line)))
		p.paragraph(plain.of(indent+"  "), f.Message)
		if f.Evidence != "" {
			p.line(faint.of(indent+"  | "), plain.of(f.Evidence))
		}
	}
	if n < len(findings) {
		p.line(faint.f("%sand %d more (--verbose shows them)", indent, len(findings)-n))
	}
}
