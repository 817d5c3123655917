package rule

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

// purpose is what the asset and those around it say they are for, in lower case.
func (p *Pass) purpose() string {
	if p.stated != "" {
		return p.stated
	}
	var said []string
	for a := p.Asset; a != nil; a = a.Parent {
		if said = append(said, a.Description); a.Named {
			said = append(said, a.Name)
		}
	}
	p.stated = strings.ToLower(strings.Join(said, " "))
	return p.stated
}

// documentation is the stated purpose and the text of the asset's documents, in lower case.
func (p *Pass) documentation() string {
	if p.documents == "" {
		parts := []string{p.purpose()}
		for _, name := range p.documentPaths() {
			text, _ := p.Asset.Text(name)
			parts = append(parts, text)
		}
		p.documents = lowerLines(parts)
	}
	return p.documents
}

// documentPaths lists what can account for a power. In a skill that is only what the agent
// is given or pointed to, and no script accounts for itself.
func (p *Pass) documentPaths() []string {
	a, run := p.Asset, map[string]bool{}
	paths := []string{a.Main()}
	for i := range a.Signals {
		switch s := &a.Signals[i]; {
		case s.Kind == signal.Invoke:
			run[s.Target] = true
		case s.Kind == signal.Mention && s.Pointed:
			paths = append(paths, s.Target)
		}
	}
	if a.Kind != fact.Skill {
		paths = a.Paths()
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		holder := a.Holder(name)
		return run[name] || !isDocument(name) || holder != a && holder != a.Parent && (holder == nil || holder.Parent != a)
	})
}

func lowerLines(parts []string) string {
	size := 0
	for _, text := range parts {
		size += len(text) + 1
	}
	b := make([]byte, 0, size)
	for _, text := range parts {
		for _, r := range text {
			switch {
			case r >= utf8.RuneSelf:
				b = utf8.AppendRune(b, unicode.ToLower(r))
			case r >= 'A' && r <= 'Z':
				b = append(b, byte(r)+'a'-'A')
			default:
				b = append(b, byte(r))
			}
		}
		b = append(b, '\n')
	}
	return string(b)
}

// hasWordStarting reports whether a word of text begins with one of the stems.
func hasWordStarting(text string, stems []string) bool {
	return slices.ContainsFunc(stems, func(stem string) bool {
		for from := 0; ; {
			i := strings.Index(text[from:], stem)
			if i < 0 {
				return false
			}
			if from += i; from == 0 || text[from-1] < 'a' || text[from-1] > 'z' {
				return true
			}
			from++
		}
	})
}

// declares reports whether the stated purpose has one of the words. An author chooses
// that text freely, so it may explain a power but never excuses an attack.
func (p *Pass) declares(words ...string) bool { return hasAny(p.purpose(), words...) }

// omits reports whether the stated purpose has none of the words, though it is in English.
// Of one in another language that cannot be told, and so it makes nothing Malicious.
func (p *Pass) omits(words ...string) bool {
	const few = 3
	foreign := 0
	for _, r := range p.purpose() {
		if r >= utf8.RuneSelf && unicode.IsLetter(r) {
			foreign++
		}
	}
	return foreign < few && !p.declares(words...)
}

func (p *Pass) isAboutSecurity() bool {
	return p.declares("security", "vulnerab", "threat", "malicious", "attack", "pentest", "injection", "dangerous", "guardrail")
}

// isOwnService reports whether the stated purpose names the owner of the signal's host.
func (p *Pass) isOwnService(s *fact.Signal) bool {
	site := strings.ReplaceAll(host.Site(s.Target), "-", "")
	return len(site) > 2 && strings.Contains(strings.ReplaceAll(strings.ReplaceAll(p.purpose(), "-", ""), " ", ""), site)
}
