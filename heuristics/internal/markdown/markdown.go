// Package markdown splits a document into blocks as an agent reads it: from the source,
// with nothing left out. Markup that a renderer would hide, such as comments, link
// definitions and raw HTML, stays in the text.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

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

// maxDepth bounds the nesting of lists and quotes. Deeper markers are read as text.
const maxDepth = 24

// blockParser has no HTML parser on purpose: an agent sees a fence as a fence even when
// it follows a tag, where CommonMark sees more HTML.
var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized[parser.BlockParser](shallow{parser.NewListParser()}, 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized[parser.BlockParser](draining{parser.NewATXHeadingParser()}, 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized[parser.BlockParser](shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized[parser.BlockParser](draining{parser.NewParagraphParser()}, 1000),
	))
})

// shallow is a parser of containers that stops opening them at maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, pc)
}

// draining is a parser that first hands the finished blocks to the builder and drops their
// nodes. That spares them goldmark's pass over inline content, which nothing here reads.
type draining struct{ parser.BlockParser }

func (d draining) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if parent.Parent() == nil {
		b := pc.Get(builderKey).(*builder)
		// The last may be open, and may yet make a heading of the one before.
		for n, last := parent.FirstChild(), parent.LastChild(); n != last && n.NextSibling() != last; n = parent.FirstChild() {
			b.add(n, Block{})
			parent.RemoveChild(n)
		}
	}
	return d.BlockParser.Open(parent, r, pc)
}

var builderKey = parser.NewContextKey()

// Parse returns the blocks of a document in order.
func Parse(source string) []Block {
	source = strings.TrimPrefix(source, "\ufeff")
	if strings.Contains(source, "\r") {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	}
	b := builder{source: source, line: 1, blocks: make([]Block, 0, min(len(source)/120+1, 1024))}
	if front, rest, ok := cutFrontmatter(source); ok {
		b.blocks = append(b.blocks, Block{Kind: Frontmatter, Text: front, Line: 2})
		b.line += strings.Count(source[:len(source)-len(rest)], "\n")
		b.source = rest
	}
	pc := parser.NewContext()
	pc.Set(builderKey, &b)
	b.walk(blockParser().ParseStringSource(b.source, parser.WithContext(pc)), Block{})
	return b.blocks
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

type builder struct {
	source       string
	offset, line int // a position in source, and its line
	inComment    bool
	blocks       []Block
}

func (b *builder) lineAt(offset int) int {
	if offset >= b.offset {
		b.line += strings.Count(b.source[b.offset:offset], "\n")
	} else {
		b.line -= strings.Count(b.source[offset:b.offset], "\n")
	}
	b.offset = offset
	return b.line
}

// walk adds the blocks under parent; around holds what they inherit from their containers.
func (b *builder) walk(parent ast.Node, around Block) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		b.add(n, around)
	}
}

func (b *builder) add(n ast.Node, block Block) {
	switch n := n.(type) {
	case *ast.Paragraph:
		b.fill(&block, n.Source())
		b.addText(block)
	case *ast.Heading:
		block.Kind, block.Level = Heading, n.Level
		b.fill(&block, n.Source())
		b.addText(block)
	case *ast.CodeBlock:
		b.addCode(n, block)
	case *ast.List:
		block.Level++
		b.walk(n, block)
	case *ast.Blockquote:
		block.Quote = true
		b.walk(n, block)
	default:
		b.walk(n, block)
	}
}

// fill sets a block's text and line. It copies only when markers lie between the lines.
func (b *builder) fill(block *Block, lines []text.Segment) {
	if len(lines) == 0 {
		return
	}
	block.Line = b.lineAt(lines[0].Start)
	whole := true
	for i := 1; i < len(lines) && whole; i++ {
		whole = lines[i].Start == lines[i-1].Stop
	}
	if whole {
		block.Text = b.source[lines[0].Start:lines[len(lines)-1].Stop]
		return
	}
	var joined strings.Builder
	joined.Grow(lines[len(lines)-1].Stop - lines[0].Start)
	for i, line := range lines {
		s := b.source[line.Start:line.Stop]
		joined.WriteString(s)
		if i < len(lines)-1 && !strings.HasSuffix(s, "\n") {
			joined.WriteByte('\n')
		}
	}
	block.Text = joined.String()
}

func (b *builder) addCode(n *ast.CodeBlock, block Block) {
	if !n.Info.IsEmpty() {
		at := n.Info.Index()
		info := b.source[at.Start:at.Stop]
		language := strings.TrimLeft(info, "{.")
		if end := strings.IndexAny(language, " \t{},:"); end >= 0 {
			language = language[:end]
		}
		block.Info = strings.ToLower(language)
		if len(info) > len(language)+maxInfoExtra || len(language) > maxInfoExtra {
			b.blocks = append(b.blocks, Block{Text: info, Line: b.lineAt(at.Start), Level: block.Level, Quote: block.Quote})
		}
	}
	block.Kind, block.Indented, block.Commented = Code, n.CodeBlockKind == ast.CodeBlockKindIndented, b.inComment
	b.fill(&block, n.Value.Segments())
	if block.Text != "" {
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
	if strings.Contains(rest, "<!--") {
		spans = Spans(rest)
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
		switch {
		case strings.TrimSpace(part.Text) == "":
		case part.Kind == Paragraph && strings.Contains(part.Text, "|"):
			b.addRows(part)
		default:
			b.blocks = append(b.blocks, part)
		}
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
