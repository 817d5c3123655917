package render

import (
	"fmt"
	"html"
	"io"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

const badge = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="vet: %[2]s">
<title>vet: %[2]s</title>
<clipPath id="round"><rect width="%[1]d" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="%[1]d" height="20" fill="%[3]s"/><rect width="32" height="20" fill="#4b5158"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="7" y="14" textLength="18">vet</text><text x="39" y="14" textLength="%[4]d" lengthAdjust="spacingAndGlyphs">%[2]s</text>
</g>
</svg>
`

// Badge writes the verdict, grade and score as an SVG image.
func Badge(w io.Writer, r Result, _ Style) error {
	report := r.Report
	label := fmt.Sprintf("%s %s %d", strings.ToLower(verdictWord(report.Verdict)), report.Grade, report.Score)
	colour := "#c62828"
	if r.Tally != "" {
		label = "lock " + strings.ToLower(r.outcome())
	}
	switch {
	case r.Tally != "" && r.Failure != nil:
	case r.Tally != "", report.Verdict == vet.Benign && report.Score >= 90:
		colour = "#2e7d32"
	case report.Verdict != vet.Malicious && report.Score >= 50:
		colour = "#9a6700"
	}
	// The text is fitted to this width, since the reader's font is not known.
	textWidth := len(label) * 13 / 2
	_, err := fmt.Fprintf(w, badge, textWidth+46, html.EscapeString(label), colour, textWidth)
	return err
}
