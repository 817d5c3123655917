package lock

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strings"
)

// matchTreeID compares a folder with a git tree id. nodes are sorted, and files are the regular ones.
func matchTreeID(nodes []node, files []Content, want string) (actual string, how recovery, ok bool) {
	if actual = treeID(nodes, files); actual == want {
		return actual, recovery{}, true
	}
	for _, form := range otherEndings(files) {
		if treeID(nodes, form) == want {
			return actual, recovery{endings: true}, true
		}
	}
	return actual, recovery{}, false
}

func treeID(nodes []node, files []Content) string {
	data := make(map[string][]byte, len(files))
	for _, f := range files {
		data[f.Path] = f.Data
	}
	return hex.EncodeToString(gitTree(nodes, "", data))
}

// gitTree hashes the nodes below prefix. Git sorts a folder as if its name ended in a slash, which
// is the order that whole paths already have.
func gitTree(nodes []node, prefix string, data map[string][]byte) []byte {
	var body bytes.Buffer
	for len(nodes) > 0 {
		n, count := nodes[0], 1
		name, _, nested := strings.Cut(n.path[len(prefix):], "/")
		var mode string
		var id []byte
		switch {
		case nested:
			sub := prefix + name + "/"
			for count < len(nodes) && strings.HasPrefix(nodes[count].path, sub) {
				count++
			}
			mode, id = "40000", gitTree(nodes[:count], sub, data)
		case n.link != "":
			mode, id = "120000", gitObject("blob", []byte(n.link))
		case n.exec():
			mode, id = "100755", gitObject("blob", data[n.path])
		default:
			mode, id = "100644", gitObject("blob", data[n.path])
		}
		fmt.Fprintf(&body, "%s %s\x00%s", mode, name, id)
		nodes = nodes[count:]
	}
	return gitObject("tree", body.Bytes())
}

func gitObject(kind string, body []byte) []byte {
	h := sha1.New()
	_, _ = fmt.Fprintf(h, "%s %d\x00", kind, len(body))
	h.Write(body)
	return h.Sum(nil)
}
