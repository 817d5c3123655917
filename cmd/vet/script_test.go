package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvet/skillvet/vet"
)

// TestMain puts this binary on the PATH as vet.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"vet": main})
}

func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "config"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "Test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": positive(exits), "refuses": positive(refuses), "pack": positive(pack), "serve": positive(startServer),
			"sign": positive(sign), "agree": positive(agree), "empty": positive(empty), "findingid": positive(findingID),
		},
	})
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

// exits STATUS COMMAND... runs a command that must exit with exactly that status.
func exits(ts *testscript.TestScript, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// refuses CAUSE COMMAND... wants status 2, no report, that cause, a hint and no temporary file left.
func refuses(ts *testscript.TestScript, args []string) {
	exits(ts, append([]string{"2"}, args[1:]...))
	cause, hint, _ := strings.Cut(ts.ReadFile("stderr"), "\n")
	if !strings.HasPrefix(cause, "vet: ") || !strings.Contains(cause, args[0]) || !strings.HasPrefix(hint, "hint: ") {
		ts.Fatalf("want a cause that says %q, and a hint", args[0])
	}
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("want nothing on stdout")
	}
	empty(ts, []string{ts.Getenv("TMPDIR")})
}

// empty DIR wants a folder with nothing in it.
func empty(ts *testscript.TestScript, args []string) {
	if entries, err := os.ReadDir(ts.MkAbs(args[0])); err != nil || len(entries) > 0 {
		ts.Fatalf("%s holds %v (%v)", args[0], entries, err)
	}
}

// pack DIR FILE writes a gzipped tarball if FILE ends in gz, and otherwise a zip.
// It also writes half-FILE, which is cut short.
func pack(ts *testscript.TestScript, args []string) {
	var packed bytes.Buffer
	tree := os.DirFS(ts.MkAbs(args[0]))
	if strings.HasSuffix(args[1], "gz") {
		compressed := gzip.NewWriter(&packed)
		w := tar.NewWriter(compressed)
		ts.Check(errors.Join(w.AddFS(tree), w.Close(), compressed.Close()))
	} else {
		w := zip.NewWriter(&packed)
		ts.Check(errors.Join(w.AddFS(tree), w.Close()))
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), packed.Bytes(), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("half-"+args[1]), packed.Bytes()[:packed.Len()/2], 0o600))
}

// serve starts a server at $URL for the work folder. Under /git/ it speaks git's protocol,
// /stall never answers, and /hangup drops the connection.
func startServer(ts *testscript.TestScript, _ []string) {
	git, err := exec.LookPath("git")
	ts.Check(err)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(ts.MkAbs("."))))
	mux.Handle("/git/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Root: "/git", Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + ts.MkAbs("."), "GIT_HTTP_EXPORT_ALL=1"},
	})
	mux.HandleFunc("/stall/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/hangup/", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
	ts.Setenv("HOST", server.Listener.Addr().String())
}

func readReport(ts *testscript.TestScript, name string) vet.Report {
	var report vet.Report
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(name)), &report))
	return report
}

// agree A B wants two JSON reports that differ only in where their bytes came from.
func agree(ts *testscript.TestScript, args []string) {
	a, b := readReport(ts, args[0]), readReport(ts, args[1])
	b.Source, b.Origin = a.Source, a.Origin
	if !reflect.DeepEqual(a, b) {
		ts.Fatalf("the reports differ:\n%+v\n%+v", a, b)
	}
}

// findingid REPORT RULE sets $ID to the id of the first finding of that rule.
func findingID(ts *testscript.TestScript, args []string) {
	for _, f := range readReport(ts, args[0]).Findings {
		if f.Rule == args[1] {
			ts.Setenv("ID", f.ID)
			return
		}
	}
	ts.Fatalf("no finding of %s", args[1])
}
