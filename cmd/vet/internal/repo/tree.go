package repo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxFileBytes bounds what is held in memory. A scan reads no larger file either.
const maxFileBytes = 64 << 20

var errTooLarge = errors.New("it is larger than 64 MiB")

// A Tree is one state of a repository's files. Links are listed and never followed.
// It is safe for concurrent use.
type Tree struct {
	entries map[string]*entry
	notices []struct{ Kind, Path, Detail string }
	disk    *os.Root // nil unless this is the working folder

	mu    sync.Mutex // guards store
	store *store
}

// An entry is a file, link or folder, and its own fs.FileInfo.
type entry struct {
	path     string
	mode     fs.FileMode
	size     int64
	object   string // empty for an untracked file
	onDisk   bool
	sparse   bool
	children []fs.DirEntry
}

func (e *entry) Name() string       { return path.Base(e.path) }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) Sys() any           { return nil }

func (r *Repository) tree(ctx context.Context, entries []*entry, disk *os.Root) (*Tree, error) {
	t := &Tree{disk: disk, entries: map[string]*entry{".": {path: ".", mode: fs.ModeDir | 0o755}}}
	err := r.measure(ctx, entries)
	if err == nil {
		t.store, err = r.store(ctx)
	}
	if err != nil {
		if disk != nil {
			disk.Close()
		}
		return nil, err
	}
	for _, e := range entries {
		if slices.Contains(strings.Split(e.path, "/"), "..") || path.Clean(e.path) != e.path || path.IsAbs(e.path) {
			t.notice("escaping-path", ".", "git lists a path that no checkout would write")
			continue
		}
		if t.add(e); e.IsDir() {
			t.notice("submodule", e.path, strings.TrimSpace("a submodule, which was not read "+e.object))
		}
	}
	for _, e := range t.entries {
		slices.SortFunc(e.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return t, nil
}

func (t *Tree) notice(kind, path, detail string) {
	t.notices = append(t.notices, struct{ Kind, Path, Detail string }{kind, path, detail})
}

// add keeps the first entry of a path: during a merge the index has up to three.
func (t *Tree) add(e *entry) *entry {
	if known := t.entries[e.path]; known != nil {
		return known
	}
	t.entries[e.path] = e
	parent := t.entries[path.Dir(e.path)]
	if parent == nil {
		parent = t.add(&entry{path: path.Dir(e.path), mode: fs.ModeDir | 0o755})
	}
	parent.children = append(parent.children, fs.FileInfoToDirEntry(e))
	return e
}

// Narrow makes a folder the root of the tree, which is empty if it has no such folder.
func (t *Tree) Narrow(dir string) {
	if dir == "." {
		return
	}
	entries := map[string]*entry{".": {path: ".", mode: fs.ModeDir | 0o755}}
	for name, e := range t.entries {
		if rest, ok := strings.CutPrefix(name+"/", dir+"/"); ok && (rest != "" || e.IsDir()) {
			entries[path.Clean(rest)] = e
		}
	}
	notices := t.notices
	t.entries, t.notices = entries, nil
	for _, n := range notices {
		if rest, ok := strings.CutPrefix(n.Path+"/", dir+"/"); ok {
			t.notice(n.Kind, path.Clean(rest), n.Detail)
		}
	}
}

// Notices lists the submodules, in the form that a scan asks for.
func (t *Tree) Notices() []struct{ Kind, Path, Detail string } { return t.notices }

// Close ends the git process.
func (t *Tree) Close() {
	t.store.close()
	if t.disk != nil {
		t.disk.Close()
	}
}

// Lstat implements [fs.ReadLinkFS].
func (t *Tree) Lstat(name string) (fs.FileInfo, error) {
	if e := t.entries[name]; e != nil {
		return e, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

// ReadDir implements [fs.ReadDirFS].
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if e := t.entries[name]; e != nil && e.IsDir() {
		return slices.Clone(e.children), nil
	}
	return nil, &fs.PathError{Op: "list", Path: name, Err: fs.ErrNotExist}
}

// ReadLink implements [fs.ReadLinkFS].
func (t *Tree) ReadLink(name string) (string, error) {
	switch e := t.entries[name]; {
	case e == nil || e.mode&fs.ModeSymlink == 0:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	case e.onDisk:
		target, err := t.disk.Readlink(e.path)
		return filepath.ToSlash(target), err
	default:
		target, err := t.blob(e)
		return string(target), err
	}
}

// Open implements [fs.FS]. It fails on a link or a special file.
func (t *Tree) Open(name string) (fs.File, error) {
	e := t.entries[name]
	if e == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	data, err := t.content(e)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	info := *e
	info.size = int64(len(data))
	return file{bytes.NewReader(data), &info}, nil
}

func (t *Tree) content(e *entry) ([]byte, error) {
	switch {
	case e.IsDir():
		return nil, nil
	case !e.mode.IsRegular():
		return nil, errors.New("it is not a regular file")
	case e.size > maxFileBytes:
		return nil, errTooLarge
	case !e.onDisk:
		return t.blob(e)
	}
	data, err := t.disk.ReadFile(e.path)
	if err == nil && e.object != "" && bytes.Contains(data, []byte("\r\n")) {
		// Line endings that only the checkout gave are no change.
		if stored, err := t.blob(e); err == nil && !bytes.ContainsAny(stored, "\r\x00") {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
	}
	return data, err
}

func (t *Tree) blob(e *entry) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.store.read(e.object)
}

type file struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (file) Close() error                 { return nil }
