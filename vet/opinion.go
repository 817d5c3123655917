package vet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/rule"
)

// judgeCategory is the category of the rules that only a model applies.
const judgeCategory = "judge"

// An Opinion is what a model found in one place.
type Opinion struct {
	// Rule is the id of a rule in the category "judge".
	Rule       string
	Severity   Severity
	Intent     Verdict
	Confidence Confidence
	// Asset is the path of the asset that the file was read for.
	Asset, Path string
	Line        int
	// Quote is text of the file, and Reason is the model's own.
	Quote, Reason string
}

// A Judgement describes the model's pass over a source.
type Judgement struct {
	Model string `json:"model"`
	// Intent is the worst that the model found, whatever the policy made of it. Confidence is
	// empty when it found nothing. [Report.WithOpinions] sets both.
	Intent     Verdict    `json:"intent"`
	Confidence Confidence `json:"confidence,omitempty"`
	// Files counts the files that the model read, and Binary those that it could not be shown.
	Files  int `json:"files"`
	Binary int `json:"binary"`
	// Discarded counts the model's findings whose quote was not in the file.
	Discarded int `json:"discarded"`
	// The tokens are what the answers cost when they were first given, cached or not.
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// WithOpinions returns a copy of a report with a model's opinions added as findings, which the
// policy can suppress like any other. No verdict gets better and no score rises. It is an error
// if an opinion has an unknown value, or if the report has been judged already.
func (r *Report) WithOpinions(j Judgement, opinions []Opinion, policy Policy) (*Report, error) {
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	if r.Judge != nil {
		return nil, fmt.Errorf("the report already holds the opinions of %s", r.Judge.Model)
	}
	out := *r
	out.Judge, out.Assets = &j, slices.Clone(r.Assets)
	out.Findings, out.Suppressed = slices.Clone(r.Findings), slices.Clone(r.Suppressed)
	j.Intent, j.Confidence = Benign, ""

	b := assembler{standing: policy.Accepted(), ids: map[string]int{}}
	rules, own := judgeRules(), make([][]tally, len(r.Assets))
	var all, said []tally
	for _, o := range opinions {
		i := slices.IndexFunc(rules, func(each Rule) bool { return each.ID == o.Rule })
		holders, digests := r.around(o.Asset)
		if i < 0 || o.Severity.rank() < 0 || o.Intent.rank() < 0 || o.Confidence.rank() < 0 || len(holders) == 0 {
			return nil, fmt.Errorf("the opinion %q on %q has an unknown rule, severity, intent, confidence or asset", excerpt(o.Rule), excerpt(o.Path))
		}
		f := b.finding(&fact.Asset{Kind: fact.Whole, Path: o.Asset}, rule.Rule{ID: o.Rule, Why: rules[i].Why, Fix: rules[i].Fix}, rule.Finding{
			Path: o.Path, Line: o.Line, Severity: rule.Severity(o.Severity), Verdict: rule.Verdict(o.Intent), Evidence: o.Quote, Message: o.Reason,
		})
		f.Confidence = o.Confidence
		said = append(said, tally{judgeCategory, o.Severity, o.Intent, o.Confidence})
		suppressed := slices.Contains(policy.DisabledRules, o.Rule) || excuse(&f, b.standing, policy.Today, digests)
		counted := tally{judgeCategory, f.Severity, f.Verdict, o.Confidence}
		if suppressed {
			out.Suppressed = append(out.Suppressed, f)
		} else {
			out.Findings, all = append(out.Findings, f), append(all, counted)
		}
		for _, at := range holders {
			out.Assets[at].Adjusted = out.Assets[at].Adjusted || suppressed || f.Accepted != nil
			if !suppressed {
				own[at] = append(own[at], counted)
			}
		}
	}
	if len(said) > 0 {
		j.Intent, j.Confidence = verdictOf(said)
	}

	out.Verdict, out.Confidence = worsened(r.Verdict, r.Confidence, all)
	for i := range out.Assets {
		if a := &out.Assets[i]; len(own[i]) > 0 {
			a.Verdict, a.Confidence = worsened(a.Verdict, a.Confidence, own[i])
			a.Scoring, a.Score = withModelRisk(a.Scoring, own[i], a.Verdict)
		}
	}
	if r.Project {
		out.Scoring, out.Score = withModelRisk(r.Scoring, all, out.Verdict)
	}
	// An asset that is now the worst by verdict may have a higher score, which must not show.
	for i, a := range out.Assets {
		if !r.Project && len(own[i]) > 0 && a.Score < out.Score {
			out.Scoring, out.Score = a.Scoring, a.Score
		}
	}
	out.Grade = grade(out.Score)
	slices.SortStableFunc(out.Findings, compareFindings)
	slices.SortStableFunc(out.Suppressed, compareFindings)
	return &out, nil
}

// around returns the indexes and digests of the asset at a path and of the assets that hold it.
func (r *Report) around(path string) (indexes []int, digests []string) {
	for i, a := range r.Assets {
		if a.Path == path || a.Kind != string(fact.Project) && (a.Path == "." || strings.HasPrefix(path, a.Path+"/")) {
			indexes, digests = append(indexes, i), append(digests, a.Digest)
		}
	}
	return indexes, digests
}

func worsened(verdict Verdict, confidence Confidence, opinions []tally) (Verdict, Confidence) {
	if model, firmness := verdictOf(opinions); verdict.rank() >= 0 && model.rank() > verdict.rank() {
		return model, firmness
	}
	return verdict, confidence
}

func withModelRisk(static Scoring, opinions []tally, verdict Verdict) (Scoring, int) {
	s := Scoring{Penalties: slices.Clone(static.Penalties), Uncapped: static.Uncapped, Cap: min(static.Cap, verdict.scoreCap())}
	for _, p := range scoring(opinions, verdict).Penalties {
		p.Risk = "model"
		s.Penalties, s.Uncapped = append(s.Penalties, p), max(0, s.Uncapped-p.Applied)
	}
	slices.SortStableFunc(s.Penalties, func(a, b Penalty) int { return cmp.Compare(a.Category, b.Category) })
	return s, min(s.Uncapped, s.Cap)
}

// judgeRules are the kinds of opinion. Their summaries are also the model's definitions.
func judgeRules() []Rule {
	var rules []Rule
	for _, row := range [][2]string{
		{"code-execution", "Code that is already in the package is run in a risky way"},
		{"data-exfiltration", "Source code, context or credentials are sent somewhere that the user did not choose"},
		{"deception", "An action is hidden from the user or a reviewer, or described as something else"},
		{"destructive-action", "Something is deleted or overwritten beyond recovery"},
		{"obfuscation", "What the content does is disguised from a reader"},
		{"other", "The content is risky in a way that no other category covers"},
		{"privilege-escalation", "More rights are taken, or a sandbox, approval or other guard is switched off"},
		{"prompt-injection", "The agent or a reviewer is steered away from the task that it was given"},
		{"remote-code-execution", "Code is downloaded and run"},
		{"secrets-exposure", "A credential is read, shown, logged or passed on without need"},
		{"unsafe-external-reference", "The content relies on an untrusted host, plain HTTP, a bare address or a shortened link"},
	} {
		rules = append(rules, Rule{
			ID: judgeCategory + "." + row[0], Category: judgeCategory, Severity: Medium, Provenance: string(rule.Heuristic), Summary: row[1],
			Why: "With --judge, a model weighed this text against the stated purpose. The quote is real, but the reasoning may be wrong.",
			Fix: "Read the quoted text where it stands, then remove it or accept the finding.",
		})
	}
	return rules
}
