package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	_ "crypto/sha1" // Old npm packages have no other digest.
	_ "crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"
)

const (
	// maxDocument bounds metadata that is held in memory. The largest npm listings come near it.
	maxDocument = 64 << 20
	// maxPages bounds a paged listing.
	maxPages = 50
)

// A request is one GET.
type request struct {
	url    string
	header http.Header
	// via replaces the sandbox's gateway, and must lead to it.
	via http.RoundTripper
}

// get returns a reply with status 200, whose body counts against the size limit.
func (b *sandbox) get(ctx context.Context, r request) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return nil, invalidURL(r.url)
	}
	req.Header.Set("User-Agent", "vet")
	maps.Copy(req.Header, r.header)
	client := http.Client{Transport: cmp.Or(r.via, http.RoundTripper(b.web)), CheckRedirect: checkRedirect}
	resp, err := client.Do(req)
	if err != nil {
		return nil, explain(err, func(err error) error { return downloadError(r.url, err) })
	}
	switch {
	case resp.StatusCode != http.StatusOK:
		f := statusError(r.url, resp.StatusCode)
		if isDenied(f) && b.guard != nil && !b.guard.isHome(req.URL) {
			f.advice = strangerHint
		}
		err = f
	case resp.ContentLength > b.limits.Bytes-b.downloaded:
		err = b.limits.tooLarge()
	default:
		resp.Body = &body{ReadCloser: resp.Body, box: b, shown: b.newProgress(r.url, resp.ContentLength)}
		return resp, nil
	}
	_ = resp.Body.Close()
	return nil, err
}

func isDenied(err error) bool {
	return statusOf(err) == http.StatusUnauthorized || statusOf(err) == http.StatusForbidden
}

// whole runs a transfer again when its body breaks off, and words its error.
func (b *sandbox) whole(ctx context.Context, address string, transfer func() error) error {
	before := b.downloaded
	err := transfer()
	for try := 1; try < maxTries && isCutOff(err) && b.sleep(ctx, b.backoff(try)); try++ {
		b.downloaded = before
		err = transfer()
	}
	return explain(err, func(err error) error { return downloadError(address, err) })
}

// save downloads into the sandbox.
func (b *sandbox) save(ctx context.Context, r request, name string) (p payload, header http.Header, err error) {
	first := len(b.staged)
	err = b.whole(ctx, r.url, func() error {
		b.discard(first)
		resp, err := b.get(ctx, r)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		content, err := b.stage(ctx, resp.Body)
		p, header = payload{content, name, modeFile}, resp.Header
		return err
	})
	return p, header, err
}

// A document is metadata that was read into memory.
type document struct {
	data   []byte
	header http.Header
	url    *url.URL // after redirects
}

func (b *sandbox) document(ctx context.Context, r request) (d document, err error) {
	err = b.whole(ctx, r.url, func() error {
		resp, err := b.get(ctx, r)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		d.header, d.url = resp.Header, resp.Request.URL
		d.data, err = readDocument(resp.Body, redact(r.url))
		return err
	})
	return d, err
}

func readDocument(r io.Reader, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxDocument+1))
	if len(data) > maxDocument {
		return nil, failf("%s is larger than the limit of %s for metadata", name, byteCount(maxDocument))
	}
	return data, err
}

// record downloads a JSON object.
func (b *sandbox) record(ctx context.Context, r request) (record, error) {
	d, err := b.document(ctx, r)
	if err != nil {
		return nil, err
	}
	return parseRecord(d.data, redact(r.url))
}

// pages visits a listing and the pages that its Link headers name, on the same host.
func (b *sandbox) pages(ctx context.Context, r request, visit func(document) error) error {
	for range maxPages {
		d, err := b.document(ctx, r)
		if err == nil {
			err = visit(d)
		}
		if err != nil {
			return err
		}
		next := d.next()
		if next == nil {
			return nil
		}
		if next.Scheme != d.url.Scheme || next.Host != d.url.Host {
			return failf("the next page of %s is on another host", redact(r.url))
		}
		r.url = next.String()
	}
	return failf("%s has more than the limit of %d pages", redact(r.url), maxPages)
}

func (d document) next() *url.URL {
	for link := range strings.SplitSeq(strings.Join(d.header.Values("Link"), ","), "<") {
		if target, params, _ := strings.Cut(link, ">"); strings.Contains(strings.ReplaceAll(params, `"`, ""), "rel=next") {
			next, _ := d.url.Parse(target)
			return next
		}
	}
	return nil
}

// A record is a JSON object. Unlike a struct it matches keys exactly, as the clients do:
// with "url" beside "URL", we must not read the one that they ignore.
type record map[string]any

func parseRecord(data []byte, name string) (record, error) {
	var r record
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &r); err != nil || r == nil {
		return nil, failf("%s is not a JSON object: %v", name, cmp.Or[any](err, "it is null")).hint("check the address, or tell its publisher")
	}
	return r, nil
}

func (r record) text(key string) string {
	text, _ := r[key].(string)
	return text
}

func (r record) child(key string) record { return asRecord(r[key]) }

func (r record) list(key string) []any {
	list, _ := r[key].([]any)
	return list
}

func asRecord(value any) record {
	fields, _ := value.(map[string]any)
	return fields
}

// checkDigest reads r to its end and compares it with want, written ALGORITHM:HEX.
func checkDigest(name string, r io.Reader, want string) error {
	algorithm, sum, _ := strings.Cut(strings.ToLower(want), ":")
	kind, known := map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}[algorithm]
	if raw, err := hex.DecodeString(sum); !known || err != nil || len(raw) != kind.Size() {
		return corrupt("the digest %.140q given for %s is not valid", want, name)
	}
	hash := kind.New()
	if _, err := io.Copy(hash, r); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != sum {
		return corrupt("%s has the digest %s:%s, and should have %s:%s", name, algorithm, got, algorithm, sum)
	}
	return nil
}

func corrupt(format string, args ...any) error {
	return failf("integrity failure: "+format, args...).is(ErrIntegrity).
		hint("what was served is not what was published: do not install it, and tell the publisher")
}

// A body is a reply being read.
type body struct {
	io.ReadCloser
	box   *sandbox
	read  int64
	shown progress
}

func (r *body) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	r.read += int64(n)
	if r.box.downloaded += int64(n); r.box.downloaded > r.box.limits.Bytes {
		return 0, r.box.limits.tooLarge()
	}
	r.shown.at(r.read)
	return n, err
}

// progress speaks up about a transfer once it has taken a while, and then now and again.
type progress struct {
	notify func(string)
	name   string
	total  int64 // negative if unknown
	every  time.Duration
	due    time.Time
}

func (j job) newProgress(address string, total int64) progress {
	name, _, _ := strings.Cut(redact(address), "?")
	every := 15 * cmp.Or(j.opts.pause, firstPause)
	return progress{notify: j.notify, name: path.Base(name), total: total, every: every, due: time.Now().Add(every)}
}

func (p *progress) at(done int64) {
	if time.Now().Before(p.due) {
		return
	}
	p.due = time.Now().Add(p.every)
	message := fmt.Sprintf("downloading %s: %.1f", p.name, float64(done)/(1<<20))
	if p.total > 0 {
		message += fmt.Sprintf(" of %.1f", float64(p.total)/(1<<20))
	}
	p.notify(message + " MiB")
}
