// Package rule is the catalogue of judgements.
//
//	for _, r := range rule.Security() {
//		findings := r.Run(&rule.Pass{Asset: asset})
//	}
//
// A check is a pure function of the facts of one asset. It opens no file, and reads no
// clock or environment.
package rule

import (
	"cmp"
	"slices"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// A Rule is one judgement.
type Rule struct {
	// ID never changes.
	ID       string
	Category Category
	// Severity and Verdict are those of a finding that sets none. An empty Verdict is Benign.
	Severity   Severity
	Verdict    Verdict
	Provenance Provenance
	Summary    string
	Why        string
	Fix        string
	// Source cites the page that a Required or Recommended rule rests on.
	Source string
	// Aliases are other ids that mean this rule.
	Aliases []string
	// CheckOnly is set for a rule that a scan does not have.
	CheckOnly bool
	Check     func(*Pass) []Finding
	// Lint looks at the whole of the user's own project. A scan never calls it.
	Lint func(*project.Project) []Finding
}

// A Pass is what a check may look at. There is one for each asset.
type Pass struct {
	Asset *fact.Asset
	// Trusted holds the policy's trusted domains.
	Trusted []string
	// Signatures are those that the asset answers for.
	Signatures []Signature

	// These are worked out when a check first needs them.
	stated, documents string
	byKind            map[signal.Kind][]*fact.Signal
	sampleHosts       map[string]bool
	foreign           map[spot][]*fact.Signal
}

// A Finding is one instance of a rule. Its strings are masked when the report is built.
type Finding struct {
	Path     string
	Line     int
	Reach    fact.Reach
	Message  string
	Evidence string
	Chain    []signal.Step

	// Severity and Verdict default to the rule's, and Confidence to Likely.
	Severity   Severity
	Verdict    Verdict
	Confidence Confidence
	// Incomplete says that content which could run was not read.
	Incomplete bool
}

// Run checks one asset and fills in the defaults of its findings.
func (r Rule) Run(p *Pass) []Finding {
	findings := r.Check(p)
	for i := range findings {
		f := &findings[i]
		f.Severity = cmp.Or(f.Severity, r.Severity)
		f.Verdict = cmp.Or(f.Verdict, r.Verdict, Benign)
		f.Confidence = cmp.Or(f.Confidence, Likely)
	}
	return findings
}

// At returns a finding at a signal, with the chain that leads from its trigger.
func At(s fact.Signal, message string) Finding {
	chain := slices.Concat(s.Lead, s.Chain)
	if n := len(chain); n > 0 && (len(s.Chain) == 0 || chain[n-1].Path != s.Path || chain[n-1].Line != s.Line) {
		chain = append(chain, signal.Step{Path: s.Path, Line: s.Line, Text: s.Evidence})
	}
	return Finding{Path: s.Path, Line: s.Line, Reach: s.Reach, Message: message, Evidence: s.Evidence, Chain: chain}
}

// Category is the part of the score that a rule counts against.
type Category string

// The categories.
const (
	Behavior   Category = "behavior"
	Config     Category = "config"
	Integrity  Category = "integrity"
	Secret     Category = "secret"
	Quality    Category = "quality"
	Permission Category = "permission"
	External   Category = "external"
	Scan       Category = "scan"
)

// Severity is the weight of a finding.
type Severity string

// The severities, from lightest to heaviest.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Verdict is what a finding alone makes of its asset.
type Verdict string

// The verdicts, from best to worst.
const (
	Benign     Verdict = "benign"
	Suspicious Verdict = "suspicious"
	Malicious  Verdict = "malicious"
)

// Confidence says how firm the evidence of a finding is.
type Confidence string

// The confidences, from firmest to weakest.
const (
	Firm      Confidence = "high"
	Likely    Confidence = "medium"
	Tentative Confidence = "low"
)

// Provenance says what a rule rests on.
type Provenance string

// The provenances.
const (
	// Required rules enforce, and Recommended ones repeat, the page that their Source cites.
	Required    Provenance = "spec-required"
	Recommended Provenance = "vendor-recommendation"
	// Consistency rules compare a file with the files around it.
	Consistency Provenance = "internal-consistency"
	// Safety rules are about secrets and dangerous commands.
	Safety Provenance = "security"
	// Heuristic rules are a judgement of this project.
	Heuristic Provenance = "heuristic"
)
