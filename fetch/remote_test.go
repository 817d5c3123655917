package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
)

// quick returns options that retry at once and know no host by name.
func quick() Options {
	return Options{pause: time.Millisecond, resolve: func(_ context.Context, host string) ([]netip.Addr, error) {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}}
}

func openWith(t *testing.T, source string, opts Options) *Source {
	t.Helper()
	src, err := Open(t.Context(), source, opts)
	check(t, err)
	t.Cleanup(func() { check(t, src.Close()) })
	return src
}

func failWith(t *testing.T, source string, opts Options, want string) {
	t.Helper()
	src, err := Open(t.Context(), source, opts)
	if err == nil {
		check(t, src.Close())
		t.Fatalf("Open(%q) succeeded, want an error with %q", source, want)
	}
	if !strings.Contains(err.Error(), want) || errors.Is(err, ErrIntegrity) != (want == "integrity failure") {
		t.Errorf("Open(%q): %v, want an error with %q", source, err, want)
	}
}

func jsonOf(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	check(t, err)
	return data
}

func sumOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// A saboteur stands before a server, and spoils the replies to the paths that hold a text.
type saboteur struct {
	next http.Handler

	mu          sync.Mutex
	path, fault string
	times       int
}

func (s *saboteur) spoil(path, fault string, times int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.path, s.fault, s.times = path, fault, times
}

func (s *saboteur) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	fault := ""
	if s.times > 0 && strings.Contains(r.URL.Path, s.path) {
		s.times, fault = s.times-1, s.fault
	}
	s.mu.Unlock()
	switch status, _ := strconv.Atoi(fault); {
	case status != 0:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
	case fault != "":
		reply := recordReply(s.next, r)
		data := reply.Body.Bytes()
		for key, values := range reply.Header() {
			w.Header()[key] = values
		}
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		if fault == "cut" {
			data = data[:len(data)/2]
		} else {
			data[len(data)-1]++
		}
		_, _ = w.Write(data)
	default:
		s.next.ServeHTTP(w, r)
	}
}

// withstands checks a source against each fault in the replies to path.
func withstands(t *testing.T, s *saboteur, source string, opts Options, path, notFound string) {
	t.Helper()
	want := contents(t, openWith(t, source, opts))
	for _, fault := range []string{"429", "503", "cut"} {
		s.spoil(path, fault, 2)
		expect(t, openWith(t, source, opts), want)
	}
	for fault, message := range map[string]string{"429": "429", "cut": "closed before the end", "tampered": "integrity failure", "404": notFound} {
		s.spoil(path, fault, 1000)
		failWith(t, source, opts, message)
	}
	s.spoil("", "", 0)
}

func serveSabotaged(t *testing.T, next http.Handler) (string, *saboteur) {
	s := &saboteur{next: next}
	return serve(t, s.ServeHTTP), s
}

// A site serves files that a test can add to once it knows the address.
type site struct{ sync.Map }

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if data, ok := s.Load(r.URL.Path); ok {
		_, _ = w.Write(data.([]byte))
	} else {
		http.NotFound(w, r)
	}
}

// untouched serves on loopback, and fails the test if anything connects.
func untouched(t *testing.T) (hostPort string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			t.Errorf("something connected to %s", listener.Addr())
			_ = conn.Close()
		}
	}()
	t.Cleanup(func() { _ = listener.Close(); <-done })
	return listener.Addr().String()
}

func recordReply(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	h.ServeHTTP(reply, r)
	return reply
}

func TestDownloadIsRetried(t *testing.T) {
	isolateUser(t)
	files := &site{}
	files.Store("/demo.zip", zipOf(t, demo("")...))
	address, faults := serveSabotaged(t, files)
	for _, fault := range []string{"429", "502", "cut"} {
		faults.spoil("demo.zip", fault, 2)
		expect(t, openWith(t, address+"/demo.zip", quick()), demoTree())
	}
}

func TestRetryAfter(t *testing.T) {
	isolateUser(t)
	var asked []time.Time
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked = append(asked, time.Now()); len(asked) == 2 {
			_, _ = w.Write([]byte(skillText))
			return
		}
		w.Header().Set("Retry-After", r.URL.Query().Get("v"))
		w.WriteHeader(http.StatusTooManyRequests)
	})
	openWith(t, address+"/SKILL.md?v=1", quick())
	if waited := asked[1].Sub(asked[0]); waited < time.Second {
		t.Errorf("came back after %s, and was asked to wait a second", waited)
	}
	if failWith(t, address+"/SKILL.md?v=3600", quick(), "429"); len(asked) != 3 {
		t.Errorf("%d requests, want no retry when the wait is past the time limit", len(asked)-2)
	}
}

func TestProxyAndProgress(t *testing.T) {
	isolateUser(t)
	t.Setenv("HTTP_PROXY", serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Host != "skills.test" {
			t.Errorf("the proxy was asked for %s", r.URL)
		}
		_, _ = w.Write([]byte(skillText[:5]))
		w.(http.Flusher).Flush()
		time.Sleep(100 * time.Millisecond)
		_, _ = w.Write([]byte(skillText[5:]))
	}))
	opts, heard := quick(), ""
	opts.Notify = func(message string) { heard += message }
	expect(t, openWith(t, "http://skills.test/SKILL.md", opts), map[string]string{"SKILL.md": skillText})
	if !strings.Contains(heard, "downloading SKILL.md") {
		t.Errorf("heard %q, want progress", heard)
	}
}

func bundlesOf(src *Source) (texts []string) {
	for _, bundle := range src.Evidence().Bundles {
		texts = append(texts, string(bundle.Data))
	}
	return texts
}

func TestSignaturesOfADownload(t *testing.T) {
	isolateUser(t)
	const beside = `{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json"}`
	data := zipOf(t, demo("")...)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path; {
		case strings.HasSuffix(name, ".zip"):
			_, _ = w.Write(data)
		case name == "/signed.zip.sigstore.json":
			_, _ = w.Write([]byte(beside))
		case name == "/packed":
			_, _ = w.Write(snappy.Encode(nil, []byte(`{"n":2}`)))
		case name != "/api/v3/repos/owner/demo/attestations/"+sumOf(data):
			_, _ = w.Write([]byte("<html>Every address has a page here."))
		case r.URL.Query().Has("after"):
			fmt.Fprintf(w, `{"attestations":[{"bundle":null,"bundle_url":"http://%s/packed"}]}`, r.Host)
		default:
			w.Header().Set("Link", `<?before=x>; rel="prev", <?after=x>; rel="next"`)
			_, _ = w.Write([]byte(`{"attestations":[{"bundle":{"n":1}}]}`))
		}
	})
	t.Setenv("GH_HOST", strings.TrimPrefix(address, "http://"))
	for name, want := range map[string][]string{
		"/a.zip": nil, "/signed.zip": {beside}, "/owner/demo/releases/download/v1/a.zip": {`{"n":1}`, `{"n":2}`},
	} {
		if got := bundlesOf(openWith(t, address+name, quick())); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
