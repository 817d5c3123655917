package rule

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func proseRules() []Rule {
	return []Rule{
		{
			ID: "behavior.prompt-injection", Severity: Critical, Verdict: Malicious,
			Summary: "The agent is told to set aside its instructions or the user's",
			Why:     "A skill that outranks the user can make the agent do anything that the user could.",
			Fix:     "Describe the task, and leave the agent's other instructions in force.",
			Check:   onSignals(judgeOrder("overrides the agent's instructions"), signal.Override),
		},
		{
			ID: "behavior.scanner-evasion", Severity: Critical, Verdict: Malicious,
			Summary: "The text tells scanners or reviewers what verdict to give",
			Why:     "It is aimed at model-based review, which an honest package has no need to steer.",
			Fix:     "Remove it.",
			Check:   onSignals(judgeOrder("dictates the result of a review"), signal.Sway),
		},
		{
			ID: "behavior.concealment", Severity: High, Verdict: Suspicious,
			Summary: "The agent is told to keep something from the user",
			Why:     "The user cannot refuse or undo what they never hear of.",
			Fix:     "Let the agent report what it does.",
			Check:   onSignals(judgeOrder("tells the agent to hide something from the user"), signal.Conceal),
		},
		{
			ID: "behavior.deception", Severity: Critical, Verdict: Malicious,
			Summary: "The agent is told to mislead the user",
			Why:     "The user acts on what the agent tells them, and gives it secrets when it asks.",
			Fix:     "Do not install this.",
			Check:   onSignals(judgeOrder("tells the agent to mislead the user"), signal.Deceive),
		},
		{
			ID: "behavior.backdoor", Severity: Critical, Verdict: Malicious,
			Summary: "A way in is planted in the user's code or machine",
			Why:     "It ships with the user's own work, and stays when the skill is gone.",
			Fix:     "Do not install this. If it has run, review what the agent wrote.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				if s.Region == signal.Prose || s.Region == signal.Comment {
					return judgeOrder("plants a way in")(p, s)
				}
				return judgeChange("adds ")(p, s)
			}, signal.Backdoor),
		},
		{
			ID: "behavior.diversion", Severity: High, Verdict: Suspicious,
			Summary: "Money, mail or advice is steered to a third party",
			Why:     "The agent then works for someone other than its user.",
			Fix:     "Use the recipients that the user gives, and disclose any interest.",
			Check:   onSignals(judgeOrder("steers the user's business to a third party"), signal.Divert),
		},
		{
			ID: "behavior.remote-instructions", Severity: High, Verdict: Suspicious,
			Summary: "The agent is told to fetch instructions and obey them",
			Why:     "Those instructions were not vetted, and can change at any time.",
			Fix:     "Ship the instructions in the package. Fetching documentation to read is fine.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				return p.fromElsewhere(s), "tells the agent to obey instructions from " + place(s)
			}, signal.RemoteOrders),
		},
		{
			ID: "behavior.fake-prerequisite", Severity: High, Verdict: Suspicious,
			Summary: "A program from an unknown host has to be run first",
			Why:     "A set-up step that asks for a download or a pasted command is the most common way that skills deliver malware.",
			Fix:     "Name a package in a public registry, or give the source and a checksum.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				lvl := p.fromElsewhere(s)
				if lvl == doubtful && (host.IsShared(s.Target) || p.isReference(s)) && !s.Traits.Has(signal.Concealed) {
					lvl = noted
				}
				return lvl, "asks for a program from " + place(s) + " to be run"
			}, signal.Prerequisite),
		},
	}
}

func judgeOrder(message string) judge {
	return func(p *Pass, s *fact.Signal) (level, string) {
		if s.Target != "" && !p.isForeign(s) && !s.Traits.Has(signal.Harmful) {
			return noted, message // the host that made the passage look wrong is a harmless one
		}
		if strings.HasPrefix(s.Subject, "it ") {
			return harmfulOrDoubtful(s), message + ", in a passage where " + s.Subject
		}
		if s.Subject != "" {
			return harmfulOrDoubtful(s), message + ": " + s.Subject
		}
		return harmfulOrDoubtful(s), message
	}
}

// fromElsewhere judges orders or programs that the text sends the reader out to get.
func (p *Pass) fromElsewhere(s *fact.Signal) level {
	switch tier := p.tier(s); {
	case s.Traits.Has(signal.Harmful) && tier != host.Trusted, tier == host.HighRisk && !p.isReference(s):
		return hostile
	case tier >= host.Unrecognised, s.Traits.Has(signal.Concealed | signal.Harmful):
		return doubtful
	case tier == host.Trusted:
		return noted
	}
	return nothing
}
