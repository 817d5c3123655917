//go:build unix

package fetch

import (
	"os"
	"os/exec"
	"syscall"
)

// readFlags cannot block, even if a file became a FIFO after it was checked.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// isolate gives cmd a session of its own, so that it has no terminal to prompt
// on and cancelling it also ends its helpers (ssh, git-remote-https).
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
