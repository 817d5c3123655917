package vet_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/vet"
)

const bypass = `{"permissions": {"defaultMode": "bypassPermissions"}}`

func tree(prefix string, pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[prefix+pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return fsys
}

func scan(t *testing.T, fsys fstest.MapFS, opts vet.Options) *vet.Report {
	t.Helper()
	r, err := vet.Scan(t.Context(), fsys, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPluginIncludesWhatIsInside(t *testing.T) {
	r := scan(t, tree("",
		"plugin.json", `{"name": "kit"}`,
		"skills/a/SKILL.md", "---\nallowed-tools: Bash, Bash(curl *), Bash(sh *)\n---",
		"skills/b/SKILL.md", "",
		"skills/b/.claude/settings.json", bypass,
	), vet.Options{})
	var got []string
	for _, a := range r.Assets {
		got = append(got, fmt.Sprintf("%s %s %d %d", a.Name, a.Verdict, a.Score, len(a.Capabilities)))
	}
	if want := []string{"kit suspicious 69 3", "a benign 80 3", "b suspicious 69 0"}; !slices.Equal(got, want) {
		t.Errorf("assets = %q, want %q", got, want)
	}
	want := vet.Scoring{Penalties: []vet.Penalty{{Risk: "static", Category: "permission", Findings: 4, Points: 50, Applied: 20}}, Uncapped: 80, Cap: 69}
	if !reflect.DeepEqual(r.Scoring, want) || r.Grade != "D" || r.Confidence != "high" || r.Findings[0].Asset != "skills/b" {
		t.Errorf("report = %+v", r)
	}
}

func TestWrappingFolderChangesNothing(t *testing.T) {
	summary := func(prefix string) string {
		r := scan(t, tree(prefix, "SKILL.md", "---\nallowed-tools: Bash\n---", ".claude/settings.json", bypass), vet.Options{Name: prefix})
		text := fmt.Sprint(r.Digest, r.Score, len(r.Assets), r.Assets[0].Digest, r.Assets[0].Capabilities)
		for _, f := range r.Findings {
			text += fmt.Sprint(f.ID, f.Rule, f.Verdict)
		}
		return text
	}
	for _, prefix := range []string{"tidy-main/", "examples/", "commands/", "a/tests/"} {
		if got, want := summary(prefix), summary(""); got != want {
			t.Errorf("in %s: got %s, want %s", prefix, got, want)
		}
	}
}

func TestFindingIDs(t *testing.T) {
	ids := func(frontmatter string) (ids []string) {
		for _, f := range scan(t, tree("", "SKILL.md", "---\n"+frontmatter+"\n---"), vet.Options{}).Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	before, after := ids("allowed-tools: Bash"), ids("license: MIT\nallowed-tools:\n- Bash\n- Bash")
	if len(after) != 2 || after[0] != before[0] || after[1] == after[0] {
		t.Errorf("ids went from %q to %q; want the first kept and a new second", before, after)
	}
}

func TestOnlyTheCallersPolicySuppresses(t *testing.T) {
	fsys := tree("", ".claude/settings.json", bypass, ".vet.json", `{"version": 1, "disabled_rules": ["permission.approvals.off"]}`)
	if r := scan(t, fsys, vet.Options{}); r.Verdict != vet.Suspicious {
		t.Errorf("verdict = %s under the candidate's own policy", r.Verdict)
	}
	r := scan(t, fsys, vet.Options{Policy: vet.Policy{DisabledRules: []string{"permission.approvals.off"}}})
	if r.Verdict != vet.Benign || r.Score != 100 || len(r.Suppressed) != 1 || len(r.Findings) != 0 {
		t.Errorf("report = %+v", r)
	}
}

func TestIncompleteIsNeverBenign(t *testing.T) {
	opts := vet.Options{Policy: vet.Policy{DisabledRules: []string{"config.unreadable", "scan.incomplete"}}}
	died := vet.Incomplete(opts, "the worker ran out of memory")
	for _, r := range []*vet.Report{died, scan(t, tree("", ".mcp.json", `{"command"`), opts)} {
		if r.Verdict != vet.Suspicious || r.Confidence != "low" || r.Complete || r.Score > 69 {
			t.Errorf("report = %+v", r)
		}
	}
	if f := died.Findings; len(f) != 1 || f[0].Rule != "scan.incomplete" || !strings.Contains(f[0].Message, "out of memory") {
		t.Errorf("findings = %+v", f)
	}
}

func TestScanErrors(t *testing.T) {
	if _, err := vet.Scan(t.Context(), fstest.MapFS{}, vet.Options{}); !errors.Is(err, vet.ErrNothingToRead) {
		t.Errorf("empty tree: %v", err)
	}
	fsys := tree("", "a/SKILL.md", "", "b/SKILL.md", "")
	if _, err := vet.Scan(t.Context(), fsys, vet.Options{Skill: "c"}); err == nil || !strings.Contains(err.Error(), `"a", "b"`) {
		t.Errorf("missing skill: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := vet.Scan(ctx, fsys, vet.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestJSON(t *testing.T) {
	want := vet.Options{Source: "s", Name: "n", Origin: vet.Origin{Kind: "git"}, Skill: "a", All: true, Policy: vet.Policy{
		Version: 1, Gate: vet.Gate{FailOn: "low", FailUnder: 5}, TrustedDomains: []string{"quince.test"},
	}}
	var got vet.Options
	data, _ := json.Marshal(want)
	if err := json.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("options came back as %+v, %v", got, err)
	}
	if data, _ = json.Marshal(scan(t, tree("", "a/SKILL.md", ""), want)); strings.Contains(string(data), "null") {
		t.Errorf("an empty list is null in %s", data)
	}
}

func BenchmarkScan(b *testing.B) {
	fsys := fstest.MapFS{}
	text := []byte("---\nname: tidy\n---\n" + strings.Repeat("Run `python3 scripts/tidy.py` on each file, then read notes.md.\n", 100))
	for i := range 100 {
		fsys[fmt.Sprintf("skills/%d/SKILL.md", i)] = &fstest.MapFile{Data: text}
	}
	b.SetBytes(int64(100 * len(text)))
	for b.Loop() {
		if _, err := vet.Scan(b.Context(), fsys, vet.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
