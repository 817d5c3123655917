package provenance

import (
	"bytes"
	"crypto"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
	"google.golang.org/protobuf/encoding/protojson"
)

const (
	inToto = "application/vnd.in-toto+json"
	// maxBundles bounds the bundles in one file, and maxChain the certificates in one bundle.
	maxBundles = 100
	maxChain   = 10
)

// signed is a parsed bundle, of which nothing has been verified.
type signed struct {
	*protobundle.Bundle
	// chain is the signer's certificate and any others, or empty for a bare key.
	chain     []*x509.Certificate
	statement statement // zero for a signature made directly over a file
}

// A statement is the in-toto payload of an envelope.
type statement struct {
	Subject []struct {
		Digest map[string]string `json:"digest"`
	} `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate"`
}

// splitBundles takes apart JSON Lines, and the list that the APIs of npm and GitHub return.
// What is neither comes back whole, to fail as a bundle.
func splitBundles(data []byte) (bundles [][]byte) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); len(bundles) < maxBundles; {
		var one json.RawMessage
		if decoder.Decode(&one) != nil {
			break
		}
		var list struct {
			Attestations []struct{ Bundle json.RawMessage }
		}
		if json.Unmarshal(one, &list) != nil || len(list.Attestations) == 0 {
			bundles = append(bundles, one)
		}
		for _, item := range list.Attestations {
			bundles = append(bundles, item.Bundle)
		}
	}
	if len(bundles) == 0 {
		return [][]byte{data}
	}
	return bundles[:min(len(bundles), maxBundles)]
}

// parseSigned reads the protocol's own message. sigstore-go's reader refuses the
// certificate chains that model signatures carry.
func parseSigned(data []byte) (*signed, error) {
	s := &signed{Bundle: &protobundle.Bundle{}}
	// The parser's own message is left out: it varies from build to build on purpose.
	err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, s.Bundle)
	if err != nil || !strings.HasPrefix(s.GetMediaType(), "application/vnd.dev.sigstore.bundle") || s.GetContent() == nil {
		return nil, errors.New("it is not a Sigstore bundle")
	}
	material := s.GetVerificationMaterial()
	certs := material.GetX509CertificateChain().GetCertificates()
	if leaf := material.GetCertificate(); leaf != nil {
		certs = append(certs, leaf)
	}
	if len(certs) > maxChain || len(certs) == 0 && material.GetPublicKey() == nil {
		return nil, errors.New("it names no signer, or too many certificates")
	}
	for _, raw := range certs {
		cert, err := x509.ParseCertificate(raw.GetRawBytes())
		if err != nil {
			return nil, fmt.Errorf("a certificate in it is damaged: %w", err)
		}
		s.chain = append(s.chain, cert)
	}
	if envelope := s.GetDsseEnvelope(); envelope != nil {
		if len(envelope.GetSignatures()) != 1 {
			return nil, errors.New("its envelope does not hold exactly one signature")
		}
		if envelope.GetPayloadType() != inToto || json.Unmarshal(envelope.GetPayload(), &s.statement) != nil {
			return nil, errors.New("what it signs is not an in-toto statement")
		}
	}
	return s, nil
}

// An artifact is the one file that detached signatures are about.
type artifact struct {
	content *io.SectionReader
	sums    map[crypto.Hash][]byte
}

func (a *artifact) reader() io.Reader { return io.NewSectionReader(a.content, 0, a.content.Size()) }

func (a *artifact) has(kind crypto.Hash, want []byte) bool {
	if a.sums[kind] == nil {
		hash := kind.New()
		if _, err := io.Copy(hash, a.reader()); err != nil {
			return false
		}
		if a.sums == nil {
			a.sums = map[crypto.Hash][]byte{}
		}
		a.sums[kind] = hash.Sum(nil)
	}
	return bytes.Equal(a.sums[kind], want)
}

// covers checks that the bundle claims to be about a.
func (s *signed) covers(a *artifact) error {
	if message := s.GetMessageSignature(); message != nil {
		kind, known := map[protocommon.HashAlgorithm]crypto.Hash{
			protocommon.HashAlgorithm_SHA2_256: crypto.SHA256, protocommon.HashAlgorithm_SHA2_384: crypto.SHA384, protocommon.HashAlgorithm_SHA2_512: crypto.SHA512,
		}[message.GetMessageDigest().GetAlgorithm()]
		// That digest is only a hint: the signature itself is checked against the content.
		if !known || a.has(kind, message.GetMessageDigest().GetDigest()) {
			return nil
		}
	}
	for _, subject := range s.statement.Subject {
		for name, kind := range map[string]crypto.Hash{"sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512} {
			if want, err := hex.DecodeString(subject.Digest[name]); err == nil && len(want) > 0 && a.has(kind, want) {
				return nil
			}
		}
	}
	return errors.New("it was made for other content")
}

// signedBy reports whether key made the signature. a is needed unless the bundle has an envelope.
func (s *signed) signedBy(key crypto.PublicKey, a *artifact) bool {
	// The hash follows the key, but older signers used SHA-256 with any, and Ed25519 has two forms.
	for _, load := range []func() (signature.Verifier, error){
		func() (signature.Verifier, error) { return signature.LoadDefaultVerifier(key, options.WithED25519ph()) },
		func() (signature.Verifier, error) { return signature.LoadVerifier(key, crypto.SHA256) },
	} {
		verifier, err := load()
		if err != nil {
			continue
		}
		if envelope := s.GetDsseEnvelope(); envelope != nil {
			message := dsse.PAE(envelope.GetPayloadType(), envelope.GetPayload())
			err = verifier.VerifySignature(bytes.NewReader(envelope.GetSignatures()[0].GetSig()), bytes.NewReader(message))
		} else {
			err = verifier.VerifySignature(bytes.NewReader(s.GetMessageSignature().GetSignature()), a.reader())
		}
		if err == nil {
			return true
		}
	}
	return false
}
