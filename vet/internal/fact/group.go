package fact

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/doc"
)

// A group is an outermost asset with everything that is analysed together with it.
type group struct {
	*discovery
	root   *Asset
	assets []*Asset
	// files and byPath are the group's own, and hide those of the whole tree.
	files  []*file
	byPath map[string]*file
	// owner holds the asset that answers for each file.
	owner    map[string]*Asset
	launches []started
}

// started is a launch and the asset that it belongs to.
type started struct {
	*Launch
	asset *Asset
}

// groups returns the groups in the order of analysis. Configurations come first, so
// that they can take in the hook scripts they run.
func (d *discovery) groups() []*group {
	var first, rest []*group
	for _, a := range d.assets {
		root := a.Outermost()
		if root.group == nil {
			root.group = &group{discovery: d, root: root, byPath: map[string]*file{}, owner: map[string]*Asset{}}
			if root.isConfiguration() {
				first = append(first, root.group)
			} else {
				rest = append(rest, root.group)
			}
		}
		a.group = root.group
		a.group.assets = append(a.group.assets, a)
	}
	for _, f := range d.files {
		if f.holder != nil {
			f.holder.group.add(f, f.holder)
		}
	}
	return append(first, rest...)
}

func (a *Asset) isConfiguration() bool {
	return (a.Kind == Config || a.Kind == Hooks) && !a.main.isHookCode()
}

func (g *group) add(f *file, owner *Asset) {
	f.analysed = true
	g.files = append(g.files, f)
	g.byPath[f.path], g.owner[f.path] = f, owner
}

func (g *group) analyse(ctx context.Context) error {
	for _, f := range g.files {
		if err := ctx.Err(); err != nil {
			return err
		}
		g.reader(f.holder, f).read()
	}
	for _, a := range g.assets {
		for _, e := range g.entries[a] {
			r := g.reader(a, e.file)
			r.config(e.node)
			r.manifest(e.node, a.Path)
		}
	}
	if g.isFull() {
		g.root.Gaps = append(g.root.Gaps, Gap{g.root.Path, fmt.Sprintf("it starts %d commands or more", MaxLaunches)})
	}
	g.bringInNamed()
	slices.SortFunc(g.files, func(a, b *file) int { return strings.Compare(a.path, b.path) })

	inputs, origins := g.inputs()
	signals, err := detect(inputs)
	if err != nil {
		g.root.Gaps = append(g.root.Gaps, Gap{g.root.Path, err.Error()})
	}
	g.trace(signals, origins)
	for _, f := range g.files {
		f.str, f.decoded = "", false // few texts are wanted again, and they double the memory
	}
	return ctx.Err()
}

func (g *group) isFull() bool { return len(g.launches) >= MaxLaunches }

func (g *group) reader(a *Asset, f *file) *reader {
	return &reader{group: g, asset: a, file: f, seen: map[*doc.Node]bool{}}
}

// An origin says what an input of the analysis is: a file, or a launch in that file.
type origin struct {
	path string
	started
}

func (g *group) inputs() (inputs []heuristics.Input, origins []origin) {
	for _, f := range g.files {
		owner := g.owner[f.path]
		switch data, err := f.content(); {
		case err != nil:
			owner.Gaps = append(owner.Gaps, Gap{f.path, "the file was not read: " + cause(err)})
		case f.escapes:
			owner.Links = append(owner.Links, Link{f.path, f.link, secretAt(f.link)})
		case f.hasContent():
			inputs, origins = append(inputs, heuristics.Input{Path: f.path, Data: data}), append(origins, origin{path: f.path})
		}
	}
	for _, l := range g.launches {
		if l.Command == "" {
			continue
		}
		input := heuristics.Input{Path: l.Path, Data: []byte(l.Command), Language: heuristics.Shell, Line: l.Line}
		switch {
		case l.Prompt:
			input.Language = heuristics.Prose
		case l.powerShell:
			input.Language = heuristics.PowerShell
		}
		if l.Trigger == Hook && !l.Prompt {
			input.Stdin = signal.Conversation
		}
		inputs, origins = append(inputs, input), append(origins, origin{l.Path, l})
	}
	return inputs, origins
}

// detect turns a crash in a parser into unread content, so that one hostile file cannot
// take down a program that embeds the scan.
func detect(inputs []heuristics.Input) (signals []signal.Signal, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("the analysis failed: %v", reason)
		}
	}()
	return heuristics.Detect(inputs...), nil
}
