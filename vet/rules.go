package vet

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/rule"
)

// A Rule describes one judgement in the catalogue.
type Rule struct {
	ID       string `json:"id"`
	Category string `json:"category"`
	// Severity is the usual one. A finding may be lighter or heavier.
	Severity Severity `json:"severity"`
	// Provenance is spec-required or vendor-recommendation when the rule follows from
	// Source, and else internal-consistency, security or heuristic.
	Provenance string `json:"provenance"`
	Summary    string `json:"summary"`
	Why        string `json:"why"`
	Fix        string `json:"fix"`
	Source     string `json:"source,omitempty"`
	// Aliases are other ids that mean this rule, in a policy and on the command line.
	Aliases []string `json:"aliases,omitempty"`
	// CheckOnly is set for a lint, which [Check] runs and [Scan] does not.
	CheckOnly bool `json:"check_only,omitempty"`
}

// Rules returns the catalogue, sorted by id.
func Rules() []Rule {
	rules := judgeRules()
	for _, r := range rule.Catalogue() {
		rules = append(rules, Rule{
			ID: r.ID, Category: string(r.Category), Severity: Severity(r.Severity), Provenance: string(r.Provenance),
			Summary: r.Summary, Why: r.Why, Fix: r.Fix, Source: r.Source, Aliases: r.Aliases, CheckOnly: r.CheckOnly,
		})
	}
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}
