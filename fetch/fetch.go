// Package fetch turns a source, as a user would write it, into a read-only file system.
package fetch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
)

// Options configures [Open]. The zero value is the safe default.
type Options struct {
	Limits Limits
	Notify func(message string)
}

// Limits bounds a fetch.
type Limits struct{}

// Origin says where the bytes came from.
type Origin struct {
	Kind   string `json:"kind"`
	URL    string `json:"url,omitempty"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	Path   string `json:"path,omitempty"`
	Digest string `json:"digest,omitempty"`
}

// Notice is something seen while fetching that the tree does not show.
type Notice = struct{ Kind, Path, Detail string }

// Source is a read-only tree.
type Source struct {
	Name   string
	Origin Origin
	Skill  string
	root   *os.Root
}

// Open opens a source.
func Open(ctx context.Context, source string, opts Options) (*Source, error) {
	abs, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(source)
	if err != nil {
		return nil, err
	}
	return &Source{Name: filepath.Base(abs), Origin: Origin{Kind: "dir"}, root: root}, nil
}

func (s *Source) Open(name string) (fs.File, error)          { return s.root.FS().Open(name) }
func (s *Source) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(s.root.FS(), name) }
func (s *Source) ReadFile(name string) ([]byte, error)       { return fs.ReadFile(s.root.FS(), name) }
func (s *Source) ReadLink(name string) (string, error)       { return fs.ReadLink(s.root.FS(), name) }
func (s *Source) Lstat(name string) (fs.FileInfo, error)     { return fs.Lstat(s.root.FS(), name) }
func (s *Source) Notices() []Notice                          { return nil }
func (s *Source) Close() error                               { return s.root.Close() }
