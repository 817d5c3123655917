package doc

import (
	"errors"
	"strings"
)

// Frontmatter reads the YAML block that opens a Markdown file, and returns nil if there
// is none. Clients load frontmatter that YAML rejects, so such a block is read one key
// at a time. The only error is a limit that was reached.
func Frontmatter(text string) (*Node, error) {
	block, above, ok := frontmatterBlock(text)
	if !ok {
		return nil, nil
	}
	if err := checkSize(block); err != nil {
		return nil, err
	}
	if root := plainEntries(block, above); root != nil {
		return root, nil
	}
	r := &yamlReader{above: above}
	if n, err := r.read(block); err == nil && n.Kind == Map {
		return n, nil
	}
	root := &Node{Kind: Map, Line: above + 1}
	for _, entry := range topLevelEntries(block) {
		root.Children = append(root.Children, r.lenient(entry)...)
		r.above += strings.Count(entry, "\n")
		if err := r.spend(r.above, 0); err != nil {
			return root, err
		}
	}
	return root, r.limit
}

// frontmatterBlock returns the text between the fences, and the number of lines above it.
func frontmatterBlock(text string) (block string, above int, ok bool) {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	fence, rest, _ := strings.Cut(trimmed, "\n")
	if strings.TrimSpace(fence) != "---" {
		return "", 0, false
	}
	above = strings.Count(text[:len(text)-len(rest)], "\n")
	end := 0
	for line := range strings.Lines(rest) {
		if strings.HasPrefix(line, "---") {
			return rest[:end], above, true
		}
		end += len(line)
	}
	return "", 0, false
}

// topLevelEntries cuts a block before each line that starts a key.
func topLevelEntries(block string) []string {
	var entries []string
	start, end := 0, 0
	for line := range strings.Lines(block) {
		if end > start && !strings.ContainsAny(line[:1], " \t\r\n-#]}") && strings.Contains(line, ":") {
			entries, start = append(entries, block[start:end]), end
		}
		end += len(line)
	}
	return append(entries, block[start:])
}

// lenient reads one entry as YAML, then with its values quoted, and last as plain text.
func (r *yamlReader) lenient(entry string) []*Node {
	for _, text := range []string{entry, quoteValues(entry)} {
		n, err := r.read(text)
		if err == nil && n.Kind == Map {
			return n.Children
		}
		if problem, ok := errors.AsType[*Error](err); ok && problem.Limit {
			r.limit = err
		}
	}
	key, value, ok := strings.Cut(entry, ":")
	if !ok {
		return nil
	}
	return []*Node{{Kind: String, Key: strings.TrimSpace(key), Line: r.above + 1, Text: strings.TrimSpace(value)}}
}

// quoteValues repairs the usual mistakes: tabs for indentation, and bare values that
// hold a colon or begin with a mark that YAML reserves.
func quoteValues(entry string) string {
	var b strings.Builder
	for line := range strings.Lines(entry) {
		content := strings.TrimLeft(line, " \t")
		b.WriteString(strings.ReplaceAll(line[:len(line)-len(content)], "\t", "  "))
		key, value, ok := strings.Cut(content, ": ")
		if item, isItem := strings.CutPrefix(content, "- "); !ok && isItem {
			key, value, ok = "-", item, true
		} else {
			key += ":"
		}
		if value = strings.TrimSpace(value); !ok || value == "" || isWellFormed(value) {
			b.WriteString(content)
			continue
		}
		b.WriteString(key + " '" + strings.ReplaceAll(value, "'", "''") + "'\n")
	}
	return b.String()
}

func isWellFormed(value string) bool {
	first, last := value[0], value[len(value)-1]
	switch first {
	case '|', '>':
		return len(value) <= 3
	case '"', '\'':
		return len(value) > 1 && last == first && strings.Count(value, value[:1])-strings.Count(value, `\"`) == 2
	}
	return false
}
