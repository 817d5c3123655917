package rule

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

func agentRule(profile, name string, d defect, test func(*project.Project, *project.Agent) []Finding) Rule {
	profiles := client.Profiles()
	c := profiles[slices.IndexFunc(profiles, func(c client.Profile) bool { return c.ID == profile })]
	r := d.rule(profile+".agent."+name, c.Name, c.Agents.Source)
	r.Lint = func(p *project.Project) (findings []Finding) {
		for _, a := range p.Agents {
			if a.Client.ID == profile && !a.Hidden {
				findings = append(findings, test(p, a)...)
			}
		}
		return findings
	}
	return r
}

// agentIf returns a finding at a key if the condition holds.
func agentIf(condition bool, a *project.Agent, key, message string) []Finding {
	if !condition {
		return nil
	}
	return []Finding{inFront(&a.Document, key, "agent "+a.Stem+" "+message, strings.TrimSuffix(a.Stem+": "+key, ": "))}
}

func agentLints() []Rule {
	needs := func(summary, fix string) defect {
		return defect{summary, "The client skips the file, so the agent is not there to be called.", fix, Medium, Required}
	}
	lacking := func(key string) func(*project.Project, *project.Agent) []Finding {
		return func(_ *project.Project, a *project.Agent) []Finding {
			return agentIf(a.Front != nil && isBlank(a.Front.Get(key)), a, key, "has no "+key)
		}
	}
	undescribed := func(_ *project.Project, a *project.Agent) []Finding {
		return agentIf(a.Audited && isBlank(a.Front.Get("description")), a, "description", "has no description"+when(a.Front == nil, ": "+a.NoFront))
	}
	const describe = "Add a description that says when to call the agent."
	return append(pairLints(),
		agentRule("claude", "missing-frontmatter", needs("An agent of %s has no frontmatter", "Begin the file with ---, the agent's name and description, and --- again."),
			func(_ *project.Project, a *project.Agent) []Finding {
				return agentIf(a.Front == nil, a, "", "has no frontmatter: "+a.NoFront)
			}),
		agentRule("claude", "missing-name", needs("An agent of %s has no name", "Add a name of lower-case letters and hyphens."), lacking("name")),
		agentRule("claude", "missing-description", needs("An agent of %s has no description", describe), lacking("description")),
		agentRule("claude", "invalid-name", defect{
			"An agent of %s has a name that is not lower-case letters and hyphens",
			"The client asks for that form, and skips an agent whose name begins with a hyphen or holds a colon.",
			"Rename the agent, as in code-reviewer.", Low, Required,
		}, lintAgentName),
		agentRule("claude", "duplicate-name", defect{
			"Two agents of %s in one folder tree have the same name", "The client loads only one of them.", "Rename or remove one.", Medium, Required,
		}, lintAgentTwin),
		agentRule("commandcode", "reserved-name", needs("An agent has a name that %s keeps for itself", "Rename the agent."),
			func(_ *project.Project, a *project.Agent) []Finding {
				return agentIf(isListed(a.Name(), a.Client.Agents.Reserved), a, "name", fmt.Sprintf("has the reserved name %q", a.Name()))
			}),
		agentRule("commandcode", "invalid-permission-mode", defect{
			"An agent has a permissionMode that %s does not have", "The agent does not run with the permissions that were meant.",
			"Use one of the client's modes, or leave the key out.", Medium, Required,
		}, func(_ *project.Project, a *project.Agent) []Finding {
			mode, modes := a.Front.Get("permissionMode"), a.Client.Agents.Modes
			return agentIf(mode != nil && mode.Kind == doc.String && !isListed(mode.Text, modes), a, "permissionMode",
				fmt.Sprintf("has the mode %q; it must be %s", a.Front.Str("permissionMode"), alternatives(strings.Fields(modes))))
		}),
		agentRule("commandcode", "invalid-field-type", defect{
			"A field of an agent has a type that %s does not accept", "The client cannot use the value.", "Write the value in the type that the message gives.", Medium, Required,
		}, lintAgentFields),
		agentRule("copilot", "missing-description", defect{
			"An audited agent of %s has no description", "Copilot requires one, though VS Code does not.", describe, Medium, Required,
		}, undescribed),
		agentRule("apm", "missing-description", defect{
			"An audited agent of an %s package has no description", "The clients that it is compiled for require one.", describe, Medium, Heuristic,
		}, undescribed),
	)
}

func lintAgentName(_ *project.Project, a *project.Agent) []Finding {
	name := strings.TrimSpace(a.Front.Str("name"))
	skipped := strings.HasPrefix(name, "-") || strings.Contains(name, ":")
	findings := agentIf(skipped || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "", a, "name", fmt.Sprintf("has the name %q", name))
	if skipped {
		findings[0].Severity = Medium
	}
	return findings
}

func lintAgentTwin(p *project.Project, a *project.Agent) []Finding {
	for _, other := range p.Agents[:slices.Index(p.Agents, a)] {
		if other.Root == a.Root && other.Path != a.Path && other.Front.Str("name") == a.Front.Str("name") {
			return agentIf(a.Front.Str("name") != "", a, "name", fmt.Sprintf("has the name %q, as %s does", a.Name(), other.Path))
		}
	}
	return nil
}

func lintAgentFields(_ *project.Project, a *project.Agent) (findings []Finding) {
	fields := a.Client.Agents.Fields
	words := strings.NewReplacer(" ", " or ", "string", "a string", "list", "a list of strings", "bool", "true or false", "count", "a whole number above 0")
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if n := a.Front.Get(key); n != nil && n.Kind != doc.Null {
			findings = append(findings, agentIf(!isListed(typeOf(n), fields[key]), a, key, "must have "+words.Replace(fields[key])+" for "+key)...)
		}
	}
	return findings
}

func typeOf(n *doc.Node) string {
	switch count, _ := strconv.Atoi(n.Text); {
	case n.Kind == doc.String:
		return "string"
	case n.Kind == doc.Bool:
		return "bool"
	case n.Kind == doc.Number && count > 0:
		return "count"
	case n.Kind == doc.List && !slices.ContainsFunc(n.Children, func(item *doc.Node) bool { return item.Kind != doc.String }):
		return "list"
	}
	return "other"
}

// pairLints never compare the names of models or tools, which differ between clients.
func pairLints() []Rule {
	const drift = "The same agent behaves differently in the two clients."
	pair := func(name string, severity Severity, summary, why, fix string, test func(one, other *project.Agent) []Finding) Rule {
		return Rule{
			ID: "agent.pair." + name, Category: Config, Severity: severity, Provenance: Consistency, Summary: summary, Why: why, Fix: fix,
			Lint: func(p *project.Project) (findings []Finding) {
				for _, each := range p.Pairs {
					// Either half may be named, and the findings are the same.
					if one, other := each.One, each.Other; other != nil && one.Client.ID < other.Client.ID {
						findings = append(findings, test(one, other)...)
					} else if other != nil {
						findings = append(findings, test(other, one)...)
					}
				}
				return findings
			},
		}
	}
	fold := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	return []Rule{
		{
			ID: "agent.pair.missing-counterpart", Category: Config, Severity: Medium, Provenance: Consistency,
			Summary: "An agent is defined for only one of Claude Code and Copilot",
			Why:     "People who use the other client do not have the agent.",
			Fix:     "Add the other half under the same name.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, each := range p.Pairs {
					if each.Other == nil {
						findings = append(findings, lintAt(fact.Place{Path: each.One.Path}, "agent "+each.One.Stem+" has no counterpart at "+each.Wanted, each.Wanted))
					}
				}
				return findings
			},
		},
		pair("name-differs", Low, "The halves of an agent go by different names", "An instruction that calls the agent by name works in only one client.",
			"Give both the name of the file.", func(one, other *project.Agent) []Finding {
				// Copilot shows the name to people, so it may have capitals and spaces.
				slug := func(name string) string { return strings.ToLower(strings.ReplaceAll(fold(name), " ", "-")) }
				return agentIf(slug(one.Name()) != slug(other.Name()), other, "name", fmt.Sprintf("is called %q here, and %q in %s", other.Name(), one.Name(), one.Path))
			}),
		pair("description-differs", Low, "The halves of an agent have different descriptions", "The two clients call the agent on different occasions.",
			"Use one description in both.", func(one, other *project.Agent) []Finding {
				a, b := fold(one.Front.Str("description")), fold(other.Front.Str("description"))
				return agentIf(a != "" && b != "" && a != b, other, "description", "has another description in "+one.Path)
			}),
		pair("body-differs", Info, "The halves of an agent have different instructions", drift,
			"Carry the change over to the other half.", func(one, other *project.Agent) []Finding {
				return agentIf(fold(doc.BelowFrontmatter(one.Text)) != fold(doc.BelowFrontmatter(other.Text)), other, "", "has other instructions in "+one.Path)
			}),
		pair("tools-differ", Low, "Only one half of an agent has its tools restricted", "The other half may use every tool.",
			"Restrict the tools in both.", func(one, other *project.Agent) []Finding {
				if isRestricted(one) {
					return agentIf(!isRestricted(other), other, "tools", "may use every tool here, and is restricted in "+one.Path)
				}
				return agentIf(isRestricted(other), one, "tools", "may use every tool here, and is restricted in "+other.Path)
			}),
		pair("foreign-field", Low, "One half of an agent has a field of the other client", "Its own client ignores the field, so the setting has no effect.",
			"Move the field to the other half.", func(one, other *project.Agent) []Finding {
				return append(foreignFields(one, other.Client), foreignFields(other, one.Client)...)
			}),
	}
}

func isRestricted(a *project.Agent) bool {
	return slices.ContainsFunc(a.Front.Any(strings.Fields(a.Client.Agents.Restrictions)...), func(n *doc.Node) bool {
		return n.Kind != doc.Null && !slices.Contains(n.Strings(), "*")
	})
}

func foreignFields(a *project.Agent, owner *client.Profile) (findings []Finding) {
	for key := range strings.FieldsSeq(owner.Agents.OwnKeys) {
		findings = append(findings, agentIf(a.Front.Get(key) != nil, a, key, "has "+key+", which is a field of "+owner.Name)...)
	}
	return findings
}
