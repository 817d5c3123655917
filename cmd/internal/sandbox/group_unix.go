//go:build unix

package sandbox

import "syscall"

// ownGroup keeps Ctrl-C from a worker, whose death would otherwise look like a crash.
// The parent gets the signal and ends the worker.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
