package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// A copy holds at least minShared percent of its original, and at least half of it is the original.
	minShared = 75
	// minSample is the fewest hashes that an estimate may rest on.
	minSample = 8
	// probes is how many of its hashes lead to an entry, and perProbe how many entries one
	// hash may lead to. Together they keep the search linear.
	probes, perProbe = 12, 16
)

// A posting says that an entry has a hash. Sorted, they are an index.
type posting struct {
	hash  uint32
	entry int32
}

// nearCopies finds the entries that have the instructions of another and can do more.
func (s *Survey) nearCopies() (clusters []Cluster) {
	// Only the first of identical entries can be an original, and the most innocent come first.
	var index []posting
	seen := map[string]bool{}
	for i := range s.entries {
		if e := &s.entries[i]; !seen[e.digest] {
			seen[e.digest] = true
			for _, hash := range e.sketch[:min(len(e.sketch), probes)] {
				index = append(index, posting{hash, int32(i)})
			}
		}
	}
	slices.SortFunc(index, func(a, b posting) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return s.compareInnocence(int(a.entry), int(b.entry))
	})

	at := map[int]int{}
	for i := range s.entries {
		original, shared := s.originalOf(i, index)
		if original < 0 {
			continue
		}
		if _, ok := at[original]; !ok {
			at[original] = len(clusters)
			clusters = append(clusters, Cluster{
				Kind: NearCopy, Title: s.entries[original].name + ", with something added", Members: []Member{s.member(original, "the plainest")},
			})
		}
		c := &clusters[at[original]]
		c.Members = append(c.Members, s.member(i, fmt.Sprintf("has about %d%% of it, and adds %s", shared, s.added(original, i))))
	}
	return clusters
}

func (s *Survey) compareInnocence(i, j int) int {
	a, b := &s.entries[i], &s.entries[j]
	return cmp.Or(cmp.Compare(a.rank, b.rank), len(a.powers)-len(b.powers), i-j)
}

// originalOf returns -1 if entry i is no copy, or adds nothing.
func (s *Survey) originalOf(i int, index []posting) (original, shared int) {
	e, original := &s.entries[i], -1
	if len(e.powers) == 0 {
		return original, 0
	}
	var candidates []int32
	for _, hash := range e.sketch {
		start, _ := slices.BinarySearchFunc(index, hash, func(p posting, hash uint32) int { return cmp.Compare(p.hash, hash) })
		for _, p := range index[start:min(start+perProbe, len(index))] {
			if p.hash == hash {
				candidates = append(candidates, p.entry)
			}
		}
	}
	for _, j := range distinct(candidates) {
		other := &s.entries[j]
		// An author's own variants differ in small ways all the time.
		grew := other.author != e.author && len(other.powers) < len(e.powers) && isSubset(other.powers, e.powers)
		if other.rank > e.rank || other.rank == e.rank && !grew {
			continue
		}
		if part := overlap(other.sketch, e.sketch); part >= minShared && (part > shared || part == shared && s.compareInnocence(int(j), original) < 0) {
			original, shared = int(j), part
		}
	}
	return original, shared
}

// overlap estimates what percentage of the original's text is in the copy. Below the
// smaller of their largest hashes, both sketches are complete samples.
func overlap(original, copied []uint32) int {
	limit := min(original[len(original)-1], copied[len(copied)-1])
	var inOriginal, inCopy, inBoth int
	for _, hash := range original {
		if hash <= limit {
			inOriginal++
			if _, found := slices.BinarySearch(copied, hash); found {
				inBoth++
			}
		}
	}
	for _, hash := range copied {
		if hash <= limit {
			inCopy++
		}
	}
	if inOriginal < minSample || 2*inBoth < inCopy {
		return 0
	}
	return 100 * inBoth / inOriginal
}

func isSubset(part, whole []word) bool {
	return !slices.ContainsFunc(part, func(id word) bool {
		_, found := slices.BinarySearch(whole, id)
		return !found
	})
}

func (s *Survey) added(original, copied int) string {
	const most = 4
	var list []string
	for _, id := range s.entries[copied].powers {
		if !slices.Contains(s.entries[original].powers, id) {
			list = append(list, s.words.texts[id])
		}
	}
	if len(list) == 0 {
		return "a worse verdict"
	}
	if slices.Sort(list); len(list) > most {
		list = append(list[:most], fmt.Sprintf("%d more", len(list)-most))
	}
	return strings.Join(list, ", ")
}
