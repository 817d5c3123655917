package fetch

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	gitHub    = "github.com"
	gitHubRaw = "raw.githubusercontent.com"
	gitLab    = "gitlab.com"
)

// gitHubHost is the host that owner/repo refers to.
func gitHubHost() string { return strings.ToLower(cmp.Or(os.Getenv("GH_HOST"), gitHub)) }

// isForge reports whether host is known to serve repositories at /owner/repo.
func isForge(host string) bool {
	host = strings.TrimPrefix(strings.ToLower(host), "www.")
	return slices.Contains([]string{gitHub, gitHubHost(), gitLab, "bitbucket.org", "codeberg.org"}, host)
}

func cloneURL(site string, names ...string) string {
	escaped := (&url.URL{Path: "/" + strings.Join(names, "/")}).EscapedPath()
	return site + strings.TrimSuffix(escaped, ".git") + ".git"
}

// parseWeb reads an http(s) URL: a repository, a forge's page for part of one,
// or a file to download.
func parseWeb(text string, u *url.URL) (location, error) {
	address, _, _ := strings.Cut(text, "#")
	download := location{scheme: viaHTTP, address: address}
	if skill, ok := strings.CutPrefix(u.Fragment, "@"); ok {
		download.skill = skill
	}
	names := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	host, known := strings.ToLower(u.Host), isForge(u.Host)
	if known {
		host = strings.TrimPrefix(host, "www.")
	}
	site := (&url.URL{Scheme: u.Scheme, User: u.User, Host: host}).String()

	repoPath, _, hasSubdir := strings.Cut(u.Path, "//")
	repoPath, _ = cutSkill(strings.TrimSuffix(repoPath, "/"))
	switch marker := slices.Index(names, "-"); {
	case len(names) == 0:
		return download, nil

	case strings.HasSuffix(repoPath, ".git"), known && hasSubdir:
		return parseGit(text)

	case host == gitHubRaw && len(names) > 3:
		download.fallback = &location{scheme: viaGit, address: cloneURL("https://"+gitHub, names[:2]...), refAndPath: strings.Join(names[2:], "/")}
		return download, nil

	case len(names) > 2 && names[len(names)-2] == "_git":
		return parseAzure(address, u)

	case marker >= 2 && marker+1 < len(names): // GitLab, on any host
		return parseView(download, cloneURL(site, names[:marker]...), names[marker+1:], u, true)

	case known && (len(names) == 2 || host == gitLab && len(names) > 2 && !isView(names[2])):
		return parseHome(site, names, u)

	case len(names) > 2 && (known || isView(names[2])):
		return parseView(download, cloneURL(site, names[:2]...), names[2:], u, known)
	}

	// On an unknown host, a repository's address looks like any other.
	if repo, err := parseGit(text); err == nil && !isFileName(path.Base(repoPath)) {
		download.fallback = &repo
	}
	return download, nil
}

func isFileName(name string) bool {
	return trimArchiveSuffix(name) != name ||
		slices.Contains([]string{".md", ".mdc", ".json", ".yaml", ".yml", ".toml", ".sh", ".txt"}, strings.ToLower(path.Ext(name)))
}

func isView(name string) bool {
	return slices.Contains([]string{"tree", "blob", "raw", "src", "commit"}, name)
}

// parseHome reads the address of a repository's front page.
func parseHome(site string, names []string, u *url.URL) (location, error) {
	repo := location{scheme: viaGit}
	last := len(names) - 1
	names[last], repo.skill = cutSkill(names[last])
	repo.address, repo.ref = cloneURL(site, names...), u.Query().Get("ref")
	if u.Fragment == "readme" || u.Query().Has("tab") {
		return repo, nil // The browser's anchor, not a ref.
	}
	return repo, repo.setFragment(u.EscapedFragment())
}

// parseView reads what follows the repository in a forge's address, such as
// tree/REF/PATH. Unless the host is surely a forge, a download is tried first.
func parseView(download location, address string, view []string, u *url.URL, sure bool) (location, error) {
	repo := location{scheme: viaGit, address: address}
	if _, skill, ok := strings.Cut(u.Fragment, "@"); ok {
		repo.skill = skill
	}
	kind, rest := view[0], view[1:]
	if (kind == "src" || kind == "raw") && len(rest) > 1 && slices.Contains([]string{"branch", "tag", "commit"}, rest[0]) {
		rest = rest[1:] // Gitea and Forgejo
	}
	switch {
	case len(rest) == 0:
		return download, nil
	case kind == "tree", kind == "blob", kind == "src":
		repo.refAndPath, repo.page = strings.Join(rest, "/"), true
	case kind == "raw":
		repo.refAndPath, sure = strings.Join(rest, "/"), false
	case kind == "commit":
		repo.ref = rest[0]
	case kind == "releases" && rest[0] == "tag" && len(rest) > 1:
		repo.ref = "refs/tags/" + strings.Join(rest[1:], "/")
	case kind == "pull":
		repo.ref = "refs/pull/" + rest[0] + "/head"
	case kind == "merge_requests":
		repo.ref = "refs/merge-requests/" + rest[0] + "/head"
	default: // archives, release files and the like
		return download, nil
	}
	if sure {
		return repo, nil
	}
	download.fallback = &repo
	return download, nil
}

// parseAzure reads .../_git/REPO?path=/folder&version=GBbranch.
func parseAzure(address string, u *url.URL) (location, error) {
	address, _, _ = strings.Cut(address, "?")
	query := u.Query()
	repo := location{scheme: viaGit, address: address, subdir: query.Get("path"), ref: query.Get("ref"), page: true}
	for marker, prefix := range map[string]string{"GB": "refs/heads/", "GT": "refs/tags/", "GC": ""} {
		if name, ok := strings.CutPrefix(query.Get("version"), marker); ok {
			repo.ref = prefix + name
		}
	}
	return repo, repo.setFragment(u.EscapedFragment())
}
