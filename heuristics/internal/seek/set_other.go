//go:build !amd64 || purego

package seek

func (s *Set) mask(text string) uint64 { return s.maskPlainly(text) }

func (p *pattern) find(text string, from int) int { return p.findPlainly(text, from) }
