package host

import (
	_ "embed" // for the lists
	"strings"
	"sync"
)

// These list established vendors and projects that publish an installer or a program, by
// their domain or their GitHub account. A model compiled them, mostly from memory.
var (
	//go:embed vendor-domains.txt
	domainList string
	//go:embed vendor-owners.txt
	ownerList string

	vendorDomains = sync.OnceValue(func() map[string]bool { return set(domainList) })
	vendorOwners  = sync.OnceValue(func() map[string]bool { return set(ownerList) })
)

// publicLabels are the parts of a vendor's site that its users can add to.
var publicLabels = set("forum forums community discuss discussions discourse answers support help wiki issues bugs tracker git gitlab gist paste share upload uploads user users files")

// vendorHosts are vendors' own names on a domain that is not theirs alone.
var vendorHosts = set("fnm.vercel.app cli.runpod.net cli.azion.app cli.mapbox.com cli.upbound.io omnitruck.chef.io install.spacetimedb.com artifacts.nebius.cloud")

// IsVendorFile reports whether a URL is of a file that a known vendor publishes. That says
// nothing for sending data there: many of them take it in for any customer.
func IsVendorFile(target string) bool {
	name, path := split(target)
	if leavesOwner(path) || strings.Contains(path, "upload") || strings.Contains(path, "attachment") || strings.Contains(path, "://") || strings.Contains(path, "%2f") {
		return false
	}
	if within(name, gitHub) {
		return !within(name, openHosts) && vendorOwners()[publisher(path)]
	}
	for label := range strings.SplitSeq(name, ".") {
		if publicLabels[label] {
			return false
		}
	}
	return vendorHosts[name] || within(name, vendorDomains()) && !within(name, openHosts)
}

// publisher returns the owner of a path on a forge, or "" where others can put files too.
func publisher(path string) string {
	if leavesOwner(path) || strings.Contains(path, "/files/") || strings.Contains(path, "/pull/") {
		return ""
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return owner
}
