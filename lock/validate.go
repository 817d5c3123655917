package lock

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxPathBytes is PATH_MAX on Linux.
const maxPathBytes = 4096

func validate(entries []Entry) error {
	owners := map[string]string{}
	for i := range entries {
		e := &entries[i]
		if err := e.validate(); err != nil {
			return fmt.Errorf("entry %q: %w", e.Name, err)
		}
		for _, place := range e.places() {
			// Paths that differ only in case are one folder on macOS and Windows.
			key := strings.ToLower(place)
			if owner, taken := owners[key]; taken {
				return fmt.Errorf("entry %q: %q is already pinned by entry %q", e.Name, place, owner)
			}
			owners[key] = e.Name
		}
	}
	return nil
}

func (e *Entry) validate() error {
	switch {
	case e.Name == "":
		return errors.New("name is missing")
	case e.Kind == "":
		return errors.New("kind is missing")
	case len(e.Files) == 0:
		return errors.New("it pins no files")
	case e.Commit != "" && !isHex(e.Commit, 40) && !isHex(e.Commit, 64):
		return fmt.Errorf("commit %q is not a full commit id in lower case", e.Commit)
	case strings.HasPrefix(e.Source, "-") || strings.HasPrefix(e.Ref, "-"):
		return errors.New("source and ref cannot start with a dash")
	case e.Signer != nil && e.Signer.Identity == "":
		return errors.New("the signer has no identity")
	}
	if a := e.Approval; a != nil {
		if digits, ok := strings.CutPrefix(a.Digest, "sha256:"); !ok || !isHex(digits, 64) {
			return fmt.Errorf("the approval's digest %q is not sha256: and 64 hex digits", a.Digest)
		}
		if strings.TrimSpace(a.Reason) == "" {
			return errors.New("the approval has no reason")
		}
	}
	paths := e.places()
	if e.SourcePath != "" {
		paths = append(paths, e.SourcePath)
	}
	for _, p := range paths {
		if err := checkPath(p); err != nil {
			return err
		}
	}
	return e.validateFiles()
}

func (e *Entry) validateFiles() error {
	seen := make(map[string]bool, len(e.Files))
	// Files are sorted, so a file comes before anything that claims to lie beneath it.
	for _, f := range e.Files {
		if err := checkPath(f.Path); err != nil {
			return err
		}
		if f.Path == "." {
			return errors.New(`"." is not a file`)
		}
		for p := f.Path; p != "."; p = path.Dir(p) {
			if seen[p] {
				return fmt.Errorf("file %q clashes with file %q", f.Path, p)
			}
		}
		seen[f.Path] = true
		switch {
		case f.Link == "" && !isHex(f.SHA256, 64):
			return fmt.Errorf("file %q: sha256 is not 64 hex digits in lower case", f.Path)
		case f.Link != "" && (f.SHA256 != "" || f.Exec):
			return fmt.Errorf("file %q: a link has no sha256 or exec", f.Path)
		case f.Link != "" && (!relative(f.Link) || checkPath(path.Join(e.Path, path.Dir(f.Path), f.Link)) != nil):
			return fmt.Errorf("file %q links to %q, which is outside the project's files", f.Path, f.Link)
		}
	}
	return nil
}

// checkPath accepts a clean relative path that stays inside its folder on every system.
func checkPath(p string) error {
	if p == "" {
		return errors.New("a path is missing")
	}
	if strings.ContainsFunc(p, unicode.IsControl) {
		return fmt.Errorf("path %.200q holds a control character, which a lock cannot pin", p)
	}
	if !relative(p) || !fs.ValidPath(p) || !filepath.IsLocal(p) {
		return fmt.Errorf("path %.200q is not local: it must be relative, with / and without . or .. parts", p)
	}
	if p != "." && slices.ContainsFunc(strings.Split(p, "/"), reserved) {
		return fmt.Errorf("path %.200q has a part that some file system reads as .git or as a parent folder", p)
	}
	return nil
}

func relative(p string) bool {
	return len(p) <= maxPathBytes && utf8.ValidString(p) && !absolute(p) &&
		!strings.ContainsFunc(p, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

func absolute(p string) bool {
	return strings.HasPrefix(p, "/") || strings.HasPrefix(p, `\`) || len(p) > 1 && p[1] == ':'
}

// reserved reports whether a path element may name git's own folder, where a written file would be
// run, or a parent. Windows drops streams and trailing dots, and HFS+ ignores format characters.
func reserved(element string) bool {
	name := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, element)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return name == ".git" || name == "git~1" || strings.Trim(element, ". ") == ""
}
