package main

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/cmd/vet/internal/install"
	"github.com/skillvet/skillvet/lock"
	"github.com/skillvet/skillvet/vet"
)

// signatures checks those that concern a folder of a tree.
func (a *auditor) signatures(ctx context.Context, files fs.FS, dir string) (signatures []vet.Signature, err error) {
	if a.verifier == nil { // The command has read no policy, and judges no signer.
		return nil, nil
	}
	checked, err := a.verifier.Verify(ctx, files, dir)
	for _, signature := range checked {
		signatures = append(signatures, vet.Signature(signature))
	}
	return signatures, err
}

// treeSignatures looks in the tree's source if it has one, since most signatures are not among the files.
func (a *auditor) treeSignatures(ctx context.Context, tree *install.Tree) ([]vet.Signature, error) {
	if tree.Source != nil {
		return a.signatures(ctx, tree.Source, tree.Dir)
	}
	return a.signatures(ctx, tree.FS(), ".")
}

// signersOf returns those who signed every asset of a report.
func signersOf(r *vet.Report) []vet.Signer {
	return slices.DeleteFunc(slices.Clone(r.Assets[0].Signers), func(s vet.Signer) bool {
		return slices.ContainsFunc(r.Assets, func(a vet.Asset) bool { return !slices.Contains(a.Signers, s) })
	})
}

// sameSigner takes a workflow that ran for one tag to be the one that ran for another.
func sameSigner(was lock.Signer, now vet.Signer) bool {
	before, _, wasTag := strings.Cut(was.Identity, "@refs/tags/")
	after, _, isTag := strings.Cut(now.Identity, "@refs/tags/")
	return was.Issuer == now.Issuer && before == after && wasTag == isTag
}

// recordSigner puts the signer of a report in the new entry. If that is not the signer of
// the old entry, it says so.
func recordSigner(c install.Change, r *vet.Report) error {
	signers := signersOf(r)
	if c.New.Signer = nil; len(signers) > 0 {
		c.New.Signer = new(lock.Signer(signers[0]))
	}
	if c.Old == nil || c.Old.Signer == nil {
		return nil
	}
	was := *c.Old.Signer
	if i := slices.IndexFunc(signers, func(s vet.Signer) bool { return sameSigner(was, s) }); i >= 0 {
		c.New.Signer = new(lock.Signer(signers[i]))
		return nil
	}
	unproven := r.Provenance.Status == "untrusted"
	switch same, _ := c.Tree.AsPinned(c.Old.Files); {
	case len(signers) > 0:
		return fmt.Errorf("the signer changes from %s to %s", signerName(was), signerName(*c.New.Signer))
	case same != nil && (c.Tree.Source == nil || unproven):
		c.New.Signer = &was // These are the bytes that were signed, and nothing says otherwise.
		return nil
	case unproven:
		return fmt.Errorf("the pinned version was signed by %s, and this one's signer cannot be proven; if that is a key, give it with --key", signerName(was))
	}
	return fmt.Errorf("the pinned version was signed by %s, and this one has no valid signature", signerName(was))
}

func signerName(s lock.Signer) string {
	if s.Issuer == "" {
		return s.Identity
	}
	return s.Identity + " (issuer " + s.Issuer + ")"
}
