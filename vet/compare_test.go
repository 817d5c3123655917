package vet_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/vet"
)

func TestCompareFindings(t *testing.T) {
	at := func(asset, file string, line int, evidence string) vet.Finding {
		return vet.Finding{Rule: "r", Severity: vet.High, Asset: asset, Path: asset + "/" + file, Line: line, Evidence: evidence}
	}
	worse := at("a", "x", 1, "pipe")
	worse.Verdict = vet.Malicious
	type list = []vet.Finding
	for name, c := range map[string]struct {
		before, after   list
		added, resolved string
	}{
		"another line or file": {list{at("a", "x", 1, "pipe")}, list{at("a", "y", 9, " pipe")}, "", ""},
		"a third copy": {
			list{at("a", "x", 5, "pipe"), at("a", "x", 7, "pipe")},
			list{at("a", "x", 2, "pipe"), at("a", "x", 5, "pipe"), at("a", "x", 7, "pipe")}, "a/x:2", "",
		},
		"other evidence": {list{at("a", "x", 1, "pipe")}, list{at("a", "x", 1, "blob")}, "a/x:1", "a/x:1"},
		"another asset":  {list{at("a", "x", 1, "pipe")}, list{at("moved", "x", 1, "pipe")}, "moved/x:1", "a/x:1"},
		"a moved asset":  {list{at("b", "x", 1, "pipe")}, list{at("moved", "x", 1, "pipe")}, "", ""},
		"more weight":    {list{at("a", "x", 1, "pipe")}, list{worse}, "a/x:1", "a/x:1"},
	} {
		got := vet.Compare(
			&vet.Report{Findings: c.before, Assets: []vet.Asset{{Name: "a", Path: "a"}, {Name: "b", Path: "b"}}},
			&vet.Report{Findings: c.after, Assets: []vet.Asset{{Name: "a", Path: "a"}, {Name: "b", Path: "moved"}}})
		places := func(findings list) (s string) {
			for _, f := range findings {
				s += fmt.Sprintf("%s:%d", f.Path, f.Line)
			}
			return s
		}
		if places(got.NewFindings) != c.added || places(got.ResolvedFindings) != c.resolved {
			t.Errorf("%s: new %q, resolved %q", name, places(got.NewFindings), places(got.ResolvedFindings))
		}
	}
}

func TestCompareCapabilities(t *testing.T) {
	tool := func(grant string) vet.Capability {
		return vet.Capability{Kind: "tool", Value: grant, Reach: vet.AgentDiscretion}
	}
	host := func(name string, reach vet.Reach) vet.Capability {
		return vet.Capability{Kind: "network", Value: name, Reach: reach}
	}
	for _, c := range []struct {
		before, after vet.Capability
		gained, lost  int
	}{
		{host("a.test", vet.AutoRun), host("a.test", vet.AutoRun), 0, 0},
		{host("a.test", vet.AutoRun), host("b.test", vet.AutoRun), 1, 1},
		{host("a.test", vet.AgentDiscretion), host("a.test", vet.AutoRun), 1, 0},
		{host("a.test", vet.AgentDiscretion), host("a.test", vet.Mentioned), 0, 1},
		{tool("Bash(git status)"), tool("Bash(git:*)"), 1, 0},
		{tool("Bash(git:*)"), tool("Bash(git status:*)"), 0, 1},
		{tool("Bash(git:*)"), tool("Bash(gitk:*)"), 1, 1},
		{tool("Bash(git:*)"), tool("Bash"), 1, 0},
		{tool("Read"), tool("Write(notes)"), 1, 1},
		{tool("server a"), tool("server a(b)"), 1, 1},
	} {
		got := vet.Compare(
			&vet.Report{Assets: []vet.Asset{{Name: "old", Path: ".", Capabilities: []vet.Capability{c.before}}}},
			&vet.Report{Assets: []vet.Asset{{Name: "new", Path: "x", Capabilities: []vet.Capability{c.after}}}})
		if len(got.Gained) != c.gained || len(got.Lost) != c.lost {
			t.Errorf("%v to %v: gained %v, lost %v", c.before, c.after, got.Gained, got.Lost)
		}
	}

	// That a neighbour could already do it excuses nothing.
	power := []vet.Capability{host("a.test", vet.AutoRun)}
	got := vet.Compare(
		&vet.Report{Assets: []vet.Asset{{Name: "a", Path: "a", Capabilities: power}, {Name: "b", Path: "b"}}},
		&vet.Report{Assets: []vet.Asset{{Name: "a", Path: "a", Capabilities: power}, {Name: "b", Path: "b", Capabilities: power}}})
	if want := []vet.AssetCapability{{Asset: "b", Capability: power[0]}}; !slices.Equal(got.Gained, want) {
		t.Errorf("gained %v, want %v", got.Gained, want)
	}
}

func TestCompareWithNothing(t *testing.T) {
	got := vet.Compare(nil, &vet.Report{Verdict: vet.Benign, Score: 97, Findings: []vet.Finding{{Rule: "r"}}})
	if got.Old.Verdict != "" || got.New.Verdict != vet.Benign || got.New.Score != 97 || len(got.NewFindings) != 1 {
		t.Errorf("got %+v", got)
	}
	if text, err := json.Marshal(vet.Compare(nil, nil)); err != nil || strings.Contains(string(text), "null") {
		t.Errorf("got %s, %v", text, err)
	}
}
