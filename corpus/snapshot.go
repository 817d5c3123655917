package corpus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/fetch"
)

const (
	// heldBytes is how much of a tree stays in memory between its digest and its scan.
	heldBytes = 4 << 20
	// A tree beyond these is scanned without the cache: most of it is seldom read.
	maxDigestBytes   = 256 << 20
	maxDigestEntries = 20_000
)

var errNoDigest = errors.New("the tree is too large for a digest, or is changing")

// A snapshot is a tree as it was when its digest was taken. The scan reads the very bytes
// that were hashed, so a file that changes meanwhile cannot put a wrong report in the cache.
type snapshot struct {
	source
	digest  key
	dirs    map[string][]fs.DirEntry
	links   map[string]string
	files   map[string]heldFile
	held    []string // the keys of files, in the order of the walk
	notices []fetch.Notice
	// loose holds the digests of the files that did not fit, which the scan reads again.
	loose map[string]key

	arena   []byte
	sum     hash.Hash
	record  []byte
	entries int
	bytes   int64
}

type heldFile struct {
	info fs.FileInfo
	data []byte
	sum  key
}

// takeSnapshot fails if anything in the tree cannot be read. The snapshot lives in arena.
func takeSnapshot(ctx context.Context, src source, arena []byte) (*snapshot, error) {
	s := &snapshot{
		source: src, arena: arena, sum: sha256.New(),
		dirs: map[string][]fs.DirEntry{}, links: map[string]string{}, files: map[string]heldFile{}, loose: map[string]key{},
	}
	if err := s.walk(ctx, "."); err != nil {
		return nil, err
	}
	s.notices = src.Notices()
	for _, n := range s.notices {
		s.note('n', 0, n.Kind, n.Path, n.Detail)
	}
	s.sum.Sum(s.digest[:0])
	return s, nil
}

// note adds a record to the digest. Lengths are included, so no two trees spell the same.
func (s *snapshot) note(kind byte, number uint64, fields ...string) {
	s.record = binary.AppendUvarint(append(s.record[:0], kind), number)
	for _, field := range fields {
		s.record = append(binary.AppendUvarint(s.record, uint64(len(field))), field...)
	}
	s.sum.Write(s.record)
}

func (s *snapshot) walk(ctx context.Context, dir string) error {
	entries, err := s.source.ReadDir(dir)
	if err != nil {
		return err
	}
	if s.entries += len(entries); s.entries > maxDigestEntries {
		return errNoDigest
	}
	s.dirs[dir] = entries
	for _, entry := range entries {
		info, err := entry.Info()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		name := path.Join(dir, entry.Name())
		s.note('e', uint64(info.Mode()), name)
		switch {
		case info.IsDir():
			err = s.walk(ctx, name)
		case info.Mode().IsRegular():
			err = s.read(name, info)
		case info.Mode()&fs.ModeSymlink != 0:
			s.links[name], err = s.source.ReadLink(name)
			s.note('l', 0, s.links[name])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *snapshot) read(name string, info fs.FileInfo) error {
	size := info.Size()
	if s.bytes += min(size, maxDigestBytes+1); s.bytes > maxDigestBytes {
		return errNoDigest
	}
	if size > int64(len(s.arena)) {
		sum, err := digestFile(s.source, name)
		s.loose[name] = sum
		s.note('d', 0, string(sum[:]))
		return err
	}
	file, err := s.source.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if now, err := file.Stat(); err != nil || now.Size() != size {
		return errNoDigest
	}
	data := s.arena[:size:size]
	if _, err := io.ReadFull(file, data); err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	s.arena, s.files[name], s.held = s.arena[size:], heldFile{info, data, sum}, append(s.held, name)
	s.note('d', 0, string(sum[:]))
	return nil
}

func digestFile(fsys fs.FS, name string) (sum key, err error) {
	file, err := fsys.Open(name)
	if err != nil {
		return sum, err
	}
	defer file.Close()
	h := sha256.New()
	_, err = io.Copy(h, file)
	return key(h.Sum(nil)), err
}

// unchanged reports whether the files that were not held are still as they were.
func (s *snapshot) unchanged() bool {
	for name, before := range s.loose {
		if now, err := digestFile(s.source, name); err != nil || now != before {
			return false
		}
	}
	return true
}

func (s *snapshot) Notices() []fetch.Notice { return slices.Clone(s.notices) }

func (s *snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	if entries, ok := s.dirs[name]; ok {
		return slices.Clone(entries), nil
	}
	return s.source.ReadDir(name)
}

func (s *snapshot) Lstat(name string) (fs.FileInfo, error) {
	entries, ok := s.dirs[path.Dir(name)]
	if !ok || name == "." || !fs.ValidPath(name) {
		return s.source.Lstat(name)
	}
	i, found := slices.BinarySearchFunc(entries, path.Base(name), func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	if !found {
		return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
	}
	return entries[i].Info()
}

func (s *snapshot) ReadLink(name string) (string, error) {
	if target, ok := s.links[name]; ok {
		return target, nil
	}
	return s.source.ReadLink(name)
}

func (s *snapshot) Open(name string) (fs.File, error) {
	if f, ok := s.files[name]; ok {
		return openFile{bytes.NewReader(f.data), f}, nil
	}
	return s.source.Open(name)
}

type openFile struct {
	*bytes.Reader
	heldFile
}

// SHA256 spares a scan, which looks for this method, hashing the file again.
func (f openFile) SHA256() []byte { return f.sum[:] }

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }
