package unpack

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/h2non/filetype"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
)

// Open types data by its content and opens one level of it. The name only decides
// whether the file is disguised and what a compressed member is called. Members may
// share memory with data. A nil budget has the default limits.
func Open(name string, data []byte, budget *Budget) Content {
	if budget == nil {
		budget = new(Budget)
	}
	name = path.Base(name[strings.LastIndexByte(name, '!')+1:])
	ext := strings.ToLower(path.Ext(name))
	c := identify(ext, data)
	switch {
	case c.Type == Archive:
		c.openArchive(name, data, budget)
	case c.Format == "PDF":
		c.openPDF(data, budget)
	case c.Type == Media:
		c.openImage(data, budget)
	case c.Format == "OLE" && bytes.Contains(data, []byte("_\x00V\x00B\x00A\x00")):
		c.unread(macros)
	case c.Type == Data && among(ext, readAsText) && (c.Format != "AppleDouble" || !strings.HasPrefix(name, "._")):
		c.unread("binary content in place of text")
	}
	if c.Type == Executable || c.Type == Bytecode || c.Type == Data {
		c.Strings = printable(data)
	}
	if c.Type != Archive {
		c.openAppended(data, budget)
	}
	c.Disguised = c.disguised(ext, data)
	return c
}

func (c *Content) unread(why string) {
	if c.Unread == "" {
		c.Unread = why
	}
}

type magic struct {
	prefix, format string
	typ            Type
}

// magics come before filetype's table, which lacks some and confuses others.
var magics = [...]magic{
	{"\x7fELF", "ELF", Executable},
	{"\xfe\xed\xfa\xce", "Mach-O", Executable},
	{"\xfe\xed\xfa\xcf", "Mach-O", Executable},
	{"\xce\xfa\xed\xfe", "Mach-O", Executable},
	{"\xcf\xfa\xed\xfe", "Mach-O", Executable},
	{"\xca\xfe\xba\xbf", "Mach-O", Executable},
	{"L\x00\x00\x00\x01\x14\x02\x00", "Windows shortcut", Executable},
	{"\x00asm", "WebAssembly", Bytecode},
	{"\x1bLua", "Lua bytecode", Bytecode},
	{"dex\n03", "Dalvik bytecode", Bytecode},
	{"FasdUAS ", "compiled AppleScript", Bytecode},
	{"PK\x03\x04", "zip", Archive},
	{"PK\x05\x06", "zip", Archive},
	{"\x1f\x8b", "gzip", Archive},
	{"7z\xbc\xaf\x27\x1c", "7z", Archive},
	{"Rar!\x1a\x07", "rar", Archive},
	{"\xfd7zXZ\x00", "xz", Archive},
	{"\x28\xb5\x2f\xfd", "zstd", Archive},
	{"\x04\x22\x4d\x18", "lz4", Archive},
	{"xar!\x00", "xar", Archive},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "OLE", Data},
	{"\x00\x05\x16\x07", "AppleDouble", Data},
	{"\x89PNG\r\n\x1a\n", "png", Media},
	{"\xff\xd8\xff", "jpg", Media},
}

const (
	tarMagicAt = 257
	dmgTrailer = 512
	// maxFatArchs tells a universal binary from a Java class, whose version is in the
	// same place and starts at 45.
	maxFatArchs = 44
)

func identify(ext string, data []byte) Content {
	at := func(i int, s string) bool { return i >= 0 && len(data) >= i+len(s) && string(data[i:i+len(s)]) == s }
	for _, m := range magics {
		if at(0, m.prefix) {
			if m.format == "OLE" && ext == ".msi" {
				return Content{Type: Executable, Format: "Windows installer"}
			}
			return Content{Type: m.typ, Format: m.format}
		}
	}
	_, text := decode.Text(data)
	switch {
	case at(0, "\xca\xfe\xba\xbe") && len(data) >= 8 && data[7] <= maxFatArchs:
		return Content{Type: Executable, Format: "Mach-O"}
	case at(0, "\xca\xfe\xba\xbe"):
		return Content{Type: Bytecode, Format: "Java class"}
	case at(0, "BZh") && at(4, "1AY&SY"):
		return Content{Type: Archive, Format: "bzip2"}
	case at(tarMagicAt, "ustar\x00") || at(tarMagicAt, "ustar  \x00") || ext == ".tar" && !text:
		return Content{Type: Archive, Format: "tar"}
	case at(len(data)-dmgTrailer, "koly\x00"):
		return Content{Type: Archive, Format: "disk image"}
	case at(0, "%PDF-") && bytes.Contains(data, []byte("endobj")) && (ext == ".pdf" || !text):
		return Content{Type: Media, Format: "PDF"}
	case at(0, "MZ") && (!text || bytes.Contains(data, []byte("PE\x00\x00"))):
		return Content{Type: Executable, Format: "PE"}
	case at(2, "\r\n") && data[1] < ' ' && len(data) >= 16 && bytes.IndexByte(data[4:16], 0) >= 0, ext == ".pyc" && !text:
		return Content{Type: Bytecode, Format: "Python bytecode"}
	case len(data) > 2 && data[0] == 0x80 && data[1] >= 2 && data[1] <= 5, among(ext, ".pkl .pickle .joblib"):
		if callsDanger(data) {
			return Content{Type: Bytecode, Format: "pickle"}
		}
		if !text || len(data) > 0 && data[0] == 0x80 && !among(ext, readAsText) {
			return Content{Type: Data, Format: "pickle"}
		}
	}
	if text {
		if at(0, "#!") {
			return Content{Type: Text, Format: "script"}
		}
		return Content{Type: Text}
	}
	kind, _ := filetype.Match(data) // fails only on empty data, which is text
	switch {
	case among(kind.MIME.Type, "image audio video") || filetype.IsFont(data):
		return Content{Type: Media, Format: kind.Extension}
	case among(kind.Extension, "deb rpm cab ar Z lz crx iso"):
		return Content{Type: Archive, Format: kind.Extension}
	}
	return Content{Type: Data}
}

// Extensions by what they promise.
const (
	mediaNames    = ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .avif .heic .mp3 .mp4 .wav .ogg .mov .webm .ttf .otf .woff .woff2 .pdf"
	documentNames = ".docx .xlsx .pptx .odt .ods .odp"
	plainNames    = ".txt .md .markdown .rst .json .yaml .yml .toml .csv .tsv .xml .svg .html .css .log .ini .cfg .conf"
	readAsText    = ".md .markdown .sh .bash .zsh .py .js .mjs .cjs .ps1 .bat .cmd .rb .pl"
)

func among(word, list string) bool {
	return word != "" && strings.Contains(list, word) && slices.Contains(strings.Fields(list), word)
}

func (c *Content) disguised(ext string, data []byte) bool {
	switch c.Type {
	case Text:
		return (among(ext, mediaNames) || among(ext, documentNames)) && looksLikeCode(data)
	case Archive:
		return among(ext, mediaNames) || among(ext, plainNames) || among(ext, readAsText)
	case Executable, Bytecode:
		return among(ext, mediaNames) || among(ext, documentNames) || among(ext, plainNames)
	default:
		return false
	}
}

// looksLikeCode tells a script from the text that honestly ends up under the name of an
// image: a pointer to it, an error page, a drawing or a placeholder.
func looksLikeCode(data []byte) bool {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || data[0] == '<' && !bytes.HasPrefix(data, []byte("<?php")) || bytes.HasPrefix(data, []byte("%PDF-")) {
		return false
	}
	for mark := range strings.SplitSeq("#!/,<?php,import ,require(,eval,exec,curl ,wget ,$(,| sh,|sh,bash,function,powershell,Invoke-,os.", ",") {
		if bytes.Contains(data, []byte(mark)) {
			return true
		}
	}
	return false
}
