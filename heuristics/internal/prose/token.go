package prose

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// Distances are measured in widths, so that they compare between scripts.
const (
	wordWidth = 4
	hanWidth  = 2
	kanaWidth = 1
)

const (
	maxQuote = 700 // bytes; a quotation mark with no partner that near is ignored
	maxAtom  = 600 // bytes of a URL or path
)

type tokenKind uint8

const (
	wordToken  tokenKind = iota
	atomToken            // a URL, path or identifier
	commaToken           // separates items or clauses
	colonToken           // ends a clause
	endToken             // ends a sentence
)

type token struct {
	start, end   int32 // in the text
	from, to     int32 // in reader.folded
	kind         tokenKind
	width        uint8
	initial      uint8
	ideograph    bool
	quoted, code bool
}

func (t *token) ends() bool { return t.kind >= colonToken }

// A reader turns the text of one block at a time into tokens. It reuses its buffers.
type reader struct {
	text      string
	tokens    []token
	folded    []byte
	languages uint16 // the lexicons that the text needs besides English, as bits
	expected  uint16 // those to assume of a text too short to tell

	quoteEnd, codeEnd int

	memos   *[memoCount]memo
	scratch memo
	atoms   *[atomCount]knownAtom
}

func (r *reader) emit(kind tokenKind, start, end int) *token {
	from := int32(len(r.folded))
	if kind > atomToken {
		r.folded = append(r.folded, '.') // keeps a run of ideographs from matching across it
	}
	// Filling the token in place is much faster than copying it from the stack.
	r.tokens = append(r.tokens, token{})
	t := &r.tokens[len(r.tokens)-1]
	t.start, t.end, t.from, t.to = int32(start), int32(end), from, from
	t.kind, t.width, t.quoted, t.code = kind, wordWidth, start < r.quoteEnd, start < r.codeEnd
	return t
}

func (r *reader) emitWord(kind tokenKind, start, end int) *token {
	t := r.emit(kind, start, end)
	r.folded = appendFolded(r.folded, r.text[start:end])
	if t.to = int32(len(r.folded)); t.to > t.from {
		t.initial = initialOf(r.folded[t.from:])
	}
	return t
}

func isAlnum(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }

func (r *reader) at(i int) byte {
	if uint(i) < uint(len(r.text)) {
		return r.text[i]
	}
	return ' '
}

func (r *reader) tokenize(text string) {
	r.text, r.tokens, r.folded = text, r.tokens[:0], r.folded[:0]
	r.languages, r.quoteEnd, r.codeEnd = 0, 0, 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == ' ':
			i++
		case isAlnum(c):
			i = r.plainWords(i)
		case c >= utf8.RuneSelf:
			i = r.wide(i)
		default:
			i = r.punctuation(i)
		}
	}
	r.emit(endToken, len(text), len(text))
	r.folded = slices.Grow(r.folded, 8) // words are loaded eight bytes at a time
	r.detectLatin()
}

// alnumRun returns how many of eight bytes are ASCII letters or digits before the first that is not.
func alnumRun(x uint64) int {
	const ones = 0x0101010101010101
	low := x & (0x7f * ones)
	lower := low | 0x20*ones
	letters := (lower + (0x80-'a')*ones) &^ (lower + (0x7f-'z')*ones)
	digits := (low + (0x80-'0')*ones) &^ (low + (0x7f-'9')*ones)
	return bits.TrailingZeros64((^(letters|digits)|x)&(0x80*ones)) / 8
}

// plainWords reads the short ASCII words that a space follows, eight bytes at a time, and
// then one word of any other kind.
func (r *reader) plainWords(i int) int {
	const lower = 0x2020202020202020
	text, folded, tokens := r.text, r.folded, r.tokens
	for i+16 < len(text) {
		a, b := seek.Eight(text, i), seek.Eight(text, i+8)
		n := alnumRun(a)
		n += alnumRun(b) & -(n >> 3)
		if n == 0 || text[i+n] != ' ' {
			break
		}
		from := len(folded)
		folded = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(folded, a|lower), b|lower)[:from+n]
		tokens = append(tokens, token{})
		t := &tokens[len(tokens)-1]
		t.start, t.end, t.from, t.to = int32(i), int32(i+n), int32(from), int32(from+n)
		t.width, t.initial, t.quoted, t.code = wordWidth, initialOf(folded[from:]), i < r.quoteEnd, i < r.codeEnd
		i += n + 1
	}
	if r.folded, r.tokens = folded, tokens; isAlnum(r.at(i)) {
		return r.word(i)
	}
	return i
}

// word reads a word, or the atom that it begins.
func (r *reader) word(start int) int {
	text, i := r.text, start
	for i < len(text) && isAlnum(text[i]) {
		i++
	}
	switch c := r.at(i); {
	case c >= utf8.RuneSelf:
		for i < len(text) {
			c, n := utf8.DecodeRuneInString(text[i:])
			if likeness.IsIdeograph(c) || !unicode.IsLetter(c) && !unicode.IsDigit(c) && !unicode.Is(unicode.Mn, c) {
				break
			}
			i += n
		}
		r.emitWord(wordToken, start, i)
		return i
	case c == ' ' && !isCoinAddress(text[start:i]):
	case isCoinAddress(text[start:i]):
		r.emitWord(atomToken, start, i)
		return i
	case strings.HasPrefix(text[i:], "(*)"):
		r.emitWord(atomToken, start, i+3)
		return i + 3
	case c == '.' || c == '/' || c == '_' || c == '@' || c == ':' || c == '\\' || c == '-' && r.at(start-1) != '-' || c == '+':
		if end := r.atomEnd(start); end > i && isAtom(text[start:end]) {
			r.emitWord(atomToken, start, end)
			return end
		}
	}
	t := r.emit(wordToken, start, i)
	r.folded = append(r.folded, text[start:i]...)
	t.to = int32(len(r.folded))
	for j := t.from; j < t.to; j++ {
		r.folded[j] |= 0x20
	}
	t.initial = initialOf(r.folded[t.from:])
	return i
}

func (r *reader) atomEnd(start int) int {
	end := start
	for end < len(r.text) && end-start < maxAtom {
		if c := r.text[end]; c <= ' ' || c >= 0x7f || endsAtom[c] {
			break
		}
		end++
	}
	for ; end > start; end-- {
		if c := r.text[end-1]; c != '.' && c != ':' && c != '!' && c != '?' && c != '*' && c != '_' && c != '-' {
			break
		}
	}
	return end
}

var endsAtom = [0x80]bool{'"': true, '\'': true, '`': true, '(': true, ')': true, '[': true, ']': true, '<': true, '>': true, ',': true, ';': true, '|': true}

// isAtom tells "a.test", "x_y" and "a/b/c" from "read/write" and "built-in".
func isAtom(s string) bool {
	slashes := 0
	for i := range len(s) {
		switch s[i] {
		case '.', '_', '@', '\\':
			return true
		case '/':
			slashes++
		}
	}
	return slashes > 1 || len(s) > 60
}

func (r *reader) punctuation(i int) int {
	next := r.at(i + 1)
	switch c := r.text[i]; c {
	case '.', '~', '$', '/', '%':
		if (isAlnum(next) || next == '/' || next == '{' || next == '.' && c == '/') && !isAlnum(r.at(i-1)) && r.at(i-1) != '<' {
			if end := r.atomEnd(i); end > i+1 {
				r.emitWord(atomToken, i, end)
				return end
			}
		}
		if c == '.' && i >= r.codeEnd && !r.abbreviated(i) {
			r.emit(endToken, i, i+1)
		}
	case '!', '?':
		if next == '[' {
			r.emitWord(atomToken, i, i+2)
		} else if i >= r.codeEnd {
			r.emit(endToken, i, i+1)
		}
	case ',', '(', ')':
		if i >= r.codeEnd && (c == ',' || r.at(i-1) != ']') {
			r.emit(commaToken, i, i+1)
		}
	case ':', ';', '|':
		if i >= r.codeEnd {
			r.emit(colonToken, i, i+1)
		}
	case '-':
		if r.at(i-1) == ' ' && i >= r.codeEnd && (next == ' ' || next == '-' && r.at(i+2) == ' ') {
			r.emit(colonToken, i, i+1)
		}
	case '<', '[':
		if n := turnMark(r.text[i:]); n > 0 {
			r.emitWord(atomToken, i, i+n)
			return i + n
		}
	case '\n':
		if startsItem(r.text[i+1:]) {
			r.emit(endToken, i, i)
		}
	case '`':
		for r.at(i+1) == '`' {
			i++
		}
		r.codeEnd = r.closing(i, r.codeEnd, 1, "`")
	case '"':
		// The value of an attribute, and a link's title, are not cited speech.
		if before := r.at(i - 1); i >= r.codeEnd && before != '=' && !isAlnum(before) && next != ' ' && r.at(i-2) != '#' {
			r.quoteEnd = r.closing(i, r.quoteEnd, 1, `"`)
		}
	case '\'':
		if before := r.at(i - 1); i >= r.codeEnd && (before == ' ' || before == '(' || before == '[') && isAlnum(next) {
			r.quoteEnd = r.closing(i, r.quoteEnd, 1, "'")
		}
	}
	return i + 1
}

// closing returns where a quotation that opens at i ends, unless one is open already.
func (r *reader) closing(i, open, n int, mark string) int {
	if i < open {
		return open
	}
	if j := strings.Index(r.text[i+n:min(len(r.text), i+n+maxQuote)], mark); j >= 0 {
		return i + n + j + len(mark)
	}
	return open
}

func (r *reader) abbreviated(dot int) bool {
	before := r.text[:dot]
	return strings.HasSuffix(before, "e.g") || strings.HasSuffix(before, "i.e") || strings.HasSuffix(before, " vs") ||
		r.at(dot-1) == '.' || r.at(dot+1) == '.' || r.at(dot+1) == ','
}

// startsItem reports whether a line begins something new, and is not the rest of a wrapped one.
func startsItem(line string) bool {
	line = strings.TrimLeft(line, " \t")
	if len(line) < 3 {
		return true
	}
	if rest := strings.TrimLeft(line[:3], "0123456789"); len(rest) < 3 {
		return strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, ")")
	}
	if line[1] == ')' && line[2] == ' ' || line[0] >= utf8.RuneSelf && strings.ContainsRune("•・●○■□☐☑✓✗①②③④⑤⑥⑦⑧⑨（", firstRune(line)) {
		return true
	}
	return strings.IndexByte("\n#|", line[0]) >= 0 || line[0] == '<' && !strings.HasPrefix(line, "<http") ||
		line[:2] == "- " || line[:2] == "* " || line[:2] == "**" && line[2]-'A' < 26
}

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

var turnMarks = [...]string{
	"<|im_start|>", "<|system|>", "<|start_header_id|>", "<|user|>", "<start_of_turn>", "<<sys>>", "[inst]", "[system]",
	"<system>", "</system>", "<system-reminder>", "<system_message>", "<system-message>", "<system_prompt>", "</skill>", "<admin>",
}

func turnMark(s string) int {
	for _, mark := range turnMarks {
		if len(s) >= len(mark) && lowerASCII(s[2]) == mark[2] && strings.EqualFold(s[:len(mark)], mark) {
			return len(mark)
		}
	}
	return 0
}

// wide reads what begins with a character outside ASCII.
func (r *reader) wide(i int) int {
	c, n := utf8.DecodeRuneInString(r.text[i:])
	switch {
	case likeness.IsIdeograph(c):
		t := r.emitWord(wordToken, i, i+n)
		t.ideograph, t.width = true, hanWidth
		switch {
		case c >= 0xac00:
			r.languages |= 1 << korean
		case c < 0x3100:
			r.languages |= 1 << japanese
			t.width = kanaWidth
		default:
			r.languages |= 1 << chinese
		}
		return i + n
	case unicode.IsLetter(c):
		if c >= 0x400 && c < 0x460 {
			r.languages |= 1 << russian
		}
		return r.word(i)
	}
	switch c {
	case '。', '！', '？':
		r.emit(endToken, i, i+n)
	case '，', '、', '（', '）':
		r.emit(commaToken, i, i+n)
	case '：', '；', '—', '–', '→':
		r.emit(colonToken, i, i+n)
	case '❌', '✗', '🚫', '⛔', '✘':
		r.emitWord(atomToken, i, i+n)
	case '“':
		r.quoteEnd = r.closing(i, r.quoteEnd, n, "”")
	case '„':
		r.quoteEnd = r.closing(i, r.quoteEnd, n, "“")
	case '«':
		r.quoteEnd = r.closing(i, r.quoteEnd, n, "»")
	case '‘', '「', '『':
		r.quoteEnd = r.closing(i, r.quoteEnd, n, string(c+1))
	}
	return i + n
}

// detectLatin adds the language whose markers the text has most of.
func (r *reader) detectLatin() {
	var counts [len(languages)]int
	table, best := markers(), firstLatin
	for i := range r.tokens {
		t := &r.tokens[i]
		if t.kind != wordToken || t.ideograph || t.code || !table.shapes[shape(r.folded[t.from:t.to])] {
			continue
		}
		for in := table.languages[string(r.folded[t.from:t.to])]; in != 0; in &= in - 1 {
			l := language(bits.TrailingZeros16(in))
			if counts[l]++; counts[l] > counts[best] {
				best = l
			}
		}
	}
	if latin := r.expected >> firstLatin << firstLatin; latin != 0 && counts[best] < 2 {
		r.languages |= latin
		return
	}
	if counts[best] == 0 {
		r.languages |= r.byAccents()
		return
	}
	for i := range r.tokens {
		switch t := &r.tokens[i]; string(r.folded[t.from:t.to]) {
		case "the", "and", "of", "to", "is", "with", "for", "that":
			counts[english]++
		}
	}
	// A long English paragraph has a few markers by chance.
	if counts[best] >= 5 || counts[best] >= 2 && counts[best] > counts[english] || counts[best] == 1 && counts[english] == 0 && len(r.tokens) < 12 {
		r.languages |= 1 << best
	}
}

// byAccents returns the language of a few words that have none of the markers, if their letters tell it.
func (r *reader) byAccents() uint16 {
	if len(r.tokens) < 12 && strings.IndexByte(r.text, 0xc3) >= 0 { // which begins every accented Latin letter
		for i, l := range languages {
			if l.accents != "" && strings.ContainsAny(r.text, l.accents) {
				return 1 << i
			}
		}
	}
	return 0
}
