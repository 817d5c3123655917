package heuristics

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/secret"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// maxEvidence is the length of an excerpt, in bytes.
const maxEvidence = 280

// tidy drops repeats, marks what was out of a reader's sight, and masks secrets.
func tidy(buried map[string][]decode.Hidden, lists ...[]signal.Signal) []signal.Signal {
	type identity struct {
		kind                  signal.Kind
		class                 signal.Class
		region                signal.Region
		traits                signal.Traits
		line, input           int
		path, subject, target string
		hidden                bool
	}
	type spot struct {
		kind  signal.Kind
		class signal.Class
		path  string
		line  int
	}
	// A function is seen with and without its arguments; the view that names a target wins.
	targeted := map[spot]bool{}
	var signals []*signal.Signal
	for _, list := range lists {
		signals = slices.Grow(signals, len(list))
		for i := range list {
			s := &list[i]
			if signals = append(signals, s); s.Target != "" && (s.Kind == signal.Send || s.Kind == signal.RunRemote) {
				targeted[spot{s.Kind, s.Class, s.Path, s.Line}] = true
			}
		}
	}
	seen := make(map[identity]struct{}, len(signals)/2)
	kept := signals[:0]
	for _, s := range signals {
		id := identity{s.Kind, s.Class, s.Region, s.Traits, s.Line, s.Input, s.Path, s.Subject, s.Target, s.Hidden != ""}
		if s.Kind == signal.Command {
			id.line = 0
		}
		if s.Target == "" && (s.Kind == signal.Send || s.Kind == signal.RunRemote) && targeted[spot{s.Kind, s.Class, s.Path, s.Line}] {
			continue
		}
		known := len(seen)
		if seen[id] = struct{}{}; len(seen) == known {
			continue
		}
		if s.Hidden == "" {
			s.Hidden = buriedAt(buried[s.Path], s.Line)
		}
		if s.Evidence != "" {
			s.Evidence = excerpt(s.Evidence)
		}
		for i := range s.Chain {
			s.Chain[i].Text = excerpt(s.Chain[i].Text)
		}
		kept = append(kept, s)
	}
	out := make([]signal.Signal, len(kept))
	for i, s := range kept {
		out[i] = *s
	}
	return out
}

// buriedAt says how the place of a signal was kept from a reader, if it was.
func buriedAt(marks []decode.Hidden, line int) string {
	for _, mark := range marks {
		switch {
		case mark.How == decode.BlankLines && line >= mark.Line, mark.How == decode.Spaces && line == mark.Line:
			return "padding"
		case mark.Line == line:
			return mark.How
		}
	}
	return ""
}

// excerpt masks text, folds its white space and cuts it to length.
func excerpt(text string) string {
	if strings.Contains(text, "  ") || strings.ContainsAny(text, "\n\r\t") {
		text = strings.Join(strings.Fields(text), " ")
	}
	text = secret.Mask(strings.TrimSpace(text[:min(len(text), 4*maxEvidence)]))
	if len(text) > maxEvidence {
		return strings.ToValidUTF8(text[:maxEvidence], "") + "…"
	}
	return text
}
