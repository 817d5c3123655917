//go:build !unix

package fetch

import (
	"os"
	"os/exec"
)

const readFlags = os.O_RDONLY

// isolate keeps the default: cancelling kills git, and its helpers end when
// their pipes close.
func isolate(*exec.Cmd) {}
