//go:build !amd64 || purego

package seek

func (s *Set) mask(text string) uint64 { return s.maskPlainly(text) }

func (*pattern) skip(_ string, from int) int { return from }
