package lock

import (
	"strings"
	"testing"
)

const apmYAML = `lockfile_version: '1'
dependencies:
- repo_url: acme/notes
  content_hash: sha256:49823fa0b8e0db386b495f035153c5d8f16297cb0ed39fa520cfc44abd92bba7
  deployed_files:
  - .agents/skills/notes/
  deployed_file_hashes:
    .agents/skills/notes/SKILL.md: sha256:` + skillSum + `
    .agents/skills/notes/references/a.md: ` + refSum + `
    .agents/skills/notes/run.sh: sha256:` + runSum + "\n"

func TestVerifyAPM(t *testing.T) {
	base := notes(home).with(project{apmLock: apmYAML})
	lock := func(text string) project { return base.with(project{apmLock: text}) }
	module := notes("apm_modules/acme/notes").with(project{"apm_modules/acme/notes/.apm-pin": "x"})
	const unread = "notes unlocked; unverifiable error"
	run(t, []scenario{
		{name: "untouched", files: base, want: "acme/notes match"},
		{name: "CRLF", files: base.with(project{home + "/run.sh": "echo hi\r\n"}), want: "acme/notes match"},
		{name: "drift", files: base.with(project{home + "/SKILL.md": "x", home + "/x": "x", home + "/run.sh": gone}), want: "acme/notes drift ~SKILL.md +x -run.sh"},
		{name: "missing", files: project{apmLock: apmYAML}, want: "acme/notes missing"},
		{name: "module", files: base.with(module), want: "acme/notes match"},
		{name: "module changed", files: base.with(module, project{"apm_modules/acme/notes/x": "x"}), want: "acme/notes drift", note: "content_hash"},
		{name: "no hashes", files: lock(strings.Split(apmYAML, "  deployed_file_hashes")[0]), want: "acme/notes unverifiable", note: "no hash"},
		{name: "own files", files: lock(apmYAML + "local_deployed_file_hashes: {a.md: " + refSum + "}\n").with(project{"a.md": "x"}), want: ". drift ~a.md; acme/notes match"},
		{name: "servers", files: lock(apmYAML + "mcp_configs: {a: {}}\n"), want: "acme/notes match", note: "MCP"},
		{name: "URI", files: lock(apmYAML + "local_deployed_files: ['app://x']\n"), want: ". unverifiable; acme/notes match", note: "app://x"},
		{name: "unknown version", files: lock("lockfile_version: '3'\n"), want: unread, note: `"3"`},
		{name: "path leaves", files: lock(apmYAML + "local_deployed_files: [../x]\n"), want: unread, note: "not local"},
		{name: "repeated key", files: lock(apmYAML + "dependencies: []\n"), want: unread, note: "repeated"},
		{name: "alias loop", files: lock(apmYAML + "a: &a [*a]\n"), want: unread, note: "aliases"},
		{name: "second document", files: lock(apmYAML + "---\na: b\n"), want: unread, note: "more than one"},
	})
}

func TestVerifyClawHub(t *testing.T) {
	const dir = "skills/notes"
	origin := func(fingerprint string) project {
		return project{dir + "/.clawhub/origin.json": `{"version":1,"slug":"notes","fingerprint":"` + fingerprint + `"}`}
	}
	lock := project{".clawhub/lock.json": `{"version":1,"skills":{"notes":{"version":"1.0.0"}}}`}
	base := notes(dir).with(lock, origin("33489de3054121c1f6e7e3c00bcbe872018feb783f4ec050fb33f993c12278d9"))
	logo := project{dir + "/logo.png": "\x00png"}
	withLogo := base.with(logo, origin("98279d988d51f2b2de8b253c5dbc7f4c8c50e7c2eef291fe8faf5a9a4002a582"))
	run(t, []scenario{
		{name: "untouched", files: base, want: "notes match", note: "inside the skill"},
		{name: "without lock.json", files: base.with(project{".clawhub/lock.json": gone}), want: "notes match"},
		{name: "changed", files: base.with(project{dir + "/run.sh": "x"}), want: "notes drift"},
		{name: "binary hashed", files: withLogo, want: "notes match"},
		{name: "binary changed", files: withLogo.with(project{dir + "/logo.png": "\x00"}), want: "notes drift"},
		{name: "binary left out", files: base.with(logo), want: "notes match", note: "logo.png"},
		{name: "ignored", files: base.with(project{dir + "/.gitignore": "out/\n", dir + "/out/x.sh": "x"}), want: "notes match", note: "out/x.sh"},
		{name: "no fingerprint", files: base.with(project{dir + "/.clawhub/origin.json": `{"version":1}`}), want: "notes unverifiable"},
		{name: "unknown version", files: base.with(project{dir + "/.clawhub/origin.json": `{"version":4}`}), want: "notes unverifiable error", note: `"4"`},
		{name: "no record", files: notes(dir).with(lock), want: "notes unverifiable", note: "origin.json"},
		{name: "missing", files: lock, want: "notes missing"},
		{name: "unlocked", files: base.with(project{"skills/new/SKILL.md": "x"}), want: "new unlocked; notes match"},
	})
}

func TestIgnoreRules(t *testing.T) {
	rules, err := ignoreRules(nil).add([]byte("# c\n*.LOG  \r\n!keep.log\n/top\nout/\n!out/in\na/**/z\nb/**\n[!x]y\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"d/a.log": true, "keep.log": false, "top": true, "d/top": false, "out": false, "d/out/x": true, "out/in": true,
		"a/z": true, "a/1/2/z": true, "d/a/z": false, "b": false, "b/1/2": true, "ay": true, "xy": false, "# c": false,
	} {
		if rules.ignores(name) != want {
			t.Errorf("ignores(%s) is not %v", name, want)
		}
	}
}

func TestVerifyLocksThatShareAName(t *testing.T) {
	named := func(name, text string) project { return notes(home).with(project{name: text}) }
	const want = "notes unverifiable"
	run(t, []scenario{
		{
			name: "archive hash", files: named("skills.lock", `{"lockfileVersion":1,"skills":{"@acme/notes@1.0.0":{"integrity":"sha512-AA=="}}}`),
			want: "@acme/notes@1.0.0 unverifiable", note: "archive",
		},
		{name: "map of commits", files: named("skills.lock", `{"version":"1.0.0","skills":{"notes":{"commit":"abc"}}}`), want: want, note: "only a commit"},
		{name: "array", files: named("skills.lock", `[{"skill_name":"notes","commit_sha":"abc"}]`), want: want, note: "only a commit"},
		{name: "TOML", files: named("skills.lock", "[metadata]\n[[skills]]\nid = 'notes'\n"), want: want, note: "records no hash"},
		{name: "TOML checksum", files: named("skills.lock", "[[skills]]\nskillRef = 'notes'\nchecksum = 'sha256:00'\n"), want: want, note: "does not know"},
		{name: "OCI", files: named("skills.lock.json", `{"lockfileVersion":1,"skills":[{"name":"notes","source":{"digest":"sha256:00"}}]}`), want: want, note: "OCI"},
		{name: "another skills-lock.json", files: named("skills-lock.json", `{"lockfileVersion":1,"skills":{"notes":{"integrity":"sha256-AA=="}}}`), want: want},
		{name: "the skills client's format", files: named("skills.lock", skillsJSON("git", "x", skillSum)), want: "notes drift"},
		{
			name: "a later one", files: named("skills.lock", `{"version":5,"skills":{"notes":{"computedHash":"0"}}}`),
			want: "notes unlocked; unverifiable error", note: `"5"`,
		},
		{name: "unknown", files: named("skills.lock", "notes 1.0\n"), want: "notes unlocked; unverifiable error", note: "not a lock format"},
	})
}
