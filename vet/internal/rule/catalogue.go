package rule

import (
	"slices"
	"strings"
)

// Security returns the rules of a scan, sorted by id.
func Security() []Rule {
	rules := slices.Concat(behaviorRules(), configRules(), integrityRules(), permissionRules(), serverRules(), signatureRules())
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}
