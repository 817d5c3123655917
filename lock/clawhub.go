package lock

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

func parseClaw(data []byte) (map[string]any, error) {
	doc, err := decodeJSON(data)
	if err != nil {
		return nil, err
	}
	top, _ := doc.(map[string]any)
	return top, checkVersion("version", top["version"], "1")
}

// checkClawLock reports the skills in .clawhub/lock.json that have no record of their own.
// That file holds no hashes: each skill's fingerprint is in its own folder.
func (v *verifier) checkClawLock(name string, data []byte) error {
	top, err := parseClaw(data)
	if err != nil {
		return err
	}
	skills, ok := top["skills"].(map[string]any)
	if !ok {
		return errors.New("skills is not an object")
	}
	dir := path.Dir(path.Dir(name))
	v.otherLocks[dir] = name
	recorded := map[string]bool{}
	for _, origin := range v.found.origins {
		if within(origin, dir) {
			recorded[path.Base(path.Dir(path.Dir(origin)))] = true
		}
	}
	for _, slug := range slices.Sorted(maps.Keys(skills)) {
		if recorded[path.Base(slug)] {
			continue
		}
		r := v.add(name, slug)
		if place, ok := v.claim(dir, path.Base(slug)); ok {
			r.set(Unverifiable, place)
			r.notef("it has no .clawhub/%s, which would hold its fingerprint", clawOrigin)
		} else {
			r.set(Missing, "")
		}
	}
	return nil
}

func (v *verifier) checkOrigins(ctx context.Context) {
	checked := map[string]bool{}
	// In reverse, .clawhub comes before the older .clawdhub, which ClawHub reads only as a fallback.
	origins := slices.Clone(v.found.origins)
	slices.Reverse(origins)
	for _, name := range origins {
		place := path.Dir(path.Dir(name))
		at, err := resolveFolder(v.fsys, place)
		if err == nil && checked[at] {
			continue
		}
		r := v.add(name, path.Base(place))
		if err == nil {
			checked[at], v.listed[at] = true, true
			err = v.checkOrigin(ctx, r, place, at)
		}
		if err != nil {
			r.fail(place, err)
		}
	}
}

func (v *verifier) checkOrigin(ctx context.Context, r *Result, place, at string) error {
	data, err := readThrough(v.fsys, r.Lock)
	if err != nil {
		return err
	}
	origin, err := parseClaw(data)
	if err != nil {
		return err
	}
	r.Name = cmp.Or(firstString(origin, "slug"), r.Name)
	if origin["fingerprint"] == nil {
		r.set(Unverifiable, place)
		r.notef("the record holds no fingerprint")
		return nil
	}
	want := strings.ToLower(firstString(origin, "fingerprint"))
	if !isHex(want, 64) {
		return fmt.Errorf("the fingerprint %.80q is not 64 hex digits", want)
	}
	files, left, err := v.clawFiles(ctx, at)
	if err != nil {
		return err
	}
	actual, how, ok := matchCollated(files, want, fingerprint)
	if text := slices.DeleteFunc(slices.Clone(files), notClawText); !ok && len(text) < len(files) {
		_, how, ok = matchCollated(text, want, fingerprint)
		for _, f := range files {
			if notClawText(f) {
				left = append(left, f.Path)
			}
		}
	}
	if !ok {
		r.set(Drift, place)
		r.notef("the files give %s and the record has %s", actual, want)
		return nil
	}
	r.set(Match, place)
	r.noteRecovery(how)
	r.noteUncovered(place, slices.DeleteFunc(left, func(name string) bool { return path.Join(place, name) == r.Lock }))
	r.notef("the fingerprint is kept inside the skill, so whoever can change the files can change it too")
	return nil
}

func (v *verifier) clawFiles(ctx context.Context, dir string) (files []Content, left []string, err error) {
	var rules ignoreRules
	for _, name := range []string{".gitignore", ".clawhubignore", ".clawdhubignore"} {
		data, err := readThrough(v.fsys, path.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			rules, err = rules.add(data)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	t, err := listTree(ctx, v.fsys, dir, "node_modules")
	if err != nil {
		return nil, nil, err
	}
	return t.contents(ctx, func(name string) bool {
		return ctx.Err() != nil || !strings.Contains("/"+name, "/.") && !rules.ignores(name)
	})
}

func fingerprint(files []Content) string {
	lines := make([]string, len(files))
	for i, f := range files {
		lines[i] = f.Path + ":" + sum(f.Data)
	}
	return sum([]byte(strings.Join(lines, "\n")))
}

// notClawText reports whether clawhub 0.20.0 leaves a file out. Later releases keep every file.
func notClawText(f Content) bool {
	switch extension(f.Path) {
	case "":
		sample := f.Data[:min(len(f.Data), 4096)]
		return bytes.IndexByte(sample, 0) >= 0 || !utf8.Valid(sample)
	case ".c", ".cfg", ".cjs", ".conf", ".cpp", ".cs", ".css", ".csv", ".dat", ".env", ".go", ".h", ".hpp", ".html", ".ini",
		".java", ".js", ".json", ".json5", ".jsx", ".kt", ".md", ".mdx", ".mjs", ".properties", ".ps1", ".psd1", ".psm1",
		".py", ".r", ".rb", ".rs", ".sass", ".scss", ".sh", ".sql", ".svg", ".swift", ".toml", ".ts", ".tsv", ".tsx",
		".txt", ".xml", ".yaml", ".yml":
		return false
	}
	return true
}
