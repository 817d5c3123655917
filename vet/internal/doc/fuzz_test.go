package doc

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	f.Add("---\na: b\n---\n# c\n<!--\n-->\n> ```Sh x\nd\n```\r- e")
	f.Fuzz(func(t *testing.T, text string) {
		last := 0
		for _, line := range Body(text) {
			if line.Number <= last || line.Text == "" || !strings.Contains(text, line.Text) {
				t.Errorf("%+v follows line %d", line, last)
			}
			last = line.Number
		}
		if below := BelowFrontmatter(text); !strings.HasSuffix(text, below) || NoFrontmatter(text) == "" && below == text {
			t.Errorf("below the frontmatter is %q", below)
		}
	})
}

func FuzzStrict(f *testing.F) {
	f.Add(`{"a": [1,],}`)
	f.Add("[a]\nb = 1\nb = 2")
	f.Fuzz(func(t *testing.T, text string) {
		if StrictJSON(text) == nil && !json.Valid([]byte(text)) {
			t.Error("passed as JSON")
		}
		for _, err := range []*Error{StrictJSON(text), StrictTOML(text)} {
			if err != nil && (err.Line < 0 || err.Line > strings.Count(text, "\n")+1) {
				t.Errorf("%v is outside the text", err)
			}
		}
	})
}

func FuzzPlainEntriesAgreeWithYAML(f *testing.F) {
	for _, block := range []string{"name: tidy\ndescription: Sorts [notes], 'fast' & — well.\n", "a: \"b: #c \"\na: yes\n", "a: True\n", "a: b #c\n", "a: b\n  c\n", "a: b\u2028c\n",
		"a: >-\n  b c\n  d\ne: |\n  f\n  g\n", "a:\n  b: 1.0.0\n  c:\n  - 'd'\n  - true\ne: 2025-01-02\n", "a1: [b, 'c']\n\nD: \"\\\"e\\\"\"\n"} {
		f.Add(block)
	}
	f.Fuzz(func(t *testing.T, block string) {
		got := plainEntries(block, 1)
		if got == nil {
			return
		}
		if want, err := (&yamlReader{above: 1}).read(block); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q is read otherwise as YAML (%v)", block, err)
		}
	})
}
