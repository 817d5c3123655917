package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/cmd/vet/internal/render"
	"github.com/skillvet/skillvet/lock"
	"github.com/skillvet/skillvet/vet"
)

// A lock has entries and no score. These functions put its results in the terms that
// every format draws: findings, and a tally in place of the score.

func (a *admission) lockOutcome(report *vet.Report, tally map[string]int, passed bool) outcome {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(tally)) {
		parts = append(parts, fmt.Sprintf("%d %s", tally[status], status))
	}
	report.Source = fromHere(a.project.Dir)
	o := outcome{Result: render.Result{
		Report: report, Tally: cmp.Or(strings.Join(parts, ", "), "nothing pinned"), Folder: pathInRepository(a.project.Dir),
	}}
	if !passed {
		o.Failure = errors.New(o.Tally)
	}
	return o
}

func (a *admission) showLockCheck(ctx context.Context, check *render.LockCheck) error {
	report, tally := &vet.Report{Complete: true}, map[string]int{}
	for _, r := range check.Entries {
		if tally[string(r.Status)]++; r.Fails {
			report.Findings = append(report.Findings, lockFinding(r))
		}
	}
	o := a.lockOutcome(report, tally, check.Passed)
	o.json = check
	o.text = func(w io.Writer, style render.Style) error { return render.Check(w, check, a.con.quiet, style) }
	return a.out.show(ctx, a.con, o)
}

func lockFinding(r render.LockResult) vet.Finding {
	f := vet.Finding{
		Rule: "integrity.lock-drift", Severity: vet.High, Asset: r.Path, Path: cmp.Or(r.Lock, r.Path),
		Why: "What is installed is not known to be what was vetted.",
		Fix: cmp.Or(advise(r.Result, true), "Restore the locked files, or review them and lock them again."),
	}
	problem := "differs from " + r.Lock
	switch r.Status {
	case lock.Missing:
		f.Rule, f.Severity, problem = "skill.locked-not-installed", vet.Medium, "is in "+r.Lock+" and is not installed"
	case lock.Unlocked:
		f.Rule, f.Severity, f.Path, problem = "skill.not-in-lock", vet.Medium, r.Path, "is in no lock"
	case lock.Unverifiable:
		f.Rule, f.Severity, problem = "scan.incomplete", vet.Medium, "cannot be verified"
	}
	f.Message = cmp.Or(r.Name, r.Path, r.Lock) + " " + problem + "."
	var lines []string
	for i, names := range [][]string{r.Changed, r.Added, r.Removed} {
		for _, name := range names {
			lines = append(lines, []string{"changed ", "added ", "removed "}[i]+name)
		}
	}
	for _, c := range r.Gained {
		lines = append(lines, "gains "+c.Kind+" "+c.Value)
	}
	f.Evidence, f.ID = strings.Join(append(lines, r.Notes...), "\n"), shortID(f.Rule, r.Lock, r.Name, r.Path)
	return f
}

func shortID(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// concludeForAll serves outputs that cannot be written while the work is done. Nobody is asked.
func (a *admission) concludeForAll(ctx context.Context, proposals []*proposal) error {
	var text bytes.Buffer
	format := a.out.format
	a.out.format, a.unattended = formatText, true
	passed, err := a.conclude(ctx, proposals, &text, render.Style{Verbose: a.con.verbose})
	if a.out.format = format; err != nil {
		return err
	}
	report, tally, entries := &vet.Report{Complete: true}, map[string]int{}, []*render.Outcome{}
	for _, p := range proposals {
		tally[p.Status]++
		if entries = append(entries, &p.Outcome); p.Report == nil {
			continue
		}
		report.Complete = report.Complete && p.Report.Complete
		report.Findings = append(report.Findings, placedIn(p.Path, p.Report.Findings)...)
		report.Suppressed = append(report.Suppressed, placedIn(p.Path, p.Report.Suppressed)...)
		for _, asset := range p.Report.Assets {
			asset.Path = path.Join(p.Path, asset.Path)
			report.Assets = append(report.Assets, asset)
		}
		if p.Status == statusRefused && p.Comparison != nil {
			report.Findings = append(report.Findings, lockFinding(render.LockResult{
				Result: lock.Result{Lock: lock.FileName, Name: p.Name, Path: p.Path, Status: lock.Drift, Changed: p.Changed},
				Gained: p.Comparison.Gained,
			}))
		}
	}
	o := a.lockOutcome(report, tally, passed)
	o.json = struct {
		SchemaVersion int               `json:"schema_version"`
		Passed        bool              `json:"passed"`
		Entries       []*render.Outcome `json:"entries"`
	}{vet.SchemaVersion, passed, entries}
	o.text = func(w io.Writer, _ render.Style) error {
		_, err := w.Write(text.Bytes())
		return err
	}
	return a.out.show(ctx, a.con, o)
}

// placedIn gives the findings of an entry the paths that they have in the project.
func placedIn(dir string, findings []vet.Finding) []vet.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		f := &findings[i]
		f.Asset, f.Path, f.Chain = path.Join(dir, f.Asset), path.Join(dir, f.Path), slices.Clone(f.Chain)
		for j := range f.Chain {
			f.Chain[j].Path = path.Join(dir, f.Chain[j].Path)
		}
	}
	return findings
}
