package lock

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxTOMLBytes is small because the TOML library takes quadratic time in the number of keys.
const maxTOMLBytes = 256 << 10

// An otherEntry is a skill in a lock that holds no hash of installed files.
type otherEntry struct{ name, why string }

// parseOther reads the locks that share the names skills.lock and skills-lock.json. They agree on
// little more than a list or map of skills, so each entry is described by the keys that it has.
func parseOther(data []byte) ([]otherEntry, error) {
	doc, err := decodeOther(data)
	if err != nil {
		return nil, err
	}
	if top, ok := doc.(map[string]any); ok {
		doc = top["skills"]
		if skills, ok := doc.(map[string]any); ok {
			var entries []otherEntry
			for _, name := range slices.Sorted(maps.Keys(skills)) {
				fields, _ := skills[name].(map[string]any)
				if fields["computedHash"] != nil {
					// The skills client's format, but not in a form that its reader took.
					_, err := ParseSkills(data)
					return nil, errors.Join(errors.New("holds hashes of the skills client that cannot be read"), err)
				}
				entries = append(entries, otherEntry{name, whyUnverifiable(fields)})
			}
			return entries, nil
		}
	}
	list, ok := doc.([]any)
	if !ok {
		return nil, errors.New("not a lock format that vet knows: it has no list of skills")
	}
	entries := make([]otherEntry, len(list))
	for i, item := range list {
		fields, _ := item.(map[string]any)
		name := firstString(fields, "name", "skill_name", "id", "skillRef", "path")
		if name == "" {
			return nil, fmt.Errorf("not a lock format that vet knows: skill %d has no name", i+1)
		}
		entries[i] = otherEntry{name, whyUnverifiable(fields)}
	}
	return entries, nil
}

func decodeOther(data []byte) (any, error) {
	text, err := lockText(data)
	if err != nil {
		return nil, err
	}
	doc, jsonErr := decodeJSON(text)
	if jsonErr == nil || bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return doc, jsonErr
	}
	if len(text) > maxTOMLBytes {
		return nil, fmt.Errorf("not JSON, and over %d KiB, too large to read as TOML", maxTOMLBytes>>10)
	}
	var top map[string]any
	if err := toml.Unmarshal(text, &top); err != nil {
		return nil, fmt.Errorf("not a lock format that vet knows: neither JSON (%w) nor TOML (%w)", jsonErr, err)
	}
	return top, nil
}

func whyUnverifiable(fields map[string]any) string {
	source, _ := fields["source"].(map[string]any)
	switch {
	case strings.HasPrefix(firstString(fields, "integrity"), "sha512-"):
		return "its hash is of the downloaded archive"
	case firstString(source, "digest") != "":
		return "its digest is of an OCI manifest"
	case firstString(fields, "integrity", "checksum", "hash", "digest", "sha256", "contentHash", "content_hash") != "":
		return "vet does not know what its hash is taken over"
	case firstString(fields, "commit", "commit_sha", "commit_hash") != "":
		return "it records only a commit"
	}
	return "it records no hash"
}

func (v *verifier) checkOther(name string, data []byte) error {
	entries, err := parseOther(data)
	if err != nil {
		return err
	}
	dir := path.Dir(name)
	v.otherLocks[dir] = name
	for _, e := range entries {
		r := v.add(name, e.name)
		// Keys are spelled like @scope/name@1.2.0 too.
		folder, _, _ := strings.Cut(path.Base(e.name), "@")
		place, _ := v.claim(dir, folder)
		r.set(Unverifiable, place)
		r.notef("the lock holds no hash that vet can check: %s", e.why)
	}
	return nil
}

// claim marks the skills below dir with a folder name as listed, and returns the first.
func (v *verifier) claim(dir, folder string) (first string, ok bool) {
	for _, place := range v.found.skills {
		if path.Base(place) != folder || !within(place, dir) {
			continue
		}
		if at, err := resolveFolder(v.fsys, place); err == nil {
			v.listed[at] = true
		}
		if !ok {
			first, ok = place, true
		}
	}
	return first, ok
}
