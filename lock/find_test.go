package lock_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/lock"
)

func TestFind(t *testing.T) {
	for want, fsys := range map[string]fstest.MapFS{
		"skill .agents/skills/a [.claude/skills/a];skill skills/b [];plugin tools/p [];": {
			".agents/skills/a/SKILL.md": {}, ".claude/skills/a": {Data: []byte("../../.agents/skills/a"), Mode: fs.ModeSymlink},
			"skills/b/SKILL.md": {}, "src/c/SKILL.md": {}, "tools/p/.claude-plugin/plugin.json": {}, "tools/p/.claude/skills/d/SKILL.md": {},
			"sub/vet.lock": {}, "sub/.agents/skills/e/SKILL.md": {}, "node_modules/x/gemini-extension.json": {},
		},
		"plugin . [];": {".codex-plugin/plugin.json": {}, "skills/a/SKILL.md": {}},
		"skill . [];":  {"SKILL.md": {}},
		"error":        {".claude/skills/a": {Data: []byte("/elsewhere"), Mode: fs.ModeSymlink}},
	} {
		got := ""
		entries, err := lock.Find(t.Context(), fsys, lock.Options{})
		for _, e := range entries {
			got += fmt.Sprintf("%s %s %v;", e.Kind, e.Path, e.Placements)
		}
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}
