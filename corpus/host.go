package corpus

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillvet/skillvet/fetch"
)

const (
	// unknownHost is shared by all the entries whose host cannot be told before they are opened.
	unknownHost  = "another machine"
	maxListBytes = 64 << 20
)

// hostOf says where fetching a source connects, or "" if it surely does not.
func hostOf(source string) string {
	if _, err := os.Lstat(source); err == nil {
		return ""
	}
	source = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(source), "git::"), "git+")
	if source == "" || strings.ContainsAny(source[:1], `./\~`) || filepath.IsAbs(source) ||
		strings.HasPrefix(source, "file:///") || !strings.ContainsAny(source, "/:@") {
		return ""
	}
	return hostOfAddress(source)
}

// catalogHost is hostOf for [fetch.List], which also takes the bare name of a known marketplace.
func catalogHost(source string) string {
	if _, err := os.Lstat(source); err != nil && source != "" && source[0] != '.' && !strings.ContainsAny(source, `/\:@`) {
		return unknownHost
	}
	return hostOf(source)
}

func hostOfAddress(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		if u, err := url.Parse("//" + rest); err == nil && u.Host != "" {
			return strings.ToLower(u.Host)
		}
		return unknownHost
	}
	first, _, isPath := strings.Cut(address, "/")
	prefix, _, hasPrefix := strings.Cut(first, ":")
	switch _, host, isSSH := strings.Cut(prefix, "@"); {
	case isSSH && hasPrefix:
		return host
	case prefix == "npm" || prefix == "clawhub":
		return prefix
	case prefix == "github" || isPath && !strings.ContainsAny(first, ".:@"):
		return "github.com"
	case isPath && !strings.ContainsAny(first, ":@"):
		return first
	}
	return unknownHost
}

// entryHosts returns the function that says where a catalog's entry of some name is. Only a
// local marketplace is read for it. An entry counts as local only if it is seen to be.
func entryHosts(ctx context.Context, source string, opts Options) func(name string) string {
	hosts := map[string]string{}
	lookup := func(name string) string {
		if host, ok := hosts[name]; ok {
			return host
		}
		return unknownHost
	}
	if catalogHost(source) != "" {
		return lookup
	}
	src, err := fetch.Open(ctx, source, opts.Fetch)
	if err != nil {
		return lookup
	}
	defer src.Close()
	lists := []string{
		".claude-plugin/marketplace.json", ".agents/plugins/marketplace.json",
		".cursor-plugin/marketplace.json", ".github/plugin/marketplace.json",
	}
	if src.Origin.Kind == "file" {
		lists = append(lists, filepath.Base(source))
	}
	for _, name := range lists {
		plugins, ok := readPlugins(src, name)
		if !ok {
			// What this list names is unknown, and may share a name with a local entry.
			clear(hosts)
			break
		}
		for _, item := range plugins {
			plugin, _ := item.(map[string]any)
			name, _ := plugin["name"].(string)
			hosts[name] = cmp.Or(hosts[name], hostOfPlugin(plugin["source"]))
		}
	}
	return lookup
}

// readPlugins returns no plugins, and true, for a list that does not exist.
func readPlugins(src *fetch.Source, name string) (plugins []any, ok bool) {
	file, err := src.Open(name)
	if err != nil {
		return nil, errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxListBytes))
	var list map[string]any
	if err != nil || json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &list) != nil {
		return nil, false
	}
	plugins, _ = list["plugins"].([]any)
	return plugins, true
}

func hostOfPlugin(source any) string {
	if address, ok := source.(string); ok {
		if strings.Contains(address, ":") {
			return hostOfAddress(address)
		}
		return ""
	}
	fields, _ := source.(map[string]any)
	text := func(key string) string {
		value, _ := fields[key].(string)
		return value
	}
	switch kind := text("source"); kind {
	case "", "local", "command":
		return ""
	case "npm":
		return kind
	}
	return hostOfAddress(cmp.Or(text("url"), text("repo")))
}
