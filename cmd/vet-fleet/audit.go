package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/skillvet/skillvet/cmd/internal/input"
	"github.com/skillvet/skillvet/cmd/internal/sandbox"
	"github.com/skillvet/skillvet/corpus"
	"github.com/skillvet/skillvet/fetch/provenance"
)

// An openRun is what a worker keeps between the batches of one run.
type openRun struct {
	*plan
	opts       corpus.Options
	pool       *sandbox.Pool
	collection *corpus.Collection
	// entries are those of the collection, by source. It may have changed since it was submitted.
	entries map[string][]corpus.Entry
	// broken is why this machine can vet nothing of the run.
	broken error
}

func (w *worker) open(ctx context.Context, p *plan) *openRun {
	r := &openRun{plan: p, opts: p.options(), pool: sandbox.New(sandbox.Options{Workers: w.jobs, Timeout: p.Timeout})}
	r.opts.Scan, r.opts.Concurrency, r.opts.PerHost = r.pool.Scan, 2*w.jobs, w.perHost
	if !w.withoutCache {
		r.opts.Cache = input.CacheDir("corpus")
	}
	var trust provenance.Options
	for _, signer := range p.Policy.Signature.Identities {
		trust.Identities = append(trust.Identities, provenance.Identity(signer))
	}
	if len(trust.Identities) > 0 {
		if r.opts.Verifier, r.broken = provenance.New(trust); r.broken != nil {
			return r
		}
	}
	// Relative paths mean what they meant to the submitter. Without any, owner/repo must
	// not find a folder of that name wherever this worker happens to be.
	dir := p.Dir
	if dir == "" {
		dir = w.nowhere
	}
	if err := os.Chdir(dir); err != nil {
		r.broken = fmt.Errorf("the run names local files, and its worker does not have the folder: %w", err)
	} else if p.Collection != "" {
		if r.collection, r.broken = corpus.List(ctx, p.Collection, r.opts); r.broken == nil {
			r.entries = map[string][]corpus.Entry{}
			for _, e := range r.collection.Entries {
				r.entries[e.Source] = append(r.entries[e.Source], e)
			}
		}
	}
	return r
}

func (r *openRun) close() {
	if r == nil {
		return
	}
	if r.pool.Close(); r.collection != nil {
		r.collection.Close()
	}
}

func (r *openRun) entry(j job) (corpus.Entry, error) {
	switch twins := r.entries[j.Source]; {
	case r.broken != nil:
		return corpus.Entry{}, r.broken
	case r.Collection == "":
		return corpus.Entry{Source: j.Source}, nil
	case j.Twin < 0 || j.Twin >= len(twins):
		return corpus.Entry{}, errors.New("the source no longer lists it")
	default:
		return twins[j.Twin], nil
	}
}

// audit gives a result to each of some jobs of one run.
func (w *worker) audit(ctx context.Context, batch []delivery) error {
	// The plan is read each time, to notice a run that has been forgotten.
	p, err := w.plan(ctx, batch[0].Run)
	if errors.Is(err, errNoRun) {
		for _, d := range batch {
			_ = d.msg.Term() // If this is lost, the job comes again.
		}
		return nil
	}
	if err != nil {
		return err
	}
	if r := w.current; r == nil || r.Run != p.Run || r.broken != nil {
		r.close()
		w.current = w.open(ctx, p)
	}
	var (
		entries []corpus.Entry
		open    []delivery
	)
	for _, d := range batch {
		if e, err := w.current.entry(d.job); err == nil {
			entries, open = append(entries, e), append(open, d)
		} else if err := w.finish(ctx, d, d.failed(err)); err != nil {
			return err
		}
	}
	for result := range corpus.Audit(ctx, slices.Values(entries), w.current.opts) {
		if err := w.finish(ctx, open[0], result); err != nil {
			return err
		}
		open = open[1:]
	}
	return nil
}

func (w *worker) finish(ctx context.Context, d delivery, result corpus.Result) error {
	// An interruption is the worker's failure, and not the entry's.
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := w.putResult(ctx, d.job, result); err != nil {
		return fmt.Errorf("cannot store a result: %w", err)
	}
	_ = d.msg.Ack() // If this is lost, the job comes again and finds its result.
	return nil
}
