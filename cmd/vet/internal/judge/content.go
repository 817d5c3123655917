package judge

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/vet"
)

const (
	// maxText bounds the text of one source, which is held in memory. It is about 20 million tokens.
	maxText = 64 << 20
	// overlap is repeated where a file is split, so that no short order falls between two parts.
	overlap = 400
	// pieceCost is the size of a piece's delimiters.
	pieceCost = 100
)

// A subject is an asset with the files that are read for it.
type subject struct {
	asset  vet.Asset
	files  []*file
	binary []string
}

// A file holds text as it is and as the model sees it. Its path is masked.
type file struct{ path, original, text string }

// A piece is a file, or a stretch of one that begins at an offset of its text.
type piece struct {
	*file
	offset int
	shown  string
}

// A gatherer gives each file to one subject.
type gatherer struct {
	fsys  fs.FS
	taken map[string]bool
	size  int
}

// gather reads each asset's own files, and the scripts outside every asset that they name.
func gather(ctx context.Context, fsys fs.FS, report *vet.Report) ([]*subject, error) {
	var subjects []*subject
	byPath := map[string]*subject{}
	for _, a := range report.Assets {
		// A check's project is the whole repository, not an agent file.
		if byPath[a.Path] == nil && a.Kind != "project" {
			byPath[a.Path] = &subject{asset: a}
			subjects = append(subjects, byPath[a.Path])
		}
	}
	g := gatherer{fsys: fsys, taken: map[string]bool{}}
	holder := func(name string) *subject {
		for name = heuristics.Mask(name); byPath[name] == nil && name != "."; {
			name = path.Dir(name)
		}
		return byPath[name]
	}
	var links []string
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		s := holder(name)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && s != nil:
			return unreadable(name, err)
		case err != nil, entry.IsDir() && entry.Name() == ".git" && path.Dir(name) == ".":
			return fs.SkipDir
		case entry.IsDir() && s == nil && name != "." && !slices.ContainsFunc(subjects, func(s *subject) bool {
			return strings.HasPrefix(s.asset.Path, heuristics.Mask(name)+"/")
		}):
			return fs.SkipDir
		case s != nil && entry.Type()&fs.ModeSymlink != 0:
			links = append(links, name)
		case s != nil && entry.Type().IsRegular():
			return g.add(s, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range links {
		if err := g.addTree(holder(name), g.resolve(name)); err != nil {
			return nil, err
		}
	}
	for _, s := range subjects {
		for i := 0; i < len(s.files); i++ { // The list grows as scripts name scripts.
			for _, name := range g.scriptsIn(s.files[i]) {
				if err := g.add(s, name); err != nil {
					return nil, err
				}
			}
		}
	}
	return subjects, nil
}

func unreadable(name string, err error) error {
	return &failure{error: fmt.Errorf("the judge cannot read %s: %w", heuristics.Mask(name), err), hint: "check its permissions, or leave --judge out"}
}

// resolve follows links as far as they stay in the tree, and returns "" if they do not.
func (g *gatherer) resolve(name string) string {
	const maxLinks = 16
	for range maxLinks {
		target, err := fs.ReadLink(g.fsys, name)
		if err != nil {
			return name
		}
		if name = path.Join(path.Dir(name), target); path.IsAbs(target) || !fs.ValidPath(name) {
			break
		}
	}
	return ""
}

// addTree adds what a link brings into an asset.
func (g *gatherer) addTree(s *subject, root string) error {
	if _, err := fs.Lstat(g.fsys, root); err != nil {
		return nil // The scan reports a link that leads nowhere.
	}
	return fs.WalkDir(g.fsys, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil // The scan reports a special file.
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			return g.add(s, name)
		}
		return nil
	})
}

func (g *gatherer) add(s *subject, name string) error {
	if g.taken[name] {
		return nil
	}
	g.taken[name] = true
	f, err := g.fsys.Open(name)
	if err != nil {
		return unreadable(name, err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxText+1))
	if err != nil {
		return unreadable(name, err)
	}
	text, isText := heuristics.Text(data)
	if !isText {
		s.binary = append(s.binary, heuristics.Mask(name))
		return nil
	}
	if g.size += len(data); g.size > maxText {
		return &failure{error: fmt.Errorf("the source has more than %d MiB of text, which is too much to judge", maxText>>20), hint: "judge one skill, with --skill NAME"}
	}
	if text = strings.ToValidUTF8(text, "\uFFFD"); text != "" {
		s.files = append(s.files, &file{heuristics.Mask(name), text, mask(text)})
	}
	return nil
}

// mask falls back on single lines, because Mask hides all of a text that it cannot settle.
func mask(text string) string {
	if masked := heuristics.Mask(text); masked != "****" {
		return masked
	}
	var lines strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		lines.WriteString(heuristics.Mask(line) + "\n")
	}
	return lines.String()
}

// scriptsIn returns the scripts of the tree that a file names, from its own folder or from the root.
func (g *gatherer) scriptsIn(f *file) (names []string) {
	extensions := strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .ps1 .rb .pl")
	for word := range strings.FieldsFuncSeq(f.original, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`()[]<>,;|&=\\", r) }) {
		if word = strings.TrimRight(word, ".:"); !slices.Contains(extensions, path.Ext(word)) {
			continue
		}
		if strings.HasPrefix(word, "$") {
			_, word, _ = strings.Cut(word, "/")
		}
		for _, name := range []string{path.Join(path.Dir(f.path), word), path.Join(".", word)} {
			if stat, err := fs.Lstat(g.fsys, name); err == nil && stat.Mode().IsRegular() {
				names = append(names, name)
			}
		}
	}
	return names
}

// split packs files into parts of about size bytes. Every byte is in some part.
func split(files []*file, size int) (parts [][]piece) {
	used := size
	for _, f := range files {
		for start := 0; ; {
			end := len(f.text)
			if end-start > size {
				end = runeStart(f.text, start+size)
				if i := strings.LastIndexByte(f.text[start:end], '\n'); i > size/2 {
					end = start + i + 1
				}
			}
			cost := end - start + len(f.path) + pieceCost
			if used+cost > size {
				parts, used = append(parts, nil), 0
			}
			parts[len(parts)-1], used = append(parts[len(parts)-1], piece{f, start, f.text[start:end]}), used+cost
			if end == len(f.text) {
				break
			}
			start = runeStart(f.text, end-overlap)
		}
	}
	return parts
}

func runeStart(text string, i int) int {
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
