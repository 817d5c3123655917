package source

import (
	"path"
	"strings"
)

// Root stands for the package's own folder in a path that code has put together.
const Root = "${PACKAGE}"

// A File is one file of a package.
type File struct {
	Path  string
	Text  string
	Lang  Lang
	Input int // index among the inputs of the analysis
	// Opaque is set for a Binary that is neither a program nor an archive, which are read in other ways.
	Opaque bool
}

// A Tree finds files by the names that other files use for them.
type Tree struct {
	byPath  map[string]*File
	byBase  map[string][]*File
	folders map[string]bool
	// folderNames holds the last segment of each folder.
	folderNames map[string]bool
	// lengths has, for each last byte of a base name, a bit for its length.
	lengths [256]uint64
}

// NewTree indexes files.
func NewTree(files []*File) *Tree {
	t := &Tree{byPath: make(map[string]*File, len(files)), byBase: make(map[string][]*File, len(files)), folders: map[string]bool{}, folderNames: map[string]bool{}}
	for _, f := range files {
		t.byPath[f.Path] = f
		base := f.Path[strings.LastIndexAny(f.Path, "/!")+1:]
		t.byBase[base] = append(t.byBase[base], f)
		if base != "" {
			t.lengths[base[len(base)-1]] |= 1 << (len(base) % 64)
		}
		for dir := path.Dir(f.Path); dir != "." && dir != "/" && !t.folders[dir]; dir = path.Dir(dir) {
			t.folders[dir], t.folderNames[path.Base(dir)] = true, true
		}
	}
	return t
}

// HasName reports whether any file is called base.
func (t *Tree) HasName(base string) bool {
	return (base == "" || t.lengths[base[len(base)-1]]>>(len(base)%64)&1 != 0) && len(t.byBase[base]) > 0
}

// HasFile reports whether there is a file at a path.
func (t *Tree) HasFile(name string) bool { return t.byPath[name] != nil }

// HasEnding reports whether the name of any file ends in c.
func (t *Tree) HasEnding(c byte) bool { return t.lengths[c] != 0 }

// Resolve returns the file that target names in the file at from, or nil. Where a
// package gets installed is unknown, so a path matches by its last segments.
func (t *Tree) Resolve(from, target string) *File {
	target = strings.ReplaceAll(target, `\`, "/")
	candidates := t.byBase[path.Base(target)]
	if len(candidates) == 0 || strings.Contains(target, "://") {
		return nil
	}
	if len(candidates) == 1 && (target == candidates[0].Path || !strings.Contains(target, "/") && path.Base(candidates[0].Path) == target) {
		return candidates[0]
	}
	if inside, ok := strings.CutPrefix(target, Root+"/"); ok && t.byPath[path.Clean(inside)] != nil {
		return t.byPath[path.Clean(inside)]
	}
	if i := max(strings.LastIndexByte(target, '}'), strings.LastIndexByte(target, '>'), strings.LastIndex(target, "…")); i >= 0 {
		_, target, _ = strings.Cut(target[i:], "/")
	}
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if f := t.byPath[path.Join(dir, target)]; f != nil {
			return f
		}
		if dir == "." || dir == "/" {
			break
		}
	}
	target = strings.TrimLeft(path.Clean(target), "./")
	var best *File
	bestScore := 0
	for _, f := range candidates[:min(len(candidates), 256)] {
		shared := sharedSegments(target, f.Path)
		// A bare name may match anywhere, and so may a member of an archive, which is
		// unpacked to a place of the script's choosing.
		if shared < 2 && strings.Contains(target, "/") && !strings.Contains(f.Path, "!") && (strings.Contains(f.Path, "/") || !strings.Contains(target, "skills/")) {
			continue
		}
		if score := shared<<16 + sharedPrefix(from, f.Path); score > bestScore {
			best, bestScore = f, score
		}
	}
	return best
}

// Folder returns the folder that target names in the file at from, or "".
func (t *Tree) Folder(from, target string) string {
	if name := path.Base(target); !t.folderNames[name] && name != "." && name != ".." && name != "/" {
		return ""
	}
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if p := path.Join(dir, target); t.folders[p] {
			return p
		}
		if dir == "." || dir == "/" {
			return ""
		}
	}
}

// HasFolder reports whether a Python module name is a folder of the package.
func (t *Tree) HasFolder(from, module string) bool {
	return module == "." || t.Folder(from, modulePath(module)) != ""
}

// Module returns the file that an import in the file at from loads, or nil.
func (t *Tree) Module(from, name string, lang Lang) *File {
	if lang == Python {
		p := modulePath(name)
		if last := path.Base(p); !strings.HasSuffix(p, "/") && p != "" && !strings.Contains(last, "!") && !t.HasName(last+".py") && !t.folderNames[last] {
			return nil
		}
		for dir := path.Dir(from); ; dir = path.Dir(dir) {
			for _, suffix := range []string{".py", "/__init__.py"} {
				if f := t.byPath[path.Join(dir, p+suffix)]; f != nil && f.Path != from {
					return f
				}
			}
			if dir == "." || dir == "/" || strings.HasPrefix(name, ".") {
				return nil
			}
		}
	}
	if inside, ok := strings.CutPrefix(name, Root+"/"); ok {
		from, name = ".", "./"+inside
	}
	if !strings.HasPrefix(name, ".") {
		return t.byPath[path.Join(path.Dir(from), "node_modules", name, "index.js")]
	}
	p := path.Join(path.Dir(from), name)
	for _, candidate := range []string{p, p + ".js", p + ".ts", p + ".mjs", p + ".cjs", p + ".tsx", strings.TrimSuffix(p, ".js") + ".ts", p + "/index.js", p + "/index.ts"} {
		if f := t.byPath[candidate]; f != nil {
			return f
		}
	}
	return nil
}

func modulePath(name string) string {
	rest := strings.TrimLeft(name, ".")
	up := max(0, len(name)-len(rest)-1)
	return strings.Repeat("../", up) + strings.ReplaceAll(rest, ".", "/")
}

func sharedSegments(a, b string) int {
	n := 0
	for a != "" && b != "" {
		i, j := strings.LastIndexByte(a, '/'), strings.LastIndexAny(b, "/!")
		if a[i+1:] != b[j+1:] {
			break
		}
		n++
		a, b = a[:max(i, 0)], b[:max(j, 0)]
	}
	return n
}

func sharedPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
