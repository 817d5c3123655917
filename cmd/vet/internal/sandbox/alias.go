// Package sandbox forwards to cmd/internal/sandbox, which vet shares with vet-fleet.
package sandbox

import "github.com/skillvet/skillvet/cmd/internal/sandbox"

// Pool is [sandbox.Pool].
type Pool = sandbox.Pool
