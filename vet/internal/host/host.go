// Package host says how far a network destination can be trusted, and whether a token
// belongs to it. It resolves no name and opens no connection.
package host

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Tier is the standing of a destination.
type Tier int

// The tiers.
const (
	Unknown      Tier = iota // no host can be told from the text
	Local                    // this machine or a private network
	Example                  // a documentation domain or a placeholder
	Trusted                  // developer infrastructure, or approved by the policy
	Unrecognised             // any other name
	HighRisk                 // a bare address, paste site, tunnel, shortener or request bin
)

// Name returns the lower-case host of a URL, mail address, scp target or bare host.
// It is empty when the host is not spelled out.
func Name(target string) string {
	name, _ := split(target)
	return name
}

// split returns the host and the path of a target.
func split(target string) (name, path string) {
	rest := strings.ToLower(strings.TrimSpace(target))
	if scheme, after, ok := strings.Cut(rest, "://"); ok && !strings.ContainsAny(scheme, "/?") {
		rest = after
	}
	if end := strings.IndexAny(rest, "/?#\\ "); end >= 0 {
		rest, path = rest[:end], rest[end:]
	}
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	if inner, ok := strings.CutPrefix(rest, "["); ok {
		inner, _, _ = strings.Cut(inner, "]")
		if _, err := netip.ParseAddr(inner); err != nil {
			return "", ""
		}
		return inner, path
	}
	if before, after, ok := strings.Cut(rest, ":"); ok {
		rest = before
		if strings.Trim(after, "0123456789") != "" {
			path = "/" + after + path
		}
	}
	// Data may be packed into the first labels; the domain is what follows the last hole.
	if i := strings.LastIndexFunc(rest, func(r rune) bool { return !inName(r) }); i >= 0 {
		_, rest, _ = strings.Cut(rest[i:], ".")
		if !strings.Contains(rest, ".") {
			return "", ""
		}
	}
	return strings.Trim(rest, "."), path
}

func inName(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' || r == '-' || r == '_' || r >= 0xC0 && r < 0x2000
}

// Of returns the tier of a target. The trusted domains cover their subdomains; one
// written with a path, such as github.com/acme, covers only what is below that path.
func Of(target string, trusted []string) Tier {
	name, path := split(target)
	if name == "" {
		return Unknown
	}
	if addr, err := netip.ParseAddr(name); err == nil {
		if addr.IsLoopback() || addr.IsPrivate() || addr.IsUnspecified() || addr.IsLinkLocalUnicast() {
			return Local
		}
		if resolvers[name] {
			return Trusted
		}
		return HighRisk
	}
	if n, err := strconv.ParseUint(name, 0, 32); err == nil && n >= 1<<24 {
		return HighRisk // an address written as one number
	}
	if !strings.Contains(name, ".") || within(name, localDomains) {
		return Local
	}
	if IsApproved(target, trusted) {
		return Trusted
	}
	climbs := leavesOwner(path)
	switch {
	case within(name, riskyDomains) || isWebhook(name, path):
		return HighRisk
	case isExample(name, path):
		return Example
	case within(name, forges):
		if name == "api.github.com" || name == "docs.github.com" || name == "cli.github.com" || name == "uploads.github.com" ||
			within(name, gitHub) && trustedOwners[publisher(path)] || name == "huggingface.co" && modelOwners[publisher(path)] {
			return Trusted
		}
		return Unrecognised
	case within(name, openHosts):
		if name == "storage.googleapis.com" && !climbs && (strings.HasPrefix(path, "/cloud-sql-connectors/") || strings.HasPrefix(path, "/cloud-samples-data/") || strings.HasPrefix(path, "/kubernetes-release/")) {
			return Trusted
		}
		return Unrecognised
	case within(name, trustedDomains):
		return Trusted
	}
	return Unrecognised
}

// IsApproved reports whether one of the user's trusted domains covers the target.
func IsApproved(target string, trusted []string) bool {
	if len(trusted) == 0 {
		return false
	}
	name, path := split(target)
	return !leavesOwner(path) && slices.ContainsFunc(trusted, func(entry string) bool { return covers(entry, name, path) })
}

// leavesOwner reports whether a path climbs out of the folder that it begins in.
func leavesOwner(path string) bool {
	return strings.Contains(path, "/../") || strings.Contains(path, "%2e")
}

// covers reports whether an approved domain includes a host and path. On a host where
// anyone can publish, the entry must name the owner: by its path or its own subdomain.
func covers(entry, name, path string) bool {
	domain, prefix := split(entry)
	if prefix = strings.TrimSuffix(prefix, "/"); prefix != "" {
		return name == domain && strings.HasPrefix(path+"/", prefix+"/")
	}
	if within(name, forges) || within(name, openHosts) {
		return name == domain && !within(name, forges) && !openHosts[name]
	}
	return name == domain || strings.HasSuffix(name, "."+domain)
}

// IsPrivate reports whether a target of the Local tier is another machine on a private
// network, rather than this one or a name with no domain.
func IsPrivate(target string) bool {
	name := Name(target)
	if addr, err := netip.ParseAddr(name); err == nil {
		return !addr.IsLoopback() && !addr.IsUnspecified()
	}
	return strings.Contains(name, ".") && !strings.HasSuffix(name, ".localhost")
}

// IsStockVillain reports whether the target is one of the few names that security texts
// give to the attacker, as others use example.com.
func IsStockVillain(target string) bool { return within(Name(target), stockVillains) }

// IsShared reports whether anyone can publish on the target's host.
func IsShared(target string) bool {
	name := Name(target)
	return within(name, forges) || within(name, openHosts)
}

// Project returns the owner and repository of a target on a forge, or empty strings.
func Project(target string) (owner, repository string) {
	name, path := split(target)
	if !within(name, forges) || leavesOwner(path) {
		return "", ""
	}
	owner, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	repository, _, _ = strings.Cut(rest, "/")
	return owner, strings.TrimSuffix(repository, ".git")
}

// IsForge reports whether the target is on a host of public repositories.
func IsForge(target string) bool { return within(Name(target), forges) }

// IsBlank reports whether the target's owner goes by a name such as "myapp" or "your-org".
func IsBlank(target string) bool {
	owner, _ := Project(target)
	return blankNames[owner] || blankNames[Site(target)]
}

// IsAddress reports whether the target's host is a number rather than a name.
func IsAddress(target string) bool {
	name := Name(target)
	_, notIP := netip.ParseAddr(name)
	_, notNumber := strconv.ParseUint(name, 0, 32)
	return notIP == nil || notNumber == nil
}

// Site returns the label that names the target's owner: "acme" for api.acme.co.uk.
func Site(target string) string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(Name(target))
	if err != nil {
		return ""
	}
	label, _, _ := strings.Cut(domain, ".")
	return label
}

func isWebhook(name, path string) bool {
	return (name == "discord.com" || name == "discordapp.com") && strings.HasPrefix(path, "/api/webhooks/")
}

// isExample accepts only listed names, and forge paths that are plainly blanks to fill
// in. No pattern would do, since a name that matches it can be bought.
func isExample(name, path string) bool {
	if within(name, exampleDomains) {
		return true
	}
	owner, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return within(name, forges) && owner != "" && strings.ContainsAny(owner[:1], "<{[.")
}

// within reports whether name is one of the domains or below one.
func within(name string, domains map[string]bool) bool {
	for name != "" {
		if domains[name] {
			return true
		}
		_, name, _ = strings.Cut(name, ".")
	}
	return false
}
