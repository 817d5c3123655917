package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	connectTimeout = 20 * time.Second
	replyTimeout   = time.Minute

	// maxTries counts the first request too. A server that says when to come back gets more.
	maxTries, maxInvitedTries = 4, 8
	firstPause                = 200 * time.Millisecond
)

// A gateway is the way out for every HTTP request of a sandbox. It applies the guard,
// the user's proxy and GitHub token, and retries what is transient.
type gateway struct {
	job
	proxy func(*url.URL) (*url.URL, error)
	// open dials whatever it is asked to, and checked only what the guard allows.
	open, checked *http.Transport
}

func newGateway(j job) *gateway {
	g := &gateway{job: j, proxy: httpproxy.FromEnvironment().ProxyFunc()}
	dialer := &net.Dialer{Timeout: connectTimeout}
	g.open, g.checked = newTransport(), newTransport()
	g.open.Proxy = func(req *http.Request) (*url.URL, error) { return g.proxy(req.URL) }
	g.open.DialContext = dialer.DialContext
	g.checked.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return g.guard.dial(ctx, dialer, network, address)
	}
	return g
}

func newTransport() *http.Transport {
	return &http.Transport{
		TLSHandshakeTimeout:   connectTimeout,
		ResponseHeaderTimeout: replyTimeout,
		ForceAttemptHTTP2:     true,
		DisableCompression:    true, // The digest is of the bytes as published.
	}
}

func (g *gateway) close() {
	g.open.CloseIdleConnections()
	g.checked.CloseIdleConnections()
}

// RoundTrip sees each redirect as a request of its own, so each is checked.
func (g *gateway) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	next, err := g.route(ctx, req.URL)
	if err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		resp, err := next.RoundTrip(req)
		if req.Body != nil && req.Body != http.NoBody || !isTransient(resp, err) {
			return resp, err
		}
		wait, tries := g.backoff(try), maxTries
		if asked, ok := retryAfter(resp); ok {
			wait, tries = max(wait, asked), maxInvitedTries
		}
		if deadline, ok := ctx.Deadline(); try >= tries || ok && time.Until(deadline) < wait {
			return resp, err
		}
		if resp != nil {
			_ = resp.Body.Close()
			if wait >= time.Second {
				g.notify(fmt.Sprintf("%s answered %d; trying again in %s", req.URL.Host, resp.StatusCode, wait.Round(time.Second)))
			}
		}
		if !g.sleep(ctx, wait) {
			return nil, ctx.Err()
		}
	}
}

func (g *gateway) route(ctx context.Context, u *url.URL) (http.RoundTripper, error) {
	switch {
	case g.guard == nil || g.guard.isHome(u):
		return withToken{g.open}, nil
	case g.guard.permits(u):
		return g.open, nil
	}
	if proxy, err := g.proxy(u); err != nil || proxy != nil {
		_, err := g.guard.check(ctx, u, true)
		return g.open, err
	}
	return g.checked, g.guard.checkURL(u)
}

func isTransient(resp *http.Response, err error) bool {
	if err != nil {
		dnsErr, isDNS := errors.AsType[*net.DNSError](err)
		return isCutOff(err) || isDNS && dnsErr.IsTemporary && !dnsErr.IsTimeout
	}
	switch resp.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}

func isCutOff(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.ErrShortWrite) ||
		errors.Is(err, syscall.ECONNRESET)
}

// retryAfter returns the wait that a reply asks for.
func retryAfter(resp *http.Response) (time.Duration, bool) {
	if resp == nil {
		return 0, false
	}
	value := resp.Header.Get("Retry-After")
	if resp.StatusCode == http.StatusTooManyRequests {
		value = cmp.Or(value, resp.Header.Get("RateLimit-Reset"))
	}
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	when, err := http.ParseTime(value)
	return time.Until(when), err == nil
}

// backoff doubles with each try. It varies, so that the fetches of a batch do not return together.
func (j job) backoff(try int) time.Duration {
	wait := cmp.Or(j.opts.pause, firstPause) << (min(try, maxTries) - 1)
	return wait + rand.N(wait/4+1)
}

// sleep reports whether the whole time passed.
func (j job) sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
