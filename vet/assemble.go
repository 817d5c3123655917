package vet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/redact"
	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/rule"
)

// An account is what counts for one asset: its own facts, those of the assets inside
// it, and those of the files it reaches.
type account struct {
	findings     []tally
	capabilities capabilitySet
	incomplete   bool
	adjusted     bool
	digest       string
}

// An assembler turns facts into a report.
type assembler struct {
	report   *Report
	policy   Policy
	standing []Suppression
	accounts map[*fact.Asset]*account
	// ids counts the findings that share an identity.
	ids map[string]int
}

func newReport(pkg *fact.Package, rules []rule.Rule, opts Options) *Report {
	origin := opts.Origin
	origin.URL = redact.Text(origin.URL)
	r := &Report{
		SchemaVersion: SchemaVersion, Source: redact.Source(opts.Source), Origin: origin, Complete: true, Digest: pkg.Digest,
		Coverage: Coverage{Files: pkg.Files, Bytes: pkg.Bytes, Outside: pkg.Outside},
		Findings: []Finding{}, Suppressed: []Finding{},
	}
	b := assembler{report: r, policy: opts.Policy, standing: opts.Policy.Accepted(), accounts: map[*fact.Asset]*account{}, ids: map[string]int{}}
	for _, a := range pkg.Assets {
		b.accounts[a] = &account{capabilities: capabilitySet{}, digest: a.Digest}
	}
	signing := newSigning(pkg.Assets, opts.Signatures)
	r.Provenance = signing.provenance
	for _, a := range pkg.Assets {
		pass := &rule.Pass{Asset: a, Trusted: opts.Policy.TrustedDomains, Signatures: signing.problems[a]}
		for _, each := range rules {
			b.addFindings(a, each, each.Run(pass))
		}
		b.addCapabilities(a)
	}
	for _, a := range pkg.Assets {
		account := b.accounts[a]
		asset := Asset{
			Kind: string(a.Kind), Name: excerpt(a.Name), Path: redact.Text(a.Path), Digest: a.Digest,
			Capabilities: account.capabilities.sorted(), Adjusted: account.adjusted, Signers: signing.signers[a],
		}
		judge(&asset, account.findings, !account.incomplete)
		r.Assets = append(r.Assets, asset)
	}
	worst := slices.MaxFunc(r.Assets, func(a, b Asset) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), b.Score-a.Score)
	})
	r.Verdict, r.Confidence, r.Score, r.Scoring, r.Grade = worst.Verdict, worst.Confidence, worst.Score, worst.Scoring, grade(worst.Score)
	for _, a := range r.Assets {
		// One firm finding proves a bad verdict, and one doubt weakens a good one.
		if firmer := a.Confidence.rank() > r.Confidence.rank(); a.Verdict == r.Verdict && firmer != (r.Verdict == Benign) {
			r.Confidence = a.Confidence
		}
	}
	slices.SortStableFunc(r.Findings, compareFindings)
	slices.SortStableFunc(r.Suppressed, compareFindings)
	return r
}

// compareFindings puts the worst first.
func compareFindings(a, b Finding) int {
	return cmp.Or(
		b.Verdict.rank()-a.Verdict.rank(), b.Severity.rank()-a.Severity.rank(),
		strings.Compare(a.Path, b.Path), a.Line-b.Line, strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message),
	)
}

func (b *assembler) addFindings(a *fact.Asset, r rule.Rule, findings []rule.Finding) {
	type identity struct {
		path, message, evidence string
		line                    int
		severity                rule.Severity
		verdict                 rule.Verdict
	}
	if len(findings) == 0 {
		return
	}
	seen := map[identity]bool{}
	disabled := slices.ContainsFunc(b.policy.DisabledRules, func(name string) bool { return sameRule(name, r.ID) })
	for _, f := range findings {
		key := identity{f.Path, f.Message, f.Evidence, f.Line, f.Severity, f.Verdict}
		if seen[key] {
			continue
		}
		seen[key] = true
		finding := b.finding(a, r, f)
		accounts := b.accountsOf(a, f.Chain)
		suppressed := disabled || b.excuse(&finding, accounts)
		if suppressed {
			b.report.Suppressed = append(b.report.Suppressed, finding)
		} else {
			b.report.Findings = append(b.report.Findings, finding)
		}
		// A policy can hide the finding, but the content is still unread.
		b.report.Complete = b.report.Complete && !f.Incomplete
		for _, account := range accounts {
			account.incomplete = account.incomplete || f.Incomplete
			account.adjusted = account.adjusted || suppressed || finding.Accepted != nil
			if !suppressed {
				account.findings = append(account.findings, tally{string(r.Category), finding.Severity, finding.Verdict, Confidence(f.Confidence)})
			}
		}
	}
}

func (b *assembler) excuse(f *Finding, accounts []*account) bool {
	if len(b.standing) == 0 {
		return false
	}
	var digests []string
	for _, account := range accounts {
		digests = append(digests, account.digest)
	}
	return excuse(f, b.standing, b.policy.Today, digests)
}

func (b *assembler) finding(a *fact.Asset, r rule.Rule, f rule.Finding) Finding {
	finding := Finding{
		Rule: r.ID, Severity: Severity(f.Severity), Verdict: Verdict(f.Verdict),
		Asset: redact.Text(a.Path), Path: redact.Text(f.Path), Line: f.Line, Reach: Reach(f.Reach),
		Message: excerpt(f.Message), Evidence: excerpt(f.Evidence), Why: r.Why, Fix: r.Fix,
	}
	for _, step := range f.Chain {
		finding.Chain = append(finding.Chain, Step{Path: redact.Text(step.Path), Line: step.Line, Text: excerpt(step.Text)})
	}
	// The identity leaves out lines, and the names of the folders around the asset.
	name := ""
	if a.Named {
		name = a.Name
	}
	identity := fmt.Sprintf("%q %q %q %q", r.ID, name, a.Rel(f.Path), finding.Evidence)
	b.ids[identity]++
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", identity, b.ids[identity]))
	finding.ID = hex.EncodeToString(sum[:8])
	return finding
}

// accountsOf returns the accounts that a fact of an asset counts in: its own, those of
// the assets on the way to it, and those around them.
func (b *assembler) accountsOf(a *fact.Asset, way []signal.Step) []*account {
	var accounts []*account
	add := func(a *fact.Asset) {
		for ; a != nil && !slices.Contains(accounts, b.accounts[a]); a = a.Parent {
			accounts = append(accounts, b.accounts[a])
		}
	}
	add(a)
	for _, step := range way {
		add(a.Holder(step.Path))
	}
	return accounts
}

// maxExcerpt bounds each piece of scanned text in a report, in bytes.
const maxExcerpt = 400

// excerpt masks before it cuts, since half of a secret would no longer be recognised.
func excerpt(text string) string {
	if text = redact.Text(strings.TrimSpace(text)); len(text) <= maxExcerpt {
		return text
	}
	end := maxExcerpt
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
