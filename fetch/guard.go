package fetch

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

const (
	privateHint  = "if you trust the marketplace or index that names it, pass --allow-private"
	strangerHint = "your credentials are used only on the host of the marketplace or index; vet this address directly to use them"
)

// A guard limits where the author of a marketplace or an index can send us.
type guard struct {
	// home is the catalogue's own host, which the user named. Only it gets credentials.
	home *url.URL
	// chosen is another host that the user chose, such as their npm registry.
	chosen       *url.URL
	allowPrivate bool
	resolve      func(ctx context.Context, host string) ([]netip.Addr, error)
}

// distrusting returns the job for what is named by a catalogue at the address home.
func (j job) distrusting(home string) job {
	j.guard = &guard{home: siteOf(home), allowPrivate: j.opts.AllowPrivate, resolve: j.opts.resolve}
	if j.guard.resolve == nil {
		j.guard.resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	return j
}

// distrust puts the rest of a fetch under a guard, unless it already is.
func (b *sandbox) distrust(home string) {
	if b.guard == nil {
		b.job = b.distrusting(home)
		b.web.job = b.job
	}
}

// siteOf parses a URL or ssh's user@host:path. It returns nil for anything else.
func siteOf(address string) *url.URL {
	if host, rest, ok := strings.Cut(address, ":"); ok && !strings.HasPrefix(rest, "//") && !strings.Contains(host, "/") && !hasDrive(address) {
		address = "ssh://" + host + "/" + strings.TrimPrefix(rest, "/")
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" {
		return nil
	}
	return u
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443", "ssh": "22", "git": "9418"}[u.Scheme])
}

func sameService(a, b *url.URL) bool {
	return a != nil && b != nil && a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

// isHome reports whether u is the catalogue's own service, or the same host's usual
// HTTPS or ssh port, since a forge offers both.
func (g *guard) isHome(u *url.URL) bool {
	isUsual := func(u *url.URL) bool { return u.Port() == "" && (u.Scheme == "https" || u.Scheme == "ssh") }
	return sameService(g.home, u) || g.home != nil && strings.EqualFold(g.home.Hostname(), u.Hostname()) && isUsual(g.home) && isUsual(u)
}

// permits reports whether u needs no check.
func (g *guard) permits(u *url.URL) bool {
	return g.allowPrivate || g.isHome(u) || sameService(g.chosen, u)
}

func (g *guard) checkURL(u *url.URL) error {
	if ip, err := netip.ParseAddr(u.Hostname()); err == nil && isPrivate(ip) {
		return refusePrivate(u.Host)
	}
	if u.Scheme != "https" {
		return failf("refusing %s: a source that a marketplace or an index names must use https", redact(u.String())).hint(privateHint)
	}
	return nil
}

// check returns the addresses of u's host if all of them are public. Behind a proxy the
// name may not resolve here, and is then judged by its spelling.
func (g *guard) check(ctx context.Context, u *url.URL, proxied bool) ([]netip.Addr, error) {
	if err := g.checkURL(u); err != nil {
		return nil, err
	}
	addresses, err := g.addresses(ctx, u.Hostname())
	if _, refused := errors.AsType[*failure](err); err != nil && !refused && proxied {
		return nil, nil
	}
	return addresses, explain(err, func(err error) error { return downloadError(u.String(), err) })
}

func (g *guard) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	ip, err := netip.ParseAddr(host)
	addresses := []netip.Addr{ip}
	if err != nil {
		if isLocalName(host) {
			return nil, refusePrivate(host)
		}
		if addresses, err = g.resolve(ctx, host); err != nil {
			return nil, err
		}
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, isPrivate) {
		return nil, refusePrivate(host)
	}
	return addresses, nil
}

// dial connects to the very addresses that it checked, so a second answer from DNS changes nothing.
func (g *guard) dial(ctx context.Context, dialer *net.Dialer, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.addresses(ctx, host)
	for _, ip := range addresses {
		if conn, err = dialer.DialContext(ctx, network, net.JoinHostPort(ip.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

func refusePrivate(host string) error {
	return failf("refusing %s: a marketplace or an index may not name a private address", host).hint(privateHint)
}

// isLocalName reports whether no public host can have the name. That includes spellings
// such as 0x7f.1, which curl and proxies read as addresses, and any they would normalise.
func isLocalName(host string) bool {
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(host, ".")), ".")
	last := labels[len(labels)-1]
	return !isName(host, "-_.") || len(labels) == 1 || last == "" || last[0] <= '9' ||
		slices.Contains([]string{"localhost", "local", "localdomain", "internal", "arpa"}, last)
}

func isPrivate(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if raw := ip.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(ip) { // NAT64
		ip = netip.AddrFrom4([4]byte(raw[12:]))
	}
	if !ip.IsGlobalUnicast() || ip.IsPrivate() || ip.Is6() && !netip.MustParsePrefix("2000::/3").Contains(ip) {
		return true
	}
	// Special uses, carrier NAT, Azure's host service, and tunnels that embed an IPv4 address.
	return slices.ContainsFunc([]string{
		"0.0.0.0/8", "100.64.0.0/10", "168.63.129.16/32", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "2002::/16",
	}, func(block string) bool { return netip.MustParsePrefix(block).Contains(ip) })
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Unmap().IsLoopback() || strings.EqualFold(host, "localhost")
}
