//go:build linux

package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOddFilesInAFolder(t *testing.T) {
	dir := writeTree(t, t.TempDir(), file("a.md", "1"), file("A.md", "2"), file("caf\xe9", "3"), file("tool", "4"))
	check(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	check(t, os.Chmod(filepath.Join(dir, "tool"), 0o755|fs.ModeSetuid))
	src := mustOpen(t, dir)
	expect(t, src, map[string]string{"a.md": "1", "A.md": "2", "caf\xe9": "3", "tool": "exec:4", "pipe": irregular},
		"duplicate-entry a.md", "special-file pipe", "setuid tool")
	if _, err := src.Open("pipe"); !errors.Is(err, errSpecial) {
		t.Errorf("Open(pipe): %v", err)
	}
	if _, err := src.ReadDir("pipe"); !errors.Is(err, errNotDir) {
		t.Errorf("ReadDir(pipe): %v", err)
	}
}

func TestCancelKillsGitsChildren(t *testing.T) {
	isolateUser(t)
	pipe := filepath.Join(t.TempDir(), "pipe")
	check(t, syscall.Mkfifo(pipe, 0o600))
	// This stand-in for ssh holds the pipe open for as long as it lives.
	t.Setenv("GIT_SSH_COMMAND", "sleep 3600 >"+pipe+"; :")
	t.Setenv("GIT_SSH_VARIANT", "simple")

	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := Open(ctx, "git@git.test:demo.git", Options{})
		result <- err
	}()
	held, err := os.Open(pipe)
	check(t, err)
	defer held.Close()
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	_, err = io.ReadAll(held) // Never returns if the child survived.
	check(t, err)
}
