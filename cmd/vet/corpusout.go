package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/skillvet/skillvet/cmd/vet/internal/render"
)

// sheets are the outputs of a corpus. Stdout gets each row at once. A file's rows wait in a
// spool, so that a run that is killed leaves the old file and no draft.
type sheets []sheet

type sheet struct {
	render.Table
	out   *outputFlags
	spool *spool
}

func (b *batch) openSheets(ctx context.Context, page render.Corpus) (all sheets, err error) {
	for _, out := range b.out.outputs {
		s := sheet{out: out}
		var w io.Writer = &stream{ctx: ctx, file: b.con.stdout, name: "the output"}
		if page.Style = b.con.style(b.con.stdout); out.path != "" {
			if s.spool, err = newSpool(); err != nil {
				return all, writeError(os.TempDir(), err)
			}
			w, page.Color = &stream{ctx: ctx, file: s.spool.File, name: os.TempDir()}, false
		} else if isTerminal(b.con.stdout) {
			w = belowProgress{b.con, w}
		}
		s.Table = page.Table(w, out.format)
		all = append(all, s)
	}
	return all, nil
}

func (all sheets) add(row render.Row) error {
	for _, s := range all {
		if err := s.Add(row); err != nil {
			return err
		}
	}
	return nil
}

func (all sheets) finish(ctx context.Context, con *console, totals render.Totals) error {
	for _, s := range all {
		err := s.End(totals)
		if err == nil && s.spool != nil {
			err = s.out.write(ctx, con, func(w io.Writer, _ render.Style) error {
				_, err := s.spool.Seek(0, io.SeekStart)
				if err == nil {
					_, err = io.Copy(w, s.spool)
				}
				return err
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (all sheets) discard() {
	for _, s := range all {
		if s.spool != nil {
			s.spool.Close()
		}
	}
}

// A spool is a temporary file. Where an open file outlives its name, it has none.
type spool struct {
	*os.File
	named bool
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "vet-")
	if err != nil {
		return nil, err
	}
	return &spool{File: file, named: os.Remove(file.Name()) != nil}, nil
}

func spoolOf(in io.Reader) (*spool, error) {
	s, err := newSpool()
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(s.File, in); err == nil {
		_, err = s.Seek(0, io.SeekStart)
	}
	if err != nil {
		s.Close()
	}
	return s, err
}

func (s *spool) Close() error {
	if s.named {
		defer os.Remove(s.Name())
	}
	return s.File.Close()
}

// belowProgress writes to the screen that the progress line is on.
type belowProgress struct {
	con *console
	w   io.Writer
}

func (b belowProgress) Write(p []byte) (n int, err error) {
	b.con.withoutProgress(func() { n, err = b.w.Write(p) })
	return n, err
}

// progress shows how far a corpus is: in place on a terminal, and now and then in a log.
type progress struct {
	total int
	began time.Time
	stop  func()

	mu     sync.Mutex
	tally  render.Tally
	reused int
}

func startProgress(con *console, total int) *progress {
	p := &progress{total: total, began: time.Now(), stop: func() {}}
	if con.quiet {
		return p
	}
	every, show := 10*time.Second, con.note
	if drawsOn(con.stderr) {
		every, show = 200*time.Millisecond, con.progress
	}
	ticker, done := time.NewTicker(every), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				show(p.status(time.Since(p.began)))
			case <-done:
				return
			}
		}
	}()
	p.stop = func() {
		ticker.Stop()
		done <- struct{}{}
		con.clearProgress()
	}
	return p
}

func (p *progress) update(tally render.Tally, reused int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tally, p.reused = tally, reused
}

func (p *progress) status(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	done := p.tally.Total()
	if done == 0 {
		return fmt.Sprintf("0/%d", p.total)
	}
	// While a resumed run passes over what it had, the rest would look free.
	worked := done - p.reused
	if worked < done/10+1 {
		worked = done
	}
	left := time.Duration(float64(elapsed) * float64(p.total-done) / float64(worked))
	flagged := p.tally.Malicious + p.tally.Suspicious
	return fmt.Sprintf("%d/%d, about %v left: %d flagged, %d not vetted", done, p.total, (left + time.Second/2).Round(time.Second), flagged, p.tally.NotVetted)
}
