package vet_test

import (
	"testing"
	"testing/fstest"

	"github.com/skillvet/skillvet/vet"
)

func TestAReportHoldsNoCredentialsOfItsSource(t *testing.T) {
	for source, want := range map[string]string{
		"./skills/a@b?token=1":                          "./skills/a@b?token=1",
		"git@git.test:o/r.git":                          "git@git.test:o/r.git",
		"ssh://git@git.test/o/r":                        "ssh://git@git.test/o/r",
		"https://me:p/w@git.test/r?bare-token":          "https://***@git.test/r?***",
		"ssh://git:pw@git.test/o/r":                     "ssh://***@git.test/o/r",
		"https://made-up@git.test/o/r@skill#v1":         "https://***@git.test/o/r@skill#v1",
		"git::https://me:p@w%zz@git.test/r//sub?ref=v1": "git::https://***@git.test/r//sub?ref=v1",
		"https://a.test/s.zip?v=2&X-Amz-Signature=ab":   "https://a.test/s.zip?v=2&X-Amz-Signature=***",
	} {
		report, err := vet.Scan(t.Context(), fstest.MapFS{"notes.md": {Data: []byte("Hello.")}}, vet.Options{Source: source})
		if err != nil {
			t.Fatal(err)
		}
		if report.Source != want {
			t.Errorf("%s: got %s, want %s", source, report.Source, want)
		}
	}
}
