package fetch

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// folder reads a local folder in place. os.Root keeps every access inside it;
// this type adds that links are not followed even there.
type folder struct {
	root *os.Root

	mu      sync.Mutex
	real    map[string]bool // folders known to be reached without a link
	noticed []Notice
	recent  []subfolder // not in use
	// listed is how files looked in a listing, which spares a second look before they are opened.
	listed map[string]fs.FileInfo
}

// A subfolder stays open for the next file in it, which is then found in one step.
type subfolder struct {
	name string
	root *os.Root
}

const maxRecent, maxListed = 4, 1024

// inFolder calls do with the folder that holds name, and the name of the entry there.
func inFolder[T any](f *folder, name string, do func(dir *os.Root, base string) (T, error)) (result T, err error) {
	sub := subfolder{name: path.Dir(name)}
	if sub.name == "." {
		return do(f.root, name)
	}
	if err := f.enter(sub.name); err != nil {
		return result, err
	}
	f.mu.Lock()
	if i := slices.IndexFunc(f.recent, func(s subfolder) bool { return s.name == sub.name }); i >= 0 {
		sub = f.recent[i]
		f.recent = slices.Delete(f.recent, i, i+1)
	}
	f.mu.Unlock()
	if sub.root == nil {
		// The dot makes it fail, rather than wait, if the folder has become a pipe.
		if sub.root, err = f.root.OpenRoot(sub.name + "/."); err != nil {
			return result, err
		}
	}
	defer f.keep(sub)
	return do(sub.root, path.Base(name))
}

func (f *folder) keep(sub subfolder) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.recent = append(f.recent, sub); len(f.recent) > maxRecent {
		_ = f.recent[0].root.Close()
		f.recent = slices.Delete(f.recent, 0, 1)
	}
}

func openToRead(dir *os.Root, name string) (*os.File, error) { return dir.OpenFile(name, readFlags, 0) }

func openDir(name string) (*Source, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, localError(name, err)
	}
	root, err := os.OpenRoot(name)
	if err != nil {
		return nil, localError(name, err)
	}
	if err := checkReadable(root, abs); err != nil {
		_ = root.Close()
		return nil, err
	}
	files := &folder{root: root, real: map[string]bool{".": true}, listed: map[string]fs.FileInfo{}}
	return &Source{Name: filepath.Base(abs), Origin: Origin{Kind: "dir"}, files: files}, nil
}

// checkReadable refuses folders whose scan would look clean only because it saw nothing.
func checkReadable(root *os.Root, abs string) error {
	if strings.HasSuffix(abs, ".git") && isBareRepository(abs) {
		return failf("%s is a bare git repository, whose files are not in the folder", root.Name()).
			hint("name it as file://" + filepath.ToSlash(abs))
	}
	dir, err := openToRead(root, ".")
	if err != nil {
		return localError(root.Name(), err)
	}
	defer func() { _ = dir.Close() }()
	switch _, err := dir.Readdirnames(1); {
	case errors.Is(err, io.EOF):
		return failf("nothing to read: the folder %s is empty", root.Name()).
			hint("name the folder that holds SKILL.md or the plugin")
	case err != nil:
		return localError(root.Name(), err)
	}
	return nil
}

func isBareRepository(dir string) bool {
	return exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// enter checks that dir is a folder with no link on the way to it.
func (f *folder) enter(dir string) error {
	f.mu.Lock()
	known := f.real[dir]
	f.mu.Unlock()
	if known {
		return nil
	}
	switch stat, err := f.stat(dir); {
	case err != nil:
		return err
	case stat.Mode()&fs.ModeSymlink != 0:
		return errLink
	case !stat.IsDir():
		return errNotDir
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.real[dir] = true
	return nil
}

func (f *folder) stat(name string) (fs.FileInfo, error) {
	return inFolder(f, name, (*os.Root).Lstat)
}

func (f *folder) lstat(name string) (*info, error) {
	stat, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	return newInfo(path.Base(name), stat.Size(), stat.Mode()), nil
}

func (f *folder) list(name string) ([]fs.DirEntry, error) {
	if err := f.enter(name); err != nil {
		return nil, err
	}
	dir, err := inFolder(f, name, openToRead)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	stats, err := dir.Readdir(-1)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(stats, func(a, b fs.FileInfo) int { return cmp.Compare(a.Name(), b.Name()) })

	f.mu.Lock()
	defer f.mu.Unlock()
	entries := make([]fs.DirEntry, len(stats))
	for i, stat := range stats {
		entries[i] = newInfo(stat.Name(), stat.Size(), stat.Mode())
		if stat.IsDir() {
			f.real[path.Join(name, stat.Name())] = true
		} else if kind, detail := modeNotice(stat.Mode()); kind != "" {
			f.noticed = append(f.noticed, Notice{kind, path.Join(name, stat.Name()), detail})
		} else if stat.Mode().IsRegular() && len(f.listed) < maxListed {
			f.listed[path.Join(name, stat.Name())] = stat
		}
	}
	f.noticed = append(f.noticed, collisions(name, entries)...)
	return entries, nil
}

func (f *folder) open(name string) (fs.File, error) {
	f.mu.Lock()
	before := f.listed[name]
	delete(f.listed, name)
	f.mu.Unlock()
	if before != nil {
		if file, err := f.openSame(name, before); err == nil {
			return file, nil
		}
	}
	before, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	if err := newInfo(name, 0, before.Mode()).openable(); err != nil {
		return nil, err
	}
	return f.openSame(name, before)
}

// openSame opens a file if it is still the one that was looked at.
func (f *folder) openSame(name string, before fs.FileInfo) (fs.File, error) {
	file, err := inFolder(f, name, openToRead)
	if err != nil {
		return nil, err
	}
	after, err := file.Stat()
	if err == nil && (!after.Mode().IsRegular() || !os.SameFile(before, after)) {
		err = errors.New("the file was replaced while it was being opened")
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &regularFile{
		SectionReader: io.NewSectionReader(file, 0, after.Size()),
		info:          newInfo(path.Base(name), after.Size(), after.Mode()),
		closer:        file,
	}, nil
}

func (f *folder) readLink(name string) (string, error) {
	target, err := inFolder(f, name, (*os.Root).Readlink)
	return filepath.ToSlash(target), err
}

func (f *folder) notices() []Notice {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.noticed)
}

func (f *folder) close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, sub := range f.recent {
		_ = sub.root.Close()
	}
	f.recent = nil
	return f.root.Close()
}
