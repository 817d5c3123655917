package fetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/base64"
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestArchiveLayout(t *testing.T) {
	isolateUser(t)
	tests := []struct {
		name    string
		members []member
		files   map[string]string
		notices []string
	}{
		{"a dot-folder is no wrapper", []member{file(".claude/settings.json", "{}")},
			map[string]string{".claude/settings.json": "{}"}, nil},
		{"skills is no wrapper", []member{file("skills/a/SKILL.md", "a")},
			map[string]string{"skills/a/SKILL.md": "a"}, nil},
		{"a skill called rules is unwrapped", []member{file("rules/SKILL.md", "a")},
			map[string]string{"SKILL.md": "a"}, nil},
		{"two folders", []member{file("a/x", "1"), file("b/x", "2")},
			map[string]string{"a/x": "1", "b/x": "2"}, nil},
		{"clutter is kept", []member{
			file(".DS_Store", "1"), file("demo/.DS_Store", "2"), file("demo/SKILL.md", "3"),
			file("__MACOSX/demo/._SKILL.md", "4"), file("._demo", "5"),
		}, map[string]string{"__MACOSX/.DS_Store": "1", ".DS_Store": "2", "SKILL.md": "3", "__MACOSX/demo/._SKILL.md": "4", "._demo": "5"}, nil},
		{"escaping paths", []member{
			file("demo/SKILL.md", "1"), file("../../a", "2"), file("/etc/b", "3"), file("demo/../../c", "4"), file("C:/d", "5"),
		}, map[string]string{"SKILL.md": "1", "_escaped/a": "2", "_escaped/etc/b": "3", "_escaped/demo/c": "4", "_escaped/d": "5"},
			[]string{"escaping-path _escaped/a", "escaping-path _escaped/d", "escaping-path _escaped/demo/c", "escaping-path _escaped/etc/b"}},
		{"dots inside a name do not escape", []member{file("a..b", "1"), file("..c", "2")},
			map[string]string{"a..b": "1", "..c": "2"}, nil},
		{"duplicates", []member{file("a", "1"), file("_shadowed-1/a", "real"), file("./a", "2"), file("a", "3")},
			map[string]string{"a": "3", "_shadowed-1/a": "real", "_shadowed-2/a": "1", "_shadowed-3/a": "2"},
			[]string{"duplicate-entry a", "duplicate-entry a"}},
		{"identical duplicates", []member{file("a", "1"), file("a", "1")}, map[string]string{"a": "1"}, nil},
		{"case and Unicode form", []member{file("SKILL.md", "1"), file("skill.md", "2"), file("\u00e9", "3"), file("e\u0301", "4")},
			map[string]string{"SKILL.md": "1", "skill.md": "2", "\u00e9": "3", "e\u0301": "4"},
			[]string{"duplicate-entry skill.md", "duplicate-entry \u00e9"}},
		{"file and folder of one name", []member{file("a/b", "1"), file("a", "2")},
			map[string]string{"a/b": "1", "_shadowed-1/a": "2"}, []string{"duplicate-entry a"}},
		{"write through a link", []member{link("a", "/outside"), file("a/b", "1")},
			map[string]string{"a/b": "1", "_shadowed-1/a": "link:/outside"}, []string{"escaping-path a"}},
		{"modes", []member{{"none", "1", 0}, {"pipe", "", fs.ModeNamedPipe}, {"tool", "2", 0o755 | fs.ModeSetuid}},
			map[string]string{"none": "1", "pipe": irregular, "tool": "exec:2"}, []string{"special-file pipe", "setuid tool"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			expect(t, mustOpen(t, save(t, "x.zip", zipOf(t, tt.members...))), tt.files, tt.notices...)
			expect(t, mustOpen(t, save(t, "x.tar", tarOf(t, tt.members...))), tt.files, tt.notices...)
		})
	}
}

// rawZip writes headers as given, each followed by the same stored body.
func rawZip(t *testing.T, body string, headers ...zip.FileHeader) []byte {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	for _, header := range headers {
		header.CompressedSize64 = uint64(len(body))
		content, err := w.CreateRaw(&header)
		check(t, err)
		_, err = content.Write([]byte(body))
		check(t, err)
	}
	check(t, w.Close())
	return buf.Bytes()
}

// rawTar writes headers with no content and no end marker.
func rawTar(t *testing.T, headers ...tar.Header) []byte {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, header := range headers {
		check(t, w.WriteHeader(&header))
	}
	return buf.Bytes()
}

func TestZipDetails(t *testing.T) {
	isolateUser(t)
	open := func(data []byte) *Source { return mustOpen(t, save(t, "x.zip", data)) }

	expect(t, open(zipOf(t, file(`demo\SKILL.md`, "1"), file(`demo\a\b`, "2"), file(`demo\a\`, ""), file(`..\c`, "3"))),
		map[string]string{"SKILL.md": "1", "a/b": "2", "_escaped/c": "3"}, "escaping-path _escaped/c")

	// Content is read whatever the mode claims.
	expect(t, open(zipOf(t, member{"dir", "1", fs.ModeDir}, member{"pipe", "2", fs.ModeNamedPipe}, link("link", "two\nlines"))),
		map[string]string{"dir": "1", "pipe": "2", "link": "two\nlines"})

	expect(t, open(rawZip(t, "x", zip.FileHeader{Name: "run.sh", Flags: zipEncrypted, UncompressedSize64: 1})),
		map[string]string{"run.sh": irregular}, "encrypted-entry run.sh")

	alias := func(name string) []byte {
		return append([]byte{0x75, 0x70, byte(5 + len(name)), 0, 1, 0, 0, 0, 0}, name...)
	}
	expect(t, open(rawZip(t, "x",
		zip.FileHeader{Name: "a.txt", Extra: alias("SKILL.md"), UncompressedSize64: 1},
		zip.FileHeader{Name: "b.txt", Extra: alias("../b"), UncompressedSize64: 1},
		zip.FileHeader{Name: "caf\x82", Extra: alias("café"), UncompressedSize64: 1},
	)), map[string]string{"a.txt": "x", "b.txt": "x", "café": "x"}, "duplicate-entry a.txt", "escaping-path b.txt")
}

func TestTarDetails(t *testing.T) {
	isolateUser(t)
	first := tarOf(t, member{"a", "1", 0o755})
	links := rawTar(t,
		tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "./a"},
		tar.Header{Name: "c", Typeflag: tar.TypeLink, Linkname: "/outside"},
		tar.Header{Name: "d", Typeflag: tar.TypeChar})
	// Everything but "a" comes after an end marker.
	expect(t, mustOpen(t, save(t, "x.tar", slices.Concat(first, make([]byte, 2048), links, make([]byte, 1024)))),
		map[string]string{"a": "exec:1", "b": "exec:1", "c": "link:/outside", "d": irregular}, "escaping-path c", "special-file d")

	long := strings.Repeat("n", 200)
	expect(t, mustOpen(t, save(t, "x", tarOf(t, file(long, "1")))), map[string]string{long: "1"})

	text := strings.Repeat("x", 257) + "ustar" + strings.Repeat("x", 300)
	expect(t, mustOpen(t, save(t, "SKILL.md", []byte(text))), map[string]string{"SKILL.md": text})

	// An agent would read this file as text, so its own bytes are kept too.
	expect(t, mustOpen(t, save(t, "SKILL.md", first)), map[string]string{"a": "exec:1", "SKILL.md": string(first)})
}

func TestCompressedFile(t *testing.T) {
	isolateUser(t)
	expect(t, mustOpen(t, save(t, "SKILL.md.gz", gzipOf(t, []byte(skillText)))), map[string]string{"SKILL.md": skillText})
	hello, err := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWRkxZT0AAACBAAJEoAAhmmgzTQczi7kinChIDJiynoA=") // printf hello | bzip2
	check(t, err)
	expect(t, mustOpen(t, save(t, "SKILL.md.bz2", hello)), map[string]string{"SKILL.md": "hello"})
}

func TestDamagedArchives(t *testing.T) {
	isolateUser(t)
	zipped, tarred := zipOf(t, demo("")...), tarOf(t, demo("")...)
	gzipped := gzipOf(t, tarred)
	badSum := slices.Clone(gzipped)
	badSum[len(badSum)-6] ^= 1
	for name, tt := range map[string]struct {
		data []byte
		want string
	}{
		"cut.zip":      {zipped[:len(zipped)/2], "damaged archive"},
		"crc.zip":      {rawZip(t, "x", zip.FileHeader{Name: "a", CRC32: 1, UncompressedSize64: 1}), "checksum"},
		"longer.zip":   {rawZip(t, "xxxx", zip.FileHeader{Name: "a", UncompressedSize64: 1}), "damaged archive"},
		"shorter.zip":  {rawZip(t, "x", zip.FileHeader{Name: "a", UncompressedSize64: 4}), "truncated"},
		"method.zip":   {rawZip(t, "x", zip.FileHeader{Name: "a", Method: 14, UncompressedSize64: 1}), "compression method 14"},
		"empty.zip":    {zipOf(t), "nothing to read"},
		"folders.zip":  {zipOf(t, member{"a/", "", modeDir}), "nothing to read"},
		"text.zip":     {[]byte("Not Found"), "not zip, tar or gzip"},
		"cut.tar":      {tarred[:520], "truncated"},
		"boundary.tar": {tarred[:1024], "truncated"},
		"garbage.tar":  {append(slices.Clone(tarred), strings.Repeat("x", 600)...), "damaged archive"},
		"cut.tgz":      {gzipped[:len(gzipped)/2], "truncated"},
		"end.tgz":      {gzipped[:len(gzipped)-4], "truncated"},
		"crc.tgz":      {badSum, "checksum"},
		"twice.tgz":    {gzipOf(t, gzipped), "compressed twice"},
		"x.tar.xz":     {[]byte("\xfd7zXZ\x00 and more"), "not supported"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, hint := mustFail(t, save(t, name, tt.data), Limits{}, tt.want); hint == "" {
				t.Error("no hint")
			}
		})
	}
}

func TestArchiveLimits(t *testing.T) {
	isolateUser(t)
	big := file("big", strings.Repeat("x", 20_000))
	for name, tt := range map[string]struct {
		members    []member
		pass, fail Limits
		want       string
	}{
		"bytes":           {[]member{big}, Limits{Bytes: 30_000}, Limits{Bytes: 19_999}, "size limit of 19999 bytes"},
		"files":           {[]member{file("a", ""), file("b", "")}, Limits{Files: 2}, Limits{Files: 1}, "limit of 1 files"},
		"implied folders": {[]member{file("a/b/c", ""), file("d", "")}, Limits{Files: 4}, Limits{Files: 3}, "limit of 3 files"},
		"depth":           {[]member{file("a/b/c", "")}, Limits{Depth: 3}, Limits{Depth: 2}, "depth limit of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, data := range [][]byte{zipOf(t, tt.members...), gzipOf(t, tarOf(t, tt.members...))} {
				source := save(t, "x", data)
				mustFail(t, source, tt.fail, tt.want)
				src, err := Open(t.Context(), source, Options{Limits: tt.pass})
				check(t, err)
				check(t, src.Close())
			}
		})
	}

	// These hold none of the content they declare, so they are refused before it is read.
	const declared = 500 << 20
	mustFail(t, save(t, "x", rawZip(t, "x", zip.FileHeader{Name: "a", UncompressedSize64: declared})), Limits{}, "ratio limit")
	mustFail(t, save(t, "x", gzipOf(t, rawTar(t, tar.Header{Name: "a", Size: declared}))), Limits{}, "ratio limit")

	padding := gzipOf(t, append(tarOf(t, file("a", "1")), make([]byte, 1<<20)...))
	mustFail(t, save(t, "x", padding), Limits{Bytes: 500_000}, "size limit")
	mustFail(t, save(t, "x.md.gz", gzipOf(t, []byte(big.body))), Limits{Bytes: 1000}, "size limit")
	mustFail(t, save(t, "x.md", []byte(big.body)), Limits{Bytes: 1000}, "size limit")
	mustFail(t, save(t, "x", zipOf(t, file(strings.Repeat("n", 5000), ""))), Limits{}, "longer than the limit")
}

func FuzzExtract(f *testing.F) {
	odd := append(demo("demo/"), file("../a", "1"), file("demo/SKILL.md", "2"), file("demo/latest/b", "3"))
	f.Add(zipOf(f, odd...))
	f.Add(tarOf(f, odd...))
	f.Add(gzipOf(f, tarOf(f, odd...)))
	f.Add([]byte(skillText))
	f.Fuzz(func(t *testing.T, data []byte) {
		limits := Limits{Bytes: 1 << 20, Files: 200}
		src, err := Open(t.Context(), save(t, "x", data), Options{Limits: limits})
		if err != nil {
			return
		}
		defer src.Close()
		total := 0
		for _, content := range contents(t, src) {
			total += len(content)
		}
		if total > int(limits.Bytes)+limits.Files*(maxPathBytes+len(irregular)) {
			t.Errorf("unpacked %d bytes", total)
		}
		for _, notice := range src.Notices() {
			if _, err := src.Lstat(notice.Path); err != nil {
				t.Errorf("notice %q: %v", notice, err)
			}
		}
	})
}
