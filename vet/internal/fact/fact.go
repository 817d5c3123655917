// Package fact walks a tree once and records what is in it: its assets, what they
// configure, what their code and prose do, and how each thing gets to run.
//
//	pkg, err := fact.Read(ctx, fsys, fact.Options{})
//
// It reads only the files of assets and those they name, each of them once. It follows
// no link out of the tree, and judges nothing.
package fact

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// The limits of one scan. Content beyond them is recorded as a [Gap].
const (
	MaxFileBytes  = 64 << 20
	MaxTotalBytes = 512 << 20
	MaxEntries    = 500_000
	MaxDepth      = 100
	// MaxLinkHops bounds a chain of links, and MaxLinked the files that links bring in.
	MaxLinkHops = 16
	MaxLinked   = 50_000
	// MaxNamed bounds the files outside an asset that it can bring in by naming them.
	MaxNamed = 5_000
	// MaxLaunches bounds the commands that an asset and those inside it start.
	MaxLaunches = 20_000
)

// ErrEmpty is returned for a tree without a file.
var ErrEmpty = errors.New("the tree holds no file")

// A NoSkillError says that the skill asked for is not in the tree.
type NoSkillError struct {
	// Names lists the skills that are.
	Names []string
}

func (*NoSkillError) Error() string { return "no skill has that name" }

// Options says which part of a tree counts.
type Options struct {
	// Name is the name of an asset at the root that gives itself none.
	Name string
	// Skill keeps only the skill of this name.
	Skill string
	// Whole makes the root an asset. All does too, and adds the root's .git folder.
	Whole, All bool

	// scope is set when the tree is the user's own project.
	scope *Scope
}

// Read gathers the facts of a tree.
func Read(ctx context.Context, fsys fs.FS, opts Options) (*Package, error) {
	t, err := walk(ctx, fsys)
	if err != nil {
		return nil, err
	}
	if len(t.files) == 0 && len(t.gaps) == 0 && len(t.notices) == 0 {
		return nil, ErrEmpty
	}
	return discover(t, opts).gather(ctx)
}

func (d *discovery) gather(ctx context.Context) (*Package, error) {
	if opts := d.opts; opts.Skill != "" {
		if err := d.keepSkill(opts.Skill); err != nil {
			return nil, err
		}
	}
	d.placeGaps()
	for _, g := range d.groups() {
		if g.root.Parent != nil {
			continue // a hook script, analysed with the configuration that runs it
		}
		if err := g.analyse(ctx); err != nil {
			return nil, err
		}
	}
	d.placeNotices()
	d.checkLocks()

	slices.SortStableFunc(d.assets, func(a, b *Asset) int {
		return cmp.Or(comparePaths(a.Path, b.Path), strings.Compare(string(a.Kind), string(b.Kind)))
	})
	pkg := &Package{Assets: d.assets}
	d.measure(pkg)
	return pkg, ctx.Err()
}

// comparePaths puts the root first.
func comparePaths(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == ".":
		return -1
	case b == ".":
		return 1
	}
	return strings.Compare(a, b)
}
