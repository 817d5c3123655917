package handshake

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"
)

func talkRemote(ctx context.Context, s Server, protocol string) ([]Item, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, &Failure{Failed, "the address is not an HTTP or HTTPS URL"}
	}
	for name, value := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, &Failure{Failed, "a declared header holds a character that HTTP does not allow"}
		}
	}
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	defer base.CloseIdleConnections()
	w := &wire{ctx: ctx, base: base, origin: address, headers: s.Headers}
	client := &http.Client{Transport: w, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	var transport mcp.Transport = &mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client, MaxEventSize: maxBytes}
	if s.Transport == HTTP {
		transport = &mcp.StreamableClientTransport{
			Endpoint: s.URL, HTTPClient: client, MaxEventSize: maxBytes, MaxRetries: -1, DisableStandaloneSSE: true,
		}
	}
	items, err := converse(ctx, transport, protocol)
	w.mu.Lock()
	failure, legacy := w.failure, w.legacy
	w.mu.Unlock()
	switch {
	case err == nil:
		return items, nil
	case legacy && s.Transport == HTTP:
		s.Transport = SSE
		return talkRemote(ctx, s, protocol)
	case failure != nil:
		return nil, errors.Join(failure, err)
	}
	return nil, err
}

// A wire sends the declared headers to the declared origin alone, and notes what went wrong,
// since the SDK's errors are only text.
type wire struct {
	ctx     context.Context
	base    http.RoundTripper
	origin  *url.URL
	headers map[string]string

	mu       sync.Mutex
	answered bool
	failure  *Failure
	// legacy says that the opening was refused as a server of the SSE transport refuses it.
	legacy bool
}

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != w.origin.Scheme || req.URL.Host != w.origin.Host {
		return nil, w.fail(Failed, "the server named an endpoint on another origin, which was not contacted")
	}
	// The SDK detaches some requests from the budget, such as the one that ends a session.
	ctx, cancel := context.WithCancel(req.Context())
	context.AfterFunc(w.ctx, cancel)
	req = req.Clone(ctx)
	for name, value := range w.headers {
		req.Header.Set(name, value)
	}
	resp, err := w.base.RoundTrip(req)
	if req.Method == http.MethodDelete {
		return resp, err
	}
	w.mu.Lock()
	opening := !w.answered
	w.answered = true
	w.mu.Unlock()
	switch {
	case err != nil && opening:
		return nil, w.fail(Unreachable, "no connection could be made")
	case err != nil:
		return nil, err
	}
	resp.Body = http.MaxBytesReader(nil, resp.Body, 2*maxBytes)
	status := fmt.Sprintf("the server answered HTTP %d", resp.StatusCode)
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		_ = w.fail(Unauthorized, status)
	case code >= 300 && code < 400:
		_ = w.fail(Failed, status+", and redirects are not followed")
	case code >= 400:
		_ = w.fail(Failed, status)
		if opening && (code == http.StatusBadRequest || code == http.StatusNotFound || code == http.StatusMethodNotAllowed) {
			legacy := !holdsMCPError(resp)
			w.mu.Lock()
			w.legacy = legacy
			w.mu.Unlock()
		}
	}
	return resp, nil
}

// fail keeps the first failure, and returns this one.
func (w *wire) fail(reason, message string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	failure := &Failure{reason, message}
	if w.failure == nil {
		w.failure = failure
	}
	return failure
}

// holdsMCPError leaves the body readable.
func holdsMCPError(resp *http.Response) bool {
	body, _ := io.ReadAll(resp.Body) // Part of a body is no MCP error either.
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	var message struct {
		JSONRPC string
		Error   *struct{ Code int }
	}
	return json.Unmarshal(body, &message) == nil && message.JSONRPC != "" && message.Error != nil
}
