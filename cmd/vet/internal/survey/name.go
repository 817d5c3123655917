package survey

import (
	"cmp"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

const (
	// Names shorter than minTypo differ by one letter by chance, and those longer than maxName are not read.
	minTypo, maxName = 7, 64
	// maxNeighbours bounds the names that are compared because they share a spelling.
	maxNeighbours = 16
)

// lookAlikes finds different names, of different authors, that read the same or are one slip apart.
func (s *Survey) lookAlikes() (clusters []Cluster) {
	holders := map[string][]int{}
	for i := range s.entries {
		if name := s.entries[i].name; name != "" && len(name) <= 4*maxName {
			holders[name] = append(holders[name], i)
		}
	}
	names := slices.Sorted(maps.Keys(holders))

	// Two names that are one slip apart become the same when each loses at most one letter.
	var index []posting
	shapes := make([]string, len(names))
	for i, name := range names {
		shapes[i] = shape(name)
		index = append(index, posting{hashOf(shapes[i], ""), int32(i)})
		if n := len(shapes[i]); n >= minTypo && n <= maxName {
			for at, r := range shapes[i] {
				index = append(index, posting{hashOf(shapes[i][:at], shapes[i][at+len(string(r)):]), int32(i)})
			}
		}
	}
	slices.SortFunc(index, func(a, b posting) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.entry, b.entry)) })

	alike := map[int32][]int32{}
	for i, p := range index {
		for _, q := range index[i+1 : min(i+maxNeighbours, len(index))] {
			if q.hash != p.hash {
				break
			}
			a, b := names[p.entry], names[q.entry]
			if a != b && looksAlike(a, b, shapes[p.entry], shapes[q.entry]) && s.countAuthors([]int{holders[a][0], holders[b][0]}) > 1 {
				alike[p.entry] = append(alike[p.entry], q.entry)
			}
		}
	}
	taken := map[int32]bool{}
	for _, first := range slices.Sorted(maps.Keys(alike)) {
		if taken[first] {
			continue
		}
		c := Cluster{Kind: LookAlike}
		var titles []string
		for _, n := range append([]int32{first}, distinct(alike[first])...) {
			taken[n], titles = true, append(titles, names[n])
			for _, i := range holders[names[n]] {
				c.Members = append(c.Members, s.member(i, oddLetters(names[n])))
			}
		}
		c.Title = strings.Join(titles, " ~ ")
		clusters = append(clusters, c)
	}
	return clusters
}

func hashOf(head, tail string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(head))
	h.Write([]byte(tail))
	return h.Sum32()
}

// shape is the same for names that differ only in case, accents, punctuation and letters
// that are drawn alike.
func shape(name string) string {
	skeleton := strings.ToLower(confusables.Skeleton(strings.ToLower(norm.NFKC.String(name))))
	return strings.NewReplacer("rn", "m", "vv", "w").Replace(strings.Map(func(r rune) rune {
		switch {
		case r == 'i':
			return 'l' // A capital I.
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return r
		}
		return -1
	}, skeleton))
}

func looksAlike(a, b, shapeA, shapeB string) bool {
	// Numbered versions and plurals are ordinary.
	plain := func(name string) string {
		return strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "s")
	}
	if shapeA == shapeB {
		return shapeA != ""
	}
	return plain(a) != plain(b) && oneSlipApart([]rune(shapeA), []rune(shapeB)) && !differInNumber(a, b)
}

func differInNumber(a, b string) bool {
	letters := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) {
				return -1
			}
			return r
		}, name)
	}
	return letters(a) == letters(b)
}

// oneSlipApart allows one letter added, changed, or swapped with the next.
func oneSlipApart(a, b []rune) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) < minTypo-1 {
		return false
	}
	for len(a) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(b) == 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// oddLetters points out the letters of another alphabet in a Latin name, which the eye cannot.
func oddLetters(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }) {
		return ""
	}
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.In(r, unicode.Cyrillic, unicode.Greek) }) {
		return "mixes alphabets: " + strconv.QuoteToASCII(name)
	}
	return ""
}
