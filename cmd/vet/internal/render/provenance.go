package render

import (
	"fmt"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// maxSigners is how many different signatures the compact form describes.
const maxSigners = 5

func (p *page) provenance(r *vet.Report) {
	if len(r.Provenance.Signatures) == 0 && !p.Verbose {
		return
	}
	ink := plain
	switch r.Provenance.Status {
	case "verified":
		ink = green
	case "invalid":
		ink = red
	}
	p.line(faint.f("  %-10s", "signature"), ink.of(signedWord(r.Provenance)))
	lines := signerLines(r.Provenance)
	shown := p.shown(len(lines), maxSigners)
	for _, line := range lines[:shown] {
		p.line(faint.f("  %-10s", ""), plain.of(line))
	}
	if shown < len(lines) {
		p.line(faint.f("  %-10sand %d more (--verbose lists them)", "", len(lines)-shown))
	}
}

// signedBy sums a provenance up in one line, or returns "" if there is no signature.
func signedBy(p vet.Provenance) string {
	lines := signerLines(p)
	if len(lines) > maxSigners {
		lines = append(lines[:maxSigners], "and more")
	}
	if len(lines) == 0 {
		return ""
	}
	return signedWord(p) + ". " + strings.Join(lines, ". ")
}

func signedWord(p vet.Provenance) string {
	if p.Status == "unsigned" && len(p.Signatures) > 0 {
		return "unsigned in part"
	}
	return p.Status
}

// signerLines describes each signer and outcome once, however many skills share it.
func signerLines(p vet.Provenance) (lines []string) {
	places := map[string][]string{}
	for _, s := range p.Signatures {
		var parts []string
		if s.Identity != "" {
			parts = append(parts, "by "+s.Identity)
		}
		if s.Issuer != "" {
			parts = append(parts, "issuer "+s.Issuer)
		}
		if s.Detail != "" {
			parts = append(parts, s.Detail)
		}
		line := strings.Join(parts, "; ")
		if places[line] == nil {
			lines = append(lines, line)
		}
		places[line] = append(places[line], s.Place)
	}
	for i, line := range lines {
		place := places[line][0]
		if more := len(places[line]) - 1; more > 0 {
			place += fmt.Sprintf(" and %d more", more)
		}
		lines[i] = place + ": " + line
	}
	return lines
}
