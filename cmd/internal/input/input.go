// Package input holds what vet and vet-fleet both take from their user: a list, and a cache folder.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillvet/skillvet/corpus"
)

// List returns an entry for each line of a file, or of stdin if the name is "-".
// Blank lines and those that start with # are skipped.
func List(name string, stdin io.Reader) (entries []corpus.Entry, err error) {
	text, err := readText(name, stdin)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the list %s: %w", name, err)
	}
	entries = make([]corpus.Entry, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			entries = append(entries, corpus.Entry{Source: line})
		}
	}
	if len(entries) == 0 {
		return nil, errors.New("the list names no source")
	}
	return entries, nil
}

func readText(name string, in io.Reader) (string, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer file.Close()
		in = file
	}
	var text strings.Builder
	// PowerShell's > writes UTF-16.
	_, err := io.Copy(&text, transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	return text.String(), err
}

// CacheDir returns a folder in vet's part of the user's cache, or "" if the user has none.
func CacheDir(name string) string {
	dir := os.Getenv("XDG_CACHE_HOME")
	if dir == "" {
		dir, _ = os.UserCacheDir()
	}
	// A relative one would lie in the working folder, which may be what is being vetted.
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "vet", name)
}
