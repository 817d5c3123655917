package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/skillvet/skillvet/vet"
)

// WorkerFlag is the only argument of a worker process. A program that makes a [Pool]
// must call [Serve] when it is started with it.
const WorkerFlag = "--sandbox-worker"

const (
	// maxStack makes runaway recursion fail well inside the memory limit.
	maxStack = 256 << 20
	// watchEvery is how often a busy worker checks its memory and its parent.
	watchEvery = 50 * time.Millisecond
	// manyJobs is how many it takes to show that a worker will fill its heap.
	manyJobs = 4
)

// A ScanFunc analyses a tree, as [vet.Scan] does.
type ScanFunc func(context.Context, fs.FS, vet.Options) (*vet.Report, error)

// A job is what the parent asks of a worker, apart from the tree.
type job struct {
	Options vet.Options
	Memory  int64
	Timeout time.Duration
	// Check, if set, takes the place of Options.
	Check *check `json:",omitempty"`
}

func (j *job) run(t *tree, scan ScanFunc) (*vet.Report, error) {
	if j.Check != nil {
		return j.Check.run(t)
	}
	return scan(context.Background(), t, j.Options)
}

// Serve confines this process for good, then scans each tree that arrives on in until it
// is closed. The caller must exit when Serve returns: a scan may still be running.
func Serve(in io.Reader, out io.Writer, scan ScanFunc) error {
	parent := os.Getppid()
	debug.SetMaxStack(maxStack)

	var hello encoder
	hello.begin(frameHello)
	hello.text(confine())
	if err := hello.send(out); err != nil {
		return err
	}

	// One goroutine runs every job, so that its stack grows only once.
	started, done := make(chan *job), make(chan error, 1)
	go func() { done <- work(in, out, scan, started) }()
	return watch(parent, started, done)
}

// work announces each job on started, and its end with nil.
func work(in io.Reader, out io.Writer, scan ScanFunc, started chan<- *job) error {
	var reply encoder
	// The files of most jobs fit here. A scan keeps none of them once its report is sent.
	room := make([]byte, chunkSize)
	for jobs := 0; ; jobs++ {
		if jobs == manyJobs {
			useHugePages()
		}
		kind, frame, err := receive(in, room)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var j job
		if kind != frameJob || json.Unmarshal(frame.field(), &j) != nil {
			return errProtocol
		}
		t := &tree{in: in, to: out, sent: map[question][]byte{}, listings: map[string]listing{}}
		for len(frame.buf) > 0 {
			q := frame.question()
			t.sent[q] = frame.field()
		}

		started <- &j
		report, err := j.run(t, scan)
		started <- nil

		if err != nil {
			reply.begin(frameError)
			reply.err(err)
		} else {
			reply.begin(frameReport)
			reply.value(reflect.ValueOf(report))
		}
		if err := reply.send(out); err != nil {
			return err
		}
	}
}

// watch returns when the work ends, or when a job passes its memory limit or outlives
// the parent that should have ended it.
func watch(parent int, started <-chan *job, done <-chan error) error {
	var (
		current *job
		since   time.Time
		pace    pacer
	)
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case current = <-started:
			if current != nil {
				since = time.Now()
				pace.adjust(current.Memory)
			}
		case <-ticker.C:
			if current != nil {
				pace.adjust(current.Memory)
			}
			switch {
			case current == nil:
			case memoryInUse() > current.Memory:
				return fmt.Errorf("it needed more than %d MiB of memory", current.Memory>>20)
			case os.Getppid() != parent, time.Since(since) > current.Timeout+time.Second:
				return errors.New("its parent has gone")
			}
		}
	}
}

func memoryInUse() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64() - samples[2].Value.Uint64())
}
