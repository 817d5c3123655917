package corpus_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillvet/skillvet/corpus"
)

func ExampleAudit() {
	entries := []corpus.Entry{{Source: "./no-such-skill"}, {Source: "./nor-this-one"}}
	for result := range corpus.Audit(context.Background(), slices.Values(entries), corpus.Options{}) {
		if result.Err != nil {
			fmt.Println(result.Source, "was not vetted")
			continue
		}
		fmt.Println(result.Source, "is", result.Report.Verdict)
	}
	// Output:
	// ./no-such-skill was not vetted
	// ./nor-this-one was not vetted
}
