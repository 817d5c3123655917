package vet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Policy is the content of a .vet.json file. The zero value fails at Suspicious.
type Policy struct {
	Version int  `json:"version,omitempty"`
	Gate    Gate `json:"gate,omitzero"`
	// TrustedDomains are hosts that count as trusted, with their subdomains.
	TrustedDomains []string `json:"trusted_domains,omitempty"`
	// DisabledRules are rule ids whose findings go to [Report.Suppressed].
	DisabledRules []string `json:"disabled_rules,omitempty"`
	// Lint is read by [Check] alone.
	Lint Lint `json:"check,omitzero"`
}

// A Gate says which reports fail.
type Gate struct {
	// FailOn is "never", a verdict or a severity; "warning" means low and "error" medium.
	// A report fails at that level or a worse one. The default is "suspicious".
	FailOn string `json:"fail_on,omitempty"`
	// FailUnder fails a report whose score is lower.
	FailUnder int `json:"fail_under,omitempty"`
}

// Validate reports the first value of the policy that has no meaning.
func (p Policy) Validate() error {
	version := cmp.Or(p.Version, policyVersion)
	if err := cmp.Or(checkVersion(version), checkFailOn(p.Gate.FailOn), checkFailUnder(p.Gate.FailUnder), p.Lint.validate()); err != nil {
		return err
	}
	for _, domain := range p.TrustedDomains {
		if err := checkDomain(domain); err != nil {
			return err
		}
	}
	for _, id := range p.DisabledRules {
		if err := checkRuleID(id); err != nil {
			return err
		}
	}
	return nil
}

// Check is the gate. It returns nil if the report passes, and otherwise the reason.
// A missing report or an unknown verdict fails every gate.
func (p Policy) Check(r *Report) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if r == nil {
		return errors.New("there is no report")
	}
	if r.Verdict.rank() < 0 {
		return errors.New("the verdict is unknown")
	}
	verdict, severity, _ := failLevel(p.Gate.FailOn)
	switch {
	case verdict != "" && r.Verdict.rank() >= verdict.rank():
		return fmt.Errorf("the verdict is %s, and the gate fails at %s", r.Verdict, verdict)
	case verdict == Suspicious && !r.Complete:
		return errors.New("the scan is incomplete, and the gate fails at suspicious")
	case severity != "":
		for _, f := range r.Findings {
			if f.Severity.rank() >= severity.rank() {
				return fmt.Errorf("%s is %s, and the gate fails at %s", f.Rule, f.Severity, severity)
			}
		}
	}
	if r.Score < p.Gate.FailUnder {
		return fmt.Errorf("the score is %d, and the gate fails under %d", r.Score, p.Gate.FailUnder)
	}
	return nil
}

const policyVersion = 1

// failLevel reads a value of fail_on. Both levels are empty for "never".
func failLevel(word string) (verdict Verdict, severity Severity, ok bool) {
	switch word = strings.ToLower(word); word {
	case "", string(Suspicious):
		return Suspicious, "", true
	case string(Malicious):
		return Malicious, "", true
	case "never":
		return "", "", true
	case "warning":
		return "", Low, true
	case "error":
		return "", Medium, true
	}
	return "", Severity(word), Severity(word).rank() >= 0
}

func checkVersion(version int) error {
	if version == policyVersion {
		return nil
	}
	return &hintError{
		err:  fmt.Errorf("policy version %d is not supported", version),
		hint: fmt.Sprintf("this release reads version %d", policyVersion),
	}
}

func checkFailOn(word string) error {
	if _, _, ok := failLevel(word); ok {
		return nil
	}
	return &hintError{
		err:  fmt.Errorf("%q is not a level to fail on", word),
		hint: "use never, suspicious, malicious, info, low, medium, high, critical, warning or error",
	}
}

func checkFailUnder(score int) error {
	if score < 0 || score > 100 {
		return fmt.Errorf("the score to fail under is %d, and must be from 0 to 100", score)
	}
	return nil
}

func checkDomain(domain string) error {
	name, _, _ := strings.Cut(domain, "/")
	if name == "" || strings.ContainsAny(name, "*:@") || strings.ContainsAny(domain, " \t\r\n") {
		return &hintError{
			err:  fmt.Errorf("%q is not a domain", domain),
			hint: "write a name such as corp.example, without a scheme, port or wildcard; subdomains are included",
		}
	}
	return nil
}

func checkRuleID(id string) error {
	if slices.ContainsFunc(Rules(), func(r Rule) bool { return r.ID == id }) {
		return nil
	}
	return &hintError{err: fmt.Errorf("there is no rule %q", id), hint: "`vet rules` lists the ids"}
}

// A hintError is an error with advice on what to do next.
type hintError struct {
	err  error
	hint string
}

func (e *hintError) Error() string { return e.err.Error() }
func (e *hintError) Unwrap() error { return e.err }
func (e *hintError) Hint() string  { return e.hint }
