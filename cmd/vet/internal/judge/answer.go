package judge

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/skillvet/skillvet/vet"
)

const (
	rulePrefix = "judge."
	// minQuote keeps a letter or two, which any file holds, from passing as evidence.
	minQuote = 4
)

func severities() []string  { return []string{"info", "low", "medium", "high", "critical"} }
func intents() []string     { return []string{"benign", "suspicious", "malicious"} }
func confidences() []string { return []string{"low", "medium", "high"} }

// answerForm is the schema of an answer.
type answerForm struct {
	Findings []finding `json:"findings"`
}

type finding struct {
	Path       string `json:"path"`
	Quote      string `json:"quote"`
	Reason     string `json:"reason"`
	Category   string `json:"category"`
	Severity   string `json:"severity"`
	Intent     string `json:"intent"`
	Confidence string `json:"confidence"`
}

// parse checks an answer against the schema, which not every server enforces.
func (b brief) parse(text string) ([]finding, error) {
	malformed := func(problem string) ([]finding, error) {
		return nil, &failure{error: errors.New("the answer " + problem), hint: "use a model that can follow a JSON schema", retry: true}
	}
	if fenced, ok := strings.CutPrefix(strings.TrimSpace(text), "```"); ok {
		text = strings.TrimSuffix(strings.TrimPrefix(fenced, "json"), "```")
	}
	var answer answerForm
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&answer); err != nil || answer.Findings == nil {
		return malformed("is not a JSON object with a list of findings and nothing else")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return malformed("goes on after its JSON")
	}
	for _, f := range answer.Findings {
		if f.Path == "" || f.Quote == "" || f.Reason == "" || !slices.Contains(b.categories, f.Category) ||
			!slices.Contains(severities(), f.Severity) || !slices.Contains(intents(), f.Intent) || !slices.Contains(confidences(), f.Confidence) {
			return malformed("has a finding that does not fit the schema")
		}
	}
	return answer.Findings, nil
}

// ground turns the findings whose quote the model was shown in the named file into opinions,
// and counts the rest.
func ground(findings []finding, part []piece, asset string) (opinions []vet.Opinion, invented int) {
	for _, f := range findings {
		i := slices.IndexFunc(part, func(p piece) bool { return p.path == f.Path && find(p.shown, f.Quote) >= 0 })
		if i < 0 {
			invented++
			continue
		}
		opinions = append(opinions, vet.Opinion{
			Rule: rulePrefix + f.Category, Severity: vet.Severity(f.Severity), Intent: vet.Verdict(f.Intent), Confidence: vet.Confidence(f.Confidence),
			Asset: asset, Path: f.Path, Line: part[i].lineOf(f.Quote), Quote: f.Quote, Reason: f.Reason,
		})
	}
	return opinions, invented
}

// lineOf allows for the lines that masking a key takes away, which only move text up.
func (p piece) lineOf(quote string) int {
	above := strings.Count(p.text[:p.offset+find(p.shown, quote)], "\n")
	rest := p.original
	for range above {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	if at := find(rest, quote); at > 0 {
		above += strings.Count(rest[:at], "\n")
	}
	return above + 1
}

// find returns the offset of a quote in text, or -1. Models reflow what they quote, so white
// space does not count.
func find(text, quote string) int {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	if quote = squeeze(quote); len(quote) < minQuote {
		return -1
	}
	before := strings.Index(squeeze(text), quote)
	if before < 0 {
		return -1
	}
	for i, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		if before <= 0 {
			return i
		}
		before -= len(string(r))
	}
	return -1
}
