// Package fetch turns a source, as a user would write it, into a read-only
// file system and a record of where the bytes came from.
//
//	src, err := fetch.Open(ctx, "owner/repo#v1.2.0", fetch.Options{})
//	if err != nil { ... }
//	defer src.Close()
//
// A source is a folder, a file, a zip or tar archive, an HTTP(S) URL, a git
// repository, an OCI artifact, an npm or ClawHub package, a site's index of skills or
// a plugin in a marketplace. The package never runs what it fetches, never follows a
// link out of a source, and never creates a file under a name that the source chose.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// Options configures [Open]. The zero value is the safe default.
type Options struct {
	Limits Limits

	// Notify, if set, hears how an ambiguous source was understood, such as
	// "reading owner/repo as https://github.com/owner/repo", and about long
	// downloads and waits.
	Notify func(message string)

	// Skill, if set, is the only skill to fetch from a site's index. Other sources ignore it.
	Skill string
	// PlainHTTP lets an OCI registry that is not on loopback be read without TLS.
	PlainHTTP bool
	// AllowPrivate lets a marketplace or an index name private addresses, plain HTTP
	// and local paths outside it.
	AllowPrivate bool
	// ClawHubURL is the base of "clawhub:" sources. The default is $CLAWHUB_REGISTRY,
	// or else https://clawhub.ai.
	ClawHubURL string
	// Repositories, if set, shares git fetches with every other call that is given it.
	Repositories *Repositories

	// Tests replace the resolver and shorten the pause before a retry.
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	pause   time.Duration
}

// ErrIntegrity is matched by the error for bytes that differ from their published digest.
var ErrIntegrity = errors.New("integrity failure")

// Origin says where the bytes of a [Source] came from.
type Origin struct {
	// Kind is "dir", "file", "archive", "http", "git", "oci", "npm", "clawhub",
	// "well-known", or "command" for a marketplace entry that has no files to fetch.
	Kind string `json:"kind"`
	// URL is the remote address, without credentials or secret query values.
	URL string `json:"url,omitempty"`
	// Ref is the branch, tag or commit that was asked for, or a package's version.
	Ref string `json:"ref,omitempty"`
	// Commit is the full id of the commit that was read.
	Commit string `json:"commit,omitempty"`
	// Path is the folder or file inside the repository.
	Path string `json:"path,omitempty"`
	// Digest is "sha256:" and the hex digest of a file, an archive or an OCI manifest.
	Digest string `json:"digest,omitempty"`
	// Entry is the name of the marketplace entry that led to all this.
	Entry string `json:"entry,omitempty"`
}

// A Notice is something about a source that its files alone do not show.
// Path is a path in the [Source]. Kind is one of "escaping-path",
// "duplicate-entry", "special-file", "encrypted-entry", "setuid", "submodule",
// "lfs-pointer" and "rewritten-on-checkout"; more may be added.
//
// It is an alias so that a consumer can ask for notices through an interface
// without importing this package.
type Notice = struct{ Kind, Path, Detail string }

const (
	noticeEscaping  = "escaping-path"
	noticeDuplicate = "duplicate-entry"
	noticeSpecial   = "special-file"
	noticeEncrypted = "encrypted-entry"
	noticeSetuid    = "setuid"
	noticeSubmodule = "submodule"
	noticeLFS       = "lfs-pointer"
	noticeRewritten = "rewritten-on-checkout"
)

// A Source is a read-only tree of files. It is safe for concurrent use.
//
// Every kind of source looks alike: a file has mode 0644 or, if executable,
// 0755, and no modification time. A link is listed with [fs.ModeSymlink] and
// anything else, such as a FIFO, with [fs.ModeIrregular]. Neither can be opened.
type Source struct {
	// Name is the base name of the folder, repository or file.
	Name string
	// Origin says where the bytes came from.
	Origin Origin
	// Skill is the skill named by "owner/repo@skill". The tree is not narrowed
	// to it: selecting it is up to the caller.
	Skill string

	files    backend
	evidence Evidence
	closing  sync.Once
	closeErr error
}

// backend is a folder read in place or a tree held in the sandbox. Names have
// been validated, and errors are wrapped with the path by the caller.
type backend interface {
	lstat(name string) (*info, error)
	list(name string) ([]fs.DirEntry, error)
	// open returns an error for anything but a regular file or errIsDir for a folder.
	open(name string) (fs.File, error)
	readLink(name string) (string, error)
	notices() []Notice
	close() error
}

var (
	_ fs.ReadDirFS  = (*Source)(nil)
	_ fs.ReadFileFS = (*Source)(nil)
	_ fs.ReadLinkFS = (*Source)(nil)
)

// Open reads source and returns its files. The caller must close the result.
//
// A path that exists is local; a folder is read in place. Anything else is
// copied into a private temporary folder first, within opts.Limits. The context
// covers that copy only, not later reads.
//
// Errors hold no credentials, and have a method Hint() string that returns
// advice for the user, or "" when there is none.
func Open(ctx context.Context, source string, opts Options) (*Source, error) {
	return attempt(ctx, source, opts, func(ctx context.Context, j job) (*Source, error) {
		loc, err := j.locate(source)
		if err != nil {
			return nil, err
		}
		return j.open(ctx, loc)
	})
}

// Open implements [fs.FS]. It fails on a link or a special file.
func (s *Source) Open(name string) (fs.File, error) {
	return call("open", name, func(name string) (fs.File, error) {
		file, err := s.files.open(name)
		if errors.Is(err, errIsDir) {
			return &dirFile{files: s.files, name: name}, nil
		}
		return file, err
	})
}

// ReadDir implements [fs.ReadDirFS].
func (s *Source) ReadDir(name string) ([]fs.DirEntry, error) {
	return call("readdir", name, s.files.list)
}

// ReadFile implements [fs.ReadFileFS]. It reads the whole file, whatever its size.
func (s *Source) ReadFile(name string) ([]byte, error) {
	return call("read", name, func(name string) ([]byte, error) {
		file, err := s.files.open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		stat, err := file.Stat()
		if err != nil {
			return nil, err
		}
		const maxPrealloc = 64 << 20 // A sparse file can claim any size.
		buf := bytes.NewBuffer(make([]byte, 0, min(stat.Size(), maxPrealloc)+bytes.MinRead))
		_, err = buf.ReadFrom(file)
		return buf.Bytes(), err
	})
}

// ReadLink implements [fs.ReadLinkFS].
func (s *Source) ReadLink(name string) (string, error) {
	return call("readlink", name, s.files.readLink)
}

// Lstat implements [fs.ReadLinkFS].
func (s *Source) Lstat(name string) (fs.FileInfo, error) {
	return call("lstat", name, func(name string) (fs.FileInfo, error) { return s.files.lstat(name) })
}

// Notices returns what was odd about the source, sorted by path. A local folder
// is not walked in advance, so its notices cover the folders listed so far: ask
// after reading the tree.
func (s *Source) Notices() []Notice {
	notices := s.files.notices()
	slices.SortFunc(notices, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.Compact(notices)
}

// Close releases the source and removes its temporary files. It may be called
// more than once.
func (s *Source) Close() error {
	s.closing.Do(func() { s.closeErr = s.files.close() })
	return s.closeErr
}

// call runs one file system operation with the checks and errors of io/fs.
func call[T any](op, name string, do func(string) (T, error)) (T, error) {
	var zero T
	// Unlike fs.ValidPath this accepts names that are not UTF-8, or such a name would hide a file.
	if !fs.ValidPath(strings.ToValidUTF8(name, "_")) {
		return zero, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	result, err := do(name)
	if err != nil {
		return zero, &fs.PathError{Op: op, Path: name, Err: withoutPath(err)}
	}
	return result, nil
}
