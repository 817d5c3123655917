package rule

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/project"
)

func serverDefects() map[string]defect {
	const idle = "The client does not start the server, so its tools are missing."
	needs := func(summary, fix string) defect { return defect{summary, idle, fix, Medium, Required} }
	return map[string]defect{
		"no-launch":               needs("An MCP server of %s says neither what to start nor where to connect", "Add its command or its URL, or remove the entry."),
		"url-without-type":        needs("A remote MCP server of %s has no type, and is taken for a local one", `Add "type": "http", or "sse" for an older server.`),
		"reserved-name":           needs("An MCP server has a name that %s keeps for itself", "Rename the server."),
		"missing-type":            needs("An MCP server of %s is neither local nor remote", `Set "type" to "local" or "remote".`),
		"invalid-transport":       needs("An MCP server has a transport that %s does not have", `Use "stdio" or "http".`),
		"local-without-command":   needs("A local MCP server of %s has no command", `Add "command".`),
		"stdio-without-command":   needs("A stdio MCP server of %s has no command", `Add "command", or change the transport.`),
		"remote-without-url":      needs("A remote MCP server of %s has no URL", `Add "url".`),
		"http-without-url":        needs("An HTTP MCP server of %s has no URL", `Add "url", or change the transport.`),
		"invalid-launch-for-type": needs("An MCP server of %s has the command or URL of the other type", `Give a local server "command" alone, and a remote one "url".`),
		"command-not-array":       needs("The command of an MCP server of %s is not a list", "Write the program and each argument as items of a list."),
		"missing-block-metadata":  needs("A YAML block of %s lacks its name, version or schema", `Add "name", "version" and "schema" at the top level.`),
		"underscore-alias": {
			"An MCP server of %s has an underscore in its name", "The client splits tool names at underscores, so policies for the server can fail to match.",
			"Use hyphens in the name.", Low, Recommended,
		},
	}
}

func serverLints() []Rule {
	rules := []Rule{
		{
			ID: "mcp.command-missing", Category: Config, Severity: Medium, Provenance: Consistency,
			Summary: "An MCP server is started from a file that does not exist",
			Why:     "The server cannot start, so its tools are missing.",
			Fix:     "Restore the file, correct the path, or remove the server.",
			Lint: func(p *project.Project) (findings []Finding) {
				for _, s := range p.Servers {
					if s.Missing != "" && !s.Idle && !s.Shared {
						findings = append(findings, lintAt(s.Place, "server "+s.Name+" starts "+s.Missing+", which does not exist", s.Name+": "+s.Missing))
					}
				}
				return findings
			},
		},
		{
			ID: "mcp.literal-env", Category: Secret, Severity: Low, Provenance: Safety,
			Summary: "An MCP server is given a secret as a literal value",
			Why:     "Everyone who can read the file has the secret.",
			Fix:     "Refer to an environment variable, as in ${NAME}, and change the secret if it was shared.",
			Lint:    lintLiteralEnv,
		},
	}
	defects := serverDefects()
	for _, c := range client.Profiles() {
		for name := range strings.FieldsSeq(c.Servers.Defects) {
			r := defects[name].rule(c.ID+".mcp."+name, c.Name, c.Servers.Source)
			r.Lint = func(p *project.Project) (findings []Finding) {
				if name == "missing-block-metadata" {
					return lintBlocks(p, c.ID)
				}
				for _, s := range p.Servers {
					if s.Client.ID != c.ID || s.Idle {
						continue
					}
					for _, found := range [][2]string{nameDefect(s), launchDefect(s)} {
						if found[0] == name {
							findings = append(findings, lintAt(s.Place, "server "+s.Name+" "+found[1], s.Name))
						}
					}
				}
				return findings
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// nameDefect and launchDefect return the last part of a rule's id, and what is wrong.
func nameDefect(s project.Server) [2]string {
	switch dialect := s.Client.Servers; {
	case !s.Loose && !s.Shipped && slices.Contains(dialect.Reserved, s.Name):
		return [2]string{"reserved-name", "has a name that " + s.Client.Name + " keeps for itself"}
	case strings.Contains(s.Name, "_"):
		return [2]string{"underscore-alias", "has an underscore in its name"}
	}
	return [2]string{}
}

func launchDefect(s project.Server) [2]string {
	dialect := s.Client.Servers
	has := func(key string) bool { return hasValue(s.Node.Get(key)) }
	launches := strings.Fields(dialect.Launch)
	if s.Loose {
		launches = append(launches, "httpUrl", "serverUrl")
	}
	starts := slices.ContainsFunc(launches, has)
	var kind string
	for key := range strings.FieldsSeq(dialect.TypeKeys) {
		if kind == "" {
			kind = s.Node.Str(key)
		}
	}
	// In a file that two clients share, an entry with "transport" is written for the second.
	forSecond := s.Node.Get("transport") != nil
	wanted, known := dialect.Types[kind]
	lists := func(name string) bool { return isListed(name, dialect.Defects) }
	switch {
	case !starts && (s.Inherits || s.Shared && !forSecond || s.Name == "unnamed" && dialect.Shadows):
	case !starts && s.Shipped && s.Node.Get("url") != nil:
		// A plugin leaves the URL empty for a server whose address each user fills in.
	case !starts && forSecond && dialect.Types == nil && !s.Shipped && !s.Loose && s.Path == ".mcp.json":
	case kind != "" && !known && lists("invalid-transport"):
		return [2]string{"invalid-transport", fmt.Sprintf("has the transport %q", kind)}
	case !known && lists("missing-type") && s.Node.Kind == doc.Map:
		return [2]string{"missing-type", `needs the "type" ` + alternatives(slices.Sorted(maps.Keys(dialect.Types)))}
	case wanted != "" && lists("invalid-launch-for-type") && slices.ContainsFunc(launches, func(key string) bool { return key != wanted && has(key) }):
		return [2]string{"invalid-launch-for-type", fmt.Sprintf("is %s, so it takes %q alone", kind, wanted)}
	case wanted != "" && !has(wanted):
		for name := range strings.FieldsSeq(dialect.Defects) {
			if strings.HasSuffix(name, "-without-"+wanted) {
				return [2]string{name, fmt.Sprintf("is %s and has no %q", kind, wanted)}
			}
		}
	case !starts && kind != "sdk":
		return [2]string{"no-launch", "has no " + alternatives(strings.Fields(dialect.Launch))}
	case wanted == "command" && s.Node.Get(wanted).Kind != doc.List && !s.Inherits:
		return [2]string{"command-not-array", "has its command in one string"}
	case kind == "" && has("url") && !has("command") && !s.Loose:
		return [2]string{"url-without-type", `has a "url" and no "type"`}
	}
	return [2]string{}
}

func lintBlocks(p *project.Project, id string) (findings []Finding) {
	for _, f := range p.ServerFiles {
		if f.Client.ID != id || !project.Matches([]string{f.Client.Servers.BlockFiles}, f.Path) {
			continue
		}
		lacking := slices.DeleteFunc(strings.Fields(f.Client.Servers.BlockKeys), func(key string) bool { return !isBlank(f.Root.Get(key)) })
		if len(lacking) > 0 {
			findings = append(findings, lintAt(fact.Place{Path: f.Path, Line: 1}, "the block has no "+alternatives(lacking), strings.Join(lacking, ", ")))
		}
	}
	return findings
}

func lintLiteralEnv(p *project.Project) (findings []Finding) {
	for _, s := range p.Servers {
		for _, key := range []string{"env", "environment", "headers", "http_headers", "auth"} {
			for _, v := range s.Node.At(key, "*") {
				if namesSecret(v.Key) && v.Kind == doc.String && isLiteralSecret(v.Text) && tokenIn(v.Text, blanks) == "" && !isCredential(v.Text) {
					findings = append(findings, lintAt(fact.Place{Path: s.Path, Line: v.Line},
						"server "+s.Name+" is given "+v.Key+" as a literal value", s.Name+"."+key+"."+v.Key))
				}
			}
		}
	}
	return findings
}

// namesSecret goes by the last word, since TOKEN_URL and KEY_FILE hold no secret.
func namesSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(c rune) bool { return c == '_' || c == '-' || c == '.' })
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	if last == "KEY" {
		return !slices.ContainsFunc(words, func(word string) bool { return isListed(word, "PUBLIC PUBLISHABLE PROJECT PARTITION SORT CACHE ANON") })
	}
	return isListed(last, "PAT PASS PASSWD AUTHORIZATION CREDENTIAL") ||
		slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "APIKEY"}, func(word string) bool { return strings.HasSuffix(last, word) })
}

func isLiteralSecret(value string) bool {
	value = strings.TrimSpace(strings.TrimPrefix(strings.ToLower(value), "bearer"))
	isReference := strings.ContainsAny(value, "$%{<") || strings.Contains(value, "://") || strings.IndexAny(value, "/~.") == 0
	return len(value) > 3 && !isReference && !isListed(value, "true false none null") && !hasAny(value, strings.Fields(blanks)...)
}

// The marks of a value that is left for the reader to fill in, and of one that only illustrates.
const (
	blanks  = "xxxx your placeholder changeme change_me replace redacted ... *** _here -here"
	samples = blanks + " example sample fake dummy"
)

var tokenShape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(sk-(ant|proj|svcacct)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}|gh[pousr]_[A-Za-z0-9]{20,}|AIza[\w-]{20,}|` +
		`xox[baprs]-[A-Za-z0-9-]{10,}|AKIA[A-Z0-9]{16}\b)`)
})

// tokenIn returns the first word of a text that is shaped like a token and has none of the marks.
func tokenIn(text, marks string) string {
	if !hasAny(text, "sk-", "gh", "AIza", "xox", "AKIA") {
		return ""
	}
	for _, token := range tokenShape().FindAllString(text, -1) {
		if !hasAny(strings.ToLower(token), strings.Fields(marks)...) {
			return token
		}
	}
	return ""
}

// isCredential reports whether a scan finds a credential in the text by itself.
func isCredential(text string) bool {
	return slices.ContainsFunc(heuristics.Detect(heuristics.Input{Path: "value.txt", Data: []byte(text)}), func(s signal.Signal) bool {
		return s.Kind == signal.Credential
	})
}

// lintTokens finds what a scan lets pass because it does not look random enough. In the
// project's own configuration the shape of a token is reason enough.
func lintTokens(p *project.Project) (findings []Finding) {
	reported := map[fact.Place]bool{}
	for _, a := range p.Assets {
		for _, s := range a.Signals {
			if s.Kind == signal.Credential {
				reported[fact.Place{Path: s.Path, Line: s.Line}] = true
			}
		}
	}
	add := func(at fact.Place, token string) {
		if token != "" && !reported[at] {
			reported[at] = true
			findings = append(findings, lintAt(at, "holds a literal value in the shape of a token", token[:4]+"…"))
		}
	}
	var walk func(name string, n *doc.Node)
	walk = func(name string, n *doc.Node) {
		add(fact.Place{Path: name, Line: n.Line}, tokenIn(n.Text, blanks))
		for _, child := range n.Children {
			walk(name, child)
		}
	}
	for _, s := range p.Servers {
		walk(s.Path, s.Node)
	}
	for _, in := range p.Instructions {
		for _, line := range in.Body {
			add(fact.Place{Path: in.Path, Line: line.Number}, tokenIn(line.Text, samples))
		}
	}
	return findings
}
