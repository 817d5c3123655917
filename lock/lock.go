// Package lock pins the files of skills and plugins, and checks a project against its pins.
//
// To pin a folder, take a [Snapshot], put it in an [Entry] and write [Lock.Marshal] to vet.lock.
// To check a project, call [Verify], which also reads the locks of other installers.
//
// The package only reads, through an [io/fs.FS]. It never fetches, runs or writes anything, and it
// treats every lock as hostile: a recorded verdict, approval or signer is a claim, not a fact.
package lock

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// FileName is the name of vet's own lockfile.
const FileName = "vet.lock"

// A Lock is the content of a vet.lock.
type Lock struct {
	Entries []Entry
}

// An Entry pins one skill or plugin. Name, Kind, Path and Files are required.
type Entry struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Path is the installed folder, relative to the lock. No two entries share one.
	Path string `json:"path"`
	// Placements are the other folders that hold the same files, as links or copies.
	Placements []string `json:"placements,omitempty"`

	// Source is where the files came from, and SourcePath is their folder inside it.
	Source     string `json:"source,omitempty"`
	SourcePath string `json:"source_path,omitempty"`
	// Ref is what an update follows. Commit or SourceDigest is what it resolved to.
	Ref          string `json:"ref,omitempty"`
	Commit       string `json:"commit,omitempty"`
	SourceDigest string `json:"source_digest,omitempty"`

	Verdict      string    `json:"verdict,omitempty"`
	Capabilities []string  `json:"capabilities,omitempty"`
	Approval     *Approval `json:"approval,omitempty"`
	Signer       *Signer   `json:"signer,omitempty"`

	Files []File `json:"files,omitempty"`
}

// A File is a regular file, with SHA256 set, or a symbolic link, with Link set.
type File struct {
	// Path is slash-separated and relative to the entry's folder.
	Path   string `json:"path"`
	SHA256 string `json:"sha256,omitempty"`
	Exec   bool   `json:"exec,omitempty"`
	Link   string `json:"link,omitempty"`
}

// An Approval records that a person accepted the files with one [Digest].
type Approval struct {
	Digest string `json:"digest"`
	Reason string `json:"reason"`
	Author string `json:"author,omitempty"`
}

// A Signer is who signed the files: a certificate's identity and issuer, or a key's fingerprint.
type Signer struct {
	Identity string `json:"identity"`
	Issuer   string `json:"issuer,omitempty"`
}

// Approved reports whether the entry has an approval for exactly the files that it pins.
func (e *Entry) Approved() bool {
	return e.Approval != nil && e.Approval.Digest == Digest(e.Files)
}

// Digest identifies a set of files by their paths, bytes, exec bits and link targets, in any order.
// It has the form "sha256:" and 64 hex digits.
func Digest(files []File) string {
	h := sha256.New()
	for _, f := range sortedFiles(files) {
		kind, value := "file", f.SHA256
		switch {
		case f.Link != "":
			kind, value = "link", f.Link
		case f.Exec:
			kind = "exec"
		}
		// No path or link target holds a NUL, so different trees cannot give the same bytes.
		_, _ = fmt.Fprintf(h, "%s\x00%s\x00%s\x00", kind, f.Path, value)
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil))
}

// places returns every folder that should hold the entry's files.
func (e *Entry) places() []string {
	return append([]string{e.Path}, e.Placements...)
}

// sortedEntries returns entries in the one order that a lock is written in, sharing no slice.
func sortedEntries(entries []Entry) []Entry {
	entries = slices.Clone(entries)
	for i := range entries {
		e := &entries[i]
		e.Placements = sortedSet(e.Placements)
		e.Capabilities = sortedSet(e.Capabilities)
		e.Files = sortedFiles(e.Files)
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Path, b.Path))
	})
	return entries
}

func sortedFiles(files []File) []File {
	return slices.SortedFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
}

func sortedSet(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func sum(data []byte) string {
	h := sha256.Sum256(data)
	return hex.EncodeToString(h[:])
}
