package lock

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// stampKeys are what gh skill adds under metadata, before it writes the whole frontmatter anew.
func stampKeys() []string {
	return []string{"github-repo", "github-ref", "github-tree-sha", "github-path", "github-pinned", "github-owner", "github-sha", "local-path"}
}

func stampedByGH(skill []byte) bool {
	head, _, _ := frontmatter(skill)
	metadata, _ := head["metadata"].(map[string]any)
	return slices.ContainsFunc(stampKeys(), func(key string) bool { return metadata[key] != nil })
}

// sameButForStamp reports whether installed is what gh skill makes of source.
func sameButForStamp(source, installed []byte) bool {
	want, _, wantBody := frontmatter(source)
	got, text, gotBody := frontmatter(installed)
	if want == nil || !stampedByGH(installed) || wantBody != gotBody {
		return false
	}
	// A # outside every key and value starts a comment. gh writes none, and an agent would read it.
	if strings.Count(text, "#") != strings.Count(fmt.Sprint(got), "#") {
		return false
	}
	for _, head := range []map[string]any{want, got} {
		metadata, isMap := head["metadata"].(map[string]any)
		for _, key := range stampKeys() {
			// A stamp is one word. Anything longer could be instructions.
			if value, ok := metadata[key].(string); ok && len(strings.Fields(value)) <= 1 {
				delete(metadata, key)
			}
		}
		if head["metadata"] == nil || isMap && len(metadata) == 0 {
			delete(head, "metadata")
		}
	}
	return reflect.DeepEqual(want, got)
}

// frontmatter returns a nil head when there is none that can be read.
func frontmatter(skill []byte) (head map[string]any, text, body string) {
	rest, opened := strings.CutPrefix(string(toLF(skill)), "---\n")
	text, body, closed := strings.Cut(rest, "\n---\n")
	if !opened || !closed {
		return nil, "", ""
	}
	doc, _ := decodeYAML([]byte(text + "\n"))
	head, _ = doc.(map[string]any)
	return head, text, strings.TrimLeft(body, "\n")
}
