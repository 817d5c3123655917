package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// An apmPackage is one dependency in apm.lock.yaml, or the project's own files.
type apmPackage struct {
	name string
	// deployed maps each file or folder that apm wrote to its hash, or to "" if there is none.
	deployed map[string]string
	// remote lists what apm deployed outside the project, which it records as URIs.
	remote []string
	// module is where apm keeps the package itself, and moduleHash is the hash of that folder.
	module, moduleHash string
}

func parseAPM(data []byte) (packages []apmPackage, servers bool, err error) {
	doc, err := decodeYAML(data)
	if err != nil {
		return nil, false, err
	}
	top, _ := doc.(map[string]any)
	if err := checkVersion("lockfile_version", top["lockfile_version"], "1", "2"); err != nil {
		return nil, false, err
	}
	dependencies, ok := top["dependencies"].([]any)
	if !ok && top["dependencies"] != nil {
		return nil, false, errors.New("dependencies is not a list")
	}
	for i, item := range dependencies {
		fields, _ := item.(map[string]any)
		p := apmPackage{name: firstString(fields, "repo_url", "local_path")}
		if p.name == "" {
			return nil, false, fmt.Errorf("dependency %d has no repo_url", i+1)
		}
		if virtual := firstString(fields, "virtual_path"); virtual != "" {
			p.name += "/" + virtual
		}
		if err := p.readDeployed(fields, ""); err != nil {
			return nil, false, fmt.Errorf("dependency %q: %w", p.name, err)
		}
		// The hash of a local package is of its source, which is meant to be edited.
		if fields["source"] != "local" && checkPath(p.name) == nil {
			p.module, p.moduleHash = path.Join("apm_modules", p.name), apmDigits(firstString(fields, "content_hash"))
		}
		packages = append(packages, p)
	}
	own := apmPackage{name: "."}
	if err := own.readDeployed(top, "local_"); err != nil {
		return nil, false, err
	}
	if len(own.deployed)+len(own.remote) > 0 {
		packages = append(packages, own)
	}
	mcp, _ := top["mcp_configs"].(map[string]any)
	lsp, _ := top["lsp_configs"].(map[string]any)
	return packages, len(mcp)+len(lsp) > 0, nil
}

func (p *apmPackage) readDeployed(fields map[string]any, prefix string) error {
	listKey, hashKey := prefix+"deployed_files", prefix+"deployed_file_hashes"
	list, isList := fields[listKey].([]any)
	hashes, isMap := fields[hashKey].(map[string]any)
	if !isList && fields[listKey] != nil || !isMap && fields[hashKey] != nil {
		return fmt.Errorf("%s must be a list and %s a map", listKey, hashKey)
	}
	deployed := map[string]string{}
	for _, item := range list {
		name, _ := item.(string)
		deployed[strings.TrimSuffix(name, "/")] = ""
	}
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		if deployed[name] = apmDigits(firstString(hashes, name)); !isHex(deployed[name], 64) {
			return fmt.Errorf("the hash of %q is not a SHA-256", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(deployed)) {
		if strings.Contains(name, "://") {
			p.remote = append(p.remote, name)
			delete(deployed, name)
		} else if err := checkPath(name); err != nil {
			return err
		}
	}
	p.deployed = deployed
	return nil
}

func apmDigits(hash string) string {
	return strings.TrimPrefix(strings.ToLower(hash), "sha256:")
}

func (v *verifier) checkAPM(ctx context.Context, name string, data []byte) error {
	packages, servers, err := parseAPM(data)
	if err != nil {
		return err
	}
	dir := path.Dir(name)
	v.otherLocks[dir] = name
	// Packages can share a folder, so a file counts as added only if none of them lists it.
	known := map[string]bool{}
	for _, p := range packages {
		for file := range p.deployed {
			known[path.Join(dir, file)] = true
		}
	}
	for _, p := range packages {
		r := v.add(name, p.name)
		v.checkDeployed(ctx, r, dir, p, known)
		v.checkModule(ctx, r, dir, p, packages)
		if len(p.remote) > 0 {
			r.notef("not checked, since it is deployed outside the project: %s", some(p.remote))
		}
		if r.Status == "" {
			r.set(Unverifiable, "")
			r.notef("the lock holds no hash of any installed file")
		}
		if servers {
			r.notef("the lock's MCP and LSP server settings are not checked")
		}
	}
	return nil
}

func (v *verifier) checkDeployed(ctx context.Context, r *Result, dir string, p apmPackage, known map[string]bool) {
	project := &tree{fsys: v.fsys, dir: "."}
	var d difference
	var unhashed []string
	folders := map[string]bool{}
	present := false
	for _, file := range slices.Sorted(maps.Keys(p.deployed)) {
		name, want := path.Join(dir, file), p.deployed[file]
		at, mode, err := resolve(v.fsys, name)
		if errors.Is(err, fs.ErrNotExist) {
			d.removed = append(d.removed, name)
			continue
		}
		present = true
		if path.Base(name) == skillFile {
			folders[path.Dir(name)] = true
		}
		switch {
		case err != nil:
			r.fail("", err)
		case want == "" && mode.IsDir():
			folders[name] = true
		case want == "":
			unhashed = append(unhashed, name)
		case !mode.IsRegular():
			d.changed = append(d.changed, name)
		default:
			if data, err := project.read(ctx, at); err != nil {
				r.fail("", err)
			} else if sum(data) != want && (!utf8.Valid(data) || sum(toLF(data)) != want) {
				d.changed = append(d.changed, name)
			} else {
				r.set(Match, "")
			}
		}
	}
	if !present && len(d.removed) > 0 {
		r.set(Missing, "")
		r.notef("none of its files is installed")
		return
	}
	// A folder without one hashed file says nothing about what belongs in it.
	itemised := map[string]bool{}
	for file, hash := range p.deployed {
		for folder := path.Join(dir, file); hash != "" && !itemised[folder]; folder = path.Dir(folder) {
			itemised[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		r.Path = cmp.Or(r.Path, folder)
		at, err := resolveFolder(v.fsys, folder)
		if err != nil {
			continue // Its files have reported this.
		}
		v.listed[at] = true
		if !itemised[folder] {
			unhashed = append(unhashed, folder)
		} else if t, err := listTree(ctx, v.fsys, at); err != nil {
			r.fail("", err)
		} else {
			for _, n := range t.nodes {
				if name := path.Join(folder, n.path); !known[name] {
					d.added = append(d.added, name)
				}
			}
		}
	}
	if len(unhashed) > 0 {
		r.set(Unverifiable, "")
		r.notef("the lock holds no hash of %s", some(unhashed))
	}
	r.record("", d)
}

// checkModule checks apm's own copy of a package, which is rarely committed.
func (v *verifier) checkModule(ctx context.Context, r *Result, dir string, p apmPackage, all []apmPackage) {
	if p.moduleHash == "" {
		return
	}
	place := path.Join(dir, p.module)
	at, err := resolveFolder(v.fsys, place)
	if absent(err) {
		return
	}
	var t *tree
	if err == nil {
		t, err = listTree(ctx, v.fsys, at, "__pycache__")
	}
	var files []Content
	if err == nil {
		files, _, err = t.contents(ctx, func(name string) bool { return name != ".apm-pin" })
	}
	if err != nil {
		r.fail("", err)
		return
	}
	// The same hash as the skills client's, in code-point order.
	if skillsHash(files) == p.moduleHash {
		r.set(Match, "")
		return
	}
	if slices.ContainsFunc(all, func(q apmPackage) bool { return q.module != p.module && within(q.module, p.module) }) {
		r.set(Unverifiable, "")
		r.notef("%q also holds another package, so its content_hash cannot be checked", place)
		return
	}
	r.set(Drift, place)
	r.notef("%q does not give the lock's content_hash", place)
}
