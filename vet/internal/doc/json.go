package doc

import (
	"strings"

	"github.com/tailscale/hujson"
)

// JSON reads a JSON document, which may hold comments and trailing commas.
func JSON(text string) (*Node, error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	if err := checkNesting(text); err != nil {
		return nil, err
	}
	// The parser wants a line comment to end in a newline, even the last.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		e := libraryError(err, "hujson: ")
		e.Line = min(e.Line, strings.Count(strings.TrimRight(text, "\n"), "\n")+1)
		return nil, e
	}
	r := jsonReader{lines: lineCounter{text: text}}
	return r.node(&value)
}

type jsonReader struct {
	budget
	lines lineCounter
}

func (r *jsonReader) node(v *hujson.Value) (*Node, error) {
	n := &Node{Line: r.lines.at(v.StartOffset)}
	if err := r.spend(n.Line, 0); err != nil {
		return nil, err
	}
	switch value := v.Value.(type) {
	case *hujson.Object:
		n.Kind = Map
		for i := range value.Members {
			child, err := r.node(&value.Members[i].Value)
			if err != nil {
				return nil, err
			}
			if name, ok := value.Members[i].Name.Value.(hujson.Literal); ok {
				child.Key = name.String()
			}
			n.Children = append(n.Children, child)
		}
	case *hujson.Array:
		n.Kind = List
		for i := range value.Elements {
			child, err := r.node(&value.Elements[i])
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		}
	case hujson.Literal:
		switch value.Kind() {
		case '"':
			n.Kind, n.Text = String, value.String()
		case 't', 'f':
			n.Kind, n.Text = Bool, string(value)
		case '0':
			n.Kind, n.Text = Number, string(value)
		}
	}
	return n, nil
}

// checkNesting runs before the parser, which recurses without a limit.
func checkNesting(text string) error {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			end := "\n"
			if strings.HasPrefix(text[i:], "/*") {
				end = "*/"
			}
			n := strings.Index(text[min(i+2, len(text)):], end)
			if n < 0 {
				return nil
			}
			i += 1 + n + len(end)
		case '[', '{':
			if depth++; depth > MaxDepth {
				return tooDeep(strings.Count(text[:i], "\n") + 1)
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}
