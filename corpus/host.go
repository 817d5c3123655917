package corpus

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// unknownHost is shared by all the sources whose host cannot be told before they are opened.
const unknownHost = "another machine"

// hostOf says where fetching a source connects, or "" if it surely does not.
func hostOf(source string) string {
	if _, err := os.Lstat(source); err == nil {
		return ""
	}
	source = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(source), "git::"), "git+")
	if source == "" || strings.ContainsAny(source[:1], `./\~`) || filepath.IsAbs(source) ||
		strings.HasPrefix(source, "file:///") || !strings.ContainsAny(source, "/:@") {
		return ""
	}
	return hostOfAddress(source)
}

// catalogHost is hostOf for [fetch.List], which also takes the bare name of a known marketplace.
func catalogHost(source string) string {
	if _, err := os.Lstat(source); err != nil && source != "" && source[0] != '.' && !strings.ContainsAny(source, `/\:@`) {
		return unknownHost
	}
	return hostOf(source)
}

func hostOfAddress(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		if u, err := url.Parse("//" + rest); err == nil && u.Host != "" {
			return strings.ToLower(u.Host)
		}
		return unknownHost
	}
	first, _, isPath := strings.Cut(address, "/")
	prefix, _, hasPrefix := strings.Cut(first, ":")
	switch _, host, isSSH := strings.Cut(prefix, "@"); {
	case isSSH && hasPrefix:
		return host
	case prefix == "npm" || prefix == "clawhub":
		return prefix
	case prefix == "github" || isPath && !strings.ContainsAny(first, ".:@"):
		return "github.com"
	case isPath && !strings.ContainsAny(first, ":@"):
		return first
	}
	return unknownHost
}
