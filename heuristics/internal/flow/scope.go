package flow

// A scope holds the variables of a program or function. Most have few, and need no map.
type scope struct {
	few    []variable
	room   [6]variable
	more   map[string]*value
	parent *scope
	// starred are the modules whose every name was imported.
	starred []*value
}

type variable struct {
	name  string
	value *value
}

func newScope(parent *scope) *scope {
	s := &scope{parent: parent}
	s.few = s.room[:0]
	return s
}

// own returns a variable of this very scope, or nil.
func (s *scope) own(name string) *value {
	for i := range s.few {
		if s.few[i].name == name {
			return s.few[i].value
		}
	}
	if s.more == nil {
		return nil
	}
	return s.more[name]
}

func (s *scope) set(name string, v *value) {
	for i := range s.few {
		if s.few[i].name == name {
			s.few[i].value = v
			return
		}
	}
	switch {
	case len(s.few) < len(s.room):
		s.few = append(s.few, variable{name, v})
	case s.more == nil:
		s.more = map[string]*value{name: v}
	default:
		s.more[name] = v
	}
}

// find returns the nearest variable of a name, with the scope that has it.
func (s *scope) find(name string) (*value, *scope) {
	for ; s != nil; s = s.parent {
		if v := s.own(name); v != nil {
			return v, s
		}
	}
	return nil, nil
}
