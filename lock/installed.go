package lock

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A skillsLock is a project or global lock of the skills client, responsible for dir.
type skillsLock struct {
	path, dir string
	entries   []SkillsEntry
}

// queueSkills parses a lock. It is checked later, since which lock is nearest depends on them all.
func (v *verifier) queueSkills(name, dir string, data []byte, version, hashKey string) error {
	entries, err := parseSkills(data, version, hashKey)
	if err != nil {
		return err
	}
	v.skillsLocks = append(v.skillsLocks, skillsLock{name, dir, entries})
	v.otherLocks[dir] = name
	return nil
}

func (v *verifier) checkSkillsLocks(ctx context.Context) {
	dirs := map[string]string{}
	for _, l := range v.skillsLocks {
		dirs[l.dir] = l.dir
	}
	for _, l := range v.skillsLocks {
		elsewhere := func(p string) bool {
			dir, ok := nearest(dirs, p)
			return !ok || dir != l.dir
		}
		shelves := slices.DeleteFunc(slices.Clone(v.found.shelves), elsewhere)
		others := slices.DeleteFunc(slices.Clone(v.found.skills), elsewhere)
		for _, e := range l.entries {
			if ctx.Err() != nil {
				return
			}
			v.checkSkill(ctx, l, e, v.copies(l, e, shelves, others))
		}
	}
}

// copies returns the places where an entry may be installed.
func (v *verifier) copies(l skillsLock, e SkillsEntry, shelves, skills []string) []string {
	var places []string
	for _, shelf := range shelves {
		places = append(places, path.Join(shelf, e.Folder))
	}
	for _, skill := range skills {
		if base := path.Base(skill); base == e.Folder || base == e.Name {
			places = append(places, skill)
		}
	}
	exists := func(p string) bool {
		_, err := resolveFolder(v.fsys, p)
		return !absent(err)
	}
	places = slices.DeleteFunc(places, func(p string) bool { return !exists(p) })
	// OpenClaw loads from a plain skills folder. If that is the entry's source, it is no copy.
	plain := path.Join(l.dir, "skills", e.Folder)
	source, local := sourceFolder(l.dir, e)
	if exists(plain) && (len(places) == 0 || !local || !within(plain, source)) {
		places = append(places, plain)
	}
	return places
}

func (v *verifier) checkSkill(ctx context.Context, l skillsLock, e SkillsEntry, places []string) {
	r := v.add(l.path, e.Name)
	if len(places) == 0 {
		r.set(Missing, "")
		r.notef("no agent's folder holds %q", e.Folder)
		return
	}
	if !slices.Contains([]string{"github", "gitlab", "git", "local", "well-known", "node_modules"}, e.SourceType) {
		r.notef("unknown sourceType %q", e.SourceType)
	}
	c := skillCheck{verifier: v, lock: l, entry: e, result: r}
	checked := map[string]bool{}
	for _, place := range places {
		at, err := resolveFolder(v.fsys, place)
		if err != nil {
			v.listed[place] = true
			r.fail(place, err)
			continue
		}
		if !checked[at] {
			checked[at], v.listed[at] = true, true
			if err := c.copy(ctx, place, at); err != nil {
				r.fail(place, err)
			}
		}
	}
}

// A skillCheck checks the copies of one entry, and opens its source at most once.
type skillCheck struct {
	*verifier
	lock   skillsLock
	entry  SkillsEntry
	result *Result

	asked    bool
	original *original
}

func (c *skillCheck) global() bool { return path.Base(c.lock.path) == path.Base(globalLock) }

func (c *skillCheck) treeID() bool { return c.global() && isHex(c.entry.Hash, 40) }

func (c *skillCheck) copy(ctx context.Context, place, at string) error {
	r, e := c.result, c.entry
	if e.Hash == "" {
		r.set(Unverifiable, place)
		r.notef("the lock holds no hash of this skill's files")
		return nil
	}
	if !isHex(e.Hash, 64) && !c.treeID() {
		return fmt.Errorf("the lock's hash %.80q is not 64 hex digits", e.Hash)
	}
	h, err := c.hash(ctx, c.fsys, at)
	if err != nil {
		return err
	}
	if h.ok {
		r.set(Match, place)
		r.noteRecovery(h.how)
		r.noteUncovered(place, h.uncovered)
		return nil
	}
	// A well-known entry's hash was taken from the installed folder, so the source adds nothing.
	if !c.asked && e.SourceType != "well-known" {
		c.asked, c.original = true, c.findOriginal(ctx, at)
	}
	switch {
	case c.original != nil:
		c.original.compare(r, place, h)
	case c.treeID() && e.SkillPath == skillFile:
		r.set(Unverifiable, place)
		r.notef("the files do not give the lock's id, which for a skill at the root of a repository may be a commit and not a tree")
	default:
		r.set(Drift, place)
		r.notef("the files give %s and the lock has %s", h.actual, e.Hash)
		c.noteCauses(h)
	}
	return nil
}

// noteCauses names what makes an untouched install differ from its lock.
func (c *skillCheck) noteCauses(h *hashed) {
	r, e := c.result, c.entry
	if e.SourceType == "well-known" {
		return
	}
	r.notef("this may be an untouched install: the skills client hashes the source, then drops some files " +
		"(metadata.json, __pycache__, and in older releases names that start with _ or .) and replaces links by copies; " +
		"only a comparison with the source can tell")
	if c.global() && slices.ContainsFunc(h.files, func(f Content) bool { return f.Path == skillFile && stampedByGH(f.Data) }) {
		r.notef("%s says that gh skill installed it, which rewrites its frontmatter", skillFile)
	}
	owner, _, _ := strings.Cut(strings.ToLower(e.Source), "/")
	served := slices.Contains([]string{"vercel", "vercel-labs", "heygen-com", "remotion-dev"}, owner) || strings.EqualFold(e.Source, "zapier/connectors")
	if served && e.SourceType == "github" && e.Ref == "" {
		r.notef("for this source the skills client takes the hash from a server and does not check it")
	}
}

// hashed is a folder, read and compared with an entry's hash.
type hashed struct {
	tree      *tree
	files     []Content
	uncovered []string
	actual    string
	how       recovery
	ok        bool
}

func (c *skillCheck) hash(ctx context.Context, fsys fs.FS, dir string) (*hashed, error) {
	skip := []string{"node_modules"}
	if c.treeID() {
		skip = nil
	}
	t, err := listTree(ctx, fsys, dir, skip...)
	if err != nil {
		return nil, err
	}
	h := &hashed{tree: t}
	if h.files, h.uncovered, err = t.contents(ctx, nil); err != nil {
		return nil, err
	}
	if c.treeID() {
		h.actual, h.how, h.ok = matchTreeID(t.nodes, h.files, c.entry.Hash)
		if h.ok {
			h.uncovered = t.skipped
		}
		return h, nil
	}
	// The client skips only folders named .git. A submodule has a file of that name.
	files := slices.Clone(h.files)
	for _, name := range t.skipped {
		if data, err := t.read(ctx, name); err == nil {
			files = append(files, Content{name, data})
			h.uncovered = slices.DeleteFunc(h.uncovered, func(u string) bool { return u == name })
		}
	}
	h.actual, h.how, h.ok = matchSkills(files, c.entry.Hash)
	return h, nil
}
