package lock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits for one skill or plugin. Reaching one is an error, never a shorter list.
const (
	maxTreeEntries = 100_000
	maxTreeBytes   = 256 << 20
	maxDepth       = 64
	maxLinkHops    = 40
)

var (
	errOutside   = errors.New("leads through a link to somewhere outside the folder being checked")
	errNotFolder = errors.New("is not a folder")
)

// Snapshot lists every file and symbolic link below dir, sorted by path. Only what is named .git
// is left out. Links on the way to dir are followed as long as they stay inside fsys; links below
// dir are recorded and not followed, which needs fsys to implement [fs.ReadLinkFS].
func Snapshot(ctx context.Context, fsys fs.FS, dir string) ([]File, error) {
	at, err := resolveFolder(fsys, dir)
	if err != nil {
		return nil, err
	}
	t, err := listTree(ctx, fsys, at)
	if err != nil {
		return nil, err
	}
	files := make([]File, 0, len(t.nodes))
	for _, n := range t.nodes {
		f := File{Path: n.path, Link: n.link, Exec: n.exec()}
		if n.link == "" {
			data, err := t.read(ctx, n.path)
			if err != nil {
				return nil, err
			}
			f.SHA256 = sum(data)
		}
		files = append(files, f)
	}
	return files, nil
}

// A tree is the listing of one folder. Its files are read on demand, within one budget.
type tree struct {
	fsys    fs.FS
	dir     string   // free of links
	nodes   []node   // everything but folders, sorted
	skipped []string // what was not entered
	entries int
	bytes   int64
}

type node struct {
	path string
	mode fs.FileMode
	link string
}

// exec looks at the owner's bit alone, as git does, so that a umask makes no difference.
func (n node) exec() bool { return n.mode.IsRegular() && n.mode&0o100 != 0 }

// listTree lists dir without .git and without the folders that have one of the names in skip.
func listTree(ctx context.Context, fsys fs.FS, dir string, skip ...string) (*tree, error) {
	t := &tree{fsys: fsys, dir: dir}
	if err := t.walk(ctx, ".", skip); err != nil {
		return nil, err
	}
	slices.SortFunc(t.nodes, func(a, b node) int { return strings.Compare(a.path, b.path) })
	return t, nil
}

func (t *tree) walk(ctx context.Context, rel string, skip []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if strings.Count(rel, "/") >= maxDepth {
		return fmt.Errorf("%s is more than %d folders deep", t.dir, maxDepth)
	}
	entries, err := fs.ReadDir(t.fsys, path.Join(t.dir, rel))
	if err != nil {
		return err
	}
	if t.entries += len(entries); t.entries > maxTreeEntries {
		return fmt.Errorf("%s holds more than %d files", t.dir, maxTreeEntries)
	}
	for _, e := range entries {
		name := path.Join(rel, e.Name())
		switch {
		case e.Name() == ".git", e.IsDir() && slices.Contains(skip, e.Name()):
			t.skipped = append(t.skipped, name)
		case e.IsDir():
			err = t.walk(ctx, name, skip)
		default:
			err = t.add(name, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) add(name string, e fs.DirEntry) error {
	info, err := e.Info()
	if err != nil {
		return err
	}
	n := node{path: name, mode: info.Mode()}
	if n.mode&fs.ModeSymlink != 0 {
		if n.link, err = readLink(t.fsys, path.Join(t.dir, name)); err != nil {
			return err
		}
	}
	t.nodes = append(t.nodes, n)
	return nil
}

func (t *tree) read(ctx context.Context, name string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, err := readFile(t.fsys, path.Join(t.dir, name), maxTreeBytes-t.bytes)
	t.bytes += int64(len(data))
	return data, err
}

// contents reads the regular files that keep accepts, and names everything else in the folder.
func (t *tree) contents(ctx context.Context, keep func(name string) bool) (files []Content, left []string, err error) {
	left = slices.Clone(t.skipped)
	for _, n := range t.nodes {
		if !n.mode.IsRegular() || keep != nil && !keep(n.path) {
			left = append(left, n.path)
			continue
		}
		data, err := t.read(ctx, n.path)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, Content{n.path, data})
	}
	return files, left, nil
}

// readFile reads a regular file. It looks before it opens, since opening a pipe would block.
func readFile(fsys fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Lstat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	if info.Size() <= limit {
		f, err := fsys.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		if data, err := io.ReadAll(io.LimitReader(f, limit+1)); err != nil || int64(len(data)) <= limit {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s is too large: the limits are %d MiB for a lock and %d MiB for all the files of an entry",
		name, maxLockBytes>>20, maxTreeBytes>>20)
}

// readThrough reads a small file that may lie behind links.
func readThrough(fsys fs.FS, name string) ([]byte, error) {
	at, _, err := resolve(fsys, name)
	if err != nil {
		return nil, err
	}
	return readFile(fsys, at, maxLockBytes)
}

func resolveFolder(fsys fs.FS, name string) (string, error) {
	at, mode, err := resolve(fsys, name)
	if err == nil && !mode.IsDir() {
		return "", fmt.Errorf("%s %w", name, errNotFolder)
	}
	return at, err
}

// resolve follows links itself, so that none leads out of fsys even when fsys would allow it.
func resolve(fsys fs.FS, name string) (at string, mode fs.FileMode, err error) {
	if absolute(name) {
		return "", 0, fmt.Errorf("%s %w", name, errOutside)
	}
	at, mode = ".", fs.ModeDir
	rest := strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		part := rest[0]
		rest = rest[1:]
		if !mode.IsDir() {
			return "", 0, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		if part == ".." && at == "." {
			return "", 0, fmt.Errorf("%s %w", name, errOutside)
		}
		next := path.Join(at, part)
		info, err := fs.Lstat(fsys, next)
		if err != nil {
			return "", 0, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			at, mode = next, info.Mode()
			continue
		}
		target, err := readLink(fsys, next)
		if err != nil {
			return "", 0, err
		}
		if absolute(target) {
			return "", 0, fmt.Errorf("%s %w", name, errOutside)
		}
		if hops++; hops > maxLinkHops {
			return "", 0, fmt.Errorf("%s leads through more than %d links", name, maxLinkHops)
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at, mode, nil
}

func readLink(fsys fs.FS, name string) (string, error) {
	target, err := fs.ReadLink(fsys, name)
	return filepath.ToSlash(target), err
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}
