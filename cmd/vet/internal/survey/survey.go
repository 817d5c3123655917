// Package survey finds what only many results together show: totals, campaigns,
// near-copies, look-alike names, and what changed since an earlier run.
//
// A [Survey] keeps an index of the results, and no report. It changes no verdict.
package survey

import (
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/corpus"
	"github.com/skillvet/skillvet/vet"
)

// A Survey collects results. The zero value is empty.
type Survey struct {
	entries []entry
	words   dictionary
	scores  [10]int
	// rules and hosts count entries by the id of a word.
	rules, hosts map[word]*Count
}

// An entry is what is kept of one result.
type entry struct {
	source, name string
	// site is the address that the entry came from, and place its path there or on this machine.
	site   word
	place  string
	author word
	rank   int8 // of the verdict
	score  int8
	digest string
	sketch []uint32
	// powers are the capabilities and findings that matter in a copy, sorted.
	powers []word
	// drops are the hosts, and payloads the evidence, of the findings that decided a verdict.
	drops, payloads []word
}

// A word is the id of a string that many entries share. Zero is the empty string.
type word uint32

type dictionary struct {
	ids   map[string]word
	texts []string
}

func (d *dictionary) id(text string) word {
	if d.ids == nil {
		d.ids, d.texts = map[string]word{"": 0}, []string{""}
	}
	id, ok := d.ids[text]
	if !ok {
		id = word(len(d.texts))
		d.ids[text], d.texts = id, append(d.texts, text)
	}
	return id
}

// A Summary is the outcome of a survey.
type Summary struct {
	// Scores counts the entries that scored 0 to 9, 10 to 19, and so on up to 90 to 100.
	Scores [10]int `json:"scores"`
	// Rules and Hosts put those with the most flagged entries first. Info findings do not count.
	Rules    []Count   `json:"rules"`
	Hosts    []Count   `json:"hosts"`
	Clusters []Cluster `json:"clusters"`
}

// A Count says how many entries have something, and how many it makes Suspicious or Malicious.
type Count struct {
	Name    string `json:"name"`
	Entries int    `json:"entries"`
	Flagged int    `json:"flagged"`
}

// The kinds of cluster.
const (
	Campaign  = "campaign"
	NearCopy  = "near-copy"
	LookAlike = "look-alike"
)

// A Cluster is entries that belong together.
type Cluster struct {
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// Members of a near-copy start with the presumed original.
	Members []Member `json:"members"`
}

// A Member is an entry of a cluster.
type Member struct {
	// Index counts the results in the order in which they were added.
	Index  int    `json:"index"`
	Source string `json:"-"`
	Note   string `json:"note,omitempty"`
}

// Add takes the next result.
func (s *Survey) Add(r corpus.Result) {
	e := entry{source: r.Source, name: Name(r), place: cmp.Or(r.Name, r.Source), site: s.words.id(""), rank: -1}
	if report := r.Report; report != nil {
		e.rank, e.score, e.digest = int8(rank(report.Verdict)), int8(report.Score), report.Digest
		e.site, e.place = s.words.id(report.Origin.URL), cmp.Or(report.Origin.Path, e.place)
		s.scores[min(max(report.Score/10, 0), 9)]++
		for i := 0; i+4 <= len(r.Sketch); i += 4 {
			e.sketch = append(slices.Grow(e.sketch, (len(r.Sketch)-i)/4), binary.BigEndian.Uint32(r.Sketch[i:]))
		}
		s.addReport(&e, report)
	}
	s.entries = append(s.entries, e)
}

// Name is what a person would call an entry.
func Name(r corpus.Result) string {
	if r.Name != "" && !strings.Contains(r.Name, "/") && r.Name != "." {
		return r.Name
	}
	if r.Report != nil && len(r.Report.Assets) > 0 {
		if first := r.Report.Assets[0]; first.Path == "." || len(r.Report.Assets) == 1 {
			return first.Name
		}
	}
	return path.Base(strings.ReplaceAll(cmp.Or(r.Name, r.Source), `\`, "/"))
}

// Hosts lists the hosts that an entry can reach.
func Hosts(r *vet.Report) []string {
	var hosts []string
	for _, a := range r.Assets {
		for _, c := range a.Capabilities {
			if c.Kind == "network" {
				hosts = append(hosts, c.Value)
			}
		}
	}
	return distinct(hosts)
}

func (s *Survey) addReport(e *entry, r *vet.Report) {
	hosts, rules := Hosts(r), map[word]bool{}
	for _, f := range r.Findings {
		decides := rank(f.Verdict) > 0
		if id := s.words.id(f.Rule); f.Severity != vet.Info || decides {
			rules[id] = rules[id] || decides
		}
		if !decides {
			continue
		}
		e.powers = append(e.powers, s.words.id("finding "+f.Rule))
		if evidence := strings.Join(strings.Fields(f.Evidence), " "); len(evidence) >= minPayload {
			e.payloads = append(e.payloads, s.words.id(evidence))
		}
		for _, host := range hosts {
			if mentions(f.Message, host) || mentions(f.Evidence, host) ||
				slices.ContainsFunc(f.Chain, func(step vet.Step) bool { return mentions(step.Text, host) }) {
				e.drops = append(e.drops, s.words.id(host))
			}
		}
	}
	for _, a := range r.Assets {
		for _, c := range a.Capabilities {
			if c.Reach != vet.Mentioned && (c.Kind == "network" || c.Kind == "secret" || c.Kind == "auto_run") {
				e.powers = append(e.powers, s.words.id(c.Kind+" "+c.Value))
			}
		}
	}
	e.powers, e.drops, e.payloads = distinct(e.powers), distinct(e.drops), distinct(e.payloads)

	for id, flagged := range rules {
		s.count(&s.rules, id, flagged)
	}
	for _, host := range hosts {
		id := s.words.id(host)
		s.count(&s.hosts, id, slices.Contains(e.drops, id))
	}
}

func (s *Survey) count(counts *map[word]*Count, id word, flagged bool) {
	if *counts == nil {
		*counts = map[word]*Count{}
	}
	c := (*counts)[id]
	if c == nil {
		c = &Count{Name: s.words.texts[id]}
		(*counts)[id] = c
	}
	if c.Entries++; flagged {
		c.Flagged++
	}
}

// Summary sums up the results so far. The same results give the same summary.
func (s *Survey) Summary() *Summary {
	s.findAuthors()
	return &Summary{
		Scores: s.scores, Rules: top(s.rules), Hosts: top(s.hosts),
		Clusters: slices.Concat(s.worstFirst(s.campaigns()), s.worstFirst(s.nearCopies()), s.worstFirst(s.lookAlikes())),
	}
}

func top(counts map[word]*Count) []Count {
	const most = 100
	list := make([]Count, 0, len(counts))
	for _, c := range counts {
		list = append(list, *c)
	}
	slices.SortFunc(list, func(a, b Count) int {
		return cmp.Or(b.Flagged-a.Flagged, b.Entries-a.Entries, strings.Compare(a.Name, b.Name))
	})
	return list[:min(len(list), most)]
}

func (s *Survey) worstFirst(clusters []Cluster) []Cluster {
	worst := make(map[*Member]int8, len(clusters))
	for _, c := range clusters {
		for _, m := range c.Members {
			worst[&c.Members[0]] = max(worst[&c.Members[0]], s.entries[m.Index].rank)
		}
	}
	slices.SortFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(worst[&b.Members[0]], worst[&a.Members[0]]), len(b.Members)-len(a.Members),
			strings.Compare(a.Title, b.Title), a.Members[0].Index-b.Members[0].Index)
	})
	return clusters
}

func (s *Survey) member(index int, note string) Member {
	return Member{Index: index, Source: s.entries[index].source, Note: note}
}

// rank is -1 for no verdict.
func rank(v vet.Verdict) int {
	return slices.Index([]vet.Verdict{vet.Benign, vet.Suspicious, vet.Malicious}, v)
}

func distinct[T cmp.Ordered](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}

// mentions reports whether text holds host, and not merely a longer name around it.
func mentions(text, host string) bool {
	return slices.Contains(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune("/:@\"'`()<>[],;|=?#", r)
	}), host) || strings.HasSuffix(text, " "+host+".") || strings.ContainsAny(host, "/:") && strings.Contains(text, host)
}
