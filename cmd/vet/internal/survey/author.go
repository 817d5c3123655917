package survey

import (
	"net/url"
	"slices"
	"strings"
)

// findAuthors goes by where entries lie, never by what they claim. An entry from an address
// of its own belongs to that address's owner. In a folder, and in the site that most entries
// share, it belongs to the first folder that sets it apart from the rest.
func (s *Survey) findAuthors() {
	perSite := map[word]int{}
	for i := range s.entries {
		perSite[s.entries[i].site]++
	}
	isHome := func(site word) bool { return site == 0 || perSite[site] > max(len(s.entries)/2, 1) }
	common := map[word][]string{}
	for i := range s.entries {
		if e := &s.entries[i]; isHome(e.site) && e.rank >= 0 {
			names := folders(e.place)
			if shared, ok := common[e.site]; ok {
				names = names[:sharedPrefix(shared, names)]
			}
			common[e.site] = names
		}
	}
	for i := range s.entries {
		e := &s.entries[i]
		if !isHome(e.site) {
			e.author = s.words.id(owner(s.words.texts[e.site]))
			continue
		}
		names := folders(e.place)
		if rest := names[sharedPrefix(common[e.site], names):]; len(rest) > 0 {
			e.author = s.words.id(rest[0])
		} else {
			e.author = s.words.id(e.place)
		}
	}
}

// folders leaves out those that sort by kind or client, which tell no authors apart.
func folders(place string) []string {
	return slices.DeleteFunc(strings.FieldsFunc(place, func(r rune) bool { return r == '/' || r == '\\' }), func(name string) bool {
		return name[0] == '.' || name == "skills" || name == "plugins" || name == "external_plugins"
	})
}

func sharedPrefix(a, b []string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// owner is the host and the first name in the path, as in github.com/owner.
func owner(address string) string {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	return strings.ToLower(u.Hostname() + "/" + first)
}

func (s *Survey) countAuthors(indexes []int) int {
	authors := map[word]bool{}
	for _, i := range indexes {
		authors[s.entries[i].author] = true
	}
	return len(authors)
}
