package fetch

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// maxLinkHops is more than any system follows in one path.
const maxLinkHops = 64

// resolve follows the links in a path as the kernel would, without leaving src. The
// result need not exist.
func resolve(src *Source, name string) (target string, inside bool) {
	target = "."
	pending := []string{name}
	for hops := 0; len(pending) > 0; {
		part := strings.ReplaceAll(pending[0], `\`, "/")
		switch pending = pending[1:]; {
		case path.IsAbs(part) || hasDrive(part) || strings.HasPrefix(part, "~/"), part == ".." && target == ".":
			return "", false
		case strings.Contains(part, "/"):
			pending = append(strings.Split(part, "/"), pending...)
			continue
		}
		next := path.Join(target, part)
		if link, err := src.ReadLink(next); err != nil {
			target = next
		} else if hops++; hops > maxLinkHops {
			return "", false
		} else {
			pending = append([]string{link}, pending...)
		}
	}
	return target, true
}

// A copier takes one plugin out of a marketplace.
type copier struct {
	box  *sandbox
	from *Source
	root string
	// notices are the marketplace's, by path.
	notices map[string][]Notice
}

// copyPlugin copies dir as Claude Code installs it: a link to elsewhere in the marketplace
// becomes what it leads to. Other links stay links, for the scanner to judge.
func (b *sandbox) copyPlugin(ctx context.Context, from *Source, dir string) (*Source, error) {
	c := copier{box: b, from: from, root: strings.TrimPrefix(dir+"/", "./"), notices: map[string][]Notice{}}
	var escapes []Notice
	if from.Origin.Kind != "dir" { // A folder's are of modes and names, which come up again.
		for _, n := range from.Notices() {
			if n.Kind == noticeEscaping && !strings.HasPrefix(n.Path, c.root) {
				escapes = append(escapes, n)
			} else {
				c.notices[n.Path] = append(c.notices[n.Path], n)
			}
		}
	}
	if err := c.folder(ctx, dir, "", nil); err != nil {
		return nil, err
	}
	files, err := b.build()
	if err != nil {
		return nil, err
	}
	files.noticed = append(files.noticed, escapes...)
	src := &Source{Name: path.Base(path.Join(from.Name, dir)), Origin: from.Origin, files: files}
	src.Origin.Path = strings.TrimSuffix(path.Join(from.Origin.Path, c.root), "/")
	if signed := from.evidence; len(signed.Bundles) > 0 {
		src.evidence.Bundles = signed.Bundles
		src.evidence.Artifact, err = b.stage(ctx, io.NewSectionReader(signed.Artifact, 0, signed.Artifact.Size()))
	}
	return src, err
}

// folder copies dir to the path as. open holds the folders that links have led to on the way.
func (c copier) folder(ctx context.Context, dir, as string, open []string) error {
	entries, err := c.from.ReadDir(dir)
	if err != nil {
		return localError(dir, err)
	}
	for _, item := range entries {
		if name := path.Join(dir, item.Name()); name != ".git" || c.from.Origin.Kind != "dir" {
			if err := c.item(ctx, name, path.Join(as, item.Name()), open); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c copier) item(ctx context.Context, name, as string, open []string) error {
	stat, err := c.from.Lstat(name)
	if err != nil {
		return localError(name, err)
	}
	link, size := "", stat.Size()
	if stat.Mode()&fs.ModeSymlink != 0 {
		if link, err = c.from.ReadLink(name); err != nil {
			return localError(name, err)
		}
		target, inside := resolve(c.from, name)
		// A link that works as well in the plugin alone needs no copy.
		stays := len(open) == 0 && strings.HasPrefix(target+"/", c.root) && fs.ValidPath(path.Join(path.Dir(as), link))
		if _, err := c.from.Lstat(target); inside && err == nil && !stays && !slices.Contains(open, target) {
			return c.item(ctx, target, as, append(slices.Clip(open), target))
		}
		size = 0
	}
	e, err := c.box.add(as, stat.Mode(), size)
	if err != nil {
		return err
	}
	for _, n := range c.notices[name] {
		e.note(n.Kind, n.Detail)
	}
	switch e.target = link; {
	case stat.IsDir():
		return c.folder(ctx, name, as, open)
	case stat.Mode().IsRegular():
		file, err := c.from.Open(name)
		if err == nil {
			defer file.Close()
			err = c.box.fill(ctx, e, file)
		}
		return explain(err, func(err error) error { return localError(name, err) })
	case link == "" && len(e.notes) == 0:
		e.note(noticeSpecial, "not a regular file, and not opened")
	}
	return nil
}
