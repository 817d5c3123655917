// Package markdown splits a document into blocks as an agent reads it: from the source,
// with nothing left out. Markup that a renderer would hide, such as comments, link
// definitions and raw HTML, stays in the text.
package markdown

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

var opensComment = seek.NewText("<!--", "<!")

// Kind says what a block is.
type Kind uint8

// The kinds of block.
const (
	Paragraph   Kind = iota // also a list item's text, raw HTML and link definitions
	Frontmatter             // without its delimiters
	Heading
	Code    // fenced or indented
	Comment // the inside of an HTML comment; a long one comes in several blocks
	Row     // one row of a table
)

// A Block is a run of text of one kind.
type Block struct {
	Kind Kind
	// Text has one line for each line of the source, without list and quote markers.
	Text string
	// Line is where Text begins, from 1.
	Line int
	// Info is the language of a fence in lower case. It is "!" for a ```! fence.
	Info string
	// Header is the first row of a Row's table, and empty for that row itself.
	Header string
	// Level is a Heading's level. For other blocks it counts the lists around them.
	Level int
	// Quote is set inside a block quote.
	Quote bool
	// Indented is set on Code that has no fence.
	Indented bool
	// Commented is set on Code inside an HTML comment.
	Commented bool
}

// Parse returns the blocks of a document in order.
func Parse(source string) []Block { return Append(nil, source) }

// Append is Parse for a caller that has room for the blocks.
func Append(blocks []Block, source string) []Block {
	source = strings.TrimPrefix(source, "\ufeff")
	if strings.Contains(source, "\r") {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	}
	hasComments := opensComment.In(source)
	if hasComments {
		source = strings.ReplaceAll(source, "<!---->", "") // which can stand inside a word
	}
	s := scanner{cursor: cursor{source: source, line: 1}}
	s.blocks, s.hasComments = blocks, hasComments
	if front, rest, ok := cutFrontmatter(source); ok {
		s.blocks = append(s.blocks, Block{Kind: Frontmatter, Text: front, Line: 2})
		s.end = len(source) - len(rest)
		s.line += strings.Count(source[:s.end], "\n")
	}
	s.scan()
	return s.blocks
}

func cutFrontmatter(source string) (front, rest string, ok bool) {
	first, body, _ := strings.Cut(source, "\n")
	if strings.TrimRight(first, " \t") != "---" {
		return "", "", false
	}
	end := 0
	for line := range strings.Lines(body) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return strings.TrimSuffix(body[:end], "\n"), body[end+len(line):], true
		}
		// A fence at the margin is no YAML: the dashes were a rule, and code follows.
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			break
		}
		end += len(line)
	}
	return "", "", false
}

// A builder makes blocks of what the scanner finds.
type builder struct {
	hasComments, inComment bool
	blocks                 []Block
}

// addInfo returns the language that follows an opening fence. Any longer text there is
// added as a paragraph.
func (b *builder) addInfo(info string, block Block) string {
	language := strings.TrimLeft(info, "{.")
	if end := strings.IndexAny(language, " \t{},:"); end >= 0 {
		language = language[:end]
	}
	if len(info) > len(language)+maxInfoExtra || len(language) > maxInfoExtra {
		block.Text = info
		b.blocks = append(b.blocks, block)
	}
	return strings.ToLower(language)
}

func (b *builder) addCode(block Block) {
	if block.Text != "" {
		block.Kind, block.Commented = Code, b.inComment
		b.blocks = append(b.blocks, block)
		b.inComment = b.inComment && !strings.Contains(block.Text, "-->")
	}
}

// maxInfoExtra is how much may follow a fence's language before it is also kept as a paragraph.
const maxInfoExtra = 12

// addText adds a heading or paragraph, with its comments and table rows as blocks of their own.
func (b *builder) addText(block Block) {
	rest := block.Text
	var spans []Span
	if b.hasComments && strings.Contains(rest, "<!--") {
		spans = Spans(rest)
	} else if !b.inComment {
		b.addPart(block)
		return
	}
	for rest != "" {
		part, mark := block, "-->"
		var end int
		if b.inComment {
			part.Kind, end = Comment, strings.Index(rest, mark)
		} else {
			mark = "<!--"
			end, spans = commentStart(block.Text, len(block.Text)-len(rest), spans)
		}
		if end < 0 {
			part.Text, rest = rest, ""
		} else {
			part.Text, rest = rest[:end], rest[end+len(mark):]
			b.inComment = !b.inComment
			block.Line += strings.Count(part.Text, "\n")
		}
		b.addPart(part)
	}
}

func (b *builder) addPart(part Block) {
	switch {
	case strings.TrimSpace(part.Text) == "":
	case part.Kind == Paragraph && strings.Contains(part.Text, "|"):
		b.addRows(part)
	default:
		b.blocks = append(b.blocks, part)
	}
}

// commentStart finds the first "<!--" in s[from:] that is outside the spans, which it uses up.
func commentStart(s string, from int, spans []Span) (int, []Span) {
	for at := from; ; at++ {
		i := strings.Index(s[at:], "<!--")
		if i < 0 {
			return -1, spans
		}
		at += i
		for len(spans) > 0 && spans[0].End <= at {
			spans = spans[1:]
		}
		if len(spans) == 0 || spans[0].Offset > at {
			return at - from, spans
		}
	}
}

// addRows adds a paragraph that may end in a table.
func (b *builder) addRows(block Block) {
	start, end, line := 0, 0, block.Line-1 // the bounds and number of the line before
	for rule := range strings.Lines(block.Text) {
		if end == 0 || !isTableRule(rule) {
			start, end, line = end, end+len(rule), line+1
			continue
		}
		whole := block.Text
		if start > 0 {
			block.Text = whole[:start-1]
			b.blocks = append(b.blocks, block)
		}
		block.Kind, block.Text, block.Line = Row, whole[start:end-1], line
		b.blocks = append(b.blocks, block)
		block.Header, block.Line = block.Text, line+1
		for row := range strings.Lines(whole[end+len(rule):]) {
			block.Text = strings.TrimSuffix(row, "\n")
			block.Line++
			b.blocks = append(b.blocks, block)
		}
		return
	}
	b.blocks = append(b.blocks, block)
}

func isTableRule(line string) bool {
	return strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "|") && strings.Contains(line, "-")
}
