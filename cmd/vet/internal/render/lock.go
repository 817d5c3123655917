package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/lock"
	"github.com/skillvet/skillvet/vet"
)

// A LockCheck is the result of checking a project against its locks.
type LockCheck struct {
	SchemaVersion int          `json:"schema_version"`
	Passed        bool         `json:"passed"`
	Entries       []LockResult `json:"entries"`
	// Advice says what to do about a failure.
	Advice []string `json:"advice,omitempty"`
}

// A LockResult is one entry of a [LockCheck].
type LockResult struct {
	lock.Result
	// Fails says that this entry fails the gate.
	Fails bool `json:"fails"`
	// Verdict and Gained are those of the files as they are now, when they drifted from a vet.lock.
	Verdict vet.Verdict           `json:"verdict,omitempty"`
	Gained  []vet.AssetCapability `json:"gained,omitempty"`
}

// Check writes a check of locks. With onlyFailures, the entries that pass are just counted.
func Check(w io.Writer, c *LockCheck, onlyFailures bool, style Style) error {
	p := page{Style: style}
	tally := map[lock.Status]int{}
	section := ""
	for _, r := range c.Entries {
		if tally[r.Status]++; onlyFailures && !r.Fails {
			continue
		}
		if title := cmp.Or(r.Lock, "In no lock"); title != section {
			if section != "" {
				p.line()
			}
			p.line(bold.of(title))
			section = title
		}
		p.lockResult(r)
	}
	if section != "" {
		p.line()
	}
	var parts []string
	for _, status := range []lock.Status{lock.Match, lock.Drift, lock.Missing, lock.Unlocked, lock.Unverifiable} {
		if tally[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", tally[status], status))
		}
	}
	p.outcome(c.Passed, cmp.Or(strings.Join(parts, ", "), "nothing is pinned, and nothing is installed"))
	for _, advice := range c.Advice {
		p.line(cyan.of("hint: "), plain.of(advice))
	}
	return p.writeTo(w)
}

func (p *page) outcome(passed bool, text string) {
	if passed {
		p.line(green.of("Passed"), plain.f(": %s.", text))
	} else {
		p.line(red.of("Failed"), plain.f(": %s.", text))
	}
}

func (p *page) lockResult(r LockResult) {
	color := green
	if r.Fails {
		color = red
	} else if r.Status != lock.Match {
		color = yellow
	}
	row := []span{color.f("  %-13s", r.Status), plain.of(cmp.Or(r.Name, r.Path, "the whole lock"))}
	if r.Name != "" && r.Path != "" {
		row = append(row, faint.of("  "+r.Path))
	}
	p.line(row...)
	for _, files := range []struct {
		label string
		names []string
	}{{"changed", r.Changed}, {"added", r.Added}, {"removed", r.Removed}, {"CRLF/LF", r.Endings}} {
		const most = 20
		n := p.shown(len(files.names), most)
		for _, name := range files.names[:n] {
			if files.label == "CRLF/LF" {
				name += " differs only in line endings"
			}
			p.line(faint.f("    %-11s", files.label), plain.of(name))
		}
		if n < len(files.names) {
			p.line(faint.f("    %-11s%d more (--verbose lists them)", files.label, len(files.names)-n))
		}
	}
	if r.Verdict != "" {
		p.line(faint.f("    %-11s", "now"), verdictInk(r.Verdict).of(verdictWord(r.Verdict)))
	}
	p.powerChanges("    ", "+", r.Gained, false)
	for _, note := range r.Notes {
		p.paragraph(faint.f("    %-11s", "note"), note)
	}
}

// An Outcome is what a command that changes a project did, or would not do, to one entry.
type Outcome struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Status is a past participle, such as installed, unchanged or refused.
	Status     string          `json:"status"`
	Placements []string        `json:"placements,omitempty"`
	Reason     string          `json:"reason,omitempty"`
	Approval   *lock.Approval  `json:"approval,omitempty"`
	Report     *vet.Report     `json:"report,omitempty"`
	Comparison *vet.Comparison `json:"comparison,omitempty"`
	// Changed names the files that differ from the pinned ones.
	Changed []string `json:"changed,omitempty"`
	// Commands install what was saved.
	Commands []string `json:"commands,omitempty"`
}

// Review writes what a person needs in order to decide on an entry. With full, that includes all
// that it can do.
func Review(w io.Writer, o *Outcome, full bool, style Style) error {
	p := page{Style: style}
	r := o.Report
	if full {
		p.verdict(r)
		p.capabilities(r)
		p.findings(r)
		p.suppressed(r.Suppressed)
	} else {
		p.line(verdictInk(r.Verdict).of(verdictWord(r.Verdict)), bold.of("  "+o.Name), faint.of("  "+r.Source))
	}
	if len(o.Changed) > 0 {
		if full {
			p.heading("Since it was pinned")
		}
		n := p.shown(len(o.Changed), maxValues)
		items := words(strings.Join(o.Changed[:n], ", "))
		if n < len(o.Changed) {
			items = append(items, faint.f("and %d more", len(o.Changed)-n))
		}
		p.flow(faint.of("  changed    "), items)
	}
	if c := o.Comparison; c != nil {
		p.powerChanges("  ", "+", c.Gained, false)
		p.powerChanges("  ", "-", c.Lost, false)
		if !full {
			p.findingLines("  ", slices.DeleteFunc(slices.Clone(c.NewFindings), func(f vet.Finding) bool { return f.Severity == vet.Info }))
		}
	}
	p.line()
	return p.writeTo(w)
}

// Outcomes writes a line for each entry, and then a last line.
func Outcomes(w io.Writer, outcomes []*Outcome, passed bool, last, hint string, style Style) error {
	p := page{Style: style}
	for _, o := range outcomes {
		color := green
		if o.Status == "refused" {
			color = red
		} else if o.Reason != "" || !passed {
			color = faint
		}
		row := []span{color.f("%-11s", o.Status), plain.of(o.Name)}
		if o.Report != nil {
			row = append(row, verdictInk(o.Report.Verdict).of("  "+verdictWord(o.Report.Verdict)))
		}
		p.line(append(row, faint.of("  "+strings.Join(slices.Concat([]string{o.Path}, o.Placements), ", ")))...)
		if o.Reason != "" {
			p.line(plain.of("           " + o.Reason))
		}
		if a := o.Approval; a != nil {
			p.line(yellow.f("           accepted by %s: ", cmp.Or(a.Author, "someone")), plain.of(a.Reason))
		}
		for _, command := range o.Commands {
			p.line(faint.of("           install it with: "), plain.of(command))
		}
	}
	p.outcome(passed, last)
	if hint != "" {
		p.line(cyan.of("hint: "), plain.of(hint))
	}
	return p.writeTo(w)
}
