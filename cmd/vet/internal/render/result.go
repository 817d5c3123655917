package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// A Result is all that one run has to show, in whichever format.
type Result struct {
	// Report is the state now. For a change, it is that of the new side.
	Report *vet.Report
	// Change is set when two sides were compared.
	Change *vet.Comparison
	// Tally, if set, stands for the verdict and score of a run that has none, as in "2 match".
	Tally string
	// Failure is why the gate failed, or nil if it passed.
	Failure error
	// Version is that of the program.
	Version string
	// Folder is where the report's paths start, seen from the root of the repository.
	Folder string
}

// findings returns those that the run is about, worst first: for a change, the new ones.
func (r Result) findings() []vet.Finding {
	findings := r.Report.Findings
	if r.Change != nil {
		findings = r.Change.NewFindings
	}
	return slices.SortedStableFunc(slices.Values(findings), byWeight)
}

func (r Result) outcome() string {
	if r.Failure != nil {
		return "Failed"
	}
	return "Passed"
}

// headline holds nothing that was scanned.
func (r Result) headline() string {
	if r.Tally != "" {
		return r.Tally
	}
	if c := r.Change; c != nil {
		return fmt.Sprintf("%s %d → %s %d (%+d), %s", c.Old.Grade, c.Old.Score, c.New.Grade, c.New.Score,
			c.New.Score-c.Old.Score, verdictWord(c.New.Verdict))
	}
	return fmt.Sprintf("%s, score %d/100, grade %s", verdictWord(r.Report.Verdict), r.Report.Score, r.Report.Grade)
}

func isRemark(f vet.Finding) bool { return f.Severity == vet.Info && !decides(f) }

// acceptance says why a finding is suppressed, or its verdict accepted.
func acceptance(f vet.Finding) string {
	s := f.Accepted
	if s == nil {
		return "The policy disables the rule."
	}
	var terms []string
	if s.Expires != "" {
		terms = append(terms, "until "+s.Expires)
	}
	if s.Digest != "" {
		terms = append(terms, "while the content is unchanged")
	}
	what := "Accepted"
	if s.Verdict != "" {
		what = "Verdict accepted"
	}
	return fmt.Sprintf("%s by %s %s: %s", what, s.Author, strings.Join(terms, " and "), s.Reason)
}

// history is what the policy has to say about a finding that still counts.
func history(f vet.Finding) string {
	if f.Accepted != nil {
		return acceptance(f)
	}
	return f.Notice
}

// scoreSum spells out the sum behind a score.
func scoreSum(s vet.Scoring) string {
	sum := "100"
	for _, p := range s.Penalties {
		sum += fmt.Sprintf(" - %d (%s)", p.Applied, p.Category)
	}
	if sum += fmt.Sprintf(" = %d", s.Uncapped); s.Cap < s.Uncapped {
		sum += fmt.Sprintf(", capped at %d by the verdict", s.Cap)
	}
	return sum
}

func evidenceLines(f vet.Finding) []string {
	var lines []string
	for line := range strings.Lines(f.Evidence) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}
