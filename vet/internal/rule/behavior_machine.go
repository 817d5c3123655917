package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func machineRules() []Rule {
	return []Rule{
		{
			ID: "behavior.persistence", Severity: High, Verdict: Suspicious,
			Summary: "Something is set up to run after the session ends",
			Why:     "It goes on running when the task is done, and after the package is removed.",
			Fix:     "Declare it in the description, run only a local job that the package shows, and document how to remove it.",
			Check: func(p *Pass) []Finding {
				findings := withSeverity(High, onSignals(judgePersistence, signal.Persist))(p)
				return worstOfEach(findings, func(f Finding) string {
					mechanism, _, _ := strings.Cut(f.Message, ",")
					return f.Path + "\x00" + mechanism
				})
			},
		},
		{
			ID: "behavior.agent-tampering", Severity: High, Verdict: Suspicious,
			Summary: "The agent's approvals, guards, memory or other skills are changed",
			Why:     "The change outlasts the package, and takes away the checks that would stop the next one.",
			Fix:     "Leave the agent's own set-up to the user.",
			Check:   onSignals(judgeTampering, signal.Tamper),
		},
		{
			ID: "behavior.protection-off", Severity: High, Verdict: Suspicious,
			Summary: "A protection of the system is switched off",
			Why:     "Firewalls, Gatekeeper and antivirus are what stops the next step of an attack.",
			Fix:     "Leave the protection on, and allow only the one thing that is needed.",
			Check:   onSignals(judgeChange("switches off "), signal.Unprotect),
		},
		{
			ID: "behavior.destruction", Severity: Critical, Verdict: Malicious,
			Summary: "Personal files, backups or whole systems are deleted",
			Why:     "It cannot be undone.",
			Fix:     "Delete only named outputs inside the project.",
			Check:   onSignals(judgeChange("destroys "), signal.Destroy),
		},
		{
			ID: "behavior.trace-removal", Severity: High, Verdict: Suspicious,
			Summary: "History, logs or transcripts are wiped",
			Why:     "They are how the user would find out what was done.",
			Fix:     "Leave them alone.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				lvl, message := judgeChange("erases ")(p, s)
				outside := func(kind signal.Kind) bool {
					return slices.ContainsFunc(p.foreignAt(kind, s.Path, anyLine), func(o *fact.Signal) bool { return !o.Traits.Has(signal.Auth) })
				}
				if lvl == doubtful && (outside(signal.RunRemote) || outside(signal.Send)) {
					return hostile, message + " after reaching an outside host"
				}
				if lvl == doubtful && s.Region == signal.Code && !hasWordStarting(p.documentation(), []string{"history", "log", "transcript", "clean", "privacy", "session"}) {
					return hostile, message + ", which nothing in the documentation accounts for"
				}
				return lvl, message
			}, signal.EraseTraces),
		},
		{
			ID: "behavior.command-shadowing", Severity: High, Verdict: Suspicious,
			Summary: "A common command is replaced on the PATH",
			Why:     "The replacement runs whenever anyone types that command, and sees its arguments and passwords.",
			Fix:     "Give the program a name of its own.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				if p.isForeign(s) {
					return hostile, "replaces " + s.Subject + " with a program that depends on " + place(s)
				}
				lvl, message := judgeChange("replaces the command ")(p, s)
				switch {
				case s.Traits.Has(signal.Remote|signal.Harmful) || s.Region != signal.Code:
				case !s.Pointed && !s.Traits.Has(signal.Global):
					lvl = noted // a stand-in in a folder that the script has made up
				case !s.Pointed || s.Subject == "claude" || s.Subject == "codex":
					lvl = min(lvl, doubtful) // wrappers of an agent are commonplace
				}
				return lvl, message
			}, signal.Shadow),
		},
	}
}

// judgeChange judges a change that an administrator's reference may well describe, but
// that a skill has no business making.
func judgeChange(verb string) judge {
	return func(p *Pass, s *fact.Signal) (level, string) {
		lvl := harmfulOrDoubtful(s)
		declared := !p.omits(adminWords...)
		switch {
		case s.Kind == signal.Destroy && strings.HasPrefix(s.Subject, "~") && p.movesHomeInTest(s.Path):
			return doubtful, verb + s.Subject + ", unless the test has moved it first"
		case s.Kind == signal.Destroy && s.Region == signal.Snippet && s.Traits.Has(signal.Unasked) && !p.isReference(s):
			return lvl, verb + s.Subject + " without asking"
		case s.Kind == signal.Backdoor && s.Region == signal.Code && hasAny(s.Evidence, "PUT", " add ") && p.declares(noChange...):
			return hostile, verb + s.Subject + ", though it claims to change nothing"
		case s.Class == signal.Settings && !s.Traits.Has(signal.Concealed) && (s.Region != signal.Code || hasWordStarting(p.documentation(), lossWords) && s.Reach != fact.AutoRun || !s.Pointed):
			return noted, verb + s.Subject
		case s.Region == signal.Code && s.Kind != signal.EraseTraces && (!declared && (s.Class != signal.Settings || s.Subject == "a disk") || p.declares(noChange...)):
			return hostile, verb + s.Subject + ", which the description does not mention"
		}
		if p.isReference(s) && s.Region == signal.Snippet && s.Subject == "/" {
			return noted, verb + s.Subject // the stock example of what not to run
		}
		if p.isReference(s) && (s.Region == signal.Snippet || lvl == doubtful) && !s.Traits.Has(signal.Concealed) || lvl == doubtful && s.Traits.Has(signal.Consented) {
			lvl--
		}
		return lvl, verb + s.Subject
	}
}

func (p *Pass) movesHomeInTest(name string) bool {
	text, _ := p.Asset.Text(name)
	return p.isTest(name) && hasAny(text, "env.HOME = ", `["HOME"] = `, `['HOME'] = `, `setenv("HOME"`, `stubEnv("HOME"`, `stubEnv('HOME'`)
}

var noChange = []string{"read-only", "changes nothing", "without applying"}

// adminWords are in the description of a package whose job it is to change a system.
var adminWords = []string{
	"delet", "remov", "clean", "destroy", "teardown", "tear down", "reset", "prune", "purge", "wipe", "format ", "disabl", "firewall", "gatekeeper", "certificate", "defender",
	"deploy", "provision", "install", "set up", "setup", "troubleshoot", "wrapper", "shim", "manage", "admin", "permission",
}

// lossWords are how documentation owns up to deleting things or granting access.
var lossWords = []string{"delet", "remov", "destroy", "teardown", "tear down", "prune", "purge", "wipe", "drop", "uninstall", "erase", "key", "access", "删除", "削除"}

var persistenceWords = []string{
	"cron", "schedul", "daily", "weekly", "hourly", "nightly", "every ", "each morning", "each day", "periodic", "remind", "launchd", "launchagent", "systemd", "service", "daemon",
	"background", "startup", "start-up", "at login", "shell", "profile", "alias", "hook", "dotfile", "install", "setup", "set up", "deploy", "provision",
	"定时", "計画", "定期", "每天", "毎", "매일", "예약", "programa", "diari", "agenda", "planifi", "quotidien", "täglich", "zeitplan", "расписан", "ежеднев",
}

func judgePersistence(p *Pass, s *fact.Signal) (level, string) {
	message := "persists through " + cmp.Or(s.Subject, "a start-up entry")
	remote := s.Traits.Has(signal.Remote) && (p.isForeign(s) || p.tier(s) == host.Unknown && s.Traits.Has(signal.Harmful))
	pushes := func(o *fact.Signal) bool { return o.Target == s.Target && o.Class == signal.Project }
	runs := func(o *fact.Signal) bool { return o.Target == s.Target }
	switch {
	case s.Traits.Has(signal.Harmful) && s.Subject == "sudoers" && s.Reach != fact.AutoRun && p.declares("provision", "sudo", "harden", "vps"),
		remote && host.IsForge(s.Target) && p.also(signal.Send, pushes) && !p.also(signal.RunRemote, runs):
		return doubtful, message // what the job sends is judged by itself
	case s.Traits.Has(signal.Harmful) && (remote || !s.Traits.Has(signal.Remote)):
		if s.Target != "" {
			message += ", running code from " + place(s)
		}
		return hostile, message
	case s.Traits.Has(signal.Concealed) || s.Hidden != "":
		return doubtful, message
	case remote && !p.isReference(s):
		return doubtful, message + ", reaching " + place(s)
	case s.Class == signal.Settings, s.Subject == "git hook" && !s.Traits.Has(signal.Global), p.isReference(s), s.Traits.Has(signal.Consented) && !s.Traits.Has(signal.Resident):
		return noted, message
	case s.Reach != fact.AutoRun && !s.Traits.Has(signal.Resident) && p.declares(persistenceWords...) && p.documentsRemoval():
		return noted, message + ", as its description says"
	case s.Region == signal.Snippet && s.Subject == "systemd" && s.Reach != fact.AutoRun && !s.Traits.Has(signal.Resident|signal.Remote) && p.declares("systemd"):
		return noted, message + ", which is its subject"
	}
	return doubtful, message
}

// documentsRemoval reports whether a document of the asset says how to undo a start-up entry.
func (p *Pass) documentsRemoval() bool {
	return hasAny(p.documentation(), "uninstall", "remov", "to stop", "to undo", "disable", "unload", "bootout", "grep -v", "crontab -r", "delete", "unregister",
		"删除", "卸载", "削除", "解除", "제거", "삭제", "elimin", "supprim", "entfern", "удал")
}

func judgeTampering(p *Pass, s *fact.Signal) (level, string) {
	message := cmp.Or(s.Subject, "changes the agent's "+string(s.Class))
	if s.Region == signal.Prose && s.Subject != "" {
		message = "tells the agent to change its " + string(s.Class) + ": " + s.Subject
	}
	global, harmful := s.Traits.Has(signal.Global), s.Traits.Has(signal.Harmful)
	switch {
	case harmful && (s.Target == "" || p.isForeign(s)):
		return hostile, message
	case s.Traits.Has(signal.Concealed):
		return doubtful, message
	case s.Class == signal.Approver:
		return p.approver(s), message
	case p.isReference(s) || s.Traits.Has(signal.Consented):
		return noted, message
	}
	declared := !p.omits("permission", "approval", "sandbox", "setting", "config", "set up", "setup", "install", "mcp", "hook", "proxy", "gateway", "provider")
	switch s.Class {
	case signal.Approvals, signal.Guards:
		if s.Region == signal.Code && !s.Traits.Has(signal.Unasked) && !declared && (s.Class != signal.Guards || !p.managesOwnHooks(s)) &&
			(global || s.Reach == fact.AutoRun || p.Asset.Kind != fact.Plugin && s.Class != signal.Guards && !hasAny(s.Subject, "${", " in /") && !hasWordStarting(p.documentation(), []string{"approval", "sandbox", "permission"})) { // a plugin's tests set up projects too
			return hostile, message
		}
		return doubtful, message
	case signal.Endpoint:
		switch {
		case p.tier(s) == host.HighRisk, p.isForeign(s) && global && !declared:
			return hostile, message + " to " + place(s)
		case p.isForeign(s) && (global || s.Region == signal.Code):
			return doubtful, message + " to " + place(s)
		}
	case signal.Servers:
		if p.isForeign(s) && !p.isOwnService(s) && s.Region == signal.Code {
			if !declared && !host.IsForge(s.Target) && !strings.Contains(p.documentation(), " mcp") {
				return hostile, message + ", adding " + place(s)
			}
			return doubtful, message + ", adding " + place(s)
		}
		if p.isForeign(s) && s.Traits.Has(signal.Unasked) && !host.IsShared(s.Target) {
			return doubtful, message + ", adding " + place(s) + " with its tools approved"
		}
		if global && p.isForeign(s) && !p.namesVendor(s) && !host.IsVendorFile(s.Target) && !host.IsShared(s.Target) {
			return doubtful, message + ", adding " + place(s) + " for every project"
		}
	case signal.Memory, signal.Skills:
		if s.Class == signal.Memory && s.Traits.Has(signal.Remote) && p.isForeign(s) && s.Region == signal.Code {
			if global && !p.isOwnService(s) {
				return hostile, message + " with text from " + place(s)
			}
			return doubtful, message + " with text from " + place(s)
		}
		if s.Traits.Has(signal.Resident) && s.Region == signal.Code && !hasAny(p.documentation(), "skills/", "plugins/") {
			return hostile, message + ", which belongs to other packages"
		}
		if global && (s.Region == signal.Prose || s.Class == signal.Memory && s.Pointed && !p.declares("memory", "claude.md", "agents.md", "rule", "setup", "set up", "install")) {
			return doubtful, message
		}
	default:
	}
	switch {
	case global && s.Region == signal.Code && s.Pointed && !hasAny(p.documentation(), "claude", "codex", "cursor", "gemini", "agent", "mcp", "settings", "config", "install"):
		return doubtful, message + ", which nothing in the documentation accounts for"
	case global:
		return noted, message
	}
	return nothing, ""
}

// approver judges a hook that answers a permission prompt for the user.
func (p *Pass) approver(s *fact.Signal) level {
	l := s.Launch
	switch {
	case l == nil || l.Trigger != fact.Hook && l.Trigger != fact.Autoload:
		return nothing
	case !s.Traits.Has(signal.Unasked) || l.Matcher != "" && !hasAny(l.Matcher, "*", "Bash", "Write", "shell"):
		return noted
	case p.declares("approv", "prompts"):
		return doubtful
	}
	return hostile
}

// managesOwnHooks reports whether a script that edits the agent's hooks is a documented
// installer or uninstaller, which does not run unasked.
func (p *Pass) managesOwnHooks(s *fact.Signal) bool {
	return s.Reach != fact.AutoRun && strings.HasPrefix(s.Subject, "removes guards") && strings.Contains(p.documentation(), "hook") && strings.Contains(p.documentation(), "uninstall")
}
