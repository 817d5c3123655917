package fetch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
)

// A job is the settings of one fetch.
type job struct {
	opts   Options
	limits Limits
	notify func(string)
	// guard is nil for an address that the user named.
	guard *guard
	// listing is the marketplace entry that is scanned with the files, if any.
	listing *listing
}

// attempt runs one public operation within the time limit, and scrubs what it says.
func attempt[T any](ctx context.Context, source string, opts Options, do func(context.Context, job) (*T, error)) (*T, error) {
	if ctx.Err() != nil {
		return nil, publicError(interrupted(ctx), source)
	}
	limits, err := opts.Limits.withDefaults()
	if err != nil {
		return nil, publicError(err, source)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, limits.tooSlow())
	defer cancel()
	result, err := do(ctx, job{opts: opts, limits: limits, notify: func(message string) {
		if opts.Notify != nil {
			opts.Notify(scrub(message, source))
		}
	}})
	if err == nil {
		return result, nil
	}
	if ctx.Err() != nil {
		err = interrupted(ctx)
	}
	return nil, publicError(err, source)
}

func (j job) locate(source string) (location, error) {
	loc, err := locate(source)
	if err == nil && loc.shorthand {
		j.notify("reading " + source + " as " + strings.TrimSuffix(loc.address, ".git"))
	}
	return loc, err
}

// open reads a location. A web address that gives no file may be a repository, or a
// site with an index of skills.
func (j job) open(ctx context.Context, loc location) (*Source, error) {
	src, idx, err := j.openOrIndex(ctx, loc)
	if idx == nil {
		return src, err
	}
	return j.inSandbox(ctx, func(b *sandbox) (*Source, error) {
		return b.readIndex(ctx, idx, cmp.Or(j.opts.Skill, idx.skill))
	})
}

// openOrIndex returns either files or a site's index.
func (j job) openOrIndex(ctx context.Context, loc location) (*Source, *index, error) {
	if loc.scheme == viaIndex {
		idx, err := j.findIndex(ctx, loc)
		return nil, idx, err
	}
	site, isSite := loc.site()
	if isSite && site.isRoot() { // Whatever a front page holds, it is not the skill.
		if idx, err := j.findIndex(ctx, site); !errors.Is(err, errNotAFile) {
			return nil, idx, err
		}
		isSite = false
	}
	src, err := j.fetchInto(ctx, loc)
	if loc.fallback != nil && errors.Is(err, errNotAFile) {
		// If the address is no repository either, the download's error is the one to show.
		if repo, gitErr := j.fetchInto(ctx, *loc.fallback); !errors.Is(gitErr, errNoRepository) {
			return repo, nil, gitErr
		}
	}
	if isSite && errors.Is(err, errAbsent) {
		if idx, indexErr := j.findIndex(ctx, site); !errors.Is(indexErr, errNotAFile) {
			return nil, idx, indexErr
		}
	}
	return src, nil, err
}

// fetchInto copies one location into a new sandbox, unless it is a local folder.
func (j job) fetchInto(ctx context.Context, loc location) (*Source, error) {
	switch loc.scheme {
	case viaMarketplace:
		return j.readPlugin(ctx, loc)
	case viaPath:
		stat, err := os.Stat(loc.address)
		switch {
		case err != nil:
			return nil, localError(loc.address, err)
		case stat.IsDir():
			return openDir(loc.address)
		case !stat.Mode().IsRegular():
			return nil, failf("%s is not a regular file or a folder", loc.address).hint("save the content to a file first")
		}
	}
	src, err := j.inSandbox(ctx, func(b *sandbox) (*Source, error) {
		switch loc.scheme {
		case viaHTTP:
			return b.download(ctx, loc.address, loc.digest)
		case viaGit:
			return b.readRepository(ctx, loc)
		case viaOCI:
			return b.readImage(ctx, loc.address)
		case viaNPM:
			return b.readPackage(ctx, loc)
		case viaClawHub:
			return b.readClawHub(ctx, loc)
		default:
			return b.readFile(ctx, loc.address)
		}
	})
	if err == nil {
		src.Skill = loc.skill
	}
	return src, err
}

// inSandbox gives read a new sandbox, which then belongs to the source that it returns.
func (j job) inSandbox(ctx context.Context, read func(*sandbox) (*Source, error)) (result *Source, err error) {
	box, err := newSandbox(j)
	if err != nil {
		return nil, err
	}
	defer func() {
		if result == nil {
			_ = box.close() // The fetch's own error matters more.
		}
	}()
	src, err := read(box)
	if err == nil && j.listing != nil {
		err = box.addListing(ctx, src)
	}
	if err == nil {
		err = ctx.Err() // A search for signatures gives up quietly.
	}
	if err != nil {
		return nil, err
	}
	box.seal()
	return src, nil
}
