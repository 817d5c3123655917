package rule_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
	"github.com/skillvet/skillvet/vet/internal/rule"
)

// The cases in testdata/lint-*.txtar are checked as a project, and must name every lint's
// finding, info too. Their files under ~/ are the home folder. In a file, «N×TEXT» stands
// for TEXT that many times, with \n for a line break and # for the count so far.
func (fx fixture) isLint() bool { return strings.HasPrefix(fx.name, "lint-") }

var repetition = regexp.MustCompile(`«(\d+)×([^»]*)»`)

func (fx fixture) check(t *testing.T) (*fact.Package, []rule.Rule, error) {
	opts := project.Options{Name: "project", OS: "linux"}
	if err := json.Unmarshal([]byte(cmp.Or(fx.options, "{}")), &opts); err != nil {
		return nil, nil, err
	}
	tree, home := fstest.MapFS{}, fstest.MapFS{}
	for name, file := range fx.tree.MapFS {
		expanded := *file
		expanded.Data = repetition.ReplaceAllFunc(file.Data, func(match []byte) (text []byte) {
			parts := repetition.FindStringSubmatch(string(match))
			n, _ := strconv.Atoi(parts[1])
			for i := range n {
				text = append(text, strings.NewReplacer(`\n`, "\n", "#", strconv.Itoa(i)).Replace(parts[2])...)
			}
			return text
		})
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			home[rest], opts.Home = &expanded, home
		} else {
			tree[name] = &expanded
		}
	}
	p, err := project.Read(t.Context(), lockedFS{tree}, opts)
	if err != nil {
		return nil, nil, err
	}
	return p.Package, rule.ForProject(p), nil
}

// A lockedFS refuses the files whose names say so.
type lockedFS struct{ fstest.MapFS }

func (l lockedFS) Open(name string) (fs.File, error) {
	switch {
	case strings.Contains(name, "forbidden"):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	case strings.Contains(name, "failing"):
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	return l.MapFS.Open(name)
}

func isScanRule(id string) bool {
	return slices.ContainsFunc(rule.Security(), func(r rule.Rule) bool { return r.ID == id })
}

func TestAliasesAreUnambiguous(t *testing.T) {
	taken := map[string]bool{}
	for _, r := range rule.Catalogue() {
		for _, name := range append(r.Aliases, r.ID) {
			if got := rule.Canonical(name); taken[name] || got != r.ID {
				t.Errorf("%s is listed twice, or means %s and not %s", name, got, r.ID)
			}
			taken[name] = true
		}
	}
	for name := range strings.FieldsSeq(`hook.missing-script mcp.no-launch agent.invalid-name mcp.hardcoded-secret curl-pipe-shell
		wget-pipe-shell rm-rf sudo chmod-777 openai-key github-token aws-access-key private-key read-error context-too-large
		context-large dead-path high-duplication duplication contradiction no-agents-md no-config`) {
		if !taken[name] {
			t.Errorf("%s is no alias", name)
		}
	}
}

func TestEveryClientHasACleanCase(t *testing.T) {
	fixtures := loadFixtures(t)
	for _, c := range client.Profiles() {
		if !slices.ContainsFunc(fixtures, func(fx *fixture) bool { return fx.name == "lint-clients/"+c.ID && len(fx.wants) == 0 }) {
			t.Errorf("lint-clients.txtar has no clean case %s", c.ID)
		}
	}
}
