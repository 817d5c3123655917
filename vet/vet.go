// Package vet works out what an agent skill or plugin can do, and judges it.
package vet

import (
	"context"
	"errors"
	"io/fs"
)

// ErrNothingToRead is returned for a tree that holds no file.
var ErrNothingToRead = errors.New("nothing to read")

// Options configures [Scan]. The zero value is the safe default.
type Options struct {
	Source string `json:"source,omitempty"`
	Name   string `json:"name,omitempty"`
	Origin Origin `json:"origin,omitzero"`
	Skill  string `json:"skill,omitempty"`
	All    bool   `json:"all,omitempty"`
	Policy Policy `json:"policy,omitzero"`
}

// Scan vets every asset in a tree.
func Scan(ctx context.Context, fsys fs.FS, opts Options) (*Report, error) {
	return Incomplete(opts, "the analysis is not connected"), nil
}

// Incomplete returns the report for a scan that did not finish.
func Incomplete(opts Options, reason string) *Report {
	return &Report{SchemaVersion: SchemaVersion, Source: opts.Source, Origin: opts.Origin, Verdict: Suspicious, Confidence: "low"}
}
