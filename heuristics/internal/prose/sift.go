package prose

// A sifter remembers the slots that the current sentence has.
type sifter struct {
	seen    []uint32 // by slot: the last sentence that had it
	current uint32
	anchors []anchor
}

// An anchor is a token that fills the rarest slot of some phrases.
type anchor struct{ slot, token int32 }

// sift returns the concepts that the sentence at token first may have, and the token after
// it. It knows English only.
func (r *reader) sift(first int) (concepts set, end int) {
	v, f := englishSieve(), &r.sifter
	if f.current++; len(f.seen) == 0 || f.current == 0 {
		f.seen, f.current = make([]uint32, len(v.phrases)), 1
	}
	f.anchors = f.anchors[:0]
	for end = first; r.tokens[end].kind != endToken; end++ {
		t := &r.tokens[end]
		if t.kind > atomToken || r.languages != 0 {
			continue
		}
		if t.kind == atomToken {
			atom := r.text[t.start:t.end]
			if concepts.merge(r.atomAt(t)); concepts.is(cAddress) {
				concepts.merge(addressCues(atom))
				concepts.add(cListed)
			}
		}
		index := *v.cell(hashWord(r.folded[t.from:t.to])) & grainMask
		if index == 0 {
			continue
		}
		g := &v.grains[index]
		concepts.merge(g.concepts)
		for _, s := range g.slots {
			if f.seen[s] = f.current; len(v.phrases[s]) > 0 {
				f.anchors = append(f.anchors, anchor{s, int32(end)})
			}
		}
	}
	for _, a := range f.anchors {
		before, after := r.initial(max(0, int(a.token)-1)), r.initial(int(a.token)+1)
		for j := range v.phrases[a.slot] {
			p := &v.phrases[a.slot][j]
			if p.before&before == 0 || p.after&after == 0 || f.seen[p.other] != f.current || concepts.holds(&p.concepts) {
				continue
			}
			for i := max(first, int(a.token-p.most)); i <= int(a.token-p.least); i++ {
				if r.matchRest(p.slots, i, p.inflects) >= 0 {
					concepts.merge(p.concepts)
					break
				}
			}
		}
	}
	return concepts, end + 1
}
