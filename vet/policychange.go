package vet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// An AssetChange is an asset whose files differ between two reports.
type AssetChange struct {
	// Change is added, modified, moved or removed.
	Change string `json:"change"`
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	// From is the earlier path, if that was another.
	From string `json:"from,omitempty"`
}

// changedAssets takes the index that each asset before has after.
func changedAssets(before, after []Asset, forward map[int]int) []AssetChange {
	changes, paired := []AssetChange{}, make([]bool, len(after))
	for i, was := range before {
		j, kept := forward[i]
		if !kept {
			changes = append(changes, AssetChange{Change: "removed", Kind: was.Kind, Path: was.Path})
			continue
		}
		paired[j] = true
		change := AssetChange{Kind: after[j].Kind, Path: after[j].Path}
		if was.Path != change.Path {
			change.Change, change.From = "moved", was.Path
		}
		if was.Digest != after[j].Digest {
			change.Change = "modified"
		}
		if change.Change != "" {
			changes = append(changes, change)
		}
	}
	for j, a := range after {
		if !paired[j] {
			changes = append(changes, AssetChange{Change: "added", Kind: a.Kind, Path: a.Path})
		}
	}
	// A project is an asset only while some finding belongs to no file.
	changes = slices.DeleteFunc(changes, func(c AssetChange) bool { return c.Kind == "project" })
	slices.SortStableFunc(changes, func(a, b AssetChange) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

// CheckChange is the gate of a change. It returns nil if after is no worse than before
// in the ways that the gate names, and otherwise the reason. Both reports should have been
// made under this policy. A missing report or an unknown verdict fails every gate.
func (p Policy) CheckChange(before, after *Report) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if before == nil || after == nil || before.Verdict.rank() < 0 || after.Verdict.rank() < 0 {
		return errors.New("the verdict of one side is unknown")
	}
	c, gate := Compare(before, after), p.Gate
	filter := cmp.Or(gate.NewFindings, &Filter{})
	level := cmp.Or(filter.Severity, string(Medium))
	// What was not read may be anything, so it fails at every level until it is accepted.
	unread := func(f Finding) bool { return f.Rule == "scan.incomplete" || f.Rule == "scan.truncated" }
	unexplained := before.Complete && !slices.ContainsFunc(after.Suppressed, unread)
	// Only the message tells one commit of a submodule from the next.
	newlyUnread := func(f Finding) bool {
		return unread(f) && !slices.ContainsFunc(before.Findings, func(old Finding) bool { return old.Path == f.Path && old.Message == f.Message })
	}
	if !after.Complete && !strings.EqualFold(level, "never") && (unexplained || slices.ContainsFunc(after.Findings, newlyUnread)) {
		return errors.New("the change adds content that could run and could not be read")
	}
	for _, f := range c.NewFindings {
		if f.reaches(level) && filter.selectsFinding(f, after.Assets) {
			return fmt.Errorf("%s is new and %s, and the gate fails at %s", f.Rule, f.Severity, level)
		}
	}
	if drop := before.Score - after.Score; drop > gate.MaxDrop {
		return fmt.Errorf("the score drops by %d, and the gate allows %d", drop, gate.MaxDrop)
	}
	if after.Score < gate.FailUnder {
		return fmt.Errorf("the score is %d, and the gate fails under %d", after.Score, gate.FailUnder)
	}
	if filter := gate.GainedCapabilities; filter != nil {
		for _, gain := range c.Gained {
			selected := func(a Asset) bool { return encloses(a, gain.Asset) && filter.selectsAsset(a.Kind, a.Path) }
			// A command that nothing leads to is wording. An agent can find a script's host or secret for itself.
			isWording := gain.Reach == Mentioned && (gain.Kind == "command" || gain.Kind == "package")
			if !isWording && allows(filter.Capabilities, gain.Kind) && slices.ContainsFunc(after.Assets, selected) {
				return fmt.Errorf("%s gains %s %s, and the gate fails at a gained capability", gain.Asset, gain.Kind, gain.Value)
			}
		}
	}
	if filter := gate.ChangedFiles; filter != nil {
		for _, a := range c.Changed {
			if filter.selectsAsset(a.Kind, a.Path) || a.From != "" && filter.selectsAsset(a.Kind, a.From) {
				return fmt.Errorf("%s is %s, and the gate fails at a changed agent file", a.Path, a.Change)
			}
		}
	}
	return nil
}

func (f Finding) reaches(level string) bool {
	verdict, severity, _ := failLevel(level)
	return verdict != "" && f.Verdict.rank() >= verdict.rank() || severity != "" && f.Severity.rank() >= severity.rank()
}

func allows(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }

func (f *Filter) selectsFinding(finding Finding, assets []Asset) bool {
	return (len(f.Rules) == 0 || slices.ContainsFunc(f.Rules, func(name string) bool { return sameRule(name, finding.Rule) })) &&
		(len(f.Paths) == 0 || matchesPath(f.Paths, finding.Path)) &&
		(len(f.Kinds) == 0 || slices.ContainsFunc(assets, func(a Asset) bool { return encloses(a, finding.Asset) && allows(f.Kinds, a.Kind) }))
}

// selectsAsset errs towards the gate: a report does not list the files of a folder, so a
// pattern that could match one of them selects it.
func (f *Filter) selectsAsset(kind, path string) bool {
	if !allows(f.Kinds, kind) {
		return false
	}
	if len(f.Paths) == 0 || path == "." || matchesPath(f.Paths, path) {
		return true
	}
	if kind != "skill" && kind != "plugin" && kind != "package" {
		return false
	}
	for _, pattern := range f.Paths {
		for i := range len(pattern) {
			if pattern[i] != '/' {
				continue
			}
			if matched, cutInsideBraces := doublestar.Match(pattern[:i], path); matched || cutInsideBraces != nil {
				return true
			}
		}
	}
	return false
}

func encloses(a Asset, path string) bool {
	return a.Path == path || a.Path == "." && a.Kind != "project" || strings.HasPrefix(path, a.Path+"/")
}
