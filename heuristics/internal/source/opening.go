package source

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

var imports = sync.OnceValue(func() (in struct{ python, javaScript *regexp.Regexp }) {
	in.python = regexp.MustCompile(`^(import [\w.]+( as \w+)?(, *[\w.]+( as \w+)?)* *($|#|; *\w)|from [\w.]+ import [\w(*])`)
	in.javaScript = regexp.MustCompile(`^(import [^"']+ from ["']|((const|let|var) [^=]+= *)?require\(["'])`)
	return in
})

// Opening returns the language of a text whose first statement is an import, or 0. An
// interpreter runs such a file whatever its name says.
func Opening(name, text string) Lang {
	switch path.Ext(name) {
	case ".mdx", ".swift", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".jl", ".ex", ".exs":
		return 0 // These have imports of their own that look the same.
	}
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#' || strings.HasPrefix(line, "//"):
			continue
		case !strings.Contains(line, "import ") && !strings.Contains(line, "require("):
		case imports().python.MatchString(line[:min(len(line), 200)]):
			return Python
		case imports().javaScript.MatchString(line[:min(len(line), 200)]):
			return JavaScript
		}
		break
	}
	return 0
}

// Guess tells JavaScript and Python by how they get at their libraries, and gives 0 for other text.
func Guess(text string) Lang {
	switch {
	case strings.Contains(text, "require(") || strings.Contains(text, "fetch("):
		return JavaScript
	case strings.Contains(text, "import ") || strings.Contains(text, "__import__"):
		return Python
	}
	return 0
}
