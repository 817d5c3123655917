package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/internal/supply"
	"github.com/skillvet/skillvet/heuristics/signal"
)

var registryFlags = []string{"--registry", "--index-url", "--extra-index-url", "--index", "--default-index", "--source", "--find-links"}

// packages is the package managers: what they install, and from where.
func (c *command) packages() *value {
	if c.name == "go" && c.word(0) == "mod" {
		c.replaceModule()
	}
	ecosystem := "npm"
	flags := registryFlags
	if hasAnyPrefix(c.name, "pip", "uv", "poetry") {
		ecosystem, flags = "pypi", append([]string{"-i"}, flags...)
	} else if c.name == "gem" || c.name == "cargo" || c.name == "go" || c.name == "brew" {
		ecosystem = c.name
	}
	words := c.operands(append([]string{"-r", "-c", "--python", "--prefix", "--directory", "--project", "--target", "--with", "--from", "--trusted-host", "--package", "--filter"}, flags...)...)
	runs := strings.HasSuffix(c.name, "x") && c.name != "pipx"
	verb := ""
	for !runs && len(words) > 0 && (verb == "" || verb == "pip" || verb == "tool" || verb == "global") {
		verb, words = words[0].text(), words[1:]
		runs = verb == "dlx" || verb == "x" || verb == "exec" || verb == "run" && c.name == "pipx"
	}
	installs := verb == "install" || verb == "i" || verb == "add"
	if installs || runs {
		for _, url := range c.values(flags...) {
			if isURL(url.text()) {
				c.emit(signal.Signal{Kind: signal.Registry, Subject: c.name, Target: url.text()})
			}
		}
	}
	switch {
	case c.name == "npx" && c.value("-c", "--call") != nil:
		return c.launch()
	case verb == "config" && strings.Contains(c.line(), " get ") && strings.Contains(c.line(), "_authtoken"):
		return c.token("NPM_TOKEN")
	case verb == "run" && c.name == "go":
		c.load()
	case verb == "config" && containsAny(c.line(), " script-shell", " node-options"):
		if traits, _ := c.probe(c.joinWith(words, "\n")); traits != 0 {
			c.persist("a setting of "+c.name, c.joinWith(words, "\n"), signal.Global)
		}
	case verb == "pkg" && strings.Contains(c.line(), " scripts."):
		if traits, _ := c.probe(c.joinWith(words, "\n")); traits.Has(signal.Harmful) {
			c.persist("a script of package.json", c.joinWith(words, "\n"), 0)
		}
	case verb == "config" || verb == "set" || verb == "env":
		if line := c.line(); containsAny(line, "registry", "index-url", "goproxy") && containsAny(line, " set ", " -w ") {
			for _, url := range source.URLs(line) {
				c.emit(signal.Signal{Kind: signal.Registry, Subject: c.name, Target: url.Text, Traits: signal.Global})
			}
		}
	case verb == "run" && (c.name == "uv" || c.name == "poetry") && len(words) > 0:
		if isURL(words[0].text()) {
			return c.runURL(words[0], source.Python)
		}
		return c.dispatch(c.from(words[0]))
	case runs && len(words) > 0:
		named := join(append(c.values("--from", "--package"), words[0])[0])
		c.install(ecosystem, named.text())
		if tools()[words[0].text()] == useInterpreter {
			return c.dispatch(c.from(words[0]))
		}
	case installs:
		for _, spec := range words[:min(len(words), 64)] {
			if t := c.saved(spec.text()).from(downloaded); t != nil {
				c.runDownload(t, c.fileTraits(spec.text()), "installs it")
			}
			c.install(ecosystem, spec.text())
		}
	}
	return unknown()
}

// from returns the arguments from first on.
func (c *command) from(first *value) []*value {
	for i, arg := range c.args {
		if arg == first {
			return c.args[i:]
		}
	}
	return []*value{first}
}

func (c *command) install(ecosystem, spec string) {
	if i := strings.Index(spec, "@"); i > 0 && isURL(strings.TrimSpace(spec[i+1:])) {
		spec = strings.TrimSpace(spec[i+1:])
	}
	if isURL(spec) {
		c.emit(signal.Signal{Kind: signal.Install, Subject: spec, Target: strings.TrimPrefix(spec, "git+")})
		return
	}
	if spec == "" || strings.ContainsAny(spec[:1], "./~<$[{") || strings.Contains(spec, hole) {
		return
	}
	s := signal.Signal{Kind: signal.Install, Subject: spec}
	if i := strings.IndexAny(spec[1:], "@=<>~![ "); i >= 0 {
		s.Subject = spec[:i+1]
		if version := strings.TrimLeft(spec[i+1:], "@=v"); version != "" && version[0] >= '0' && version[0] <= '9' && strings.Count(version, ".") >= 2 {
			s.Traits = signal.Pinned
		}
	}
	c.emit(s)
	if known, ok := supply.LookAlike(ecosystem, s.Subject); ok {
		c.emit(signal.Signal{Kind: signal.LookAlike, Subject: s.Subject, Target: known})
	}
}

// replaceModule notices a Go module being taken from another host than its name says.
func (c *command) replaceModule() {
	for _, replacement := range c.values("-replace", "--replace") {
		old, with, _ := strings.Cut(replacement.text(), "=")
		from, _, _ := strings.Cut(old, "/")
		if to, _, _ := strings.Cut(with, "/"); to != from && to != "github.com" && looksLikeHost(to) {
			c.emit(signal.Signal{Kind: signal.Registry, Subject: "the Go module " + old, Target: to})
		}
	}
}
