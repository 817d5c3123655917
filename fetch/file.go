package fetch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

var (
	errIsDir   = errors.New("is a folder")
	errNotDir  = errors.New("not a folder")
	errLink    = errors.New("links are not followed")
	errSpecial = errors.New("not a regular file")
)

const (
	modeFile = fs.FileMode(0o644)
	modeExec = fs.FileMode(0o755)
	modeDir  = fs.ModeDir | 0o755
	modeLink = fs.ModeSymlink | 0o777
)

// info is a file's description, cut down to what a folder, an archive and a
// commit can all say. It serves as both fs.FileInfo and fs.DirEntry.
type info struct {
	name string
	size int64
	mode fs.FileMode
}

func newInfo(name string, size int64, mode fs.FileMode) *info {
	switch {
	case mode.IsDir():
		return &info{name, 0, modeDir}
	case mode&fs.ModeSymlink != 0:
		return &info{name, size, modeLink}
	case !mode.IsRegular():
		return &info{name, 0, fs.ModeIrregular}
	case mode&0o111 != 0:
		return &info{name, size, modeExec}
	}
	return &info{name, size, modeFile}
}

func (i *info) Name() string               { return i.name }
func (i *info) Size() int64                { return i.size }
func (i *info) Mode() fs.FileMode          { return i.mode }
func (i *info) Type() fs.FileMode          { return i.mode.Type() }
func (i *info) ModTime() time.Time         { return time.Time{} }
func (i *info) IsDir() bool                { return i.mode.IsDir() }
func (i *info) Sys() any                   { return nil }
func (i *info) Info() (fs.FileInfo, error) { return i, nil }

// openable returns nil for a regular file, and otherwise why it cannot be read.
func (i *info) openable() error {
	switch i.Type() {
	case 0:
		return nil
	case fs.ModeDir:
		return errIsDir
	case fs.ModeSymlink:
		return errLink
	}
	return errSpecial
}

// regularFile is an open file that offers no way to write.
type regularFile struct {
	*io.SectionReader
	info   *info
	closer io.Closer // nil if the file has no descriptor of its own
}

func (f *regularFile) Stat() (fs.FileInfo, error) { return f.info, nil }

func (f *regularFile) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// dirFile is an open folder, listed on first use.
type dirFile struct {
	files  backend
	name   string
	listed bool
	rest   []fs.DirEntry
}

func (d *dirFile) Stat() (fs.FileInfo, error) { return newInfo(path.Base(d.name), 0, modeDir), nil }
func (d *dirFile) Close() error               { return nil }

func (d *dirFile) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.name, Err: errIsDir}
}

func (d *dirFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if !d.listed {
		entries, err := call("readdir", d.name, d.files.list)
		if err != nil {
			return nil, err
		}
		d.rest, d.listed = entries, true
	}
	if n > 0 && len(d.rest) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.rest) {
		n = len(d.rest)
	}
	batch := d.rest[:n:n]
	d.rest = d.rest[n:]
	return batch, nil
}

// modeNotice says what newInfo drops from a mode, if that matters.
func modeNotice(mode fs.FileMode) (kind, detail string) {
	switch {
	case mode&fs.ModeNamedPipe != 0:
		return noticeSpecial, "a named pipe, which was not opened"
	case mode&fs.ModeSocket != 0:
		return noticeSpecial, "a socket, which was not opened"
	case mode&fs.ModeDevice != 0:
		return noticeSpecial, "a device, which was not opened"
	case mode.IsRegular() && mode&fs.ModeSetuid != 0:
		return noticeSetuid, "the setuid bit is set"
	case mode.IsRegular() && mode&fs.ModeSetgid != 0:
		return noticeSetuid, "the setgid bit is set"
	}
	return "", ""
}

// collisions finds names in one folder that macOS or Windows take for the same.
func collisions(dir string, entries []fs.DirEntry) []Notice {
	if len(entries) < 2 {
		return nil
	}
	var notices []Notice
	seen := make(map[string]string, len(entries))
	for _, entry := range entries {
		key := strings.ToLower(strings.ToUpper(norm.NFC.String(entry.Name())))
		if first, ok := seen[key]; ok {
			notices = append(notices, Notice{noticeDuplicate, path.Join(dir, entry.Name()),
				fmt.Sprintf("the same name as %q on a file system that ignores case or Unicode form", first)})
			continue
		}
		seen[key] = entry.Name()
	}
	return notices
}
