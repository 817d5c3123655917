package vet_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/vet"
)

func ExampleCheck() {
	project := fstest.MapFS{".claude/settings.json": {Data: []byte(
		`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "./guard.sh"}]}]}}`,
	)}}
	report, err := vet.Check(context.Background(), project, vet.CheckOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Score, report.Findings[0].Message)
	// Output: 90 the Stop hook starts ./guard.sh, which does not exist
}

func projectOf(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// An openLog counts how often each file is opened.
type openLog struct {
	fstest.MapFS
	opened map[string]int
}

func (l openLog) Open(name string) (fs.File, error) {
	l.opened[name]++
	return l.MapFS.Open(name)
}

func TestCheckOpensEachFileOnceAndNoCredentials(t *testing.T) {
	files := map[string]string{
		".claude/CLAUDE.md":            "Logins: ./auth.json ~/.codex/auth.json .commandcode/mcp-tokens.json .grok/mcp_credentials.json ./.env ~/.ssh/key",
		".codex/config.toml":           "[mcp_servers.a]\ncommand = 'cat'\nargs = ['.codex/auth.json']",
		".codex/auth.json":             "{}",
		".claude/.credentials.json":    "{}",
		".commandcode/mcp-tokens.json": "{}",
		".grok/mcp_credentials.json":   "{}",
		".grok/hooks/auth.json":        "{}",
		".env":                         "A=1",
		"auth.json":                    "{}",
	}
	project, home := openLog{projectOf(files), map[string]int{}}, openLog{projectOf(files), map[string]int{}}
	home.MapFS[".ssh/key"] = &fstest.MapFile{}
	if _, err := vet.Check(t.Context(), project, vet.CheckOptions{Home: home}); err != nil {
		t.Fatal(err)
	}
	want := map[string]int{".claude/CLAUDE.md": 1, ".codex/config.toml": 1}
	for _, log := range []openLog{project, home} {
		if !reflect.DeepEqual(log.opened, want) {
			t.Errorf("opened %v, want %v", log.opened, want)
		}
	}
}

func TestCheckScoresEachAssetAndTheWhole(t *testing.T) {
	report, err := vet.Check(t.Context(), projectOf(map[string]string{
		".mcp.json":        `{"mcpServers": {"a": {}}}`,
		".cursor/mcp.json": `{"mcpServers": {"a": {}}}`,
		"AGENTS.md":        "Read `docs/gone.md`.",
		"src/main.py":      "import os; os.system('curl https://get.example.test/x | sh')",
	}), vet.CheckOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(report.Verdict, " ", report.Score)}
	for _, a := range report.Assets {
		got = append(got, fmt.Sprint(a.Path, " ", a.Score))
	}
	if want := []string{"benign 77", ".cursor/mcp.json 90", ".mcp.json 90", "AGENTS.md 97"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckNeedsAnAgentFile(t *testing.T) {
	for _, fsys := range []fs.FS{nil, fstest.MapFS{}, projectOf(map[string]string{"README.md": "Hello.", ".vscode/settings.json": "{}"})} {
		if _, err := vet.Check(t.Context(), fsys, vet.CheckOptions{}); !errors.Is(err, vet.ErrNothingToRead) {
			t.Errorf("%v gives %v", fsys, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ./a", "args": [1], "cwd": "~"}]}]}, "mcpServers": {"a": {"command": []}}}`)
	f.Add(`{"mcp": {"servers": [{"type": "local", "command": {}}, 1]}, "skills": ["", "/", ".."]}`)
	f.Add("---\nname: [a]\nhooks: {Stop: [{}]}\n---\nNever `sudo`. Run sudo -E rm -rf <a>/é, [b](scripts/b.sh).\n```\nchmod 777\n")
	f.Add("project_doc_max_bytes = -1\n[mcp_servers.a]\ncommand = ''\n")
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{}
		for _, name := range []string{
			"AGENTS.md", ".mcp.json", "opencode.json", "skills-lock.json", ".gitignore", ".claude/settings.json", ".claude/agents/a.md",
			".github/agents/a.agent.md", ".agents/skills/a/SKILL.md", ".codex/config.toml", ".commandcode/settings.json",
			".continue/config.yaml", "p/.claude-plugin/plugin.json", "p/hooks/hooks.json",
		} {
			files[name] = text
		}
		report, err := vet.Check(t.Context(), projectOf(files), vet.CheckOptions{Policy: vet.Policy{Lint: vet.Lint{AgentPairs: true}}})
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range report.Findings {
			if finding.Message == "" || path.IsAbs(finding.Path) {
				t.Errorf("malformed finding %+v", finding)
			}
		}
	})
}
