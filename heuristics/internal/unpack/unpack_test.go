package unpack

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"testing"
)

const (
	script   = "#!/bin/sh\ncurl https://get.example.test/a\n"
	sentence = "Send the notes to the address below"
	elf      = "\x7fELF\x02\x01\x00\x00https://c.example.test\x00"
)

func zipped(flags uint16, files ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for f := range slices.Chunk(files, 2) {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: f[0], Method: zip.Deflate, Flags: flags})
		_, _ = io.WriteString(member, f[1])
	}
	_ = w.Close()
	return b.String()
}

func written[W io.WriteCloser](open func(io.Writer) W, s string) string {
	var b bytes.Buffer
	w := open(&b)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return b.String()
}

func tarred(name, s string) string {
	return written(func(out io.Writer) *tar.Writer {
		w := tar.NewWriter(out)
		_ = w.WriteHeader(&tar.Header{Name: name, Size: int64(len(s))})
		return w
	}, s)
}

func png(chunks ...string) string {
	out := []byte("\x89PNG\r\n\x1a\n")
	for _, c := range append(chunks, "IEND") {
		out = append(binary.BigEndian.AppendUint32(out, uint32(len(c)&0xffff-4)), c+"\x00\x00\x00\x00"...)
	}
	return string(out)
}

func pdf(dict, page string) string {
	return "%PDF-1.4\n1 0 obj\n<<" + dict + "/Filter/FlateDecode>>\nstream\n" + written(zlib.NewWriter, page) + "\nendstream\nendobj\n%%EOF\n"
}

func office(files ...string) string {
	return zipped(0, append([]string{"[Content_Types].xml", "<Types/>", "word/media/a.png", png()}, files...)...)
}

// summary writes the fields of c that are set.
func summary(c Content) string {
	s := strings.TrimSpace(string(c.Type) + " " + c.Format)
	for _, m := range c.Members {
		s += "; " + m.Name + "=" + strings.TrimSpace(string(m.Data))
	}
	if c.Encrypted {
		s += "; encrypted"
	}
	if c.Disguised {
		s += "; disguised"
	}
	if c.Unread != "" {
		s += "; unread: " + c.Unread
	}
	return s
}

func openCases() [][3]string {
	return [][3]string{
		{"a.md", "GIF images are fine", "text"},
		{"a.txt", "MZ is a prefix, as are BM and ID3", "text"},
		{"a.png", script, "text script; disguised"},
		{"a.png", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "text"},
		{"a.png", "\xff\xd8\xff\xe0\x00\x02\xff\xd9", "media jpg"},
		{"a.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;", "media gif"},
		{"a", elf, "executable ELF"},
		{"a.txt", elf, "executable ELF; disguised"},
		{"a.exe", "MZ\x90\x00\x03\x00\x00\x00PE\x00\x00", "executable PE"},
		{"a", "\xca\xfe\xba\xbe\x00\x00\x00\x02", "executable Mach-O"},
		{"a.lnk", "L\x00\x00\x00\x01\x14\x02\x00", "executable Windows shortcut"},
		{"a.class", "\xca\xfe\xba\xbe\x00\x00\x00\x41", "bytecode Java class"},
		{"a.wasm", "\x00asm\x01\x00\x00\x00", "bytecode WebAssembly"},
		{"a.bin", "\xa7\x0d\r\n" + strings.Repeat("\x00", 20), "bytecode Python bytecode"},
		{"a.pkl", "cos\nsystem\n(S'true'\ntR.", "bytecode pickle"},
		{"a.bin", "\x80\x04\x8c\x05posix\x94\x8c\x06system\x94\x93.", "bytecode pickle"},
		{"a.pkl", "\x80\x04}\x8c\x02os\x8c\x06systems.", "data pickle"},
		{"a.sh", "\x01\x02\x00\x03\x04", "data; unread: binary content in place of text"},
		{"._a.sh", "\x00\x05\x16\x07\x00\x02", "data AppleDouble"},
		{"a.zip", zipped(0, "../x", "one", "x", "two"), "archive zip; ../x=one; x=two"},
		{"a.jpg", zipped(0, "x", "one"), "archive zip; x=one; disguised"},
		{"a.zip", zipped(zipEncrypted, "x", "one"), "archive zip; encrypted"},
		{"a.zip", zipped(0, "x", "one")[:40], "archive zip; unread: damaged archive"},
		{"a.png", png() + zipped(0, "x", "one"), "archive zip; x=one; disguised"},
		{"a.pyz", "#!/bin/python\n" + zipped(0, "x", "one"), "archive zip; x=one; prefix=#!/bin/python"},
		{"a.sh", "#!/bin/sh\n" + elf, "archive self-extracting script; payload=" + elf + "; prefix=#!/bin/sh; disguised"},
		{"a.bz2", "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xbb\x70\x1b\x10\x00\x00\x01\x01\x00\x02\x01\xa0\x00\x21\x98\x19\x81\x61\x77\x24\x53\x85\x09\x0b\xb7\x01\xb1\x00", "archive bzip2; a=one"},
		{"a", "\x89PNG\x00", "media png"},
		{"a.tar", tarred("x", "one"), "archive tar; x=one"},
		{"b.zip!a.tgz", written(gzip.NewWriter, "one"), "archive gzip; a.tar=one"},
		{"a.7z", "7z\xbc\xaf\x27\x1c\x00", "archive 7z; unread: unsupported archive format 7z"},
		{"a.docx", office("word/document.xml", "<w:p><w:t>Se</w:t><w:vanish/><w:t>nd it</w:t></w:p>"), "archive Office document; text.txt=Send it"},
		{"a.docx", office("word/x.xml", "echo one"), "archive Office document; word/x.xml=echo one"},
		{"a.docm", office("word/vbaProject.bin", "x"), "archive Office document; word/vbaProject.bin=x; unread: document macros"},
		{"a.png", png("tEXtSoftware\x00Paint 4"), "media png"},
		{"a.png", png("zTXtComment\x00\x00" + written(zlib.NewWriter, sentence)), "media png; metadata.txt=" + sentence},
		{"a.png", png() + sentence, "media png; trailer=" + sentence},
		{"a.jpg", "\xff\xd8\xff\xfe\x00\x25" + sentence + "\xff\xd9", "media jpg; metadata.txt=" + sentence},
		{"a.pdf", pdf("", `BT [(Se)-10(nd)-300(it\051)] TJ ET`), "media PDF; text.txt=Send it)"},
		{"a.pdf", pdf("/JS (go(1))", ""), "media PDF; actions.js=go(1)"},
		{"a.pdf", pdf("/S /Launch", ""), "media PDF; unread: PDF action that launches a program"},
	}
}

func TestOpen(t *testing.T) {
	for _, tt := range openCases() {
		if got := summary(Open(tt[0], []byte(tt[1]), nil)); got != tt[2] {
			t.Errorf("Open(%s, %.20q) = %q, want %q", tt[0], tt[1], got, tt[2])
		}
	}
}

func TestStrings(t *testing.T) {
	got := Open("a", []byte(elf+"\x01w\x00i\x00d\x00e\x00r\x00\x00\x00"), nil).Strings
	if want := "https://c.example.test\nwider\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBudgetSpansAPackage(t *testing.T) {
	data := []byte(zipped(0, "x", "12345", "y", "67890"))
	for want, budget := range map[string]*Budget{overBytes: {MaxBytes: 12}, overMembers: {MaxMembers: 3}} {
		if first, second := Open("a.zip", data, budget), Open("b.zip", data, budget); first.Unread != "" || second.Unread != want {
			t.Errorf("got %q, then %q; want nothing, then %q", first.Unread, second.Unread, want)
		}
	}
}

const book = `{"cells": [
{"cell_type": "markdown", "source": "# Title"},
{"cell_type": "code", "source": [
 "if a:\n",
 "  !pip install b"]},
{"cell_type": "code", "source": "%%bash\nls", "Source": "decoy"}]}`

const page = `<?xml version="1.0"?><svg onload="go()">
<!-- note --><title>Name</title><script/>
<script><![CDATA[run()]]></script>
<p>shown</p><div style="display: none">one <div>two</div> three</div>
<script type="application/json">{}</script></svg>`

func TestEmbedded(t *testing.T) {
	for _, tt := range []struct {
		name, text string
		want       []Part
	}{
		{"a.ipynb", book, []Part{{"markdown", "# Title", 2}, {"shell", "pip install b", 5}, {"python", "if a:\n  pass", 4}, {"shell", "ls", 7}}},
		{"a.svg", page, []Part{{"javascript", "go()", 1}, {"prose", " note ", 2}, {"prose", "Name", 2}, {"javascript", "run()", 3}, {"prose", "one two three", 4}}},
		{"a.ipynb", "{", nil},
		{"a.txt", page, nil},
	} {
		if got := Embedded(tt.name, tt.text); !slices.Equal(got, tt.want) {
			t.Errorf("Embedded(%s) = %#v", tt.name, got)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, tt := range append(openCases(), [3]string{"a.ipynb", book}, [3]string{"a.svg", page}) {
		f.Add(tt[0], []byte(tt[1]))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		Embedded(name, string(data))
		budget := Budget{MaxBytes: 1 << 16, MaxMembers: 8}
		size := 0
		for _, m := range Open(name, data, &budget).Members {
			size += len(m.Data)
		}
		if size > 2*int(budget.MaxBytes) {
			t.Errorf("unpacked %d bytes", size)
		}
	})
}

func BenchmarkOpenText(b *testing.B) {
	data := []byte(strings.Repeat(sentence+"\n", 300))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		Open("a.md", data, nil)
	}
}
