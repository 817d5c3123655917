package doc

import "strings"

// A Line is a line of the body of a Markdown file.
type Line struct {
	// Number counts from 1 in the whole file.
	Number int
	Text   string
	// Fence is the language of the fenced block that holds the line, "text" if it names
	// none, and empty outside one.
	Fence string
	// Heading is the last heading so far, and Intro the last line of prose above this one
	// that is no list item.
	Heading, Intro string
}

// maxContext bounds Heading and Intro, which a reader may search once for each line.
const maxContext = 500

// Body returns the lines below the frontmatter, without the blank ones, the marks of
// fences and HTML comments. A fence counts at any indentation, so that a lint takes
// less for prose than a renderer would, and never more.
func Body(text string) []Line {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	skipped := 0
	if block, above, ok := frontmatterBlock(text); ok {
		skipped = above + strings.Count(block, "\n") + 1
	}
	var (
		lines     []Line
		at        Line
		mark      string
		commented bool
	)
	for raw := range strings.Lines(text) {
		at.Number++
		at.Text = strings.TrimSpace(raw)
		opening := strings.TrimLeft(at.Text, ">-*+0123456789.) \t")
		info := strings.TrimLeft(opening, "`~")
		run := opening[:len(opening)-len(info)]
		switch {
		case at.Number <= skipped || at.Text == "":
		case mark != "" && info == "" && strings.HasPrefix(run, mark):
			mark, at.Fence = "", ""
		case mark != "":
			lines = append(lines, at)
		case commented || strings.HasPrefix(at.Text, "<!--"):
			commented = !strings.Contains(at.Text, "-->")
		case len(run) >= 3 && !strings.Contains(info, "`"):
			mark, at.Fence = run, strings.ToLower(strings.Fields(info + " text")[0])
		case strings.HasPrefix(strings.TrimLeft(at.Text, "#"), " "):
			at.Heading, at.Intro = at.Text[:min(len(at.Text), maxContext)], ""
			lines = append(lines, at)
		default:
			if lines = append(lines, at); opening == at.Text && at.Text[0] != '|' || strings.HasPrefix(at.Text, "**") {
				at.Intro = at.Text[max(0, len(at.Text)-maxContext):]
			}
		}
	}
	return lines
}

// NoFrontmatter says why a client finds no frontmatter in a text. It is empty when the
// text opens with a block.
func NoFrontmatter(text string) string {
	_, above, closed := frontmatterBlock(text)
	switch {
	case closed && above == 1 && text[0] == '-':
		return ""
	case closed:
		return "the opening --- is not at the start of the first line"
	case strings.HasPrefix(text, "---\r") && !strings.Contains(text, "\n"):
		return "its lines end in a bare carriage return"
	case strings.HasPrefix(strings.TrimSpace(text), "---"):
		return "the block is never closed with ---"
	}
	return "the file does not begin with ---"
}

// BelowFrontmatter returns the text of a Markdown file without its frontmatter.
func BelowFrontmatter(text string) string {
	if block, above, ok := frontmatterBlock(text); ok {
		for range above + strings.Count(block, "\n") + 1 {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	return text
}
