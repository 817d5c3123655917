package fetch

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

// maxKeptBytes bounds the disk that a [Repositories] takes. The oldest go first.
const maxKeptBytes = 2 << 30

// Repositories keeps the commits that have been fetched, so that sources in the same
// repository at the same ref cost one fetch. A branch stays at the commit that was read
// first. The zero value is ready for concurrent use.
type Repositories struct {
	mu    sync.Mutex
	dir   string
	known map[commitKey]*keptCommit
	kept  []*keptCommit // oldest first
	bytes int64
	made  int
}

// A commitKey holds what the fetch was allowed, so that no entry gets what another's credentials fetched.
type commitKey struct {
	address, ref       string
	guarded, anonymous bool
}

type keptCommit struct {
	// turn is held by the one source that is fetching or taking the commit.
	turn         chan struct{}
	id, ref, dir string
	bytes        int64
}

// Close removes the commits. No fetch may be running; sources that are open stay open.
func (s *Repositories) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	dir := s.dir
	s.dir, s.known, s.kept, s.bytes = "", nil, nil, 0
	return os.RemoveAll(dir)
}

// obtain puts a commit into r's repository, by fetch or from an earlier one. s may be nil.
func (s *Repositories) obtain(ctx context.Context, r *remote, fetch func() (string, error)) (string, error) {
	if s == nil {
		return fetch()
	}
	if r.loc.refAndPath != "" {
		if _, err := r.resolve(ctx); err != nil {
			return fetch() // It tries again, and words the error.
		}
		r.loc.refAndPath = ""
	}
	key := commitKey{r.loc.address, r.loc.ref, r.guarded, r.anonymous}
	s.mu.Lock()
	if s.known == nil {
		s.known = map[commitKey]*keptCommit{}
	}
	c := s.known[key]
	if c == nil {
		c = &keptCommit{turn: make(chan struct{}, 1)}
		s.known[key] = c
	}
	s.mu.Unlock()
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}

	if c.id != "" {
		if len(c.id) == sha256Length {
			if err := r.init(ctx, "sha256"); err != nil {
				return "", err
			}
		}
		if s.take(c, r) {
			r.loc.ref = c.ref
			return c.id, nil
		}
		if err := r.init(ctx, "sha1"); err != nil {
			return "", err
		}
	}
	id, err := fetch()
	if err == nil {
		c.id, c.ref = id, r.loc.ref
		s.keep(c, r)
	}
	return id, err
}

func (s *Repositories) take(c *keptCommit, r *remote) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return c.dir != "" && linkTree(c.dir, filepath.Join(r.repository(), "objects")) == nil
}

// keep may fail, which costs another fetch.
func (s *Repositories) keep(c *keptCommit, r *remote) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" {
		s.dir, _ = os.MkdirTemp(filepath.Dir(r.dir), "vet-")
	}
	if s.dir == "" || c.dir != "" {
		c.dir = ""
		return
	}
	s.made++
	dir := filepath.Join(s.dir, strconv.Itoa(s.made))
	if linkTree(filepath.Join(r.repository(), "objects"), dir) != nil {
		_ = os.RemoveAll(dir)
		return
	}
	c.dir, c.bytes = dir, diskUse(dir)
	for s.kept, s.bytes = append(s.kept, c), s.bytes+c.bytes; s.bytes > maxKeptBytes && len(s.kept) > 1; s.kept = s.kept[1:] {
		oldest := s.kept[0]
		_ = os.RemoveAll(oldest.dir) // Close tries again.
		oldest.dir, s.bytes = "", s.bytes-oldest.bytes
	}
}

// linkTree gives git's objects, which never change, a second name.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		return os.Link(filepath.Join(from, name), filepath.Join(to, name))
	})
}
