// Package secret finds credentials in text and masks them. It never checks one with
// its issuer.
package secret

import (
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// A Match is a literal credential.
type Match struct {
	Offset, Length int
	Type           string // such as "GitHub token"
}

// A format is a kind of token: a prefix, then letters, digits and extra characters,
// which are among "-_.".
type format struct {
	prefixes, name string
	least, most    int // length after the prefix
	extra          string
}

// Where one prefix starts another, the longer comes first.
var formats = [...]format{
	{"AKIA ASIA", "AWS access key", 16, 16, ""},
	{"ghp_ gho_ ghu_ ghs_ ghr_", "GitHub token", 36, 255, ""},
	{"github_pat_", "GitHub token", 60, 255, "_"},
	{"glpat-", "GitLab token", 20, 255, "-_."},
	{"sk-ant-", "Anthropic API key", 40, 255, "-_"},
	{"sk-or-v1-", "OpenRouter API key", 64, 64, ""},
	{"sk-proj- sk-svcacct- sk-admin-", "OpenAI API key", 40, 255, "-_"},
	{"sk-", "API key", 32, 64, ""},
	{"sk_live_ rk_live_", "Stripe key", 24, 255, ""},
	{"xoxb- xoxp- xoxa- xoxs- xapp-", "Slack token", 24, 255, "-"},
	{"AIza", "Google API key", 35, 35, "-_"},
	{"GOCSPX-", "Google client secret", 28, 28, "-_"},
	{"ya29.", "Google access token", 60, 2048, "-_."},
	{"npm_", "npm token", 36, 36, ""},
	{"pypi-AgE", "PyPI token", 50, 1024, "-_"},
	{"hf_", "Hugging Face token", 34, 40, ""},
	{"gsk_", "Groq API key", 48, 60, ""},
	{"xai-", "xAI API key", 70, 90, ""},
	{"pplx-", "Perplexity API key", 48, 56, ""},
	{"nvapi-", "NVIDIA API key", 60, 80, "-_"},
	{"r8_", "Replicate token", 37, 40, ""},
	{"SG.", "SendGrid key", 66, 66, "-_."},
	{"dop_v1_ doo_v1_", "DigitalOcean token", 64, 64, ""},
	{"dckr_pat_", "Docker token", 27, 64, "-_"},
	{"shpat_ shpss_", "Shopify token", 32, 32, ""},
	{"lin_api_", "Linear API key", 40, 40, ""},
	{"ntn_", "Notion token", 40, 60, ""},
	{"sbp_", "Supabase token", 40, 40, ""},
	{"hvs.", "Vault token", 24, 255, "-_"},
	{"AGE-SECRET-KEY-1", "age key", 58, 58, ""},
	{"-----BEGIN", privateKey, 0, 0, ""},
}

const (
	privateKey = "private key"
	// maxKeyBlock is more than a 16,384-bit RSA key takes; minKeyBody is an Ed25519 key.
	maxKeyBlock = 16 << 10
	minKeyBody  = 64
	// minToken is the length of the shortest token, with its prefix.
	minToken = 20
	// maxSequence is the longest run such as "abcde" or "xxxxx" that chance explains.
	maxSequence = 5
)

type prefix struct {
	text string
	*format
}

type index struct {
	inToken *seek.Set
	byFirst [256][]prefix
}

var prefixes = sync.OnceValue(func() *index {
	x := index{inToken: seek.NewSet(func(c byte) bool { return isAlnum(c) || c == '-' || c == '_' || c == '.' })}
	for i := range formats {
		for p := range strings.FieldsSeq(formats[i].prefixes) {
			x.byFirst[p[0]] = append(x.byFirst[p[0]], prefix{p, &formats[i]})
		}
	}
	return &x
})

// Find returns the tokens and private keys in text that look real, in order.
func Find(text string) []Match { return find(text, false) }

// find is Find. When liberal, it also takes tokens of the wrong length or look.
func find(text string, liberal bool) []Match {
	var found []Match
	x := prefixes()
	for i, key := 0, -1; i < len(text); {
		if key < i {
			key = keyFrom(text, i)
		}
		// Only the start of a key, or a long run of a token's characters, can hold a match.
		i = min(key, x.inToken.Run(text[:min(len(text), key+minToken)], i, minToken))
		for end := x.inToken.End(text, i); i < end; {
			if i > 0 && isAlnum(text[i-1]) && (i < 2 || text[i-2] != '\\') {
				for i++; i < end && isAlnum(text[i-1]); {
					i++
				}
			} else if match, ok := x.at(text, i, liberal); ok {
				found = append(found, match)
				i += match.Length
				end = x.inToken.End(text, i)
			} else {
				i++
			}
		}
		i++
	}
	return found
}

// keyFrom returns where the first key of text[from:] may start, or len(text).
func keyFrom(text string, from int) int {
	for {
		const dashes = len("-----")
		at := dash.Then(capitalB, text, from+dashes-1) + 1
		if at > len(text) {
			return len(text)
		}
		if from = at - dashes; strings.HasPrefix(text[at:], "BEGIN") {
			return from
		}
		from++
	}
}

var dash, capitalB = seek.Of("-"), seek.Of("B")

// at returns the credential that starts at text[i].
func (x *index) at(text string, i int, liberal bool) (Match, bool) {
	for _, p := range x.byFirst[text[i]] {
		if i+1 < len(text) && text[i+1] == p.text[1] && strings.HasPrefix(text[i:], p.text) {
			n := p.measure(text[i:], liberal)
			return Match{i, n, p.name}, n > 0
		}
	}
	return Match{}, false
}

// measure returns the length of the credential that s starts with, or 0.
func (p prefix) measure(s string, liberal bool) int {
	if p.name == privateKey {
		return keyBlock(s, liberal)
	}
	n := len(p.text)
	for n < len(s) && (isAlnum(s[n]) || strings.IndexByte(p.extra, s[n]) >= 0) && (liberal || n <= len(p.text)+p.most) {
		n++
	}
	body := strings.TrimRight(s[len(p.text):n], ".")
	if liberal && len(body) >= min(p.least, 20) || len(body) >= p.least && len(body) <= p.most && random(body) {
		return len(p.text) + len(body)
	}
	return 0
}

func keyBlock(s string, liberal bool) int {
	const begin, dashes, maxLabel = "-----BEGIN", "-----", 48
	label, _, ok := strings.Cut(s[len(begin):min(len(s), maxLabel)], dashes)
	if !ok || !strings.Contains(label, "PRIVATE KEY") {
		return 0
	}
	start := len(begin) + len(label) + len(dashes)
	body, rest, _ := strings.Cut(s[start:min(len(s), maxKeyBlock)], dashes)
	longest, run := 0, 0
	for i := range len(body) {
		if run++; !isAlnum(body[i]) && body[i] != '+' && body[i] != '/' {
			run = 0
		}
		longest = max(longest, run)
	}
	closed := strings.HasPrefix(rest, "END")
	if liberal && longest >= minKeyBody/4 || closed && longest >= minKeyBody && !strings.Contains(body, "...") {
		if tail, _, ok := strings.Cut(rest[:min(len(rest), maxLabel)], dashes); closed && ok {
			return start + len(body) + len(tail) + 2*len(dashes)
		}
		return start + len(body)
	}
	return 0
}

// random reports whether body looks generated rather than typed.
func random(body string) bool {
	lower := strings.ToLower(body)
	for word := range strings.FieldsSeq("example sample your fake dummy placeholder redacted secret token replace xxxx test") {
		if strings.Contains(lower, word) {
			return false
		}
	}
	var seen [256]bool
	distinct, run, steps := 0, 1, 0
	for i := range len(body) {
		if !seen[body[i]] {
			seen[body[i]] = true
			distinct++
		}
		if run++; i == 0 || lower[i]-lower[i-1] > 1 {
			run = 1
		} else if run > maxSequence {
			return false
		}
		if i > 1 && lower[i]-lower[i-2] == 1 {
			steps++ // as in a1b2c3
		}
	}
	return distinct >= 10 && steps*2 < len(body) && (lower != body || strings.ContainsAny(body, "0123456789"))
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || c >= '0' && c <= '9' }
