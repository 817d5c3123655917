package setup

import (
	"strings"
	"testing"

	"github.com/skillvet/skillvet/vet"
)

func TestAppendOnlyInserts(t *testing.T) {
	entry := vet.Suppression{Finding: "0123456789abcdef", Expires: "2030-01-31", Reason: `é <b> "q"`, Author: "Ada"}
	const earlier = `{"rule": "behavior.shell-pipe", "expires": "2030-01-31", "reason": "r", "author": "a"}`
	for _, before := range []string{
		EmptyPolicy, firstPolicy, `{"version":1}`, `{"version": 1,}`, "{\"version\": 1 // why\n} // end",
		"{\r\n\t\"version\": 1, /* } */\r\n}\r\n", `{"suppressions": [], "version": 1}`,
		"{\"version\": 1, \"suppressions\": [ // none\n]}", `{"version": 1, "suppressions": [` + earlier + `]}`,
		`{"version": 1, "suppressions": [` + earlier + ", // kept\n]}",
	} {
		after, err := Append([]byte(before), entry)
		if err != nil {
			t.Errorf("%q: %v\n%s", before, err, after)
			continue
		}
		policy, err := vet.ParsePolicy(after)
		if n := strings.Count(before, "reason") + 1; err != nil || len(policy.Suppressions) != n || policy.Suppressions[n-1].Reason != entry.Reason {
			t.Errorf("%q became %s (%v)", before, after, err)
		}
		rest := string(after)
		for _, r := range before {
			var kept bool
			if _, rest, kept = strings.Cut(rest, string(r)); !kept {
				t.Fatalf("%q lost text:\n%s", before, after)
			}
		}
		if strings.Contains(before, "\r") && strings.Count(string(after), "\n") != strings.Count(string(after), "\r\n") {
			t.Errorf("%q has mixed line endings", after)
		}
	}

	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(EmptyPolicy) {
		utf16 = append(utf16, b, 0)
	}
	want, _ := Append([]byte(EmptyPolicy), entry)
	for _, saved := range [][]byte{utf16, []byte("\uFEFF" + EmptyPolicy)} {
		if got, err := Append(saved, entry); err != nil || string(got) != string(want) {
			t.Errorf("%q became %q (%v)", saved, got, err)
		}
	}
}
