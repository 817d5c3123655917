package prose

import (
	"slices"
	"strconv"
	"testing"
)

func TestRecallIsBoundedAndExact(t *testing.T) {
	var c recall
	sketchesOf := func(i int) []sketch { return slices.Repeat([]sketch{{set: set{uint64(i)}}}, i%4) }
	for i := range 3 * recalledSketches {
		for _, j := range []int{i, i, i / 2} {
			key, want := fingerprint(strconv.Itoa(j)), sketchesOf(j)
			got, ok := c.get(key)
			if !ok {
				c.put(key, want)
				got, ok = c.get(key)
			}
			if !ok || !slices.EqualFunc(got, want, func(a set, b sketch) bool { return a == b.set }) {
				t.Fatalf("text %d: got %v, %v", j, got, ok)
			}
		}
	}
	if len(c.sets) > recalledSketches {
		t.Errorf("%d sketches are held", len(c.sets))
	}
}

func TestAlnumRunAgreesWithIsAlnum(t *testing.T) {
	for c := range 256 {
		for at := range 8 {
			text, want := []byte("aZ09zA5m"), at
			if text[at] = byte(c); isAlnum(byte(c)) {
				want = 8
			}
			if got := alnumRun(eightBytes(string(text))); got != want {
				t.Errorf("%q: got %d, want %d", text, got, want)
			}
		}
	}
}
