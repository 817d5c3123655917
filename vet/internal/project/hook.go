package project

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/internal/fact"
)

// A Hook is an event in a file, a group of it that has the wrong form, or a handler.
type Hook struct {
	fact.Place
	Client *client.Profile
	Event  string
	// Unknown is set on an event that no client of the file has. Its handlers are not read.
	Unknown bool
	// Malformed says what is wrong with a group.
	Malformed string
	// Handler is set for a handler, and Type is the one that it gives or defaults to.
	Handler *doc.Node
	Type    string
	// Missing is the handler's script, if that is not there.
	Missing string
}

func (r *reader) readHooks() {
	for i := range r.profiles {
		c := &r.profiles[i]
		for _, m := range r.matching(c, c.Hooks.Files) {
			root := r.config(c, m.File)
			if want := c.Hooks.Version; want != "" && (root.Str("version") == "1") != (want == "1") {
				continue
			}
			from := r.projectRoots(c, m.base)
			if c.Hooks.Beside && !r.IsGlobal(m.base) {
				from.relative = append(from.relative, path.Dir(m.Path))
			}
			r.hooks([]*client.Profile{c}, m.Real, root.Get("hooks"), from)
		}
	}
	for _, a := range r.Assets {
		if a.Kind == fact.Plugin && !r.IsTemplate(path.Dir(a.Path)) {
			r.pluginHooks(a.Path)
		}
	}
}

// projectRoots are those of a file in a project's folder. The user's own files apply in
// every project, so a relative path in them says nothing about this one.
func (r *reader) projectRoots(c *client.Profile, base string) roots {
	if r.IsGlobal(base) {
		return r.newRoots()
	}
	return r.newRoots(slices.Compact([]string{base, "."})...).expand(c.Hooks.ProjectVars, base)
}

// clientsOf returns the clients that a plugin has a manifest for. Claude Code needs none.
func (r *reader) clientsOf(dir string) (clients []*client.Profile) {
	for i, c := range r.profiles {
		if slices.ContainsFunc(c.Manifests, func(name string) bool { return r.known[path.Join(dir, name)].Path != "" }) {
			clients = append(clients, &r.profiles[i])
		}
	}
	if clients == nil && r.Holder(path.Join(dir, "hooks")).Kind == fact.Plugin && !r.hasOtherManifest(dir) {
		clients = append(clients, r.profile("claude"))
	}
	return clients
}

func (r *reader) hasOtherManifest(dir string) bool {
	return slices.ContainsFunc(r.files, func(f fact.File) bool { return f.Role == client.Manifest && f.Base == dir })
}

func (r *reader) manifest(c *client.Profile, dir string) (fact.File, *doc.Node) {
	f, ok := r.known[path.Join(dir, c.Manifests[0])]
	if !ok {
		return f, nil
	}
	return f, r.config(c, f)
}

func (r *reader) pluginRoots(dir string, clients []*client.Profile) roots {
	from := r.newRoots(dir, ".")
	for _, c := range clients {
		from = from.expand(c.Hooks.PluginVars, dir)
	}
	return from
}

// pluginHooks reads the usual file of a plugin, and those that its manifests name.
func (r *reader) pluginHooks(dir string) {
	clients := r.clientsOf(dir)
	readers := map[string][]*client.Profile{}
	for _, c := range clients {
		usual := path.Join(dir, "hooks/hooks.json")
		readers[usual] = append(readers[usual], c)
		f, manifest := r.manifest(c, dir)
		for _, item := range manifest.Get("hooks").Items() {
			if name := path.Join(dir, item.Text); item.Kind == doc.String && name != usual {
				readers[name] = append(readers[name], c)
			} else if item.Kind == doc.Map {
				r.hooks([]*client.Profile{c}, f.Real, cmp.Or(item.Get("hooks"), item), r.pluginRoots(dir, clients))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(readers)) {
		if f, ok := r.known[name]; ok {
			r.hooks(readers[name], f.Real, r.config(readers[name][0], f).Get("hooks"), r.pluginRoots(dir, clients))
		}
	}
}

// hooks reads a map of events. Of several clients that read it, each event goes to the
// first that has it.
func (r *reader) hooks(clients []*client.Profile, file string, events *doc.Node, from roots) {
	if events == nil || events.Kind == doc.Null || events.Kind == doc.List && len(events.Children) == 0 {
		return
	}
	if events.Kind != doc.Map {
		r.refuse(file, events.Line, `"hooks" must be an object with a member for each event`)
	}
	for _, event := range members(events) {
		i := slices.IndexFunc(clients, func(c *client.Profile) bool { return Listed(event.Key, c.Hooks.Events) })
		h := Hook{Place: fact.Place{Path: file, Line: event.Line}, Client: clients[max(i, 0)], Event: event.Key}
		switch {
		case Listed(event.Key, h.Client.Hooks.NotEvents) || event.Kind == doc.Null:
		case i < 0 && event.Kind == doc.String && strings.IndexAny(event.Key, "_$/#") == 0:
			// JSON has no comments, so people write them as members.
		case i < 0:
			h.Unknown = true
			r.Hooks = append(r.Hooks, h)
		case event.Kind != doc.List:
			r.malformed(h, event, "is not a list")
		default:
			for _, item := range event.Children {
				r.group(h, item, from)
			}
		}
	}
}

func (r *reader) malformed(h Hook, n *doc.Node, how string) {
	h.Line, h.Malformed = n.Line, how
	r.Hooks = append(r.Hooks, h)
}

func (r *reader) group(h Hook, item *doc.Node, from roots) {
	nesting, handlers, matcher := h.Client.Hooks.Nesting, item.Get("hooks"), item.Get("matcher")
	switch {
	case item.Kind != doc.Map:
		r.malformed(h, item, "holds something other than an object")
	case nesting == client.Flat || nesting == client.Either && handlers == nil:
		r.handler(h, item, from)
	case handlers == nil || handlers.Kind != doc.List:
		r.malformed(h, item, `has a group without a "hooks" list`)
	case matcher != nil && matcher.Kind != doc.String && matcher.Kind != doc.Null:
		r.malformed(h, matcher, `has a "matcher" that is not a string`)
	default:
		for _, handler := range handlers.Children {
			if handler.Kind == doc.Map {
				r.handler(h, handler, from)
			} else {
				r.malformed(h, handler, "has a handler that is not an object")
			}
		}
	}
}

func (r *reader) handler(h Hook, n *doc.Node, from roots) {
	dialect := h.Client.Hooks
	h.Line, h.Handler, h.Type = n.Line, n, cmp.Or(n.Str("type"), dialect.DefaultType)
	// A command for this system replaces the general one.
	var command *doc.Node
	for _, member := range members(n) {
		if systems, ok := dialect.Commands[member.Key]; ok && (systems == "" && command == nil || Listed(r.OS, systems)) {
			command = member
		}
	}
	if command != nil && h.Type == "command" {
		words := simpleCommand(command.Text)
		if args := n.Get("args"); args != nil || command.Key == "exec" {
			words = append([]string{command.Text}, args.Strings()...)
		}
		if h.Missing = r.missingScript(words, from.from(cmp.Or(n.Str("cwd"), n.Str("working_directory")))); h.Missing != "" {
			h.Line = command.Line
		}
	}
	r.Hooks = append(r.Hooks, h)
}
