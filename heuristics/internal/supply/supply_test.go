package supply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/heuristics/signal"
)

func TestLookAlike(t *testing.T) {
	for _, tt := range [][3]string{
		{"pypi", "reqeusts", "requests"}, {"pypi", "requestss", "requests"}, {"pypi", "requsts", "requests"},
		{"pypi", "colourama", "colorama"}, {"pypi", "Python_Dateutl", "python-dateutil"}, {"pypi", "jeIlyfish", "jellyfish"},
		{"npm", "crossenv", "cross-env"}, {"npm", "l0dash", "lodash"}, {"npm", "expres", "express"},
		{"npm", "@modelcontextprotocoll/server-other", "@modelcontextprotocol/server-other"},
		{"npm", "@model-context-protocol/sdk", "@modelcontextprotocol/sdk"}, {"npm", "@anthropic/sdk", "@anthropic-ai/sdk"},
		{"pypi", "requests", ""}, {"pypi", "Scikit_Learn", ""}, {"pypi", "scapy", ""}, {"pypi", "fastai", ""}, {"pypi", "psycopg3", ""},
		{"npm", "preact", ""}, {"npm", "nest", ""}, {"npm", "@types/lodash", ""}, {"npm", "@mine/sdk", ""}, {"cargo", "reqeusts", ""},
	} {
		if got, ok := LookAlike(tt[0], tt[1]); got != tt[2] || ok != (tt[2] != "") {
			t.Errorf("LookAlike(%s, %s) = %q, %v", tt[0], tt[1], got, ok)
		}
	}
}

var manifestCases = [][3]string{
	{
		"requirements-dev.txt", "# note\n-i https://me:hunter22@py.test/simple\nrich[x]==1.0 # why\nreqeusts>=2\n-e git+https://git.test/a/b.git#egg=c\n-r more.txt\n./local\nd @ https://f.test/d.whl",
		"2 registry pip https://me:****@py.test/simple; 3 install rich pinned; 4 install reqeusts; 4 look-alike reqeusts requests; 5 install c https://git.test/a/b.git#egg=c; 8 install d https://f.test/d.whl",
	},
	{"requirements.txt", "--index-url https://pypi.org/simple\nThe system must log in.", ""},
	{
		"a/package.json", "{\"publishConfig\": {\"registry\": \"https://r.test\"}, \"dependencies\": {\n\"a\": \"1.2.3\",\n\"b\": \"npm:@s/c@^1\",\n\"d\": \"me/d\", \"e\": \"file:../e\"},\n\"overrides\": {\"f\": {\"g\": \"https://f.test/g.tgz\"}}}",
		"2 install a pinned; 3 install @s/c; 4 install d https://github.com/me/d; 5 install g https://f.test/g.tgz",
	},
	{
		"package-lock.json", "\"resolved\": \"https://registry.npmjs.org/a/-/a-1.tgz\",\n\"resolved\": \"https://r.test/b/-/b-1.tgz\",\n\"resolved\": \"https://r.test/c/-/c-1.tgz\"",
		"2 install b https://r.test/b/-/b-1.tgz pinned",
	},
	{"pnpm-lock.yaml", "resolution: {tarball: https://r.test/b.tgz}", "1 install b.tgz https://r.test/b.tgz pinned"},
	{".npmrc", "registry=https://registry.npmjs.org/\n@s:registry = https://r.test/\n; registry=https://old.test", "2 registry npm https://r.test/"},
	{".yarnrc.yml", "npmRegistryServer: \"https://r.test\"\nnpmPublishRegistry: https://p.test", "1 registry yarn https://r.test"},
	{"pip.conf", "[global]\nextra-index-url =\n  https://py.test\nproxy = https://p.test", "3 registry pip https://py.test"},
	{
		"pyproject.toml", "[project]\ndependencies = [\n \"a==1\",\n]\nurls.home = \"https://h.test\"\n[[tool.uv.index]]\nurl = \"https://py.test\"\n[tool.poetry.dependencies]\npython = \"3\"\nb = {git = \"https://git.test/b\"}",
		"3 install a pinned; 7 registry uv https://py.test; 10 install b https://git.test/b",
	},
	{"pyproject.toml", "= https://py.test", "1 unread manifest is not valid TOML"},
	{"Pipfile", "[[source]]\nurl = \"https://py.test\"\n[packages]\na = \"*\"", "2 registry pipenv https://py.test; 4 install a"},
	{"uv.toml", `index-url = "https://py.test"`, "1 registry uv https://py.test"},
	{".cargo/config.toml", "[source.m]\nregistry = \"sparse+https://c.test/\"", "2 registry cargo https://c.test/"},
	{"a.py", "#!/bin/python\n# /// script\n# dependencies = [\n#   \"a\",\n# ]\n# ///\nb = 1", "4 install a"},
	{"notes.txt", "reqeusts", ""},
}

func TestManifest(t *testing.T) {
	for _, tt := range manifestCases {
		var got []string
		for _, s := range Manifest(tt[0], tt[1]) {
			row := strings.TrimSpace(fmt.Sprint(s.Line, " ", s.Kind, " ", s.Subject, " ", s.Target))
			if s.Traits.Has(signal.Pinned) {
				row += " pinned"
			}
			got = append(got, row)
			if s.Path != tt[0] || s.Region != signal.Code || s.Evidence == "" || strings.Contains(s.Evidence, "hunter22") {
				t.Errorf("bad place or evidence: %+v", s)
			}
		}
		if got := strings.Join(got, "; "); got != tt[2] {
			t.Errorf("%s:\n got %s\nwant %s", tt[0], got, tt[2])
		}
	}
}

func TestManifestReportsItsLimit(t *testing.T) {
	got := Manifest("requirements.txt", strings.Repeat("rich\n", 2*maxSignals))
	if len(got) != maxSignals+1 || got[maxSignals].Kind != signal.Unread {
		t.Errorf("got %d signals, the last %+v", len(got), got[len(got)-1])
	}
}

func FuzzManifest(f *testing.F) {
	for _, tt := range manifestCases {
		f.Add(tt[0], tt[1])
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		for _, s := range Manifest(path, text) {
			if s.Line < 1 || s.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%+v is outside the file", s)
			}
		}
	})
}

func BenchmarkLookAlike(b *testing.B) {
	for b.Loop() {
		LookAlike("npm", "some-other-package")
	}
}
