package handshake

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// grace is how long a server has to end after its input closes, and again after TERM.
const grace = time.Second

// talkLocal does not use the SDK's command transport, which would leave the children of a
// launcher such as npx running.
func talkLocal(ctx context.Context, s Server, protocol string) ([]Item, error) {
	if stat, err := os.Stat(s.Dir); s.Dir != "" && (err != nil || !stat.IsDir()) {
		return nil, &Failure{NotFound, "the working folder does not exist"}
	}
	cmd := exec.Command(locate(s), s.Args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.Dir, append([]string{}, s.Env...), ownGroup()
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Wait would close a pipe of the command's own while the last answer is still in it.
	output, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout = theirs
	err = cmd.Start()
	theirs.Close()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot) || errors.Is(err, fs.ErrNotExist) {
		return nil, &Failure{NotFound, "the command does not exist"}
	} else if err != nil {
		return nil, &Failure{Failed, "the command could not be started"}
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome.
		close(exited)
	}()
	// A write to a server that never reads would outlast the context.
	defer context.AfterFunc(ctx, func() { input.Close(); output.Close() })()

	items, err := converse(ctx, &mcp.IOTransport{Reader: output, Writer: input, MaxLineLength: maxBytes}, protocol)
	input.Close()
	// The second round also ends what a server that has exited left behind.
	for _, force := range []bool{false, true} {
		select {
		case <-exited:
		case <-time.After(grace):
		}
		endGroup(cmd.Process, force)
	}
	<-exited
	if _, known := errors.AsType[*Failure](err); err != nil && !known && !errors.Is(err, errOpeningRefused) && cmd.ProcessState.ExitCode() > 0 {
		err = &Failure{Failed, "the server ended with " + cmd.ProcessState.String()}
	}
	return items, err
}

// locate finds a command as the server's own PATH and working folder have it.
func locate(s Server) string {
	if filepath.Base(s.Command) != s.Command {
		if full, err := filepath.Abs(filepath.Join(s.Dir, s.Command)); err == nil && !filepath.IsAbs(s.Command) {
			return full
		}
		return s.Command
	}
	search := ""
	for _, pair := range s.Env {
		if name, value, _ := strings.Cut(pair, "="); strings.EqualFold(name, "PATH") {
			search = value
		}
	}
	for _, dir := range filepath.SplitList(search) {
		if found, err := exec.LookPath(filepath.Join(dir, s.Command)); err == nil && filepath.IsAbs(dir) {
			return found
		}
	}
	return s.Command
}
