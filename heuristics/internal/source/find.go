package source

import (
	"regexp"
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// A Piece is a part of a text.
type Piece struct {
	Text   string
	Offset int
	Lang   Lang // of a command
}

// URLs returns the web addresses in text.
func URLs(text string) []Piece {
	var urls []Piece
	for at := 0; ; {
		i := afterScheme.Index(text[at:])
		if i < 0 {
			return urls
		}
		start, end := at+i, at+i+3
		for start > at && at+i-start < 5 && text[start-1]|0x20 >= 'a' && text[start-1]|0x20 <= 'z' {
			start--
		}
		scheme := strings.ToLower(text[start : at+i])
		for end < len(text) && text[end] > ' ' && text[end] < 0x7f && !endsURL[text[end]] {
			end++
		}
		if strings.HasSuffix(scheme, "http") {
			start = at + i - len("http")
		}
		if strings.HasSuffix(scheme, "http") || scheme == "https" || scheme == "wss" || scheme == "ws" || scheme == "ftp" {
			url := strings.TrimRight(text[start:end], ".,;:*!")
			if !strings.Contains(url, "{") {
				url = strings.TrimRight(url, "}")
			}
			urls = append(urls, Piece{Text: url, Offset: start})
		}
		at = end
	}
}

var afterScheme = seek.NewText("://", ":/")

var endsURL = [0x80]bool{'"': true, '\'': true, '`': true, ')': true, ']': true, '>': true, '|': true, '\\': true, '^': true}

// Recipes rewrites a Makefile as the shell script that running all its targets amounts
// to, line for line.
func Recipes(makefile string) string {
	var b strings.Builder
	target, continued := "", false
	for line := range strings.Lines(makefile) {
		name, value, assigns := strings.Cut(line, "=")
		name = strings.TrimRight(strings.TrimPrefix(name, "export "), ":?+ ")
		switch {
		case strings.HasPrefix(line, "\t") || continued:
			line = strings.ReplaceAll(strings.TrimLeft(line, "\t@-+"), "$@", target)
		case assigns && !strings.ContainsAny(name, " :#") && !strings.ContainsAny(value, `"\`):
			line = name + `="` + strings.TrimSpace(value) + "\"\n"
		default:
			target, _, _ = strings.Cut(line[:min(len(line), 100)], ":")
			line = "\n"
		}
		continued = strings.HasSuffix(line, "\\\n")
		line = makeVariable().ReplaceAllString(strings.ReplaceAll(line, "$(shell ", "$("), "$${$1}")
		b.WriteString(strings.ReplaceAll(line, "$$", "$"))
	}
	return b.String()
}

var makeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\(([A-Z_][A-Z0-9_]*)\)`) })
