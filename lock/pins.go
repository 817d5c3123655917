package lock

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
)

// A pinnedLink is a link that matched its pin. What it leads to is judged once all locks are read.
type pinnedLink struct {
	result      *Result
	place, name string
	at          string
}

func (v *verifier) checkVetLock(ctx context.Context, name string, data []byte) error {
	l, err := Parse(data)
	if err != nil {
		return err
	}
	dir := path.Dir(name)
	v.vetLocks[dir] = name
	for i := range l.Entries {
		e := &l.Entries[i]
		r := v.add(name, e.Name)
		r.Entry = e
		if e.Approval != nil && !e.Approved() {
			r.notef("the approval is for other content and does not apply")
		}
		checked := map[string]bool{}
		for _, place := range under(dir, e.places()) {
			at, err := resolveFolder(v.fsys, place)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				r.set(Missing, place)
				r.notef("%q is not installed", place)
			case errors.Is(err, errOutside):
				r.set(Drift, place)
				r.notef("%v", err)
				v.pinned[place] = true
			case errors.Is(err, errNotFolder):
				r.set(Drift, place)
				r.notef("%v; git checks a link out as a file unless core.symlinks is true", err)
			case err != nil:
				r.fail(place, err)
			case !checked[at]:
				checked[at], v.pinned[at] = true, true
				v.checkPins(ctx, r, place, at, at == dir)
			}
		}
	}
	return nil
}

// checkPins compares one copy with its pins. A file without a pin is never opened, so nothing that
// is added can turn a drift into a failure to read.
func (v *verifier) checkPins(ctx context.Context, r *Result, place, at string, holdsLock bool) {
	t, err := listTree(ctx, v.fsys, at)
	if err != nil {
		r.fail(place, err)
		return
	}
	pins := make(map[string]File, len(r.Entry.Files))
	for _, f := range r.Entry.Files {
		pins[f.Path] = f
	}
	if holdsLock {
		// A lock cannot pin itself.
		delete(pins, FileName)
		t.nodes = slices.DeleteFunc(t.nodes, func(n node) bool { return n.path == FileName })
	}
	var d difference
	for _, n := range t.nodes {
		pin, ok := pins[n.path]
		delete(pins, n.path)
		switch {
		case !ok:
			d.added = append(d.added, n.path)
		case pin.Link != n.link, n.link == "" && !n.mode.IsRegular():
			d.changed = append(d.changed, n.path)
		case n.link != "":
			v.links = append(v.links, pinnedLink{r, place, n.path, path.Join(at, n.path)})
		default:
			if data, err := t.read(ctx, n.path); err != nil {
				r.fail(place, err)
			} else if !v.sameFile(r, path.Join(place, n.path), pin, n, data) {
				d.changed = append(d.changed, n.path)
			}
		}
	}
	d.removed = slices.Collect(maps.Keys(pins))
	r.set(Match, place)
	r.record(place, d)
	r.noteUncovered(place, t.skipped)
}

func (v *verifier) sameFile(r *Result, name string, pin File, n node, data []byte) bool {
	same := sum(data) == pin.SHA256
	if !same {
		if lf := toLF(data); sum(lf) != pin.SHA256 && sum(toCRLF(lf)) != pin.SHA256 {
			return false
		}
		r.Endings = append(r.Endings, name)
		if same = !pin.Exec && inert(name, data); !same {
			r.notef("line endings changed in a script, which can change what it does: "+
				"add %q to .gitattributes and check the files out again", attributesLine(path.Dir(r.Lock), name, pin.Path))
		}
	}
	if !v.opts.IgnoreExec && pin.Exec != n.exec() {
		r.notef("the exec bit of %q changed", name)
		return false
	}
	return same
}

// checkPinnedLinks refuses to call an entry a match when one of its links leads to content that
// could change unseen.
func (v *verifier) checkPinnedLinks() {
	for _, l := range v.links {
		target, _, err := resolve(v.fsys, l.at)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if _, pinned := nearest(v.pinned, target); err != nil || !pinned || below(target+"/", ".git") {
			l.result.set(Unverifiable, l.place)
			l.result.notef("%q links to content that no entry pins", path.Join(l.place, l.name))
		}
	}
}
