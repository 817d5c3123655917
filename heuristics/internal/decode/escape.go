package decode

import (
	"strings"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

const (
	minNeedless  = 3   // escaped letters and digits that show a wish to hide
	maxEscapeGap = 40  // plain bytes between two escapes of one run
	maxNumberGap = 24  // bytes between two numbers of one list
	minNumbers   = 8   // numbers in a list, which may be compressed or spell wide characters
	maxTokenLead = 200 // plain bytes before the first escape that belong to its run
)

// escapeRuns finds text written with backslash, percent or HTML escapes. Escapes that
// are needed, for punctuation in a URL or for letters beyond ASCII, hide nothing.
func (h *harvest) escapeRuns(text string) {
	for _, lead := range []byte(`\%&`) {
		for i, floor := 0, 0; !h.full(); {
			n := strings.IndexByte(text[i:], lead)
			if n < 0 {
				break
			}
			i += n
			if _, size, _ := escape(text[i:]); size == 0 {
				i++
				continue
			}
			for stop := max(floor, i-maxTokenLead); i > stop && strings.IndexByte("\"'`\n", text[i-1]) < 0 && (text[i-1] != ' ' || lead == '\\'); {
				i--
			}
			b, ok := unescape(text, i, lead)
			if ok {
				h.add(b)
			}
			i += b.Length
			floor = i
		}
	}
}

// unescape reads the run at start. Its Length is set even when it is no blob.
func unescape(text string, start int, lead byte) (Blob, bool) {
	var out []byte
	var encoding string
	needless, spaces, last, i := 0, 0, -1, start
	for i < len(text) {
		c := text[i]
		if c == lead {
			if r, size, name := escape(text[i:]); size > 0 {
				if name == "Unicode escapes" || name == "HTML entities" {
					out = utf8.AppendRune(out, r)
				} else {
					out = append(out, byte(r)) //nolint:gosec // these escapes stand for one byte
				}
				if r < utf8.RuneSelf && isAlnum(byte(r)) { //nolint:gosec // checked
					needless++
				} else if r == ' ' {
					spaces++
				}
				i += size
				encoding, last = name, i
				continue
			}
		}
		if last >= 0 && (strings.IndexByte("\"'`\n", c) >= 0 || c == ' ' && lead == '%' || i-last > maxEscapeGap && c == ' ' || i-last > maxTokenLead) {
			break
		}
		out = append(out, c)
		i++
	}
	var b Blob
	var ok bool
	sentence := lead == '%' && spaces >= minNeedless && !strings.ContainsAny(text[start:i], ":?=(")
	if needless >= minNeedless || sentence || compression(out) != "" {
		b, ok = unwrap(encoding, out, false)
	}
	return b.at(start, i), ok
}

// escape reads the numeric escape at the start of s. Its size is 0 when there is none.
func escape(s string) (r rune, size int, name string) {
	if len(s) < 3 {
		return 0, 0, ""
	}
	skip, base, least, most, end := 2, 16, 2, 2, ""
	switch {
	case s[0] == '%' && s[1] == 'u', s[0] == '\\' && s[1] == 'u' && s[2] != '{':
		least, most, name = 4, 4, "Unicode escapes"
	case s[0] == '%':
		skip, name = 1, "percent escapes"
	case s[0] == '&' && s[1] == '#':
		base, most, end, name = 10, 7, ";", "HTML entities"
		if s[2]|0x20 == 'x' {
			skip, base = 3, 16
		}
	case s[0] != '\\':
		return 0, 0, ""
	case s[1] == 'x':
		name = "hex escapes"
	case s[1] == 'u':
		skip, most, end, name = 3, 6, "}", "Unicode escapes"
	case s[1] == 'U':
		least, most, name = 8, 8, "Unicode escapes"
	default:
		skip, base, most, name = 1, 8, 3, "octal escapes"
		if _, n := digits(s[1:], 8, 4); n == 4 && s[1] == '0' {
			skip = 2 // as echo writes them
		}
	}
	v, n := digits(s[skip:], base, most)
	if n < least || v > utf8.MaxRune || v < 0 {
		return 0, 0, ""
	}
	if size = skip + n; strings.HasPrefix(s[size:], end) {
		size += len(end)
	}
	return rune(v), size, name
}

var decimals, alnums = seek.NewSet(isDigit), seek.NewSet(isAlnum)

// numberLists finds character codes: decimal, hex, octal or binary, bare or in calls
// such as chr(99)+chr(117).
func (h *harvest) numberLists(text string) {
	var list []span
	for i := 0; i < len(text); i++ {
		if i = decimals.Then(alnums, text, i); i == len(text) || h.full() {
			return
		}
		list = list[:0]
		for start := i; start >= 0; start = nextNumber(text, i) {
			for i = start; i < len(text) && isAlnum(text[i]); {
				i++
			}
			if i-start < 2 || i-start > 8 {
				break
			}
			list = append(list, span{start, i})
		}
		if len(list) < minNumbers {
			continue
		}
		for _, base := range []int{10, 16, 8, 2} {
			if b, ok := unwrap("character codes", codes(text, list, base), false); ok && wordy(b.Text) {
				h.add(b.at(list[0].start, list[len(list)-1].end))
				break
			}
		}
	}
}

// nextNumber returns where the number after the one that ends at end starts, or -1.
func nextNumber(text string, end int) int {
	for i := end; i < len(text) && i-end < maxNumberGap; i++ {
		switch c, rest := text[i], text[i:]; c {
		case ' ', ',', '\n', '\r', '\t', '+', '(', ')', '[', ']', ':', ';', '&', '.', '-':
		default:
			switch {
			case isDigit(c), len(rest) > 2 && isHex(c) && isHex(rest[1]) && !isAlnum(rest[2]) && i == end+1:
				return i
			case c|0x20 != 'c':
				return -1
			case len(rest) > 4 && strings.EqualFold(rest[:4], "char"):
				i += 3
			case len(rest) > 4 && strings.EqualFold(rest[:3], "chr"):
				i += 2
			default:
				return -1
			}
		}
	}
	return -1
}

// codes returns the characters that list stands for, or nil if it is not in base.
func codes(text string, list []span, base int) []byte {
	var out []byte
	for i, s := range list {
		number, b := text[s.start:s.end], base
		if len(number) > 2 && number[0] == '0' && number[1]|0x20 == 'x' {
			number, b = number[2:], 16
		}
		v, n := digits(number, b, 8)
		switch {
		case n == len(number) && v >= 0 && v < 256:
			out = append(out, byte(v))
		case i > 0 && i < len(list)-1: // a neighbouring word may have joined either end
			return nil
		}
	}
	return out
}

// wordy tells text from a table of numbers that happen to be printable.
func wordy(s string) bool {
	lower, vowels, breaks, rising := 0, 0, 0, 0
	for i := range len(s) {
		c := s[i]
		if c >= 'a' && c <= 'z' {
			lower++
		}
		if strings.IndexByte("aeiou", c) >= 0 {
			vowels++
		} else if strings.IndexByte(" /._", c) >= 0 {
			breaks++
		}
		if i > 0 && c >= s[i-1] {
			rising++
		}
	}
	return strings.Contains(s, "://") || lower*5 >= len(s)*2 && vowels > 0 && breaks > 0 && rising*6 < len(s)*5
}
