//go:build !linux

package sandbox

import (
	"os"
	"os/exec"
	"runtime"
)

func confine() string {
	return "files and network not restricted (not available on " + runtime.GOOS + ")"
}

func self() (string, error) { return os.Executable() }

func relaxTimers() {}

func launch(cmd *exec.Cmd, _ int) error { return cmd.Start() }
