package rule_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/rule"
)

// A fixture is one small tree and what it must give. A file in testdata holds many:
//
//	-- case NAME --
//	want RULE PATH[:LINE] [WORD...] ["TEXT"]
//	quiet RULE...
//	-- PATH --
//	content
//	-- PATH (base64) --
//	exact bytes
//
// Each want is one finding. A WORD is its severity, verdict or reach, and TEXT is part of
// its message. A quiet case is the near miss of those rules. Any other finding fails the
// case, unless it is info and the case does not name its rule. A case may also have:
//
//	link PATH TARGET
//	notice KIND PATH DETAIL
//	trust DOMAIN...
//	options JSON
//	signature valid|invalid [changed|missing|added|left-out PATH]
//	# a comment
type fixture struct {
	name    string
	tree    noticeFS
	wants   []want
	quiet   []string
	trusted []string
	// options is the JSON of a lint case's project.Options.
	options string
	signed  []rule.Signature
}

type want struct {
	rule, place, text string
	words             []string
}

type noticeFS struct {
	fstest.MapFS
	notices []fact.Notice
}

func (n noticeFS) Notices() []fact.Notice { return n.notices }

type found struct {
	rule string
	rule.Finding
}

func TestFixtures(t *testing.T) {
	rules := rule.Security()
	for _, fx := range loadFixtures(t) {
		t.Run(fx.name, func(t *testing.T) {
			t.Parallel()
			for _, problem := range fx.compare(fx.scan(t, rules)) {
				t.Error(problem)
			}
		})
	}
}

func TestEveryRuleFiresAndHasANearMiss(t *testing.T) {
	fires, quiet := map[string]bool{}, map[string]bool{}
	for _, fx := range loadFixtures(t) {
		for _, w := range fx.wants {
			fires[w.rule] = true
		}
		for _, id := range fx.quiet {
			quiet[id] = true
		}
	}
	for _, r := range rule.Catalogue() {
		if !fires[r.ID] {
			t.Errorf("no case wants %s", r.ID)
		}
		if !quiet[r.ID] {
			t.Errorf("no case is quiet for %s", r.ID)
		}
		delete(quiet, r.ID)
	}
	for id := range quiet {
		t.Errorf("a case is quiet for %s, which is no rule", id)
	}
}

func TestHarnessReportsMissingAndUnexpectedFindings(t *testing.T) {
	fx := fixture{wants: []want{{rule: "a.b", place: "x:2", words: []string{"high"}}}, quiet: []string{"c.d"}}
	got := fx.compare([]found{
		{"a.b", rule.Finding{Path: "x", Line: 2, Severity: rule.Low}},
		{"c.d", rule.Finding{Path: "x", Severity: rule.Info}},
		{"e.f", rule.Finding{Path: "x", Severity: rule.Info}},
	})
	if len(got) != 3 {
		t.Errorf("want one missing and two unexpected findings, got %q", got)
	}
}

func (fx fixture) scan(t *testing.T, rules []rule.Rule) (findings []found) {
	var pkg *fact.Package
	var err error
	if fx.isLint() {
		pkg, rules, err = fx.check(t)
	} else {
		pkg, err = fact.Read(t.Context(), fx.tree, fact.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range pkg.Assets {
		seen := map[string]bool{}
		for _, r := range rules {
			for _, f := range r.Run(&rule.Pass{Asset: a, Trusted: fx.trusted, Signatures: fx.signed}) {
				// A report also lists equal findings once.
				if key := fmt.Sprint(r.ID, f.Path, f.Line, f.Message, f.Evidence, f.Severity, f.Verdict); !seen[key] {
					seen[key] = true
					findings = append(findings, found{r.ID, f})
				}
			}
		}
	}
	return findings
}

func (fx fixture) compare(findings []found) (problems []string) {
	named := slices.Clone(fx.quiet)
	for _, w := range fx.wants {
		named = append(named, w.rule)
		if i := slices.IndexFunc(findings, w.matches); i >= 0 {
			findings = slices.Delete(findings, i, i+1)
		} else {
			problems = append(problems, fmt.Sprintf("missing: want %s %s %s %q", w.rule, w.place, strings.Join(w.words, " "), w.text))
		}
	}
	for _, f := range findings {
		if f.Severity != rule.Info || slices.Contains(named, f.rule) || fx.isLint() && !isScanRule(f.rule) {
			problems = append(problems, fmt.Sprintf("unexpected: %s %s:%d %s %s %s %q", f.rule, f.Path, f.Line, f.Severity, f.Verdict, f.Reach, f.Message))
		}
	}
	return problems
}

func (w want) matches(f found) bool {
	for _, word := range w.words {
		if word != string(f.Severity) && word != string(f.Verdict) && word != string(f.Reach) {
			return false
		}
	}
	return w.rule == f.rule && (w.place == f.Path || w.place == fmt.Sprintf("%s:%d", f.Path, f.Line)) && strings.Contains(f.Message, w.text)
}

func loadFixtures(t *testing.T) (fixtures []*fixture) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		var fx *fixture
		for i := 0; err == nil && i < len(archive.Files); i++ {
			file := archive.Files[i]
			if title, ok := strings.CutPrefix(file.Name, "case "); ok {
				fx = &fixture{name: strings.TrimSuffix(filepath.Base(name), ".txtar") + "/" + title, tree: noticeFS{MapFS: fstest.MapFS{}}}
				fixtures, err = append(fixtures, fx), fx.readDirectives(string(file.Data))
			} else if fx == nil {
				err = fmt.Errorf("%s comes before any case", file.Name)
			} else {
				err = fx.addFile(file.Name, file.Data)
			}
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	return fixtures
}

func (fx *fixture) addFile(name string, data []byte) (err error) {
	name, encoded := strings.CutSuffix(name, " (base64)")
	if encoded {
		data, err = base64.StdEncoding.DecodeString(string(data))
	}
	if fx.tree.MapFS[name] != nil {
		err = cmp.Or(err, fmt.Errorf("%s has two files named %s", fx.name, name))
	}
	fx.tree.MapFS[name] = &fstest.MapFile{Data: data}
	return err
}

func (fx *fixture) readDirectives(text string) error {
	for line := range strings.Lines(text) {
		head, quoted, _ := strings.Cut(strings.TrimSpace(line), ` "`)
		switch words := strings.Fields(head); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "want" && len(words) >= 3:
			fx.wants = append(fx.wants, want{words[1], words[2], strings.TrimSuffix(quoted, `"`), words[3:]})
		case words[0] == "quiet":
			fx.quiet = append(fx.quiet, words[1:]...)
		case words[0] == "options":
			fx.options = strings.TrimPrefix(line, "options")
		case words[0] == "trust":
			fx.trusted = append(fx.trusted, words[1:]...)
		case words[0] == "signature" && len(words) >= 2:
			s := rule.Signature{Invalid: words[1] == "invalid", Path: ".", Place: "skill.oms.sig"}
			if len(words) == 4 {
				*map[string]*[]string{"changed": &s.Changed, "missing": &s.Missing, "added": &s.Added, "left-out": &s.LeftOut}[words[2]] = words[3:]
			}
			fx.signed = append(fx.signed, s)
		case words[0] == "link" && len(words) == 3:
			fx.tree.MapFS[words[1]] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(words[2])}
		case words[0] == "notice" && len(words) >= 3:
			fx.tree.notices = append(fx.tree.notices, fact.Notice{Kind: words[1], Path: words[2], Detail: strings.Join(words[3:], " ")})
		default:
			return fmt.Errorf("%s: cannot read %q", fx.name, line)
		}
	}
	return nil
}
