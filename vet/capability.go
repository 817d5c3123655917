package vet

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

// A capabilitySet holds the nearest reach of each kind and value.
type capabilitySet map[[2]string]fact.Reach

func (set capabilitySet) add(kind, value string, reach fact.Reach) {
	if key := [2]string{kind, value}; value != "" && reach.Nearer(set[key]) {
		set[key] = reach
	}
}

func (set capabilitySet) sorted() []Capability {
	list := make([]Capability, 0, len(set))
	for key, reach := range set {
		list = append(list, Capability{Kind: key[0], Value: excerpt(key[1]), Reach: Reach(reach)})
	}
	slices.SortFunc(list, func(a, b Capability) int {
		if order := cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Value, b.Value)); order != 0 || a.Reach == b.Reach {
			return order
		}
		if fact.Reach(a.Reach).Nearer(fact.Reach(b.Reach)) {
			return -1
		}
		return 1
	})
	// Masking can make two values equal.
	return slices.CompactFunc(list, func(a, b Capability) bool { return a.Kind == b.Kind && a.Value == b.Value })
}

func (b *assembler) addCapabilities(a *fact.Asset) {
	own := b.accountsOf(a, nil)
	add := func(accounts []*account, kind, value string, reach fact.Reach) {
		for _, account := range accounts {
			account.capabilities.add(kind, value, reach)
		}
	}
	for _, l := range a.Launches {
		add(own, "auto_run", describe(l), fact.AutoRun)
		add(own, "network", host.Name(l.URL), fact.AutoRun)
	}
	for _, g := range a.Grants {
		add(own, "tool", g.Value, fact.AgentDiscretion)
	}
	for _, s := range a.Servers {
		add(own, "tool", "server "+s.Name, fact.AgentDiscretion)
		add(own, "network", host.Name(s.URL), fact.AutoRun)
	}
	for _, d := range a.Downloads {
		add(own, "network", host.Name(d.URL), fact.AgentDiscretion)
	}
	for i := range a.Signals {
		s := &a.Signals[i]
		if kind, value := capabilityOf(&s.Signal); value != "" {
			accounts := own
			if len(s.Lead) > 0 {
				accounts = b.accountsOf(a, s.Lead)
			}
			add(accounts, kind, value, s.Reach)
		}
	}
}

// describe spells a launch without its place, so that moving it changes nothing.
func describe(l *fact.Launch) string {
	label := l.Label()
	if l.Matcher != "" && l.Matcher != "*" {
		label += " (" + l.Matcher + ")"
	}
	switch {
	case l.Prompt:
		return label + ": prompt"
	case l.URL != "":
		return label + ": POST " + host.Name(l.URL)
	case l.Command == "":
		return label + ": " + path.Base(l.File)
	}
	return label + ": " + strings.Join(strings.Fields(l.Command), " ")
}

func capabilityOf(s *signal.Signal) (kind, value string) {
	if s.Region == signal.Quotation || s.Region == signal.Literal || s.Region == signal.Comment {
		return "", ""
	}
	switch s.Kind {
	case signal.Command:
		return "command", s.Subject
	case signal.Connect, signal.Send, signal.RunRemote, signal.RemoteShell:
		return "network", host.Name(s.Target)
	case signal.Read:
		return "secret", cmp.Or(s.Subject, string(s.Class))
	case signal.Write:
		return "write", s.Target
	case signal.Install:
		return "package", cmp.Or(s.Subject, s.Target)
	default:
		return "", ""
	}
}
