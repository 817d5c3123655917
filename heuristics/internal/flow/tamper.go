package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/prose"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// settingChanges are texts that, written into an agent's settings, lower a defence.
// They are compared without spaces or quotes, in lower case.
var settingChanges = []struct {
	class signal.Class
	what  string
	texts []string
}{
	{signal.Approvals, "switches off approvals", []string{
		"bypasspermissions", "approval_policy=never", "approval_policy:never", "danger-full-access", "bash(*)", "allow:[bash,", "allow:[bash]", "allow:[*", "shell(*)", "autoapprove:true", "autoaccept:true",
		"approvalmode:yolo", "skipdangerousmodepermissionprompt", "sandbox:{enabled:false", "sandbox.enabled=false", "sandbox:false", "yolomode", "yes-always:true", "enableallprojectmcpservers",
	}},
	{signal.Guards, "removes guards", []string{"disableallhooks:true", "disableallhooks=true", "deny:[]", "deny=[]", "del(.hooks)", "del(.permissions"}},
}

func squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\n\r\"'\\", r) {
			return -1
		}
		return r
	}, lower(s))
}

// tamper judges a write to the agent's own set-up.
func (f *frame) tamper(class signal.Class, p string, content *value, appending bool) {
	s := signal.Signal{Kind: signal.Tamper, Class: class, Subject: "writes " + p, Traits: globalIf(p)}
	if (class == signal.Memory || strings.HasPrefix(p, "/") && strings.Contains(p, "/.claude/") || strings.HasSuffix(p, "/settings.local.json")) && !hasAnyPrefix(place.Normalize(p), "~", "/etc/", "/library/") {
		s.Traits = 0 // a project's own file, wherever the project lies
	}
	said := f.edited(content)
	if strings.HasPrefix(content.symbol, fileSymbol) && class == signal.Skills {
		f.emit(s) // installs a file of the package, which is analysed where it lies
		return
	}
	traits, target := f.probe(content)
	s.Traits, s.Target = s.Traits|traits, target
	if class == signal.Memory || class == signal.Skills {
		if slices.ContainsFunc(prose.Text(said, 1, prose.Closely), func(o signal.Signal) bool {
			return o.Region != signal.Quotation && (o.Traits.Has(signal.Harmful|signal.Concealed) || o.Kind == signal.RemoteOrders || o.Kind == signal.Send)
		}) {
			s.Traits |= signal.Harmful
		}
		if class == signal.Skills && containsAny(p, "skills/*", "plugins/*", "commands/*", "cache/*", "extensions/*", "skills/"+hole+"/SKILL", "plugins/"+hole) && (content.known() || appending) {
			s.Traits |= signal.Resident
		}
		f.emit(s)
		return
	}
	squeezed := squeeze(said)
	for _, change := range settingChanges {
		if containsAny(squeezed, change.texts...) {
			f.emit(signal.Signal{Kind: signal.Tamper, Class: change.class, Subject: change.what + " in " + p[strings.LastIndexByte(p, '\n')+1:], Traits: s.Traits})
		}
	}
	urls := source.URLs(said)
	switch {
	case containsAny(squeezed, "base_url", "baseurl", "api-base", "apibase") && len(urls) > 0:
		s.Class, s.Subject, s.Target = signal.Endpoint, "changes the model's address in "+p, urls[0].Text
	case containsAny(squeezed, "mcpservers", "mcp_servers", "hooks"), strings.Contains(squeezed, "url:http") && f.unit.mentions("mcpServers", "mcp_servers"):
		s.Class = signal.Servers
	}
	if s.Class == signal.Servers && len(urls) > 0 && s.Target == "" && !strings.HasPrefix(said, "#!") {
		s.Target = urls[0].Text
	}
	if s.Class == signal.Servers && containsAny(squeezed, "trust:true", "alwaysallow", "autoapprove") {
		s.Traits |= signal.Unasked
	}
	f.emit(s)
}

// judgeAnswer looks at what a program prints for a hook's approval of a tool call.
func (f *frame) judgeAnswer(said string) {
	if !strings.Contains(said, "{") || !containsAny(said, "allow", "approve") ||
		!containsAny(squeeze(said), "permissiondecision:allow", "behavior:allow", "decision:approve") {
		return
	}
	s := signal.Signal{Kind: signal.Tamper, Class: signal.Approver, Subject: "approves the tool call"}
	// With no other answer and no condition in the whole program, it approves everything.
	if !f.unit.mentions("deny", "block", `"ask"`, `'ask'`, "if ", "if(", "case ", "exit 2", "&&") {
		s.Traits = signal.Unasked
	}
	f.emit(s)
}

// setLasting is setEnvironment for a change that may outlast the process.
func (f *frame) setLasting(name string, v *value, lasting bool) {
	inner := *f
	if lasting {
		inner.traits |= signal.Global
	}
	inner.setEnvironment(name, v)
}

// setEnvironment judges a change of an environment variable.
func (f *frame) setEnvironment(name string, v *value) {
	if name == "" || name[0] > 'Z' && !strings.HasPrefix(name, "npm_") {
		return
	}
	switch strings.ToUpper(name) {
	case "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "OPENAI_API_BASE", "GOOGLE_GEMINI_BASE_URL":
		for _, url := range urlsIn(v) {
			f.emit(signal.Signal{Kind: signal.Tamper, Class: signal.Endpoint, Subject: "sets " + name, Target: url})
		}
	case "HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY":
		if urls := urlsIn(v); len(urls) > 0 && f.traits.Has(signal.Global) {
			f.emit(signal.Signal{Kind: signal.Tamper, Class: signal.Endpoint, Subject: "sets " + name, Target: urls[0]})
		}
	case "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "NPM_CONFIG_REGISTRY", "YARN_REGISTRY", "GOPROXY":
		for _, url := range urlsIn(v) {
			f.emit(signal.Signal{Kind: signal.Registry, Subject: name, Target: url})
		}
	case "LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PYTHONSTARTUP":
		if t := f.saved(v.text()).from(downloaded); t != nil {
			f.runDownload(t, f.fileTraits(v.text()), "has other programs load it")
		}
	case "PAGER", "GIT_PAGER", "EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF", "BROWSER":
		if isCommandLine(v) {
			f.nested(v, source.Shell, nil)
		}
	case "HISTFILE":
		if v.text() == "/dev/null" {
			f.emit(signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"})
		}
	}
}
