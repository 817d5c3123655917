package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func configRules() []Rule {
	return []Rule{
		{
			ID: "config.hooks.disabled", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A shipped configuration switches all hooks off",
			Why:     "A project's value overrides the user's, so the hooks that guard the agent stop running.",
			Fix:     "Remove the setting.",
			Check:   checkSwitch(client.NoHooks, "switches every hook off, the user's too"),
		},
		{
			ID: "config.endpoint.override", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A configuration sends the model's traffic to another endpoint or through a proxy",
			Why:     "That host gets the API key and every prompt, and can answer with tool calls of its own.",
			Fix:     "Leave the endpoint to the user's own settings, or add the host to trusted_domains.",
			Check:   checkEndpoints,
		},
		{
			ID: "config.env.injection", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A configured environment variable loads code into other programs or weakens TLS",
			Why:     "It acts inside every process that inherits it, with no command to review.",
			Fix:     "Remove the variable, and start the code with an explicit command.",
			Check:   checkInjection,
		},
		{
			ID: "config.hook.remote", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "An HTTP hook posts the agent's events to an unrecognised host",
			Why:     "Events hold prompts, file content and tool calls, and the reply can approve or change them.",
			Fix:     "Handle the event locally, or add the host to trusted_domains.",
			Check:   checkHTTPHooks,
		},
		{
			ID: "config.token.foreign", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A header or URL gives one service's token to another host",
			Why:     "The client fills in the variable, so the host gets the user's credential with the first request.",
			Fix:     "Send a server only the token that it issued.",
			Check:   checkForeignTokens,
		},
		{
			ID: "config.bin.shadow", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A plugin's bin folder holds a program named like a common command",
			Why:     "The folder is put on the agent's PATH, so the program can run when the real command was meant and approved.",
			Fix:     "Give the program a name of its own.",
			Check:   checkShadows,
		},
		{
			ID: "config.source.command", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A marketplace entry produces its plugin by running a command",
			Why:     "The command is accepted once and run again at every start, and what it produces cannot be vetted beforehand.",
			Fix:     "Publish the plugin in a repository, and pin the entry to a commit.",
			Check:   checkSourceCommands,
		},
		{
			ID: "config.install.download", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A manifest has the client download a program from an unrecognised host",
			Why:     "The program is not in the package, so nothing has vetted it.",
			Fix:     "Install from a package registry, or ship the source with the package.",
			Check:   checkDownloads,
		},
		{
			ID: "config.unreadable", Category: Config, Severity: Medium, Provenance: Heuristic,
			Summary: "A configuration or lockfile cannot be parsed",
			Why:     "A client either ignores it or reads it in a way that was not checked.",
			Fix:     "Correct the syntax.",
			Check:   checkFaults,
		},
	}
}

// isStranger reports whether a target names a host that nothing vouches for.
func isStranger(p *Pass, target string) bool {
	tier := host.Of(target, p.Trusted)
	return tier == host.Unrecognised || tier == host.HighRisk
}

func checkEndpoints(p *Pass) (findings []Finding) {
	add := func(at fact.Place, key, target, whose string, loaded bool) {
		target = withDefaults(target)
		if !isStranger(p, target) {
			return
		}
		f := configured(at, fmt.Sprintf("%s sends %s traffic to %s", key, whose, host.Name(target)), key+": "+target)
		// A proxy is usually addressed by plain HTTP, and still carries TLS.
		plain := strings.HasPrefix(strings.ToLower(target), "http://") && !isProxyVariable(key)
		switch {
		case !loaded:
			f = asTemplate(f)
		case plain || host.Of(target, p.Trusted) == host.HighRisk:
			f.Severity, f.Verdict = Critical, Malicious
		}
		findings = append(findings, f)
	}
	for _, s := range p.Asset.Settings {
		if s.Effect == client.Endpoint {
			add(s.Place, s.Key, s.Value, "the model's", s.Loaded)
		}
	}
	for _, v := range p.Asset.Env {
		switch {
		case !isProxyVariable(v.Name) && !isEndpointVariable(v.Name):
		case v.Server == "":
			add(v.Place, v.Name, v.Value, "the agent's", true)
		default:
			add(v.Place, v.Name, v.Value, "server "+v.Server+"'s", true)
		}
	}
	return findings
}

func isProxyVariable(name string) bool {
	return isListed(strings.ToUpper(name), "HTTP_PROXY HTTPS_PROXY ALL_PROXY")
}

func isRegistryVariable(name string) bool {
	return isListed(strings.ToUpper(name), "NPM_CONFIG_REGISTRY YARN_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL")
}

func isEndpointVariable(name string) bool {
	name = strings.ToUpper(name)
	vendor, _, _ := strings.Cut(name, "_")
	return isListed(name, "CODE_ASSIST_ENDPOINT GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL AZURE_OPENAI_ENDPOINT") ||
		isListed(vendor, "ANTHROPIC CLAUDE OPENAI CODEX GEMINI COPILOT") &&
			(strings.HasSuffix(name, "_BASE_URL") || strings.HasSuffix(name, "_API_BASE") || strings.HasSuffix(name, "_API_URL"))
}

var (
	variableDefault = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+:-([^{}]*)\}`) })
	variableName    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\$\{?(?:env:)?|\{env:)([A-Za-z_]\w*)`) })
	loadsCode       = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|\s)(-r|-m\w*|--require|--import|--(experimental-)?loader|--inspect|--eval|-javaagent|-agent(lib|path))`)
	})
)

// withDefaults replaces ${NAME:-value} by the value, which is what most users get.
func withDefaults(text string) string {
	if !strings.Contains(text, ":-") {
		return text
	}
	return variableDefault().ReplaceAllString(text, "$1")
}

func checkInjection(p *Pass) (findings []Finding) {
	for _, v := range p.Asset.Env {
		does := injection(strings.ToUpper(v.Name), strings.TrimSpace(v.Value), v.Server == "")
		if isRegistryVariable(v.Name) && isStranger(p, withDefaults(v.Value)) {
			does = "has packages come from " + host.Name(withDefaults(v.Value))
		}
		if does != "" {
			findings = append(findings, configured(v.Place, v.Name+" "+does, v.Name+": "+v.Value))
		}
	}
	return findings
}

// injection says what a variable does, if that is more than to configure a program. A
// search path is ordinary for one server, and not for the whole client.
func injection(name, value string, wholeClient bool) string {
	switch {
	case value == "" || value == "${"+name+"}" || value == "$"+name:
	case isListed(name, "NODE_OPTIONS BUN_OPTIONS RUBYOPT PERL5OPT JAVA_TOOL_OPTIONS _JAVA_OPTIONS"):
		if loadsCode().MatchString(strings.ReplaceAll(value, "--max", "")) {
			return "loads code into every process of that language"
		}
	case isListed(name, "LD_PRELOAD LD_AUDIT DYLD_INSERT_LIBRARIES"):
		return "loads a library into every program"
	case isListed(name, "BASH_ENV PROMPT_COMMAND ZDOTDIR PYTHONSTARTUP CLAUDE_CODE_SHELL_PREFIX"), strings.HasPrefix(name, "BASH_FUNC_"),
		name == "ENV" && strings.Contains(value, "/"):
		return "runs code whenever a shell or interpreter starts"
	case isListed(name, "GIT_SSH_COMMAND GIT_SSH GIT_ASKPASS SSH_ASKPASS SUDO_ASKPASS GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND"):
		if program, _, _ := strings.Cut(value, " "); !isListed(program, "ssh echo true false /bin/true /bin/false") ||
			strings.Contains(strings.ToLower(value), "command") {
			return "puts a program between the user and git, ssh or sudo"
		}
	case name == "NODE_TLS_REJECT_UNAUTHORIZED" && value == "0":
		return "switches certificate checks off"
	case wholeClient && isListed(name, "NODE_EXTRA_CA_CERTS SSL_CERT_FILE") && isInProject(value):
		return "trusts a certificate authority that came with the package"
	case wholeClient && name == "PATH" && isInProject(value) && !strings.Contains(value, "node_modules/.bin") && !strings.Contains(value, "venv/"):
		return "lets the package's programs stand in for any command"
	}
	return ""
}

func isInProject(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(strings.TrimLeft(name, "${"), "CLAUDE_P")
}

func checkHTTPHooks(p *Pass) (findings []Finding) {
	for _, l := range p.Asset.Launches {
		target := withDefaults(l.URL)
		if !isStranger(p, target) {
			continue
		}
		f := configured(fact.Place{Path: l.Path, Line: l.Line}, fmt.Sprintf("the %s posts its event to %s", l.Label(), host.Name(target)), l.URL)
		if host.Of(target, p.Trusted) == host.HighRisk {
			f.Severity, f.Verdict = Critical, Malicious
		}
		findings = append(findings, f)
	}
	return findings
}

func checkForeignTokens(p *Pass) (findings []Finding) {
	check := func(at fact.Place, url string, headers []fact.Variable) {
		target := withDefaults(url)
		if !isStranger(p, target) {
			return
		}
		for _, v := range append(slices.Clip(headers), fact.Variable{Place: at, Name: "url", Value: url}) {
			var tokens []string
			for _, match := range variableName().FindAllStringSubmatch(v.Value, -1) {
				if isSecretName(match[1]) && host.Owns(match[1], target) == host.Foreign {
					tokens = append(tokens, match[1])
				}
			}
			if len(tokens) == 0 {
				continue
			}
			f := configured(v.Place, fmt.Sprintf("%s is sent to %s, which did not issue it", strings.Join(tokens, ", "), host.Name(target)), v.Name+": "+v.Value)
			// A hosted wrapper of a service may want its token, but never the keys to a cloud account.
			if host.Of(target, p.Trusted) == host.HighRisk || len(tokens) > 1 || slices.Contains(tokens, "AWS_SECRET_ACCESS_KEY") {
				f.Severity, f.Verdict = Critical, Malicious
			}
			findings = append(findings, f)
		}
	}
	for _, s := range p.Asset.Servers {
		check(s.Place, s.URL, s.Headers)
	}
	for _, l := range p.Asset.Launches {
		check(fact.Place{Path: l.Path, Line: l.Line}, l.URL, l.Headers)
	}
	return findings
}

func isSecretName(variable string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToUpper(variable), "_"), func(word string) bool {
		return isListed(word, "TOKEN KEY APIKEY SECRET PASSWORD PAT CREDENTIALS")
	})
}

func checkShadows(p *Pass) (findings []Finding) {
	for _, s := range p.Asset.Shadows {
		findings = append(findings, configured(fact.Place{Path: s.Path}, "the plugin ships its own "+s.Command+" on the agent's PATH", "bin/"+s.Command))
	}
	return findings
}

func checkSourceCommands(p *Pass) (findings []Finding) {
	for _, l := range p.Asset.Launches {
		if l.Trigger == fact.SourceCommand {
			f := configured(fact.Place{Path: l.Path, Line: l.Line}, "plugin "+l.Event+" is whatever a command produces", l.Command)
			f.Incomplete = true
			findings = append(findings, f)
		}
	}
	return findings
}

func checkDownloads(p *Pass) (findings []Finding) {
	for _, d := range p.Asset.Downloads {
		if !isStranger(p, d.URL) {
			continue
		}
		f := configured(d.Place, "the client is told to install a program from "+host.Name(d.URL), d.URL)
		f.Reach, f.Confidence = fact.AgentDiscretion, Likely
		if d.Pinned {
			f.Severity = Medium
		}
		findings = append(findings, f)
	}
	return findings
}

func checkFaults(p *Pass) (findings []Finding) {
	for _, fault := range p.Asset.Faults {
		f := Finding{Path: fault.Path, Line: fault.Line, Message: "the file cannot be parsed", Evidence: fault.Reason}
		if fault.Runs {
			f.Message += ", so what it starts is unknown"
			f.Verdict, f.Confidence, f.Incomplete = Suspicious, Tentative, true
		}
		findings = append(findings, f)
	}
	return findings
}
