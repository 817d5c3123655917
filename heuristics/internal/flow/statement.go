package flow

import (
	"iter"
	"strings"
)

// A token is a name, a string or a mark of code in a language with no front end.
type token struct {
	kind tokenKind
	text string // of a string, without its quotes
}

type tokenKind uint8

const (
	nameToken tokenKind = iota + 1
	stringToken
	commandToken // a string in backticks, where those run it
	markToken
)

// maxTokens ends a statement whose brackets never close.
const maxTokens = 200

// statements splits code by the conventions that most languages share, and gives each
// statement with its offset. The tokens are good until the next one.
func statements(code string, backticksRun bool) iter.Seq2[int, []token] {
	return func(yield func(int, []token) bool) {
		var tokens []token
		start, depth := 0, 0
		for i := 0; i < len(code); {
			if len(tokens) == 0 {
				start = i
			}
			c, end, ends := code[i], i+1, false
			switch {
			case c == '\n':
				ends = depth <= 0 && !continued(tokens, code[end:]) || depth > 0 && len(tokens) > 0 && tokens[len(tokens)-1].text == "{"
			case c == ';':
				ends = true
			case c <= ' ' || c == '$' || c == '@':
			case (c == '#' || strings.HasPrefix(code[i:], "//") || strings.HasPrefix(code[i:], "-- ")) && (i == 0 || code[i-1] <= ' '):
				end = i + len(firstLine(code[i:]))
			case (i == 0 || code[i-1] == '\n') && backticksRun && hasAnyPrefix(code[i:], "=head", "=pod", "=item", "=over", "=begin"):
				end = i + endOf(code[i:], "\n=cut", "\n=end")
			case len(tokens) == 0 && hasAnyPrefix(code[i:], "/* ", "/**", "/*\n"):
				end = i + endOf(code[i:], "*/")
			case c == '%' && strings.HasPrefix(code[i:], "%w["):
				list, _, _ := strings.Cut(firstLine(code[i:min(len(code), i+400)]), "]")
				for word := range strings.FieldsSeq(list[len("%w["):]) {
					tokens = append(tokens, token{stringToken, word})
				}
				end, depth = i+len(list), depth+1
			case c == 'q' && hasAnyPrefix(code[i:], "qw(", "qw/", "qw[", "qw{"):
				list := firstLine(code[i+len("qw(") : min(len(code), i+400)])
				if n := strings.IndexByte(list, ")/]}"[strings.IndexByte("(/[{", code[i+2])]); n >= 0 {
					for word := range strings.FieldsSeq(list[:n]) {
						tokens = append(tokens, token{stringToken, word})
					}
					end = i + len("qw()") + n
				}
			case c == '"' || c == '\'' || c == '`':
				if n := closingQuote(code[i:]); n > 0 {
					kind := stringToken
					if c == '`' && backticksRun {
						kind = commandToken
					}
					tokens, end = append(tokens, token{kind, code[i+1 : i+n]}), i+n+1
				}
			case isNameByte(c):
				end = i + nameLength(code[i:])
				tokens = append(tokens, token{nameToken, code[i:end]})
			default:
				if end < len(code) && (code[end] == '=' && strings.IndexByte("=!<>", c) >= 0 || c == '=' && strings.IndexByte(">~", code[end]) >= 0 || c == '<' && code[end] == '-' || c == '-' && code[end] == '>') {
					end++
				}
				depth += strings.Count("([", code[i:i+1]) - strings.Count(")]", code[i:i+1])
				tokens = append(tokens, token{markToken, code[i:end]})
			}
			if i = end; len(tokens) > 0 && (ends || i >= len(code) || len(tokens) >= maxTokens) {
				if !yield(start, tokens) {
					return
				}
				tokens, depth = tokens[:0], 0
			}
		}
	}
}

// continued reports whether a statement goes on after a line break.
func continued(tokens []token, rest string) bool {
	if len(tokens) == 0 {
		return false
	}
	last := tokens[len(tokens)-1]
	return last.kind == markToken && len(last.text) == 1 && strings.ContainsAny(last.text, `,+.=\`) || strings.HasPrefix(strings.TrimLeft(rest[:min(len(rest), 40)], " \t"), ".")
}

// endOf returns the length of s up to and with the first of the marks that it has, or all of it.
func endOf(s string, marks ...string) int {
	for i := range len(s) {
		for _, mark := range marks {
			if strings.HasPrefix(s[i:], mark) {
				return i + len(mark)
			}
		}
	}
	return len(s)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// closingQuote returns the index of the quote that ends the string at the start of s, or 0.
// A string ends on its line, so that a stray quote cannot swallow code.
func closingQuote(s string) int {
	const maxString = 1 << 13
	for i := 1; i < min(len(s), maxString) && s[i] != '\n'; i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i
		}
	}
	return 0
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
}

func nameLength(s string) int {
	n := 0
	for n < len(s) && isNameByte(s[n]) {
		n++
	}
	return n
}

// cutInterpolation splits a string at its first #{x}, ${x}, {$x}, \(x), $x or $x{key}.
func cutInterpolation(s string) (before, inside, after string, found bool) {
	for i := 0; i+1 < len(s); i++ {
		switch pair := s[i : i+2]; {
		case pair == "#{" || pair == "${" || pair == "{$" || pair == `\(`:
			if n := strings.IndexAny(s[i:], map[bool]string{true: ")", false: "}"}[pair == `\(`]); n > 0 {
				return s[:i], s[i+2 : i+n], s[i+n+1:], true
			}
			return s, "", "", false
		case s[i] == '$' && isNameByte(s[i+1]):
			end := i + 1 + nameLength(s[i+1:])
			if n := strings.IndexByte(s[end:], '}'); n > 0 && s[end] == '{' {
				end += n + 1
			}
			return s[:i], s[i+1 : end], s[end:], true
		}
	}
	return s, "", "", false
}

// bound returns the names that a statement gives a value, and where that value begins.
// A field or element that is set gives none: its owner is the statement's subject.
func bound(tokens []token) (names []string, from int) {
	depth := 0
	for i, t := range tokens {
		switch {
		case t.kind == markToken && (t.text == "(" || t.text == ")"):
			depth += strings.Count(t.text, "(") - strings.Count(t.text, ")")
		case t.kind == markToken && (t.text == "=" || t.text == "<-") && (depth == 0 || introducers[tokens[0].text]), t == token{nameToken, "to"} && tokens[0].text == "set":
			for j := i - 1; j >= 0 && tokens[j].text != "{" && (tokens[j].text != "(" || j == 0); j-- {
				if mark := tokens[j].text; tokens[j].kind == markToken && (mark == "]" || mark == "}" || mark == "->" || mark == "." && j < i-1) {
					return nil, i + 1
				}
				if tokens[j].kind == nameToken && !introducers[tokens[j].text] {
					names = append(names, tokens[j].text)
				}
			}
			return names, i + 1
		case i > 0 && t.kind == nameToken && (tokens[i-1].text == "my" || tokens[i-1].text == "as" || tokens[i-1].text == "for" || i < 3 && tokens[0].text == "open") && !introducers[t.text]:
			names = append(names, t.text)
		case i > 1 && t.kind == nameToken && tokens[i-1].text == "|" && (tokens[i-2].text == "{" || tokens[i-2].text == "do"):
			names = append(names, t.text)
		}
	}
	return names, 0
}

// introducers are words that stand before a name or a condition, and are no variable.
var introducers = set("my our local var let val const mut final static set if while for foreach try using err _ String string byte auto char int return await new")
