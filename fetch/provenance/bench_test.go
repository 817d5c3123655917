package provenance_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/fetch/provenance"
)

// BenchmarkUnsignedFolder is what each skill of a batch pays for having no signature.
func BenchmarkUnsignedFolder(b *testing.B) {
	dir := b.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "SKILL.md"), nil, 0o644))
	src, verifier := must(fetch.Open(b.Context(), dir, fetch.Options{})), must(provenance.New(provenance.Options{}))
	defer src.Close()
	for b.Loop() {
		must(verifier.Verify(b.Context(), src, "."))
	}
}
