package lock

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxIgnoreBytes bounds an ignore file, since every rule is tried on every path.
const maxIgnoreBytes = 64 << 10

// ignoreRules are the lines of a .gitignore. As in ClawHub, case does not matter.
type ignoreRules []ignoreRule

type ignoreRule struct {
	parts          []string
	negated        bool
	onlyForFolders bool
}

func (rules ignoreRules) add(data []byte) (ignoreRules, error) {
	if len(data) > maxIgnoreBytes {
		return nil, fmt.Errorf("larger than %d KiB", maxIgnoreBytes>>10)
	}
	for line := range strings.Lines(strings.TrimPrefix(strings.ToLower(string(data)), "\ufeff")) {
		pattern := strings.TrimRight(line, " \r\n")
		if strings.HasSuffix(pattern, `\`) && strings.HasPrefix(line[len(pattern):], " ") {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		var r ignoreRule
		pattern, r.negated = strings.CutPrefix(pattern, "!")
		pattern, r.onlyForFolders = strings.CutSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*" // What is inside, and not the folder itself.
		}
		r.parts = strings.Split(strings.ReplaceAll(strings.TrimPrefix(pattern, "/"), "[!", "[^"), "/")
		rules = append(rules, r)
	}
	return rules, nil
}

// ignores reports whether a file or a folder above it is ignored. The last rule that fits decides.
func (rules ignoreRules) ignores(file string) bool {
	parts := strings.Split(strings.ToLower(file), "/")
	for n := 1; n <= len(parts); n++ {
		for _, r := range slices.Backward(rules) {
			if r.onlyForFolders && n == len(parts) || !globParts(r.parts, parts[:n]) {
				continue
			}
			if !r.negated {
				return true
			}
			break
		}
	}
	return false
}

// globParts backs up only to the latest **, which keeps it from taking exponential time.
func globParts(pattern, parts []string) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(parts) {
		if p < len(pattern) {
			if pattern[p] == "**" {
				star, resume = p, n
				p++
				continue
			}
			if ok, _ := path.Match(pattern[p], parts[n]); ok {
				p, n = p+1, n+1
				continue
			}
		}
		if star < 0 {
			return false
		}
		resume++
		p, n = star+1, resume
	}
	return p == len(pattern)
}
