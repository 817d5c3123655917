package supply

import (
	"encoding/json"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// maxDepth bounds the nesting of a manifest.
const maxDepth = 64

func (m *manifest) packageJSON() {
	type level struct {
		key    string
		object bool
		keyed  bool // a value comes next
	}
	var stack []level
	d := json.NewDecoder(strings.NewReader(m.text))
	d.UseNumber()
	for {
		token, err := d.Token()
		if err != nil || len(stack) > maxDepth {
			// npm refuses a file that is not JSON, so only depth can hide something.
			if err == nil {
				m.add(0, signal.Signal{Kind: signal.Unread, Subject: "manifest nested too deeply"})
			}
			return
		}
		n := len(stack)
		if token == json.Delim('}') || token == json.Delim(']') {
			stack = stack[:n-1]
			continue
		}
		text, isText := token.(string)
		if n > 0 && stack[n-1].object {
			top := &stack[n-1]
			if top.keyed = !top.keyed; top.keyed {
				top.key = text
				continue
			}
			if isText && n > 1 && (listsPackages(stack[0].key) || stack[0].key == "pnpm" && stack[1].key == "overrides") {
				name := top.key
				if name == "." {
					name = stack[n-2].key
				}
				m.npmDependency(max(0, int(d.InputOffset())-len(text)-len(top.key)-len(`"":""`)), name, text)
			}
		}
		if delim, ok := token.(json.Delim); ok {
			stack = append(stack, level{object: delim == '{'})
		}
	}
}

func listsPackages(key string) bool {
	switch key {
	case "dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "overrides", "resolutions":
		return true
	}
	return false
}

func (m *manifest) npmDependency(at int, name, spec string) {
	if alias, ok := strings.CutPrefix(spec, "npm:"); ok {
		name, spec = splitVersion(alias)
	} else {
		// An override may be a path through the tree, such as "a>b" or "**/@scope/b".
		steps := strings.Split(name[strings.LastIndexByte(name, '>')+1:], "/")
		if name = steps[len(steps)-1]; len(steps) > 1 && strings.HasPrefix(steps[len(steps)-2], "@") {
			name = steps[len(steps)-2] + "/" + name
		}
		name, _ = splitVersion(name)
	}
	scheme, rest, _ := strings.Cut(spec, ":")
	url := ""
	switch {
	case strings.HasPrefix(rest, "//") && scheme != "file":
		url = strings.TrimPrefix(spec, "git+")
	case scheme == "github", scheme == "gitlab":
		url = "https://" + scheme + ".com/" + rest
	case scheme == "bitbucket":
		url = "https://bitbucket.org/" + rest
	case scheme == "gist":
		url = "https://gist.github.com/" + rest
	case strings.HasPrefix(scheme, "git@"):
		url = "ssh://" + scheme + "/" + rest
	case scheme != spec, strings.HasPrefix(spec, "."), strings.HasPrefix(spec, "/"), strings.HasPrefix(spec, "~/"), strings.HasPrefix(spec, "$"):
		return // a file, a workspace or another entry
	case strings.Contains(spec, "/"):
		url = "https://github.com/" + spec
	}
	version, _, _ := strings.Cut(strings.TrimLeft(spec, "=v"), "-")
	m.install(at, "npm", name, url, pinnedURL(url) || strings.Count(version, ".") == 2 && strings.Trim(version, "0123456789.") == "" && !strings.Contains(spec, " "))
}

func splitVersion(s string) (name, version string) {
	if i := strings.LastIndexByte(s, '@'); i > 0 {
		return s[:i], s[i+1:]
	}
	return s, ""
}

// lock reports each host other than the registry that a lock file downloads from.
func (m *manifest) lock() {
	seen := map[string]bool{}
	for _, key := range []string{"resolved", "tarball", "resolution", " repo"} {
		for at := 0; ; {
			n := strings.Index(m.text[at:], key)
			if n < 0 {
				break
			}
			at += n + len(key)
			value := strings.TrimLeft(m.text[at:min(len(m.text), at+maxMasked)], "\"': \t\r\n")
			if end := strings.IndexAny(value, "\"', }\r\n"); end >= 0 {
				value = value[:end]
			}
			value = strings.ReplaceAll(value, `\/`, "/")
			scheme, _, _ := strings.Cut(value, "://")
			if h := host(value); h != "" && !official(h) && !seen[h] {
				seen[h] = true
				url := strings.TrimPrefix(value[strings.LastIndexByte(scheme, '@')+1:], "git+")
				m.install(at, "npm", nameInURL(url), url, true)
			}
		}
	}
}

// nameInURL guesses the name of the package that url holds.
func nameInURL(url string) string {
	if _, egg, ok := strings.Cut(url, "#egg="); ok {
		egg, _, _ = strings.Cut(egg, "&")
		return egg
	}
	for _, end := range []string{"#", "?", "/-/", ".git@"} {
		url, _, _ = strings.Cut(url, end)
	}
	url = strings.TrimRight(url, "/")
	return strings.TrimSuffix(url[strings.LastIndexByte(url, '/')+1:], ".git")
}
