package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillvet/skillvet/lock"
	"github.com/skillvet/skillvet/vet"
)

// sign KEY FILE writes FILE.sigstore.json as cosign sign-blob does, and KEY.pub. The name decides the key.
func sign(ts *testscript.TestScript, args []string) {
	seed := sha256.Sum256([]byte(args[0]))
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed[:])
	ts.Check(err)
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	ts.Check(err)
	sum := sha256.Sum256([]byte(ts.ReadFile(args[1])))
	signature, err := ecdsa.SignASN1(rand.Reader, key, sum[:])
	ts.Check(err)
	type object = map[string]any
	bundle, err := json.Marshal(object{
		"mediaType":            "application/vnd.dev.sigstore.bundle.v0.3+json",
		"verificationMaterial": object{"publicKey": object{"hint": args[0]}},
		"messageSignature":     object{"messageDigest": object{"algorithm": "SHA2_256", "digest": sum[:]}, "signature": signature},
	})
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]+".sigstore.json"), bundle, 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".pub"), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600))
}

func TestSameSigner(t *testing.T) {
	const workflow = "https://forge.test/o/r/release.yml"
	was := lock.Signer{Identity: workflow + "@refs/tags/v1", Issuer: "ci"}
	for now, want := range map[vet.Signer]bool{
		{Identity: workflow + "@refs/tags/v2", Issuer: "ci"}:    true,
		{Identity: workflow + "@refs/tags/v1", Issuer: "other"}: false,
		{Identity: workflow + "@refs/heads/x", Issuer: "ci"}:    false,
		{Identity: workflow, Issuer: "ci"}:                      false,
	} {
		if got := sameSigner(was, now); got != want {
			t.Errorf("%v: got %v", now, got)
		}
	}
}
