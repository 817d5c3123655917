package markdown

import (
	"html"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

var (
	letters  = seek.NewSet(func(c byte) bool { return c < 0x80 && c|0x20 >= 'a' && c|0x20 <= 'z' })
	openers  = seek.Of(`&<*\"`)
	followed = seek.NewSet(func(c byte) bool { return letters.Has(c) || c == '#' || c == '/' || c == ')' })
)

// Words returns text without the markup that stands inside and between its words: entities,
// tags that only format, emphasis within a word and escaped slashes. A link's title loses
// its quotes, since it cites nobody. A tag's attributes go to the end. No line moves.
func Words(text string) string {
	var out, aside strings.Builder
	kept := 0
	for i := 0; ; i++ {
		if i = openers.Then(followed, text, i); i == len(text) {
			break
		}
		if start, end, with := markupAt(text, i); end > start && start >= kept {
			out.WriteString(text[kept:start])
			out.WriteString(with)
			if tag := text[start:end]; tag[0] == '<' && strings.Contains(tag, "=") {
				out.WriteString(strings.Repeat("\n", strings.Count(tag, "\n")))
				aside.WriteString(" . " + strings.ReplaceAll(tag, "\n", " "))
			}
			kept, i = end, end-1
		}
	}
	if kept == 0 {
		return text
	}
	return out.String() + text[kept:] + aside.String()
}

// markupAt returns the bounds of the markup whose mark is at i, and what it reads as.
func markupAt(text string, i int) (start, end int, with string) {
	const maxMark, maxAddress = 12, 300
	near := text[i:min(len(text), i+maxMark)]
	switch text[i] {
	case '&':
		if n := strings.IndexByte(near, ';') + 1; n > 0 {
			if plain := html.UnescapeString(near[:n]); plain != near[:n] {
				return i, i + n, spaces.Replace(plain)
			}
		}
	case '<':
		name := strings.TrimPrefix(near[1:], "/")
		if with, ok := formatting[name[:max(0, strings.IndexAny(name, " \n/>"))]]; ok {
			tag := text[i+1 : min(len(text), i+maxAddress)]
			if n := strings.IndexAny(tag, "<>"); n > 0 && tag[n] == '>' && (!strings.Contains(strings.TrimRight(tag[:n], " /"), " ") || strings.Contains(tag[:n], "=")) {
				return i, i + n + len("<>"), with
			}
		}
	case '*':
		if start = len(strings.TrimSuffix(text[:i], "*")); start < i && start > 0 && letters.Has(text[start-1]) && letters.Has(text[i+1]) {
			return start, i + 1, ""
		}
	case '\\':
		if text[i+1] == '/' {
			end = i + strings.IndexAny(text[i:min(len(text), i+maxAddress)]+" ", " \n")
			return i, end, strings.ReplaceAll(text[i:end], `\`, "")
		}
	case '"':
		if start = strings.LastIndexByte(text[:i], '"') - 1; text[i+1] == ')' && start > 0 && text[start] == ' ' {
			before := text[max(0, start-maxAddress):start]
			if strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "](") {
				return start, i + len(`")`), "). " + text[start+len(` "`):i]
			}
		}
	}
	return 0, 0, ""
}

var (
	spaces     = strings.NewReplacer("\u00a0", " ", "\n", " ", "\r", " ")
	formatting = map[string]string{
		"br": " ", "p": " ", "div": " ", "td": " ", "li": " ",
		"wbr": "", "span": "", "b": "", "i": "", "u": "", "em": "", "strong": "", "mark": "", "font": "", "small": "", "sub": "", "sup": "",
	}
)
