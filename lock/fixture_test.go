package lock

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// Expected hashes were computed with Node.js (localeCompare, ICU 78) and git, not with this package.
const (
	notesHash = "76d203cc447b209c2f2c2c10c3c9c261652f2905937d33a9bbf8425acfb74f25"
	crlfHash  = "7b4ad8c35a5642901dc291a51fcae6520e49dec8430833c9aa1fbbde2097ed53"
	skillSum  = "365d0b84ae63c2afc293dedd2b00bdf0dc8d6ef70c9297d90f9e5682ab0d72ee"
	refSum    = "c3f9c8c283a2b1f2f1896f27a01cbe3cddc0c9d93f752e4639035a0f5b36f6e8"
	runSum    = "ab08508fdf5ca4da5c4995987bc41c56c048aaa5eeb046417ae4049b7d40286e"

	home = ".agents/skills/notes"
)

// A project maps paths to content. "-> x" is a link, "+x " marks an executable, and gone is no file.
type project map[string]string

const gone = "\x00gone"

func notes(dir string) project {
	return project{dir + "/SKILL.md": "# Notes\n", dir + "/references/a.md": "one\ntwo\n", dir + "/run.sh": "+x echo hi\n"}
}

func (p project) with(more ...project) project {
	out := maps.Clone(p)
	for _, m := range more {
		maps.Copy(out, m)
	}
	return out
}

func (p project) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range p {
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		} else if script, ok := strings.CutPrefix(text, "+x "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(script), Mode: 0o755}
		} else if text == "|" {
			fsys[name] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
		} else if text != gone {
			fsys[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o644}
		}
	}
	return fsys
}

func skillsJSON(sourceType, source, hash string) string {
	return fmt.Sprintf(`{"version":1,"skills":{"notes":{"source":%q,"sourceType":%q,"computedHash":%q}}}`, source, sourceType, hash)
}

// A scenario expects a line for each result: its name, its status, the files changed (~), added (+)
// and removed (-), less the prefix home, and "error" if Err is set.
type scenario struct {
	name  string
	files project
	opts  Options
	want  string
	note  string
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			results, err := Verify(t.Context(), s.files.fs(), s.opts)
			if err != nil {
				t.Fatal(err)
			}
			var lines, said []string
			for _, r := range results {
				words := []string{r.Name, string(r.Status)}
				for i, list := range [][]string{r.Changed, r.Added, r.Removed} {
					for _, name := range list {
						words = append(words, "~+-"[i:i+1]+strings.TrimPrefix(name, home+"/"))
					}
				}
				if r.Err != nil {
					words = append(words, "error")
				}
				lines, said = append(lines, strings.TrimSpace(strings.Join(words, " "))), append(said, r.Notes...)
			}
			if got := strings.Join(lines, "; "); got != s.want {
				t.Errorf("got  %s\nwant %s\nnotes %q", got, s.want, said)
			}
			if s.note != "" && !slices.ContainsFunc(said, func(n string) bool { return strings.Contains(n, s.note) }) {
				t.Errorf("no note says %q: %q", s.note, said)
			}
		})
	}
}
