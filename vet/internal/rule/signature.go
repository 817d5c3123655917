package rule

import (
	"fmt"
	"path"
	"strings"
)

// A Signature is what a verifier found of one signature that concerns the asset.
type Signature struct {
	Invalid bool
	// Path is the folder that was signed, and Place is where the signature was found.
	Path, Place, Detail              string
	Changed, Missing, Added, LeftOut []string
}

// maxSignedFiles bounds the files that one signature's findings name. The report's provenance has all.
const maxSignedFiles = 20

func signatureRules() []Rule {
	return []Rule{
		{
			ID: "integrity.signature.invalid", Category: Integrity, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A signature is damaged, or the files are not the ones that were signed",
			Why:     "Someone changed the package after its publisher signed it, or the signature is there to borrow a name.",
			Fix:     "Get the package from its publisher again. If you are the publisher, sign it after the last change.",
			Check:   checkSignatures,
		},
		{
			ID: "integrity.signature.partial", Category: Integrity, Severity: Info, Provenance: Heuristic,
			Summary: "A signature leaves out some of the files",
			Why:     "Anyone could have changed those files without breaking the signature. They were scanned like the rest.",
			Fix:     "Sign every file, or do not ship the others.",
			Check:   checkLeftOut,
		},
	}
}

func checkSignatures(p *Pass) (findings []Finding) {
	for _, s := range p.Signatures {
		if !s.Invalid {
			continue
		}
		var own []Finding
		for i, files := range [][]string{s.Changed, s.Missing, s.Added} {
			what := []string{"was changed after signing", "was signed, and is missing", "was added after signing"}[i]
			for _, name := range files[:min(len(files), maxSignedFiles-len(own))] {
				own = append(own, Finding{Path: name, Message: p.Asset.Rel(name) + " " + what, Evidence: path.Base(s.Place), Confidence: Firm})
			}
		}
		if own == nil {
			own = []Finding{{Path: s.file(p), Message: "the signature is invalid: " + s.Detail, Evidence: path.Base(s.Place), Confidence: Firm}}
		}
		findings = append(findings, own...)
	}
	return findings
}

// file is the signature's own file if that is in the tree, and otherwise the asset.
func (s Signature) file(p *Pass) string {
	if path.Base(s.Place) == "skill.oms.sig" {
		return s.Place
	}
	return p.Asset.Path
}

func checkLeftOut(p *Pass) (findings []Finding) {
	for _, s := range p.Signatures {
		var names []string
		for _, name := range s.LeftOut[:min(len(s.LeftOut), maxSignedFiles)] {
			names = append(names, p.Asset.Rel(name))
		}
		if names != nil {
			findings = append(findings, Finding{
				Path: s.file(p), Message: fmt.Sprintf("the signature does not cover %d of the files", len(s.LeftOut)),
				Evidence: strings.Join(names, ", "), Confidence: Firm,
			})
		}
	}
	return findings
}
