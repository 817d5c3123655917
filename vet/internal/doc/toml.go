package doc

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// TOML reads a TOML document.
func TOML(text string) (*Node, error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	r := tomlReader{lines: lineCounter{text: text}, members: map[member]*Node{}}
	root := &Node{Kind: Map, Line: 1}
	table := root
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		var err error
		if e := parser.Expression(); e.Kind == unstable.KeyValue {
			err = r.assign(table, e, 0)
		} else {
			table, err = r.header(root, e)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := parser.Error(); err != nil {
		e := &Error{Reason: err.Error()}
		if cause, ok := errors.AsType[*unstable.ParserError](err); ok && len(cause.Highlight) > 0 {
			e.Line = r.lines.at(cap(parser.Data()) - cap(cause.Highlight))
		}
		return nil, e
	}
	return root, nil
}

type tomlReader struct {
	budget
	lines lineCounter
	// members finds a table again in constant time.
	members map[member]*Node
}

type member struct {
	parent *Node
	key    string
}

// header returns the table that a [table] or [[table]] line opens.
func (r *tomlReader) header(root *Node, e *unstable.Node) (*Node, error) {
	parent, key, line, err := r.descend(root, e, 0)
	if err != nil {
		return nil, err
	}
	if e.Kind != unstable.ArrayTable {
		return r.child(parent, key, Map, line), nil
	}
	list, table := r.child(parent, key, List, line), &Node{Kind: Map, Line: line}
	list.Children = append(list.Children, table)
	return table, nil
}

// descend follows all but the last part of a dotted key.
func (r *tomlReader) descend(n *Node, e *unstable.Node, depth int) (parent *Node, key string, line int, err error) {
	for parts := e.Key(); parts.Next(); depth++ {
		key, line = string(parts.Node().Data), r.lines.at(int(parts.Node().Raw.Offset))
		if err = r.spend(line, depth); err != nil || parts.IsLast() {
			break
		}
		if n = r.child(n, key, Map, line); n.Kind == List && len(n.Children) > 0 {
			n = n.Children[len(n.Children)-1]
		}
	}
	return n, key, line, err
}

func (r *tomlReader) child(parent *Node, key string, kind Kind, line int) *Node {
	n := r.members[member{parent, key}]
	if n == nil {
		n = &Node{Kind: kind, Key: key, Line: line}
		r.members[member{parent, key}] = n
		parent.Children = append(parent.Children, n)
	}
	return n
}

func (r *tomlReader) assign(table *Node, e *unstable.Node, depth int) error {
	parent, key, _, err := r.descend(table, e, depth)
	if err != nil {
		return err
	}
	n, err := r.value(e.Value(), depth+1)
	if err != nil {
		return err
	}
	n.Key = key
	parent.Children = append(parent.Children, n)
	return nil
}

func (r *tomlReader) value(v *unstable.Node, depth int) (*Node, error) {
	n := &Node{Kind: String, Line: r.lines.at(int(v.Raw.Offset)), Text: string(v.Data)}
	if err := r.spend(n.Line, depth); err != nil {
		return nil, err
	}
	switch v.Kind {
	case unstable.Bool:
		n.Kind = Bool
	case unstable.Integer, unstable.Float:
		n.Kind = Number
	case unstable.Array:
		n.Kind, n.Text = List, ""
		for items := v.Children(); items.Next(); {
			item, err := r.value(items.Node(), depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, item)
		}
	case unstable.InlineTable:
		n.Kind, n.Text = Map, ""
		for pairs := v.Children(); pairs.Next(); {
			if err := r.assign(n, pairs.Node(), depth); err != nil {
				return nil, err
			}
		}
	default:
		// A newline right after the opening quotes is not part of the string.
		raw := r.lines.text[v.Raw.Offset:][:v.Raw.Length]
		if len(raw) > 3 && strings.ContainsAny(raw[3:4], "\r\n") {
			n.Line++
		}
	}
	return n, nil
}
