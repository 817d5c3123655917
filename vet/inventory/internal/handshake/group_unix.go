//go:build !windows

package handshake

import (
	"os"
	"syscall"
)

// ownGroup makes a session, which also keeps a server from prompting on the terminal.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func endGroup(leader *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-leader.Pid, signal) // It fails when the group is already gone.
}
