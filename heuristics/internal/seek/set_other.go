//go:build !amd64 || purego

package seek

// Masks is [Set.Mask] for two sets at once.
func Masks(a, b *Set, text string, at int) (inA, inB uint64) { return masksPlainly(a, b, text[at:]) }

func (p *pattern) find(text string, from int) int { return p.findPlainly(text, from) }
