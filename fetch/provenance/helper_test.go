package provenance_test

import (
	"archive/zip"
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/fetch/provenance"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	name = filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return name
}

func zipped(text string) []byte {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	must(must(w.Create("SKILL.md")).Write([]byte(text)))
	return must(&buf, w.Close()).Bytes()
}

// A signer makes bundles the way the signing tools do.
type signer struct {
	key      *ecdsa.PrivateKey
	material object
	// stamp, if set, returns a timestamp for a signature.
	stamp func([]byte) ([]byte, error)
}

func newKey(t *testing.T, curve elliptic.Curve) (s signer, publicFile string) {
	key := must(ecdsa.GenerateKey(curve, rand.Reader))
	der := must(x509.MarshalPKIXPublicKey(key.Public()))
	hint := sha256.Sum256(der)
	return signer{key: key, material: object{"publicKey": object{"hint": hint[:]}}},
		write(t, t.TempDir(), "key.pub", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
}

// newChain makes a root, an intermediate and a leaf, which edit may spoil.
func newChain(t *testing.T, edit func(leaf *x509.Certificate)) (s signer, rootFile string) {
	var (
		parent *x509.Certificate
		chain  []object
	)
	for _, name := range []string{"Root", "Intermediate", "Publisher"} {
		key := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
		cert := &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
			BasicConstraintsValid: true, IsCA: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if parent == nil {
			parent, s.key = cert, key
		}
		if name == "Publisher" {
			cert.IsCA, cert.KeyUsage = false, x509.KeyUsageDigitalSignature
			edit(cert)
		}
		der := must(x509.CreateCertificate(rand.Reader, cert, parent, key.Public(), s.key))
		if name == "Root" {
			rootFile = write(t, t.TempDir(), "root.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
		}
		parent, s.key, chain = must(x509.ParseCertificate(der)), key, append([]object{{"rawBytes": der}}, chain...)
	}
	s.material = object{"x509CertificateChain": object{"certificates": chain}}
	return s, rootFile
}

func (s signer) bundle(message []byte, content func(signature []byte) (string, object)) []byte {
	hash := crypto.SHA256.New()
	if s.key.Curve == elliptic.P384() {
		hash = crypto.SHA384.New()
	}
	hash.Write(message)
	signature := must(ecdsa.SignASN1(rand.Reader, s.key, hash.Sum(nil)))
	if s.stamp != nil {
		s.material["timestampVerificationData"] = object{"rfc3161Timestamps": []object{{"signedTimestamp": must(s.stamp(signature))}}}
	}
	key, value := content(signature)
	return must(json.Marshal(object{"mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json", "verificationMaterial": s.material, key: value}))
}

func (s signer) signBlob(data []byte) []byte {
	sum := sha256.Sum256(data)
	return s.bundle(data, func(signature []byte) (string, object) {
		return "messageSignature", object{"messageDigest": object{"algorithm": "SHA2_256", "digest": sum[:]}, "signature": signature}
	})
}

func (s signer) attest(subject []byte, predicateType string, predicate object) []byte {
	const kind = "application/vnd.in-toto+json"
	payload := must(json.Marshal(object{
		"_type": "https://in-toto.io/Statement/v1", "predicateType": predicateType, "predicate": predicate,
		"subject": []object{{"name": "demo", "digest": object{"sha256": fmt.Sprintf("%x", sha256.Sum256(subject))}}},
	}))
	return s.bundle(dsse.PAE(kind, payload), func(signature []byte) (string, object) {
		return "dsseEnvelope", object{"payloadType": kind, "payload": payload, "signatures": []object{{"sig": signature}}}
	})
}

// signedSkill writes a skill into dir and signs it. Each file holds its own name.
func (s signer) signedSkill(t *testing.T, dir string, serialization ...any) string {
	var (
		resources []object
		digests   []byte
	)
	for _, name := range []string{"scripts/run.sh", "SKILL.md"} { // not sorted, like some real lists
		write(t, dir, name, []byte(name))
		sum := sha256.Sum256([]byte(name))
		resources, digests = append(resources, object{"name": name, "algorithm": "sha256", "digest": fmt.Sprintf("%x", sum)}), append(digests, sum[:]...)
	}
	how := object{"method": "files", "hash_type": "sha256", "ignore_paths": []string{".git", ".github"}}
	if serialization != nil {
		how[serialization[0].(string)] = serialization[1]
	}
	write(t, dir, "skill.oms.sig", s.attest(digests, "https://model_signing/signature/v1.0", object{"serialization": how, "resources": resources}))
	return dir
}

func verifyAll(t *testing.T, source string, opts provenance.Options) []provenance.Signature {
	t.Helper()
	src := must(fetch.Open(t.Context(), source, fetch.Options{}))
	defer src.Close()
	return must(must(provenance.New(opts)).Verify(t.Context(), src, "."))
}

// expect checks that a source has one signature, with that status.
func expect(t *testing.T, source string, opts provenance.Options, status string) provenance.Signature {
	t.Helper()
	got := verifyAll(t, source, opts)
	if len(got) != 1 || got[0].Status != status || (got[0].Detail == "") != (status == "verified") {
		t.Fatalf("got %+v, want one that is %s", got, status)
	}
	return got[0]
}
