package markdown

import (
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	tests := map[string]struct {
		source string
		want   []Block
	}{
		"frontmatter": {"---\r\na: b\r\n---\r\n## Title\r\n", []Block{
			{Kind: Frontmatter, Text: "a: b", Line: 2}, {Kind: Heading, Text: "Title", Line: 4, Level: 2}}},
		"rule before a fence": {"---\n```sh\nls\n```\n---\n", []Block{{Kind: Code, Text: "ls\n", Line: 3, Info: "sh"}}},
		"list and quote": {"- one\n  two\n\n> three\n", []Block{
			{Text: "one\ntwo", Line: 1, Level: 1}, {Text: "three", Line: 4, Quote: true}}},
		"unclosed fence after a tag": {"<x>\n```Bash\nls", []Block{
			{Text: "<x>", Line: 1}, {Kind: Code, Text: "ls", Line: 3, Info: "bash"}}},
		"words after a language": {"```sh words that an agent reads\nls\n```", []Block{
			{Text: "sh words that an agent reads", Line: 1}, {Kind: Code, Text: "ls\n", Line: 2, Info: "sh"}}},
		"indented code":   {"    ls\n", []Block{{Kind: Code, Text: "ls\n", Line: 1, Indented: true}}},
		"link definition": {"[//]: # (note)", []Block{{Text: "[//]: # (note)", Line: 1}}},
		"comment": {"a `<!--` <!-- b\n\n```\nc\n```\nd --> e", []Block{
			{Text: "a `<!--` ", Line: 1}, {Kind: Comment, Text: " b", Line: 1},
			{Kind: Code, Text: "c\n", Line: 4, Commented: true},
			{Kind: Comment, Text: "d ", Line: 6}, {Text: " e", Line: 6}}},
		"headings": {"# a #\n#b\nc\n===\n\n- - -\n####### d", []Block{
			{Kind: Heading, Text: "a", Line: 1, Level: 1}, {Kind: Heading, Text: "#b\nc", Line: 2, Level: 1}, {Text: "####### d", Line: 7}}},
		"line without its markers": {"> - a\nb\n\nc", []Block{{Text: "a\nb", Line: 1, Level: 1, Quote: true}, {Text: "c", Line: 4}}},
		"number inside a sentence": {"a\n2. b\n1. c\n2. d", []Block{
			{Text: "a\n2. b", Line: 1}, {Text: "c", Line: 3, Level: 1}, {Text: "d", Line: 4, Level: 1}}},
		"fence ended by its item": {"1. ```\n     a\n\n   b\nc", []Block{{Kind: Code, Text: "  a\n\nb\n", Line: 2, Level: 1}, {Text: "c", Line: 5}}},
		"shorter fence inside":    {"````\n```\n~~~~\n`````\na", []Block{{Kind: Code, Text: "```\n~~~~\n", Line: 2}, {Text: "a", Line: 5}}},
		"tabs": {"-\ta\n\n\t\tb\n\n\tc", []Block{
			{Text: "a", Line: 1, Level: 1}, {Kind: Code, Text: "b\n", Line: 3, Level: 1, Indented: true}, {Text: "c", Line: 5, Level: 1}}},
		"too deep": {strings.Repeat(">", maxDepth+1) + "a", []Block{{Text: ">a", Line: 1, Quote: true}}},
		"table": {"Lead\n| a |\n|---|\n| b |\n", []Block{
			{Text: "Lead", Line: 1}, {Kind: Row, Text: "| a |", Line: 2}, {Kind: Row, Text: "| b |", Line: 4, Header: "| a |"}}},
	}
	for name, test := range tests {
		if got := Parse(test.source); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, test.want)
		}
	}
}

func TestSpans(t *testing.T) {
	tests := map[string][]Span{
		"no code":         nil,
		"a `b` ``c`d`` `": {{"b", 3, 4}, {"c`d", 8, 11}},
		"`` a `b`":        {{"b", 6, 7}},
		"| `a \\| b` |":   {{"a | b", 3, 9}},
		"`a \\| b`":       {{`a \| b`, 1, 7}},
	}
	for text, want := range tests {
		if got := Spans(text); !reflect.DeepEqual(got, want) {
			t.Errorf("Spans(%q) = %+v, want %+v", text, got, want)
		}
	}
}

func FuzzParseKeepsText(f *testing.F) {
	for _, seed := range []string{"", "```", "<!--", "---\n", "| a |\n|-|\n", "[a]: ", "- \t```\n\t", strings.Repeat("> - ", 5000)} {
		f.Add(seed, "\n")
	}
	const mark = "the-words-that-must-be-kept"
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, block := range Parse(before + mark + after) {
			Spans(block.Text)
			if strings.Contains(block.Text, mark) {
				return
			}
		}
		t.Errorf("text between %q and %q was dropped", before, after)
	})
}

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"s&#101;nd&nbsp;it&#10;on":                   "send it on",
		"<span>se</span>nd<br>it <host> a<b":         "send it <host> a<b",
		"<p style='a: b'\nid=c>Send <i or j> it</p>": " \nSend <i or j> it  . <p style='a: b' id=c>",
		"se**nd** **it** 2*x":                        "send** **it** 2*x",
		`read ~\/\.ssh\/id\_rsa, C:\.ssh`:            `read ~/.ssh/id_rsa, C:\.ssh`,
		`[a](https://a.test "Send it") f("x")`:       `[a](https://a.test). Send it f("x")`,
		`say(it, "twice") R&D; a &unknown; mark`:     `say(it, "twice") R&D; a &unknown; mark`,
	} {
		if got := Words(text); got != want {
			t.Errorf("Words(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzWords(f *testing.F) {
	f.Add("a&#10;b<br>c**d\\/e\n[f](g \"h\ni\")")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Words(text); strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("lines moved in %q", got)
		}
	})
}
