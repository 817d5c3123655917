package lock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const formatVersion = "1"

// Parse reads a vet.lock. It refuses an unknown version, an unknown or repeated key, and any path
// that could leave the lock's folder, so what it returns can be written back with nothing lost.
func Parse(data []byte) (*Lock, error) {
	text, err := lockText(data)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(text) {
		return nil, errors.New("not valid UTF-8")
	}
	// The version comes first: a later format would otherwise be reported as a stray key.
	var head struct {
		Version any `json:"version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, jsonError(text, err)
	}
	if err := checkVersion("version", head.Version, formatVersion); err != nil {
		return nil, err
	}
	if err := checkKeys(text); err != nil {
		return nil, err
	}
	var doc struct {
		Version any     `json:"version"`
		Entries []Entry `json:"entries"`
	}
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&doc); err != nil {
		if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return nil, fmt.Errorf("unknown key %s: remove it, or use the release of vet that wrote it", key)
		}
		return nil, jsonError(text, err)
	}
	if doc.Entries == nil {
		return nil, errors.New(`"entries" is missing`)
	}
	l := &Lock{Entries: sortedEntries(doc.Entries)}
	if err := validate(l.Entries); err != nil {
		return nil, err
	}
	return l, nil
}

// checkKeys refuses what encoding/json lets through although a reviewer would read it differently:
// a repeated key, and a key that matches a field only when case is ignored.
func checkKeys(text []byte) error {
	type level struct {
		keys    map[string]bool // nil in an array
		inValue bool
	}
	var stack []level
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	for {
		tok, err := dec.Token()
		if err != nil {
			return jsonError(text, err)
		}
		if n := len(stack) - 1; n >= 0 && stack[n].keys != nil {
			top := &stack[n]
			if key, ok := tok.(string); ok && !top.inValue {
				if top.keys[key] {
					return fmt.Errorf("line %d: key %q is repeated", lineAt(text, dec.InputOffset()), key)
				}
				if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
					return fmt.Errorf("line %d: unknown key %q", lineAt(text, dec.InputOffset()), key)
				}
				top.keys[key] = true
			}
			top.inValue = !top.inValue
		}
		switch tok {
		case json.Delim('{'):
			stack = append(stack, level{keys: map[string]bool{}})
		case json.Delim('['):
			stack = append(stack, level{})
		case json.Delim('}'), json.Delim(']'):
			stack = stack[:len(stack)-1]
		}
		if len(stack) == 0 {
			return nil
		}
	}
}

// Marshal returns the lock as sorted JSON with one line for each file and each capability, so that
// a diff shows just what changed. It refuses any lock that [Parse] would refuse.
func (l *Lock) Marshal() ([]byte, error) {
	entries := sortedEntries(l.Entries)
	if err := validate(entries); err != nil {
		return nil, err
	}
	blocks := make([]string, len(entries))
	for i, e := range entries {
		lines := make([]string, len(e.Files))
		for j, f := range e.Files {
			line, err := encode(f, "", "")
			if err != nil {
				return nil, err
			}
			lines[j] = line
		}
		e.Files = nil
		head, err := encode(e, "    ", "  ")
		if err != nil {
			return nil, err
		}
		blocks[i] = strings.TrimSuffix(head, "\n    }") + ",\n      \"files\": " + array(lines, "      ") + "\n    }"
	}
	text := escapeHidden("{\n  \"version\": " + formatVersion + ",\n  \"entries\": " + array(blocks, "  ") + "\n}\n")
	if len(text) > maxLockBytes {
		return nil, fmt.Errorf("the lock would be larger than %d MiB", maxLockBytes>>20)
	}
	return text, nil
}

func encode(v any, prefix, indent string) (string, error) {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(prefix, indent)
	err := enc.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}

func array(items []string, indent string) string {
	if len(items) == 0 {
		return "[]"
	}
	return "[\n  " + indent + strings.Join(items, ",\n  "+indent) + "\n" + indent + "]"
}

// escapeHidden spells out the characters that a review would not show, such as those that reverse
// the direction of text. In JSON they occur only inside strings.
func escapeHidden(text string) []byte {
	out := make([]byte, 0, len(text))
	for _, r := range text {
		if r == '\n' || unicode.IsPrint(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
