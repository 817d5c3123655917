package corpus

import (
	"slices"
	"strings"
)

// maskCredentials hides the secrets that a URL can carry, and changes nothing else.
// It works on the text, because a source that does not parse is still printed.
func maskCredentials(source string) string {
	const mask = "***"
	scheme, rest, ok := strings.Cut(source, "://")
	if !ok {
		return source
	}
	authority := rest
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		authority = rest[:end]
	}
	// Over HTTP the user name is often the token itself. Over SSH it is only a name.
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		if !strings.Contains(scheme, "ssh") || strings.Contains(authority[:at], ":") {
			rest = mask + rest[at:]
		}
	}

	rest, fragment, hasFragment := strings.Cut(rest, "#")
	if location, query, ok := strings.Cut(rest, "?"); ok {
		pairs := strings.Split(query, "&")
		for i, pair := range pairs {
			if key, _, ok := strings.Cut(pair, "="); ok && namesSecret(key) {
				pairs[i] = key + "=" + mask
			}
		}
		rest = location + "?" + strings.Join(pairs, "&")
	}
	if hasFragment {
		rest += "#" + fragment
	}
	return scheme + "://" + rest
}

func namesSecret(key string) bool {
	key = strings.ToLower(key)
	words := []string{"auth", "code", "credential", "jwt", "key", "pass", "pwd", "secret", "session", "sig", "token"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(key, word) })
}
