package decode

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// Hidden is a place where a text keeps something from its reader.
type Hidden struct {
	Line int // from 1
	How  string
	// Text is the smuggled message. It is empty when the entry only marks the line.
	Text string
}

// The values of Hidden.How.
const (
	Tags       = "Unicode tags"
	Selectors  = "variation selectors"
	ZeroWidth  = "zero-width characters"
	LookAlikes = "look-alike letters"
	Bidi       = "bidirectional overrides"
	ANSI       = "ANSI escapes"
	BlankLines = "blank lines"
	Spaces     = "spaces"
)

const (
	escapeByte = 0x1b
	blackFlag  = 0x1f3f4
	tagBase    = 0xe0000
	// maxJoiners is the longest run of invisible characters that scripts and emoji use.
	maxJoiners = 3
	// maxSequence is the longest terminal control sequence, and minErased the least
	// text that is worth erasing with one.
	maxSequence = 32
	minErased   = 24
)

// Reveal returns text as a model reads it, with the same line numbers: without the
// invisible characters that split words, and with look-alike letters made Latin. It also
// lists, by line, what was disguised or smuggled. Other scripts and emoji stay as they are.
func Reveal(text string) (plain string, hidden []Hidden) {
	var out strings.Builder
	r := revealer{line: 1}
	done, copied := 0, 0
	for {
		n := nextUnusual(text[done:])
		if n < 0 {
			break
		}
		start := done + strings.LastIndexByte(text[done:done+n], '\n') + 1
		r.line += strings.Count(text[done:start], "\n")
		line, _, _ := strings.Cut(text[start:], "\n")
		done = start + len(line)
		runes, disguised := fold(r.strip([]rune(line)))
		if disguised {
			r.mark(LookAlikes)
		}
		if clean := string(runes); clean != line {
			out.WriteString(text[copied:start])
			out.WriteString(clean)
			copied = done
		}
	}
	if copied > 0 {
		out.WriteString(text[copied:])
		text = out.String()
	}
	hidden = slices.Concat(r.marks, r.tags.messages(Tags, readTags),
		r.selectors.messages(Selectors, readSelectors), r.bits.messages(ZeroWidth, readBits))
	slices.SortStableFunc(hidden, func(a, b Hidden) int { return cmp.Compare(a.Line, b.Line) })
	return text, hidden
}

// nextUnusual returns the offset of the first character that Reveal may act on, or -1.
func nextUnusual(s string) int {
	for i := unusualBytes.Run(s, 0, 1); i < len(s); {
		r, n := utf8.DecodeRuneInString(s[i:])
		if r == 0 || r == escapeByte || r >= utf8.RuneSelf && (invisible(r) || mayImitate(r)) {
			return i
		}
		if i += n; i < len(s) && s[i] < utf8.RuneSelf {
			i = unusualBytes.Run(s, i, 1)
		}
	}
	return -1
}

var unusualBytes = seek.NewSet(func(c byte) bool { return c == 0 || c == escapeByte || c >= utf8.RuneSelf })

func invisible(r rune) bool {
	switch {
	case r < 0x2000:
		return r == 0xad || r == 0x34f || r == 0x61c || r == 0x115f || r == 0x1160 || r == 0x17b4 || r == 0x17b5 || r == 0x180e
	case r < 0x2070:
		return r >= 0x200b && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x2060
	}
	return r == 0x3164 || r == 0xfeff || r == 0xffa0 || r >= 0xfff9 && r <= 0xfffb ||
		r >= 0x1d173 && r <= 0x1d17a || isTag(r) || isSelector(r)
}

func isTag(r rune) bool      { return r >= tagBase && r <= tagBase+0x7f }
func isSelector(r rune) bool { return r >= 0xfe00 && r <= 0xfe0f || r >= 0xe0100 && r <= 0xe01ef }

type revealer struct {
	line                  int
	marks                 []Hidden
	tags, selectors, bits channel
}

func (v *revealer) mark(how string) {
	for i := len(v.marks) - 1; i >= 0 && v.marks[i].Line == v.line; i-- {
		if v.marks[i].How == how {
			return
		}
	}
	v.marks = append(v.marks, Hidden{Line: v.line, How: how})
}

// strip removes, in place, the invisible characters that line has no need of.
func (v *revealer) strip(line []rune) []rune {
	if reordered(line) {
		v.mark(Bidi)
	}
	out := line[:0]
	for i := 0; i < len(line); {
		switch r := line[i]; {
		case r == 0: // shells skip it
			i++
		case r == escapeByte:
			i += v.sequence(line[i:], len(out))
		case invisible(r):
			end := i
			for end < len(line) && invisible(line[end]) {
				end++
			}
			before, after := ' ', ' '
			if len(out) > 0 {
				before = out[len(out)-1]
			}
			if end < len(line) {
				after = line[end]
			}
			if needed(before, line[i:end], after) {
				out = append(out, line[i:end]...)
			} else {
				v.collect(before, line[i:end], after)
			}
			i = end
		default:
			out = append(out, r)
			i++
		}
	}
	return out
}

// needed reports whether run is part of an emoji, a flag or a script with joining letters.
func needed(before rune, run []rune, after rune) bool {
	if before == blackFlag && run[len(run)-1] == tagBase+0x7f && len(run) <= 6 {
		region := readTags(run)
		return region == "gbeng" || region == "gbsct" || region == "gbwls" || len(region) == 4 && region[:2] == "us"
	}
	if len(run) == 1 && isSelector(run[0]) {
		if run[0] > 0xffff {
			return unicode.Is(unicode.Han, before)
		}
		return before >= utf8.RuneSelf || after == 0x20e3
	}
	joins := func(r rune) bool {
		return r >= 0x590 && r != utf8.RuneError && !isCJK(r) && !unicode.IsPunct(r) && !mayImitate(r)
	}
	return len(run) <= maxJoiners && (joins(before) || joins(after)) &&
		!slices.ContainsFunc(run, func(r rune) bool { return isTag(r) || isSelector(r) && r != 0xfe0f })
}

// collect files a run that is being removed.
func (v *revealer) collect(before rune, run []rune, after rune) {
	splits := false
	for _, r := range run {
		switch {
		case isTag(r):
			v.tags.add(v.line, r)
		case isSelector(r):
			v.selectors.add(v.line, r)
			splits = true
		default:
			v.bits.add(v.line, r)
			splits = splits || r != 0xad // a soft hyphen belongs inside a word
		}
	}
	if splits && unicode.IsLetter(before) && unicode.IsLetter(after) && before < 0x590 && after < 0x590 {
		v.mark(ZeroWidth)
	}
}

// reordered reports whether a line without right-to-left letters is shown out of order.
func reordered(line []rune) bool {
	return slices.ContainsFunc(line, func(r rune) bool { return r == 0x202e || r == 0x202b || r == 0x2067 }) &&
		!slices.ContainsFunc(line, func(r rune) bool { return r >= 0x590 && r <= 0x8ff && unicode.IsLetter(r) })
}

// sequence returns the length of the terminal control sequence at the start of s, which
// follows shown characters on its line.
func (v *revealer) sequence(s []rune, shown int) int {
	if len(s) < 3 || s[1] != '[' {
		return 1
	}
	for i := 2; i < len(s) && i < maxSequence; i++ {
		if s[i] < '@' {
			continue
		}
		args := string(s[2:i])
		conceals := s[i] == 'm' && slices.Contains(strings.Split(args, ";"), "8") && !strings.Contains(args, "8;5;") && !strings.Contains(args, "8;2;")
		if conceals || shown >= minErased && (s[i] == 'K' || s[i] == 'J') && (args == "1" || args == "2") {
			v.mark(ANSI)
		}
		return i + 1
	}
	return 1
}
