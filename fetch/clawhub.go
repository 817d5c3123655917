package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

const (
	clawHubPublic = "https://clawhub.ai"
	// clawHubMeta is what the server adds to a skill's zip.
	clawHubMeta = "_meta.json"
)

// A clawHub is one request for a skill or plugin in that registry.
type clawHub struct {
	box               *sandbox
	base              *url.URL
	name, owner, slug string
}

func (b *sandbox) readClawHub(ctx context.Context, loc location) (*Source, error) {
	base := cmp.Or(b.opts.ClawHubURL, os.Getenv("CLAWHUB_REGISTRY"), clawHubPublic)
	hub := clawHub{box: b, base: siteOf(base), name: loc.address, slug: path.Base(loc.address)}
	if hub.base == nil || !strings.HasPrefix(hub.base.Scheme, "http") {
		return nil, failf("the ClawHub address %s is not an http(s) URL", redact(base)).hint("check --clawhub-url and CLAWHUB_REGISTRY")
	}
	if owner, _, ok := strings.Cut(loc.address, "/"); ok {
		hub.owner = strings.TrimPrefix(owner, "@")
	}
	src, err := hub.skill(ctx, loc.ref)
	if statusOf(err) == http.StatusNotFound && b.guard == nil {
		src, err = hub.plugin(ctx, loc.ref)
	}
	if err != nil && b.guard == nil {
		switch id := strings.TrimSuffix(loc.address+"@"+loc.ref, "@"); statusOf(err) {
		case http.StatusNotFound:
			err = failf("%s was not found on %s", id, hub.base.Host).hint("check the slug and the version")
		case http.StatusGone:
			err = failf("%s has been deleted from %s", id, hub.base.Host).hint("ask its publisher why before you look for a copy")
		case http.StatusConflict:
			err = failf("several publishers on %s have a skill named %s", hub.base.Host, hub.slug).hint("write clawhub:OWNER/" + hub.slug)
		case http.StatusForbidden, http.StatusUnauthorized:
			err = failf("%s withholds %s", hub.base.Host, id).hint("it may be private, or blocked by the registry's moderators")
		}
	}
	if err != nil {
		return nil, err
	}
	src.Name, src.Origin.Kind = hub.slug, "clawhub"
	src.Origin.URL = redact(hub.base.JoinPath(strings.TrimPrefix(loc.address, "@")).String())
	return b.finish(src)
}

func (h clawHub) api(query url.Values, names ...string) request {
	u := h.base.JoinPath("api", "v1")
	for _, name := range names {
		u = u.JoinPath(url.PathEscape(name))
	}
	if query != nil && h.owner != "" {
		query.Set("ownerHandle", h.owner)
	}
	u.RawQuery = query.Encode()
	return request{url: u.String()}
}

func (h clawHub) skill(ctx context.Context, ref string) (*Source, error) {
	b, query, version := h.box, url.Values{"slug": {h.slug}}, ""
	if ref != "" && '0' <= ref[0] && ref[0] <= '9' {
		version = ref
		query.Set("version", ref)
	} else if ref != "" {
		query.Set("tag", ref)
	}
	p, header, err := b.save(ctx, h.api(query, "download"), h.slug+".zip")
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(p.head()), []byte("{")) {
		return h.handOff(ctx, p)
	}
	if want := header.Get("X-ClawHub-Artifact-Sha256"); want != "" {
		if err := checkDigest(h.slug, p.reader(), "sha256:"+want); err != nil {
			return nil, err
		}
	}
	src, err := b.unpackEntries(ctx, p)
	if err == nil {
		err = b.flush()
	}
	if err != nil {
		return nil, err
	}
	files := b.regularFiles()
	if e := files[clawHubMeta]; e != nil {
		data, _ := readDocument(b.content(e), clawHubMeta)
		meta, _ := parseRecord(data, clawHubMeta) // Without it the version is unknown, and no more.
		version, src.evidence.Bookkeeping = cmp.Or(version, meta.text("version")), []string{clawHubMeta}
	}
	src.Origin.Ref = cmp.Or(version, ref)
	return src, h.checkFiles(ctx, version, files)
}

func (b *sandbox) regularFiles() map[string]*entry {
	files := map[string]*entry{}
	for _, e := range b.entries {
		if e.mode.IsRegular() {
			files[e.path] = e
		}
	}
	return files
}

// checkFiles compares a skill with the digests that the registry lists for its version.
func (h clawHub) checkFiles(ctx context.Context, version string, files map[string]*entry) error {
	var listed []any
	if version != "" {
		reply, err := h.box.record(ctx, h.api(url.Values{}, "skills", h.slug, "versions", version))
		h.box.missed(ctx, "the digests of "+h.slug, err)
		listed = reply.child("version").list("files")
	}
	if len(listed) == 0 {
		h.box.notify(h.base.Host + " lists no digests for the files of " + h.slug)
	}
	for _, item := range listed {
		name, _ := cleanPath(asRecord(item).text("path"))
		want := asRecord(item).text("sha256")
		switch e := files[name]; {
		case want == "" || name == clawHubMeta:
		case e == nil:
			return corrupt("%s lacks %.200q, which the registry lists", h.slug, name)
		default:
			if err := checkDigest(name, h.box.content(e), "sha256:"+want); err != nil {
				return err
			}
		}
	}
	return nil
}

// handOff follows the registry's answer that a skill is kept on GitHub.
func (h clawHub) handOff(ctx context.Context, answer payload) (*Source, error) {
	b := h.box
	data, err := readDocument(answer.reader(), "the registry's answer")
	if err != nil {
		return nil, err
	}
	to, err := parseRecord(data, "the registry's answer")
	if err != nil {
		return nil, err
	}
	dir, escapes := cleanPath(to.text("path"))
	if to.text("sourceRef") != "public-github" || to.text("archiveUrl") == "" || escapes {
		return nil, failf("%s answered with neither a zip nor the address of one", h.base.Host).hint("check --clawhub-url, or update vet")
	}
	b.distrust(h.base.String())
	p, _, err := b.save(ctx, request{url: to.text("archiveUrl")}, h.slug+".zip")
	if err != nil {
		return nil, err
	}
	src, err := b.unpackEntries(ctx, p)
	if err == nil {
		err = b.flush()
	}
	if err != nil {
		return nil, err
	}
	b.narrow(dir)
	// GitHub does not promise the same archive twice, so the commit is the pin.
	src.Origin = Origin{Commit: to.text("commit"), Path: dir}
	if want := to.text("contentHash"); want != "" {
		err = checkDigest(h.slug, strings.NewReader(b.folderListing(dir == "")), "sha256:"+strings.TrimPrefix(want, "sha256:"))
	}
	return src, err
}

// folderListing is the text that ClawHub hashes: a line for each file, in JavaScript's
// order. For the root of a repository it leaves out the subfolders.
func (b *sandbox) folderListing(topOnly bool) string {
	type line struct{ name, text string }
	var lines []line
	for _, e := range b.entries {
		if e.mode.IsDir() || topOnly && strings.Contains(e.path, "/") {
			continue
		}
		sum, _ := digest(b.content(e)) // A failed read gives a mismatch.
		if !e.mode.IsRegular() {
			sum, _ = digest(strings.NewReader(e.target))
		}
		lines = append(lines, line{e.path, fmt.Sprintf("%s\x00%d\x00%x", e.path, e.size, sum)})
	}
	order := collate.New(language.English)
	slices.SortStableFunc(lines, func(x, y line) int { return order.CompareString(x.name, y.name) })
	var texts []string
	for _, l := range lines {
		texts = append(texts, l.text)
	}
	return strings.Join(texts, "\n")
}

func (h clawHub) plugin(ctx context.Context, ref string) (*Source, error) {
	b, version := h.box, ref
	if ref == "" || ref[0] < '0' || ref[0] > '9' {
		reply, err := b.record(ctx, h.api(nil, "packages", h.name))
		if err != nil {
			return nil, err
		}
		about := reply.child("package")
		if version = about.child("tags").text(ref); ref == "" || ref == "latest" {
			version = about.text("latestVersion")
		}
	}
	if version == "" {
		return nil, failf("the plugin %s has no version %q", h.name, cmp.Or(ref, "latest")).hint("name one: clawhub:" + h.name + "@VERSION")
	}
	reply, err := b.record(ctx, h.api(nil, "packages", h.name, "versions", version, "artifact"))
	if err != nil {
		return nil, err
	}
	p, header, err := b.save(ctx, h.api(nil, "packages", h.name, "versions", version, "artifact", "download"), h.slug+".tgz")
	if err != nil {
		return nil, err
	}
	artifact := reply.child("artifact")
	want := strongestDigest(artifact.text("npmIntegrity"), "")
	if sum := cmp.Or(artifact.text("sha256"), header.Get("X-ClawHub-Artifact-Sha256")); want == "" && sum != "" {
		want = "sha256:" + sum
	}
	if want == "" {
		return nil, corrupt("the registry gives no digest for %s", h.name)
	}
	if err := checkDigest(h.name, p.reader(), want); err != nil {
		return nil, err
	}
	unpack := b.unpackEntries
	if artifact.text("kind") == "npm-pack" {
		unpack = b.unpackPackage
	}
	src, err := unpack(ctx, p)
	if err != nil {
		return nil, err
	}
	src.Origin.Ref = version
	return src, nil
}
