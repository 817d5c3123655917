package rule

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

// The limits of the Agent Skills specification.
const (
	maxSkillName        = 64
	maxSkillDescription = 1024
	maxCompatibility    = 500
	maxSkillLines       = 500
)

// A skillTest returns the key that is wrong and what is wrong with it, or no message.
type skillTest func(*project.Skill) (key, message string)

// skillRule makes the rule of one profile. Only the rule about frontmatter looks at a
// skill that has none.
func skillRule(profile, name string, d defect, test skillTest) Rule {
	profiles := client.Profiles()
	c := profiles[slices.IndexFunc(profiles, func(c client.Profile) bool { return c.ID == profile })]
	r := d.rule(profile+".skill."+name, c.Name, c.Skills.Source)
	r.Lint = func(p *project.Project) (findings []Finding) {
		for _, s := range p.Skills {
			if s.Dialect.Profile != profile || s.Hidden || isListed(name, s.Dialect.Waives) || (s.Front == nil) != (name == "missing-frontmatter") {
				continue
			}
			if key, message := test(s); message != "" {
				findings = append(findings, inFront(&s.Document, key, "skill "+s.Folder+" "+message, s.Folder))
			}
		}
		return findings
	}
	return r
}

func skillLints() []Rule {
	const addBlock = "Begin the file with ---, the skill's name and description, and --- again."
	noFront := func(s *project.Skill) (string, string) { return "", "has no frontmatter: " + s.NoFront }
	const unloaded = "A client that follows the specification does not load the skill."
	portable := func(name, summary, fix string, test skillTest) Rule {
		return skillRule(client.PortableSkills, name, defect{summary, unloaded, fix, Medium, Required}, test)
	}
	return append(skillTreeLints(),
		skillRule(client.ClaudeSkills, "missing-frontmatter", defect{
			"A skill of %s has no frontmatter", "The model has only the first paragraph to choose the skill by.", addBlock, Low, Required,
		}, noFront),
		skillRule(client.ClaudeSkills, "missing-description", defect{
			"A skill of %s has neither a description nor a first paragraph", "The model has nothing to choose the skill by.",
			"Add a description that says when to use it.", Info, Recommended,
		}, func(s *project.Skill) (string, string) {
			return "description", when(isBlank(s.Front.Get("description")) && firstParagraph(s.Body) == "", "has no description")
		}),
		skillRule("grok", "missing-frontmatter", defect{"A skill of %s has no frontmatter", "The client expects the file to begin with it.", addBlock, Low, Required}, noFront),
		portable("missing-frontmatter", "A portable skill has no frontmatter", addBlock, noFront),
		portable("missing-name", "A portable skill has no name", "Add a name equal to its folder's.", lacks("name")),
		portable("missing-description", "A portable skill has no description", "Add a description that says when to use it.", lacks("description")),
		portable("invalid-name", "A portable skill's name is not lower-case letters, digits and single hyphens", "Rename the skill and its folder, as in pdf-tools.",
			func(s *project.Skill) (string, string) {
				name := skillName(s)
				return "name", when(name != "" && !isSkillName(name), fmt.Sprintf("has the name %q", name))
			}),
		portable("name-does-not-match-directory", "A portable skill's name differs from its folder's", "Rename one to match the other.",
			func(s *project.Skill) (string, string) {
				name := skillName(s)
				return "name", when(name != "" && name != norm.NFKC.String(s.Folder), fmt.Sprintf("calls itself %q", name))
			}),
		portable("name-too-long", "A portable skill's name is over 64 characters", "Shorten the name.", exceeds("name", maxSkillName)),
		portable("description-too-long", "A portable skill's description is over 1,024 characters", "Move the detail into the body.", exceeds("description", maxSkillDescription)),
		portable("invalid-compatibility", "A portable skill's compatibility is not a string of 1 to 500 characters", "Write it as one short sentence, or leave it out.",
			func(s *project.Skill) (string, string) {
				if n := s.Front.Get("compatibility"); n != nil && (n.Kind != doc.String || isBlank(n)) {
					return n.Key, "has a compatibility that is empty or no string"
				}
				return exceeds("compatibility", maxCompatibility)(s)
			}),
		portable("invalid-metadata", "A portable skill's metadata is not a map of strings", `Put each value in quotes, as in version: "1.0".`, invalidMetadata),
		portable("invalid-allowed-tools", "A portable skill's allowed-tools is not a string", "Write the tools on one line, with spaces between them.",
			func(s *project.Skill) (string, string) {
				n := s.Front.Get("allowed-tools")
				return "allowed-tools", when(n != nil && n.Kind != doc.String && n.Kind != doc.Null, "has an allowed-tools that is no string")
			}),
		skillRule(client.PortableSkills, "body-too-large", defect{
			"A portable skill's SKILL.md is over 500 lines", "All of it enters the context whenever the skill is used.",
			"Move reference material into files of its own.", Info, Recommended,
		}, func(s *project.Skill) (string, string) {
			n := countLines(s.Text)
			return "", when(n > maxSkillLines, fmt.Sprintf("has %d lines, over %d", n, maxSkillLines))
		}),
	)
}

func when(condition bool, message string) string {
	if condition {
		return message
	}
	return ""
}

// skillName is normalised, since macOS stores an accent apart from its letter.
func skillName(s *project.Skill) string {
	return norm.NFKC.String(strings.TrimSpace(s.Front.Str("name")))
}

func isSkillName(name string) bool {
	return name == strings.ToLower(name) && !slices.ContainsFunc(strings.Split(name, "-"), func(word string) bool {
		return word == "" || strings.ContainsFunc(word, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) })
	})
}

func lacks(key string) skillTest {
	return func(s *project.Skill) (string, string) { return key, when(isBlank(s.Front.Get(key)), "has no "+key) }
}

func exceeds(key string, limit int) skillTest {
	return func(s *project.Skill) (string, string) {
		n := countChars(strings.TrimSpace(s.Front.Str(key)))
		return key, when(n > limit, fmt.Sprintf("has a %s of %d characters, over %d", key, n, limit))
	}
}

func invalidMetadata(s *project.Skill) (key, message string) {
	n := s.Front.Get("metadata")
	if n == nil || n.Kind == doc.Null {
		return "", ""
	}
	if n.Kind != doc.Map {
		return n.Key, "has metadata that is no map"
	}
	for _, member := range n.Children {
		if member.Kind != doc.String {
			return n.Key, fmt.Sprintf("has a value for %q in its metadata that is no string", member.Key)
		}
	}
	return "", ""
}

func firstParagraph(body []doc.Line) string {
	var lines []string
	for i, line := range body {
		isProse := line.Fence == "" && line.Text != line.Heading
		if len(lines) > 0 && (!isProse || line.Number > body[i-1].Number+1) {
			break
		}
		if isProse {
			lines = append(lines, line.Text)
		}
	}
	return strings.Join(lines, " ")
}

// skillTreeLints compare skills with the files around them, whoever reads them.
func skillTreeLints() []Rule {
	return []Rule{
		{
			ID: "skill.missing-skill-md", Category: Config, Severity: Low, Provenance: Consistency,
			Summary: "A folder among the skills has no SKILL.md",
			Why:     "No client loads it.",
			Fix:     "Add the SKILL.md, or remove the folder.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, h := range p.Hollow {
					findings = append(findings, lintAt(fact.Place{Path: h.Path}, "the folder "+h.Reason, h.Path))
				}
				return findings
			},
		},
		{
			ID: "skill.broken-reference", Category: Config, Severity: Low, Provenance: Consistency,
			Summary: "A skill points at a bundled file that does not exist",
			Why:     "The agent looks for it, fails, and then improvises.",
			Fix:     "Add the file, or correct the path.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, s := range p.Skills {
					for _, ref := range s.Broken {
						f := lintAt(fact.Place{Path: s.Path, Line: ref.Line}, "the skill points at "+ref.Path+", which does not exist", ref.Path)
						if ref.Doubtful {
							f.Severity, f.Message = Info, "the skill names "+ref.Path+", and does not ship it"
						}
						findings = append(findings, f)
					}
				}
				return findings
			},
		},
		{
			ID: "skill.duplicate-description", Category: Quality, Severity: Info, Provenance: Heuristic,
			Summary: "Two skills have the same description",
			Why:     "The model chooses a skill by its description, and cannot tell these apart.",
			Fix:     "Say in each what sets it apart, or remove one.",
			Lint:    lintSameDescriptions,
		},
		{
			ID: "skill.locked-not-installed", Category: Integrity, Severity: Low, Provenance: Consistency,
			Summary: "skills-lock.json lists a skill that is not installed",
			Why:     "The project counts on a skill that the agent does not have.",
			Fix:     "Install the skill, or remove it from the lockfile.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, l := range p.Locks {
					for _, name := range l.Absent {
						findings = append(findings, lintAt(fact.Place{Path: l.Path}, "skill "+name+" is locked, and not installed", name))
					}
				}
				return findings
			},
		},
		{
			ID: "skill.not-in-lock", Category: Integrity, Severity: Info, Provenance: Heuristic,
			Summary: "A skill is not in the lockfile above it",
			Why:     "Nothing records where it came from, or notices when it changes.",
			Fix:     "Pin it with vet lock, unless the project wrote it.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, s := range p.Skills {
					if s.Lock != nil && !s.Locked && s.Root != "" {
						findings = append(findings, lintAt(fact.Place{Path: s.Path}, "skill "+s.Folder+" is not in "+s.Lock.Path, s.Folder))
					}
				}
				return findings
			},
		},
		{
			ID: "skill.no-lockfile", Category: Integrity, Severity: Info, Provenance: Heuristic,
			Summary: "The policy requires a lockfile, and skills have none",
			Why:     "Nothing records where they came from, or notices when they change.",
			Fix:     "Run vet lock.",
			Lint: func(p *project.Project) []Finding {
				if p.RequireLock && slices.ContainsFunc(p.Skills, func(s *project.Skill) bool { return s.Lock == nil && !s.Locked && !p.IsGlobal(s.Dir) }) {
					return []Finding{lintAt(fact.Place{Path: "."}, "the project has skills that no lockfile covers", "no lockfile")}
				}
				return nil
			},
		},
	}
}

// lintSameDescriptions lets a skill be installed for several clients.
func lintSameDescriptions(p *project.Project) (findings []Finding) {
	first := map[[2]string]*project.Skill{}
	for _, s := range p.Skills {
		description := strings.Join(strings.Fields(s.Front.Str("description")), " ")
		key := [2]string{cmp.Or(s.Root, path.Dir(s.Dir)), description}
		if twin := first[key]; twin == nil {
			first[key] = s
		} else if description != "" && twin.Path != s.Path {
			findings = append(findings, inFront(&s.Document, "description", "skill "+s.Folder+" has the same description as "+twin.Dir, description))
		}
	}
	return findings
}
