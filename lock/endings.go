package lock

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// otherEndings returns the distinct trees that git may have turned into files by converting line
// endings: all LF, all CRLF, and each with the exception that a .gitattributes usually makes.
func otherEndings(files []Content) [][]Content {
	lf, crlf := slices.Clone(files), slices.Clone(files)
	for i, f := range files {
		lf[i].Data, crlf[i].Data = toLF(f.Data), toCRLF(f.Data)
	}
	unix, windows := slices.Clone(lf), slices.Clone(crlf)
	for i, f := range files {
		switch extension(f.Path) {
		case ".bat", ".cmd", ".ps1":
			unix[i] = crlf[i]
		case ".sh", ".bash":
			windows[i] = lf[i]
		}
	}
	forms := [][]Content{files}
	for _, form := range [][]Content{crlf, lf, windows, unix} {
		same := func(other []Content) bool {
			return slices.EqualFunc(form, other, func(a, b Content) bool { return bytes.Equal(a.Data, b.Data) })
		}
		if !slices.ContainsFunc(forms, same) {
			forms = append(forms, form)
		}
	}
	return forms[1:]
}

// toLF leaves binary data alone.
func toLF(data []byte) []byte {
	if !bytes.Contains(data, []byte("\r\n")) || bytes.IndexByte(data, 0) >= 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// toCRLF, like git, leaves alone binary data and text that already holds a CR.
func toCRLF(data []byte) []byte {
	if bytes.IndexByte(data, '\r') >= 0 || bytes.IndexByte(data, 0) >= 0 {
		return data
	}
	return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// inert reports whether a file is prose or data, where line endings mean nothing. Whatever is not
// known to be counts as a script: in a shell, a CR after a backslash splits one command into two.
func inert(name string, data []byte) bool {
	if bytes.HasPrefix(data, []byte("#!")) {
		return false
	}
	switch extension(name) {
	case ".md", ".mdx", ".mdc", ".markdown", ".txt", ".rst", ".adoc", ".tex", ".bib",
		".json", ".jsonc", ".json5", ".jsonl", ".yaml", ".yml", ".toml", ".ini", ".lock", ".csv", ".tsv",
		".xml", ".xsd", ".svg", ".html", ".htm", ".css", ".gitignore", ".gitattributes", ".editorconfig":
		return true
	}
	return slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "README", "CHANGELOG", "AUTHORS", "VERSION"}, path.Base(name))
}

// attributesLine stops git from converting an entry's files, in a .gitattributes beside the lock.
func attributesLine(lockDir, name, inEntry string) string {
	folder := strings.TrimSuffix(name, inEntry)
	if lockDir != "." {
		folder = strings.TrimPrefix(folder, lockDir+"/")
	}
	return strings.ReplaceAll(folder, " ", "?") + "** -text"
}
