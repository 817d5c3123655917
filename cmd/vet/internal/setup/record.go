package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/vet"
)

// Append returns a policy file with one more entry in its record. It only inserts, so
// comments and layout stay as they were. The result is a valid policy in UTF-8.
func Append(policy []byte, entry vet.Suppression) ([]byte, error) {
	if _, err := vet.ParsePolicy(policy); err != nil {
		return nil, err
	}
	text, _ := heuristics.Text(policy)
	// A last line that is a comment must end for the parser.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("    ", "  ")
	if err := encoder.Encode(entry); err != nil {
		return nil, err
	}
	item := "\n    " + strings.TrimSpace(encoded.String())

	if record := root.Find("/suppressions"); record != nil {
		var last *hujson.Value
		if list, ok := record.Value.(*hujson.Array); ok && len(list.Elements) > 0 {
			last = &list.Elements[len(list.Elements)-1]
		}
		text = insert(text, record, last, item, "\n  ")
	} else if object, ok := root.Value.(*hujson.Object); ok {
		text = insert(text, &root, &object.Members[len(object.Members)-1].Value, "\n  \"suppressions\": ["+item+"\n  ]", "\n")
	} else {
		return nil, errors.New("the policy is not an object")
	}
	_, err = vet.ParsePolicy([]byte(text))
	return []byte(text), err
}

// insert adds an item at the end of a list or object, after any comment on the last one.
func insert(text string, parent, last *hujson.Value, item, beforeBracket string) string {
	bracket := parent.EndOffset - 1
	end := len(strings.TrimRight(text[:bracket], " \t\r\n"))
	if !strings.Contains(text[end:bracket], "\n") {
		item += beforeBracket
	}
	if strings.Contains(text, "\r\n") {
		item = strings.ReplaceAll(item, "\n", "\r\n")
	}
	// The parser marks a trailing comma by leaving AfterExtra set.
	if last == nil || last.AfterExtra != nil {
		return text[:end] + item + text[end:]
	}
	return text[:last.EndOffset] + "," + text[last.EndOffset:end] + item + text[end:]
}
