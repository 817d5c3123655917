package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A listing is what a marketplace says about one plugin.
type listing struct {
	name, file string
	// source is in the form of an object, with its kind under "source".
	source record
	// root is the folder that the marketplace keeps its plugins in, if it names one.
	root    string
	entries []record
}

func newListing(file string, marketplace, entry record) *listing {
	l := &listing{
		name: entry.text("name"), file: file, source: entry.child("source"),
		root: marketplace.child("metadata").text("pluginRoot"), entries: []record{entry},
	}
	switch text := entry.text("source"); {
	case text == "":
	case siteOf(text) != nil || strings.Contains(text, "://"):
		l.source = record{"source": "address", "url": text}
	default:
		l.source = record{"source": "local", "path": text}
	}
	return l
}

// place is the same for two listings that fetch the same files.
func (l *listing) place() string {
	if l.source.text("source") == "local" {
		return path.Join(l.root, l.source.text("path"))
	}
	text, _ := json.Marshal(l.source) // It was JSON a moment ago.
	return string(text)
}

func (l *listing) malformed(problem string) error {
	return failf("the entry %.80q of %s %s", l.name, l.file, problem).hint("tell the marketplace's owner")
}

// readListed fetches the plugin of j.listing.
func (j job) readListed(ctx context.Context, c *Catalog) (*Source, error) {
	l, s := j.listing, j.listing.source
	var (
		loc location
		err error
	)
	switch kind := s.text("source"); kind {
	case "local":
		return j.readBundled(ctx, c, s.text("path"))
	case "command":
		j.notify(l.name + " is produced by a command, which was not run: what it installs cannot be vetted")
		j.listing = nil
		return j.inSandbox(ctx, func(b *sandbox) (*Source, error) {
			if err := b.addFile(ctx, marketplaceFiles()[0], l.text(nil)); err != nil {
				return nil, err
			}
			return b.finish(&Source{Name: "plugin", Origin: Origin{Kind: "command"}})
		})
	case "github", "url", "git", "git-subdir":
		address := cmp.Or(s.text("url"), s.text("repo"))
		if kind == "github" {
			address = s.text("repo")
		}
		if loc, err = j.repositoryAt(c, address); err != nil {
			return nil, err
		}
		if sha := s.text("sha"); sha != "" && !isFullID(sha) {
			return nil, l.malformed("has a sha that is not a full commit id")
		}
		loc.ref, loc.subdir = cmp.Or(s.text("sha"), s.text("ref"), loc.ref), cmp.Or(s.text("path"), loc.subdir)
	case "address":
		if loc, err = parse(s.text("url")); err == nil && loc.fallback != nil {
			loc = *loc.fallback
		}
	case "npm":
		loc, err = parsePackage(viaNPM, s.text("package"))
		loc.ref, loc.registry = cmp.Or(s.text("version"), loc.ref), s.text("registry")
	case "archive":
		if loc = (location{scheme: viaHTTP, address: s.text("url")}); s["sha256"] != nil {
			loc.digest = "sha256:" + s.text("sha256")
		}
	case "":
		return nil, l.malformed("has no source")
	default:
		return nil, failf("the entry %.80q has a source of the kind %.40q, which is not supported", l.name, kind).hint("update vet, or vet its source directly")
	}
	switch {
	case err != nil:
		return nil, err
	case loc.scheme == viaGit:
		loc.address, loc.skill = j.guard.withoutSSH(loc.address), ""
		err = loc.validate()
	case loc.scheme != viaNPM && (loc.scheme != viaHTTP || siteOf(loc.address) == nil):
		err = l.malformed("has no valid address")
	}
	if err != nil {
		return nil, err
	}
	return j.fetchInto(ctx, loc)
}

// repositoryAt reads the address of a git entry: a URL, owner/repo or a path.
func (j job) repositoryAt(c *Catalog, address string) (location, error) {
	isPath := strings.IndexAny(address, `./\~`) == 0 || hasDrive(address)
	switch {
	case address == "":
		return location{}, j.listing.malformed("names no repository")
	case isPath && (!j.guard.allowPrivate || c.dir == ""):
		return location{}, refuseLocal(address)
	case isPath:
		return location{scheme: viaGit, address: "file://" + path.Join("/", filepath.ToSlash(c.localPath(address)))}, nil
	case strings.Contains(address, "://"):
		address = "git::" + strings.TrimPrefix(address, "git+")
	}
	loc, err := parse(address)
	if err == nil && loc.scheme != viaGit {
		err = j.listing.malformed("names no repository")
	}
	loc.shorthand = false
	return loc, err
}

// withoutSSH turns an ssh address into the same host's HTTPS one, unless the host is the
// marketplace's own: ssh always offers the user's keys.
func (g *guard) withoutSSH(address string) string {
	if u := siteOf(address); u != nil && u.Scheme == "ssh" && !g.isHome(u) {
		u.Scheme, u.User, u.Host = "https", nil, strings.TrimSuffix(u.Host, ":"+u.Port())
		return u.String()
	}
	return address
}

func (c *Catalog) localPath(name string) string {
	if !filepath.IsAbs(name) {
		name, _ = filepath.Abs(filepath.Join(c.dir, name)) // On failure, opening it fails.
	}
	return name
}

// readBundled copies a plugin that lies in the marketplace's own tree.
func (j job) readBundled(ctx context.Context, c *Catalog, name string) (*Source, error) {
	l := j.listing
	if c.files == nil {
		return nil, failf("%s is a folder of the marketplace, and only its list was read", l.name).
			hint("name the marketplace's repository or folder, not its marketplace.json")
	}
	name = strings.ReplaceAll(name, `\`, "/")
	places := []string{l.root + "/" + name, name}
	if l.root == "" || path.IsAbs(name) {
		places = places[1:]
	} else if strings.HasPrefix(name, "./") {
		slices.Reverse(places)
	}
	for _, place := range places {
		from := c.files
		dir, inside := resolve(from, place)
		if !inside && (!j.guard.allowPrivate || c.dir == "") {
			return nil, refuseLocal(place)
		}
		if !inside {
			var err error
			if from, err = openDir(c.localPath(place)); err != nil {
				return nil, err
			}
			defer from.Close()
			dir = "."
		}
		if stat, err := from.Lstat(dir); err == nil && stat.IsDir() && name != "" {
			return j.inSandbox(ctx, func(b *sandbox) (*Source, error) { return b.copyPlugin(ctx, from, dir) })
		}
	}
	return nil, l.malformed("names the folder " + name + ", which is not in the marketplace")
}

// text words the entries as a marketplace of their own. If source is set, it replaces theirs.
func (l *listing) text(source any) payload {
	var plugins []record
	for _, entry := range l.entries {
		if entry = maps.Clone(entry); source != nil {
			entry["source"] = source
		}
		plugins = append(plugins, entry)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(record{"name": l.name, "plugins": plugins}) // It was JSON a moment ago.
	return payload{io.NewSectionReader(bytes.NewReader(text.Bytes()), 0, int64(text.Len())), "", modeFile}
}

// addsComponents reports whether an entry has any key that does more than describe the plugin.
func (l *listing) addsComponents() bool {
	descriptive := strings.Fields("name displayName description version author homepage repository license keywords category tags source strict policy interface")
	for _, entry := range l.entries {
		for key := range entry {
			if !slices.Contains(descriptive, key) {
				return true
			}
		}
	}
	return false
}

// addListing puts the entry into a finished tree, as a marketplace whose one plugin is that
// tree. It is left out when it would tell a scanner nothing: it adds no component, and
// the tree itself says that it is a plugin or a skill.
func (b *sandbox) addListing(ctx context.Context, src *Source) error {
	t, ok := src.files.(*tree)
	if !ok {
		return fs.ErrInvalid
	}
	adds := b.listing.addsComponents()
	if !adds && slices.ContainsFunc([]string{
		"SKILL.md", "plugin.json", ".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json", ".github/plugin/plugin.json",
	}, func(name string) bool { return t.nodes[name] != nil && t.nodes[name].mode.IsRegular() }) {
		return nil
	}
	dir := "_entry"
	for t.nodes[dir] != nil {
		dir += "_"
	}
	name := path.Join(dir, marketplaceFiles()[0])
	if err := b.addFile(ctx, name, b.listing.text("..")); err != nil {
		return err
	}
	t.mkdirAll(path.Dir(name))
	t.put(name, b.entries[len(b.entries)-1])
	slices.SortFunc(t.nodes["."].children, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	if adds {
		src.evidence.Added = append(src.evidence.Added, name)
	} else {
		src.evidence.Bookkeeping = append(src.evidence.Bookkeeping, name)
	}
	return b.flush()
}
