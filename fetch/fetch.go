// Package fetch turns a source, as a user would write it, into a read-only
// file system and a record of where the bytes came from.
//
//	src, err := fetch.Open(ctx, "owner/repo#v1.2.0", fetch.Options{})
//	if err != nil { ... }
//	defer src.Close()
//
// A source is a folder, a file, a zip or tar archive, an HTTP(S) URL or a git
// repository. The package never runs what it fetches, never follows a link
// inside a source, and never creates a file under a name that the source chose.
package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

// Options configures [Open]. The zero value is the safe default.
type Options struct {
	Limits Limits

	// Notify, if set, hears how an ambiguous source was understood, such as
	// "reading owner/repo as https://github.com/owner/repo".
	Notify func(message string)
}

// Origin says where the bytes of a [Source] came from.
type Origin struct {
	// Kind is "dir", "file", "archive", "http" or "git".
	Kind string `json:"kind"`
	// URL is the remote address, without credentials or secret query values.
	URL string `json:"url,omitempty"`
	// Ref is the branch, tag or commit that was asked for.
	Ref string `json:"ref,omitempty"`
	// Commit is the full id of the commit that was read.
	Commit string `json:"commit,omitempty"`
	// Path is the folder or file inside the repository.
	Path string `json:"path,omitempty"`
	// Digest is "sha256:" and the hex digest of a file or archive.
	Digest string `json:"digest,omitempty"`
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
	src, err := open(ctx, source, opts)
	if err != nil {
		return nil, publicError(err, source)
	}
	return src, nil
}

func open(ctx context.Context, source string, opts Options) (*Source, error) {
	if err := ctx.Err(); err != nil {
		return nil, interrupted(ctx)
	}
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, err
	}
	notify := func(message string) {
		if opts.Notify != nil {
			opts.Notify(scrub(message, source))
		}
	}
	loc, err := locate(source)
	if err != nil {
		return nil, err
	}
	if loc.scheme == viaPath {
		stat, err := os.Stat(loc.address)
		if err != nil {
			return nil, localError(loc.address, err)
		}
		if stat.IsDir() {
			return openDir(loc.address)
		}
		if !stat.Mode().IsRegular() {
			return nil, failf("%s is not a regular file or a folder", loc.address).hint("save the content to a file first")
		}
	}
	if loc.shorthand {
		notify("reading " + source + " as " + strings.TrimSuffix(loc.address, ".git"))
	}

	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, limits.tooSlow())
	defer cancel()
	src, err := fetchInto(ctx, loc, limits, notify)
	if loc.fallback != nil && errors.Is(err, errNotAFile) {
		// If the address is no repository either, the download's error is the one to show.
		if repo, gitErr := fetchInto(ctx, *loc.fallback, limits, notify); !errors.Is(gitErr, errNoRepository) {
			src, err = repo, gitErr
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, interrupted(ctx)
	}
	return src, err
}

// fetchInto copies one location into a new sandbox.
func fetchInto(ctx context.Context, loc location, limits Limits, notify func(string)) (src *Source, err error) {
	box, err := newSandbox(limits, notify)
	if err != nil {
		return nil, err
	}
	defer func() {
		if src == nil {
			_ = box.close() // The fetch's own error matters more.
		}
	}()
	switch loc.scheme {
	case viaPath:
		src, err = box.readFile(ctx, loc.address)
	case viaHTTP:
		src, err = box.download(ctx, loc.address)
	case viaGit:
		src, err = box.readRepository(ctx, loc)
	}
	if err != nil {
		return nil, err
	}
	src.Skill = loc.skill
	box.seal()
	return src, nil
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
