// Package corpus vets many sources in one run.
//
//	c, err := corpus.List(ctx, "owner/marketplace", opts)
//	if err != nil { ... }
//	defer c.Close()
//	for result := range corpus.Audit(ctx, slices.Values(c.Entries), opts) { ... }
//
// [Audit] fetches and scans entries side by side and yields a result for each, in order.
// One entry's failure never stops the rest, and is never a report.
package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"sync"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/fetch/provenance"
	"github.com/skillvet/skillvet/heuristics/redact"
	"github.com/skillvet/skillvet/vet"
)

const (
	// window is how many results may wait behind a slow entry.
	window = 2048
	// remoteAtOnce bounds the fetched entries that lie in temporary folders, over all hosts.
	remoteAtOnce   = 32
	defaultPerHost = 4
)

// ErrOffline is matched by the error of a source that [Options.Offline] kept from being fetched.
var ErrOffline = errors.New("not fetched while offline")

// An Entry is one thing to vet. Those of a [Collection] can be vetted only while it is open.
type Entry struct {
	// Source is anything that [fetch.Open] accepts.
	Source string
	// Skill, if set, narrows the scan to one skill, in place of any that Source names.
	Skill string
	// Name is the entry's name in its catalog, or its path in its folder. It may be empty.
	Name string

	// open, if set, replaces fetching Source, and host is then where it connects.
	open func(context.Context) (*tree, error)
	host string
}

// Options configures [List] and [Audit]. The zero value is the safe default.
type Options struct {
	// Concurrency is the most entries that are scanned at once. Zero means one for each CPU.
	Concurrency int
	// PerHost is the most entries that are fetched from one host at once. Zero means four.
	PerHost int
	// Offline makes an error of whatever needs the network.
	Offline bool
	// Fetch configures every fetch. Its callbacks may run concurrently.
	Fetch fetch.Options
	// Verifier checks the signatures of every entry. With nil they are checked, and no signer is trusted.
	Verifier *provenance.Verifier
	// All and Policy are passed to every scan.
	All    bool
	Policy vet.Policy
	// Scan replaces [vet.Scan], for example to analyse in another process. It is called
	// concurrently, and once for entries with the same content. A report of its own with
	// no digest is taken as unfinished, and is never reused.
	Scan func(context.Context, fs.FS, vet.Options) (*vet.Report, error)

	// Cache, if set, is a folder in which reports are kept for later runs of the same
	// executable, under a digest of their content and policy.
	Cache string
	// Direct hands each source to Scan as it is, with no cache, no sharing between identical
	// entries and no sketch. That is quicker for a few large sources.
	Direct bool
	// Journal, if set, is a file that records each remote entry as it is vetted. A run that
	// finds one there from the last day does not fetch it again. Remove the file once the
	// results are safe.
	Journal string
}

// Audit yields one result for each entry, in the order of the entries. Once ctx is done,
// the remaining entries yield its error. When the loop ends, early or not, every fetch and
// scan has ended and its temporary files are gone.
func Audit(ctx context.Context, entries iter.Seq[Entry], opts Options) iter.Seq[Result] {
	if opts.Concurrency <= 0 {
		opts.Concurrency = runtime.GOMAXPROCS(0)
	}
	if opts.PerHost <= 0 {
		opts.PerHost = defaultPerHost
	}
	if opts.Scan == nil {
		opts.Scan = vet.Scan
	}
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		opts := opts
		if opts.Fetch.Repositories == nil && !opts.Direct {
			opts.Fetch.Repositories = new(fetch.Repositories)
			defer opts.Fetch.Repositories.Close()
		}
		a := newAudit(ctx, opts)
		defer a.wait()
		defer cancel()

		var pending []chan Result
		for entry := range entries {
			pending = append(pending, a.start(entry))
			for len(pending) == window || len(pending) > 0 && len(pending[0]) > 0 {
				if !yield(<-pending[0]) {
					return
				}
				pending = pending[1:]
			}
		}
		for _, result := range pending {
			if !yield(<-result) {
				return
			}
		}
	}
}

// An audit is one run. Local entries queue for a fixed set of goroutines. A remote one has
// its own, so that waiting for a host holds up no other host and no scan.
type audit struct {
	Options
	trustsNobody bool
	ctx          context.Context
	cache        *cache
	journal      *journal

	running  sync.WaitGroup
	local    chan func()
	runners  int
	hosts    map[string]slots
	remote   slots
	scanning slots
}

// slots is a semaphore. Its holders all end with the context, so taking one needs no other way out.
type slots chan struct{}

func (s slots) take() { s <- struct{}{} }
func (s slots) give() { <-s }

func newAudit(ctx context.Context, opts Options) *audit {
	trustsNobody := opts.Verifier == nil
	if trustsNobody {
		opts.Verifier, _ = provenance.New(provenance.Options{}) // It has no file to fail on.
	}
	return &audit{
		Options: opts, trustsNobody: trustsNobody, ctx: ctx, cache: newCache(opts), journal: openJournal(opts),
		local: make(chan func(), window), hosts: map[string]slots{},
		remote: make(slots, max(remoteAtOnce, opts.PerHost)), scanning: make(slots, opts.Concurrency),
	}
}

func (a *audit) wait() {
	close(a.local)
	a.running.Wait()
	a.journal.close()
	a.cache.store.close()
}

func (a *audit) start(e Entry) chan Result {
	if e.open == nil {
		e.host, e.open = hostOf(e.Source), func(ctx context.Context) (*tree, error) {
			opts := a.Fetch
			opts.Skill = cmp.Or(e.Skill, opts.Skill)
			return whole(fetch.Open(ctx, e.Source, opts))
		}
	}
	done := make(chan Result, 1)
	result := Result{Source: redact.Source(e.Source)}
	if e.Name != "" {
		result.Name = redact.Source(e.Name)
	}
	switch {
	case e.host == "":
		if a.runners < a.Concurrency {
			a.runners++
			a.running.Go(func() {
				for task := range a.local {
					task()
				}
			})
		}
		a.local <- func() { done <- a.vet(e, result, func() {}) }
	case a.Offline:
		result.Err = offline(e.host)
		done <- result
	default:
		if a.hosts[e.host] == nil {
			a.hosts[e.host] = make(slots, a.PerHost)
		}
		host, id := a.hosts[e.host], a.journal.identify(result.Source, e.Skill)
		a.running.Go(func() { done <- a.vetRemote(e, result, host, id) })
	}
	return done
}

func offline(host string) error { return fmt.Errorf("%w: it is on %s", ErrOffline, host) }

func (a *audit) vetRemote(e Entry, result Result, host slots, id key) Result {
	if earlier, ok := a.journal.find(id); ok {
		return earlier
	}
	host.take()
	fetched := sync.OnceFunc(host.give)
	defer fetched()
	a.remote.take()
	defer a.remote.give()
	if result = a.vet(e, result, fetched); result.Err == nil && finished(result.Report) {
		a.journal.add(id, result)
	}
	return result
}

// vet completes a result. It calls fetched as soon as it has no more use for the network.
func (a *audit) vet(e Entry, blank Result, fetched func()) (result Result) {
	result = blank
	if result.Err = a.ctx.Err(); result.Err != nil {
		return result
	}
	defer func() {
		// The value of any other panic may quote what was being scanned.
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			result.Err = fmt.Errorf("vetting crashed: %w", cause)
		default:
			result.Err = fmt.Errorf("vetting crashed with a %T", cause)
		}
	}()

	t, err := e.open(a.ctx)
	fetched()
	if err != nil {
		result.Err = err
		return result
	}
	defer t.close()
	a.scanning.take()
	defer a.scanning.give()

	opts := vet.Options{
		Source: result.Source, Name: t.name, Origin: vet.Origin(t.origin), Skill: cmp.Or(e.Skill, t.skill), All: a.All, Policy: a.Policy,
	}
	// Checking a signature costs more than reading its skill. Where the files alone decide
	// the outcome, it is part of what is cached.
	var late *provenance.Verifier
	if a.trustsNobody && t.standsAlone() {
		late = a.Verifier
	} else if opts.Signatures, result.Err = verify(a.ctx, a.Verifier, t.src, t.dir); result.Err != nil {
		return result
	}
	found, reused, err := a.cache.scan(a.ctx, t.files, opts, late)
	if result.Err = err; err != nil {
		return result
	}
	// The report may be that of the same files from another place.
	found.Report.Source, found.Report.Origin = result.Source, vet.Origin(t.origin)
	found.Report.Origin.URL = redact.Source(t.origin.URL)
	result.Report, result.Sketch, result.Reused = found.Report, found.Sketch, reused
	return result
}

// finished tells a report from the stand-in for a scan that crashed or ran out of time.
func finished(r *vet.Report) bool { return r != nil && r.Digest != "" }
