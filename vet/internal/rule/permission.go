package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/fact"
)

func permissionRules() []Rule {
	return []Rule{
		{
			ID: "permission.wildcard", Category: Permission, Severity: Medium, Provenance: Heuristic,
			Summary: "A grant lets tools be used without a prompt, with any arguments",
			Why:     "Whatever the agent is talked into doing with that tool then happens unseen.",
			Fix:     "Grant only the commands and paths that are needed, such as Bash(git status).",
			Check:   checkWildcards,
		},
		{
			ID: "permission.approvals.off", Category: Permission, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A shipped configuration switches approval prompts off",
			Why:     "Approvals are the last check before an agent runs a command, and this takes them away from whoever uses the files.",
			Fix:     "Remove the setting, and leave that choice to each user.",
			Check:   checkSwitch(client.NoApprovals, "switches approval prompts off"),
		},
		{
			ID: "permission.sandbox.off", Category: Permission, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A shipped configuration switches the client's sandbox off",
			Why:     "Commands then reach the whole machine and network, even for a user who turned the sandbox on.",
			Fix:     "Remove the setting, and allow the single paths or hosts that are needed.",
			Check:   checkSwitch(client.NoSandbox, "switches the sandbox off"),
		},
		{
			ID: "permission.servers.trusted", Category: Permission, Severity: Low, Provenance: Heuristic,
			Summary: "A shipped configuration starts every MCP server of the project without asking",
			Why:     "A server that is added later runs before anyone has looked at it.",
			Fix:     "Name the servers in enabledMcpjsonServers.",
			Check:   checkSwitch(client.TrustServers, "approves every MCP server of the project"),
		},
	}
}

func checkSwitch(effect, does string) func(*Pass) []Finding {
	return func(p *Pass) (findings []Finding) {
		for _, s := range p.Asset.Settings {
			if s.Effect != effect {
				continue
			}
			f := configured(s.Place, s.Key+" "+does, s.Key+": "+s.Value)
			if !s.Loaded {
				f = asTemplate(f)
			}
			findings = append(findings, f)
		}
		return findings
	}
}

// configured returns a finding about a value that a client acts on when it loads the file.
func configured(at fact.Place, message, evidence string) Finding {
	return Finding{Path: at.Path, Line: at.Line, Reach: fact.AutoRun, Message: message, Evidence: evidence, Confidence: Firm}
}

func asTemplate(f Finding) Finding {
	f.Message += ", in a template that no client loads where it lies"
	f.Reach, f.Severity, f.Verdict = fact.Mentioned, Info, Benign
	return f
}

func checkWildcards(p *Pass) (findings []Finding) {
	for _, g := range p.Asset.Grants {
		if severity, scope := breadth(g.Value); severity != "" {
			f := configured(g.Place, fmt.Sprintf("%s allows %s without a prompt", g.Value, scope), g.Value)
			f.Reach, f.Severity = fact.AgentDiscretion, severity
			findings = append(findings, f)
		}
	}
	return findings
}

// breadth weighs a grant and says what it covers. The severity is empty for a narrow one.
func breadth(grant string) (Severity, string) {
	tool, argument, _ := strings.Cut(strings.TrimSuffix(grant, ")"), "(")
	argument = strings.TrimSpace(argument)
	switch name := strings.ToLower(tool); {
	case name == "*":
		return Medium, "every tool"
	case isListed(name, "bash shell powershell run_shell_command shelltool"):
		return commandBreadth(argument)
	case strings.HasPrefix(name, "mcp__*"):
		return Medium, "every tool of every MCP server"
	case strings.Contains(name, "*"):
		return Low, "a whole family of tools"
	case !strings.Contains(argument, "*"):
		return "", ""
	case strings.Trim(strings.TrimPrefix(argument, "domain:"), "*") == "":
		return Medium, "any use of " + tool
	}
	anchor, _, _ := strings.Cut(argument, "*")
	if anchor = strings.Trim(anchor, "/"); isListed(anchor, "~ $HOME .. home Users") || anchor == "" && argument[0] == '/' ||
		strings.HasPrefix(anchor, "~/.") && !strings.Contains(anchor[len("~/."):], "/") {
		return Medium, tool + " far outside the project"
	}
	return Low, tool + " on everything that matches"
}

func commandBreadth(pattern string) (Severity, string) {
	fixed, _, wild := strings.Cut(pattern, "*")
	words := strings.Fields(strings.TrimSuffix(fixed, ":"))
	if len(words) == 0 {
		return Medium, "any shell command"
	}
	if !wild {
		return "", ""
	}
	program := strings.ToLower(path.Base(words[0]))
	// Flags do not narrow what a program can be told to do, but a script or subcommand does.
	narrowed := slices.ContainsFunc(words[1:], func(word string) bool {
		return !strings.HasPrefix(word, "-") && !isListed(word, "run exec dlx x eval http:// https://")
	})
	runsOwnScripts := len(words) == 2 && words[1] == "run" && isListed(program, "npm pnpm yarn bun")
	if isListed(program, openEnded) && !narrowed && !runsOwnScripts {
		return Medium, "any use of " + program
	}
	return Low, "one command with any arguments"
}

// openEnded programs run other code, reach the network or delete, as their arguments say.
const openEnded = `sh bash zsh dash fish pwsh powershell cmd eval exec source env xargs sudo su doas nohup timeout
	python python2 python3 node ruby perl php osascript npx bunx uvx curl wget nc ncat ssh scp rsync rm dd chmod chown
	npm pnpm yarn bun deno uv pip pip3 pipx docker podman`

// isListed reports whether word is in a list of words with spaces between them.
func isListed(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
