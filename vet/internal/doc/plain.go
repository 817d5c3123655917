package doc

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainEntries reads a block whose every line is a key with a line of text, as most
// frontmatter is, without the cost of the YAML parser. For any other block it returns nil.
func plainEntries(block string, above int) *Node {
	const maxKey, maxEntries = 64, 64
	root := &Node{Kind: Map, Line: above + 1}
	for line := range strings.Lines(block) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		text, ok := plainText(value)
		if !ok || key == "" || len(key) > maxKey || key[0] == '-' || strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-_") != "" || len(root.Children) == maxEntries {
			return nil
		}
		root.Children = append(root.Children, &Node{Kind: String, Key: key, Line: above + 1 + len(root.Children), Text: text})
	}
	if root.Children == nil {
		return nil
	}
	return root
}

// plainText returns the string that a value spells, if it needs none of YAML's rules.
func plainText(value string) (string, bool) {
	if value == "" || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' && (r == utf8.RuneError || !unicode.IsPrint(r)) }) {
		return "", false
	}
	if inside, ok := strings.CutPrefix(value, `"`); ok {
		inside, ok = strings.CutSuffix(inside, `"`)
		return inside, ok && !strings.ContainsAny(inside, `"\`)
	}
	first, last := value[0]|0x20, value[len(value)-1]
	if first < 'a' || first > 'z' || last == ':' || last == ' ' || strings.Contains(value, ": ") || strings.Contains(value, " #") {
		return "", false
	}
	return value, !strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") && !strings.EqualFold(value, "null")
}
