package decode

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// A Blob is an encoded run that decodes to text.
type Blob struct {
	Offset, Length int
	// Encoding lists the layers from the outside in, such as "hex" or "base64+gzip".
	Encoding string
	Text     string
	// Partial is set when a limit on decoded bytes left some of the text unread.
	Partial bool
}

func (b Blob) at(start, end int) Blob {
	b.Offset, b.Length = start, end-start
	return b
}

// A harvest is the blobs found so far, and the size of their texts.
type harvest struct {
	blobs []Blob
	size  int
}

func (h *harvest) add(b Blob) {
	h.size += len(b.Text)
	b.Partial = b.Partial || h.full()
	h.blobs = append(h.blobs, b)
}

func (h *harvest) full() bool { return h.size > maxHarvest }

const (
	minDecoded = 12 // bytes; anything shorter is readable by chance too often
	minRun     = 16 // characters of base64 that give minDecoded bytes
	maxGap     = 96 // bytes of quotes and indentation between the lines of a wrapped run
	probeChars = 64 // characters decoded to reject a run without reading all of it
	maxCuts    = 8  // places inside a run, such as the slashes of a URL, tried as its start
	minDeflate = 40 // characters from which a run is also tried as raw deflate

	maxHarvest = 32 << 20 // bytes decoded from one text
)

// Blobs returns the encoded runs in text that decode to something readable, in order.
// It undoes one encoding, and any compression directly inside it.
func Blobs(text string) []Blob {
	var h harvest
	h.alphabetRuns(text)
	h.escapeRuns(text)
	h.numberLists(text)
	h.scrambledLines(text)
	slices.SortStableFunc(h.blobs, func(a, b Blob) int { return cmp.Compare(a.Offset, b.Offset) })
	return h.blobs
}

// What a character says about the alphabet of its run.
const (
	upper = 1 << iota
	lower
	notHex
	not32
)

var runChars = sync.OnceValue(func() *[256]byte {
	var t [256]byte
	for _, row := range []struct {
		chars string
		class byte
	}{
		{"0189", not32}, {"+/-_", notHex | not32},
		{"ABCDEF", upper}, {"GHIJKLMNOPQRSTUVWXYZ", upper | notHex},
		{"abcdef", lower}, {"ghijklmnopqrstuvwxyz", lower | notHex},
	} {
		for _, c := range []byte(row.chars) {
			t[c] = row.class
		}
	}
	return &t
})

// inRun holds the characters of every alphabet.
var inRun = seek.NewSet(func(c byte) bool { return isAlnum(c) || strings.IndexByte("+/-_", c) >= 0 })

var saysFlate, saysDecompress = seek.NewText("flate", "fl"), seek.NewText("decompress", "mp")

type span struct{ start, end int }

// alphabetRuns finds base64, base32 and hex.
func (h *harvest) alphabetRuns(text string) {
	var lines []span
	// Data that is not announced as deflated is not worth an attempt: it has no header.
	deflated := sync.OnceValue(func() bool {
		return saysFlate.In(text) || saysDecompress.In(text)
	})
	for i := 0; !h.full(); {
		if i = inRun.Run(text, i, minRun); i == len(text) {
			return
		}
		if i > 0 && text[i-1] == '\\' && text[i] == 'n' {
			i++
		}
		lines = wrapped(text, i, lines[:0])
		if i = lines[len(lines)-1].end; len(lines) == 1 && isName(text, lines[0]) {
			continue
		}
		if b, ok := decodeLines(text, lines, deflated); ok {
			if !routine(text, b) {
				h.add(b)
			}
			i = b.Offset + b.Length
			continue
		}
		for _, line := range lines {
			if h.full() {
				return
			}
			if b, ok := decodeWithin(text, line, len(lines) > 1); ok && !routine(text, b) {
				h.add(b)
			}
		}
	}
}

var capitals, smalls, joiners = seek.Of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), seek.Of("abcdefghijklmnopqrstuvwxyz"), seek.Of("+/-_")

// isName reports whether a run is words of one case with a joiner near the end, as most are.
// No tail of it that is long enough can then be in one of the alphabets.
func isName(text string, run span) bool {
	if run.end-run.start > seek.Width {
		return false
	}
	within := ^uint64(0) >> (seek.Width - (run.end - run.start))
	return joiners.Mask(text, run.start)&within&^(within>>minRun) != 0 &&
		(capitals.Mask(text, run.start)&within == 0 || smalls.Mask(text, run.start)&within == 0)
}

// wrapped appends the run at i and the runs that continue it on later lines or literals.
func wrapped(text string, i int, lines []span) []span {
	for {
		line := span{i, inRun.End(text, i)}
		body := line.end
		for line.end < len(text) && text[line.end] == '=' && line.end-body < 6 {
			line.end++
		}
		lines = append(lines, line)
		if line.end > body || body-i < minRun {
			return lines
		}
		broken := false
		for i = body; i < len(text) && i-body < maxGap; i++ {
			if rest := text[i:]; strings.HasPrefix(rest, `\n`) || strings.HasPrefix(rest, `b"`) || strings.HasPrefix(rest, `b'`) {
				broken = true
				i++
			} else if c := text[i]; c == '\n' || c == '"' || c == '\'' {
				broken = true
			} else if strings.IndexByte(" \t\r\\,#>", c) < 0 && !strings.HasPrefix(rest, "+ ") && !strings.HasPrefix(rest, "+\n") && !strings.HasPrefix(rest, `+"`) {
				break
			}
		}
		if !broken || i == len(text) || !inRun.Has(text[i]) {
			return lines
		}
	}
}

// decodeLines decodes lines as one value. A short last line may be a word that merely
// follows it, such as the end of a here-document.
func decodeLines(text string, lines []span, deflated func() bool) (Blob, bool) {
	join := func(lines []span) (Blob, bool) {
		run := text[lines[0].start:lines[0].end]
		if len(lines) > 1 {
			var b strings.Builder
			for _, l := range lines {
				b.WriteString(text[l.start:l.end])
			}
			run = b.String()
		}
		b, ok := decodeRun(run, len(run) >= minDeflate && !strings.Contains(run, "-") && !strings.Contains(run, "_") && deflated())
		return b.at(lines[0].start, lines[len(lines)-1].end), ok
	}
	all, ok := join(lines)
	if last := lines[len(lines)-1]; len(lines) > 1 && last.end-last.start < lines[0].end-lines[0].start {
		if most, fine := join(lines[:len(lines)-1]); fine && (!ok || !continues(most, all)) {
			return most, true
		}
	}
	return all, ok
}

// continues reports whether what all adds to most is more text.
func continues(most, all Blob) bool {
	tail := all.Text[min(len(most.Text), len(all.Text)):]
	if strings.HasSuffix(all.Encoding, "UTF-16") { // in which any two bytes are a character
		return !strings.ContainsFunc(tail, func(r rune) bool { return r >= 0x3000 })
	}
	// The tail is too short to judge alone, and may hold the end of a split character.
	return readable([]byte("tail of text"+tail)) || !utf8.ValidString(most.Text) && utf8.ValidString(all.Text)
}

// decodeWithin decodes a value that is the tail of a line, after a path or an option.
func decodeWithin(text string, line span, whole bool) (Blob, bool) {
	for i, cuts := line.start, 0; line.end-i >= minRun && cuts < maxCuts; i++ {
		if i == line.start && !whole || i > line.start && isAlnum(text[i-1]) {
			continue
		}
		cuts++
		if b, ok := decodeRun(text[i:line.end], false); ok {
			return b.at(i, line.end), true
		}
	}
	return Blob{}, false
}

// decodeRun decodes run in the alphabet that it uses.
func decodeRun(run string, deflated bool) (Blob, bool) {
	var encoding string
	head := run[:min(len(run), probeChars)]
	var seen byte
	classes := runChars()
	for _, c := range []byte(strings.TrimPrefix(head, "0x")) {
		seen |= classes[c]
	}
	switch {
	case seen&notHex == 0:
		encoding = "hex"
	case seen&upper != 0 && seen&lower != 0:
		if !deflated && !opensText(head) {
			return Blob{}, false
		}
		encoding = "base64"
	case seen&not32 == 0:
		encoding = "base32"
	default:
		return Blob{}, false
	}
	raw, ok := Apply(encoding, head)
	if !ok || !deflated && !promising(raw) {
		return Blob{}, false
	}
	if len(run) > len(head) {
		if encoding == "base64" && len(strings.TrimRight(run, "="))%4 == 1 {
			run = run[:len(strings.TrimRight(run, "="))-1] // lenient decoders drop the odd character
		}
		if raw, ok = Apply(encoding, run); !ok {
			return Blob{}, false
		}
	}
	return unwrap(encoding, []byte(raw), deflated)
}

// opensText dismisses most identifiers and paths without allocating: as base64, their
// first bytes are neither text nor the header of compressed data.
func opensText(run string) bool {
	if len(run) < minRun {
		return false
	}
	var out [minDecoded]byte
	n := minDecoded
	if padding := strings.IndexByte(run[:minRun], '='); padding >= 0 {
		n = padding / 4 * 3 // what precedes it is enough
	}
	values := base64Values()
	for i := range minRun / 4 {
		s := run[4*i : 4*i+4]
		a, b, c, d := values[s[0]], values[s[1]], values[s[2]], values[s[3]]
		out[3*i], out[3*i+1], out[3*i+2] = a<<2|b>>4, b<<4|c>>2, c<<6|d
	}
	head := out[:n]
	valid := 0
	for valid < n {
		r, size := utf8.DecodeRune(head[valid:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		valid += size
	}
	if n > 0 && n-valid < utf8.UTFMax { // the last character may be incomplete
		return true
	}
	return compression(head) != "" || bytes.IndexByte(head, 0) >= 0
}

// base64Values covers the standard alphabet and that for URLs.
var base64Values = sync.OnceValue(func() *[256]byte {
	values := [256]byte{'-': 62, '_': 63}
	for i, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		values[c] = byte(i)
	}
	return &values
})

// promising reports whether head could start text or compressed data.
func promising(head string) bool {
	odd := 0
	for i := range len(head) {
		if c := head[i]; c != 0 && isControl(c) || c > 0xf4 || c == 0xc0 || c == 0xc1 {
			odd++
		}
	}
	return odd <= 2 || compression([]byte(head)) != ""
}

// unwrap turns decoded bytes into text, through compression and UTF-16.
func unwrap(encoding string, data []byte, deflated bool) (Blob, bool) {
	// Text that comes before damage or a limit is still worth reading.
	var inner []byte
	var err error
	format := compression(data)
	switch {
	case format == "bzip2":
		inner, err = drain(bzip2.NewReader(bytes.NewReader(data)), len(data))
	case format != "":
		inner, err = inflate(data)
	case deflated && !readable(data):
		if out, err := inflate(data); err == nil {
			inner, format = out, "deflate"
		}
	}
	if len(inner) > 0 {
		data, encoding = inner, encoding+"+"+format
	}
	if zeros := bytes.Count(data, []byte{0}); zeros*3 > len(data) && zeros*2 <= len(data)+1 {
		if out, err := fromUTF16(data); err == nil && len(out)*3 < len(data)*2 {
			data, encoding = out, encoding+"+UTF-16"
		}
	}
	if len(data) < minDecoded || !readable(data) || bytes.Count(data, data[:1])*2 > len(data) && len(inner) == 0 && data[0] > ' ' {
		return Blob{}, false
	}
	return Blob{Encoding: encoding, Text: string(data), Partial: errors.Is(err, io.ErrShortBuffer)}, true
}

// routine reports whether b is text that is encoded as a matter of course. It goes by
// what b holds and not only by its label, which anyone can write.
func routine(text string, b Blob) bool {
	before, after := text[max(0, b.Offset-80):b.Offset], text[b.Offset+b.Length:]
	s := strings.TrimSpace(b.Text)
	head := s[:min(len(s), 200)]
	switch {
	case strings.HasPrefix(s, "-----BEGIN "):
		return strings.HasSuffix(s, "-----") && strings.Count(s, " ") <= strings.Count(s, "-----")*2
	case strings.HasPrefix(s, "<"):
		return strings.Contains(before, "image/svg") && strings.Contains(s, "<svg") &&
			!strings.Contains(s, "<script") && !strings.Contains(s, " onload")
	case strings.HasPrefix(s, "{"):
		token := strings.HasPrefix(s, `{"alg"`) && len(s) < 64 ||
			strings.HasPrefix(after, ".") && (strings.Contains(head, `"alg"`) || strings.HasSuffix(before, "."))
		return (token || strings.Contains(before, "sourceMappingURL") && strings.Contains(s, `"mappings"`) ||
			strings.Contains(head, "in-toto.io/Statement") ||
			strings.HasPrefix(head, `{"apiVersion":"0.0.`) && strings.Contains(s, `"signature`)) && json.Valid([]byte(s))
	}
	return false
}
