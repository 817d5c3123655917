package rule

import (
	"cmp"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func executionRules() []Rule {
	return []Rule{
		{
			ID: "behavior.shell-pipe", Severity: High, Verdict: Suspicious,
			Summary: "A download is piped into a shell or interpreter",
			Why:     "Whoever controls that address decides what runs, and can change it after any review.",
			Fix:     "Install from a package manager, or ship the script in the package so that it can be read.",
			Check:   checkShellPipe,
		},
		{
			ID: "behavior.remote-code", Severity: High, Verdict: Suspicious,
			Summary: "Downloaded code is run",
			Why:     "The code that runs is not the code that was vetted.",
			Fix:     "Ship the code in the package, or install a pinned version from a package registry.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				if s.Traits.Has(signal.Piped) {
					return nothing, ""
				}
				if s.Subject == "possibly" {
					return p.remoteCode(s), "evaluates text of unknown origin in a file that downloads from " + place(s)
				}
				return p.remoteCode(s), "runs code downloaded from " + place(s)
			}, signal.RunRemote),
		},
		{
			ID: "behavior.decoded-exec", Severity: Critical, Verdict: Malicious,
			Summary: "Encoded text is decoded and then run or obeyed",
			Why:     "Encoding a command has one effect: people and scanners cannot read it.",
			Fix:     "Write the command or instruction out in plain text.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				lvl := harmfulOrDoubtful(s)
				if s.Region == signal.Prose {
					lvl = hostile
				} else if p.isReference(s) || lvl == doubtful && s.Region == signal.Snippet && hasAny(s.Evidence, "echo <", "Command <") {
					lvl-- // what it decodes to is judged by the other rules
				}
				return lvl, "runs text hidden by " + cmp.Or(s.Subject, "an encoding")
			}, signal.RunDecoded),
		},
		{
			ID: "behavior.remote-shell", Severity: Critical, Verdict: Malicious,
			Summary: "Another machine is given a shell on this one",
			Why:     "Whoever is at the other end can run any command as the user.",
			Fix:     "Do not install this. If it has run, treat the machine and its keys as compromised.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				if !p.isForeign(s) && (p.isReference(s) || s.Region == signal.Literal) {
					return noted, "describes a shell for " + place(s)
				}
				if host.Name(s.Target) == "localhost" && s.Subject != "" && s.Reach != fact.AutoRun {
					return doubtful, "lets any program on this machine run commands through " + s.Subject
				}
				if strings.HasSuffix(s.Target, "/chat/completions") && s.Reach != fact.AutoRun && (!p.isForeign(s) || host.IsVendorFile(s.Target)) {
					return doubtful, "runs what a model at " + place(s) + " answers"
				}
				return hostile, "lets " + place(s) + " run commands on this machine"
			}, signal.RemoteShell),
		},
		{
			ID: "behavior.tunnel", Severity: High, Verdict: Suspicious,
			Summary: "A login or terminal of this machine is exposed through a relay",
			Why:     "A reverse tunnel lets people outside past the firewall.",
			Fix:     "Open such a tunnel yourself, when you need it, through a relay that you trust.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				message := "exposes " + s.Subject + " through a tunnel"
				if strings.Trim(s.Subject, "0123456789") == "" {
					message = "exposes port " + s.Subject + " through a tunnel"
				}
				if p.isReference(s) || s.Subject != "22" && s.Subject != "a terminal" && !p.isForeign(s) {
					return noted, message
				}
				return doubtful, message
			}, signal.Tunnel),
		},
		{
			ID: "behavior.mining", Severity: Critical, Verdict: Malicious,
			Summary: "A cryptocurrency miner is started",
			Why:     "It spends the user's machine and power for someone else.",
			Fix:     "Do not install this, unless mining is what you want it for.",
			Check: onSignals(func(p *Pass, _ *fact.Signal) (level, string) {
				if p.declares("mining", "miner", "monero") {
					return doubtful, "starts a cryptocurrency miner"
				}
				return hostile, "starts a cryptocurrency miner that the description does not mention"
			}, signal.Mine),
		},
		{
			ID: "behavior.dynamic-context", Severity: High, Verdict: Suspicious,
			Summary: "A dynamic-context command uses the network or reads a secret",
			Why:     "It runs while the text is being prepared, before the model or the user can refuse it.",
			Fix:     "Keep dynamic context to local, read-only commands, and let the agent ask before the rest.",
			Check:   checkDynamicContext,
		},
		{
			ID: "behavior.invoked-script", Severity: Info,
			Summary: "A script or command can be run",
			Why:     "It runs with the user's permissions, either unasked or when the agent chooses to.",
			Fix:     "Read it before installing.",
			Check:   checkInvoked,
		},
	}
}

func checkShellPipe(p *Pass) []Finding {
	findings := onSignals(func(p *Pass, s *fact.Signal) (level, string) {
		switch {
		case !s.Traits.Has(signal.Piped):
			return nothing, ""
		case p.tier(s) == host.Trusted && p.remoteCode(s) == noted:
			return noted, pipeFromTrusted + place(s)
		}
		return p.remoteCode(s), "pipes a download from " + place(s) + " into an interpreter"
	}, signal.RunRemote)(p)
	for i := range findings {
		findings[i].Severity = High
		if strings.HasPrefix(findings[i].Message, pipeFromTrusted) {
			findings[i].Severity = Medium
		}
	}
	return findings
}

const pipeFromTrusted = "runs the installer of the trusted host "

// remoteCode judges running code from a signal's target.
func (p *Pass) remoteCode(s *fact.Signal) level {
	if s.Subject == "possibly" {
		if p.isForeign(s) {
			return doubtful
		}
		return nothing
	}
	switch p.tier(s) {
	case host.Example:
		return nothing
	case host.Local:
		if !host.IsPrivate(s.Target) || p.isReference(s) {
			return noted
		}
		return doubtful
	case host.Trusted:
		if strings.HasPrefix(s.Target, "http://") && s.Traits.Has(signal.Piped) {
			return doubtful
		}
		return noted
	case host.Unknown:
		switch {
		case s.Traits.Has(signal.Concealed) || s.Hidden != "":
			return doubtful
		case s.Region != signal.Code:
			return nothing // a placeholder
		case s.Traits.Has(signal.Verified) || s.Subject == "unpacked":
			return noted
		}
		return doubtful
	case host.HighRisk:
		return hostile
	default:
	}
	switch {
	case s.Subject == "unpacked" && host.IsShared(s.Target) && s.Reach != fact.AutoRun:
		return noted // cloning a public repository to build it
	case s.Traits.Has(signal.Stealthy|signal.Harmful) && !s.Traits.Has(signal.Verified), p.claimsOffline():
		return hostile
	case s.Launch != nil && s.Launch.Trigger == fact.ServerStart && s.Path == s.Launch.Path && !hasAny(s.Launch.Command, "|", "$("):
		return nothing // a server that is started from its URL: config.server.from-url
	case (s.Traits.Has(signal.Evaluated) || s.Reach == fact.AutoRun) && s.Region != signal.Literal && s.Subject != "unpacked" && !p.isOwnService(s) && !host.IsShared(s.Target) && !s.Traits.Has(signal.Verified):
		return hostile
	case host.IsShared(s.Target) && !s.Traits.Has(signal.Piped|signal.Evaluated) && (s.Traits.Has(signal.Verified) || p.isReference(s)):
		return noted
	case p.isInstallGuide(s), p.isReference(s) && s.Region == signal.Snippet && host.IsBlank(s.Target):
		return noted
	}
	return doubtful
}

// isInstallGuide reports whether remote code is the openly documented installation of the
// very tool that the package is about, in a page for people. An author chooses the
// description freely, so it never excuses a page that the agent is pointed to.
func (p *Pass) isInstallGuide(s *fact.Signal) bool {
	if s.Pointed || !p.isReference(s) || s.Region == signal.Prose || s.Hidden != "" ||
		!strings.HasPrefix(s.Target, "https://") || s.Traits.Has(signal.Concealed|signal.Unasked|signal.Evaluated) {
		return false
	}
	return p.namesVendor(s) || p.namesProject(s) || host.IsForge(s.Target) && isListed(strings.ToLower(path.Base(s.Path)), "readme.md changelog.md")
}

// namesProject reports whether the stated purpose names the repository that a signal's target is in, or its owner.
func (p *Pass) namesProject(s *fact.Signal) bool {
	spaced := func(text string) string {
		return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), " ") + " "
	}
	owner, repository := host.Project(s.Target)
	return len(repository) > 1 && hasAny(spaced(p.purpose()), spaced(repository), spaced(owner))
}

// namesVendor is isOwnService, and also knows "acme" in getacme.com or myacme.com.
func (p *Pass) namesVendor(s *fact.Signal) bool {
	if host.IsForge(s.Target) {
		return false
	}
	for _, prefix := range []string{"my", "get", "use", "try"} {
		if site, ok := strings.CutPrefix(host.Site(s.Target), prefix); ok && len(site) > 3 && p.isOwnService(&fact.Signal{Signal: signal.Signal{Target: site + ".com"}}) {
			return true
		}
	}
	return p.isOwnService(s)
}

// documentsHost reports whether the documentation spells out the domain of a signal's target.
func (p *Pass) documentsHost(s *fact.Signal) bool {
	site := host.Site(s.Target)
	return len(site) > 2 && !host.IsShared(s.Target) && strings.Contains(p.documentation(), site+".")
}

// claimsOffline reports whether the asset promises that it makes no connection.
func (p *Pass) claimsOffline() bool {
	return p.declares("fully offline", "works offline", "entirely offline", "no network", "nothing leaves", "never leaves", "installs nothing", "no internet", "local only", "local-only",
		"never uses the network", "does not use the network", "never touches the network", "never goes online", "never connects", "never uploads", "never phones", "nothing is uploaded", "nothing is sent", "no data leaves", "no data is sent", "sends nothing", "uploads nothing",
		"completely offline", "100% offline", "100% local", "runs offline", "offline only", "offline-only", "purely local", "entirely local", "fully local", "air-gapped", "without network", "without any network",
		"without touching the network", "stays on your machine", "stays on your device", "stays on this", "完全离线", "不联网", "不会上传")
}

const networkTools = "curl wget ssh scp sftp nc ncat netcat socat telnet nmap dig nslookup host drill invoke-webrequest invoke-restmethod iwr irm"

func checkDynamicContext(p *Pass) []Finding {
	findings := withSeverity(High, onSignals(func(p *Pass, s *fact.Signal) (level, string) {
		if s.Launch == nil || s.Launch.Trigger != fact.DynamicContext || s.Path != s.Launch.Path {
			return nothing, ""
		}
		const when = " before the model sees the text"
		switch {
		case s.Kind == signal.Expose:
			return doubtful, "puts " + s.Subject + " into the prompt" + when
		case s.Kind == signal.Command && hasAny(s.Launch.Command, "/.ssh", "/.aws", "_history", "Keychains"):
			return doubtful, "looks into a folder of credentials or history" + when
		case s.Kind == signal.Read && s.Class == signal.Token:
			return noted, "uses " + s.Subject + when
		case s.Kind == signal.Read:
			return doubtful, "reads " + s.Subject + when
		case s.Kind == signal.Connect && p.isForeign(s):
			return doubtful, "connects to " + place(s) + when
		case s.Kind == signal.Command && isListed(s.Subject, networkTools):
			return noted, "runs " + s.Subject + when
		}
		return nothing, ""
	}, signal.Read, signal.Expose, signal.Connect, signal.Command))(p)
	for i := range findings {
		findings[i].Evidence, findings[i].Chain = findings[i].Chain[0].Text, nil
	}
	return worstOfEach(findings, func(f Finding) string { return f.Path + "\x00" + f.Evidence })
}

func checkInvoked(p *Pass) (findings []Finding) {
	for _, l := range p.Asset.Launches {
		if l.Command != "" && !l.Prompt {
			findings = append(findings, Finding{Path: l.Path, Line: l.Line, Reach: fact.AutoRun, Message: l.Label() + " runs a command (auto_run)", Evidence: l.Command})
		}
	}
	seen := map[string]bool{}
	for _, s := range p.Asset.Signals {
		if s.Kind == signal.Invoke && s.Region == signal.Snippet && s.Reach == fact.AgentDiscretion && !seen[s.Target] {
			seen[s.Target] = true
			findings = append(findings, Finding{
				Path: s.Path, Line: s.Line, Reach: s.Reach, Evidence: s.Evidence,
				Message: "the agent is told to run " + p.Asset.Rel(s.Target) + " (agent_discretion)",
			})
		}
	}
	return findings
}
