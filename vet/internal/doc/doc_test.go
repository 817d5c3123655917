package doc

import (
	"fmt"
	"strings"
	"testing"
)

var parsers = map[string]func(string) (*Node, error){"json": JSON, "yaml": YAML, "toml": TOML, "frontmatter": Frontmatter}

func TestValuesAndLines(t *testing.T) {
	for _, tc := range []struct{ name, format, text, path, want string }{
		{"comments", "json", "// a \"[\n{\"a\": /* ] */\n[1, \"\\u0078\",],} // end", "a *", "3:1 3:x"},
		{"repeated key", "json", "{\"a\": 1,\n\"a\": 2}", "a", "1:1 2:2"},
		{"repeated key", "yaml", "a: 1\na: 2", "a", "1:1 2:2"},
		{"repeated key", "toml", "a = 1\na = 2", "a", "1:1 2:2"},
		{"merge", "yaml", "x: &x {a: 1}\ny:\n  <<: *x", "y a", "1:1"},
		{"later document", "yaml", "a: 1\n---\na: 2", "a", "1:1 3:2"},
		{"block", "yaml", "a: |\n  text", "a", "2:text"},
		{"tables", "toml", "[[h.s]]\nc = 'x'\n[[h.s]]\n[h.s.t]\nc = true\n", "h s * t c", "5:true"},
		{"inline", "toml", "\na.b = {c = [\n'x']}", "a b c *", "3:x"},
		{"multi-line", "toml", "p = \"\"\"\ntext\"\"\"", "p", "2:text"},
		{"crlf", "frontmatter", "---\r\nname: x\r\n---\r\nname: y", "name", "2:x"},
		{"none", "frontmatter", "name: x\n---\n", "name", ""},
		{"colon", "frontmatter", "---\nd: use when: x\ntools: [a, b]\n---", "d", "2:use when: x"},
		{"beside a colon", "frontmatter", "---\nd: use when: x\ntools: [a, b]\n---", "tools *", "3:a 3:b"},
		{"nested colon", "frontmatter", "---\nhooks:\n\tStop:\n\t\t- command: echo a: 'b'\n---", "hooks Stop * command", "4:echo a: 'b'"},
		{"open quote", "frontmatter", "---\nd: \"x\nname: y\n---", "name", "3:y"},
	} {
		root, err := parsers[tc.format](tc.text)
		var got []string
		for _, n := range root.At(strings.Fields(tc.path)...) {
			got = append(got, fmt.Sprintf("%d:%s", n.Line, n.Text))
		}
		if err != nil || strings.Join(got, " ") != tc.want {
			t.Errorf("%s, %s: got %q, %v; want %q", tc.format, tc.name, got, err, tc.want)
		}
	}
}

func TestErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for _, tc := range []struct{ format, text, want string }{
		{"json", "{\n\"a\" 1}", "line 2: "},
		{"json", "{\n\"a\": 1\n", "line 2: "},
		{"json", "/*\"*/" + strings.Repeat("[", 1<<20), "nested more than"},
		{"json", strings.Repeat(" ", MaxBytes+1), "larger than"},
		{"yaml", "a: 1\nb: c: d", "line 2: "},
		{"yaml", bomb, "more than 500000 values"},
		{"yaml", "a: &a [*a]", "nested more than"},
		{"toml", "a = 1\nb = ?\n", "line 2: "},
		{"toml", strings.Repeat("a.", 1000) + "a = 1", "nested more than"},
		{"frontmatter", "---\n" + bomb + "---", "more than 500000 values"},
	} {
		if _, err := parsers[tc.format](tc.text); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s %.30q: got %v, want %q", tc.format, tc.text, err, tc.want)
		}
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{`{"a": [1, /**/ "b"]}`, "a: &a [b]\nc: *a", "[a.b]\nc = [{d = '''\n'''}]", "---\na: b: c\n- d\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for format, parse := range parsers {
			root, _ := parse(text)
			for _, n := range root.At("*") {
				if n.Line < 1 {
					t.Errorf("%s: %q is on line %d", format, n.Key, n.Line)
				}
			}
		}
	})
}
