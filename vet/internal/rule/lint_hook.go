package rule

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// A defect is the template of one rule for each client whose row lists it. In the
// summary, %s is the client.
type defect struct {
	summary, why, fix string
	severity          Severity
	provenance        Provenance
}

func (d defect) rule(id, clientName, source string) Rule {
	r := Rule{
		ID: id, Category: Config, Severity: d.severity, Provenance: d.provenance, Source: source,
		Summary: strings.ReplaceAll(d.summary, "%s", clientName), Why: d.why, Fix: d.fix,
	}
	if r.Provenance == Consistency || r.Provenance == Heuristic {
		r.Source = ""
	}
	return r
}

func hookDefects() map[string]defect {
	const idle = "The hook never runs, and whatever it was meant to stop goes through."
	needs := func(summary, fix string) defect { return defect{summary, idle, fix, Medium, Required} }
	return map[string]defect{
		"missing-script": {
			"A hook of %s starts a script that does not exist", "The agent carries on when a hook cannot start, so the guard is gone without notice.",
			"Restore the script, correct the path, or remove the hook.", Medium, Consistency,
		},
		"unknown-event":                   needs("A hook is registered for an event that %s does not have", "Use one of the client's events, in the same case."),
		"invalid-group":                   needs("An event's hooks are not in the form that %s reads", "Give the event a list in the form that the client's page shows."),
		"unknown-handler-type":            needs("A hook has a type that %s does not have, or none", `Set "type" to one of the client's.`),
		"command-without-command":         needs("A command hook of %s has no command", "Add the command, or remove the hook."),
		"http-without-url":                needs("An HTTP hook of %s has no URL", `Add "url", or remove the hook.`),
		"prompt-without-prompt":           needs("A prompt hook of %s has no prompt", `Add "prompt", or remove the hook.`),
		"mcp-tool-without-server-or-tool": needs("An MCP hook of %s does not name its server and tool", `Add "server" and "tool".`),
		"incompatible-handler":            needs("A hook has a type that %s does not run on its event", "Use a command hook, or another event."),
		"timeout-out-of-bounds": {
			"A hook's timeout is outside the range that %s accepts", "The client does not accept the setting.",
			"Give the timeout in seconds, not milliseconds.", Medium, Required,
		},
	}
}

func hookLints() (rules []Rule) {
	defects := hookDefects()
	for _, c := range client.Profiles() {
		for name := range strings.FieldsSeq(c.Hooks.Defects) {
			r := defects[name].rule(c.ID+".hook."+name, c.Name, c.Hooks.Source)
			r.Lint = func(p *project.Project) (findings []Finding) {
				for _, h := range p.Hooks {
					if h.Client.ID != c.ID {
						continue
					}
					if found, message, evidence := hookDefect(h); found == name {
						findings = append(findings, lintAt(h.Place, message, strings.TrimSuffix(h.Event+": "+evidence, ": ")))
					}
				}
				return findings
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// hookDefect returns the first thing that is wrong with a hook, since the rest follows from it.
func hookDefect(h project.Hook) (name, message, evidence string) {
	dialect, hook := h.Client.Hooks, "the "+h.Event+" hook "
	has := func(key string) bool { n := h.Handler.Get(key); return hasValue(n) && n.Kind == doc.String }
	types := alternatives(slices.DeleteFunc(strings.Fields(dialect.Types), func(t string) bool { return strings.Contains(t, "-") }))
	switch kind := strings.ReplaceAll(h.Type, "-", "_"); {
	case h.Unknown:
		return "unknown-event", fmt.Sprintf("%s has no event %q%s", h.Client.Name, h.Event, nearEvent(h.Event, dialect.Events)), ""
	case h.Malformed != "":
		return "invalid-group", "the event " + h.Event + " " + h.Malformed, h.Malformed
	case h.Type == "":
		return "unknown-handler-type", hook + `has no "type"; it must be ` + types, "no type"
	case !isListed(h.Type, dialect.Types):
		return "unknown-handler-type", fmt.Sprintf("%shas the type %q; it must be %s", hook, h.Type, types), h.Type
	case isListed(kind, refusedAt(h.Event, dialect)):
		return "incompatible-handler", fmt.Sprintf("%s runs no %s hook on %s", h.Client.Name, h.Type, h.Event), h.Type
	case kind == "command" && !slices.ContainsFunc(slices.Collect(maps.Keys(dialect.Commands)), has):
		return "command-without-command", hook + "has no command", "no command"
	case kind == "http" && !has("url"):
		return "http-without-url", hook + `has no "url"`, "no url"
	case kind == "mcp_tool" && (!has("server") || !has("tool")):
		return "mcp-tool-without-server-or-tool", hook + `needs both "server" and "tool"`, "no server or tool"
	case (kind == "prompt" || kind == "agent") && !has("prompt"):
		return "prompt-without-prompt", hook + `has no "prompt"`, "no prompt"
	case h.Missing != "":
		return "missing-script", hook + "starts " + h.Missing + ", which does not exist", h.Missing
	}
	if timeout := h.Handler.Get("timeout"); timeout != nil && dialect.MaxTimeout > 0 {
		if seconds, err := strconv.ParseFloat(timeout.Text, 64); err == nil && (seconds < 0 || seconds > float64(dialect.MaxTimeout)) {
			return "timeout-out-of-bounds", fmt.Sprintf("%shas a timeout of %s, outside 0 to %d seconds", hook, timeout.Text, dialect.MaxTimeout), "timeout " + timeout.Text
		}
	}
	return "", "", ""
}

func refusedAt(event string, dialect client.HookDialect) string {
	for events, types := range dialect.Refusals {
		if isListed(event, events) {
			return types
		}
	}
	return dialect.Refusals["*"]
}

func nearEvent(name, events string) string {
	fold := strings.NewReplacer("_", "", "-", "", " ", "").Replace
	for event := range strings.FieldsSeq(events) {
		if strings.EqualFold(fold(event), fold(name)) {
			return "; it is spelled " + event
		}
	}
	return ""
}
