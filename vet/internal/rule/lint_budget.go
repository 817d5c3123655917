package rule

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// The budgets of a policy that sets none.
const (
	defaultListingChars     = 8000
	defaultDescriptionChars = 1536
	defaultServers          = 5
	defaultAgents           = 8
	defaultAgentsMDLines    = 150
	defaultClaudeMDLines    = 200
)

const (
	crowding = "It is in the context of every request, and a model follows a long text less closely."
	trim     = "Cut what the agent can find out by itself, and move the rest into files that are read on demand."
)

func budgetLints() []Rule {
	budget := func(id string, provenance Provenance, source, summary, why, fix string, lint func(*project.Project) []Finding) Rule {
		return Rule{ID: id, Category: Quality, Severity: Info, Provenance: provenance, Source: source, Summary: summary, Why: why, Fix: fix, Lint: lint}
	}
	rules := []Rule{
		budget("budget.agents-md", Heuristic, "", "An AGENTS.md is over 150 lines", crowding, trim, func(p *project.Project) []Finding {
			return overBudget(p, project.IsAgentsFile, countLines, cmp.Or(p.Budgets.AgentsMDLines, defaultAgentsMDLines), "lines")
		}),
		budget("budget.claude-md", Recommended, "https://code.claude.com/docs/en/memory", "A CLAUDE.md is over 200 lines", crowding, trim, func(p *project.Project) []Finding {
			isClaude := func(name string) bool { return isListed(path.Base(name), "CLAUDE.md CLAUDE.local.md") }
			return overBudget(p, isClaude, countLines, cmp.Or(p.Budgets.ClaudeMDLines, defaultClaudeMDLines), "lines")
		}),
		budget("budget.agents", Heuristic, "", "The project defines more than 8 agents", "The more there are, the more often the model picks the wrong one.",
			"Merge or remove the agents that are rarely called.", func(p *project.Project) []Finding {
				names := map[string]bool{}
				for _, a := range p.Agents {
					if !p.IsGlobal(a.Root) {
						names[a.Stem] = true
					}
				}
				return tooMany(len(names), cmp.Or(p.Budgets.Agents, defaultAgents), "agents")
			}),
		budget("budget.mcp", Heuristic, "", "The project has more than 5 MCP servers", "Their tools fill the context, and the model picks the wrong one more often.",
			"Switch off the servers that the project rarely needs.", func(p *project.Project) []Finding {
				names := map[string]bool{}
				for _, s := range p.Servers {
					if !s.Idle && !s.Shipped && !p.IsGlobal(s.Path) {
						names[s.Name] = true
					}
				}
				return tooMany(len(names), cmp.Or(p.Budgets.MCPServers, defaultServers), "MCP servers")
			}),
		budget("skill.description-budget", Recommended, "https://code.claude.com/docs/en/skills", "The descriptions of Claude Code's skills exceed its listing",
			"The client shortens or drops descriptions to fit, and the model then misses those skills.",
			"Shorten the descriptions, or set disable-model-invocation on skills that only people call.", lintListing),
		budget("codex.budget.instructions", Recommended, "https://learn.chatgpt.com/docs/agent-configuration/agents-md",
			"The AGENTS.md files from the root to a folder exceed what Codex reads", "Codex stops at the limit, and the most specific instructions come last.",
			"Shorten the files, or raise project_doc_max_bytes.", func(p *project.Project) (findings []Finding) {
				for _, c := range p.Chains {
					findings = append(findings, lintAt(fact.Place{Path: c.Paths[len(c.Paths)-1]},
						fmt.Sprintf("Codex would read %d bytes of instructions here, and stops at %d", c.Bytes, c.Limit), strings.Join(c.Paths, " + ")))
				}
				return findings
			}),
	}
	for _, c := range client.Profiles() {
		rules = append(rules, ruleFileLints(c)...)
	}
	return rules
}

func ruleFileLints(c client.Profile) (rules []Rule) {
	dialect := c.Rules
	size := func(name, what string, patterns []string, count func(string) int, limit int, unit string) {
		if limit == 0 {
			return
		}
		rules = append(rules, Rule{
			ID: c.ID + ".rule." + name, Category: Quality, Severity: Info, Provenance: Recommended, Source: dialect.Source,
			Summary: fmt.Sprintf("%s of %s is over %d %s", what, c.Name, limit, unit),
			Why:     "That is the size that the vendor gives, and the rest may not be followed.",
			Fix:     "Shorten it, or split it into rules that each have one subject.",
			Lint: func(p *project.Project) []Finding {
				return overBudget(p, func(name string) bool { return project.Matches(patterns, name) }, count, limit, unit)
			},
		})
	}
	size("too-large", "A rule", dialect.Files, countLines, dialect.MaxLines, "lines")
	size("too-large", "A rule", dialect.Files, countChars, dialect.MaxChars, "characters")
	size("global-too-large", "The user's global rule file", dialect.UserFiles, countChars, dialect.MaxUserChars, "characters")
	if dialect.Triggered == nil {
		return rules
	}
	return append(rules, Rule{
		ID: c.ID + ".rule.missing-trigger", Category: Config, Severity: Low, Provenance: Required, Source: dialect.Source,
		Summary: "A rule of " + c.Name + " does not say when it applies",
		Why:     "The trigger decides whether the model is ever shown the rule.",
		Fix:     "Add a trigger to the frontmatter, such as trigger: always_on.",
		Lint: func(p *project.Project) (findings []Finding) {
			for _, in := range p.Instructions {
				if isBlank(in.Front.Get("trigger")) && slices.ContainsFunc(in.Names, func(name string) bool { return project.Matches(dialect.Triggered, name) }) {
					findings = append(findings, inFront(&in.Document, "trigger", "the rule has no trigger"+when(in.Front == nil, ": "+in.NoFront), "trigger"))
				}
			}
			return findings
		},
	})
}

func overBudget(p *project.Project, applies func(name string) bool, count func(string) int, limit int, unit string) (findings []Finding) {
	for _, in := range p.Instructions {
		if n := count(in.Text); n > limit && in.Standing && slices.ContainsFunc(in.Names, applies) {
			findings = append(findings, lintAt(fact.Place{Path: in.Path}, fmt.Sprintf("the file has %d %s", n, unit), fmt.Sprintf("over %d %s", limit, unit)))
		}
	}
	return findings
}

func tooMany(n, limit int, things string) []Finding {
	if n <= limit {
		return nil
	}
	return []Finding{lintAt(fact.Place{Path: "."}, fmt.Sprintf("the project has %d %s", n, things), fmt.Sprintf("over %d %s", limit, things))}
}

// lintListing adds up the skills that are listed together: the project's with the user's,
// and those of each plugin by themselves.
func lintListing(p *project.Project) (findings []Finding) {
	limit, each := cmp.Or(p.Budgets.SkillListingChars, defaultListingChars), cmp.Or(p.Budgets.SkillDescriptionChars, defaultDescriptionChars)
	totals := map[string]int{}
	for _, s := range p.Skills {
		if s.Dialect.Profile != client.ClaudeSkills || s.Root == "" || s.Front.Get("disable-model-invocation").Word() == "true" {
			continue
		}
		listing := s.Root
		if project.IsInstalled(s.Root) {
			listing = "."
		}
		totals[listing] += min(countChars(cmp.Or(s.Front.Str("description"), firstParagraph(s.Body))+s.Front.Str("when_to_use")), each)
	}
	for _, listing := range slices.Sorted(maps.Keys(totals)) {
		if totals[listing] > limit {
			findings = append(findings, lintAt(fact.Place{Path: listing},
				fmt.Sprintf("the skills' descriptions add up to %d characters", totals[listing]), fmt.Sprintf("over %d characters", limit)))
		}
	}
	return findings
}
