package corpus

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skillvet/skillvet/vet"
)

// outcomes audits a collection, and words each result as "NAME VERDICT" or "NAME error".
func outcomes(t *testing.T, source string, opts Options) (got []string) {
	t.Helper()
	c, err := List(t.Context(), source, opts)
	must(t, err)
	defer c.Close()
	for r := range Audit(t.Context(), slices.Values(c.Entries), opts) {
		switch {
		case errors.Is(r.Err, ErrOffline):
			got = append(got, r.Name+" offline")
		case r.Err != nil:
			got = append(got, r.Name+" error")
		default:
			got = append(got, fmt.Sprint(r.Name, " ", r.Report.Verdict))
		}
	}
	return got
}

func zipOf(t *testing.T, dir string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	must(t, errors.Join(w.AddFS(os.DirFS(dir)), w.Close()))
	return packed.String()
}

func TestListFindsPluginsAndSkills(t *testing.T) {
	dir := write(t, t.TempDir(),
		"README.md", "Skills.", ".claude/skills/hidden/SKILL.md", hello,
		"plugins/p/.claude-plugin/plugin.json", `{"name":"p"}`, "plugins/p/skills/inner/SKILL.md", hello,
		"skills/bad/SKILL.md", hello+"Run `sh run.sh`.\n", "skills/bad/run.sh", thief, "skills/good/SKILL.md", hello)
	want := []string{".claude/skills/hidden benign", "plugins/p benign", "skills/bad malicious", "skills/good benign"}
	archive := write(t, t.TempDir(), "all.zip", zipOf(t, dir)) + "/all.zip"
	for _, source := range []string{dir, archive} {
		if got := outcomes(t, source, Options{Offline: true}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", source, got)
		}
	}

	write(t, dir, "z.skill", zipOf(t, dir+"/skills/bad"))
	must(t, errors.Join(os.Symlink(t.TempDir(), dir+"/zz-out"), os.Symlink("skills/good", dir+"/zz-in")))
	if got := outcomes(t, dir, Options{}); !slices.Equal(got, append(want, "z.skill malicious", "zz-out error")) {
		t.Errorf("got %q", got)
	}
	if got := outcomes(t, dir+"/plugins/p", Options{}); !slices.Equal(got, []string{". benign", "skills/inner benign"}) {
		t.Errorf("got %q", got)
	}
	if _, err := List(t.Context(), write(t, t.TempDir(), "notes.txt", "x"), Options{}); !errors.Is(err, vet.ErrNothingToRead) {
		t.Errorf("got %v", err)
	}
}

func TestOfflineConnectsToNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was asked for", r.URL) }))
	defer server.Close()
	dir := write(t, t.TempDir(), "a/SKILL.md", hello, ".claude-plugin/marketplace.json", strings.ReplaceAll(`{"plugins":[
		{"name":"here","source":"./a"}, {"name":"codex","source":{"source":"local","path":"./a"}},
		{"name":"text","source":"URL/r.git"}, {"name":"git","source":{"source":"url","url":"URL/r.git"}},
		{"name":"zip","source":{"source":"archive","url":"URL/a.zip"}},
		{"name":"npm","source":{"source":"npm","package":"a","registry":"URL"}}]}`, "URL", server.URL))
	opts := Options{Offline: true}
	opts.Fetch.AllowPrivate = true
	want := []string{"here benign", "codex benign", "text offline", "git offline", "zip offline", "npm offline"}
	for _, source := range []string{dir, dir + "/.claude-plugin/marketplace.json"} {
		if got := outcomes(t, source, opts); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", source, got)
		}
	}
	if _, err := List(t.Context(), server.URL, opts); !errors.Is(err, ErrOffline) {
		t.Errorf("got %v", err)
	}
	entries := []Entry{{Source: server.URL + "/a.zip"}, {Source: "git::" + server.URL + "/r"}, {Source: "zip@" + dir}}
	for r := range Audit(t.Context(), slices.Values(entries), opts) {
		if !errors.Is(r.Err, ErrOffline) {
			t.Errorf("got %+v", r)
		}
	}
}

func remote(address string, n int) (entries []Entry) {
	for i := range n {
		entries = append(entries, Entry{Source: fmt.Sprintf("%s/%d/SKILL.md", address, i)})
	}
	return entries
}

func TestAStalledHostHoldsUpNoOther(t *testing.T) {
	const perHost, each = 2, 8
	var (
		waiting  atomic.Int32
		awaited  sync.WaitGroup
		released = make(chan struct{})
	)
	awaited.Add(each + perHost)
	stalled := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-released:
		default:
			if n := waiting.Add(1); n > perHost {
				t.Errorf("%d requests at once", n)
			} else {
				awaited.Done()
			}
			<-released
		}
		_, _ = io.WriteString(w, hello)
	}))
	defer stalled.Close()
	quick := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.WriteString(w, hello); strings.HasSuffix(r.URL.Path, ".md") {
			awaited.Done()
		}
	}))
	defer quick.Close()
	go func() {
		awaited.Wait()
		close(released)
	}()
	entries := append(remote(stalled.URL, each), remote(quick.URL, each)...)
	for r := range Audit(t.Context(), slices.Values(entries), Options{Concurrency: 1, PerHost: perHost}) {
		must(t, r.Err)
	}
}

func TestJournalSparesOnlyWhatItCanVouchFor(t *testing.T) {
	var (
		fetches atomic.Int32
		broken  atomic.Bool
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".md") || broken.Load() && r.URL.Path == "/0/SKILL.md" {
			http.NotFound(w, r)
			return
		}
		fetches.Add(1)
		_, _ = io.WriteString(w, hello)
	}))
	defer server.Close()
	opts := Options{Journal: filepath.Join(t.TempDir(), "journal")}
	run := func(why string, want int32) (lines []string) {
		t.Helper()
		fetches.Store(0)
		for r := range Audit(t.Context(), slices.Values(remote(server.URL, 4)), opts) {
			lines = append(lines, lineOf(t, r))
		}
		if fetches.Load() != want {
			t.Errorf("%s: %d fetches, want %d", why, fetches.Load(), want)
		}
		return lines
	}
	edit := func(change func(string) string) {
		text, err := os.ReadFile(opts.Journal)
		must(t, err)
		must(t, os.WriteFile(opts.Journal, []byte(change(string(text))), 0o600))
	}
	broken.Store(true)
	run("at first", 3)
	broken.Store(false)
	if fresh, resumed := run("after an error", 1), run("with all there", 0); !slices.Equal(fresh, resumed) {
		t.Errorf("got %q, then %q", fresh, resumed)
	}
	edit(func(text string) string { return text[:len(text)-20] })
	run("with half a line", 1)
	run("after half a line", 0)
	edit(func(text string) string { return strings.Replace(text, `"benign"`, `"malicious"`, 1) })
	run("with an altered line", 1)
	opts.Policy.TrustedDomains = []string{"a.test"}
	run("with another policy", 4)
}
