// Package fact walks a tree once and records what is in it.
package fact

type group struct {
	files  []*file
	byPath map[string]*file
	owner  map[string]*Asset
}

type file struct{ path string }

func (f *file) text() (string, bool) { return "", false }
