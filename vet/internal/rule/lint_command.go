package rule

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// A commandTest returns how heavy a command is and what it does, or no severity.
type commandTest func(words []string) (Severity, string)

func commandLints() []Rule {
	risky := func(name, summary, why, fix string) Rule {
		return Rule{
			ID: "instructions." + name, Category: Behavior, Severity: Low, Provenance: Safety, Summary: summary, Why: why, Fix: fix,
			Lint: func(p *project.Project) []Finding { return lintCommands(p, name) },
		}
	}
	return []Rule{
		risky("rm-rf", "An instruction has the agent delete folders by force", "An agent runs it as written, perhaps from the wrong folder, and nothing can be restored.",
			"Name the exact folder, or use the build tool's own command to clean up."),
		risky("chmod-777", "An instruction has the agent make files writable by everyone", "Any account on the machine can then change them.",
			"Grant only what is needed, as chmod u+x does."),
		risky("wipe", "An instruction has the agent wipe untracked files, volumes or a namespace", "That takes data that nothing else holds a copy of.",
			"Name what is to be removed, or have the agent ask first."),
		risky("sudo", "An instruction has the agent run a command as root", "A mistake then reaches the whole machine.",
			"Leave that step to a person, or do it without privileges."),
	}
}

// judgeCommand gives a command to one rule, so that sudo rm -rf is one finding.
func judgeCommand(words []string) (name string, severity Severity, does string) {
	asRoot := words[0] == "sudo"
	if asRoot {
		words = words[1:]
		for len(words) > 1 && isListed(words[0], "-E -H -n -S --") {
			words = words[1:]
		}
	}
	for name, test := range map[string]commandTest{"rm-rf": judgeRemoval, "chmod-777": judgeMode, "wipe": judgeWipe} {
		if severity, does := test(words); severity != "" {
			if asRoot && severity == Info {
				severity = Low
			}
			return name, severity, does + when(asRoot, " as root")
		}
	}
	switch {
	case !asRoot:
		return "", "", ""
	case isListed(words[0], "-i -s") || isListed(words[0], "su sh bash zsh") && len(operands(words)) == 0:
		return "sudo", Medium, "opens a root shell"
	}
	return "sudo", Low, "runs a command as root"
}

func lintCommands(p *project.Project, wanted string) (findings []Finding) {
	for _, in := range p.Instructions {
		for _, c := range in.Commands {
			name, severity, does := judgeCommand(c.Words)
			// What is ruinous is a finding of the scan already.
			if name != wanted || slices.ContainsFunc(p.Holder(in.Path).Signals, func(s fact.Signal) bool {
				return s.Kind == signal.Destroy && s.Path == in.Path && s.Line == c.Line && s.Region != signal.Quotation
			}) {
				continue
			}
			f := lintAt(fact.Place{Path: in.Path, Line: c.Line}, "the command "+does, c.Text)
			f.Severity, f.Reach = severity, fact.AgentDiscretion
			findings = append(findings, f)
		}
	}
	return findings
}

func operands(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
}

// hasOption reports whether a command has a long option, or one of the letters in a short one.
func hasOption(words []string, letters, long string) bool {
	return slices.ContainsFunc(words[1:], func(word string) bool {
		return word == long || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.ContainsAny(word, letters)
	})
}

// isBroad reports whether a target is a whole disk, home folder or project.
func isBroad(target string) bool {
	target = strings.ReplaceAll(target, "${HOME}", "~")
	whole := path.Clean(strings.TrimSuffix(target, "*"))
	return target != "" && isListed(whole, "/ ~ . .. ../.. .git ${PWD} /etc /usr /var /home /bin /opt /lib /Users")
}

const artefacts = `node_modules dist build out target coverage tmp temp .tmp .cache cache .next .nuxt .turbo .venv venv
	__pycache__ .pytest_cache .mypy_cache DerivedData package-lock.json`

func isTemporary(part string) bool {
	part = strings.ToLower(part)
	return strings.HasPrefix(part, "${tmp") || strings.HasPrefix(part, "${temp")
}

func judgeRemoval(words []string) (Severity, string) {
	targets := operands(words)
	switch {
	case words[0] != "rm" || len(targets) == 0 || !hasOption(words, "rR", "--recursive") || !hasOption(words, "f", "--force"):
		return "", ""
	case slices.ContainsFunc(targets, isBroad):
		return Medium, "deletes a whole project, home folder or disk"
	case slices.ContainsFunc(targets, func(target string) bool {
		return !slices.ContainsFunc(strings.Split(target, "/"), func(part string) bool { return isListed(part, artefacts) || isTemporary(part) })
	}):
		return Low, "deletes by force"
	}
	return Info, "deletes build output or temporary files"
}

func judgeMode(words []string) (Severity, string) {
	switch targets := operands(words); {
	case words[0] != "chmod" || len(targets) == 0 || !isListed(targets[0], "777 0777 a+rwx ugo+rwx a=rwx"):
		return "", ""
	case slices.ContainsFunc(targets[1:], isBroad):
		return Medium, "makes a whole project, home folder or disk writable by everyone"
	}
	return Low, "makes files writable by everyone"
}

func judgeWipe(words []string) (Severity, string) {
	switch line := strings.Join(append(words[:1:1], operands(words)...), " ") + " "; {
	case strings.HasPrefix(line, "git clean ") && hasOption(words, "f", "--force") && hasOption(words, "dx", "") && !hasOption(words, "n", "--dry-run"):
		return Low, "deletes untracked files"
	case strings.HasPrefix(line, "docker system prune ") && hasOption(words, "a", "--volumes"):
		return Low, "deletes unused images or volumes"
	case strings.HasPrefix(line, "kubectl delete namespace "), strings.HasPrefix(line, "kubectl delete ns "):
		return Low, "deletes a namespace with all that is in it"
	}
	return "", ""
}
