package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/skillvet/skillvet/cmd/internal/input"
)

const (
	// maxTries is how often a job may be tried alone, and take its worker down, before it is an error.
	maxTries = 3
	// batchPerCPU is how many jobs a worker holds for each of its CPUs.
	batchPerCPU = 16
)

// A worker takes a batch of jobs, audits them, stores their results and only then
// acknowledges them. While it lives, it keeps renewing its lease on the batch.
type worker struct {
	jobs, perHost           int
	untilDone, withoutCache bool
	lease                   time.Duration

	*queue
	consumer jetstream.Consumer
	// nowhere is an empty folder.
	nowhere string
	// current is the run of the latest batch.
	current *openRun
}

// A delivery is a job and the message that brought it.
type delivery struct {
	job
	msg jetstream.Msg
}

func workCommand(f *connectFlags) *cobra.Command {
	w := new(worker)
	cmd := &cobra.Command{
		Use:   "work",
		Short: "Vet queued entries; run as many of these as you like",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if w.jobs < 0 || w.perHost < 0 || w.lease < time.Second {
				return errors.New("--jobs and --per-host cannot be negative, nor --lease less than 1s")
			}
			w.jobs = cmp.Or(w.jobs, runtime.GOMAXPROCS(0))
			if w.queue, err = f.connect(cmd.Context()); err != nil {
				return err
			}
			defer w.close()
			if w.nowhere = input.CacheDir("fleet-empty"); w.nowhere == "" || os.MkdirAll(w.nowhere, 0o700) != nil {
				w.nowhere = string(filepath.Separator)
			}
			defer func() { w.current.close() }()
			if err := w.run(cmd.Context()); cmd.Context().Err() == nil || w.untilDone {
				return err
			}
			return nil // A signal is how a standing worker is meant to end.
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&w.untilDone, "until-done", false, "exit once the queue is empty, and do not wait for more")
	flags.IntVarP(&w.jobs, "jobs", "j", 0, "analyse `N` entries at once (default one for each CPU)")
	flags.IntVar(&w.perHost, "per-host", 0, "fetch `N` entries at once from one host (default 4)")
	flags.BoolVar(&w.withoutCache, "no-cache", false, "neither read nor write the cache of reports")
	flags.DurationVar(&w.lease, "lease", 30*time.Second, "hand on the jobs of a worker that is silent for `TIME`; the latest worker's value holds")
	return cmd
}

func (w *worker) run(ctx context.Context) error {
	err := w.retry(ctx, func(ctx context.Context) (err error) {
		w.consumer, err = w.queue.jobs.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: workers, AckPolicy: jetstream.AckExplicitPolicy, AckWait: w.lease, MaxAckPending: -1,
		})
		return err
	})
	for err == nil {
		batch := w.take(ctx)
		if len(batch) > 0 {
			err = w.process(ctx, batch)
			continue
		}
		var info *jetstream.ConsumerInfo
		err = w.retry(ctx, func(ctx context.Context) (err error) {
			info, err = w.consumer.Info(ctx)
			return err
		})
		if err == nil && w.untilDone && info.NumPending == 0 && info.NumAckPending == 0 {
			return nil
		}
		if err == nil && !pause(ctx) {
			return ctx.Err()
		}
	}
	return err
}

// take leaves errors to the request that follows an empty batch.
func (w *worker) take(ctx context.Context) (batch []delivery) {
	if ctx.Err() != nil || !w.conn.IsConnected() {
		return nil
	}
	fetched, err := w.consumer.Fetch(batchPerCPU*w.jobs, jetstream.FetchMaxWait(200*time.Millisecond))
	if err != nil {
		return nil
	}
	for msg := range fetched.Messages() {
		d := delivery{msg: msg}
		if json.Unmarshal(msg.Data(), &d.job) != nil || checkRunName(d.Run) != nil || d.subject(jobPrefix) != msg.Subject() {
			note("dropping a malformed job, %s", msg.Subject())
			_ = msg.Term() // If this is lost, the job comes again.
			continue
		}
		batch = append(batch, d)
	}
	return batch
}

func (w *worker) process(ctx context.Context, batch []delivery) error {
	defer w.renew(batch)()
	// One that comes again may be what took its last worker down. It is tried alone, so
	// that the others of that batch are not blamed.
	var fresh, again []delivery
	for _, d := range batch {
		if meta, err := d.msg.Metadata(); err == nil && meta.NumDelivered == 1 {
			fresh = append(fresh, d)
		} else {
			again = append(again, d)
		}
	}
	for len(fresh) > 0 {
		n := slices.IndexFunc(fresh, func(d delivery) bool { return d.Run != fresh[0].Run })
		if n < 0 {
			n = len(fresh)
		}
		if err := w.audit(ctx, fresh[:n]); err != nil {
			return err
		}
		fresh = fresh[n:]
	}
	for _, d := range again {
		if err := w.tryAlone(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// renew keeps a batch from being handed on, until the function that it returns is called.
// The server ignores a renewal of what has been acknowledged.
func (w *worker) renew(batch []delivery) (stop func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		every := min(w.lease, w.consumer.CachedInfo().Config.AckWait) / 4
		for {
			select {
			case <-done:
				return
			case <-time.After(every):
			}
			for _, d := range batch {
				_ = d.msg.InProgress() // At worst the job is done twice.
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
		for _, d := range batch {
			_ = d.msg.Nak() // What is left goes back at once. This too does nothing after an acknowledgement.
		}
	}
}

func (w *worker) tryAlone(ctx context.Context, d delivery) error {
	if earlier, err := w.get(ctx, d.subject(oncePrefix+"result.")); err != nil {
		return err
	} else if earlier != nil {
		_ = d.msg.Ack() // If this is lost too, the job comes once more.
		return nil
	}
	mark := []byte(rand.Text())
	for try := range maxTries {
		subject := d.subject(oncePrefix+"try.") + "." + strconv.Itoa(try)
		// Reading the mark back tells whose it is even if the answer to writing it was lost.
		if err := w.putOnce(ctx, subject, mark); err != nil {
			return err
		}
		if stored, err := w.get(ctx, subject); err != nil {
			return err
		} else if slices.Equal(stored, mark) {
			return w.audit(ctx, []delivery{d})
		}
	}
	return w.finish(ctx, d, d.failed(fmt.Errorf("gave up: %d workers in a row stopped while they were vetting it", maxTries)))
}
