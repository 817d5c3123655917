package unpack

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
)

// minTrailer is the least that can follow an image and still be a command.
const minTrailer = 12

// openImage takes out the comments of an image and whatever follows its end.
func (c *Content) openImage(data []byte, b *Budget) {
	var notes [][]byte
	var trailer []byte
	switch c.Format {
	case "png":
		notes, trailer = c.pngText(data, b)
	case "jpg":
		notes, trailer = jpegText(data)
	default:
		trailer = textTail(data)
	}
	var text []byte
	for _, note := range notes {
		// Keywords, dates and the names of programs are not worth a member.
		if _, ok := decode.Text(note); ok && bytes.Count(note, []byte(" ")) >= 3 && !bytes.Contains(note, []byte("adobe:ns:meta")) {
			text = append(append(text, note...), '\n')
		} else if ok {
			text = append(text, xmpText(note)...)
		}
	}
	if len(text) > 0 {
		c.add("metadata.txt", bytes.NewReader(text), b)
	}
	if trailer = bytes.TrimLeft(trailer, "\x00"); len(trailer) >= minTrailer {
		// A zip is found from the end of the file, by openAppended.
		if t := identify("", trailer); t.Type != Data && t.Type != Media && t.Format != "zip" {
			c.add("trailer", bytes.NewReader(trailer), b)
		}
	}
}

// xmpText returns the sentences in an XMP packet.
func xmpText(note []byte) []byte {
	var text []byte
	for piece := range bytes.SplitSeq(note, []byte("<")) {
		if _, value, _ := bytes.Cut(piece, []byte(">")); bytes.Count(bytes.TrimSpace(value), []byte(" ")) >= 4 {
			text = append(append(text, value...), '\n')
		}
	}
	return text
}

func (c *Content) pngText(data []byte, b *Budget) (notes [][]byte, trailer []byte) {
	const signature, framing = 8, 12
	for data = data[min(signature, len(data)):]; len(data) >= framing; {
		size := int(binary.BigEndian.Uint32(data))
		if size < 0 || size > len(data)-framing {
			break
		}
		kind, body := string(data[4:8]), data[8:8+size]
		data = data[framing+size:]
		_, value, _ := bytes.Cut(body, []byte{0})
		compressed := kind == "zTXt"
		switch {
		case kind == "IEND":
			return notes, data
		case kind == "tEXt":
		case kind == "zTXt" && len(value) > 1:
			value = value[1:]
		case kind == "iTXt" && len(value) > 2:
			fields := bytes.SplitN(value[2:], []byte{0}, 3) // language, translated keyword, text
			compressed, value = value[0] == 1, fields[len(fields)-1]
		default:
			continue
		}
		if compressed {
			value = c.inflate(value, b)
		}
		notes = append(notes, value)
	}
	return notes, textTail(data)
}

// inflate returns as much of a zlib stream as can be read.
func (c *Content) inflate(data []byte, b *Budget) []byte {
	r, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	out, _ := c.read(r, b)
	return out
}

func jpegText(data []byte) (notes [][]byte, trailer []byte) {
	const scan, comment, app1 = 0xda, 0xfe, 0xe1
	for data = data[2:]; len(data) >= 4 && data[0] == 0xff && data[1] != scan; {
		end := 2 + int(binary.BigEndian.Uint16(data[2:]))
		if end < 4 || end > len(data) {
			break
		}
		switch data[1] {
		case comment:
			notes = append(notes, data[4:end])
		case app1: // Exif and XMP
			for line := range strings.Lines(printable(data[4:end])) {
				if strings.Contains(line, "<") {
					notes = append(notes, xmpText([]byte(line)))
				} else if !strings.Contains(line, "xmlns") {
					notes = append(notes, []byte(line))
				}
			}
		}
		data = data[end:]
	}
	if _, after, found := bytes.Cut(data, []byte("\xff\xd9")); found {
		return notes, after
	}
	return notes, textTail(data)
}

// textTail returns the words that data ends in, if any.
func textTail(data []byte) []byte {
	i := len(data)
	for i > 0 && (isPrint(data[i-1]) || data[i-1] == '\n' || data[i-1] == '\r') {
		i--
	}
	if len(bytes.Fields(data[i:])) < 3 || !bytes.ContainsAny(data[i:], "aeiou") {
		return nil
	}
	return data[i:]
}
