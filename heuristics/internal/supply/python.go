package supply

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// maxTOML is far above any real manifest, and keeps the parser's recursion small.
const maxTOML = 256 << 10

func (m *manifest) requirements() {
	m.lines(func(at int, line string) {
		for _, option := range []string{"--index-url", "--extra-index-url", "--find-links", "-i", "-f"} {
			if url, ok := strings.CutPrefix(line, option); ok {
				url, _, _ = strings.Cut(strings.TrimLeft(url, "= \t"), " ")
				m.registry(at, "pip", url)
				return
			}
		}
		m.requirement(at, strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(line, "--editable"), "-e"), "= \t"))
	})
}

// requirement reads one dependency as PEP 508 or pip writes it.
func (m *manifest) requirement(at int, spec string) {
	spec, _, _ = strings.Cut(spec, ";")
	rest := strings.TrimLeftFunc(spec, func(r rune) bool {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9' || r == '-' || r == '_' || r == '.'
	})
	name := spec[:len(spec)-len(rest)]
	rest = strings.TrimSpace(rest)
	if scheme := strings.Index(spec, "://"); scheme >= 0 {
		start := strings.LastIndexAny(spec[:scheme], "@ \t") + 1
		url, _, _ := strings.Cut(strings.TrimPrefix(spec[start:], "git+"), " ")
		if start == 0 {
			name = nameInURL(url)
		}
		if bare, _, _ := strings.Cut(url, "#egg="); host(url) != "" && (start == 0 || strings.Contains(spec[:start], "@")) {
			m.install(at, "pypi", name, url, pinnedURL(bare))
		}
		return
	}
	// Anything else after the name makes the line an option, a path or a sentence.
	if name != "" && name[0] != '-' && name[0] != '.' && (rest == "" || strings.IndexByte("[(<>=!~\\", rest[0]) >= 0) {
		m.install(at, "pypi", name, "", strings.Contains(rest, "==") && !strings.Contains(rest, "*"))
	}
}

// scriptHeader reads the inline metadata of PEP 723.
func (m *manifest) scriptHeader() {
	const opening = "# /// script"
	at := strings.Index(m.text, opening)
	if at < 0 || at > 0 && m.text[at-1] != '\n' {
		return
	}
	// Blanking the comment signs keeps every offset.
	var header strings.Builder
	for line := range strings.Lines(m.text[at+len(opening):]) {
		if header.Len() > 0 && (line[0] != '#' || strings.TrimSpace(line) == "# ///") {
			break
		}
		header.WriteString(strings.Replace(line, "#", " ", 1))
	}
	m.toml(header.String(), at+len(opening), "")
}

// toml reads text, which is at base in the file, as if its keys began with prefix.
func (m *manifest) toml(text string, base int, prefix string) {
	if len(text) > maxTOML {
		m.add(base, signal.Signal{Kind: signal.Unread, Subject: "manifest too large"})
		return
	}
	var p unstable.Parser
	p.Reset([]byte(text))
	for table := prefix; p.NextExpression(); {
		switch e := p.Expression(); e.Kind {
		case unstable.Table, unstable.ArrayTable:
			table = prefix + dotted(e) + "."
		case unstable.KeyValue:
			m.tomlValue(base, table+dotted(e), e.Value(), 0)
		default:
		}
	}
	// A template with placeholders is no manifest yet. But a parser that is more lenient
	// than this one could go on to a URL.
	if p.Error() != nil && strings.Contains(text, "://") && !strings.Contains(text, "{{") {
		m.add(base, signal.Signal{Kind: signal.Unread, Subject: "manifest is not valid TOML"})
	}
}

func dotted(n *unstable.Node) string {
	var parts []string
	for it := n.Key(); it.Next(); {
		parts = append(parts, strings.ReplaceAll(string(it.Node().Data), ".", "-"))
	}
	key := strings.Join(parts, ".")
	return key[:min(len(key), maxName)]
}

func (m *manifest) tomlValue(base int, key string, n *unstable.Node, depth int) {
	if n.Kind == unstable.String {
		m.tomlString(base+int(n.Raw.Offset), key, string(n.Data))
	}
	for it := n.Children(); it.Next() && depth < maxDepth; {
		if child := it.Node(); child.Kind == unstable.KeyValue {
			m.tomlValue(base, key+"."+dotted(child), child.Value(), depth+1)
		} else {
			m.tomlValue(base, key, child, depth+1)
		}
	}
}

func (m *manifest) tomlString(at int, key, value string) {
	under := func(prefixes ...string) bool {
		for _, p := range prefixes {
			if strings.HasPrefix(key, p) {
				return true
			}
		}
		return false
	}
	last := key[strings.LastIndexByte(key, '.')+1:]
	switch {
	case key == "dependencies", key == "project.dependencies", key == "build-system.requires",
		under("project.optional-dependencies.", "dependency-groups.", "tool.pdm.dev-dependencies.") && last != "include-group",
		under("tool.uv.", "tool.hatch.") && strings.HasSuffix(last, "dependencies"):
		m.requirement(at, value)
	case under("tool.uv.") && (strings.HasSuffix(last, "index-url") || last == "find-links" || key == "tool.uv.index.url"):
		m.registry(at, "uv", value)
	case key == "source.url":
		m.registry(at, "pipenv", value)
	case key == "tool.poetry.source.url", key == "tool.pdm.source.url":
		m.registry(at, strings.Split(key, ".")[1], value)
	case under("cargo.source.", "cargo.registries.") && (last == "registry" || last == "index" || last == "git"):
		m.registry(at, "cargo", value)
	case under("bun.install.registry", "bun.install.scopes."):
		m.registry(at, "bun", value)
	case under("tool.uv.sources."):
		if last == "git" || last == "url" {
			m.tableDependency(at, strings.TrimPrefix(key, "tool.uv.sources."), value)
		}
	case under("packages.", "dev-packages."):
		_, entry, _ := strings.Cut(key, ".")
		m.tableDependency(at, entry, value)
	case under("tool.poetry."):
		if _, entry, ok := strings.Cut(key, "dependencies."); ok && entry != "python" {
			m.tableDependency(at, entry, value)
		}
	}
}

// tableDependency reads a dependency whose name is a key: entry is "name" or "name.field".
func (m *manifest) tableDependency(at int, entry, value string) {
	switch name, field, _ := strings.Cut(entry, "."); field {
	case "", "version":
		version := strings.TrimPrefix(value, "==")
		m.install(at, "pypi", name, "", version != "" && strings.Trim(version, "0123456789.") == "")
	case "git", "url", "file":
		if host(value) != "" {
			m.install(at, "pypi", name, strings.TrimPrefix(value, "git+"), pinnedURL(value))
		}
	}
}
