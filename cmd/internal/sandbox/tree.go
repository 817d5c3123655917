package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
)

type notice = struct{ Kind, Path, Detail string }

// A tree is the worker's view of the source: a file system made of the parent's answers.
type tree struct {
	mu  sync.Mutex
	in  io.Reader
	to  io.Writer
	out encoder
	// sent holds the answers that came with the job. Each is used once, so that a reader
	// owns the bytes it is given.
	sent     map[question][]byte
	listings map[string]listing
	// exact is set if a path may exist that its folder does not list, as in a check.
	exact bool
	// project is set in the view of the home folder, whose questions it carries.
	project *tree
}

type listing struct {
	entries []info // sorted by name
	err     error
}

var errNotRegular = errors.New("not a regular file")

// Notices passes on what the fetch saw, which vet.Scan looks for.
// It has no way to fail: if the pipe is broken, no report gets out either.
func (t *tree) Notices() []notice {
	var notices []notice
	answer := t.ask(question{ask: askNotices})
	for n := answer.number(); n > 0 && !answer.failed; n-- {
		notices = append(notices, notice{Kind: answer.text(), Path: answer.text(), Detail: answer.text()})
	}
	return notices
}

// ask returns the answer to q. If the pipe is broken, the answer decodes to an error.
func (t *tree) ask(q question) *decoder {
	if t.project != nil {
		q.ask |= aboutHome
		return t.project.ask(q)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if answer, ok := t.sent[q]; ok {
		delete(t.sent, q)
		return &decoder{buf: answer}
	}
	t.out.begin(frameQuestion)
	t.out.question(q)
	if t.out.send(t.to) == nil {
		if kind, answer, err := receive(t.in, nil); err == nil && kind == frameAnswer {
			return answer
		}
	}
	return &decoder{failed: true}
}

func (t *tree) list(dir string) listing {
	t.mu.Lock()
	list, ok := t.listings[dir]
	t.mu.Unlock()
	if ok {
		return list
	}
	answer := t.ask(question{ask: askList, path: dir})
	for n := answer.number(); n > 0 && !answer.failed; n-- {
		list.entries = append(list.entries, answer.info())
	}
	list.err = answer.err()
	t.mu.Lock()
	t.listings[dir] = list
	t.mu.Unlock()
	return list
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	list := t.list(name)
	entries := make([]fs.DirEntry, len(list.entries))
	for i, entry := range list.entries {
		entries[i] = entry
	}
	return entries, list.err
}

func (t *tree) ReadLink(name string) (string, error) {
	answer := t.ask(question{ask: askLink, path: name})
	return answer.text(), answer.err()
}

func (t *tree) Lstat(name string) (fs.FileInfo, error) {
	if name == "." {
		return info{name: ".", mode: fs.ModeDir | 0o555}, nil
	}
	if strings.HasPrefix(name, "/") || path.Clean(name) != name {
		return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrInvalid}
	}
	if t.exact {
		return t.ask(question{ask: askLstat, path: name}).info().Info()
	}
	list := t.list(path.Dir(name))
	i, found := slices.BinarySearchFunc(list.entries, path.Base(name), func(entry info, name string) int {
		return strings.Compare(entry.name, name)
	})
	switch {
	case found:
		return list.entries[i].Info()
	case list.err != nil:
		return nil, list.err
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

func (t *tree) Stat(name string) (fs.FileInfo, error) {
	stat, err := t.Lstat(name)
	if err == nil && stat.Mode().Type() == fs.ModeSymlink {
		return t.ask(question{ask: askStat, path: name}).info().Info()
	}
	return stat, err
}

func (t *tree) Open(name string) (fs.File, error) {
	stat, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if stat.IsDir() {
		entries, err := t.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &folder{stat: stat, entries: entries}, nil
	}
	if !stat.Mode().IsRegular() {
		// Opening a named pipe would block the parent.
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	f := &file{tree: t, stat: stat, next: question{ask: askRead, path: name}}
	f.fetch()
	if len(f.chunk) == 0 && !errors.Is(f.err, io.EOF) {
		return nil, f.err
	}
	return f, nil
}

func (t *tree) ReadFile(name string) ([]byte, error) {
	opened, err := t.Open(name)
	if err != nil {
		return nil, err
	}
	if f, ok := opened.(*file); ok && errors.Is(f.err, io.EOF) {
		return f.chunk, nil
	}
	return io.ReadAll(opened)
}

type file struct {
	tree  *tree
	stat  fs.FileInfo
	next  question
	chunk []byte
	err   error // what follows chunk
	sum   []byte
}

func (f *file) Stat() (fs.FileInfo, error) { return f.stat, nil }
func (f *file) Close() error               { return nil }

// Whole returns what is left of the file, if it has all arrived. A scan looks for this method.
func (f *file) Whole() ([]byte, bool) { return f.chunk, errors.Is(f.err, io.EOF) }

// SHA256 returns the digest of the file if the parent has it. A scan looks for this method too.
func (f *file) SHA256() []byte { return f.sum }

func (f *file) fetch() {
	answer := f.tree.ask(f.next)
	f.chunk, f.err, f.sum = answer.field(), answer.err(), answer.field()
	f.next.offset += int64(len(f.chunk))
	if errors.Is(f.err, io.EOF) {
		f.err = io.EOF // Readers compare with ==.
	}
}

func (f *file) Read(p []byte) (int, error) {
	if len(f.chunk) == 0 && f.err == nil {
		f.fetch()
	}
	if len(f.chunk) == 0 {
		return 0, f.err
	}
	n := copy(p, f.chunk)
	f.chunk = f.chunk[n:]
	return n, nil
}

type folder struct {
	stat    fs.FileInfo
	entries []fs.DirEntry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.stat, nil }
func (f *folder) Close() error               { return nil }

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.stat.Name(), Err: errNotRegular}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.entries) {
		n = len(f.entries)
	}
	entries := f.entries[:n:n]
	f.entries = f.entries[n:]
	return entries, nil
}
