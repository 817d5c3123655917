package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for them in the part of the heap that is about to be used, which spares
// page faults and address look-ups. The runtime has no setting for that, so a block is
// taken, marked and given back untouched.
func useHugePages() {
	_ = unix.Madvise(make([]byte, roomy*3/4), unix.MADV_HUGEPAGE)
	runtime.GC()
}
