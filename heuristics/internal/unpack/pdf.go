package unpack

import (
	"bytes"
	"strconv"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
)

// wordGap is the kerning, in thousandths of the font size, from which it is a space.
const wordGap = 150

// openPDF takes out text, scripts and attachments without following the file's
// structure. Text in fonts with an encoding of their own is missed.
func (c *Content) openPDF(data []byte, b *Budget) {
	var text, script []byte
	for rest := data; len(rest) > 0; {
		objects, after, _ := bytes.Cut(rest, []byte("stream"))
		// The word may also be part of a string, where no line break follows it.
		for len(after) > 0 && after[0] != '\r' && after[0] != '\n' {
			var more []byte
			more, after, _ = bytes.Cut(after, []byte("stream"))
			objects = rest[:len(objects)+len("stream")+len(more)]
		}
		var stream []byte
		stream, rest, _ = bytes.Cut(after, []byte("endstream"))
		script = c.pdfActions(script, objects)
		dict := objects[max(0, bytes.LastIndex(objects, []byte(" obj"))):]
		has := func(key string) bool { return bytes.Contains(dict, []byte(key)) }
		if has("/Width") || has("/Length1") || has("/Type1C") || has("/CIDFontType0C") {
			continue // an image or a font
		}
		stream = bytes.TrimLeft(stream, "\r\n")
		if has("/ASCII85Decode") {
			plain, _ := decode.Apply("base85", string(bytes.TrimSpace(stream)))
			stream = []byte(plain)
		}
		if has("/FlateDecode") {
			stream = c.inflate(stream, b)
		}
		switch {
		case has("/EmbeddedFile"):
			c.add("attachment-"+strconv.Itoa(len(c.Members)+1), bytes.NewReader(stream), b)
		case has("/ObjStm"):
			script = c.pdfActions(script, stream)
		case bytes.Contains(stream, []byte("BT")):
			text = pdfText(text, stream)
		}
	}
	if text = bytes.TrimSpace(text); len(text) > 0 {
		c.add("text.txt", bytes.NewReader(text), b)
	}
	if len(script) > 0 {
		c.add("actions.js", bytes.NewReader(script), b)
	}
	if i := bytes.LastIndex(data, []byte("%%EOF")); i >= 0 {
		if tail := textTail(data[i+len("%%EOF"):]); len(tail) >= minTrailer {
			c.add("trailer", bytes.NewReader(tail), b)
		}
	}
}

// pdfActions appends the scripts that objects hold, and reports those it cannot read.
func (c *Content) pdfActions(script, objects []byte) []byte {
	if bytes.Contains(objects, []byte("/S/Launch")) || bytes.Contains(objects, []byte("/S /Launch")) {
		c.unread("PDF action that launches a program")
	}
	for {
		_, after, found := bytes.Cut(objects, []byte("/JS"))
		if !found {
			return script
		}
		objects = bytes.TrimLeft(after, " \r\n")
		switch {
		case len(objects) == 0:
		case objects[0] == '(':
			script, objects = pdfString(script, objects)
			script = append(script, '\n')
		case objects[0] == '<' || len(objects) < len(after) && objects[0] >= '0' && objects[0] <= '9':
			c.unread("PDF with JavaScript")
		}
	}
}

// pdfText appends the strings that a page shows.
func pdfText(out, page []byte) []byte {
	inArray := false
	for len(page) > 0 {
		n := 1
		switch c := page[0]; {
		case c == '(':
			start := len(out)
			out, page = pdfString(out, page)
			if bytes.ContainsFunc(out[start:], func(r rune) bool { return r < '\t' }) {
				out = out[:start] // glyph numbers
			} else if !inArray {
				out = append(out, ' ')
			}
			continue
		case c == '[':
			inArray = true
		case c == ']':
			if inArray = false; len(out) > 0 && out[len(out)-1] > ' ' {
				out = append(out, ' ')
			}
		case c == '-' && inArray:
			for n < len(page) && page[n] >= '0' && page[n] <= '9' {
				n++
			}
			if gap, err := strconv.Atoi(string(page[1:n])); err == nil && gap >= wordGap {
				out = append(out, ' ')
			}
		case bytes.HasPrefix(page, []byte("ET")) && len(out) > 0 && out[len(out)-1] == ' ':
			out[len(out)-1] = '\n'
		}
		page = page[n:]
	}
	return out
}

// pdfString appends the string in parentheses that s starts with.
func pdfString(out, s []byte) (text, rest []byte) {
	for i, depth := 1, 1; i < len(s); i++ {
		c := s[i]
		switch {
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return out, s[i+1:]
			}
		case c == '\\' && i+1 < len(s):
			i++
			if c = s[i]; c == 'n' || c == 'r' {
				c = '\n'
			} else if v, err := strconv.ParseUint(string(s[i:min(i+3, len(s))]), 8, 8); err == nil {
				c, i = byte(v), i+2
			}
		}
		out = append(out, c)
	}
	return out, nil
}
