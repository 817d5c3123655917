package fetch

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Folders that hold entries which have no place of their own. The entry keeps
// its base name, and with it the role that the scanner gives it.
const (
	shadowedDir = "_shadowed-"
	escapedDir  = "_escaped"
)

// A tree is the finished index of a sandbox.
type tree struct {
	box     *sandbox
	nodes   map[string]*node
	noticed []Notice
	shadows map[string]int // last number used for a shadowed path
}

type node struct {
	*info
	entry    *entry // nil for a folder
	children []fs.DirEntry
}

// build arranges the sandbox's entries as an extractor would, the last of a
// name winning, but keeps whatever an extractor would lose.
func (b *sandbox) build() (*tree, error) {
	if err := b.flush(); err != nil {
		return nil, err
	}
	t := &tree{box: b, nodes: map[string]*node{".": {info: newInfo(".", 0, modeDir)}}, shadows: map[string]int{}}
	var leaves []*entry
	for _, e := range b.entries {
		if e.escaped != "" {
			e.path = path.Join(escapedDir, e.path)
			e.note(noticeEscaping, fmt.Sprintf("the entry is named %q, which points outside the package", e.escaped))
		}
		if e.mode.IsDir() {
			t.mkdirAll(cmp.Or(e.path, "."))
			t.record(cmp.Or(e.path, "."), e)
		} else {
			t.mkdirAll(path.Dir(e.path))
			leaves = append(leaves, e)
		}
		// Folders that are only implied count too.
		if len(t.nodes)-1+len(leaves) > b.limits.Files {
			return nil, b.limits.tooMany()
		}
	}
	if len(leaves) == 0 && len(t.noticed) == 0 {
		return nil, failf("nothing to read: the source is empty").hint("check that it holds the skill or plugin")
	}

	var shadowed []*entry
	for _, e := range slices.Backward(leaves) {
		if t.nodes[e.path] == nil {
			t.put(e.path, e)
		} else {
			shadowed = append(shadowed, e)
		}
	}
	for _, e := range slices.Backward(shadowed) {
		t.putShadowed(e)
	}
	for name, n := range t.nodes {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
		t.noticed = append(t.noticed, collisions(name, n.children)...)
	}
	return t, nil
}

func (t *tree) mkdirAll(dir string) {
	if t.nodes[dir] == nil {
		t.mkdirAll(path.Dir(dir))
		t.attach(dir, &node{info: newInfo(path.Base(dir), 0, modeDir)})
	}
}

func (t *tree) attach(name string, n *node) {
	t.nodes[name] = n
	parent := t.nodes[path.Dir(name)]
	parent.children = append(parent.children, n.info)
}

func (t *tree) put(name string, e *entry) {
	size := e.size
	if e.mode&fs.ModeSymlink != 0 {
		size = int64(len(e.target))
	}
	t.attach(name, &node{info: newInfo(path.Base(name), size, e.mode), entry: e})
	t.record(name, e)
}

func (t *tree) record(name string, e *entry) {
	for _, n := range e.notes {
		t.noticed = append(t.noticed, Notice{n.kind, name, n.detail})
	}
}

// putShadowed keeps an entry whose name is taken, in a new folder beside that
// name, so that it stays inside the same skill or plugin.
func (t *tree) putShadowed(e *entry) {
	winner := t.nodes[e.path]
	if winner.entry != nil && t.box.same(winner.entry, e) {
		return
	}
	parent := path.Dir(e.path)
	dir := parent
	for t.nodes[dir] != nil {
		t.shadows[parent]++
		dir = path.Join(parent, shadowedDir+strconv.Itoa(t.shadows[parent]))
	}
	name := path.Join(dir, path.Base(e.path))
	t.mkdirAll(dir)
	t.put(name, e)

	notice := Notice{noticeDuplicate, e.path, fmt.Sprintf("more than one entry has this name; another was read as %q", name)}
	if winner.IsDir() && e.mode&fs.ModeSymlink != 0 {
		notice = Notice{noticeEscaping, e.path, fmt.Sprintf("entries are written through a link to %q", e.target)}
	}
	t.noticed = append(t.noticed, notice)
}

func (t *tree) find(name string) (*node, error) {
	if n := t.nodes[name]; n != nil {
		return n, nil
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if n := t.nodes[dir]; n != nil && n.mode == modeLink {
			return nil, errLink
		}
	}
	return nil, fs.ErrNotExist
}

func (t *tree) lstat(name string) (*info, error) {
	n, err := t.find(name)
	if err != nil {
		return nil, err
	}
	return n.info, nil
}

func (t *tree) list(name string) ([]fs.DirEntry, error) {
	n, err := t.find(name)
	switch {
	case err != nil:
		return nil, err
	case n.mode == modeLink:
		return nil, errLink
	case !n.IsDir():
		return nil, errNotDir
	}
	return slices.Clone(n.children), nil
}

func (t *tree) open(name string) (fs.File, error) {
	n, err := t.find(name)
	if err != nil {
		return nil, err
	}
	if err := n.openable(); err != nil {
		return nil, err
	}
	return &regularFile{SectionReader: t.box.content(n.entry), info: n.info}, nil
}

func (t *tree) readLink(name string) (string, error) {
	n, err := t.find(name)
	if err != nil {
		return "", err
	}
	if n.mode != modeLink {
		return "", fs.ErrInvalid
	}
	return n.entry.target, nil
}

func (t *tree) notices() []Notice { return slices.Clone(t.noticed) }
func (t *tree) close() error      { return t.box.close() }

// within returns name relative to dir, if it is dir or lies inside it.
func within(dir, name string) (string, bool) {
	if dir == "" {
		return name, true
	}
	if name == dir {
		return "", true
	}
	return strings.CutPrefix(name, dir+"/")
}
