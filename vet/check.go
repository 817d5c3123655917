package vet

import (
	"context"
	"io/fs"

	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/rule"
)

// CheckOptions configures [Check]. The zero value checks a whole project.
type CheckOptions struct {
	// Source and Origin are copied into the report.
	Source string
	Origin Origin
	// Name is the name of the root folder.
	Name   string
	Policy Policy
}

// Check lints a project's own agent files and runs the security rules on them. It
// returns [ErrNothingToRead] for a project that has none.
func Check(ctx context.Context, fsys fs.FS, opts CheckOptions) (*Report, error) {
	if err := opts.Policy.Validate(); err != nil {
		return nil, err
	}
	if fsys == nil {
		return nil, ErrNothingToRead
	}
	scan := Options{Source: opts.Source, Origin: opts.Origin, Name: opts.Name, Policy: opts.Policy}
	pkg, err := fact.Read(ctx, fsys, fact.Options{Name: opts.Name})
	if err != nil {
		return nil, explain(err, scan)
	}
	return newReport(pkg, rule.Catalogue(), scan), nil
}
