package decode

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/json"
	"slices"
	"strings"
	"sync"
)

// A Blob is an encoded run that decodes to text.
type Blob struct {
	Offset, Length int
	// Encoding lists the layers from the outside in, such as "hex" or "base64+gzip".
	Encoding string
	Text     string
}

const (
	minDecoded = 12 // bytes; anything shorter is readable by chance too often
	minRun     = 16 // characters of base64 that give minDecoded bytes
	maxGap     = 96 // bytes of quotes and indentation between the lines of a wrapped run
	probeChars = 64 // characters decoded to reject a run without reading all of it
	maxCuts    = 8  // places inside a run, such as the slashes of a URL, tried as its start
	minDeflate = 40 // characters from which a run is also tried as raw deflate
)

// Blobs returns the encoded runs in text that decode to something readable, in order.
// It undoes one encoding, and any compression directly inside it.
func Blobs(text string) []Blob {
	blobs := slices.Concat(alphabetRuns(text), escapeRuns(text), numberLists(text), scrambledLines(text))
	slices.SortStableFunc(blobs, func(a, b Blob) int { return cmp.Compare(a.Offset, b.Offset) })
	return blobs
}

var runChars = sync.OnceValue(func() *[256]bool {
	var t [256]bool
	for c := range byte(128) {
		t[c] = isAlnum(c) || strings.IndexByte("+/-_", c) >= 0
	}
	return &t
})

type span struct{ start, end int }

// alphabetRuns finds base64, base32 and hex.
func alphabetRuns(text string) []Blob {
	var blobs []Blob
	var lines []span
	in := runChars()
	// Data that is not announced as deflated is not worth an attempt: it has no header.
	deflated := sync.OnceValue(func() bool {
		return strings.Contains(text, "flate") || strings.Contains(text, "decompress")
	})
	for i := 0; i+minRun <= len(text); {
		// Look at the far end first: most windows are dismissed after a few bytes.
		j := i + minRun - 1
		for j >= i && in[text[j]] {
			j--
		}
		if j >= i {
			i = j + 1
			continue
		}
		if i > 0 && text[i-1] == '\\' && text[i] == 'n' {
			i++
		}
		lines = wrapped(text, i, lines[:0])
		i = lines[len(lines)-1].end
		if b, ok := decodeLines(text, lines, deflated); ok {
			if !routine(text, b) {
				blobs = append(blobs, b)
			}
			continue
		}
		for _, line := range lines {
			if b, ok := decodeWithin(text, line, len(lines) > 1); ok && !routine(text, b) {
				blobs = append(blobs, b)
			}
		}
	}
	return blobs
}

// wrapped appends the run at i and the runs that continue it on later lines or literals.
func wrapped(text string, i int, lines []span) []span {
	in := runChars()
	for {
		line := span{i, i}
		for line.end < len(text) && in[text[line.end]] {
			line.end++
		}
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
		if !broken || i == len(text) || !in[text[i]] {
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
		encoding, out := decodeRun(run, len(run) >= minDeflate && deflated())
		return Blob{lines[0].start, lines[len(lines)-1].end - lines[0].start, encoding, out}, encoding != ""
	}
	all, ok := join(lines)
	if last := lines[len(lines)-1]; len(lines) > 1 && last.end-last.start < minRun {
		if most, fine := join(lines[:len(lines)-1]); fine && (!ok || !readable([]byte("tail of text"+all.Text[min(len(most.Text), len(all.Text)):]))) {
			return most, true
		}
	}
	return all, ok
}

// decodeWithin decodes a value that is the tail of a line, after a path or an option.
func decodeWithin(text string, line span, whole bool) (Blob, bool) {
	for i, cuts := line.start, 0; line.end-i >= minRun && cuts < maxCuts; i++ {
		if i == line.start && !whole || i > line.start && isAlnum(text[i-1]) {
			continue
		}
		cuts++
		if encoding, out := decodeRun(text[i:line.end], false); encoding != "" {
			return Blob{i, line.end - i, encoding, out}, true
		}
	}
	return Blob{}, false
}

// decodeRun returns the encoding in which run is text, if there is one.
func decodeRun(run string, deflated bool) (encoding, text string) {
	head := run[:min(len(run), probeChars)]
	var upper, lower, notHex, not32 bool
	for i := range len(head) {
		c := head[i]
		upper = upper || c >= 'A' && c <= 'Z'
		lower = lower || c >= 'a' && c <= 'z'
		notHex = notHex || !isHex(c) && (i != 1 || head[:2] != "0x")
		not32 = not32 || !isLetter(c) && (c < '2' || c > '7') && c != '='
	}
	switch {
	case !notHex:
		encoding = "hex"
	case upper && lower:
		encoding = "base64"
	case !not32:
		encoding = "base32"
	default:
		return "", ""
	}
	raw, ok := Apply(encoding, head)
	if !ok || !deflated && !promising(raw) {
		return "", ""
	}
	if len(run) > len(head) {
		if encoding == "base64" && len(strings.TrimRight(run, "="))%4 == 1 {
			run = run[:len(strings.TrimRight(run, "="))-1] // lenient decoders drop the odd character
		}
		if raw, ok = Apply(encoding, run); !ok {
			return "", ""
		}
	}
	return unwrap(encoding, []byte(raw), deflated)
}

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
func unwrap(encoding string, data []byte, deflated bool) (layers, text string) {
	// Text that comes before damage or a limit is still worth reading.
	var inner []byte
	format := compression(data)
	switch {
	case format == "bzip2":
		inner, _ = drain(bzip2.NewReader(bytes.NewReader(data)), len(data))
	case format != "":
		inner, _ = inflate(data)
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
	if len(data) < minDecoded || !readable(data) || bytes.Count(data, data[:1])*2 > len(data) && data[0] > ' ' {
		return "", ""
	}
	return encoding, string(data)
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
		token := strings.HasPrefix(after, ".") && (strings.Contains(head, `"alg"`) || strings.HasSuffix(before, "."))
		return (token || strings.Contains(before, "sourceMappingURL") && strings.Contains(s, `"mappings"`) ||
			strings.Contains(head, "in-toto.io/Statement") ||
			strings.HasPrefix(head, `{"apiVersion":"0.0.`) && strings.Contains(s, `"signature`)) && json.Valid([]byte(s))
	}
	return false
}
