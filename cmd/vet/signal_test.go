//go:build unix

package main

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A session is a vet process with a temporary folder of its own.
type session struct {
	*exec.Cmd
	tmp    string
	stderr strings.Builder
}

func newSession(t *testing.T, args ...string) *session {
	s := &session{Cmd: exec.CommandContext(t.Context(), "vet", args...), tmp: t.TempDir()}
	s.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + s.tmp, "HOME=" + t.TempDir()}
	s.Stderr = &s.stderr
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// children lists the processes that vet has started. It knows none where there is no /proc.
func (s *session) children() []string {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", s.Process.Pid))
	var pids []string
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

// stop ends vet with the given action, and wants nothing left behind.
func (s *session) stop(t *testing.T, action func() error, wantStderr string) {
	t.Helper()
	children := s.children()
	must(t, action())
	if err := s.Wait(); s.ProcessState.ExitCode() != exitCannotRun || s.stderr.String() != wantStderr {
		t.Errorf("got %v and %q, want status 2 and %q", err, s.stderr.String(), wantStderr)
	}
	if left, err := os.ReadDir(s.tmp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
	for _, pid := range children {
		if _, err := os.Stat("/proc/" + pid); err == nil {
			t.Errorf("process %s outlived vet", pid)
		}
	}
}

// stallingServer serves /skill.zip, unsigned. A request for /slow… is announced and never answered.
func stallingServer(t *testing.T) (url string, stalled <-chan struct{}) {
	announce := make(chan struct{}, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/slow") {
			announce <- struct{}{}
			<-r.Context().Done()
			return
		}
		if r.URL.Path != "/skill.zip" {
			http.NotFound(w, r)
			return
		}
		archive := zip.NewWriter(w)
		defer archive.Close()
		if file, err := archive.Create("SKILL.md"); err == nil {
			fmt.Fprint(file, "---\nname: hello\ndescription: Says hello.\n---\nSay hello.\n")
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, announce
}

func TestSignalLeavesNothingBehind(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, path := range []string{"/slow.zip", "/slow.git"} {
			t.Run(signal.String()+path, func(t *testing.T) {
				url, stalled := stallingServer(t)
				s := newSession(t, "corpus", "--list", "-")
				s.Stdin = strings.NewReader(url + "/skill.zip\n" + url + "/skill.zip\n" + url + path + "\n")
				stdout, err := s.StdoutPipe()
				must(t, err)
				must(t, s.Start())

				// A result shows that a worker is running, and the request that a fetch is.
				_, err = bufio.NewReader(stdout).ReadString('\n')
				must(t, err)
				<-stalled
				if busy, _ := os.ReadDir(s.tmp); len(busy) == 0 {
					t.Error("no temporary folder is in use, so its removal is not being tested")
				}
				s.stop(t, func() error { return s.Process.Signal(signal) }, "vet: interrupted\n")
			})
		}
	}
}

func TestInterruptKeepsTheOldOutputFile(t *testing.T) {
	url, stalled := stallingServer(t)
	out := filepath.Join(t.TempDir(), "results")
	must(t, os.WriteFile(out, []byte("old"), 0o600))
	s := newSession(t, "corpus", "--list", "-", "-o", out)
	s.Stdin = strings.NewReader(url + "/skill.zip\n" + url + "/slow.zip\n")
	must(t, s.Start())
	<-stalled
	s.stop(t, func() error { return s.Process.Signal(os.Interrupt) }, "vet: interrupted\n")

	files, _ := os.ReadDir(filepath.Dir(out))
	if text, _ := os.ReadFile(out); string(text) != "old" || len(files) != 1 {
		t.Errorf("the file holds %q, and its folder %v", text, files)
	}
}

func TestClosedPipeLeavesNothingBehind(t *testing.T) {
	url, _ := stallingServer(t)
	s := newSession(t, "corpus", "--list", "-", "--json")
	// More output than a pipe holds, so vet cannot finish before the pipe is closed.
	s.Stdin = strings.NewReader(strings.Repeat(url+"/skill.zip\n", 5000))
	stdout, err := s.StdoutPipe()
	must(t, err)
	must(t, s.Start())
	_, err = io.ReadFull(stdout, make([]byte, 1))
	must(t, err)
	s.stop(t, stdout.Close, "")
}

// Status 2 must not stand for an install that took place, unless the message says so.
func TestInstallWithoutAReader(t *testing.T) {
	url, _ := stallingServer(t)
	install := func(stdout *os.File) *session {
		s := newSession(t, "install", url+"/skill.zip", "--quiet")
		s.Dir, s.Stdout = t.TempDir(), stdout
		_ = s.Run()
		if _, err := os.Stat(filepath.Join(s.Dir, "vet.lock")); err != nil {
			t.Fatalf("%v, after %q", err, s.stderr.String())
		}
		return s
	}
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	if s := install(writer); !s.ProcessState.Success() {
		t.Errorf("with a closed pipe: %v, %q", s.ProcessState, s.stderr.String())
	}

	readOnly, err := os.Open(os.DevNull)
	must(t, err)
	defer readOnly.Close()
	if s := install(readOnly); s.ProcessState.ExitCode() != exitCannotRun || !strings.Contains(s.stderr.String(), "the changes were made") {
		t.Errorf("with a failing output: %v, %q", s.ProcessState, s.stderr.String())
	}
}
