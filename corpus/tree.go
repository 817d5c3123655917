package corpus

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/fetch/provenance"
	"github.com/skillvet/skillvet/vet"
)

// A source is what a scan needs of a [fetch.Source].
type source interface {
	fs.ReadDirFS
	fs.ReadLinkFS
	Notices() []fetch.Notice
}

// A tree is an open entry.
type tree struct {
	files       source
	name, skill string
	origin      fetch.Origin
	close       func()
	// The files are the folder dir of src, whose signatures may cover them.
	src *fetch.Source
	dir string
}

// standsAlone reports whether nothing outside the files bears on their signatures.
func (t *tree) standsAlone() bool {
	e := t.src.Evidence()
	return t.dir == "." && len(e.Bundles)+len(e.Added)+len(e.Bookkeeping) == 0
}

func verify(ctx context.Context, v *provenance.Verifier, fsys fs.FS, dir string) (signatures []vet.Signature, err error) {
	checked, err := v.Verify(ctx, fsys, dir)
	for _, signature := range checked {
		signatures = append(signatures, vet.Signature(signature))
	}
	return signatures, err
}

func whole(src *fetch.Source, err error) (*tree, error) {
	if err != nil {
		return nil, err
	}
	return &tree{files: src, name: src.Name, skill: src.Skill, origin: src.Origin, close: func() { src.Close() }, src: src, dir: "."}, nil
}

// part is one folder of a source that stays open. notices are those of the whole source.
func part(src *fetch.Source, dir string, notices []fetch.Notice) *tree {
	t := &tree{files: src, name: src.Name, origin: src.Origin, close: func() {}, src: src, dir: dir}
	if dir != "." {
		t.files, t.name = subtree{src, dir, notices}, path.Base(dir)
		t.origin.Path = path.Join(t.origin.Path, dir)
	}
	return t
}

// A subtree differs from [fs.Sub] in keeping notices, and names that are not UTF-8.
type subtree struct {
	src     *fetch.Source
	dir     string
	notices []fetch.Notice
}

// full does not clean the name, so that the source refuses one that would lead out.
func (s subtree) full(name string) string {
	if name == "." {
		return s.dir
	}
	return s.dir + "/" + name
}

func (s subtree) Open(name string) (fs.File, error)          { return s.src.Open(s.full(name)) }
func (s subtree) ReadDir(name string) ([]fs.DirEntry, error) { return s.src.ReadDir(s.full(name)) }
func (s subtree) ReadLink(name string) (string, error)       { return s.src.ReadLink(s.full(name)) }
func (s subtree) Lstat(name string) (fs.FileInfo, error)     { return s.src.Lstat(s.full(name)) }

func (s subtree) Notices() (notices []fetch.Notice) {
	for _, n := range s.notices {
		inside, ok := strings.CutPrefix(n.Path, s.dir+"/")
		if ok {
			n.Path = inside
		}
		// An entry that escapes on extraction does so whichever skill is wanted.
		if ok || n.Kind == "escaping-path" {
			notices = append(notices, n)
		}
	}
	return notices
}
