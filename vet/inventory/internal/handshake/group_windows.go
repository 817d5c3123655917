package handshake

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// endGroup has no gentle form on Windows. It holds the process's handle, so that the id
// cannot have passed to another process.
func endGroup(leader *os.Process, _ bool) {
	_ = leader.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	})
	_ = leader.Kill() // It fails when the process is already gone.
}
