package lock

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestVerifyPins(t *testing.T) {
	base := pinned()
	relock := func(from, to string) project { return project{FileName: strings.Replace(notesLock, from, to, 1)} }
	const placement = ".claude/skills/notes"
	copied := base.with(notes(placement), project{placement: gone, placement + "/alias.md": "-> SKILL.md"})
	run(t, []scenario{
		{name: "untouched", files: base, want: "notes match"},
		{
			name:  "changed, added and removed",
			files: base.with(project{home + "/SKILL.md": "# notes\n", home + "/node_modules/x": "", home + "/run.sh": gone}),
			want:  "notes drift ~SKILL.md +node_modules/x -run.sh",
		},
		{name: "pipes", files: base.with(project{home + "/p": "|", home + "/run.sh": "|"}), want: "notes drift ~run.sh +p"},
		{name: "exec bit", files: base.with(project{home + "/run.sh": "echo hi\n"}), want: "notes drift ~run.sh", note: "exec bit"},
		{name: "no exec bits", files: base.with(project{home + "/run.sh": "echo hi\n"}), opts: Options{IgnoreExec: true}, want: "notes match"},
		{name: "link moved", files: base.with(project{home + "/alias.md": "-> run.sh"}), want: "notes drift ~alias.md"},
		{name: "file made a link", files: base.with(project{home + "/SKILL.md": "-> ../../../x", "x": "# Notes\n"}), want: "notes drift ~SKILL.md"},
		{
			name:  "link to unpinned content",
			files: base.with(relock(`"link":"SKILL.md"`, `"link":"../../../x"`), project{home + "/alias.md": "-> ../../../x", "x": "x"}),
			want:  "notes unverifiable", note: "no entry pins",
		},
		{name: "CRLF in prose", files: base.with(project{home + "/SKILL.md": "# Notes\r\n"}), want: "notes match"},
		{name: "CRLF in a script", files: base.with(project{home + "/run.sh": "+x echo hi\r\n"}), want: "notes drift ~run.sh", note: `".agents/skills/notes/** -text"`},
		{name: "bare CR", files: base.with(project{home + "/references/a.md": "one\rtwo\n"}), want: "notes drift ~references/a.md"},
		{name: "copy", files: copied, want: "notes match"},
		{name: "copy changed", files: copied.with(project{placement + "/x": "x"}), want: "notes drift +" + placement + "/x"},
		{name: "placement gone", files: base.with(project{placement: gone}), want: "notes missing"},
		{name: "placement leads outside", files: base.with(project{placement: "-> /tmp/notes"}), want: "notes drift", note: "outside"},
		{name: "placement is a file", files: base.with(project{placement: "../../" + home}), want: "notes drift", note: "core.symlinks"},
		{name: "missing", files: project{FileName: notesLock}, want: "notes missing"},
		{name: "stale approval", files: base.with(relock("sha256:ac", "sha256:00")), want: "notes match", note: "other content"},
		{name: "unlocked plugin", files: base.with(project{"plug/x": "x"}), opts: Options{Assets: []string{"plug", home}}, want: "notes match; plug unlocked"},
		{
			name:  "another lock is no pin",
			files: notes(home).with(project{FileName: `{"version":1,"entries":[]}`, "skills-lock.json": skillsJSON("git", "x", notesHash)}),
			want:  "notes match; notes unlocked",
		},
		{name: "unknown version", files: base.with(relock(": 1,", ": 2,")), want: "notes unlocked; unverifiable error", note: `"2"`},
		{
			name:  "the project is the skill",
			files: project{"SKILL.md": "# Notes\n", FileName: `{"version":1,"entries":[{"name":"n","kind":"skill","path":".","files":[{"path":"SKILL.md","sha256":"` + skillSum + `"}]}]}`},
			want:  "n match",
		},
	})
}

func TestLineEndingsAreNamed(t *testing.T) {
	results, err := Verify(t.Context(), pinned().with(project{home + "/SKILL.md": "# Notes\r\n"}).fs(), Options{})
	if err != nil || len(results) != 1 {
		t.Fatal(results, err)
	}
	if r := results[0]; strings.Join(r.Endings, " ") != home+"/SKILL.md" || r.Lock != FileName || r.Path != home || r.Entry.Verdict != "suspicious" {
		t.Errorf("got %+v", r)
	}
	for name, want := range map[string]bool{"a.JSON": true, "LICENSE": true, "a.py": false, "Makefile": false, "a.unknown": false} {
		if inert(name, nil) != want {
			t.Errorf("inert(%s) is not %v", name, want)
		}
	}
	if inert("a.txt", []byte("#!/bin/sh\n")) {
		t.Error("a script named .txt counts as prose")
	}
}

// denied fails to open one path.
type denied struct {
	fs.ReadLinkFS
	name string
}

func (d denied) Open(name string) (fs.File, error) {
	if name == d.name {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return d.ReadLinkFS.Open(name)
}

func TestUnreadableIsNeverAMatch(t *testing.T) {
	for _, p := range []project{pinned(), notes(home).with(project{"skills-lock.json": skillsJSON("git", "x", notesHash)})} {
		for _, name := range []string{home + "/run.sh", home + "/references"} {
			results, err := Verify(t.Context(), denied{p.fs(), name}, Options{})
			if err != nil || len(results) != 1 || results[0].Status != Unverifiable || !errors.Is(results[0].Err, fs.ErrPermission) {
				t.Errorf("%s: got %+v, %v", name, results, err)
			}
		}
	}
}

func TestSnapshotRefuses(t *testing.T) {
	for want, p := range map[string]project{
		"not a regular file": {"a/p": "|"},
		"outside":            {"a": "-> ../b"},
		"not a folder":       {"a": "x"},
		"folders deep":       {strings.Repeat("a/", 70) + "x": "x"},
	} {
		if _, err := Snapshot(t.Context(), p.fs(), "a"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	dir := t.TempDir()
	big := filepath.Join(dir, "big")
	if err := errors.Join(os.WriteFile(big, nil, 0o600), os.Truncate(big, maxTreeBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Snapshot(t.Context(), os.DirFS(dir), "."); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func TestVerifyStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Verify(ctx, pinned().fs(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
