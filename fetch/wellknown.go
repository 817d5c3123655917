package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	indexDir       = "/.well-known/agent-skills"
	legacyIndexDir = "/.well-known/skills"
	indexSchema    = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
)

// An index is a site's list of skills.
type index struct {
	url    *url.URL // as asked for, with any login
	base   *url.URL // after redirects: what its addresses are relative to
	legacy bool     // version 0.1.0, which lists files and no digests
	skills []record
	skill  string // the one that the source names, if any
}

// parseIndex reads the address of an index, or of a skill's folder beside one.
func parseIndex(u *url.URL) (location, bool) {
	for _, dir := range []string{indexDir, legacyIndexDir} {
		site, rest, found := strings.Cut(u.Path+"/", dir+"/")
		if rest = strings.TrimSuffix(strings.Trim(rest, "/"), "index.json"); !found || strings.Contains(rest, "/") || isFileName(rest) {
			continue
		}
		address := url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: site + dir + "/index.json", RawQuery: u.RawQuery}
		_, skill, _ := strings.Cut(u.Fragment, "@")
		return location{scheme: viaIndex, address: address.String(), skill: cmp.Or(skill, rest)}, true
	}
	return location{}, false
}

// site returns where to look for an index, if l could be a site and not a file on one.
func (l location) site() (location, bool) {
	u, err := url.Parse(l.address)
	if l.scheme != viaHTTP || err != nil || u.RawQuery != "" || isFileName(path.Base(u.Path)) || isForge(u.Host) || u.Host == gitHubRaw {
		return location{}, false
	}
	return location{scheme: viaIndex, address: l.address, skill: l.skill}, true
}

func (l location) isRoot() bool { return strings.Count(strings.TrimRight(l.address, "/"), "/") == 2 }

// findIndex looks where the installers do: under the address, then at the site's root.
func (j job) findIndex(ctx context.Context, loc location) (*index, error) {
	b, err := newSandbox(j)
	if err != nil {
		return nil, err
	}
	defer func() { _ = b.close() }()
	u, err := url.Parse(loc.address)
	if err != nil {
		return nil, invalidURL(loc.address)
	}
	places := []*url.URL{u}
	if !strings.HasSuffix(u.Path, "/index.json") {
		places = nil
		for _, site := range slices.Compact([]string{strings.TrimRight(u.Path, "/"), ""}) {
			for _, dir := range []string{indexDir, legacyIndexDir} {
				places = append(places, u.ResolveReference(&url.URL{Path: site + dir + "/index.json"}))
			}
		}
	}
	for _, place := range places {
		var idx *index
		if idx, err = b.index(ctx, place); errors.Is(err, errAbsent) {
			continue
		}
		if err == nil {
			if idx.skill = loc.skill; len(places) > 1 {
				j.notify("reading the skills listed in " + redact(place.String()))
			}
		}
		return idx, err
	}
	return nil, err
}

func (b *sandbox) index(ctx context.Context, u *url.URL) (*index, error) {
	name := redact(u.String())
	d, err := b.document(ctx, request{url: u.String()})
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimLeft(d.data, "\ufeff \t\r\n"), []byte("{")) {
		return nil, failf("%s is not an index of skills", name).is(errAbsent).hint("check the address")
	}
	root, err := parseRecord(d.data, name)
	switch schema := root.text("$schema"); {
	case err != nil:
		return nil, err
	case root["skills"] == nil:
		return nil, failf("%s is not an index of skills", name).is(errAbsent).hint("check the address")
	case schema != "" && schema != indexSchema:
		return nil, failf("%s follows %.100q, which is not supported", name, schema).hint("versions 0.1.0 and 0.2.0 are read; update vet")
	case len(root.list("skills")) == 0:
		return nil, failf("nothing to read: %s lists no skill", name).hint("check the address")
	}
	idx := &index{url: u, base: d.url, legacy: root.text("$schema") == ""}
	for _, skill := range root.list("skills") {
		idx.skills = append(idx.skills, asRecord(skill))
	}
	return idx, nil
}

// readIndex reads every skill of an index, or the one named, each into a folder of its name.
func (b *sandbox) readIndex(ctx context.Context, idx *index, only string) (*Source, error) {
	b.distrust(idx.url.String())
	var names []string
	for _, skill := range idx.skills {
		name := skill.text("name")
		if names = append(names, name); only != "" && !strings.EqualFold(name, only) {
			continue
		}
		err := b.inFolder(name, func() error {
			defer b.discard(len(b.staged))
			_, err := b.addSkill(ctx, idx, skill)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(b.entries) == 0 && only != "" {
		return nil, failf("%s lists no skill named %q", redact(idx.url.String()), only).hint("it lists " + listNames(names))
	}
	return b.finish(&Source{Name: cmp.Or(only, idx.url.Hostname()), Origin: Origin{Kind: "well-known", URL: redact(idx.url.String())}})
}

// readIndexed reads one skill of an index as a source of its own.
func (b *sandbox) readIndexed(ctx context.Context, idx *index, skill record) (*Source, error) {
	b.distrust(idx.url.String())
	p, err := b.addSkill(ctx, idx, skill)
	if err != nil {
		return nil, err
	}
	src := &Source{Name: skill.text("name"), Origin: Origin{Kind: "well-known", URL: redact(idx.url.String()), Path: skill.text("name")}}
	if !idx.legacy {
		src.Origin.Digest, src.evidence.Artifact = strings.ToLower(skill.text("digest")), p.SectionReader
	}
	return b.finish(src)
}

// addSkill returns what it downloaded, unless that was a list of files.
func (b *sandbox) addSkill(ctx context.Context, idx *index, skill record) (payload, error) {
	name, kind := skill.text("name"), skill.text("type")
	malformed := func(problem string) error {
		return failf("the entry %.80q of %s %s", name, redact(idx.url.String()), problem).hint("tell the site's owner, or name another skill")
	}
	if !isName(name, "-_.") || name[0] == '.' {
		return payload{}, malformed("has no valid name")
	}
	if idx.legacy {
		return payload{}, b.addListedFiles(ctx, idx, skill, malformed)
	}
	address, err := idx.address(skill.text("url"))
	switch {
	case err != nil || skill.text("url") == "":
		return payload{}, malformed("has no valid url")
	case kind != "skill-md" && kind != "archive":
		return payload{}, malformed("is neither a skill-md nor an archive")
	case !strings.HasPrefix(skill.text("digest"), "sha256:"):
		return payload{}, corrupt("the index gives no SHA-256 digest for %s", name)
	}
	p, _, err := b.save(ctx, request{url: address}, name+".tar")
	if err == nil {
		err = checkDigest("the skill "+name, p.reader(), skill.text("digest"))
	}
	if err != nil {
		return p, err
	}
	if kind == "skill-md" {
		b.packed += p.Size()
		return p, b.addFile(ctx, "SKILL.md", p)
	}
	first := len(b.entries)
	_, err = b.addPayload(ctx, p)
	unwrap(b.entries[first:])
	return p, err
}

func (b *sandbox) addListedFiles(ctx context.Context, idx *index, skill record, malformed func(string) error) error {
	files := skill.list("files")
	if len(files) == 0 {
		return malformed("lists no files")
	}
	for _, item := range files {
		file, _ := item.(string)
		clean, escapes := cleanPath(file)
		if escapes || clean == "" {
			return malformed("lists a file outside its folder")
		}
		address, err := idx.address((&url.URL{Path: skill.text("name") + "/" + clean}).String())
		if err != nil {
			return malformed("lists a file that has no address")
		}
		staged := len(b.staged)
		p, _, err := b.save(ctx, request{url: address}, clean)
		if err == nil {
			b.packed += p.Size()
			err = b.addFile(ctx, clean, p)
		}
		if b.discard(staged); err != nil {
			return err
		}
	}
	return nil
}

// address resolves a reference. The index's own login goes only to its own host.
func (idx *index) address(ref string) (string, error) {
	u, err := idx.base.Parse(ref)
	if err != nil {
		return "", err
	}
	if u.User == nil && sameService(idx.url, u) {
		u.User = idx.url.User
	}
	return u.String(), nil
}

func listNames(names []string) string {
	const most = 30
	if len(names) > most {
		names = append(names[:most:most], "and more")
	}
	list := strings.Join(names, ", ")
	return list[:min(len(list), 2000)]
}
