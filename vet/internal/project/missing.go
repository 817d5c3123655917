package project

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/skillvet/skillvet/vet/internal/fact"
)

// isMissing reports whether name is certainly not there, from any of the folders.
func (r *reader) isMissing(name string, dirs ...string) bool {
	return len(dirs) > 0 && !slices.ContainsFunc(dirs, func(dir string) bool {
		full := path.Join(dir, name)
		return r.IsGlobal(dir) != r.IsGlobal(full) || !r.isAbsent(full, 0)
	})
}

// isAbsent is false for a path that leaves the tree, and for one that is only there once
// something was installed, built or checked out.
func (r *reader) isAbsent(name string, hops int) bool {
	if !fs.ValidPath(name) || hops > fact.MaxLinkHops {
		return false
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		at := path.Join(parts[:i+1]...)
		info, err := r.tree.Lstat(at)
		switch {
		case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
			return !r.isExpected(parts, i)
		case err != nil:
			return false
		case info.Mode()&fs.ModeSymlink != 0 && !r.IsGlobal(at):
			target, err := r.tree.ReadLink(at)
			return err == nil && !path.IsAbs(target) && !strings.Contains(target, ":") &&
				r.isAbsent(path.Join(path.Dir(at), target, path.Join(parts[i+1:]...)), hops+1)
		}
	}
	return false
}

// isExpected reports whether a fresh checkout would lack a path, of which the parts from
// the index absent on are not there.
func (r *reader) isExpected(parts []string, absent int) bool {
	for end := absent + 1; end <= len(parts); end++ {
		if end < len(parts) && Listed(parts[end-1], foreignFolders+" vendor .git") {
			return true
		}
		for start := range absent + 1 {
			rest := path.Join(parts[start:end]...)
			if slices.ContainsFunc(r.ignored(path.Join(".", path.Join(parts[:start]...))), func(pattern string) bool {
				return doublestar.MatchUnvalidated(pattern, rest)
			}) {
				return true
			}
		}
	}
	return false
}

// ignored returns patterns for what git leaves out of a folder: ignored paths and the
// content of submodules. Exceptions are skipped, which can only make a lint quieter.
func (r *reader) ignored(dir string) []string {
	patterns, ok := r.ignores[dir]
	if ok {
		return patterns
	}
	data, _ := r.Content(path.Join(dir, ".gitignore"))
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
		switch line = strings.TrimSuffix(strings.TrimSpace(line), "/"); {
		case line == "" || line == "*" || line == "/*" || line[0] == '#' || line[0] == '!':
		case strings.Contains(line, "/"):
			patterns = append(patterns, strings.TrimPrefix(line, "/"))
		default:
			patterns = append(patterns, "**/"+line)
		}
	}
	data, _ = r.Content(path.Join(dir, ".gitmodules"))
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			patterns = append(patterns, strings.TrimSpace(value)+"/**")
		}
	}
	r.ignores[dir] = patterns
	return patterns
}

// isElsewhere reports whether any file's path ends in name.
func (r *reader) isElsewhere(name string) bool {
	if r.byName == nil {
		r.byName = map[string][]string{}
		for _, each := range r.Paths() {
			r.byName[path.Base(each)] = append(r.byName[path.Base(each)], each)
		}
	}
	return slices.ContainsFunc(r.byName[path.Base(name)], func(each string) bool { return strings.HasSuffix("/"+each, "/"+name) })
}
