// Package slab hands out many small things that all die together, from memory that is
// then used again. That spares the collector, and the memory is still in the cache.
package slab

const (
	size = 512
	// maxKept bounds the memory that waits for its next use. Beyond it things come spare at
	// a time, so that few dead ones are kept alive by a neighbour.
	maxKept = 64
	spare   = 8
)

// Of is a supply of T. The zero value is ready to use.
type Of[T any] struct {
	kept [][]T
	used int // how many of kept have been opened
	free []T
}

// New returns a zero T.
func (s *Of[T]) New() *T {
	if len(s.free) == 0 {
		s.open()
	}
	t := &s.free[0]
	s.free = s.free[1:]
	return t
}

// Brief is New for a thing that will likely die early. It keeps no neighbour alive once the
// memory that is kept has run out.
func (s *Of[T]) Brief() *T {
	if len(s.free) == 0 && s.used == maxKept {
		return new(T)
	}
	return s.New()
}

// Make returns n zero Ts, with no room for more.
func (s *Of[T]) Make(n int) []T {
	if n > spare {
		return make([]T, n)
	}
	if len(s.free) < n {
		s.open()
	}
	ts := s.free[:n:n]
	s.free = s.free[n:]
	return ts
}

func (s *Of[T]) open() {
	if s.used == maxKept {
		s.free = make([]T, spare)
		return
	}
	if s.used == len(s.kept) {
		s.kept = append(s.kept, make([]T, size))
	}
	s.free = s.kept[s.used]
	s.used++
}

// Reset takes everything back. Nothing that was handed out may be used afterwards.
func (s *Of[T]) Reset() {
	for i, ts := range s.kept[:s.used] {
		if i == s.used-1 && s.used < maxKept {
			ts = ts[:size-len(s.free)]
		}
		clear(ts)
	}
	s.used, s.free = 0, nil
}
