// Package corpus vets many sources in one run.
//
// [Audit] fetches and scans them side by side and yields a result for each, in order.
// One entry's failure never stops the rest, and is never a report.
package corpus

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"sync"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/vet"
)

// lookahead is how many results, for each concurrent scan, may wait behind a slow entry.
const lookahead = 64

// An Entry is one thing to vet.
type Entry struct {
	// Source is anything that [fetch.Open] accepts.
	Source string
	// Skill, if set, narrows the scan to one skill, in place of any that Source names.
	Skill string
}

// Options configures [Audit]. The zero value is the safe default.
type Options struct {
	// Concurrency is the most entries that are open at once. Zero means one for each CPU.
	Concurrency int
	// Fetch configures every fetch. Its callbacks may run concurrently.
	Fetch fetch.Options
	// All and Policy are passed to every scan.
	All    bool
	Policy vet.Policy
	// Scan replaces [vet.Scan], for example to analyse in another process.
	// It is called concurrently.
	Scan func(context.Context, fs.FS, vet.Options) (*vet.Report, error)
}

// A Result holds either the report of an entry or the reason that there is none.
type Result struct {
	// Source is that of the entry, with any credentials in it masked.
	Source string
	Report *vet.Report
	Err    error
}

// Audit yields one result for each entry, in the order of the entries. Once ctx is done,
// the remaining entries yield its error. When the loop ends, early or not, every fetch and
// scan has ended and its temporary files are gone.
func Audit(ctx context.Context, entries iter.Seq[Entry], opts Options) iter.Seq[Result] {
	workers := opts.Concurrency
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	if opts.Scan == nil {
		opts.Scan = vet.Scan
	}
	type task struct {
		entry  Entry
		result chan Result
	}
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		todo := make(chan task, workers*lookahead)
		var running sync.WaitGroup
		defer func() {
			cancel()
			close(todo)
			running.Wait()
		}()
		for range workers {
			running.Go(func() {
				for t := range todo {
					t.result <- vetEntry(ctx, t.entry, &opts)
				}
			})
		}

		var pending []chan Result
		for entry := range entries {
			t := task{entry: entry, result: make(chan Result, 1)}
			todo <- t
			pending = append(pending, t.result)
			for len(pending) == cap(todo) || len(pending) > 0 && len(pending[0]) > 0 {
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

func vetEntry(ctx context.Context, entry Entry, opts *Options) (result Result) {
	result.Source = maskCredentials(entry.Source)
	if result.Err = ctx.Err(); result.Err != nil {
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

	source, err := fetch.Open(ctx, entry.Source, opts.Fetch)
	if err != nil {
		result.Err = err
		return result
	}
	defer source.Close()

	result.Report, result.Err = opts.Scan(ctx, source, vet.Options{
		Source: result.Source,
		Name:   source.Name,
		Origin: vet.Origin(source.Origin),
		Skill:  cmp.Or(entry.Skill, source.Skill),
		All:    opts.All,
		Policy: opts.Policy,
	})
	return result
}
