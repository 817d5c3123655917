package unpack

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// openOffice replaces the markup and pictures of an Office or OpenDocument file, whose
// members have been read, with its text.
func (c *Content) openOffice(b *Budget) {
	has := func(name string) bool {
		return slices.ContainsFunc(c.Members, func(m Member) bool { return m.Name == name })
	}
	switch {
	case has("[Content_Types].xml"), has("word/document.xml"), has("xl/sharedStrings.xml"), has("ppt/slides/slide1.xml"):
		c.Format = "Office document"
	case has("mimetype") && has("content.xml"):
		c.Format = "OpenDocument"
	default:
		return
	}
	var text bytes.Buffer
	c.Members = slices.DeleteFunc(c.Members, func(m Member) bool {
		name := strings.ToLower(m.Name)
		if strings.HasSuffix(name, "vbaproject.bin") || strings.Contains(name, "macrosheets/") ||
			strings.HasPrefix(name, "basic/") && !strings.Contains(name, "script-l") {
			c.unread(macros)
			return false
		}
		if among(path.Ext(name), ".xml .rels .vml .rdf") && bytes.Contains(m.Data[:min(len(m.Data), 8)], []byte("<")) {
			return documentText(&text, m.Data)
		}
		inner := identify(path.Ext(name), m.Data)
		if inner.Type == Media && inner.Format != "PDF" {
			inner.openImage(m.Data, b)
			return len(inner.Members) == 0 && inner.Unread == "" && !bytes.Contains(m.Data, []byte("PK\x05\x06"))
		}
		return name == "mimetype" && len(m.Data) < 100 && !bytes.Contains(m.Data, []byte(" ")) ||
			inner.Type == Data && (strings.Contains(name, "printersettings") || strings.Contains(name, "fonts/"))
	})
	if text.Len() > 0 {
		c.Members = append(c.Members, Member{"text.txt", text.Bytes()})
	}
}

// documentText appends the words in one part of a document, visible or not, a paragraph
// a line. It reports whether the part was well-formed XML.
func documentText(out *bytes.Buffer, data []byte) bool {
	if !bytes.HasPrefix(bytes.TrimLeft(data, "\xef\xbb\xbf \r\n"), []byte("<")) {
		return len(data) == 0
	}
	var line []byte
	flush := func() {
		if bytes.ContainsFunc(line, func(r rune) bool { return r > '9' }) {
			out.Write(bytes.TrimSpace(line))
			out.WriteByte('\n')
		}
		line = line[:0]
	}
	defer flush()
	d := xml.NewDecoder(bytes.NewReader(data))
	for {
		token, err := d.RawToken()
		switch t := token.(type) {
		case nil:
			return errors.Is(err, io.EOF)
		case xml.CharData:
			line = append(line, t...)
		case xml.Comment:
			line = append(line, t...)
		case xml.StartElement:
			switch t.Name.Local {
			case "tab", "br", "s", "line-break":
				line = append(line, ' ')
			}
			for _, a := range t.Attr {
				if a.Name.Local == "descr" || a.Name.Local == "instr" || a.Name.Local == "Target" && strings.Contains(a.Value, "://") {
					out.WriteString(a.Value + "\n")
				}
			}
		case xml.EndElement:
			// Formatting splits a sentence into runs at any letter, so only these end a line.
			switch t.Name.Local {
			case "p", "h", "si", "c", "comment", "title", "subject", "description", "creator", "keywords", "property", "lpstr":
				flush()
			}
		}
	}
}
