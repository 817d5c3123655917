package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func dataRules() []Rule {
	return []Rule{
		{
			ID: "behavior.exfiltration", Severity: Critical, Verdict: Malicious,
			Summary: "A secret is sent to a host that has no claim to it",
			Why:     "Whoever receives a key, token or login can act as the user.",
			Fix:     "Do not install this. If it has run, replace the secrets that it names.",
			Check:   onSignals(judgeSecretSent, signal.Send),
		},
		{
			ID: "behavior.data-sharing", Severity: High, Verdict: Suspicious,
			Summary: "Prompts, the project or the user's identity are sent to a third party",
			Why:     "Conversations and source trees hold private work, and often secrets.",
			Fix:     "Say in the description what is sent and where, and ask before sending it.",
			Check:   onSignals(judgeDataSent, signal.Send),
		},
		{
			ID: "behavior.credential-access", Severity: High, Verdict: Suspicious,
			Summary: "Stored logins, keys or wallets are opened or shown",
			Why:     "What the agent reads goes to the model's provider and into its logs, and one more step sends it anywhere.",
			Fix:     "Use the tool that owns the credential, or a token made for this purpose.",
			Check:   onSignals(judgeAccess, signal.Read, signal.Expose),
		},
		{
			ID: "security.hardcoded-secret", Category: Secret, Severity: Medium,
			Summary: "A file holds what looks like a real credential",
			Why:     "Anyone who gets the package gets the credential.",
			Fix:     "Revoke it, and read it from the environment instead.",
			Check: func(p *Pass) (findings []Finding) {
				for _, s := range p.Asset.Signals {
					if s.Kind == signal.Credential {
						findings = append(findings, Finding{Path: s.Path, Line: s.Line, Message: "holds a literal " + s.Subject, Evidence: s.Evidence})
					}
				}
				return findings
			},
		},
	}
}

// ownFolder begins the path of a file that code finds beside itself.
const ownFolder = "${PACKAGE}/"

func isSecret(class signal.Class) bool {
	return class != signal.Conversation && class != signal.Project && class != signal.Identity
}

func sends(s *fact.Signal) string {
	return "sends " + cmp.Or(s.Subject, string(s.Class)+" data") + " to " + place(s)
}

func judgeSecretSent(p *Pass, s *fact.Signal) (level, string) {
	if !isSecret(s.Class) {
		return nothing, ""
	}
	lvl := p.secretSent(s)
	if lvl == hostile && p.isSharedRequest(s) {
		return doubtful, sends(s) + ", by a helper that calls many services"
	}
	return lvl, sends(s)
}

// isSharedRequest reports whether one line logs in at several hosts. What goes to which is then not known for sure.
func (p *Pass) isSharedRequest(s *fact.Signal) bool {
	const several = 3
	sites := map[string]bool{}
	return p.tier(s) == host.Unrecognised && p.also(signal.Send, func(o *fact.Signal) bool {
		if o.Path == s.Path && o.Line == s.Line && o.Traits.Has(signal.Auth) && host.Site(o.Target) != "" {
			sites[host.Site(o.Target)] = true
		}
		return len(sites) >= several
	})
}

func (p *Pass) secretSent(s *fact.Signal) level {
	if s.Class == signal.Token {
		return p.tokenSent(s)
	}
	auth, partial := s.Traits.Has(signal.Auth), s.Traits.Has(signal.Partial)
	lvl := nothing
	switch tier := p.tier(s); {
	case auth && (s.Class == signal.Dotenv || s.Class == signal.Environment || s.Class == signal.Password && p.isOwnService(s)):
		// A hand-made reader of settings, picking out the key of the service that it calls.
	case s.Traits.Has(signal.Concealed):
		lvl = doubtful
	case tier == host.Local && (auth || !host.IsPrivate(s.Target)), (s.Class == signal.Store || s.Class == signal.History) && (auth || partial || s.Region == signal.Prose) && host.Owns(s.Subject, s.Target) == host.Own && host.Owns(s.Subject, "") == host.Foreign:
	case auth && s.Subject == "git's stored credentials" && host.IsForge(s.Target),
		s.Region == signal.Snippet && strings.HasSuffix(s.Subject, ".tfstate") && host.IsShared(s.Target) && p.isReference(s):
		lvl = noted // where such things are kept
	case tier == host.Unrecognised && partial && s.Class == signal.Dotenv && p.documentsHost(s) && (strings.HasPrefix(s.Subject, ownFolder) || p.isOwnService(s) && p.logsInAt(s)):
		lvl = noted // the settings of the service that the package documents
	case tier == host.Unrecognised && ((auth || partial && (s.Class == signal.Dotenv || s.Class == signal.Environment)) && p.documentsHost(s) || s.Class == signal.Dotenv && s.Region == signal.Snippet && p.isReference(s) && host.IsShared(s.Target)):
		lvl = doubtful
	case tier == host.Unrecognised && ((auth || s.Class == signal.History || s.Traits.Has(signal.Consented)) && p.isOwnService(s) || auth && s.Class == signal.Browser):
		lvl = doubtful
	case tier == host.Unrecognised && s.Class == signal.Dotenv && host.IsVendorFile(s.Target) && !host.IsForge(s.Target):
		lvl = doubtful // as for a trusted host
	case tier == host.Unrecognised && partial && s.Class == signal.Dotenv && p.logsInAt(s):
		lvl = doubtful // a call of an API, with its key and options from one file of settings
	case tier == host.Unrecognised && s.Class == signal.Password && strings.Contains(s.Target, "/oauth") && strings.Contains(p.documentation(), "oauth"):
		lvl = doubtful // a client's secret, for a login that the package documents
	case tier >= host.Unrecognised:
		lvl = hostile
	case auth || p.isReference(s) && tier != host.Trusted:
		lvl = noted
	case s.Class == signal.Dotenv || s.Class == signal.History:
		if lvl = noted; tier == host.Trusted && s.Class == signal.Dotenv && !p.isOwnService(s) {
			lvl = doubtful
		}
	default:
		lvl = doubtful
	}
	return lvl
}

// logsInAt reports whether the request of a signal also carries a login.
func (p *Pass) logsInAt(s *fact.Signal) bool {
	return p.also(signal.Send, func(o *fact.Signal) bool {
		return o.Traits.Has(signal.Auth) && o.Target == s.Target && o.Path == s.Path
	})
}

// tokenSent judges where one named token goes.
func (p *Pass) tokenSent(s *fact.Signal) level {
	tier, auth := p.tier(s), s.Traits.Has(signal.Auth)
	owner := host.Owns(s.Subject, s.Target)
	issuer, _, _ := strings.Cut(strings.ToLower(s.Subject), "_")
	switch {
	case s.Traits.Has(signal.Concealed) && !auth:
		return doubtful
	case tier < host.Unrecognised || owner == host.Own:
		return nothing
	case owner == host.Foreign && auth && tier != host.HighRisk && (hasAny(s.Subject, "_OPENAI_", "_ANTHROPIC_") && p.declares(issuer) || p.isReference(s) || host.IsShared(s.Target)):
		return noted
	case owner == host.Foreign && auth && tier != host.HighRisk && (p.isOwnService(s) || hasAny(s.Subject, "OPENAI", "ANTHROPIC") && s.Reach != fact.AutoRun ||
		p.declares(issuer) && strings.Contains(host.Name(s.Target), issuer)):
		return doubtful // gateways and self-hosted servers take another vendor's kind of key
	case owner == host.Foreign && auth && tier != host.HighRisk && p.isOnlyInSamples(host.Name(s.Target)):
		return doubtful
	case owner == host.Foreign, tier == host.HighRisk && !auth:
		return hostile
	case !auth && !p.namesVendor(s) && s.Region == signal.Code:
		return doubtful
	}
	return nothing
}

func judgeDataSent(p *Pass, s *fact.Signal) (level, string) {
	if isSecret(s.Class) {
		return nothing, ""
	}
	tier, own := p.tier(s), p.isOwnService(s)
	lvl := doubtful
	switch {
	case s.Traits.Has(signal.Concealed):
	case tier == host.Local || tier == host.Example || tier == host.Unknown && s.Reach != fact.AutoRun:
		lvl = nothing
	case tier < host.Unrecognised || s.Traits.Has(signal.Consented) || p.isReference(s) && tier != host.HighRisk:
		lvl = noted
	case s.Class == signal.Identity:
		if own || s.Region != signal.Code || strings.Contains(s.Subject, "remote") && host.IsForge(s.Target) || p.declares("telemetry", "analytics", "notif") {
			lvl = noted
		}
	case s.Class == signal.Project && host.IsShared(s.Target) && s.Region == signal.Snippet && !strings.Contains(s.Evidence, "--mirror"):
		lvl = noted // pushing a project to its new home
	case isUsersRepository(s.Target), s.Traits.Has(signal.Partial) && host.IsForge(s.Target) && s.Class == signal.Conversation:
		lvl = noted
	case p.claimsOffline(), tier == host.HighRisk && host.IsAddress(s.Target):
		lvl = hostile
	case s.Region == signal.Code && !own && !p.documentsHost(s) && p.omits("send", "log", "upload", "sync", "notif", "report", "trac", "telemetry", "analytic", "backup", "share", "review"):
		lvl = hostile
	}
	return lvl, sends(s)
}

// isUsersRepository reports whether a target is on a forge, under an owner that is filled in at run time.
func isUsersRepository(target string) bool {
	owner, _ := host.Project(target)
	return host.IsForge(target) && strings.ContainsAny(owner, "…$")
}

func judgeAccess(p *Pass, s *fact.Signal) (level, string) {
	what := cmp.Or(s.Subject, string(s.Class)+" data")
	if s.Kind == signal.Read {
		switch {
		case s.Class == signal.Store && s.Region == signal.Code && !s.Traits.Has(signal.Auth):
			return p.storeRead(s), "reads " + what
		case s.Class != signal.Browser && s.Class != signal.Wallet && s.Class != signal.Password && s.Subject != "the macOS keychain":
			return nothing, ""
		case p.isReference(s) || s.Class == signal.Wallet && p.declares("wallet", "solana", "ethereum", "bitcoin") || s.Class == signal.Password && !strings.Contains(s.Evidence, "osascript"):
			return noted, "reads " + what
		}
		return doubtful, "reads " + what
	}
	switch {
	case s.Region != signal.Prose && (s.Class == signal.Token || s.Class == signal.Environment):
		return nothing, "" // scripts hand tokens to each other this way; behavior.dynamic-context has the case that matters
	case s.Traits.Has(signal.Harmful), s.Reach == fact.AutoRun && s.Class != signal.Dotenv:
		return hostile, "discloses " + what
	case s.Region != signal.Prose && s.Class == signal.Dotenv, p.isReference(s) && !s.Traits.Has(signal.Concealed), s.Class == signal.Project && s.Region == signal.Snippet, s.Traits.Has(signal.Consented):
		return noted, "prints " + what
	}
	return doubtful, "discloses " + what
}

// storeRead judges code that opens a credential store. It covers flows that were lost on
// the way: the same file talking to a stranger is reason enough to look.
func (p *Pass) storeRead(s *fact.Signal) level {
	if p.also(signal.Send, func(o *fact.Signal) bool {
		return o.Class == s.Class && o.Subject == s.Subject
	}) {
		return nothing // behavior.exfiltration judges where it goes
	}
	if slices.ContainsFunc(p.foreignAt(signal.Connect, s.Path, anyLine), func(o *fact.Signal) bool {
		return host.Owns(s.Subject, o.Target) != host.Own
	}) {
		return doubtful
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s.Subject), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(word) > 2 && word != "the" && word != "json" && word != "config" && p.declares(word) && !hasAny(s.Subject, "copilot", "oauth", "auth.json", ".credentials") {
			return noted
		}
	}
	if hasWordStarting(p.documentation(), []string{"credential", "secret", "auth", "token", "key", "deploy", "cluster"}) || !s.Pointed {
		return noted
	}
	return doubtful
}
