package host

import (
	_ "embed" // for the lists
	"strings"
	"sync"
)

// These list established vendors and projects that publish an installer or a program, by
// their domain or their GitHub account. A model compiled them, and checked about a quarter
// against the vendors' pages.
var (
	//go:embed vendor-domains.txt
	domainList string
	//go:embed vendor-owners.txt
	ownerList string

	vendorDomains = sync.OnceValue(func() map[string]bool { return set(domainList) })
	vendorOwners  = sync.OnceValue(func() map[string]bool { return set(ownerList) })
)

// downloadLabels are the subdomains that vendors serve their own files from. Any other may
// be a customer's, or a forum.
var downloadLabels = set(`www get install installer setup sh cli dl download downloads cdn static release releases pkg pkgs package packages repo apt deb rpm yum
	bin binaries dist assets artifacts update updates run docs open mirror pypi`)

// vendorHosts are vendors' own names on a domain that is not theirs alone.
var vendorHosts = set("fnm.vercel.app cli.runpod.net cli.azion.app cli.mapbox.com cli.upbound.io omnitruck.chef.io install.spacetimedb.com artifacts.nebius.cloud")

// IsVendorFile reports whether a URL is of a file that a known vendor publishes. That says
// nothing for sending data there: many of them take it in for any customer.
func IsVendorFile(target string) bool {
	name, path := split(target)
	if leavesOwner(path) || strings.Contains(path, "/uploads/") || strings.Contains(path, "://") || strings.Contains(path, "%2f") {
		return false
	}
	if within(name, gitHub) {
		return !within(name, openHosts) && vendorOwners()[publisher(path)]
	}
	label, parent, _ := strings.Cut(name, ".")
	return vendorHosts[name] || vendorDomains()[name] || downloadLabels[label] && vendorDomains()[parent]
}

// publisher returns the owner of a path on a forge, or "" where others can put files too.
func publisher(path string) string {
	if leavesOwner(path) || strings.Contains(path, "/files/") || strings.Contains(path, "/pull/") {
		return ""
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return owner
}
