package install

import (
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Commands returns, for each client that knows the tree's layout, the command that installs it
// from dir. None of them fetches the content again.
func Commands(t *Tree, dir string) []string {
	has := func(name string) bool { return t.content[name] != nil }
	dir = quote(dir)
	var commands []string
	if id := t.listing(".claude-plugin/marketplace.json"); id != "" {
		commands = append(commands,
			"claude plugin marketplace add "+dir+" && claude plugin install "+quote(id),
			"codex plugin marketplace add "+dir+" && codex plugin add "+quote(id))
	} else if id := t.listing(".agents/plugins/marketplace.json"); id != "" {
		commands = append(commands, "codex plugin marketplace add "+dir+" && codex plugin add "+quote(id))
	} else if has(".claude-plugin/plugin.json") || has("hooks/hooks.json") && !has("gemini-extension.json") {
		commands = append(commands, "claude --plugin-dir "+dir)
	}
	if has("gemini-extension.json") {
		commands = append(commands, "gemini extensions install "+dir)
	}
	if has("plugin.json") || has(".github/plugin/plugin.json") {
		commands = append(commands, "copilot plugin install "+dir)
	}
	if has("openclaw.plugin.json") {
		commands = append(commands, "openclaw plugins install "+dir)
	}
	if len(commands) == 0 && has("SKILL.md") {
		commands = append(commands, "npx skills add "+dir)
	}
	return commands
}

// listing returns PLUGIN@MARKETPLACE if the tree is a marketplace that lists just itself. Any
// other entry could make the client fetch something that was not vetted.
func (t *Tree) listing(name string) string {
	text, err := fs.ReadFile(t.content, name)
	var market map[string]any
	if err != nil || json.Unmarshal(text, &market) != nil {
		return ""
	}
	plugins, _ := market["plugins"].([]any)
	if len(plugins) != 1 {
		return ""
	}
	entry, _ := plugins[0].(map[string]any)
	source, _ := entry["source"].(string)
	plugin, _ := entry["name"].(string)
	marketName, _ := market["name"].(string)
	if source == "" || path.Clean(source) != "." || plugin == "" || marketName == "" || strings.HasPrefix(plugin, "-") {
		return ""
	}
	return plugin + "@" + marketName
}

func quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // Only a NUL cannot be quoted.
	return quoted
}
