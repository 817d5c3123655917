package sandbox

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/skillvet/skillvet/vet"
)

// A process is the parent's handle on one worker.
type process struct {
	cmd         *exec.Cmd
	to          io.Writer
	from        *bufio.Reader
	out         encoder
	room        [16 << 10]byte // for a frame from the worker
	stderr      head
	confinement string
}

type result struct {
	report *vet.Report
	err    error
}

func start(procs int) (*process, error) {
	executable, err := self()
	if err != nil {
		return nil, err
	}
	p := &process{}
	p.cmd = &exec.Cmd{
		Path: executable,
		Args: []string{os.Args[0], WorkerFlag},
		// The user's environment holds tokens, and a worker needs none of it.
		// It turns the collector on when it has a job.
		Env:         []string{"GOMAXPROCS=" + strconv.Itoa(procs), "GOGC=off", "GOTRACEBACK=none"},
		Stderr:      &p.stderr,
		SysProcAttr: ownGroup(),
	}
	if p.to, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	from, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.from = bufio.NewReaderSize(from, 64<<10)
	if err := launch(p.cmd, procs); err != nil {
		return nil, err
	}
	return p, nil
}

// run sends a job and answers the worker until it has a result. After an error the worker
// is of no more use.
func (p *process) run(fsys fs.FS, j *job) (result, error) {
	encoded, err := json.Marshal(j)
	if err != nil {
		return result{err: err}, nil
	}
	h := host{fsys: fsys, out: &p.out}
	defer h.close()
	p.out.begin(frameJob)
	p.out.text(string(encoded))
	// A project holds credentials that a check must not open, so nothing of it is read ahead.
	if j.Check == nil {
		h.anticipate()
	} else if j.Check.home != nil {
		h.home = &host{fsys: j.Check.home, out: &p.out}
		defer h.home.close()
	}
	if err := p.out.send(p.to); err != nil {
		return result{}, err
	}

	for {
		kind, frame, err := receive(p.from, p.room[:])
		if err != nil {
			return result{}, err
		}
		switch kind {
		case frameHello:
			p.confinement = frame.text()
		case frameQuestion:
			p.out.begin(frameAnswer)
			h.answer(frame.question())
			if err := p.out.send(p.to); err != nil {
				return result{}, err
			}
		case frameReport:
			var report *vet.Report
			if frame.value(reflect.ValueOf(&report).Elem()); frame.failed || len(frame.buf) > 0 || report == nil {
				return result{}, errProtocol
			}
			return result{report: report}, nil
		case frameError:
			if err := frame.err(); err != nil && !frame.failed {
				return result{err: err}, nil
			}
			return result{}, errProtocol
		default:
			return result{}, errProtocol
		}
	}
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // It fails only if the worker has gone.

// stop ends the worker and says why it failed, given the error that run returned.
func (p *process) stop(broken error) string {
	if broken == nil || errors.Is(broken, errProtocol) {
		p.kill()
	}
	// A worker that closed its pipe is on its way out, and its own exit status says more.
	defer time.AfterFunc(time.Second, p.kill).Stop()
	exit := p.cmd.Wait()
	if errors.Is(broken, errProtocol) || exit == nil {
		return "the worker broke off its answer"
	}
	// Only words of the runtime and of vet are repeated: any other panic may quote a secret.
	for line := range strings.Lines(string(p.stderr)) {
		line = strings.TrimSpace(line)
		if cause, ok := strings.CutPrefix(line, "vet: "); ok {
			return cause
		}
		if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: runtime error: ") {
			return "the worker crashed (" + line + ")"
		}
	}
	return "the worker ended (" + exit.Error() + ")"
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const limit = 2048
	*h = append(*h, p[:min(len(p), limit-len(*h))]...)
	return len(p), nil
}
