package fetch

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A scheme is a way to get bytes. Each has one case in fetchInto.
type scheme int

const (
	viaPath scheme = iota
	viaHTTP
	viaGit
	viaOCI
	viaNPM
	viaClawHub
	viaIndex
	viaMarketplace
)

// A location is a parsed source.
type location struct {
	scheme  scheme
	address string // a local path, a URL with its credentials, a package's name or a marketplace
	skill   string

	plugin   string // the entry of a marketplace
	registry string // of an npm package, if not the user's
	digest   string // that a download must have

	ref    string
	subdir string
	// refAndPath is the tail of a web address. Only the repository's refs can
	// say where the ref ends and the path begins.
	refAndPath string
	// page marks the address of a file's web page, as opposed to its content.
	page bool

	shorthand bool      // the user wrote owner/repo
	fallback  *location // a repository to try when a download gives no file
}

const spellingHint = "a source is a folder, a file, an archive, an http(s), git or oci URL, owner/repo, npm:NAME, clawhub:SLUG or PLUGIN@MARKETPLACE"

// locate decides what source means. A path that exists is local.
func locate(source string) (location, error) {
	if _, err := os.Lstat(source); err == nil || errors.Is(err, fs.ErrPermission) && !strings.Contains(source, "://") {
		return location{scheme: viaPath, address: source}, nil
	}
	loc, err := parse(source)
	if err != nil || !strings.HasPrefix(source, "file://") || loc.ref != "" || loc.subdir != "" {
		return loc, err
	}
	// A file URL that names no repository is a plain path.
	if u, err := url.Parse(loc.address); err == nil && (u.Host == "" || u.Host == "localhost") {
		name := u.Path
		if hasDrive(strings.TrimPrefix(name, "/")) {
			name = name[1:]
		}
		if !isBareRepository(name) && !exists(filepath.Join(name, ".git")) {
			return location{scheme: viaPath, address: filepath.FromSlash(name), skill: loc.skill}, nil
		}
	}
	return loc, nil
}

// parse reads a source that is not an existing path. It opens no file
// and no connection.
func parse(source string) (location, error) {
	source = strings.TrimSpace(source)
	if source == "" {
		return location{}, failf("no source was given").hint(spellingHint)
	}
	if strings.ContainsAny(source[:1], `./\~`) || hasDrive(source) {
		return location{scheme: viaPath, address: source}, nil
	}
	if strings.ContainsFunc(source, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return location{}, failf("the source contains a control character").hint(spellingHint)
	}
	loc, err := parseRemote(source)
	if err != nil {
		return location{}, err
	}
	if loc.fallback != nil && loc.fallback.validate() != nil {
		loc.fallback = nil
	}
	if loc.scheme == viaGit {
		err = loc.validate()
	}
	return loc, err
}

func parseRemote(source string) (location, error) {
	if plugin, marketplace, ok := cutPlugin(source); ok {
		return location{scheme: viaMarketplace, address: marketplace, plugin: plugin}, nil
	}
	rest, forced := strings.CutPrefix(source, "git::")
	if plain, ok := strings.CutPrefix(rest, "git+"); ok && strings.Contains(plain, "://") {
		rest, forced = plain, true
	}
	first, _, _ := strings.Cut(rest, "/")
	prefix, afterPrefix, hasPrefix := strings.Cut(rest, ":")
	hasPrefix = hasPrefix && !strings.ContainsAny(prefix, "/#?")
	switch {
	case hasPrefix && !forced && prefix == "oci":
		return location{scheme: viaOCI, address: strings.TrimPrefix(afterPrefix, "//")}, nil
	case hasPrefix && !forced && prefix == "npm":
		return parsePackage(viaNPM, afterPrefix)
	case hasPrefix && !forced && prefix == "clawhub":
		return parsePackage(viaClawHub, afterPrefix)
	case hasPrefix && strings.HasPrefix(afterPrefix, "//"):
		return parseURL(rest, forced)
	case hasPrefix && prefix == "github":
		return parseShorthand(gitHubHost(), afterPrefix)
	case hasPrefix && prefix == "gitlab":
		return parseURL("https://"+gitLab+"/"+afterPrefix, false)
	case hasPrefix && !strings.HasPrefix(afterPrefix, ":") && (strings.ContainsAny(prefix, "@.") || strings.Contains(afterPrefix, ".git")):
		return parseGit(rest) // git@host:path
	case hasPrefix:
		return location{}, failf("sources of the kind %q are not supported", prefix+":").hint(spellingHint)
	case isForge(first) || strings.EqualFold(first, gitHubRaw):
		return parseURL("https://"+rest, forced)
	case forced && strings.HasPrefix(rest, "/"):
		return parseGit("file://" + rest)
	case forced && strings.HasPrefix(rest, "."):
		cwd, err := os.Getwd() // Git runs in another folder.
		if err != nil {
			return location{}, localError(rest, err)
		}
		return parseGit("file://" + path.Join("/", filepath.ToSlash(cwd)) + "/" + rest)
	}
	if loc, err := parseShorthand(gitHubHost(), rest); err == nil {
		return loc, nil
	}
	return location{scheme: viaPath, address: source}, nil
}

// cutPlugin splits PLUGIN@MARKETPLACE, which it tells from ssh's user@host:path.
func cutPlugin(source string) (plugin, marketplace string, ok bool) {
	plugin, marketplace, _ = strings.Cut(source, "@")
	if !isName(plugin, "-_.") || marketplace == "" {
		return "", "", false
	}
	host, rest, hasColon := strings.Cut(marketplace, ":")
	isSSH := hasColon && !strings.ContainsAny(host, "/@") && !strings.HasPrefix(rest, "//") && !hasDrive(marketplace) &&
		!strings.HasPrefix(rest, ":") && (plugin == "git" || !slices.Contains([]string{"github", "gitlab", "npm"}, host))
	return plugin, marketplace, !isSSH
}

// parsePackage reads [@scope/]name[@version].
func parsePackage(via scheme, text string) (location, error) {
	loc := location{scheme: via, address: text}
	if at := strings.IndexByte(strings.TrimPrefix(text, "@"), '@'); at >= 0 {
		at += len(text) - len(strings.TrimPrefix(text, "@"))
		loc.address, loc.ref = text[:at], text[at+1:]
	}
	names := strings.Split(strings.TrimPrefix(loc.address, "@"), "/")
	scoped := strings.HasPrefix(loc.address, "@") || via == viaClawHub && len(names) == 2
	if len(names) > 2 || scoped != (len(names) == 2) ||
		slices.ContainsFunc(names, func(name string) bool { return !isName(name, "-_.~") || name[0] == '.' }) {
		return location{}, failf("%q is not the name of a package", loc.address).hint("write NAME, NAME@VERSION or @SCOPE/NAME@VERSION")
	}
	return loc, nil
}

// parseShorthand reads owner/repo[/folder][@skill][#ref[@skill]].
func parseShorthand(host, text string) (location, error) {
	text, fragment, _ := strings.Cut(text, "#")
	text, query, _ := strings.Cut(text, "?")
	owner, rest, _ := strings.Cut(text, "/")
	rest, skill := cutSkill(rest)
	repo, subdir, _ := strings.Cut(rest, "/")
	if !isName(owner, "-_") || !isName(repo, "-_.") || owner[0] == '-' || strings.Trim(repo, ".") == "" {
		return location{}, failf("%q is not of the form owner/repo", text).hint(spellingHint)
	}
	loc := location{scheme: viaGit, address: cloneURL("https://"+host, owner, repo), subdir: subdir, skill: skill, shorthand: true}
	return loc, errors.Join(loc.setQuery(query), loc.setFragment(fragment))
}

// cutSkill splits off "@skill". An "@" that starts a name belongs to the path.
func cutSkill(text string) (rest, skill string) {
	if at := strings.LastIndexByte(text, '@'); at > 0 && text[at-1] != '/' {
		return text[:at], text[at+1:]
	}
	return text, ""
}

func isName(s, punctuation string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	})
}

func parseURL(text string, forceGit bool) (location, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" && u.Scheme != "file" {
		return location{}, invalidURL(text)
	}
	text = u.Scheme + text[len(u.Scheme):] // Git wants the scheme in lower case.
	switch u.Scheme {
	case "ssh", "git", "file":
		return parseGit(text)
	case "http", "https":
		if forceGit {
			return parseGit(text)
		}
		if loc, ok := parseIndex(u); ok {
			return loc, nil
		}
		return parseWeb(text, u)
	}
	return location{}, failf("sources of the kind %q are not supported", u.Scheme+"://").hint(spellingHint)
}

func invalidURL(text string) error {
	return failf("%s is not a valid URL", redact(text)).hint("check the host and port, and percent-encode special characters")
}

// parseGit reads ADDRESS[//folder][?ref=REF][#ref[@skill]].
func parseGit(text string) (location, error) {
	text, fragment, _ := strings.Cut(text, "#")
	text, query, _ := strings.Cut(text, "?")
	loc := location{scheme: viaGit, address: text}
	start := 0
	if i := strings.Index(text, "://"); i >= 0 {
		start = i + len("://")
	}
	if i := strings.Index(text[start:], "//"); i > 0 {
		loc.address, loc.subdir = text[:start+i], unescape(text[start+i+2:])
	} else if repo, skill := cutSkill(text); strings.HasSuffix(repo, ".git") {
		loc.address, loc.skill = repo, skill
	}
	return loc, errors.Join(loc.setQuery(query), loc.setFragment(fragment))
}

func (l *location) setQuery(query string) error {
	for pair := range strings.SplitSeq(query, "&") {
		switch key, value, _ := strings.Cut(pair, "="); key {
		case "", "depth":
		case "ref":
			l.ref = unescape(value)
		default:
			return failf("a git source takes no parameter but ref").
				hint("write URL//folder?ref=REF; keys and tokens come from your ssh and git settings")
		}
	}
	return nil
}

func (l *location) setFragment(fragment string) error {
	ref, skill, _ := strings.Cut(fragment, "@")
	if ref = unescape(ref); ref != "" && l.ref != "" && ref != l.ref {
		return failf("the source names two refs, %q and %q", l.ref, ref).hint("keep one")
	}
	l.ref, l.skill = cmp.Or(ref, l.ref), cmp.Or(unescape(skill), l.skill)
	return nil
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// validate refuses what git or ssh could take for an option or an expression,
// and cleans the paths.
func (l *location) validate() error {
	_, host, isURL := strings.Cut(l.address, "://")
	if !isURL {
		host = l.address
	}
	if authority, _, _ := strings.Cut(host, "/"); strings.HasPrefix(authority, "-") || strings.Contains(authority, "@-") {
		return invalidURL(l.address)
	}
	if l.ref != "" && !isRef(l.ref) {
		return failf("%q is not a valid git ref", l.ref).hint("name a branch, a tag or a commit")
	}
	for _, name := range []*string{&l.subdir, &l.refAndPath} {
		if slices.Contains(strings.Split(*name, "/"), "..") {
			return failf("the path %q leaves the repository", *name).hint("name a folder inside it, without ..")
		}
		*name, _ = cleanPath(*name)
	}
	return nil
}

func isRef(ref string) bool {
	return ref != "" && ref[0] != '-' && ref[0] != '+' && !strings.Contains(ref, "..") && !strings.Contains(ref, "@{") &&
		!strings.ContainsFunc(ref, func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) })
}
