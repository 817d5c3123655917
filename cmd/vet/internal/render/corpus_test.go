package render

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/skillvet/skillvet/cmd/vet/internal/survey"
	"github.com/skillvet/skillvet/corpus"
	"github.com/skillvet/skillvet/vet"
)

const corpusAttack = "=1+1;@x\x1b[2J\u202e</script><img src=x>"

// hostileCorpus writes n flagged rows and one error, with an attack in every field.
func hostileCorpus(t *testing.T, format string, n int) string {
	t.Helper()
	const s = corpusAttack
	rows := []Row{{Result: corpus.Result{Source: s, Err: errors.New(s)}, Failed: true}}
	for i := range n {
		report := &vet.Report{
			Source: s, Verdict: vet.Malicious, Score: 29, Origin: vet.Origin{URL: "https://git.test/" + strings.Repeat("a", i), Commit: s},
			Assets:   []vet.Asset{{Name: s, Path: ".", Capabilities: []vet.Capability{{Kind: "network", Value: s}}}},
			Findings: []vet.Finding{{ID: "1", Rule: "a.b", Severity: vet.High, Verdict: vet.Malicious, Path: s, Line: 1, Message: s, Evidence: s}},
		}
		change := &survey.Change{Status: survey.Worse, OldScore: new(int), NewFindings: []string{"1"}}
		rows = append(rows, Row{Result: corpus.Result{Source: s, Name: s, Report: report}, Failed: true, Change: change})
	}
	var (
		out    bytes.Buffer
		all    survey.Survey
		totals Totals
	)
	table := Corpus{Title: s, Version: "v1", Since: true, Folder: func(*vet.Report) string { return "" }}.Table(&out, format)
	for _, row := range rows {
		all.Add(row.Result)
		totals.Count(row)
		if err := table.Add(row); err != nil {
			t.Fatal(err)
		}
	}
	totals.Summary = all.Summary()
	if err := table.End(totals); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNoCorpusFormatHoldsControls(t *testing.T) {
	for _, format := range CorpusFormats() {
		if out := hostileCorpus(t, format, 2); out == "" || strings.ContainsAny(out, "\x1b\u202e") {
			t.Errorf("%s: got %q", format, out)
		}
	}
}

func TestCorpusCSVHoldsNoFormula(t *testing.T) {
	records, err := csv.NewReader(strings.NewReader(hostileCorpus(t, "csv", 2))).ReadAll()
	if err != nil || len(records) != 4 || records[1][2] != "not vetted" || records[2][2] != "malicious" {
		t.Fatalf("got %q, %v", records, err)
	}
	for _, record := range records {
		for part := range strings.SplitSeq(strings.Join(record, ";"), ";") {
			if strings.IndexAny(part, "=+-@") == 0 {
				t.Errorf("%q is a formula", part)
			}
		}
	}
}

func TestCorpusSARIFIsValid(t *testing.T) {
	schema := sarifSchema(t)
	for _, n := range []int{0, 2} {
		out := hostileCorpus(t, "sarif", n)
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(out))
		if err = errors.Join(err, schema.Validate(value)); err != nil || strings.Count(out, `"baselineState":"new"`) != n || !strings.Contains(out, "was not vetted") {
			t.Errorf("%v in %s", err, out)
		}
	}
}

func TestDashboard(t *testing.T) {
	page := hostileCorpus(t, "html", blockRows+1)
	_, code, _ := strings.Cut(page, "<script>")
	code, _, _ = strings.Cut(code, "</script>")
	sum := sha256.Sum256([]byte(code))
	if strings.Contains(page, "<img") || !strings.Contains(page, "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])) {
		t.Error("the page holds scanned markup, or does not allow its own script")
	}
}
