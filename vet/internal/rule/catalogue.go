package rule

import (
	"slices"
	"strings"
)

// Catalogue returns every rule, sorted by id.
func Catalogue() []Rule {
	rules := slices.Concat(behaviorRules(), configRules(), integrityRules(), permissionRules(), serverRules(), signatureRules())
	slices.SortFunc(rules, func(a, b Rule) int { return strings.Compare(a.ID, b.ID) })
	return rules
}
