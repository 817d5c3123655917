package install

import (
	"strings"
	"testing"

	"github.com/skillvet/skillvet/fetch"
)

func TestOriginLeadsBack(t *testing.T) {
	commit := strings.Repeat("c", 40)
	for _, c := range []struct {
		typed          string
		origin         fetch.Origin
		newest, pinned string
	}{
		{
			"o/r/a b#v@1", fetch.Origin{Kind: "git", URL: "https://git.test/o/r.git", Path: "a b", Ref: "v@1", Commit: commit},
			"https://git.test/o/r.git//a%20b#v%401", "https://git.test/o/r.git//a%20b#" + commit,
		},
		{"https://u:p@git.test/r", fetch.Origin{Kind: "git", URL: "https://git.test/r", Commit: commit}, "git::https://git.test/r", "git::https://git.test/r#" + commit},
		{"https://u:p@x.test/s.zip", fetch.Origin{Kind: "http", URL: "https://x.test/s.zip"}, "https://x.test/s.zip", "https://x.test/s.zip"},
		{"npm:@s/p@^1", fetch.Origin{Kind: "npm", URL: "https://npm.test/p.tgz", Ref: "1.2.0"}, "npm:@s/p@^1", "npm:@s/p@1.2.0"},
		{"clawhub:s", fetch.Origin{Kind: "clawhub", Ref: "2.0.0", Commit: commit}, "clawhub:s", "clawhub:s@2.0.0"},
		{"oci://r.test:5000/s:v1", fetch.Origin{Kind: "oci", URL: "oci://r.test:5000/s", Ref: "v1", Digest: "sha256:d"}, "oci://r.test:5000/s:v1", "oci://r.test:5000/s@sha256:d"},
	} {
		p := &Project{Dir: t.TempDir()}
		if e := p.Origin(c.typed, c.origin); p.Newest(&e) != c.newest || p.Pinned(&e) != c.pinned {
			t.Errorf("%s: newest %s, pinned %s", c.typed, p.Newest(&e), p.Pinned(&e))
		}
	}
}
