package fetch

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func (l location) String() string {
	text := []string{"path", "http", "git", "oci", "npm", "clawhub", "index", "marketplace"}[l.scheme] + " " + l.address
	for _, field := range [][2]string{{"ref", l.ref}, {"dir", l.subdir}, {"tail", l.refAndPath}, {"skill", l.skill}, {"plugin", l.plugin}} {
		if field[1] != "" {
			text += " " + field[0] + "=" + field[1]
		}
	}
	if l.fallback != nil {
		text += fmt.Sprintf(", else %v", *l.fallback)
	}
	return text
}

func spellings() map[string]string {
	const hub = "git https://github.com/o/r.git"
	return map[string]string{
		"./o/r":           "path ./o/r",
		"/o/r":            "path /o/r",
		`C:\skills`:       `path C:\skills`,
		"name":            "path name",
		"my.dir/SKILL.md": "path my.dir/SKILL.md",

		"o/r":                     hub,
		"o/r.git":                 hub,
		"o/r@pdf":                 hub + " skill=pdf",
		"o/r/skills/pdf/":         hub + " dir=skills/pdf",
		"o/r/packages/@scope/x":   hub + " dir=packages/@scope/x",
		"o/r#feature/x":           hub + " ref=feature/x",
		"o/r#v1@pdf":              hub + " ref=v1 skill=pdf",
		"o/r@pdf#v1":              hub + " ref=v1 skill=pdf",
		"o/r#pkg%401.0":           hub + " ref=pkg@1.0",
		"github:o/r#v1":           hub + " ref=v1",
		"gitlab:g/sub/r#v1":       "git https://gitlab.com/g/sub/r.git ref=v1",
		"github.com/o/r":          hub,
		"github.com/o/r//a?ref=b": "git https://github.com/o/r ref=b dir=a",

		"https://www.github.com/o/r/":                       hub,
		"https://github.com/o/r#readme":                     hub,
		"https://github.com/o/r?tab=readme-ov-file#install": hub,
		"https://github.com/o/r@pdf":                        hub + " skill=pdf",
		"https://github.com/o/r.git#v1":                     hub + " ref=v1",
		"https://github.com/o/r/tree/a/b/c%20d":             hub + " tail=a/b/c d",
		"https://github.com/o/r/blob/main/x.md?plain=1#L3":  hub + " tail=main/x.md",
		"https://github.com/o/r/commit/abc1234":             hub + " ref=abc1234",
		"https://github.com/o/r/pull/7/files":               hub + " ref=refs/pull/7/head",
		"https://github.com/o/r/releases/tag/v1":            hub + " ref=refs/tags/v1",
		"https://github.com/o/r/archive/main.zip":           "http https://github.com/o/r/archive/main.zip",
		"https://github.com/o/r/releases/download/v1/x.zip": "http https://github.com/o/r/releases/download/v1/x.zip",
		"https://raw.githubusercontent.com/o/r/main/a.md":   "http https://raw.githubusercontent.com/o/r/main/a.md, else " + hub + " tail=main/a.md",

		"https://git.test/g/s/r/-/tree/main/a?ref_type=heads": "git https://git.test/g/s/r.git tail=main/a",
		"https://git.test/g/r/-/raw/main/a.md":                "http https://git.test/g/r/-/raw/main/a.md, else git https://git.test/g/r.git tail=main/a.md",
		"https://git.test/g/r/-/archive/main/r.zip":           "http https://git.test/g/r/-/archive/main/r.zip",
		"https://codeberg.org/o/r/src/branch/main/a":          "git https://codeberg.org/o/r.git tail=main/a",
		"https://git.test/o/p/_git/r?path=/a&version=GBb":     "git https://git.test/o/p/_git/r ref=refs/heads/b dir=a",
		"https://git.test/o/r#v1":                             "http https://git.test/o/r, else git https://git.test/o/r ref=v1",
		"https://files.test/x.zip?b=1&a=2#top":                "http https://files.test/x.zip?b=1&a=2",
		"https://npm.test/@scope/x/-/x-1.0.0.tgz":             "http https://npm.test/@scope/x/-/x-1.0.0.tgz",

		"git::https://git.test/r//a/b?ref=v1&depth=1": "git https://git.test/r ref=v1 dir=a/b",
		"git+ssh://git@git.test:2222/o/r.git#v1":      "git ssh://git@git.test:2222/o/r.git ref=v1",
		"git@git.test:o/r.git//a#v1@pdf":              "git git@git.test:o/r.git ref=v1 dir=a skill=pdf",
		"git@git.test:o/r":                            "git git@git.test:o/r",
		"git://git.test/r.git@pdf":                    "git git://git.test/r.git skill=pdf",
		"file:///srv/r//a":                            "git file:///srv/r dir=a",
		"git::/srv/r?ref=v1":                          "git file:///srv/r ref=v1",
	}
}

func badSpellings() map[string]string {
	return map[string]string{
		"ext::sh -c true":                      "not supported",
		"git::ext::true x.git":                 "not supported",
		"ftp://files.test/x.zip":               "not supported",
		"https://":                             "not a valid URL",
		"ssh://-oOption=x/r":                   "not a valid URL",
		"-oOption=x.y:r":                       "not a valid URL",
		"o/r#--option":                         "not a valid git ref",
		"o/r#a:b":                              "not a valid git ref",
		"o/r#main~1":                           "not a valid git ref",
		"o/r/../../x":                          "leaves the repository",
		"git::https://git.test/r?sshkey=a2V5":  "no parameter but ref",
		"git::https://git.test/r?ref=v1#v2":    "two refs",
		"github:o":                             "owner/repo",
		"https://files.test/a\nHost: b":        "control character",
		"https://github.com/o/r/tree/a/%2e%2e": "leaves the repository",
	}
}

func TestParse(t *testing.T) {
	t.Setenv("GH_HOST", "")
	for source, want := range spellings() {
		if loc, err := parse(source); err != nil || loc.String() != want {
			t.Errorf("parse(%q)\n got %v, %v\nwant %s", source, loc, err, want)
		}
	}
	for source, want := range badSpellings() {
		if loc, err := parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("parse(%q) = %v, %v, want an error with %q", source, loc, err, want)
		}
	}
	t.Setenv("GH_HOST", "ghe.test")
	if loc, _ := parse("o/r"); loc.address != "https://ghe.test/o/r.git" {
		t.Errorf("with GH_HOST: %v", loc)
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://u:p@a.test/x?ref=v1&sig=abc&abc#f": "https://a.test/x?ref=v1&sig=REDACTED&REDACTED#f",
		"https://token@a.test/@scope/x":             "https://a.test/@scope/x",
		"https://a.test:8443/o/r@pdf":               "https://a.test:8443/o/r@pdf",
		"https://u:pa/ss#word@a.test/x":             "https://a.test/x",
		"git::https://u:p@a.test/x":                 "git::https://a.test/x",
		"ssh://git@a.test/x":                        "ssh://git@a.test/x",
		"ssh://git:p@a.test/x":                      "ssh://a.test/x",
		"./what?a=b":                                "./what?a=b",
	} {
		if got := redact(address); got != want {
			t.Errorf("redact(%q) = %q, want %q", address, got, want)
		}
	}
	t.Setenv("GH_TOKEN", "made-up-token")
	got := scrub("remote: \x1b[2J made-up-token pass/word 'https://x:y@b.test/?k=v':", "https://u:pass%2Fword@a.test")
	if want := "remote: ?[2J REDACTED REDACTED 'https://b.test/?k=REDACTED':"; got != want {
		t.Errorf("scrub = %q, want %q", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{spellings(), badSpellings()} {
		for source := range seeds {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		loc, err := parse(source)
		if err != nil {
			if message := publicError(err, source).Error(); strings.ContainsFunc(message, unicode.IsControl) {
				t.Errorf("control character in %q", message)
			}
			return
		}
		for l := &loc; l != nil; l = l.fallback {
			if l.scheme == viaGit && (strings.HasPrefix(l.address, "-") || strings.HasPrefix(l.address, "ext::") ||
				strings.HasPrefix(l.ref, "-") || slices.Contains(strings.Split(l.subdir, "/"), "..")) {
				t.Errorf("parse(%q) = %v", source, l)
			}
		}
	})
}
