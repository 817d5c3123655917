package provenance

import (
	"testing"

	"github.com/sigstore/sigstore-go/pkg/testing/data"
)

// The bundle is the real provenance of the npm package sigstore@2.0.0. Its tarball is not
// at hand, so this checks the signer; .ci/interop-registry checks the two together.
func TestPublicInstanceOffline(t *testing.T) {
	const (
		workflow = "https://github.com/sigstore/sigstore-js/.github/workflows/release.yml@refs/heads/main"
		issuer   = "https://token.actions.githubusercontent.com"
	)
	for _, c := range []struct {
		identity, want string
		spoil          func(*signed)
	}{
		{workflow, verified, func(*signed) {}},
		{"https://github.com/sigstore/sigstore-js/*", verified, func(*signed) {}},
		{"sigstore-js", untrusted, func(*signed) {}},
		{"https://github.com/other/*", untrusted, func(*signed) {}},
		{workflow, invalid, func(s *signed) { s.GetDsseEnvelope().Payload[20]++ }},
		{workflow, invalid, func(s *signed) { s.VerificationMaterial.TlogEntries[0].IntegratedTime++ }},
		{workflow, invalid, func(s *signed) { s.VerificationMaterial.TlogEntries = nil }},
		{workflow, untrusted, func(s *signed) { s.VerificationMaterial.TlogEntries[0].LogId.KeyId[0]++ }},
	} {
		v, err := New(Options{Identities: []Identity{{c.identity, issuer}}})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := data.Bundle(t, "sigstore.js@2.0.0-provenance.sigstore.json").MarshalJSON()
		s, err := parseSigned(text)
		if err != nil {
			t.Fatal(err)
		}
		c.spoil(s)
		var got Signature
		if v.checkSigner(s, nil, &got); got.Status != c.want {
			t.Errorf("%s: got %+v, want %s", c.identity, got, c.want)
		}
	}
}

func FuzzBundle(f *testing.F) {
	f.Add([]byte(`{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{"publicKey":{}},` +
		`"dsseEnvelope":{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[{}]}}`))
	f.Add([]byte(`{"attestations":[{"bundle":null}]} {}`))
	v, err := New(Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, one := range splitBundles(text) {
			var got Signature
			if s, err := parseSigned(one); err == nil && s.GetDsseEnvelope() != nil {
				v.checkSigner(s, nil, &got)
			}
			if got.Status == verified {
				t.Error("verified, and nobody is trusted")
			}
		}
	})
}
