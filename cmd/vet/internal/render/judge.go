package render

import (
	"fmt"

	"github.com/skillvet/skillvet/vet"
)

// judgement sums up a model's pass in a line, and returns "" if there was none.
func judgement(j *vet.Judgement) string {
	if j == nil {
		return ""
	}
	opinion := "nothing found"
	if j.Confidence != "" {
		opinion = fmt.Sprintf("%s intent, %s confidence", j.Intent, j.Confidence)
	}
	text := fmt.Sprintf("%s: %s (%s, %s)", j.Model, opinion, count(j.Files, "file"), count(j.InputTokens+j.OutputTokens, "token"))
	if j.Binary > 0 {
		text += "; " + count(j.Binary, "binary file") + " not shown"
	}
	if j.Discarded > 0 {
		text += "; " + count(j.Discarded, "finding") + " with an invented quote discarded"
	}
	return text
}
