package lock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
)

func TestParseSkills(t *testing.T) {
	const text = "\ufeff" + `{"version":1,"extra":[],"skills":{
		"My Fancy_Skill.v2":{"source":"a/b","sourceType":"github","ref":"v1","computedHash":"AB","COMPUTEDHASH":"cd"},
		"../..":{"sourceType":"local"}}}`
	got, err := ParseSkills([]byte(text))
	if err != nil || len(got) != 2 {
		t.Fatal(got, err)
	}
	want := SkillsEntry{Name: "My Fancy_Skill.v2", Folder: "my-fancy_skill.v2", Hash: "ab", Source: "a/b", SourceType: "github", Ref: "v1"}
	if got[1] != want || got[0].Folder != "unnamed-skill" {
		t.Errorf("got %+v", got)
	}
	other := ErrOtherTool.Error()
	for text, want := range map[string]string{
		`{"version":7,"items":[]}`:                                           `unknown version "7"`,
		`{"skills":{"a":{"computedHash":"x"}}}`:                              `"version" is missing`,
		`{"version":2,"lockfileVersion":1,"skills":{"a":{"sourceType":""}}}`: `unknown version "2"`,
		`{"version":1,"skills":{"a":{"computedHash":1}}}`:                    "computedHash is not a string",
		`{"lockfileVersion":1,"skills":{"a":{"integrity":"sha256-x"}}}`:      other,
		`{"version":"1.0.0","skills":{}}`:                                    other,
		`[]`:                                                                 other,
		"{\n\"version\":1,\n}":                                               "line 3: not valid JSON",
		"{\n<<<<<<< HEAD\n":                                                  "line 2: unresolved merge conflict",
		" \n":                                                                "empty",
	} {
		if _, err := ParseSkills([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func contentsOf(p project) []Content {
	var files []Content
	for name, f := range p.fs() {
		files = append(files, Content{strings.TrimPrefix(name, "./"), f.Data})
	}
	return files
}

func TestMatchSkills(t *testing.T) {
	windows := project{"./SKILL.md": "# Notes\r\n", "./references/a.md": "one\r\ntwo\r\n", "./run.sh": "echo hi\r\n"}
	for _, c := range []struct {
		name         string
		files        project
		want, actual string
		ok           bool
	}{
		{"exact", notes("."), notesHash, notesHash, true},
		{"skipped folders", notes(".").with(project{"a/node_modules/x.js": "x", ".git/HEAD": "x"}), notesHash, notesHash, true},
		{"locked on Windows", notes("."), crlfHash, notesHash, true},
		{"checked out on Windows", windows, notesHash, crlfHash, true},
		{"shell kept as LF", notes("."), "d36275fc77a26a2fea401844248b1e955284c7d9b5aab76474b90a2dad16aa09", notesHash, true},
		{"other hash", notes("."), skillSum, notesHash, false},
		{"no hash", notes("."), "", notesHash, false},
	} {
		if actual, ok := MatchSkills(contentsOf(c.files), c.want); actual != c.actual || ok != c.ok {
			t.Errorf("%s: got %s, %v", c.name, actual, ok)
		}
	}
	for _, change := range []project{{"./SKILL.md": "# Notes\r"}, {"node_modules": "a file"}, {"./run.sh": gone}} {
		if _, ok := MatchSkills(contentsOf(notes(".").with(change)), notesHash); ok {
			t.Errorf("%q matched", change)
		}
	}
}

func TestMatchSkillsInOtherLocales(t *testing.T) {
	const english = "535b571645ee9d5724f87cc690ecb0754debcdebe38f1a5f5899ee963812a4de"
	var files []Content
	for name := range strings.FieldsSeq("SKILL.md _x -x a-b a/b a.b aa ab chart data Zed é 10 9 说明.md 安装.md правила 안내") {
		files = append(files, Content{name, []byte("x")})
	}
	for locale, want := range map[string]string{
		"en": english,
		"zh": "48f56c4fd3dd6695e9ae087b649ccd20be7fd4412da3ef8a1ad08ceed1db2255",
		"ko": "302133bdd2665bb0e895952a587c882d794ce127428e534277e9b39e7ab524bf",
		"ru": "7da1f90cd364459c82ec84d3bb5228c21862694d5bc1d471c273cbf3d6d39519",
		"cs": "88124b863ea889f8c6cfb3372cf47d8809c273c489ff08aac3eff479701e0d56",
		"da": "63cede1184ae2787cf0286f6091e67bbd72335c942fb0ecb1333f74f76902aae",
	} {
		if actual, ok := MatchSkills(files, want); !ok || actual != english {
			t.Errorf("%s: got %s, %v", locale, actual, ok)
		}
	}
}

func TestVerifySkillsLock(t *testing.T) {
	lock := project{"skills-lock.json": skillsJSON("github", "acme/notes", notesHash)}
	base := notes(home).with(lock, project{".claude/skills/notes": "-> ../../" + home})
	run(t, []scenario{
		{name: "untouched", files: base, want: "notes match"},
		{name: "nothing", files: project{"README.md": "x", "src/skills/a/SKILL.md": "x"}},
		{name: "changed", files: base.with(project{home + "/SKILL.md": "x"}), want: "notes drift", note: "may be an untouched install"},
		{name: "SKILL.md deleted", files: base.with(project{home + "/SKILL.md": gone}), want: "notes drift"},
		{name: "second copy changed", files: base.with(notes(".codeium/windsurf/skills/notes"), project{".codeium/windsurf/skills/notes/x": "x"}), want: "notes drift"},
		{name: "plain skills folder", files: lock.with(notes("skills/notes")), want: "notes match"},
		{name: "shelf is a link", files: lock.with(notes("shared/notes"), project{".claude/skills": "-> ../shared"}), want: "notes match"},
		{name: "shelf leads outside", files: base.with(project{".roo/skills": "-> /srv/skills"}), want: "unverifiable error; notes match"},
		{name: "copy leads outside", files: base.with(project{".claude/skills/notes": "-> ../../../notes"}), want: "notes unverifiable error", note: "outside"},
		{name: "link loop", files: base.with(project{".claude/skills/notes": "-> notes"}), want: "notes unverifiable error", note: "more than 40 links"},
		{name: "missing", files: lock, want: "notes missing"},
		{name: "unlocked once", files: base.with(project{".agents/skills/group/new/SKILL.md": "x", ".claude/skills/new": "-> ../../.agents/skills/group/new"}), want: "new unlocked; notes match"},
		{name: "node_modules", files: base.with(project{home + "/node_modules/x.js": "x"}), want: "notes match", note: "notes/node_modules"},
		{name: "added link", files: base.with(project{home + "/key": "-> /etc/hosts"}), want: "notes match", note: "notes/key"},
		{name: "no hash", files: base.with(project{"skills-lock.json": skillsJSON("git", "x", "")}), want: "notes unverifiable", note: "no hash"},
		{name: "bad hash", files: base.with(project{"skills-lock.json": skillsJSON("git", "x", "abc")}), want: "notes unverifiable error"},
		{name: "unknown source type", files: base.with(project{"skills-lock.json": skillsJSON("ftp", "x", notesHash)}), want: "notes match", note: `"ftp"`},
		{name: "unknown version", files: base.with(project{"skills-lock.json": `{"version":9}`}), want: "notes unlocked; unverifiable error", note: `"9"`},
		{
			name:  "nearest lock wins",
			files: base.with(notes("app/"+home), project{"app/skills-lock.json": skillsJSON("git", "x", skillSum)}),
			want:  "notes drift; notes match",
		},
		{name: "a lock reaches down", files: lock.with(notes("app/" + home)), want: "notes match"},
		{name: "a lock does not reach up", files: notes(home).with(project{"app/skills-lock.json": lock["skills-lock.json"]}), want: "notes unlocked; notes missing"},
		{name: "shallow", files: base.with(project{"app/skills-lock.json": "{"}), opts: Options{Shallow: true}, want: "notes match"},
		{name: "a skill's own lock has no say", files: base.with(project{home + "/skills-lock.json": `{"version":1,"skills":{}}`}), want: "notes drift"},
	})
}

func opens(p project) Options {
	return Options{OpenSource: func(context.Context, string, SkillsEntry) (fs.FS, error) { return p.fs(), nil }}
}

func TestVerifyAgainstSource(t *testing.T) {
	const richHash = "28d6d74c366fbe95560312a0fb96c9f8aa4c8105eafbbc8ea31f2ecb015304c0"
	rich := func(dir string) project {
		return notes(dir).with(project{dir + "/metadata.json": "{}\n", dir + "/_a.md": "a\n", dir + "/_b.md": "b\n", dir + "/.env.example": "X=\n"})
	}
	installed := rich(home).with(project{home + "/metadata.json": gone, "skills-lock.json": skillsJSON("git", "https://git.test/r", richHash)})
	repo := rich("pack/renamed").with(project{"pack/other/SKILL.md": "other"})
	linked := notes("src").with(notes(home), project{
		"skills-lock.json": skillsJSON("local", "./src", notesHash),
		"src/alias.md":     "-> references/a.md", "src/more": "-> references", "src/broken": "-> nowhere",
		home + "/alias.md": "one\ntwo\n", home + "/more/a.md": "one\ntwo\n",
	})
	failing := Options{OpenSource: func(context.Context, string, SkillsEntry) (fs.FS, error) { return nil, errors.New("no route") }}
	run(t, []scenario{
		{name: "offline", files: installed, want: "notes drift", note: "metadata.json"},
		{name: "fetched", files: installed, opts: opens(repo), want: "notes match", note: "left out by the installer"},
		{name: "fetch fails", files: installed, opts: failing, want: "notes drift", note: "no route"},
		{name: "underscores dropped", files: installed.with(project{home + "/_a.md": gone, home + "/_b.md": gone}), opts: opens(repo), want: "notes match"},
		{name: "dot-files dropped", files: installed.with(project{home + "/.env.example": gone}), opts: opens(repo), want: "notes match"},
		{name: "no release drops just one", files: installed.with(project{home + "/_a.md": gone}), opts: opens(repo), want: "notes drift -_a.md"},
		{
			name:  "files are named",
			files: installed.with(project{home + "/SKILL.md": "x", home + "/new.sh": "x", home + "/run.sh": gone}),
			opts:  opens(repo), want: "notes drift ~SKILL.md +new.sh -run.sh",
		},
		{
			name:  "the source changed in the same way",
			files: installed.with(project{home + "/SKILL.md": "x"}),
			opts:  opens(repo.with(project{"pack/renamed/SKILL.md": "x"})), want: "notes drift", note: "no longer gives",
		},
		{name: "copied links", files: linked, want: "notes match"},
		{name: "copied link changed", files: linked.with(project{home + "/more/a.md": "x"}), want: "notes drift ~more/a.md"},
		{name: "link beyond the hash", files: linked.with(project{"src/x": "-> ../x", "x": "x", home + "/x": "x"}), want: "notes match", note: "hash does not reach"},
		{name: "link out of the source", files: linked.with(project{"src/x": "-> /etc/hosts"}), want: "notes drift", note: "outside"},
		{name: "link loop", files: linked.with(project{"src/self": "-> ."}), want: "notes drift", note: "loop"},
	})
}

func TestVerifyGlobalLock(t *testing.T) {
	lock := func(skillPath, hash string) project {
		return project{globalLock: fmt.Sprintf(`{"version":3,"skills":{"notes":{"sourceType":"github","skillPath":%q,"skillFolderHash":%q}}}`, skillPath, hash)}
	}
	const tree, nested = "a2397a879c153b032956ea445969420d7f538b5c", "s/notes/SKILL.md"
	base := notes(home).with(lock(nested, tree))
	gh := notes(home).with(lock(nested, "60deaa12a2be90bf3caaf70c30a60880022044fb"))
	upstream := opens(notes("s/notes").with(project{"s/notes/SKILL.md": "---\nname: notes\ndescription: \"Takes notes\"\n---\n\n# Notes\n"}))
	stamped := func(extra string) project {
		return gh.with(project{home + "/SKILL.md": "---\ndescription: Takes notes\nmetadata:\n    github-ref: main\n" + extra + "name: notes\n---\n# Notes\n"})
	}
	run(t, []scenario{
		{name: "content hash", files: notes(home).with(lock(nested, notesHash)), want: "notes match"},
		{name: "tree id", files: base, want: "notes match"},
		{
			name:  "tree id with a link and git's order",
			files: notes(home).with(lock(nested, "211579d961c7132c7bf64e919966b2d6ff43eafa"), project{home + "/references.md": "r\n", home + "/alias.md": "-> SKILL.md"}),
			want:  "notes match",
		},
		{name: "tree id covers node_modules", files: base.with(project{home + "/node_modules/x": "x"}), want: "notes drift"},
		{name: "CRLF", files: base.with(project{home + "/SKILL.md": "# Notes\r\n"}), want: "notes match", note: "line endings"},
		{name: "mode lost", files: base.with(project{home + "/run.sh": "echo hi\n"}), want: "notes drift"},
		{name: "mode lost, fetched", files: base.with(project{home + "/run.sh": "echo hi\n"}), opts: opens(notes("s/notes")), want: "notes match"},
		{name: "root skill", files: notes(home).with(lock("SKILL.md", strings.Repeat("1", 40))), want: "notes unverifiable", note: "commit"},
		{name: "kept elsewhere", files: notes(home), opts: Options{GlobalLock: []byte(base[globalLock])}, want: "notes match"},
		{name: "gh, offline", files: stamped(""), want: "notes drift", note: "gh skill"},
		{name: "gh, fetched", files: stamped(""), opts: upstream, want: "notes match"},
		{name: "gh, key added", files: stamped("allowed-tools: Bash\n"), opts: upstream, want: "notes drift ~SKILL.md"},
		{name: "gh, comment added", files: stamped("# more words\n"), opts: upstream, want: "notes drift ~SKILL.md"},
	})
}

func BenchmarkMatchSkills(b *testing.B) {
	files := contentsOf(notes("."))
	for name, want := range map[string]string{"match": notesHash, "drift": skillSum} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				MatchSkills(files, want)
			}
		})
	}
}
