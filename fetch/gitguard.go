package fetch

import (
	"context"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// restrict prepares git for a repository that a marketplace names. It returns the
// settings to use in place of the user's, and the protocols to allow.
func (g *gitRunner) restrict(ctx context.Context, gd *guard, address, version string, kept []setting) ([]setting, string, error) {
	const anyProtocol = "https:http:ssh:git:file"
	u := siteOf(address)
	switch {
	case u == nil && !gd.allowPrivate:
		return nil, "", refuseLocal(address)
	case u == nil:
		return kept, anyProtocol, nil
	case slices.Contains(strings.Split(u.Path, "/"), "..") || strings.Contains(address, `\`):
		return nil, "", invalidURL(address) // Git and net/url might not agree on where it leads.
	}
	mirrored := slices.ContainsFunc(kept, func(s setting) bool { return isMirror(s, address) })
	if g.anonymous = !gd.isHome(u) && !mirrored; g.anonymous {
		kept = g.dropCredentials(kept)
	}
	if gd.allowPrivate {
		return kept, anyProtocol, nil
	}

	g.guarded = true
	kept = slices.DeleteFunc(kept, func(s setting) bool {
		return strings.HasSuffix(s.key, ".followredirects") || strings.HasSuffix(s.key, ".insteadof") && !isMirror(s, address)
	})
	kept = append(kept, setting{"http.followRedirects", "false"})
	if !g.anonymous {
		return kept, anyProtocol, nil
	}
	addresses, err := gd.check(ctx, u, hasProxy(u, kept))
	if err != nil {
		return nil, "", err
	}
	if _, err := netip.ParseAddr(u.Hostname()); err != nil && len(addresses) > 0 {
		if err := needGit(version, 37, "to hold a marketplace's repository to the address that was checked"); err != nil {
			return nil, "", err
		}
		kept = append(kept, setting{"http.curloptResolve", pin(u, addresses)})
	}
	return kept, "https", nil
}

// isMirror reports whether s is the user's own rewrite of the whole host of address.
func isMirror(s setting, address string) bool {
	u := siteOf(s.value)
	return strings.HasSuffix(s.key, ".insteadof") && strings.HasPrefix(address, s.value) && u != nil && u.Path != ""
}

// dropCredentials keeps only the settings that say how to reach a server, and hides
// the home folder, where curl would find .netrc.
func (g *gitRunner) dropCredentials(settings []setting) (kept []setting) {
	home, _ := os.UserHomeDir()
	for _, s := range settings {
		name := s.key[strings.LastIndexByte(s.key, '.')+1:]
		if strings.HasPrefix(s.key, "http.") && (strings.HasPrefix(name, "proxy") || strings.HasPrefix(name, "schannel") ||
			slices.Contains([]string{"sslcainfo", "sslcapath", "sslverify", "sslbackend", "sslversion", "version", "lowspeedlimit", "lowspeedtime"}, name)) {
			if rest, ok := strings.CutPrefix(s.value, "~/"); ok {
				s.value = home + "/" + rest
			}
			kept = append(kept, s)
		}
	}
	g.env = slices.DeleteFunc(g.env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_ASKPASS", "SSH_ASKPASS", "GIT_SSL_CERT", "GIT_SSL_KEY", "NETRC"}, name)
	})
	g.env = append(g.env, "HOME="+g.dir, "USERPROFILE="+g.dir)
	return kept
}

func hasProxy(u *url.URL, settings []setting) bool {
	proxy, _ := httpproxy.FromEnvironment().ProxyFunc()(u)
	return proxy != nil || slices.ContainsFunc(settings, func(s setting) bool { return s.key == "http.proxy" && s.value != "" })
}

// pin words addresses for curl, as HOST:PORT:ADDRESS,ADDRESS.
func pin(u *url.URL, addresses []netip.Addr) string {
	var list []string
	for _, ip := range addresses {
		if ip = ip.Unmap(); ip.Is6() {
			list = append(list, "["+ip.String()+"]")
		} else {
			list = append(list, ip.String())
		}
	}
	return u.Hostname() + ":" + portOf(u) + ":" + strings.Join(list, ",")
}

func refuseLocal(name string) error {
	return failf("refusing %s: a marketplace may not name a local path outside itself", name).hint(privateHint)
}
