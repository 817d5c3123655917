//go:build !linux

package sandbox

import (
	"os"
	"runtime"
)

func confine() string {
	return "files and network not restricted (not available on " + runtime.GOOS + ")"
}

func self() (string, error) { return os.Executable() }
