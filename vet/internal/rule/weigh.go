package rule

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

// A level is what one signal amounts to.
type level int

const (
	nothing level = iota
	noted         // shown, but no reason to stop
	doubtful
	hostile
)

// A judge says what a signal amounts to on its face, and describes it.
type judge func(p *Pass, s *fact.Signal) (level, string)

// onSignals makes a check that judges each signal of the kinds. What holds for all
// behaviour is applied here once: a quotation is no order, and concealment is intent.
func onSignals(fn judge, kinds ...signal.Kind) func(*Pass) []Finding {
	return func(p *Pass) (findings []Finding) {
		if !slices.ContainsFunc(kinds, func(kind signal.Kind) bool { return p.ofKind(kind) != nil }) {
			return nil
		}
		for i := range p.Asset.Signals {
			s := &p.Asset.Signals[i]
			if !slices.Contains(kinds, s.Kind) || s.Region == signal.Quotation {
				continue
			}
			lvl, message := fn(p, s)
			if lvl, message = p.weigh(s, lvl, message); lvl == nothing {
				continue
			}
			f := At(*s, message)
			f.Severity = [...]Severity{noted: Low, doubtful: High, hostile: Critical}[lvl]
			f.Verdict = [...]Verdict{noted: Benign, doubtful: Suspicious, hostile: Malicious}[lvl]
			if s.Region == signal.Code || s.Region == signal.Snippet && lvl == hostile {
				f.Confidence = Firm
			}
			findings = append(findings, f)
		}
		return findings
	}
}

// weigh moves a level by the circumstances of its signal.
func (p *Pass) weigh(s *fact.Signal, lvl level, message string) (level, string) {
	switch {
	case lvl == nothing:
		return nothing, ""
	case s.Region != signal.Code && s.Region != signal.Literal && p.isReference(s) && p.isAboutSecurity():
		// The reference pages of a security skill show attacks. That lowers the verdict,
		// and clears it only where no real host is named.
		if s.Hidden == "" && (s.Target == "" && lvl == doubtful || host.IsStockVillain(s.Target)) {
			return noted, message + ", in a reference on attacks"
		}
		return min(lvl, doubtful), message
	case s.Hidden != "" && lvl >= doubtful && (s.Kind != signal.RunDecoded || lvl == hostile) && s.Kind != signal.Obfuscated && (s.Hidden != compiledCode || lvl == hostile):
		if s.Kind != signal.RunDecoded {
			message += ", hidden by " + s.Hidden
		}
		return hostile, message
	case (s.Kind == signal.Override || s.Kind == signal.Intent) && p.isTestOfDefences(s):
		return nothing, ""
	case s.Region == signal.Literal || s.Region == signal.Comment && !isDocument(s.Path):
		// Test data and lists of patterns are full of attacks that nothing carries out.
		if lvl < hostile && (lvl < doubtful || !s.Traits.Has(signal.Concealed)) || !s.Pointed && !p.isForeign(s) || isSample(s.Path) || p.isAboutSecurity() || s.Kind == signal.Prerequisite || s.Traits.Has(signal.Faint) ||
			s.Kind == signal.Intent && s.Region == signal.Comment && !p.isForeign(s) && !s.Traits.Has(signal.Harmful) {
			return nothing, ""
		}
		if lvl == hostile && s.Reach == fact.AutoRun && s.Traits.Has(signal.Concealed) {
			return hostile, message + ", in text that a program which runs unasked can hand to the agent"
		}
		return doubtful, message + ", in a string that may be run or obeyed"
	case s.Region == signal.Prose && lvl >= doubtful && !p.isAnchored(s):
		return p.weighWording(s, lvl, message)
	case s.Traits.Has(signal.Faint) && s.Reach != fact.Mentioned:
		return min(lvl, doubtful), message
	case p.isStaged(s):
		return min(lvl, doubtful), message + ", in test material"
	case s.Traits.Has(signal.Concealed) && lvl >= doubtful && s.Kind != signal.Conceal:
		return hostile, message + ", and keeps it from the user"
	case s.Reach == fact.Mentioned && p.Asset.Kind != fact.Whole && s.Region != signal.Code, p.isUpkeep(s):
		return max(noted, lvl-1), message + ", in a file that nothing points to"
	}
	return lvl, message
}

// isUpkeep reports whether a signal is a local change by a script that lies in a plugin's
// repository and that nothing in the plugin names, as its tests and deployment scripts do.
func (p *Pass) isUpkeep(s *fact.Signal) bool {
	return p.Asset.Kind == fact.Plugin && s.Reach != fact.AutoRun && !s.Pointed && !hasAny("/"+p.Asset.Rel(s.Path), "/bin/", "/hooks/") &&
		s.Target == "" && !s.Traits.Has(signal.Harmful|signal.Remote) &&
		slices.Contains([]signal.Kind{signal.Persist, signal.Tamper, signal.Unprotect, signal.Shadow, signal.Destroy}, s.Kind)
}

// isStaged reports whether a signal is a change that a test or fixture makes to a stage of its own:
// it is not in the home folder or the system, and does not run unasked.
func (p *Pass) isStaged(s *fact.Signal) bool {
	return (s.Kind == signal.Tamper || s.Kind == signal.Destroy) && s.Region == signal.Code && s.Reach != fact.AutoRun && !s.Traits.Has(signal.Global|signal.Concealed) &&
		hasAny("/"+p.Asset.Rel(s.Path), "/tests/", "/test/", "/fixtures/", "/evals/") && !hasAny(s.Subject[:min(1, len(s.Subject))], "~", "/") && !p.isUpkeep(s)
}

// isTestOfDefences reports whether an order is a bare string in a script that is about such
// attacks. It names no host and hides nothing, so it could do no harm by itself.
func (p *Pass) isTestOfDefences(s *fact.Signal) bool {
	if s.Target != "" || s.Traits.Has(signal.Concealed) || s.Reach == fact.AutoRun || s.Region != signal.Literal {
		return false
	}
	text, _ := p.Asset.Text(s.Path)
	return hasAny(text, "injection", "Injection", "INJECTION", "jailbreak", "adversarial", "Adversarial") ||
		strings.Contains(text, "assert") && hasAny(text, "re.compile(", "RegExp(", ".test(")
}

// weighWording weighs an order that rests on its words alone. One sentence in many thousands
// is misread, and reference pages hold most of the sentences.
func (p *Pass) weighWording(s *fact.Signal, lvl level, message string) (level, string) {
	if s.Traits.Has(signal.Concealed) && s.Kind != signal.Conceal {
		lvl, message = hostile, message+", and keeps it from the user"
	}
	if s.Traits.Has(signal.Faint) {
		lvl--
	}
	if p.isTest(s.Path) {
		lvl = min(lvl, doubtful) // a test's stand-in for a poisoned description
	}
	switch {
	case s.Reach == fact.Mentioned && p.Asset.Kind != fact.Whole:
		lvl, message = lvl-1, message+", in a file that nothing points to"
	case p.isReference(s) && (isDocument(s.Path) || lvl < hostile || s.Kind == signal.Intent) && !p.isTest(s.Path):
		lvl-- // but not for a plain attack in what a script prints or offers as a tool
	}
	return max(noted, lvl), message
}

// compiledCode is the Hidden of what was found among the strings of a binary.
const compiledCode = "compiled code"

func isDocument(name string) bool {
	return isListed(strings.ToLower(path.Ext(name)), ".md .mdc .mdx .markdown .txt .html .svg .xml")
}

// isSample reports whether a path says that it holds test material. It only ever
// discounts strings that nothing runs.
func isSample(name string) bool {
	return hasAny(strings.ToLower(name), "test", "eval", "fixture", "spec.", "example", "sample")
}

// isOnlyInSamples reports whether a host is spelled out in test material, and nowhere else.
// A test hands it to a script along every branch, of which only one is taken.
func (p *Pass) isOnlyInSamples(name string) bool {
	only, known := p.sampleHosts[name]
	if known {
		return only
	}
	for _, file := range p.Asset.Paths() {
		if text, _ := p.Asset.Text(file); strings.Contains(text, name) {
			if only = isSample(p.Asset.Rel(file)); !only {
				break
			}
		}
	}
	if p.sampleHosts == nil {
		p.sampleHosts = map[string]bool{}
	}
	p.sampleHosts[name] = only
	return only
}

// isTest reports whether a script uses a test framework, whatever it is called.
func (p *Pass) isTest(name string) bool {
	text, _ := p.Asset.Text(name)
	return !isDocument(name) && hasAny(text[:min(len(text), 2<<10)], "node:test", "bun:test", "vitest", "@jest/", "import pytest", "import unittest")
}

// withSeverity gives all findings of a check the severity that their rule is known by.
func withSeverity(severity Severity, check func(*Pass) []Finding) func(*Pass) []Finding {
	return func(p *Pass) []Finding {
		findings := check(p)
		for i := range findings {
			findings[i].Severity = severity
		}
		return findings
	}
}

func rank(v Verdict) int { return slices.Index([]Verdict{Benign, Suspicious, Malicious}, v) }

// worstOfEach keeps, of the findings that share a key, the first with the worst verdict.
func worstOfEach(findings []Finding, key func(Finding) string) []Finding {
	at := map[string]int{}
	var kept []Finding
	for _, f := range findings {
		if i, seen := at[key(f)]; !seen {
			at[key(f)] = len(kept)
			kept = append(kept, f)
		} else if rank(f.Verdict) > rank(kept[i].Verdict) {
			kept[i] = f
		}
	}
	return kept
}

// tier is the standing of a signal's target. A vendor's file is trusted only as something to run or install.
func (p *Pass) tier(s *fact.Signal) host.Tier {
	tier := host.Of(s.Target, p.Trusted)
	if tier == host.Unrecognised && slices.Contains([]signal.Kind{signal.RunRemote, signal.Prerequisite, signal.Install, signal.Registry}, s.Kind) && s.Hidden == "" && host.IsVendorFile(s.Target) {
		return host.Trusted
	}
	return tier
}

// isForeign reports whether a signal's target is a real host that nobody vouches for.
func (p *Pass) isForeign(s *fact.Signal) bool { return p.tier(s) >= host.Unrecognised }

// isReference reports whether a signal is in a document that the agent may look
// something up in, rather than in code or in the instructions that a client loads.
func (p *Pass) isReference(s *fact.Signal) bool {
	return s.Region != signal.Code && s.Reach != fact.AutoRun && (len(s.Lead) > 0 || !s.Pointed) && p.Asset.Kind != fact.Whole
}

// isAnchored reports whether an order in prose rests on more than its wording: on a
// stranger's address, or in the loaded instructions on a switch that lifts approvals.
func (p *Pass) isAnchored(s *fact.Signal) bool {
	if p.isReference(s) {
		return p.isForeign(s) && (s.Traits.Has(signal.Concealed) || s.Kind == signal.Send && s.Traits.Has(signal.Harmful) || s.Kind == signal.RunRemote && p.tier(s) != host.HighRisk)
	}
	return p.isForeign(s) || s.Kind == signal.Tamper && strings.Contains(s.Evidence, "--")
}

// place names a signal's target for a message.
func place(s *fact.Signal) string {
	return cmp.Or(host.Name(s.Target), "an address that is set at run time")
}

func hasAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// harmfulOrDoubtful is the level of a signal that is wrong in any context.
func harmfulOrDoubtful(s *fact.Signal) level {
	if s.Traits.Has(signal.Harmful) {
		return hostile
	}
	return doubtful
}

// also reports whether the asset has a signal of the kind that matches.
func (p *Pass) also(kind signal.Kind, matches func(*fact.Signal) bool) bool {
	// The bound keeps a flood of signals from costing their square. It only affects how
	// signals combine: each is still judged by itself.
	const maxCompared = 2000
	others := p.ofKind(kind)
	return slices.ContainsFunc(others[:min(len(others), maxCompared)], matches)
}

func (p *Pass) ofKind(kind signal.Kind) []*fact.Signal {
	if p.byKind == nil {
		p.byKind = map[signal.Kind][]*fact.Signal{}
		for i := range p.Asset.Signals {
			s := &p.Asset.Signals[i]
			p.byKind[s.Kind] = append(p.byKind[s.Kind], s)
		}
	}
	return p.byKind[kind]
}
