package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// A Tally counts results by verdict.
type Tally struct {
	Malicious, Suspicious, Benign int
	// NotVetted counts the results that have no verdict.
	NotVetted int
}

// Add counts a report. A nil report counts as not vetted.
func (t *Tally) Add(r *vet.Report) {
	if r == nil {
		t.NotVetted++
		return
	}
	t.add(r.Verdict)
}

func (t *Tally) add(v vet.Verdict) {
	switch v {
	case vet.Malicious:
		t.Malicious++
	case vet.Suspicious:
		t.Suspicious++
	case vet.Benign:
		t.Benign++
	default:
		t.NotVetted++
	}
}

// Total returns how many results were counted.
func (t Tally) Total() int { return t.Malicious + t.Suspicious + t.Benign + t.NotVetted }

func (t Tally) String() string {
	text := fmt.Sprintf("%d malicious, %d suspicious, %d benign", t.Malicious, t.Suspicious, t.Benign)
	if t.NotVetted > 0 {
		text += fmt.Sprintf(", %d not vetted", t.NotVetted)
	}
	return text
}

// Summary writes a report as one line: verdict, score, source and the rules that decided it.
func Summary(w io.Writer, r *vet.Report, style Style) error {
	var rules []string
	for _, f := range slices.SortedStableFunc(slices.Values(r.Findings), byWeight) {
		if decides(f) && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	row := []span{verdictInk(r.Verdict).f("%-10s", verdictWord(r.Verdict)), plain.f(" %3d  %s", r.Score, r.Source)}
	if len(rules) > 0 {
		row = append(row, faint.of("  "+strings.Join(rules, ", ")))
	}
	p := page{Style: style}
	p.line(row...)
	return p.writeTo(w)
}

// NotVetted writes, in the columns of Summary, why a source has no report.
func NotVetted(w io.Writer, source string, cause error, style Style) error {
	p := page{Style: style}
	p.line(red.of("Not vetted"), plain.of("   -  "+source), faint.f("  %v", cause))
	return p.writeTo(w)
}

// BatchEnd writes the closing line of a batch in which failed entries did not pass the gate.
func BatchEnd(w io.Writer, tally Tally, failed int, style Style) error {
	p := page{Style: style}
	if failed > 0 {
		p.line(red.of("Failed"), plain.f(": %d of %s. In all: %v.", failed, count(tally.Total(), "source"), tally))
	} else {
		p.line(green.of("Passed"), plain.f(": %s. In all: %v.", count(tally.Total(), "source"), tally))
	}
	return p.writeTo(w)
}
