package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A document is JSON with comments, and the layout that it uses.
type document struct {
	root            hujson.Value
	newline, indent string
}

func parseConfig(config []byte) (*document, error) {
	// The parser recurses without a limit of its own.
	const mostContainers = 100_000
	if bytes.Count(config, []byte("["))+bytes.Count(config, []byte("{")) > mostContainers {
		return nil, errors.New("it is too large for a configuration")
	}
	root, err := hujson.Parse(config)
	if err != nil {
		return nil, fmt.Errorf("it is not JSON, with or without comments: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	d := &document{root: root, newline: "\n", indent: "  "}
	if bytes.Contains(config, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(top.Members) > 0 {
		space := top.Members[0].Name.BeforeExtra
		if indent := space[bytes.LastIndexByte(space, '\n')+1:]; len(indent) > 0 && len(bytes.TrimSpace(indent)) == 0 {
			d.indent = string(indent)
		}
	}
	return d, nil
}

func text(v *hujson.Value) string {
	if v != nil {
		if literal, ok := v.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			return literal.String()
		}
	}
	return ""
}

// member returns the value of a key, or nil. Of a repeated key, clients read the last.
func member(v *hujson.Value, key string) (found *hujson.Value) {
	if v != nil {
		if object, ok := v.Value.(*hujson.Object); ok {
			for i := range object.Members {
				if text(&object.Members[i].Name) == key {
					found = &object.Members[i].Value
				}
			}
		}
	}
	return found
}

// child returns the container under key, which it adds as empty if there is none.
func (d *document) child(parent *hujson.Value, depth int, key, empty string) (*hujson.Value, error) {
	if member(parent, key) == nil {
		if err := d.add(parent, depth, key, json.RawMessage(empty)); err != nil {
			return nil, err
		}
	}
	v := member(parent, key)
	if byte(v.Value.Kind()) != empty[0] {
		return nil, fmt.Errorf("%q should have the form %s", key, empty)
	}
	return v, nil
}

// add appends a member or an item to a container that is nested depth deep.
func (d *document) add(container *hujson.Value, depth int, key string, content any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth+1), d.indent)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	v, err := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(encoded.Bytes()), []byte("\n"), []byte(d.newline)))
	if err != nil {
		return err
	}
	lead, closing := hujson.Extra(d.newline+strings.Repeat(d.indent, depth+1)), hujson.Extra(d.newline+strings.Repeat(d.indent, depth))
	switch c := container.Value.(type) {
	case *hujson.Object:
		if len(c.Members)+len(c.AfterExtra) == 0 {
			c.AfterExtra = closing
		}
		v.BeforeExtra = hujson.Extra(" ")
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: lead, Value: hujson.String(key)}, Value: v})
	case *hujson.Array:
		if len(c.Elements)+len(c.AfterExtra) == 0 {
			c.AfterExtra = closing
		}
		v.BeforeExtra = lead
		c.Elements = append(c.Elements, v)
	}
	return nil
}

// comments returns the space before something that is removed, if it holds the user's words.
func comments(space hujson.Extra) hujson.Extra {
	if len(bytes.TrimSpace(space)) == 0 {
		return nil
	}
	return space
}

func removeItems(v *hujson.Value, remove func(*hujson.Value) bool) bool {
	if v == nil {
		return false
	}
	list, ok := v.Value.(*hujson.Array)
	if !ok {
		return false
	}
	n := len(list.Elements)
	list.Elements = slices.DeleteFunc(list.Elements, func(item hujson.Value) bool {
		if !remove(&item) {
			return false
		}
		list.AfterExtra = slices.Concat(comments(item.BeforeExtra), list.AfterExtra)
		return true
	})
	if last := len(list.Elements) - 1; last >= 0 && last+1 < n {
		list.AfterExtra, list.Elements[last].AfterExtra = slices.Concat(list.Elements[last].AfterExtra, list.AfterExtra), nil
	}
	return len(list.Elements) < n
}

func removeMember(v *hujson.Value, key string) {
	object, ok := v.Value.(*hujson.Object)
	if !ok {
		return
	}
	target := member(v, key)
	for i := range object.Members {
		if m := &object.Members[i]; &m.Value == target {
			object.AfterExtra = slices.Concat(comments(m.Name.BeforeExtra), object.AfterExtra)
			object.Members = slices.Delete(object.Members, i, i+1)
			break
		}
	}
	// Space after the last value would be written with a comma, which strict JSON forbids.
	if last := len(object.Members) - 1; last >= 0 {
		object.AfterExtra, object.Members[last].Value.AfterExtra = slices.Concat(object.Members[last].Value.AfterExtra, object.AfterExtra), nil
	} else {
		object.AfterExtra = comments(object.AfterExtra)
	}
}

func isEmpty(v *hujson.Value) bool {
	switch c := v.Value.(type) {
	case *hujson.Object:
		return len(c.Members)+len(comments(c.AfterExtra)) == 0
	case *hujson.Array:
		return len(c.Elements)+len(comments(c.AfterExtra)) == 0
	}
	return false
}

func prune(parent *hujson.Value, key string) {
	if v := member(parent, key); v != nil && isEmpty(v) {
		removeMember(parent, key)
	}
}
