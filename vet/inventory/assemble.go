package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// assemble merges the occurrences of each component, and puts every list in order.
func (s *survey) assemble() {
	skills, servers, plugins := componentSet{}, componentSet{}, componentSet{}
	for _, p := range s.skills {
		if p.Kind == "directory" && s.copies[p.Path] {
			p.Kind = "copy"
		}
		skills.add(p.folder.Component, p.Occurrence)
	}
	for _, p := range s.plugins {
		plugins.add(p.Component, p.seen)
	}
	signatures := map[string][]string{}
	for _, d := range s.servers {
		if d.Signature != "" && !slices.Contains(signatures[d.ID], d.Signature) {
			signatures[d.ID] = append(signatures[d.ID], d.Signature)
		}
	}
	for _, d := range s.servers {
		// One address or package that offers different things is several servers.
		if len(signatures[d.ID]) > 1 && d.Signature != "" {
			d.ID = newID("server", d.ID, d.Signature)
		}
		servers.add(d.Component, d.seen)
	}
	s.Skills, s.Servers, s.Plugins = skills.sorted(), servers.sorted(), plugins.sorted()

	s.Verdict = vet.Benign
	for _, c := range s.Configurations {
		s.Edges = append(s.Edges, Edge{s.Machine.ID, c.ID})
	}
	for _, c := range slices.Concat(s.Skills, s.Servers, s.Plugins) {
		s.Verdict = worse(s.Verdict, c.Verdict)
		for _, o := range c.Occurrences {
			s.Edges = append(s.Edges, Edge{cmp.Or(o.Configuration, s.Machine.ID), c.ID})
			if o.PluginID != "" {
				s.Edges = append(s.Edges, Edge{o.PluginID, c.ID})
			}
		}
	}
	s.Configurations = append([]Configuration{}, s.Configurations...)
	s.Edges = ordered(s.Edges, func(e Edge) []string { return []string{e.From, e.To} })
	s.Library = ordered(s.Library, func(p Pin) []string { return []string{p.Name, p.Lock, p.Path, p.Status} })
	s.Warnings = ordered(s.Warnings, func(w Warning) []string { return []string{w.Path, w.Message} })
}

// ordered returns a sorted list without repeats, which is never nil.
func ordered[T comparable](list []T, key func(T) []string) []T {
	slices.SortStableFunc(list, func(a, b T) int { return slices.Compare(key(a), key(b)) })
	return append([]T{}, slices.Compact(list)...)
}

type componentSet map[string]*Component

func (set componentSet) add(c Component, seen Occurrence) {
	seen.Verdict = c.Verdict
	kept := set[c.ID]
	if kept == nil {
		kept = &c
		set[c.ID] = kept
	}
	kept.weigh(c.Verdict, c.Score, c.Findings)
	kept.Origin, kept.Edited = cmp.Or(kept.Origin, c.Origin), kept.Edited || c.Edited
	if c.SignatureAt > kept.SignatureAt {
		kept.Signature, kept.SignatureAt, kept.Offers = c.Signature, c.SignatureAt, c.Offers
	}
	kept.Occurrences = append(kept.Occurrences, seen)
}

func (set componentSet) sorted() []Component {
	list := []Component{}
	for _, id := range sortedKeys(set) {
		c := *set[id]
		c.Findings = append([]Finding{}, c.Findings...)
		list = append(list, c)
	}
	slices.SortStableFunc(list, func(a, b Component) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
