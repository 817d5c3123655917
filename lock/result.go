package lock

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Status is the outcome of checking one entry. Only Match says that the files are the pinned ones.
type Status string

// The statuses.
const (
	// Match means that every copy has the pinned content.
	Match Status = "match"
	// Drift means that some copy differs from the pin.
	Drift Status = "drift"
	// Missing means that a pinned folder is not installed.
	Missing Status = "missing"
	// Unlocked means that an installed folder has no pin.
	Unlocked Status = "unlocked"
	// Unverifiable means that the lock holds no hash to check, or that something could not be read.
	Unverifiable Status = "unverifiable"
)

// A Result is what [Verify] found for one entry, one unlocked folder or one unreadable lock.
// Its paths are relative to the root of the file system. Its strings come from the project, so
// escape them before showing them.
type Result struct {
	// Lock is the path of the lockfile. It is empty for a folder that no lock is responsible for.
	Lock string `json:"lock,omitempty"`
	// Name is empty when the result is about a whole lock.
	Name string `json:"name,omitempty"`
	// Path is the installed folder. Of several copies, it is the first with this status.
	Path   string `json:"path,omitempty"`
	Status Status `json:"status"`
	// Changed, Added and Removed name the files behind a drift, where the lock or the source tells.
	Changed []string `json:"changed,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Endings names the files that differ from their pins in line endings alone.
	// The scripts among them are in Changed too.
	Endings []string `json:"line_endings,omitempty"`
	// Notes give causes, fixes and what the lock does not cover.
	Notes []string `json:"notes,omitempty"`
	// Entry is the pin, when Lock is a vet.lock.
	Entry *Entry `json:"-"`
	// Err is the first failure to read the lock or the files. It is also among the notes.
	// It tells a check that broke from a lock that has no hashes by design.
	Err error `json:"-"`
}

func rank(s Status) int {
	return slices.Index([]Status{Match, Missing, Unverifiable, Drift}, s)
}

// set records the status of one folder, unless a worse one is known.
func (r *Result) set(s Status, folder string) {
	if rank(s) > rank(r.Status) {
		r.Status = s
		if folder != "" {
			r.Path = folder
		}
	}
}

func (r *Result) fail(folder string, err error) {
	r.set(Unverifiable, folder)
	r.notef("%v", err)
	if r.Err == nil {
		r.Err = err
	}
}

func (r *Result) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Result) noteRecovery(how recovery) {
	if how.endings {
		r.notef("matches once line endings are converted")
	}
	if how.locale != "" {
		r.notef("matches with the files in the order of another locale, such as %s", how.locale)
	}
}

func (r *Result) noteUncovered(folder string, names []string) {
	if len(names) > 0 {
		r.notef("not covered by the lock, so a change goes unseen: %s", some(under(folder, names)))
	}
}

// A difference lists files by their paths inside an entry.
type difference struct{ changed, added, removed []string }

func (d difference) size() int { return len(d.changed) + len(d.added) + len(d.removed) }

// record makes the result a drift if there is any difference.
func (r *Result) record(folder string, d difference) {
	if d.size() > 0 {
		r.set(Drift, folder)
	}
	r.Changed = append(r.Changed, under(folder, d.changed)...)
	r.Added = append(r.Added, under(folder, d.added)...)
	r.Removed = append(r.Removed, under(folder, d.removed)...)
}

func (r *Result) tidy() {
	for _, list := range []*[]string{&r.Changed, &r.Added, &r.Removed, &r.Endings} {
		*list = sortedSet(*list)
	}
	seen := map[string]bool{}
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool {
		again := seen[note]
		seen[note] = true
		return again
	})
}

func under(folder string, names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = path.Join(folder, name)
	}
	return paths
}

// some quotes the first few names and counts the rest.
func some(names []string) string {
	const shown = 5
	names = sortedSet(names)
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}
