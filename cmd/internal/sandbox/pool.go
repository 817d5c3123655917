// Package sandbox runs [vet.Scan] and [vet.Check] in worker processes, so that hostile input which
// crashes, stalls or subverts a parser costs one incomplete report and nothing more.
//
// A [Pool] re-executes the running program, whose main function hands over to [Serve].
// A worker opens no file: it sees the tree only through its pipe.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"time"

	"github.com/skillvet/skillvet/vet"
)

// The limits of one scan, unless Options sets others.
const (
	DefaultTimeout = 5 * time.Minute
	DefaultMemory  = 2 << 30
)

// Options configures a Pool.
type Options struct {
	// Workers is the most scans that run at once. Zero means one.
	Workers int
	// Timeout and Memory, in bytes, limit each scan.
	Timeout time.Duration
	Memory  int64
	// Confined, if set, is called once with what this machine took away from the workers.
	Confined func(description string)
}

// A Pool starts workers as they are needed and keeps them for the next scan.
// It is safe for concurrent use.
type Pool struct {
	opts Options
	// idle holds a value for each free place: a worker, or nil where none is running.
	idle     chan *process
	announce sync.Once
}

// New returns a pool, which the caller must close.
func New(opts Options) *Pool {
	opts.Workers = max(opts.Workers, 1)
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	opts.Memory = cmp.Or(opts.Memory, DefaultMemory)
	if opts.Workers > 1 {
		relaxTimers()
	}
	p := &Pool{opts: opts, idle: make(chan *process, opts.Workers)}
	for range opts.Workers {
		p.idle <- nil
	}
	return p
}

// Scan is [vet.Scan] in a worker. A worker that dies or is late gives an incomplete
// report, not an error, and the next scan gets a new worker.
func (p *Pool) Scan(ctx context.Context, fsys fs.FS, opts vet.Options) (*vet.Report, error) {
	return p.do(ctx, fsys, job{Options: opts}, func(reason string) (*vet.Report, error) { return vet.Incomplete(opts, reason), nil })
}

// do runs a job. If its worker dies or is late, the result is that of unfinished.
func (p *Pool) do(ctx context.Context, fsys fs.FS, j job, unfinished func(reason string) (*vet.Report, error)) (*vet.Report, error) {
	var worker *process
	select {
	case worker = <-p.idle:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	defer func() { p.idle <- worker }()

	if worker == nil {
		var err error
		if worker, err = start(max(runtime.GOMAXPROCS(0)/p.opts.Workers, 1)); err != nil {
			return nil, fmt.Errorf("cannot start the analysis worker: %w", err)
		}
	}

	j.Memory, j.Timeout = p.opts.Memory, p.opts.Timeout
	limited, cancel := context.WithTimeout(ctx, p.opts.Timeout)
	defer cancel()
	spare := context.AfterFunc(limited, worker.kill)
	result, broken := worker.run(fsys, &j)
	spared := spare()

	if p.opts.Confined != nil && worker.confinement != "" {
		p.announce.Do(func() { p.opts.Confined(worker.confinement) })
	}
	var cause string
	if broken != nil || !spared {
		cause, worker = worker.stop(broken), nil
	}
	switch {
	case broken == nil:
		return result.report, result.err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return unfinished(fmt.Sprintf("the analysis took longer than %v", p.opts.Timeout))
	}
	return unfinished("the analysis stopped: " + cause)
}

// Close waits for running scans and ends every worker. The pool is then unusable.
func (p *Pool) Close() {
	for range p.opts.Workers {
		if worker := <-p.idle; worker != nil {
			worker.stop(nil)
		}
	}
}
