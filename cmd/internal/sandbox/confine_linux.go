package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	llsyscall "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// firstNetworkABI is the Landlock version (Linux 6.7) that can deny TCP.
const firstNetworkABI = 4

// confine gives up every access that the kernel's Landlock can deny, and describes the result.
func confine() string {
	// A pipe that holds a whole job saves context switches. A smaller one still works.
	_, _ = unix.FcntlInt(uintptr(unix.Stdin), unix.F_SETPIPE_SZ, chunkSize)

	abi, err := llsyscall.LandlockGetABIVersion()
	if err != nil || abi < 1 {
		return "files and network not restricted (this kernel offers no Landlock)"
	}
	if err := landlock.V11.BestEffort().Restrict(); err != nil {
		return fmt.Sprintf("files and network not restricted (%v)", err)
	}
	if abi < firstNetworkABI {
		return fmt.Sprintf("no files, network not restricted (Landlock ABI %d)", abi)
	}
	return fmt.Sprintf("no files, no TCP (Landlock ABI %d)", abi)
}

// self names the running executable, even if an upgrade has replaced it on disk.
func self() (string, error) {
	const link = "/proc/self/exe"
	if _, err := os.Stat(link); err == nil {
		return link, nil
	}
	return os.Executable()
}

// relaxTimers lets a parent's timers be a little late. Its runtime then wakes less often after each wait for a worker.
var relaxTimers = sync.OnceFunc(func() {
	const slack = 500 * time.Microsecond
	_ = llsyscall.AllThreadsPrctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0) // It only saves work.
})

// launch starts a worker. If it has one processor, its timers may be late: after each wait
// for a job, the runtime would otherwise wake some fifty times to look for stuck goroutines.
// With more, a processor that naps would hold up the collector.
func launch(cmd *exec.Cmd, procs int) error {
	const slack = 10 * time.Millisecond
	if procs > 1 {
		return cmd.Start()
	}
	// The setting belongs to a thread, and a child inherits it. Zero restores the default.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
	defer func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }()
	return cmd.Start()
}
