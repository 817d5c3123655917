package corpus

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillvet/skillvet/vet"
)

// folders makes a skill for each name.
func folders(t *testing.T, names ...string) []Entry {
	t.Helper()
	root := t.TempDir()
	var entries []Entry
	for _, name := range names {
		dir := filepath.Join(root, name)
		text := "---\nname: " + name + "\ndescription: Says hello.\n---\nSay hello.\n"
		if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
		entries = append(entries, Entry{Source: dir})
	}
	return entries
}

func numbered(t *testing.T, n int) []Entry {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i)
	}
	return folders(t, names...)
}

func TestAuditScansInProcessByDefault(t *testing.T) {
	entries := folders(t, "hello")
	results := slices.Collect(Audit(t.Context(), slices.Values(entries), Options{}))
	if len(results) != 1 || results[0].Err != nil {
		t.Fatalf("got %+v", results)
	}
	if r := results[0].Report; r.Verdict != vet.Benign || r.Source != entries[0].Source || r.Coverage.Files != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestAuditKeepsOrderAndBoundsConcurrency(t *testing.T) {
	entries := numbered(t, 150)
	var running atomic.Int32
	overtaken := make(chan struct{})
	scan := func(_ context.Context, _ fs.FS, opts vet.Options) (*vet.Report, error) {
		defer running.Add(-1)
		if n := running.Add(1); n > 2 {
			t.Errorf("%d scans at once", n)
		}
		switch opts.Name {
		case "0":
			<-overtaken
		case "9":
			close(overtaken)
		}
		return &vet.Report{Source: opts.Source}, nil
	}
	var got []string
	for result := range Audit(t.Context(), slices.Values(entries), Options{Concurrency: 2, Scan: scan}) {
		got = append(got, result.Report.Source)
	}
	if !slices.EqualFunc(got, entries, func(source string, e Entry) bool { return source == e.Source }) {
		t.Errorf("got %v", got)
	}
}

func TestOneFailureNeverStopsTheRest(t *testing.T) {
	entries := folders(t, "missing", "fails", "panics", "fine")
	entries[0].Source += "-not-there"
	scan := func(_ context.Context, _ fs.FS, opts vet.Options) (*vet.Report, error) {
		switch opts.Name {
		case "fails":
			return nil, vet.ErrNothingToRead
		case "panics":
			panic("a-secret")
		}
		return &vet.Report{}, nil
	}
	results := slices.Collect(Audit(t.Context(), slices.Values(entries), Options{Concurrency: 1, Scan: scan}))
	if len(results) != len(entries) {
		t.Fatalf("got %+v", results)
	}
	for i, r := range results {
		failed := i < 3
		if r.Source != entries[i].Source || (r.Err != nil) != failed || (r.Report == nil) != failed {
			t.Errorf("entry %d: got %+v", i, r)
		}
		if r.Err != nil && strings.Contains(r.Err.Error(), "a-secret") {
			t.Errorf("entry %d repeats its panic: %v", i, r.Err)
		}
	}
}

func TestLeavingEarlyEndsEveryScan(t *testing.T) {
	var started, ended atomic.Int32
	scan := func(ctx context.Context, _ fs.FS, opts vet.Options) (*vet.Report, error) {
		started.Add(1)
		defer ended.Add(1)
		if opts.Name != "0" {
			<-ctx.Done()
		}
		return &vet.Report{}, nil
	}
	for range Audit(t.Context(), slices.Values(numbered(t, 20)), Options{Concurrency: 3, Scan: scan}) {
		break
	}
	if started.Load() > 4 || ended.Load() != started.Load() {
		t.Errorf("%d scans started and %d ended", started.Load(), ended.Load())
	}
}

func TestCancelledEntriesAreNotDropped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	results := slices.Collect(Audit(ctx, slices.Values(numbered(t, 3)), Options{}))
	if len(results) != 3 || slices.ContainsFunc(results, func(r Result) bool { return !errors.Is(r.Err, context.Canceled) }) {
		t.Errorf("got %+v", results)
	}
}
