// Package supply reads what a package asks package managers to install, and from
// where. It asks no registry.
package supply

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed npm.txt
	npmNames string
	//go:embed pypi.txt
	pypiNames string
	// neighbours are established packages that happen to be one slip from a famous one.
	//go:embed neighbours.txt
	neighbours string
)

const (
	// Short names are all close to each other, so each kind of slip has a least length.
	minSwapped = 5
	minDropped = 7
	minChanged = 9
	maxName    = 214 // npm's limit
)

type catalogue struct {
	names, scopes []string
	known         map[string]bool
}

func load(list string) *catalogue {
	c := &catalogue{names: strings.Fields(list), known: map[string]bool{}}
	for _, name := range slices.Concat(c.names, strings.Fields(neighbours)) {
		c.known[name] = true
	}
	for _, name := range c.names {
		if scope, _, ok := strings.Cut(name, "/"); ok && !slices.Contains(c.scopes, scope) {
			c.scopes = append(c.scopes, scope)
		}
	}
	return c
}

var (
	npm  = sync.OnceValue(func() *catalogue { return load(npmNames) })
	pypi = sync.OnceValue(func() *catalogue { return load(pypiNames) })
)

// LookAlike returns the well-known package of "npm" or "pypi" that name, which has no
// version, could be mistaken for.
func LookAlike(ecosystem, name string) (wellKnown string, ok bool) {
	var c *catalogue
	switch {
	case len(name) > maxName:
		return "", false
	case ecosystem == "npm":
		c, name = npm(), strings.ToLower(name)
	case ecosystem == "pypi":
		c, name = pypi(), normal(name)
	default:
		return "", false
	}
	if c.known[name] {
		return "", false
	}
	scope, base, scoped := strings.Cut(name, "/")
	if scoped && slices.Contains(c.scopes, scope) {
		return "", false // only the scope's owner can publish there
	}
	for _, known := range c.names {
		knownScope, knownBase, knownScoped := strings.Cut(known, "/")
		switch {
		case !scoped && !knownScoped && slip(name, known),
			scoped && knownScoped && base == knownBase && posesAs(scope, knownScope),
			!scoped && knownScoped && len(knownScope) > 12 && name == knownScope[1:]+"-"+knownBase:
			return known, true
		}
	}
	for _, known := range c.scopes {
		if scoped && len(known) > minChanged && slip(scope, known) {
			return known + "/" + base, true
		}
	}
	return "", false
}

// normal is the spelling by which PyPI compares names.
func normal(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

// posesAs reports whether scope is a variation on known.
func posesAs(scope, known string) bool {
	bare, want := strings.ReplaceAll(scope, "-", ""), strings.ReplaceAll(known, "-", "")
	extra, longer := strings.CutPrefix(bare, want)
	return bare == want || slip(scope, known) || scope+"-ai" == known || scope+"s-ai" == known ||
		longer && slices.Contains([]string{"s", "js", "ai", "io", "org", "official"}, extra)
}

// slip reports whether name is known with one mistake of the eye or the hand.
func slip(name, known string) bool {
	if len(known) < minSwapped || len(name) > len(known)+1 || len(name) < len(known)-1 {
		return false
	}
	// What is left after the common start and end is the mistake.
	i, j := 0, 0
	for i < min(len(name), len(known)) && name[i] == known[i] {
		i++
	}
	for i+j < min(len(name), len(known)) && name[len(name)-1-j] == known[len(known)-1-j] {
		j++
	}
	got, want := name[i:len(name)-j], known[i:len(known)-j]
	inside := i > 1 && j > 0 // a different first or last letter usually makes another word
	switch {
	case len(got) > 2 || len(want) > 2 || got == want:
		return false
	case len(got) == 2 && len(want) == 2:
		return got[0] == want[1] && got[1] == want[0] && i > 0
	case got != "" && want != "":
		return slices.Contains([]string{"1l", "1i", "il", "li", "0o", "5s", "rnm", "vvw", "nnm"}, got+want) ||
			len(got+want) == 2 && inside && len(known) >= minDropped && vowel(got) && vowel(want)
	case len(got+want) != 1 || (got + want)[0] >= '0' && (got + want)[0] <= '9':
		return false
	case got == "":
		return i > 0 && known[i-1] == want[0] || inside && len(known) >= minDropped
	default:
		return i > 0 && name[i-1] == got[0] || inside && (len(known) >= minChanged || len(known) >= minDropped && vowel(got))
	}
}

func vowel(s string) bool { return strings.ContainsAny(s, "aeiou") }
