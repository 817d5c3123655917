package lock

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"gopkg.in/yaml.v3"
)

// maxYAMLNodes bounds a document once its aliases are expanded.
const maxYAMLNodes = 1_000_000

// decodeYAML returns maps, slices, strings and nil. Every other scalar stays as it was written, so
// that a hash of only digits does not become a number. The library's own decoding into maps takes
// quadratic time.
func decodeYAML(data []byte) (any, error) {
	text, err := lockText(data)
	if err != nil {
		return nil, err
	}
	dec := yaml.NewDecoder(bytes.NewReader(text))
	var root, next yaml.Node
	if err := dec.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, err
	}
	if err := dec.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, errors.New("more than one YAML document")
	}
	budget := maxYAMLNodes
	return plain(root.Content[0], 0, &budget)
}

func plain(n *yaml.Node, depth int, budget *int) (any, error) {
	if *budget--; *budget < 0 || depth > maxDepth {
		return nil, fmt.Errorf("line %d: too deep or too large once aliases are expanded", n.Line)
	}
	if n.Kind == yaml.AliasNode {
		return plain(n.Alias, depth+1, budget)
	}
	if n.Kind == yaml.ScalarNode {
		if n.Tag == "!!null" {
			return nil, nil
		}
		return n.Value, nil
	}
	items := make([]any, len(n.Content))
	for i, child := range n.Content {
		var err error
		if items[i], err = plain(child, depth+1, budget); err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.SequenceNode {
		return items, nil
	}
	fields := make(map[string]any, len(items)/2)
	for i := 0; i+1 < len(items); i += 2 {
		key, ok := items[i].(string)
		if !ok || n.Content[i].Tag == "!!merge" {
			return nil, fmt.Errorf("line %d: a key is not a plain string", n.Content[i].Line)
		}
		if _, again := fields[key]; again {
			return nil, fmt.Errorf("line %d: key %q is repeated", n.Content[i].Line, key)
		}
		fields[key] = items[i+1]
	}
	return fields, nil
}
