package fact

import (
	"fmt"
	"iter"
	"path"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
)

// bringInNamed adds the files elsewhere in the tree that the group names by path, and
// those that they name in turn.
func (g *group) bringInNamed() {
	own := len(g.files)
	if own == len(g.tree.files) {
		return
	}
	for _, l := range g.launches {
		if f := g.tree.byPath[l.File]; f != nil {
			g.bringIn(f, l.asset)
		}
		g.bringInFrom(l.Command, g.tree.byPath[l.Path], l.asset, true)
	}
	for i := 0; i < len(g.files); i++ {
		if len(g.files)-own > MaxNamed {
			g.root.Gaps = append(g.root.Gaps, Gap{g.root.Path, fmt.Sprintf("it names more than %d files outside itself", MaxNamed)})
			return
		}
		f := g.files[i]
		// Data from outside, such as a lockfile or an index, lists files without using them.
		if i >= own && !isDocument(f.path) && !f.isScript() || f.role == client.Marketplace {
			continue
		}
		if text, ok := f.text(); ok {
			g.bringInFrom(text, f, g.owner[f.path], false)
			if i >= own && f.ext() == ".py" {
				g.bringInImports(text, f)
			}
		}
	}
}

func (g *group) bringInFrom(text string, from *file, owner *Asset, isCommand bool) {
	for word := range pathWords(text) {
		if !g.hasName(path.Base(word)) && !strings.HasPrefix(word, "./") && !strings.HasPrefix(word, "../") {
			continue
		}
		if f := g.resolve(word, from, owner, isCommand); f != nil {
			g.bringIn(f, owner)
		}
	}
}

func (d *discovery) hasName(name string) bool {
	if d.names == nil {
		d.names = make(map[string]bool, len(d.files))
		for _, f := range d.files {
			d.names[path.Base(f.path)] = true
		}
	}
	return d.names[name]
}

// resolve finds the file that a word means, trying the nearest folders first.
func (g *group) resolve(word string, from *file, owner *Asset, isCommand bool) *file {
	// A leading slash is what is left of $ROOT/ or ~/.
	rooted := strings.HasPrefix(word, "/")
	word = strings.TrimLeft(word, "/")
	dirs := []string{path.Dir(from.path)}
	if owner.isFolder() {
		dirs = append(dirs, owner.Path)
	}
	if from.base != "" {
		dirs = append(dirs, from.base)
	}
	// A bare name in a skill, such as README.md, means a file of the user's project.
	if isCommand || strings.Contains(word, "/") && !strings.HasPrefix(word, "../") {
		for dir := dirs[0]; dir != "."; {
			dir = path.Dir(dir)
			dirs = append(dirs, dir)
		}
	}
	for range MaxLinkHops {
		for _, dir := range dirs {
			name := path.Join(dir, word)
			if f := g.tree.byPath[name]; f != nil {
				return f
			}
			if strings.HasPrefix(word, ".") && !from.isPrompt() {
				if f := g.module(name); f != nil {
					return f
				}
			}
		}
		// The start of the path may say where the tree gets installed.
		_, rest, more := strings.Cut(word, "/")
		if !more || !isCommand && (!rooted || !strings.Contains(rest, "/")) {
			break
		}
		word = rest
	}
	return nil
}

// module finds a file as an import does, which may leave out the extension.
func (d *discovery) module(name string) *file {
	for _, stem := range []string{name, strings.TrimSuffix(name, ".js"), name + "/index"} {
		for _, ext := range []string{"", ".js", ".ts", ".mjs", ".cjs", ".tsx"} {
			if f := d.byPath[stem+ext]; f != nil {
				return f
			}
		}
	}
	return nil
}

func (g *group) bringInImports(text string, from *file) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "import ") && !strings.HasPrefix(line, "from ") {
			continue
		}
		words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" ,();", c) })
		for _, word := range words[1:] {
			modules := []string{word}
			if words[0] == "from" {
				modules = append(modules, words[1]+"."+word)
			}
			for _, module := range modules {
				module = strings.ReplaceAll(module, ".", "/")
				for _, dir := range []string{path.Dir(from.path), path.Dir(path.Dir(from.path)), g.top()} {
					for _, suffix := range []string{".py", "/__init__.py"} {
						if f := g.tree.byPath[path.Join(dir, module+suffix)]; f != nil {
							g.bringIn(f, g.owner[from.path])
						}
					}
				}
			}
		}
	}
}

func (g *group) bringIn(f *file, owner *Asset) {
	if g.byPath[f.path] != nil {
		return
	}
	if rest, ok := g.inGit(f.path); ok && oneOf(rest, "config HEAD index packed-refs info/exclude description") || ok && rest == "" {
		return // git's own records, which a text names in the sense of the user's repository
	}
	switch holder := f.holder; {
	case holder == nil:
	case g.root.isConfiguration() && f.isHookCode() && holder.main == f && holder.Parent == nil:
		holder.Parent, holder.group, owner = owner, g, holder
		g.assets = append(g.assets, holder)
		g.reader(holder, f).read()
	case !f.isScript():
		return // it is judged with its own asset, and being named changes nothing
	}
	g.add(f, owner)
}

func (f *file) isHookCode() bool { return f.role == client.HookScript || f.role == client.Module }

// pathWords yields the words of a text that could be paths, leaving out URLs.
func pathWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, marked := 0, false
		for i := 0; i <= len(text); i++ {
			if i < len(text) && isPathByte(text[i]) {
				marked = marked || text[i] == '/' || text[i] == '.' || text[i] == '\\'
				continue
			}
			if word := text[start:i]; marked && len(word) < 1024 && !strings.HasPrefix(word, "//") {
				if start > 0 && text[start-1] == '$' {
					word = word[max(strings.IndexByte(word, '/'), 0):]
				}
				word = strings.TrimRight(strings.ReplaceAll(word, `\`, "/"), "./")
				if word != "" && !yield(word) {
					return
				}
			}
			start, marked = i+1, false
		}
	}
}

func isPathByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '-' <= c && c <= '9' || c == '_' || c == '+' || c == '\\' || c >= 0x80
}
