package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// forms returns the same members as every kind of source.
func forms(t *testing.T, members func(prefix string) []member) map[string]string {
	repo := newRepo(t, members("")...)
	return map[string]string{
		"folder":       writeTree(t, filepath.Join(t.TempDir(), "demo"), members("")...),
		"flat zip":     save(t, "demo.zip", zipOf(t, members("")...)),
		"wrapped zip":  save(t, "other.skill", zipOf(t, members("demo/")...)),
		"mcpb":         save(t, "demo.mcpb", zipOf(t, members("")...)),
		"tar":          save(t, "demo.tar", tarOf(t, members("./")...)),
		"tar.gz":       save(t, "other.tgz", gzipOf(t, tarOf(t, members("./demo/")...))),
		"padded gzip":  save(t, "demo.tar.gz", append(gzipOf(t, tarOf(t, members("")...)), make([]byte, 900)...)),
		"wrong suffix": save(t, "demo.zip", gzipOf(t, tarOf(t, members("")...))),
		"no suffix":    save(t, "download", zipOf(t, members("demo/")...)),
		"gzipped zip":  save(t, "x.gz", gzipOf(t, zipOf(t, members("demo/")...))),
		"git archive":  save(t, "x.tar", []byte(git(t, repo, "archive", "--prefix=demo/", "HEAD"))),
		"git":          "file://" + repo,
		"http":         serveFiles(t, map[string][]byte{"/demo.zip": zipOf(t, members("")...)}) + "/demo.zip",
	}
}

func TestEveryFormLooksAlike(t *testing.T) {
	isolateUser(t)
	for name, source := range forms(t, demo) {
		t.Run(name, func(t *testing.T) {
			src := mustOpen(t, source)
			expect(t, src, demoTree())
			if src.Name != "demo" {
				t.Errorf("Name = %q, want demo", src.Name)
			}
		})
	}
}

func TestEveryFormIsAValidFS(t *testing.T) {
	isolateUser(t)
	withoutLink := func(prefix string) []member { return demo(prefix)[:4] }
	for name, source := range forms(t, withoutLink) {
		t.Run(name, func(t *testing.T) {
			check(t, fstest.TestFS(mustOpen(t, source), "SKILL.md", "scripts/run.sh"))
		})
	}
}

func TestLinksAreNeverFollowed(t *testing.T) {
	isolateUser(t)
	outside := writeTree(t, t.TempDir(), file("secret", "outside"))
	members := func(prefix string) []member {
		return append(demo(prefix), link(prefix+"out", outside), link(prefix+"in", "scripts"))
	}
	for name, source := range forms(t, members) {
		t.Run(name, func(t *testing.T) {
			src := mustOpen(t, source)
			for _, name := range []string{"latest", "out", "out/secret", "in/run.sh"} {
				if data, err := src.ReadFile(name); !errors.Is(err, errLink) {
					t.Errorf("ReadFile(%q) = %q, %v", name, data, err)
				}
			}
			if entries, err := src.ReadDir("in"); !errors.Is(err, errLink) {
				t.Errorf("ReadDir(in) = %v, %v", entries, err)
			}
			if _, err := src.Open("../demo/SKILL.md"); !errors.Is(err, fs.ErrInvalid) {
				t.Errorf("Open with ..: %v", err)
			}
			if _, err := src.Lstat("missing"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("Lstat(missing): %v", err)
			}
		})
	}
}

func TestFileThatChangesAfterItIsListed(t *testing.T) {
	isolateUser(t)
	dir := writeTree(t, t.TempDir(), file("a", "old"), file("b", "old"), file("c", "new"), file("d", "linked"))
	src := mustOpen(t, dir)
	_, err := src.ReadDir(".")
	check(t, err)
	check(t, os.Rename(filepath.Join(dir, "c"), filepath.Join(dir, "a")))
	check(t, os.Remove(filepath.Join(dir, "b")))
	check(t, os.Symlink("d", filepath.Join(dir, "b")))
	if data, err := src.ReadFile("a"); err != nil || string(data) != "new" {
		t.Errorf("the replaced file reads %q, %v", data, err)
	}
	if data, err := src.ReadFile("b"); !errors.Is(err, errLink) {
		t.Errorf("the new link reads %q, %v", data, err)
	}
}

func TestSingleFileKeepsItsRole(t *testing.T) {
	isolateUser(t)
	for name, want := range map[string]string{
		"skills/demo/SKILL.md":          "SKILL.md",
		".claude/skills/demo/SKILL.md":  "SKILL.md",
		"plugin/agents/review.md":       "agents/review.md",
		"p/.claude/commands/git/pr.md":  ".claude/commands/git/pr.md",
		"p/.cursor/rules/style.mdc":     ".cursor/rules/style.mdc",
		"p/.claude/settings.json":       ".claude/settings.json",
		"p/.kiro/settings/mcp.json":     ".kiro/settings/mcp.json",
		"agents/project/CLAUDE.md":      "CLAUDE.md",
		"agents/a/b/c/notes.md":         "notes.md",
		"p/.git/hooks/pre-commit":       "hooks/pre-commit",
		"p/.claude-plugin/plugin.json":  ".claude-plugin/plugin.json",
		"a/b/c/text-saved-as-one.skill": "SKILL.md",
	} {
		src := mustOpen(t, save(t, name, []byte(skillText)))
		expect(t, src, map[string]string{want: skillText})
		origin := Origin{Kind: "file", Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(skillText)))}
		if src.Origin != origin || src.Name != filepath.Base(name) {
			t.Errorf("%s: Name %q, Origin %+v", name, src.Name, src.Origin)
		}
	}
}

func TestLocalSpellings(t *testing.T) {
	isolateUser(t)
	dir := writeTree(t, t.TempDir(), append(demo("owner/repo/"), link("installed", "owner/repo"))...)
	t.Chdir(dir)
	for _, source := range []string{"owner/repo", "./owner/repo/", "installed", "file://" + dir + "/owner/repo"} {
		src := mustOpen(t, source)
		expect(t, src, demoTree())
		if src.Origin != (Origin{Kind: "dir"}) {
			t.Errorf("%s: Origin = %+v", source, src.Origin)
		}
	}
}

func TestLoneSkillFileSaysWhatItSkips(t *testing.T) {
	isolateUser(t)
	var heard string
	dir := writeTree(t, t.TempDir(), demo("")...)
	src, err := Open(t.Context(), filepath.Join(dir, "SKILL.md"), Options{Notify: func(m string) { heard += m }})
	check(t, err)
	check(t, src.Close())
	if !strings.Contains(heard, "name its folder") {
		t.Errorf("heard %q", heard)
	}
}

func TestFolderNeedsNoTempDir(t *testing.T) {
	dir := writeTree(t, t.TempDir(), demo("")...)
	archive := save(t, "demo.zip", zipOf(t, demo("")...))
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	expect(t, mustOpen(t, dir), demoTree())
	mustFail(t, archive, Limits{}, "cannot write to the temporary folder")
}

func TestBadLocalInput(t *testing.T) {
	isolateUser(t)
	dir := writeTree(t, t.TempDir(), file("empty.md", ""), link("dangling", "nowhere"))
	check(t, os.Mkdir(filepath.Join(dir, "void"), 0o755))
	git(t, dir, "init", "--bare", "bare.git")
	t.Chdir(dir)
	for source, want := range map[string]string{
		"":             "no source",
		"missing":      "no such file or folder: missing",
		"./owner/repo": "no such file or folder",
		"dangling":     "no such file or folder",
		"void":         "the folder void is empty",
		"empty.md":     "empty.md is empty",
		"bare.git":     "bare git repository",
		os.DevNull:     "not a regular file",
	} {
		if _, hint := mustFail(t, source, Limits{}, want); hint == "" {
			t.Errorf("%q: no hint", source)
		}
	}
	mustFail(t, ".", Limits{Files: -1}, "negative")
	if _, err := Open(t.Context(), "missing", Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Open(ctx, ".", Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("%v is not context.Canceled", err)
	}
}

func TestClose(t *testing.T) {
	isolateUser(t)
	for _, source := range []string{writeTree(t, t.TempDir(), demo("")...), save(t, "demo.zip", zipOf(t, demo("")...))} {
		src := mustOpen(t, source)
		check(t, src.Close())
		check(t, src.Close())
		if _, err := src.ReadFile("SKILL.md"); err == nil {
			t.Errorf("%s can be read after Close", source)
		}
	}
}

func BenchmarkFolder(b *testing.B) {
	dir := writeTree(b, b.TempDir(), demo("")...)
	for b.Loop() {
		src, err := Open(b.Context(), dir, Options{})
		check(b, err)
		contents(b, src)
		check(b, src.Close())
	}
}

func BenchmarkZip(b *testing.B) {
	var members []member
	for i := range 1000 {
		members = append(members, file(fmt.Sprintf("demo/%d/%d.md", i%20, i), strings.Repeat(skillText, 100)))
	}
	name := save(b, "demo.zip", zipOf(b, members...))
	for b.Loop() {
		src, err := Open(b.Context(), name, Options{})
		check(b, err)
		check(b, src.Close())
	}
}
