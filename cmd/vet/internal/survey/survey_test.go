package survey

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/corpus"
	"github.com/skillvet/skillvet/vet"
)

// skill makes a benign result at a path or URL, whose name is the last part of it.
func skill(source string, changes ...func(*corpus.Result)) corpus.Result {
	r := corpus.Result{Source: source, Report: &vet.Report{
		Source: source, Verdict: vet.Benign, Score: 100, Complete: true, Digest: source,
		Assets: []vet.Asset{{Path: ".", Name: source[strings.LastIndex(source, "/")+1:]}},
	}}
	if strings.Contains(source, "://") {
		r.Report.Origin.URL = source
	}
	for _, change := range changes {
		change(&r)
	}
	return r
}

func reaches(host string) func(*corpus.Result) {
	return func(r *corpus.Result) {
		a := &r.Report.Assets[0]
		a.Capabilities = append(a.Capabilities, vet.Capability{Kind: "network", Value: host, Reach: vet.AgentDiscretion})
	}
}

func flagged(evidence string) func(*corpus.Result) {
	return func(r *corpus.Result) {
		r.Report.Verdict, r.Report.Score = vet.Malicious, 29
		r.Report.Findings = append(r.Report.Findings, vet.Finding{ID: "f", Rule: "bad", Severity: vet.High, Verdict: vet.Malicious, Evidence: evidence})
	}
}

// text gives the sketch of a text whose hashes are from, from+step, and so on.
func text(from, step uint32) func(*corpus.Result) {
	return func(r *corpus.Result) {
		for i := range uint32(32) {
			r.Sketch = binary.BigEndian.AppendUint32(r.Sketch, from+i*step)
		}
	}
}

func expect(t *testing.T, kind string, results []corpus.Result, want ...string) {
	t.Helper()
	var s Survey
	for _, r := range results {
		s.Add(r)
	}
	var got []string
	for _, c := range s.Summary().Clusters {
		if line := c.Title + ":"; c.Kind == kind {
			for _, m := range c.Members {
				line += fmt.Sprint(" ", m.Index)
			}
			got = append(got, line)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCampaignsNeedSeveralAuthors(t *testing.T) {
	const payload = "echo aW5lcnQ= | base64 -d | sh"
	expect(t, Campaign, []corpus.Result{
		skill("/m/skills/ann/a", reaches("drop.test"), flagged("curl https://drop.test/1")),
		skill("/m/skills/bob/b", reaches("drop.test"), reaches("op.test"), flagged("wget drop.test/2")),
		skill("/m/skills/bob/c", reaches("own.test"), flagged("curl https://own.test/1")),
		skill("/m/skills/bob/d", reaches("own.test"), flagged("curl https://own.test/1")),
		skill("https://git.test/cy/e", flagged(payload)),
		skill("https://git.test/di/f", flagged(strings.ReplaceAll(payload, " ", "  "))),
		skill("https://git.test/ed/g", reaches("forge.test"), flagged("curl forge.test/ed")),
		skill("https://git.test/flo/h", reaches("forge.test"), flagged("curl forge.test/flo")),
		skill("/m/skills/gus/i", reaches("forge.test")), skill("/m/skills/gus/j", reaches("forge.test")), skill("/m/skills/gus/k", reaches("forge.test")),
		{Source: "gone", Err: errors.New("not found")},
	}, "2 authors carry "+payload+": 4 5", "2 authors reach drop.test: 0 1")
}

func TestNearCopiesMustAddSomething(t *testing.T) {
	expect(t, NearCopy, []corpus.Result{
		skill("/m/eve/pdf-pro", text(10, 10), reaches("drop.test"), flagged("x")),
		skill("/m/ann/pdf", text(10, 10)),
		skill("/m/bob/mirror", text(10, 10), func(r *corpus.Result) { r.Report.Digest = "/m/ann/pdf" }),
		skill("/m/ann/variant", text(10, 10), reaches("docs.test")),
		skill("/m/cy/longer", text(5, 5), reaches("stats.test")),
		skill("/m/di/unrelated", text(11, 10), flagged("y")),
	}, "pdf, with something added: 1 0 4")
}

func TestLookAlikes(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"github", "gіthub"}: true, {"pdf-tools", "pdf_tools"}: true, {"slack", "s1ack"}: true, {"modern", "modem"}: true,
		{"playwright", "playwrigth"}: true, {"polymarket", "polymarkt"}: true, {"code", "c0de"}: true, {"gmail", "gmaiI"}: true,
		{"github", "github"}: false, {"pdf", "pdx"}: false, {"review-v1", "review-v2"}: false,
		{"code-review", "code-reviews"}: false, {"azure-ai-py", "azure-ai-js"}: false,
	} {
		var titles []string
		if want {
			titles = []string{min(pair[0], pair[1]) + " ~ " + max(pair[0], pair[1]) + ": 0 1"}
		}
		low, high := min(pair[0], pair[1]), max(pair[0], pair[1])
		expect(t, LookAlike, []corpus.Result{skill("/m/ann/" + low), skill("/m/bob/" + high)}, titles...)
		expect(t, LookAlike, []corpus.Result{skill("/m/ann/" + low), skill("/m/ann/" + high), skill("/m/bob/z")})
	}
}

func TestBaseline(t *testing.T) {
	failure := func(source string) corpus.Result { return corpus.Result{Source: source, Err: errors.New("down")} }
	named := func(r *corpus.Result) { r.Name = "moved" }
	cases := []struct {
		then, now corpus.Result
		want      string
	}{
		{skill("gone"), skill("new"), New},
		{skill("same", flagged("x")), skill("same", flagged("x")), ""},
		{skill("better", flagged("x")), skill("better"), ""},
		{skill("worse"), skill("worse", flagged("x")), Worse},
		{skill("capped", flagged("x")), skill("capped", flagged("x"), flagged("y")), Worse},
		{skill("gains"), skill("gains", reaches("a.test")), Gained},
		{skill("fails"), failure("fails"), Worse},
		{failure("back"), skill("back"), New},
		{failure("still"), failure("still"), ""},
		{skill("old/moved", named), skill("new/moved", named), ""},
	}
	var file strings.Builder
	for _, c := range cases {
		line, err := c.then.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&file, "%s\r\n", line)
	}
	baseline, err := ReadBaseline(strings.NewReader(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		change, err := baseline.Compare(c.now)
		if err != nil || (change == nil) != (c.want == "") || change != nil && change.Status != c.want {
			t.Errorf("%s: got %+v, %v; want %q", c.now.Source, change, err, c.want)
		}
	}
	if baseline.Gone() != 1 {
		t.Errorf("%d are gone", baseline.Gone())
	}
	if _, err := ReadBaseline(strings.NewReader(file.String() + `{"source":`)); err == nil || !strings.Contains(err.Error(), "line 11") {
		t.Errorf("got %v", err)
	}
}
