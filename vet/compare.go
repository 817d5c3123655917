package vet

import (
	"slices"
	"strings"
)

// A Comparison says what changed from one report to another. Its lists keep the order of
// the reports, and are empty rather than nil.
type Comparison struct {
	SchemaVersion int      `json:"schema_version"`
	Old           Standing `json:"old"`
	New           Standing `json:"new"`
	// NewFindings are from the new report, and ResolvedFindings from the old one.
	NewFindings      []Finding `json:"new_findings"`
	ResolvedFindings []Finding `json:"resolved_findings"`
	// Gained holds what an asset could not do before, or not at so near a reach. Lost is the reverse.
	Gained []AssetCapability `json:"gained"`
	Lost   []AssetCapability `json:"lost"`
	// Changed lists the assets whose files differ, by path.
	Changed []AssetChange `json:"changed"`
}

// A Standing sums up one side of a [Comparison].
type Standing struct {
	Source   string  `json:"source"`
	Verdict  Verdict `json:"verdict"`
	Score    int     `json:"score"`
	Grade    string  `json:"grade"`
	Complete bool    `json:"complete"`
	Digest   string  `json:"digest"`
}

// An AssetCapability is a capability and the path of the asset that has it.
type AssetCapability struct {
	Asset string `json:"asset"`
	Capability
}

// Compare returns what changed from before to after. A nil report holds nothing, and its
// verdict is unknown.
//
// Assets are paired by path and name, so one that moved or was renamed is still itself. Within
// an asset, findings are multisets of rule, weight and evidence: a finding that changes line or
// file is not new, and a third copy of the same command is. A tool grant that an earlier, wider
// grant already allowed is no gain.
func Compare(before, after *Report) *Comparison {
	if before == nil {
		before = &Report{}
	}
	if after == nil {
		after = &Report{}
	}
	forward := pairAssets(before.Assets, after.Assets)
	backward, moved := map[int]int{}, map[string]string{}
	for was, is := range forward {
		backward[is] = was
	}
	for was, a := range before.Assets {
		if is, ok := forward[was]; ok {
			moved[a.Path] = after.Assets[is].Path
		}
	}
	c := &Comparison{
		SchemaVersion: SchemaVersion, Old: standing(before), New: standing(after),
		Gained: beyond(after.Assets, before.Assets, backward), Lost: beyond(before.Assets, after.Assets, forward),
		Changed: changedAssets(before.Assets, after.Assets, forward),
	}
	c.ResolvedFindings, c.NewFindings = unmatchedFindings(before.Findings, after.Findings, moved)
	return c
}

func standing(r *Report) Standing {
	return Standing{Source: r.Source, Verdict: r.Verdict, Score: r.Score, Grade: r.Grade, Complete: r.Complete, Digest: r.Digest}
}

// pairUp matches indexes of two lists one to one. Each round pairs, among those still single,
// the items that it gives the same key.
func pairUp[K comparable](nBefore, nAfter, rounds int, key func(round, i int, isBefore bool) K) map[int]int {
	pairs, taken := map[int]int{}, make([]bool, nAfter)
	for round := range rounds {
		waiting := map[K][]int{}
		for i := range nAfter {
			if !taken[i] {
				k := key(round, i, false)
				waiting[k] = append(waiting[k], i)
			}
		}
		for i := range nBefore {
			if _, paired := pairs[i]; paired {
				continue
			}
			if k := key(round, i, true); len(waiting[k]) > 0 {
				pairs[i], taken[waiting[k][0]] = waiting[k][0], true
				waiting[k] = waiting[k][1:]
			}
		}
	}
	return pairs
}

func pairAssets(before, after []Asset) map[int]int {
	if len(before) == 1 && len(after) == 1 {
		return map[int]int{0: 0}
	}
	return pairUp(len(before), len(after), 4, func(round, i int, isBefore bool) [3]string {
		list := after
		if isBefore {
			list = before
		}
		a := list[i]
		switch {
		case round == 1 && a.Name != "":
			return [3]string{a.Kind, a.Name}
		case round == 2:
			return [3]string{a.Kind, "", a.Path}
		case round == 3 && a.Digest != "":
			return [3]string{a.Kind, a.Digest}
		}
		return [3]string{a.Kind, a.Name, a.Path}
	})
}

func unmatchedFindings(before, after []Finding, moved map[string]string) (resolved, added []Finding) {
	type identity struct {
		rule, asset, evidence, file string
		severity                    Severity
		verdict                     Verdict
		line                        int
	}
	// The early rounds only decide which of several equal findings is the odd one out.
	pairs := pairUp(len(before), len(after), 3, func(round, i int, isBefore bool) identity {
		list := after
		if isBefore {
			list = before
		}
		f := list[i]
		id := identity{rule: f.Rule, asset: f.Asset, severity: f.Severity, verdict: f.Verdict}
		if id.evidence = strings.Join(strings.Fields(f.Evidence), " "); id.evidence == "" {
			id.evidence = f.Message
		}
		if now, ok := moved[f.Asset]; ok && isBefore {
			id.asset = now
		}
		if round < 2 {
			id.file = strings.TrimPrefix(f.Path, f.Asset+"/")
		}
		if round < 1 {
			id.line = f.Line
		}
		return id
	})
	resolved, added = []Finding{}, []Finding{}
	kept := make([]bool, len(after))
	for i, f := range before {
		if j, ok := pairs[i]; ok {
			kept[j] = true
		} else {
			resolved = append(resolved, f)
		}
	}
	for j, f := range after {
		if !kept[j] {
			added = append(added, f)
		}
	}
	return resolved, added
}

// beyond lists what each asset can do that its partner among others cannot.
func beyond(assets, others []Asset, partner map[int]int) []AssetCapability {
	list := []AssetCapability{}
	for i, a := range assets {
		held := map[[2]string]Reach{}
		var grants []Capability
		if j, ok := partner[i]; ok {
			for _, c := range others[j].Capabilities {
				held[[2]string{c.Kind, c.Value}] = c.Reach
				if c.Kind == "tool" {
					grants = append(grants, c)
				}
			}
		}
		for _, c := range a.Capabilities {
			if reach, ok := held[[2]string{c.Kind, c.Value}]; ok && reach.asNearAs(c.Reach) {
				continue
			}
			if c.Kind == "tool" && slices.ContainsFunc(grants, func(g Capability) bool {
				return g.Reach.asNearAs(c.Reach) && grantCovers(g.Value, c.Value)
			}) {
				continue
			}
			list = append(list, AssetCapability{Asset: a.Path, Capability: c})
		}
	}
	return list
}

func (r Reach) asNearAs(other Reach) bool {
	order := []Reach{Mentioned, AgentDiscretion, AutoRun}
	return slices.Index(order, r) >= slices.Index(order, other)
}

// grantCovers reports whether the grant wide certainly allows all that narrow does, as
// Bash covers Bash(git:*), and that covers Bash(git status).
func grantCovers(wide, narrow string) bool {
	tool, scope, scoped := strings.Cut(wide, "(")
	narrowTool, narrowScope, _ := strings.Cut(narrow, "(")
	if tool != narrowTool || strings.HasPrefix(tool, "server ") {
		return false
	}
	if !scoped || scope == "*)" && tool == "Bash" {
		return true
	}
	for _, wildcard := range []string{":*)", " *)"} {
		if command, ok := strings.CutSuffix(scope, wildcard); ok {
			rest, ok := strings.CutPrefix(narrowScope, command)
			return ok && (rest == ")" || rest == ":*)" || strings.HasPrefix(rest, " "))
		}
	}
	return false
}
