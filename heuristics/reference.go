package heuristics

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// references finds the addresses in a text, once for each host, and the files of the
// package that it names.
func (p *passage) references(lang source.Lang) {
	region := signal.Prose
	if lang != source.Document {
		region = signal.Literal
	}
	seen := map[string]bool{}
	for _, url := range source.URLs(p.text) {
		if site := siteOf(url.Text); !seen[site] {
			seen[site] = true
			p.add(signal.Signal{Kind: signal.Link, Line: p.lineAt(url.Offset), Region: region, Target: url.Text, Evidence: url.Text})
		}
	}
	if len(p.files) == 1 {
		return
	}
	tried := map[string]bool{}
	for at, folder := 0, -1; at < len(p.text); {
		if folder < at {
			folder = min(slashes.Then(endsPath, p.text, at), len(strings.TrimSuffix(p.text, "/")))
		}
		start := min(folder, separators.Then(inPath, p.text[:min(len(p.text), folder+1)], at))
		end := inPath.End(p.text, start)
		if start == end || p.text[end-1] != '.' && p.text[end-1] != '/' && !p.tree.HasEnding(p.text[end-1]) {
			at = end + 1
			continue
		}
		for start > at && inPath.Has(p.text[start-1]) {
			start--
		}
		at = end + 1
		name := strings.TrimRight(p.text[start:end], ".")
		if len(name) < 3 || len(name) > 300 || strings.HasPrefix(name, "//") || len(name) < end-start && !strings.ContainsAny(name, "./") {
			continue
		}
		if !strings.HasSuffix(name, "/") && !p.tree.HasName(name[strings.LastIndexByte(name, '/')+1:]) || tried[name] {
			continue
		}
		tried[name] = true
		if target := p.named(name); target != "" && target != p.path && !seen[target] && !p.meansUsers(name, target) {
			seen[target] = true
			p.add(signal.Signal{Kind: signal.Mention, Line: p.lineAt(start), Region: region, Target: target})
		}
	}
}

// named returns the file or folder of the package that a word names, or "".
func (p *passage) named(word string) string {
	if folder, ok := strings.CutSuffix(word, "/"); ok {
		return p.tree.Folder(p.path, strings.TrimPrefix(folder, "/"))
	}
	if file := p.tree.Resolve(p.path, strings.TrimPrefix(word, "/")); file != nil {
		return file.Path
	}
	return ""
}

// meansUsers reports whether a name is that of the user's own file or folder, and only by chance
// that of the target. It is so when every project has one, and the target lies further up.
func (p *passage) meansUsers(name, target string) bool {
	dir := path.Dir(target)
	if dir == path.Dir(p.path) || p.tree.HasFile(path.Join(dir, "SKILL.md")) || dir != "." && !strings.HasPrefix(p.path, dir+"/") {
		return false
	}
	return slices.Contains(everyday, name)
}

var everyday = strings.Fields("README.md CLAUDE.md AGENTS.md CONTRIBUTING.md CHANGELOG.md package.json pyproject.toml docs/ src/ scripts/ lib/ dist/ test/ tests/ examples/")

var (
	inPath = seek.NewSet(func(c byte) bool {
		return c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || strings.IndexByte("./_-@+", c) >= 0
	})
	separators = seek.Of("./")
	// A dot that ends a sentence is followed by a space. A name may end in a slash.
	slashes, endsPath = seek.Of("/"), seek.NewSet(func(c byte) bool { return !inPath.Has(c) })
)

// siteOf returns a URL up to the end of its host.
func siteOf(url string) string {
	start := strings.Index(url, "://") + len("://")
	if end := strings.IndexAny(url[start:], "/?#"); end >= 0 {
		return url[:start+end]
	}
	return url
}
