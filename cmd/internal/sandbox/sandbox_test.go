package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/skillvet/skillvet/vet"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == WorkerFlag {
		if err := Serve(os.Stdin, os.Stdout, probe); err != nil {
			fmt.Fprintln(os.Stderr, "vet:", err)
			os.Exit(2)
		}
		os.Exit(0)
	}
	m.Run()
}

// probe stands in for vet.Scan. Name says what to do, Source what to do it to, and the
// outcome comes back as the digest.
func probe(_ context.Context, fsys fs.FS, opts vet.Options) (*vet.Report, error) {
	var outcome any
	switch opts.Name {
	case "pid":
		outcome = os.Getpid()
	case "environment":
		outcome = os.Environ()
	case "open":
		_, outcome = os.ReadFile(opts.Source)
	case "create":
		outcome = os.WriteFile(opts.Source, nil, 0o600)
	case "dial":
		_, outcome = net.Dial("tcp", opts.Source)
	case "walk":
		outcome = inventory(fsys)
	case "read":
		data, err := fs.ReadFile(fsys, opts.Source)
		outcome = fmt.Sprintf("%s %v", data, err)
	case "conform":
		outcome = fstest.TestFS(fsys, opts.Source)
	case "empty":
		return nil, fmt.Errorf("here: %w", vet.ErrNothingToRead)
	case "panic":
		panic("quoting " + opts.Source)
	case "recurse":
		outcome = recurse(0)
	case "stall":
		time.Sleep(time.Hour)
	case "hoard":
		var kept [][]byte
		for range 1024 {
			kept = append(kept, make([]byte, 1<<20))
			time.Sleep(time.Millisecond)
		}
		outcome = len(kept)
	case "babble":
		fmt.Print("\xff\xff\xff\xff\xff")
		time.Sleep(time.Hour)
	}
	return &vet.Report{Verdict: vet.Benign, Complete: true, Digest: fmt.Sprint(outcome)}, nil
}

func recurse(depth int) int {
	var frame [64 << 10]byte
	if depth < 0 {
		return 0
	}
	frame[depth%len(frame)] = 1
	return recurse(depth+1) + int(frame[0])
}

// inventory describes all that a walk can learn of a tree, errors included.
func inventory(fsys fs.FS) string {
	var b strings.Builder
	_ = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type() == fs.ModeSymlink:
			target, _ := fs.ReadLink(fsys, name)
			fmt.Fprintf(&b, "-> %s ", target)
			fallthrough
		default:
			stat, _ := entry.Info()
			var data []byte
			if data, err = fs.ReadFile(fsys, name); err == nil {
				fmt.Fprintf(&b, "%v %d %x ", stat.Mode(), stat.Size(), sha256.Sum256(data))
			}
		}
		fmt.Fprintf(&b, "%q %v denied=%v\n", name, err, errors.Is(err, fs.ErrPermission))
		return nil
	})
	notices := fsys.(interface{ Notices() []notice }).Notices()
	slices.SortFunc(notices, func(a, b notice) int { return strings.Compare(a.Path, b.Path) })
	return fmt.Sprint(b.String(), notices)
}

// faulty fails on paths that are named for a fault, and records what was opened.
type faulty struct {
	files  fstest.MapFS
	opened []string
	listed []notice
}

func (f *faulty) Open(name string) (fs.File, error) {
	if strings.HasPrefix(name, "denied") {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	file, err := f.files.Open(name)
	if err != nil {
		return nil, err
	}
	if stat, _ := file.Stat(); !stat.IsDir() {
		f.opened = append(f.opened, name)
	} else if n := (notice{"listed", name, "as a local folder does"}); !slices.Contains(f.listed, n) {
		f.listed = append(f.listed, n)
	}
	if name == "cut-short" {
		return cutShort{file}, nil
	}
	return file, nil
}

func (f *faulty) ReadLink(name string) (string, error)   { return f.files.ReadLink(name) }
func (f *faulty) Lstat(name string) (fs.FileInfo, error) { return f.files.Lstat(name) }
func (f *faulty) Notices() []notice                      { return f.listed }

type cutShort struct{ fs.File }

func (c cutShort) Read(p []byte) (int, error) {
	n, _ := c.File.Read(p)
	return n, io.ErrUnexpectedEOF
}

func sample(padding int) fstest.MapFS {
	files := fstest.MapFS{
		"a.md":            {Data: []byte("text"), Mode: 0o644},
		"empty":           {},
		"bin/run":         {Data: []byte("\x00\xff"), Mode: 0o755},
		"bin/caf\u00e9":   {Data: []byte("accent")},
		".git/hooks/post": {Data: []byte("hook")},
		"link":            {Data: []byte("a.md"), Mode: fs.ModeSymlink},
	}
	for i := range padding {
		files["pad/"+strconv.Itoa(i)] = &fstest.MapFile{Data: []byte(strconv.Itoa(i))}
	}
	return files
}

func newPool(t *testing.T, opts Options) *Pool {
	pool := New(opts)
	t.Cleanup(pool.Close)
	return pool
}

func ask(t *testing.T, pool *Pool, fsys fs.FS, what, subject string) string {
	t.Helper()
	report, err := pool.Scan(t.Context(), fsys, vet.Options{Name: what, Source: subject})
	if err != nil || !report.Complete {
		t.Fatalf("%s: got %+v, %v", what, report, err)
	}
	return report.Digest
}

func TestWorkerSeesTheSameTree(t *testing.T) {
	pool := newPool(t, Options{})
	for name, padding := range map[string]int{"sent whole": 0, "sent on demand": eagerEntries + 1} {
		files := sample(padding)
		files["one-chunk"] = &fstest.MapFile{Data: make([]byte, chunkSize)}
		files["chunks"] = &fstest.MapFile{Data: bytes.Repeat([]byte("0123456"), chunkSize/3)}
		files["denied"] = &fstest.MapFile{Data: []byte("x")}
		files["denied-folder/file"] = &fstest.MapFile{Data: []byte("x")}
		files["cut-short"] = &fstest.MapFile{Data: []byte("x")}
		if padding == 0 {
			delete(files, ".git/hooks/post")
		}

		want := inventory(&faulty{files: files})
		if strings.Count(want, "denied=true") != 2 || !strings.Contains(want, "unexpected EOF") {
			t.Fatalf("the fixture has lost its faults:\n%s", want)
		}
		if got := ask(t, pool, &faulty{files: files}, "walk", ""); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
	if got := ask(t, pool, sample(3), "conform", "bin/run"); got != "<nil>" {
		t.Error(got)
	}
}

func TestLargeTreeCostsOnlyWhatIsRead(t *testing.T) {
	fsys := &faulty{files: sample(eagerEntries + 1)}
	if got := ask(t, newPool(t, Options{}), fsys, "read", "pad/7"); got != "7 <nil>" {
		t.Errorf("got %q", got)
	}
	if !slices.Equal(fsys.opened, []string{"pad/7"}) {
		t.Errorf("opened %v", fsys.opened)
	}
}

func TestScanErrorKeepsItsIdentityAndItsWorker(t *testing.T) {
	pool := newPool(t, Options{})
	before := ask(t, pool, sample(0), "pid", "")
	_, err := pool.Scan(t.Context(), sample(0), vet.Options{Name: "empty"})
	if !errors.Is(err, vet.ErrNothingToRead) || errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "here: ") {
		t.Errorf("got %v", err)
	}
	if after := ask(t, pool, sample(0), "pid", ""); after != before || after == strconv.Itoa(os.Getpid()) {
		t.Errorf("the worker was process %s and is now %s", before, after)
	}
}

func TestFailedWorkerGivesAnIncompleteReportAndIsReplaced(t *testing.T) {
	for _, tc := range []struct {
		what   string
		opts   Options
		reason string
	}{
		{"panic", Options{}, "the analysis stopped: the worker ended (exit status 2)"},
		{"recurse", Options{}, "the analysis stopped: the worker crashed (fatal error: stack overflow)"},
		{"hoard", Options{Memory: 64 << 20}, "the analysis stopped: it needed more than 64 MiB of memory"},
		{"babble", Options{}, "the analysis stopped: the worker broke off its answer"},
		{"stall", Options{Timeout: 2 * time.Second}, "the analysis took longer than 2s"},
	} {
		t.Run(tc.what, func(t *testing.T) {
			t.Parallel()
			pool := newPool(t, tc.opts)
			opts := vet.Options{Name: tc.what, Source: "a-secret"}
			got, err := pool.Scan(t.Context(), sample(0), opts)
			if want := vet.Incomplete(opts, tc.reason); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
			pool.opts.Timeout = DefaultTimeout
			if got := ask(t, pool, sample(0), "read", "a.md"); got != "text <nil>" {
				t.Errorf("the next scan gave %q", got)
			}
		})
	}
}

func TestCancelIsAnErrorNotAReport(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	report, err := newPool(t, Options{}).Scan(ctx, sample(0), vet.Options{Name: "stall"})
	if report != nil || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestPoolBoundsItsWorkersAndEndsThem(t *testing.T) {
	pool := New(Options{Workers: 2})
	pids := make([]string, 12)
	var scans sync.WaitGroup
	for i := range pids {
		scans.Go(func() {
			if report, err := pool.Scan(t.Context(), sample(0), vet.Options{Name: "pid"}); err == nil {
				pids[i] = report.Digest
			}
		})
	}
	scans.Wait()
	slices.Sort(pids)
	if pids = slices.Compact(pids); len(pids) != 2 || pids[0] == "" {
		t.Errorf("the scans ran in processes %q", pids)
	}

	workers := []*process{<-pool.idle, <-pool.idle}
	for _, worker := range workers {
		pool.idle <- worker
	}
	pool.Close()
	for _, worker := range workers {
		if worker.cmd.ProcessState == nil {
			t.Error("a worker outlived its pool")
		}
	}
}

func TestWorkerGetsNoneOfTheEnvironment(t *testing.T) {
	t.Setenv("GH_TOKEN", "made-up")
	got := ask(t, newPool(t, Options{}), sample(0), "environment", "")
	if strings.Contains(got, "made-up") || strings.Contains(got, "PATH=") || !strings.Contains(got, "GOMAXPROCS=") {
		t.Errorf("got %s", got)
	}
}

func TestConfinement(t *testing.T) {
	var confinement string
	pool := newPool(t, Options{Confined: func(description string) { confinement = description }})
	ask(t, pool, sample(0), "pid", "")
	if strings.Contains(confinement, "offers no Landlock") || strings.Contains(confinement, "not available on") {
		t.Skip(confinement)
	}

	file := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	for what, subject := range map[string]string{"open": file, "create": file + "-new", "dial": listener.Addr().String()} {
		t.Run(what, func(t *testing.T) {
			if what == "dial" && strings.HasPrefix(confinement, "no files, network not restricted") {
				t.Skip(confinement)
			}
			if got := ask(t, pool, sample(0), what, subject); !strings.Contains(got, "permission denied") {
				t.Errorf("confined (%s): got %s", confinement, got)
			}
			if control, _ := probe(t.Context(), nil, vet.Options{Name: what, Source: subject}); control.Digest != "<nil>" {
				t.Errorf("not confined: got %s", control.Digest)
			}
		})
	}
}

// A subverted worker can send the parent any bytes as a question or an error.
func FuzzFrame(f *testing.F) {
	var seed encoder
	seed.question(question{ask: askRead, path: "a.md", offset: 2})
	f.Add(seed.buf)
	f.Add([]byte{pathError, 0xff, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = (&decoder{buf: data}).err()
		h := host{fsys: sample(0), out: new(encoder)}
		defer h.close()
		q := (&decoder{buf: data}).question()
		h.answer(q)

		var again encoder
		again.question(q)
		if got := (&decoder{buf: again.buf}).question(); got != q {
			t.Errorf("%+v came back as %+v", q, got)
		}
	})
}
