package slab

import "testing"

func TestHandsOutDistinctZeros(t *testing.T) {
	var s Of[int]
	for round := range 2 {
		var all []*int
		for n := 0; len(all) < 4*size*maxKept; n = (n + 1) % (2 * spare) {
			made := s.Make(n)
			if len(made) != n || cap(made) != n {
				t.Fatalf("Make(%d) has length %d and capacity %d", n, len(made), cap(made))
			}
			for i := range made {
				all = append(all, &made[i])
			}
			all = append(all, s.New())
		}
		for i, p := range all {
			if *p != 0 {
				t.Fatalf("round %d: number %d was handed out twice, or not cleared", round, i)
			}
			*p = 1
		}
		if s.Reset(); len(s.kept) != maxKept {
			t.Fatalf("%d slabs are kept, want %d", len(s.kept), maxKept)
		}
	}
}
