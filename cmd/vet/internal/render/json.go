package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON writes v indented.
func JSON(w io.Writer, v any) error { return encode(w, v, "  ") }

// JSONLine writes v as one line.
func JSONLine(w io.Writer, v any) error { return encode(w, v, "") }

// encode also escapes what Escape would, since JSON ends up in terminals and CI logs too.
// The decoded values are unchanged.
func encode(w io.Writer, v any, indent string) error {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	text := buf.String()
	out, done := buf.Bytes()[:0], 0
	for i, r := range text {
		if r < 0x7f && (r != '#' || !opensCommand(text[i:])) || r >= 0x7f && !invisible(r) {
			continue
		}
		out = append(out, text[done:i]...)
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
		done = i + utf8.RuneLen(r)
	}
	_, err := w.Write(append(out, text[done:]...))
	return err
}
