package lock

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

const (
	notesDigest = "sha256:ac2f15c3ed38231ac345dce5e1c097350b979b126b3aebf6415b87ebbc709ee9"
	notesLock   = `{
  "version": 1,
  "entries": [
    {
      "name": "notes",
      "kind": "skill",
      "path": ".agents/skills/notes",
      "placements": [
        ".claude/skills/notes"
      ],
      "source": "https://git.test/r?a&b",
      "commit": "1111111111111111111111111111111111111111",
      "verdict": "suspicious",
      "capabilities": [
        "command git",
        "network api.test"
      ],
      "approval": {
        "digest": "` + notesDigest + `",
        "reason": "café \u202e"
      },
      "signer": {
        "identity": "dev@example.test"
      },
      "files": [
        {"path":"SKILL.md","sha256":"` + skillSum + `"},
        {"path":"alias.md","link":"SKILL.md"},
        {"path":"references/a.md","sha256":"` + refSum + `"},
        {"path":"run.sh","sha256":"` + runSum + `","exec":true}
      ]
    }
  ]
}
`
)

func pinned() project {
	return notes(home).with(project{FileName: notesLock, home + "/alias.md": "-> SKILL.md", ".claude/skills/notes": "-> ../../" + home})
}

func TestSnapshotToLockAndBack(t *testing.T) {
	files, err := Snapshot(t.Context(), pinned().with(project{home + "/.git/HEAD": "x"}).fs(), ".claude/skills/notes")
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(files)
	l := Lock{Entries: []Entry{{
		Name: "notes", Kind: "skill", Path: home, Placements: []string{".claude/skills/notes"},
		Source: "https://git.test/r?a&b", Commit: strings.Repeat("1", 40), Verdict: "suspicious",
		Capabilities: []string{"network api.test", "command git", "command git"},
		Approval:     &Approval{Digest: Digest(files), Reason: "café \u202e"},
		Signer:       &Signer{Identity: "dev@example.test"}, Files: files,
	}}}
	if data, err := l.Marshal(); err != nil || string(data) != notesLock {
		t.Fatalf("got %s, %v", data, err)
	}
	if files[0].Path != "run.sh" {
		t.Error("Marshal reordered the caller's files")
	}
	got, err := Parse([]byte("\ufeff" + strings.ReplaceAll(notesLock, "\n", "\r\n")))
	if err != nil || !reflect.DeepEqual(got.Entries, sortedEntries(l.Entries)) {
		t.Fatalf("got %+v, %v", got, err)
	}
	e := &got.Entries[0]
	if !e.Approved() {
		t.Error("not approved")
	}
	if e.Files[0].Exec = true; e.Approved() {
		t.Error("the approval outlived a change")
	}
}

func TestEmptyLock(t *testing.T) {
	data, err := new(Lock).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if l, err := Parse(data); err != nil || len(l.Entries) != 0 {
		t.Errorf("got %v, %v", l, err)
	}
}

func TestParseRefuses(t *testing.T) {
	const place = `"` + home + `"`
	for _, c := range [][3]string{
		{`"version": 1,`, `"version": 2, "new": 1,`, `unknown version "2"`},
		{`"version": 1,`, ``, `"version" is missing`},
		{`"version": 1,`, `"version": 1, "note": 1,`, `unknown key "note"`},
		{`"exec":true`, `"exec":true,"size":1`, `unknown key "size"`},
		{`"verdict"`, `"Verdict"`, `line 13: unknown key "Verdict"`},
		{`"verdict"`, `"verdict": "benign", "verdict"`, `"verdict" is repeated`},
		{`"exec":true`, `"exec":"yes"`, "cannot be a JSON string"},
		{"]\n}\n", "]\n}{}", "not valid JSON"},
		{"café", "caf\xe9", "not valid UTF-8"},
		{place, `"../notes"`, "not local"},
		{place, `"/etc"`, "not local"},
		{place, `"C:notes"`, "not local"},
		{place, `"a\\..\\..\\b"`, "not local"},
		{place, `"a\u001b"`, "control character"},
		{place, `""`, "path is missing"},
		{place, `".git/hooks"`, "reads as .git"},
		{place, `"a/.GIT. /hooks"`, "reads as .git"},
		{place, `".g\u200cit/hooks"`, "reads as .git"},
		{place, `"a/.. /b"`, "parent folder"},
		{`".claude/skills/notes"`, `".agents/skills/NOTES"`, "already pinned"},
		{`".claude/skills/notes"`, `"a/../../b"`, "not local"},
		{`"commit"`, `"source_path": "../x", "commit"`, "not local"},
		{`"path":"run.sh"`, `"path":"../run.sh"`, "not local"},
		{`"path":"run.sh"`, `"path":"SKILL.md"`, "clashes"},
		{`"path":"run.sh"`, `"path":"alias.md/run.sh"`, "clashes"},
		{`"link":"SKILL.md"`, `"link":"/etc/hosts"`, "outside"},
		{`"link":"SKILL.md"`, `"link":"../../../../x"`, "outside"},
		{`"link":"SKILL.md"`, `"link":"SKILL.md","exec":true`, "a link has no"},
		{runSum, "abc", "64 hex digits"},
		{`"1111`, `"--11`, "commit"},
		{`"https:`, `"-https:`, "dash"},
		{notesDigest, "any", "approval's digest"},
	} {
		if _, err := Parse([]byte(strings.Replace(notesLock, c[0], c[1], 1))); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[1], err, c[2])
		}
	}
	l := Lock{Entries: []Entry{{Name: "a", Kind: "skill", Path: "..", Files: []File{{Path: "a", SHA256: runSum}}}}}
	if _, err := l.Marshal(); err == nil {
		t.Error("Marshal wrote a path that is not local")
	}
}
