package sandbox

import "syscall"

// ownGroup keeps Ctrl-C from a worker, whose death would otherwise look like a crash.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
