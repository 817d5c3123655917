package heuristics

import (
	"cmp"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/flow"
	"github.com/skillvet/skillvet/heuristics/internal/secret"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// program analyses the printable strings of compiled code.
func (p *passage) program(printable string) {
	inner := &passage{detector: p.detector, path: p.path, text: printable, input: p.input, hidden: "compiled code"}
	inner.code(flow.Unit{Text: printable, Lang: source.Other, Line: 1, Region: signal.Code})
	inner.commands(printable, 1, signal.Literal)
}

// encodings decodes what is encoded in the text, and finds literal secrets.
func (p *passage) encodings() {
	for _, blob := range decode.Blobs(p.text) {
		line := p.lineAt(blob.Offset)
		if p.hidden != "" {
			line = p.line
		}
		if blob.Partial || p.depth == maxDecodeDepth {
			p.add(signal.Signal{Kind: signal.Unread, Line: line, Region: signal.Code, Subject: "an encoded run is too large or too deep to decode in full"})
		}
		if len(blob.Text) >= largeBlob {
			p.add(signal.Signal{Kind: signal.Blob, Line: line, Region: signal.Literal, Subject: blob.Encoding, Evidence: blob.Text[:min(len(blob.Text), 1000)]})
		}
		p.decoded(blob.Text, blob.Encoding, line)
	}
	for _, match := range secret.Find(p.text) {
		p.add(signal.Signal{Kind: signal.Credential, Line: p.lineAt(match.Offset), Region: signal.Literal, Subject: match.Type, Evidence: source.Excerpt(p.text, match.Offset)})
	}
}

// decoded analyses recovered text. Its language is unknown, so it is read as each of
// prose, commands and code.
func (p *passage) decoded(text, how string, line int) {
	if text == "" || p.depth == maxDecodeDepth {
		return
	}
	text, _ = decode.Reveal(text)
	inner := &passage{detector: p.detector, path: p.path, text: text, line: line, input: p.input, hidden: cmp.Or(p.hidden, how), depth: p.depth + 1}
	inner.document()
	switch lang := source.Guess(text); {
	case lang != 0:
		inner.code(flow.Unit{Text: text, Lang: lang, Line: line, Region: signal.Snippet})
	case strings.HasPrefix(text, "#!"):
		inner.code(flow.Unit{Text: text, Lang: source.Shell, Line: line, Region: signal.Snippet})
	case strings.Contains(text, "://") && strings.Contains(text, "("):
		inner.code(flow.Unit{Text: text, Lang: source.Other, Line: line, Region: signal.Snippet})
	}
	inner.encodings()
}
