package fetch

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// signatures returns the Sigstore bundles that are attached to a manifest.
func (r *repository) signatures(ctx context.Context, digest string) (bundles []Bundle, err error) {
	referrers, err := r.referrers(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer r.box.discard(len(r.box.staged))
	opened := 0
	for _, desc := range referrers {
		// Some registries, and cosign in the fallback tag, list the config's type or none.
		if kind := desc.ArtifactType; kind != "" && kind != emptyType && !strings.HasPrefix(kind, bundleType) {
			continue
		}
		if opened++; opened > maxBundles {
			return bundles, failf("there are more than the limit of %d", maxBundles)
		}
		m, err := r.manifest(ctx, desc.Digest.String())
		if errors.Is(err, errAbsent) {
			continue // deleted, and still listed
		}
		if err != nil {
			return bundles, err
		}
		if len(m.Layers) != 1 || !strings.HasPrefix(string(m.Layers[0].MediaType), bundleType) {
			continue
		}
		p, err := r.blob(ctx, m.Layers[0])
		if err != nil {
			return bundles, err
		}
		data, err := readDocument(p.reader(), "a signature")
		if err != nil {
			return bundles, err
		}
		bundles = append(bundles, Bundle{"OCI referrer", data})
	}
	if len(bundles) == 0 {
		if _, err := r.manifest(ctx, fallbackTag(digest)+".sig"); err == nil {
			r.box.notify("the artifact has a signature in cosign 2's format, which is not checked; cosign 3 writes one that is")
		}
	}
	return bundles, nil
}

func fallbackTag(digest string) string { return strings.Replace(digest, ":", "-", 1) }

// referrers asks the registry's API and, if that lists nothing, the fallback tag: an
// artifact may have been copied with its tag from a registry without the API.
func (r *repository) referrers(ctx context.Context, digest string) (found []v1.Descriptor, err error) {
	err = r.box.pages(ctx, r.request("referrers", digest), func(d document) error {
		var page manifest
		if json.Unmarshal(d.data, &page) != nil {
			return errAbsent
		}
		found = append(found, page.Manifests...)
		return nil
	})
	if len(found) > 0 || err != nil && !errors.Is(err, errAbsent) {
		return found, err
	}
	index, err := r.manifest(ctx, fallbackTag(digest))
	if errors.Is(err, errAbsent) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return index.Manifests, nil
}
