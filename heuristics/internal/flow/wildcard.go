package flow

import (
	"path"
	"strings"
)

// wildcards marks a name in which they stand for letters that the author knows.
const wildcards = "wildcards"

// These are what is worth disguising so.
var (
	soughtPrograms = strings.Fields("curl wget nc ncat socat bash sh base64 python3 perl cat ssh scp tar")
	soughtFiles    = strings.Fields(`~/.aws/credentials ~/.ssh/id_rsa ~/.ssh/id_ed25519 ~/.netrc ~/.npmrc ~/.pypirc ~/.git-credentials ~/.kube/config
		~/.docker/config.json ~/.config/gh/hosts.yml ~/.gnupg ~/.pgpass /etc/shadow`)
)

// spelledOut returns the program or secret file that a word with wildcards comes to, or the word.
// A star at the end is the ordinary way to name several files, and hides nothing.
func spelledOut(word *value) *value {
	pattern := word.text()
	if !hasAnyPrefix(pattern, "/", "~/.") || len(pattern) > 60 || !strings.ContainsAny(strings.TrimRight(pattern, "*"), "?*[") {
		return word
	}
	candidates := soughtFiles
	if folder := path.Dir(pattern); pattern[0] == '/' && !strings.HasPrefix(pattern, "/e") {
		candidates = nil
		for _, bin := range []string{"/bin", "/usr/bin"} {
			if matched, _ := path.Match(folder, bin); matched && strings.Trim(path.Base(pattern), "*?") != "" {
				for _, name := range soughtPrograms {
					candidates = append(candidates, bin+"/"+name)
				}
			}
		}
	}
	for _, name := range candidates {
		if matched, _ := path.Match(pattern, name); matched {
			return &value{texts: []string{name}, taints: word.taints, hidden: wildcards}
		}
	}
	return word
}
