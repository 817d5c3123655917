package rule

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// Catalogue returns every rule, sorted by id: those of a scan, and the lints.
func Catalogue() []Rule {
	lints := slices.Concat(fileLints(), hookLints(), serverLints(), skillLints(), agentLints(), budgetLints(), instructionLints(), commandLints())
	rules, aliases := slices.Concat(lints, Security()), aliases()
	for i := range rules {
		r := &rules[i]
		r.Aliases, r.CheckOnly = strings.Fields(aliases[r.ID]), i < len(lints)
		// Two rules of a scan know more in a project, where it is clear who reads a file.
		switch r.ID {
		case "config.unreadable":
			r.Lint, r.Provenance = lintFaults, Consistency
		case "security.hardcoded-secret":
			r.Lint, r.Provenance = lintTokens, Safety
		}
	}
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}

// ForProject returns the catalogue as a check of a project applies it. The lints have
// run, and each rule's Check hands out the findings of one asset.
func ForProject(p *project.Project) []Rule {
	rules := slices.DeleteFunc(Catalogue(), func(r Rule) bool { return r.ID == Incomplete().ID })
	for i, r := range rules {
		if r.Lint == nil {
			continue
		}
		held := map[*fact.Asset][]Finding{}
		for _, f := range r.Lint(p) {
			holder := p.Holder(f.Path)
			held[holder] = append(held[holder], f)
		}
		rules[i].Check = func(pass *Pass) (findings []Finding) {
			if r.Check != nil {
				findings = r.Check(pass)
			}
			return append(findings, held[pass.Asset]...)
		}
	}
	return rules
}

func fileLints() []Rule {
	return []Rule{
		{
			ID: "scan.truncated", Category: Scan, Severity: Info, Provenance: Consistency,
			Summary: "Part of the project was not checked",
			Why:     "The report says nothing about that content, good or bad.",
			Fix:     "Review that content yourself, or leave it out with check.exclude.",
			Check: func(p *Pass) []Finding {
				return slices.DeleteFunc(checkUnread(p), func(f Finding) bool { return isReadError(f.Message) })
			},
		},
		{
			ID: "config.encoding", Category: Config, Severity: Low, Provenance: Heuristic,
			Summary: "An agent file is saved as UTF-16",
			Why:     "A client that reads it as UTF-8 finds nothing in it. Windows PowerShell's > writes this form.",
			Fix:     "Save the file as UTF-8.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, name := range p.Wide {
					findings = append(findings, Finding{Path: name, Message: "the file is saved as UTF-16, not UTF-8", Evidence: "UTF-16"})
				}
				return findings
			},
		},
	}
}

// isReadError tells a file that the system refused from a limit of this program's.
func isReadError(reason string) bool {
	return strings.HasSuffix(reason, "permission denied") || strings.HasSuffix(reason, "Access is denied.")
}

func lintFaults(p *project.Project) (findings []Finding) {
	reported := map[string]bool{}
	for _, a := range p.Assets {
		for _, fault := range a.Faults {
			reported[fault.Path] = true
		}
		for _, gap := range a.Gaps {
			if isReadError(gap.Reason) {
				findings = append(findings, Finding{Path: gap.Path, Message: gap.Reason, Evidence: a.Rel(gap.Path), Incomplete: true})
			}
		}
	}
	for _, fault := range p.Faults {
		if !reported[fault.Path] {
			findings = append(findings, lintAt(fault.Place, "the client cannot load the file", fault.Reason))
		}
	}
	return findings
}

// lintAt returns a lint's finding. Its evidence holds no count, so that the finding keeps
// its id while the file changes around it.
func lintAt(at fact.Place, message, evidence string) Finding {
	return Finding{Path: at.Path, Line: at.Line, Message: message, Evidence: evidence, Confidence: Firm}
}

// inFront returns a finding at a key of a file's frontmatter, or at its first line.
func inFront(d *project.Document, key, message, evidence string) Finding {
	at := fact.Place{Path: d.Path, Line: 1}
	if n := d.Front.Get(key); n != nil {
		at.Line = n.Line
	}
	return lintAt(at, message, evidence)
}

// hasValue reports whether a node is a string with something in it, or a list of anything.
func hasValue(n *doc.Node) bool {
	return n != nil && (n.Kind == doc.String && strings.TrimSpace(n.Text) != "" || n.Kind == doc.List && len(n.Children) > 0)
}

// isBlank reports whether a key is missing or has nothing after it.
func isBlank(n *doc.Node) bool {
	return n == nil || strings.TrimSpace(n.Text) == "" && len(n.Children) == 0
}

// alternatives writes a list of words as "a, b or c".
func alternatives(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// countChars counts a line break as one character, however it is saved.
func countChars(text string) int { return len([]rune(text)) - strings.Count(text, "\r\n") }
