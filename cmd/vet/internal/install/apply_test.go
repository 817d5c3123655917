//go:build unix

package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/lock"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Project {
	t.Helper()
	p, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { p.Close() })
	return p
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

// version returns the change that installs one version of a skill over whatever the lock has.
func version(t *testing.T, p *Project, name, text string, shelves ...string) Change {
	t.Helper()
	tree, err := Freeze(t.Context(), fstest.MapFS{
		"doc.md": {Data: []byte(text)}, "bin/" + text: {Data: []byte(text), Mode: 0o755}, "alias": link("doc.md"),
	}, ".")
	must(t, err)
	e := &lock.Entry{Name: name, Kind: "skill", Path: SharedShelf + "/" + name, Files: tree.Files}
	for _, shelf := range shelves {
		e.Placements = append(e.Placements, shelf+"/"+name)
	}
	current, err := p.Lock(t.Context())
	must(t, err)
	return Change{Old: Owner(current, e.Path), New: e, Tree: tree}
}

func apply(t *testing.T, p *Project, opts Options, changes ...Change) error {
	_, err := p.Apply(t.Context(), changes, opts)
	return err
}

// exact lists everything in a folder, links as links.
func exact(t *testing.T, dir string) map[string]string {
	state := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target, _ := os.Readlink(filepath.Join(dir, name))
		if state[name] = d.Type().String() + target; d.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(dir, name))
			state[name] = string(data)
			return err
		}
		return nil
	}))
	return state
}

// seen lists the files that an agent finds, following every link.
func seen(dir string) map[string]string {
	state := map[string]string{}
	var visit func(name string)
	visit = func(name string) {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			state[name] = string(data)
		}
		entries, _ := os.ReadDir(filepath.Join(dir, name))
		for _, e := range entries {
			if e.Name() != workDir {
				visit(filepath.Join(name, e.Name()))
			}
		}
	}
	visit(".")
	return state
}

func prepare(t *testing.T, scenario string) string {
	dir := t.TempDir()
	if p := open(t, dir); scenario != "install" {
		must(t, apply(t, p, Options{}, version(t, p, "notes", "one", ".claude/skills")))
		must(t, apply(t, p, Options{Copy: true}, version(t, p, "notes", "one", ".claude/skills", ".roo/skills")))
	}
	return dir
}

func act(t *testing.T, p *Project, scenario string) error {
	c := version(t, p, "notes", "two", ".claude/skills", ".roo/skills", ".kiro/skills")
	if scenario == "remove" {
		c = Change{Old: c.Old}
	}
	return apply(t, p, Options{}, c)
}

// TestVictim is the process that TestKillAtEveryStep kills.
func TestVictim(t *testing.T) {
	args := strings.SplitN(os.Getenv("VICTIM"), " ", 4)
	if len(args) < 4 {
		t.Skip("only runs as a child")
	}
	p := open(t, args[3])
	left, _ := strconv.Atoi(args[2])
	p.noSwap, p.beforeStep = args[1] == "true", func() error {
		if left--; left < 0 {
			must(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			select {}
		}
		return nil
	}
	must(t, act(t, p, args[0]))
}

func TestKillAtEveryStep(t *testing.T) {
	for _, scenario := range []string{"install", "update", "remove"} {
		for _, noSwap := range []bool{false, true} {
			t.Run(fmt.Sprint(scenario, "/noSwap=", noSwap), func(t *testing.T) {
				t.Parallel()
				before, after := prepare(t, scenario), prepare(t, scenario)
				must(t, act(t, open(t, after), scenario))
				probe := open(t, t.TempDir())
				must(t, probe.root.Mkdir(workDir, 0o700))
				instant := !noSwap && probe.canSwap()

				outcomes := map[string]int{}
				for step := 0; ; step++ {
					dir := prepare(t, scenario)
					child := exec.Command(os.Args[0], "-test.run=^TestVictim$")
					child.Env = append(os.Environ(), fmt.Sprint("VICTIM=", scenario, " ", noSwap, " ", step, " ", dir))
					out, err := child.CombinedOutput()
					if err == nil {
						break
					} else if child.ProcessState.Exited() {
						t.Fatalf("step %d: %s", step, out)
					}
					atOnce := seen(dir)
					_, err = open(t, dir).Lock(t.Context())
					must(t, err)
					want := before
					if !maps.Equal(exact(t, dir), exact(t, before)) {
						want = after
					}
					if outcomes[want]++; !maps.Equal(exact(t, dir), exact(t, want)) {
						t.Fatalf("step %d: the next run left a mix: %v", step, exact(t, dir))
					}
					if instant && !maps.Equal(atOnce, seen(want)) {
						t.Fatalf("step %d: an agent saw a mix: %v", step, atOnce)
					}
				}
				if outcomes[before] < 3 || outcomes[after] < 3 {
					t.Errorf("%d kills left the old state and %d the new", outcomes[before], outcomes[after])
				}
				t.Logf("%d kills, instant=%v", outcomes[before]+outcomes[after], instant)
			})
		}
	}
}

func TestFailureAtEveryStep(t *testing.T) {
	for _, scenario := range []string{"install", "update"} {
		for step := 0; ; step++ {
			dir := prepare(t, scenario)
			p, before, n := open(t, dir), exact(t, dir), 0
			p.beforeStep = func() error {
				if n++; n == step+1 {
					return syscall.ENOSPC
				}
				return nil
			}
			err := act(t, p, scenario)
			if !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("%s, step %d: got %v", scenario, step, err)
			}
			if strings.Contains(err.Error(), "the change was made") {
				break
			}
			if !maps.Equal(exact(t, dir), before) {
				t.Fatalf("%s, step %d: left %v", scenario, step, exact(t, dir))
			}
		}
	}
}

func TestRunsAtOnceLoseNoEntry(t *testing.T) {
	dir := t.TempDir()
	var runs []func()
	for i := range 8 {
		p := open(t, dir)
		c := version(t, p, "skill"+strconv.Itoa(i%6), "one", "."+strconv.Itoa(i)+"/skills")
		runs = append(runs, func() {
			if err := apply(t, p, Options{}, c); err != nil {
				t.Error(err)
			}
		})
	}
	p := open(t, dir)
	stale := version(t, p, "skill0", "two")
	var running sync.WaitGroup
	for _, run := range runs {
		running.Go(run)
	}
	running.Wait()
	l, err := p.Lock(t.Context())
	must(t, err)
	if len(l.Entries) != 6 || len(l.Entries[0].Placements) != 2 {
		t.Errorf("got %+v", l.Entries)
	}
	if err := apply(t, p, Options{Force: true}, stale); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a change judged against a stale lock gave %v", err)
	}
}

func TestWritesOnlyToShelves(t *testing.T) {
	for _, c := range []struct{ place, link, target string }{
		{place: "src/notes"},
		{place: ".github/workflows"},
		{place: ".claude/skills/.hidden"},
		{place: ".vet-install/skills/notes"},
		{".claude/skills/notes", ".claude", "../outside"},
		{".claude/skills/notes", ".claude", "OUTSIDE"},
		{".claude/skills/notes", ".claude/skills", "../.git/hooks"},
		{".claude/skills/notes", ".claude/skills", "../.github/workflows"},
		{".claude/skills/notes", ".claude", ".git"},
		{".agents/skills/other", "vet.lock", "../outside/file"},
	} {
		top := t.TempDir()
		dir := filepath.Join(top, "project")
		must(t, errors.Join(os.MkdirAll(dir+"/.git/hooks", 0o700), os.Mkdir(top+"/outside", 0o700)))
		p := open(t, dir)
		change := version(t, p, "notes", "one")
		if change.New.Placements = []string{c.place}; c.link != "" {
			name := filepath.Join(dir, c.link)
			must(t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.Symlink(strings.Replace(c.target, "OUTSIDE", top+"/outside", 1), name)))
		}
		before := exact(t, top)
		if err := apply(t, p, Options{Force: true}, change); err == nil || !maps.Equal(exact(t, top), before) {
			t.Errorf("%+v: got %v and %v", c, err, exact(t, top))
		}
	}
}

func TestShelfThatLinksToAnother(t *testing.T) {
	dir := t.TempDir()
	must(t, errors.Join(os.Mkdir(dir+"/.claude", 0o700), os.Symlink("../.agents/skills", dir+"/.claude/skills")))
	p := open(t, dir)
	must(t, apply(t, p, Options{}, version(t, p, "notes", "one", ".claude/skills")))
	if results, err := lock.Verify(t.Context(), p.FS(), lock.Options{}); err != nil || len(results) != 1 || results[0].Status != lock.Match {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestClonedJournalHasNoPower(t *testing.T) {
	for _, paths := range []string{`".git/hooks/pre-commit"`, `"hooks/pre-commit"`, `"../outside"`, `"mine"`, `"later", "later/pre-commit"`} {
		dir := filepath.Join(t.TempDir(), "project")
		must(t, os.CopyFS(dir, fstest.MapFS{
			".git/hooks/sample": {}, "mine": {Data: []byte("mine")}, "hooks": link(".git/hooks"),
			journalFile:   {Data: []byte(`{"version": 1, "paths": [` + paths + `], "made": ["mine"]}`)},
			oldDir + "/0": link(".git/hooks"), oldDir + "/1": {Data: []byte("theirs")}, newDir + "/0": {},
		}))
		_, _ = open(t, dir).Lock(t.Context()) // It may refuse or tidy up.
		state := exact(t, filepath.Dir(dir))
		if state["project/.git/hooks/pre-commit"] != "" || state["outside"] != "" || state["project/mine"] != "mine" {
			t.Errorf("%s: got %v", paths, state)
		}
	}
}

func TestInstallsWhatWasReadAlthoughTheSourceChanges(t *testing.T) {
	source, dir := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(source+"/doc.md", []byte("vetted"), 0o600))
	tree, err := Freeze(t.Context(), os.DirFS(source), ".")
	must(t, err)
	must(t, errors.Join(os.WriteFile(source+"/doc.md", []byte("swapped"), 0o600), os.WriteFile(source+"/more", nil, 0o600)))
	scanned, err := fs.ReadFile(tree.FS(), "doc.md")
	must(t, err)
	e := &lock.Entry{Name: "n", Kind: "skill", Path: SharedShelf + "/n", Files: tree.Files}
	must(t, apply(t, open(t, dir), Options{}, Change{New: e, Tree: tree}))
	if got := seen(filepath.Join(dir, e.Path)); string(scanned) != "vetted" || !maps.Equal(got, map[string]string{"doc.md": "vetted"}) {
		t.Errorf("scanned %q, installed %v", scanned, got)
	}
}

func TestFreezeLeavesNoLinkOutOfTheSkill(t *testing.T) {
	for target, want := range map[string]string{
		"doc.md": "link", "here/doc.md": "link", "absent": "link",
		"../shared/file": "file", "../shared": "file", "../skill/doc.md": "file", "here/../shared/file": "file",
		"/etc/hosts": "error", "../../x": "error", "../absent": "error", "HERE/../../.env": "error",
		"../.git/config": "error", "..": "error", "it": "error",
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, fstest.MapFS{
			"skill/doc.md": {}, "skill/here": link("."), "skill/it": link(target), "shared/file": {}, ".git/config": {},
		}))
		got := "error"
		if tree, err := Freeze(t.Context(), os.DirFS(dir), "skill"); err == nil {
			if got = "file"; tree.Files[2].Link != "" {
				got = "link"
			}
		}
		if got != want {
			t.Errorf("a link to %s gave a %s, want a %s", target, got, want)
		}
	}
}

func TestCommandsNeverFetchAgain(t *testing.T) {
	for source, want := range map[string]string{
		`"./"`:                                "claude plugin marketplace add '/a b' && claude plugin install p@m",
		`{"source": "github", "repo": "o/r"}`: "claude --plugin-dir '/a b'",
	} {
		tree, err := Freeze(t.Context(), fstest.MapFS{
			".claude-plugin/plugin.json":      {},
			".claude-plugin/marketplace.json": {Data: []byte(`{"name": "m", "plugins": [{"name": "p", "source": ` + source + `}]}`)},
		}, ".")
		must(t, err)
		if got := Commands(tree, "/a b"); got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
