package doc

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxPlainWord, maxPlainLines, maxPlainIndent = 64, 256, 12

// A plainReader takes the lines of a block one by one.
type plainReader struct {
	lines []string
	line  int // the number of lines[0]
}

// plainEntries reads a block of the everyday forms that most frontmatter has, without the cost
// of the YAML parser. For any other block it returns nil.
func plainEntries(block string, above int) *Node {
	block, ended := strings.CutSuffix(block, "\n")
	if !ended || strings.Count(block, "\n") > maxPlainLines || strings.ContainsFunc(block, isUnusual) {
		return nil
	}
	r := plainReader{strings.Split(block, "\n"), above + 1}
	if root := r.members(0); len(r.lines) == 0 {
		return root
	}
	return nil
}

func isUnusual(r rune) bool {
	return r < ' ' && r != '\n' || r > '~' && (r == utf8.RuneError || !unicode.IsPrint(r))
}

// indent is that of the next line, or -1 at the end.
func (r *plainReader) indent() int {
	if len(r.lines) == 0 {
		return -1
	}
	return len(r.lines[0]) - len(strings.TrimLeft(r.lines[0], " "))
}

func (r *plainReader) take(indent int) string {
	text := r.lines[0][indent:]
	r.lines, r.line = r.lines[1:], r.line+1
	return text
}

func (r *plainReader) skipEmpty() {
	for len(r.lines) > 0 && r.lines[0] == "" {
		r.take(0)
	}
}

func (r *plainReader) members(indent int) *Node {
	n := &Node{Kind: Map, Line: r.line}
	for ; r.indent() == indent; r.skipEmpty() {
		key, value, ok := strings.Cut(r.take(indent), ":")
		if !ok || !isPlainWord(key) {
			return nil
		}
		child := r.value(value, indent)
		if child == nil {
			return nil
		}
		child.Key = key
		n.Children = append(n.Children, child)
	}
	return n
}

func isPlainWord(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c != '-' && c != '_' && (c < '0' || c > '9')) {
			return false
		}
	}
	return s != "" && len(s) <= maxPlainWord
}

// value reads what follows the colon of a key, on its line and below.
func (r *plainReader) value(text string, indent int) *Node {
	switch inner := r.indent(); {
	case inner > maxPlainIndent:
	case text == "" && inner >= indent && strings.HasPrefix(r.lines[0][inner:], "- "):
		return r.items(inner)
	case text == "" && inner > indent:
		return r.members(inner)
	case inner > indent && (text == " >" || text == " >-" || text == " |" || text == " |-"):
		return r.paragraph(inner, text[1] == '>', len(text) == 2)
	case strings.HasPrefix(text, " [") && strings.HasSuffix(text, "]"):
		return plainList(text[len(" ["):len(text)-1], r.line-1)
	case strings.HasPrefix(text, " "):
		return plainScalar(text[1:], r.line-1)
	}
	return nil
}

func (r *plainReader) items(indent int) *Node {
	n := &Node{Kind: List, Line: r.line}
	for r.indent() == indent && strings.HasPrefix(r.lines[0][indent:], "- ") {
		item := plainScalar(r.take(indent+len("- ")), 0)
		if item == nil {
			return nil
		}
		item.Line = r.line - 1
		n.Children = append(n.Children, item)
	}
	return n
}

// paragraph reads a block scalar with no empty or deeper line.
func (r *plainReader) paragraph(indent int, folded, keepsEnd bool) *Node {
	n, all := &Node{Kind: String, Line: r.line}, r.lines
	for i := 0; r.indent() == indent; i++ {
		if all[i] = r.take(indent); all[i] == "" {
			return nil
		}
	}
	seam := "\n"
	if folded {
		seam = " "
	}
	if n.Text = strings.Join(all[:len(all)-len(r.lines)], seam); keepsEnd {
		n.Text += "\n"
	}
	return n
}

func plainList(inside string, line int) *Node {
	n := &Node{Kind: List, Line: line}
	for word := range strings.SplitSeq(inside, ", ") {
		item := plainScalar(word, line)
		if item == nil || !isPlainWord(item.Text) {
			return nil
		}
		n.Children = append(n.Children, item)
	}
	return n
}

// plainScalar returns what a value spells, if it needs none of YAML's finer rules.
func plainScalar(value string, line int) *Node {
	if value == "" {
		return nil
	}
	kind, ok := String, false
	switch first, last := value[0], value[len(value)-1]; {
	case first == '"' || first == '\'':
		quote := value[:1]
		value, ok = strings.CutSuffix(value[1:], quote)
		if first == '"' {
			bare := strings.ReplaceAll(value, `\"`, "")
			ok, value = ok && !strings.ContainsAny(bare, `"\`), strings.ReplaceAll(value, `\"`, `"`)
		} else {
			ok = ok && !strings.Contains(value, quote)
		}
	case value == "true" || value == "false":
		kind, ok = Bool, true
	case first >= '0' && first <= '9': // a version or a date
		ok = strings.Trim(value, "0123456789.") == "" && strings.Count(value, ".") > 1 || strings.Trim(value, "0123456789-") == "" && strings.Count(value, "-") > 1
	case first|0x20 >= 'a' && first|0x20 <= 'z':
		ok = last != ':' && last != ' ' && !strings.Contains(value, ": ") && !strings.Contains(value, " #") &&
			!strings.EqualFold(value, "true") && !strings.EqualFold(value, "false") && !strings.EqualFold(value, "null")
	}
	if !ok {
		return nil
	}
	return &Node{Kind: kind, Line: line, Text: value}
}
