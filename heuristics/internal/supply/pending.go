// Package supply reads what a package asks package managers to install.
package supply

import "github.com/skillvet/skillvet/heuristics/signal"

// LookAlike is not written yet.
func LookAlike(_, _ string) (wellKnown string, ok bool) { return "", false }

// Manifest is not written yet.
func Manifest(_, _ string) []signal.Signal { return nil }
