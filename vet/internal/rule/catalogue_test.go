package rule_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/vet/internal/rule"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md from the catalogue")

func TestCatalogueIsWellFormed(t *testing.T) {
	id := regexp.MustCompile(`^[a-z]+(-[a-z]+)?(\.[a-z0-9]+(-[a-z0-9]+)*){1,2}$`)
	categories := []rule.Category{rule.Behavior, rule.Config, rule.Integrity, rule.Secret, rule.Quality, rule.Permission, rule.External, rule.Scan}
	seen := map[string]bool{}
	for _, r := range rule.Catalogue() {
		cites := r.Provenance == rule.Required || r.Provenance == rule.Recommended
		for problem, bad := range map[string]bool{
			"has a malformed id":           !id.MatchString(r.ID),
			"is listed twice":              seen[r.ID],
			"has an unknown category":      !slices.Contains(categories, r.Category),
			"has an unknown severity":      !slices.Contains([]rule.Severity{rule.Info, rule.Low, rule.Medium, rule.High, rule.Critical}, r.Severity),
			"has an unknown provenance":    !cites && !slices.Contains([]rule.Provenance{rule.Heuristic, rule.Consistency, rule.Safety}, r.Provenance),
			"is documented without a page": cites && r.Source == "",
			"lacks a text or its check":    r.Summary == "" || r.Why == "" || r.Fix == "" || r.Check == nil && r.Lint == nil,
		} {
			if bad {
				t.Errorf("%s %s", r.ID, problem)
			}
		}
		seen[r.ID] = true
	}
}

func TestRulesPageIsCurrent(t *testing.T) {
	const page = "../../../docs/rules.md"
	want := rulesPage(rule.Catalogue())
	if *update {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(page)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("docs/rules.md is stale (%v); run: go test ./vet/internal/rule -run RulesPage -update", err)
	}
}

func rulesPage(rules []rule.Rule) string {
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace
	var b strings.Builder
	b.WriteString(`# Rules

<!-- Generated from the catalogue: go test ./vet/internal/rule -run RulesPage -update -->

The table gives each rule's usual severity. A finding can be lighter or heavier, by what starts the behaviour and where
it leads, and it carries its own verdict. [The report](report.md) explains how findings add up to a score.

A *spec-required* or *vendor-recommendation* rule follows from the page that it cites. An *internal-consistency* rule
compares a file with those around it, a *security* rule is about secrets or dangerous commands, and a *heuristic* is this
project's judgement. A lint runs only in [vet check](check.md) and vet diff. An alias works wherever the id does.

| Rule | Severity | Finds |
|---|---|---|
`)
	for _, r := range rules {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s | %s |\n", r.ID, strings.ReplaceAll(r.ID, ".", ""), r.Severity, escape(r.Summary))
	}
	for _, r := range rules {
		fmt.Fprintf(&b, "\n## %s\n\n%s. %s\n\n**Fix:** %s\n\nCategory %s; severity %s; %s.\n",
			r.ID, escape(strings.TrimSuffix(r.Summary, ".")), escape(r.Why), escape(r.Fix), r.Category, r.Severity, r.Provenance)
		if r.CheckOnly {
			b.WriteString("A lint.\n")
		}
		if len(r.Aliases) > 0 {
			fmt.Fprintf(&b, "Aliases: `%s`.\n", strings.Join(r.Aliases, "`, `"))
		}
		if r.Source != "" {
			fmt.Fprintf(&b, "Source: %s\n", r.Source)
		}
	}
	return b.String()
}
