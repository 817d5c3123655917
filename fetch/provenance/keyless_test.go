package provenance_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/testing/ca"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"github.com/skillvet/skillvet/fetch/provenance"
)

func TestKeyless(t *testing.T) {
	const me, issuer = "me@example.com", "https://login.test"
	instance := must(ca.NewVirtualSigstore())
	cert, key, err := instance.GenerateLeafCert(me, issuer)
	s := signer{must(key, err).(*ecdsa.PrivateKey), object{"certificate": object{"rawBytes": cert.Raw}}, instance.TimestampResponse}
	rootWith := func(logs map[string]*root.TransparencyLog) string {
		trusted := must(root.NewTrustedRoot(root.TrustedRootMediaType01, instance.FulcioCertificateAuthorities(), nil, instance.TimestampingAuthorities(), logs))
		return write(t, t.TempDir(), "root.json", must(trusted.MarshalJSON()))
	}
	trust := func(identity, issuer string) provenance.Options {
		return provenance.Options{Identities: []provenance.Identity{{Identity: identity, Issuer: issuer}}, TrustedRoot: rootWith(nil)}
	}
	dir := t.TempDir()
	archive := write(t, dir, "a.zip", zipped("one"))
	write(t, dir, "a.zip.sigstore.json", s.signBlob(zipped("one")))

	for _, source := range []string{archive, s.signedSkill(t, t.TempDir())} {
		expect(t, source, trust(me, issuer), "verified")
		expect(t, source, trust("*@example.com", issuer), "verified")
		for _, other := range [][2]string{{"you@example.com", issuer}, {"e@example.com", issuer}, {"me@example", issuer}, {"m*x*q", issuer}, {me, "https://other.test"}} {
			if got := expect(t, source, trust(other[0], other[1]), "untrusted"); got.Identity != me || got.Issuer != issuer {
				t.Errorf("the signer is %+v", got)
			}
		}
		// Under the public root, the name in this certificate is only a claim.
		opts := trust(me, issuer)
		opts.TrustedRoot = ""
		if got := expect(t, source, opts, "untrusted"); got.Identity != "" {
			t.Errorf("an unknown authority vouched for %s", got.Identity)
		}
		opts.TrustedRoot = rootWith(instance.RekorLogs())
		expect(t, source, opts, "invalid") // It is in no log.
	}
	s.stamp = func([]byte) ([]byte, error) { return instance.TimestampResponse([]byte("another signature")) }
	expect(t, s.signedSkill(t, t.TempDir()), trust(me, issuer), "invalid")
}

func sign[T metadata.Roles](m *metadata.Metadata[T], with signature.Signer) []byte {
	must(m.Sign(with))
	return must(m.ToBytes(false))
}

func TestFetchRoot(t *testing.T) {
	want, expiry := must(os.ReadFile("trusted_root.json")), time.Now().Add(time.Hour)
	public, private, err := ed25519.GenerateKey(nil)
	with := must(signature.LoadSigner(must(private, err), crypto.Hash(0)))
	first, targets := metadata.Root(expiry), metadata.Targets(expiry)
	for _, role := range []string{"root", "targets", "snapshot", "timestamp"} {
		must(0, first.Signed.AddKey(must(metadata.KeyFromPublicKey(public)), role))
	}
	targets.Signed.Targets["trusted_root.json"] = must(metadata.TargetFile().FromBytes("trusted_root.json", want, "sha256"))
	target := fmt.Sprintf("/targets/%x.trusted_root.json", sha256.Sum256(want))
	files := map[string][]byte{
		"/timestamp.json": sign(metadata.Timestamp(expiry), with), "/1.snapshot.json": sign(metadata.Snapshot(expiry), with),
		"/1.targets.json": sign(targets, with), target: want,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if files[r.URL.Path] == nil {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(files[r.URL.Path])
	}))
	defer server.Close()

	tufRoot := sign(first, with)
	if got, err := provenance.FetchRoot(t.Context(), server.URL, tufRoot); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
	if _, err := provenance.FetchRoot(t.Context(), server.URL, nil); err == nil {
		t.Error("a mirror that Sigstore did not sign was believed")
	}
	files[target] = bytes.Replace(want, []byte("rekor"), []byte("rekoR"), 1)
	if _, err := provenance.FetchRoot(t.Context(), server.URL, tufRoot); err == nil {
		t.Error("a changed root was accepted")
	}
}
