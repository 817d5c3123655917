package lock

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// A recovery says what had to be assumed for a hash to match.
type recovery struct {
	endings bool
	locale  string
}

// matchCollated checks a hash over files sorted by JavaScript's localeCompare, which follows the
// installer's locale. No lock records that locale, so each distinct order is tried.
func matchCollated(files []Content, want string, hash func([]Content) string) (actual string, how recovery, ok bool) {
	english := locale{tag: "en"}.order(files)
	actual = hash(arrange(files, english))
	if actual == want || !isHex(want, 64) {
		return actual, recovery{}, actual == want
	}
	forms := append([][]Content{files}, otherEndings(files)...)
	for _, form := range forms[1:] {
		if hash(arrange(form, english)) == want {
			return actual, recovery{endings: true}, true
		}
	}
	if len(files) < 2 {
		return actual, recovery{}, false
	}
	tried := [][]int{english}
	for _, l := range locales() {
		order := l.order(files)
		if slices.ContainsFunc(tried, func(o []int) bool { return slices.Equal(o, order) }) {
			continue
		}
		tried = append(tried, order)
		for i, form := range forms {
			if hash(arrange(form, order)) == want {
				return actual, recovery{endings: i > 0, locale: l.tag}, true
			}
		}
	}
	return actual, recovery{}, false
}

// A locale is a collation. ICU moves a language's own scripts ahead of Latin and x/text does not,
// so first lists them.
type locale struct {
	tag   string
	first []*unicode.RangeTable
}

func locales() []locale {
	first := func(tag string, scripts ...*unicode.RangeTable) locale { return locale{tag, scripts} }
	return []locale{
		first("zh", unicode.Han), first("zh-Hant", unicode.Han), first("ko", unicode.Hangul, unicode.Han),
		first("ru", unicode.Cyrillic), first("uk", unicode.Cyrillic), first("el", unicode.Greek),
		first("ar", unicode.Arabic), first("he", unicode.Hebrew), first("hi", unicode.Devanagari),
		first("th", unicode.Thai),
		{tag: "ja"}, {tag: "cs"}, {tag: "sk"}, {tag: "da"}, {tag: "nn"}, {tag: "sv"}, {tag: "fi"},
		{tag: "et"}, {tag: "lt"}, {tag: "lv"}, {tag: "pl"}, {tag: "hu"}, {tag: "hr"}, {tag: "ro"},
		{tag: "es"}, {tag: "tr"}, {tag: "vi"},
	}
}

// order returns the indexes of files, sorted by path.
func (l locale) order(files []Content) []int {
	c := collate.New(language.Make(l.tag))
	var buf collate.Buffer
	keys := make([][]byte, len(files))
	order := make([]int, len(files))
	for i, f := range files {
		order[i], keys[i] = i, c.KeyFromString(&buf, l.rewrite(f.Path))
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(bytes.Compare(keys[a], keys[b]), strings.Compare(files[a].Path, files[b].Path))
	})
	return order
}

// rewrite spells a path so that x/text sorts it where ICU would. A 9 in front of a letter puts it
// after every digit and before every Latin letter. Thai ignores punctuation and spaces.
func (l locale) rewrite(name string) string {
	if l.first == nil {
		return name
	}
	var b strings.Builder
	for _, r := range name {
		if l.tag == "th" && (unicode.IsPunct(r) || unicode.IsSpace(r)) {
			continue
		}
		if unicode.IsLetter(r) && unicode.In(r, l.first...) {
			b.WriteByte('9')
		}
		b.WriteRune(r)
	}
	return b.String()
}

func arrange(files []Content, order []int) []Content {
	out := make([]Content, len(order))
	for i, j := range order {
		out[i] = files[j]
	}
	return out
}

func isHex(s string, digits int) bool {
	return len(s) == digits && strings.Trim(s, "0123456789abcdef") == ""
}
