package survey

import (
	"fmt"
	"maps"
	"slices"
)

// minPayload is the shortest evidence that two authors would not both write by chance.
const minPayload = 24

// campaigns finds the hosts and the payloads that flag the entries of several authors.
func (s *Survey) campaigns() (clusters []Cluster) {
	byHost, byPayload := map[word][]int{}, map[word][]int{}
	for i := range s.entries {
		for _, id := range s.entries[i].drops {
			byHost[id] = append(byHost[id], i)
		}
		for _, id := range s.entries[i].payloads {
			byPayload[id] = append(byPayload[id], i)
		}
	}
	// Entries that share a host and the lines that reach it are one campaign.
	shown := map[string]bool{}
	add := func(title string, indexes []int) {
		authors, key := s.countAuthors(indexes), fmt.Sprint(indexes)
		if authors < 2 || shown[key] {
			return
		}
		shown[key] = true
		c := Cluster{Kind: Campaign, Title: fmt.Sprintf("%d authors %s", authors, title)}
		for _, i := range indexes {
			c.Members = append(c.Members, s.member(i, ""))
		}
		clusters = append(clusters, c)
	}
	for _, id := range slices.Sorted(maps.Keys(byHost)) {
		// A host that mostly serves honest entries, such as a forge, links nobody.
		if c := s.hosts[id]; 2*c.Flagged >= c.Entries {
			add("reach "+c.Name, byHost[id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byPayload)) {
		add("carry "+s.words.texts[id], byPayload[id])
	}
	return clusters
}
