package fact

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
)

// A tree is the listing of a source. Content is read on first use.
type tree struct {
	fsys fs.FS
	// files is sorted by path, and holds regular files, links and what links bring in.
	files  []*file
	byPath map[string]*file
	// tops is the root, and each folder below it that merely wraps the rest.
	tops    []string
	gaps    []Gap
	notices []Notice
	bytes   int64
}

// A file is a regular file or a link.
type file struct {
	tree *tree
	path string
	// link is the target of a symbolic link, as written, and escapes says that it lies
	// outside the tree.
	link    string
	escapes bool
	// original is the regular file whose content a link puts at this path.
	original *file

	role client.Role
	// declared holds the roles that manifests give the file.
	declared []client.Role
	// base is the project or plugin folder in which the file has its role.
	base string
	// dormant marks an example or template, which no client reads where it lies.
	dormant bool
	holder  *Asset
	// analysed is set once the file is part of a group.
	analysed bool

	loaded, decoded, isText, parsed bool
	data                            []byte
	str                             string
	root                            *doc.Node
	readErr, parseErr               error
	sum                             string
}

func walk(ctx context.Context, fsys fs.FS) (*tree, error) {
	t := &tree{fsys: fsys, byPath: map[string]*file{}}
	entries, err := fs.ReadDir(fsys, ".")
	if err != nil {
		return nil, err
	}
	if err := t.list(ctx, ".", entries, 0); err != nil {
		return nil, err
	}
	t.sort()
	t.followLinks()
	if source, ok := fsys.(interface{ Notices() []Notice }); ok {
		t.notices = slices.Concat(source.Notices(), t.notices)
	}
	return t, nil
}

func (t *tree) list(ctx context.Context, dir string, entries []fs.DirEntry, depth int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if dir == "." {
		t.tops = []string{"."}
	}
	if only := soleFolder(entries); only != "" && dir == t.top() {
		t.tops = append(t.tops, path.Join(dir, only))
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch mode := entry.Type(); {
		case len(t.files) >= MaxEntries:
			t.gaps = append(t.gaps, Gap{".", fmt.Sprintf("the tree has more than %d files", MaxEntries)})
			return nil
		case mode.IsDir() && depth >= MaxDepth:
			t.gaps = append(t.gaps, Gap{name, fmt.Sprintf("folders are nested more than %d deep", MaxDepth)})
		case mode.IsDir():
			children, err := fs.ReadDir(t.fsys, name)
			if err != nil {
				t.gaps = append(t.gaps, Gap{name, "the folder cannot be listed: " + cause(err)})
			}
			if err := t.list(ctx, name, children, depth+1); err != nil {
				return err
			}
		case mode&fs.ModeSymlink != 0:
			f := t.add(&file{path: name})
			if f.link, f.readErr = fs.ReadLink(t.fsys, name); f.readErr != nil {
				f.loaded = true
			}
		case mode.IsRegular():
			t.add(&file{path: name})
		default:
			t.notices = append(t.notices, Notice{"special-file", name, "not a regular file, so it was not opened"})
		}
	}
	return nil
}

// soleFolder returns the name of the one visible folder that is all there is beside .git
// and what macOS leaves.
func soleFolder(entries []fs.DirEntry) string {
	only := ""
	for _, entry := range entries {
		switch {
		case oneOf(entry.Name(), ".git .DS_Store __MACOSX"), strings.HasPrefix(entry.Name(), "._"):
		case only != "" || !entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			return ""
		default:
			only = entry.Name()
		}
	}
	return only
}

func (t *tree) top() string { return t.tops[len(t.tops)-1] }

// inGit returns the path of a file within the repository's own .git folder.
func (t *tree) inGit(name string) (rest string, ok bool) {
	i := strings.Index(name, ".git")
	if i < 0 {
		return "", false
	}
	for _, top := range t.tops {
		git := path.Join(top, ".git")
		if Within(name, git) {
			return strings.TrimPrefix(name[len(git):], "/"), true
		}
	}
	return "", false
}

func (t *tree) add(f *file) *file {
	f.tree = t
	t.files = append(t.files, f)
	t.byPath[f.path] = f
	return f
}

func (t *tree) sort() {
	slices.SortFunc(t.files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
}

// under returns the part of a sorted list that lies below a folder.
func under(files []*file, dir string) []*file {
	if dir == "." {
		return files
	}
	byPath := func(f *file, name string) int { return strings.Compare(f.path, name) }
	start, _ := slices.BinarySearchFunc(files, dir+"/", byPath)
	end, _ := slices.BinarySearchFunc(files, dir+"0", byPath) // '0' follows '/'
	return files[start:end]
}

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || strings.HasPrefix(name, dir) && (len(name) == len(dir) || name[len(dir)] == '/')
}

// Relative returns name as seen from a folder that holds it.
func Relative(name, dir string) string {
	if dir == "." {
		return name
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, dir), "/")
}

// cause drops the path from an error, since a finding gives it already.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}

// hasContent is false for a link that leads to no regular file of the tree.
func (f *file) hasContent() bool { return f.link == "" || f.original != nil }

func (f *file) content() ([]byte, error) {
	if f.original != nil {
		return f.original.content()
	}
	if !f.loaded && f.link == "" {
		f.loaded = true
		f.data, f.readErr = f.tree.read(f.path, &f.sum)
	}
	return f.data, f.readErr
}

// read also sets sum, if the file system has hashed the file already.
func (t *tree) read(name string, sum *string) ([]byte, error) {
	file, err := t.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if err := t.checkRoom(info.Size()); err != nil {
		return nil, err
	}
	// A worker's file is in memory already, and need not be copied.
	if held, ok := file.(interface{ Whole() ([]byte, bool) }); ok {
		if data, ok := held.Whole(); ok && int64(len(data)) == info.Size() {
			t.bytes += info.Size()
			if hashed, ok := file.(interface{ SHA256() []byte }); ok {
				*sum = hex.EncodeToString(hashed.SHA256())
			}
			return data, nil
		}
	}
	var buf bytes.Buffer
	buf.Grow(int(max(info.Size(), 0)) + bytes.MinRead)
	// The size that was promised is checked again, since a file can grow.
	size, err := buf.ReadFrom(io.LimitReader(file, MaxFileBytes+1))
	if err == nil {
		err = t.checkRoom(size)
	}
	if err != nil {
		return nil, err
	}
	t.bytes += size
	return buf.Bytes(), nil
}

func (t *tree) checkRoom(size int64) error {
	switch {
	case size > MaxFileBytes:
		return fmt.Errorf("it is larger than %d MiB", MaxFileBytes>>20)
	case t.bytes+size > MaxTotalBytes:
		return fmt.Errorf("the assets hold more than %d MiB", MaxTotalBytes>>20)
	}
	return nil
}

func (f *file) text() (string, bool) {
	if f.original != nil {
		return f.original.text()
	}
	if !f.decoded {
		f.decoded = true
		if data, err := f.content(); err == nil && f.hasContent() {
			f.str, f.isText = heuristics.Text(data)
		}
	}
	return f.str, f.isText
}

// document parses the file as its name suggests. For Markdown it is the frontmatter.
func (f *file) document() (*doc.Node, error) {
	if f.parsed {
		return f.root, f.parseErr
	}
	f.parsed = true
	text, ok := f.text()
	if data, _ := f.content(); !ok && len(data) > 0 {
		// Clients decode with replacement, so a stray byte does not stop them loading a file.
		text = strings.TrimPrefix(strings.ToValidUTF8(string(data), "\uFFFD"), "\uFEFF")
		f.str = text
	}
	switch ext := f.ext(); {
	case strings.TrimSpace(text) == "":
	case ext == ".toml":
		f.root, f.parseErr = doc.TOML(text)
	case ext == ".yaml" || ext == ".yml":
		f.root, f.parseErr = doc.YAML(text)
	case ext == ".json" || ext == ".jsonc" || !f.isPrompt():
		f.root, f.parseErr = doc.JSON(text)
	default:
		f.root, f.parseErr = doc.Frontmatter(text)
	}
	return f.root, f.parseErr
}

func (f *file) ext() string { return strings.ToLower(path.Ext(f.path)) }

// isPrompt reports whether the file is text for the model rather than a configuration.
func (f *file) isPrompt() bool {
	switch f.role {
	case client.Skill, client.Command, client.Agent, client.Instructions:
		return true
	default:
		return f.role == client.None && isDocument(f.path)
	}
}

func (f *file) has(role client.Role) bool { return f.role == role || slices.Contains(f.declared, role) }
