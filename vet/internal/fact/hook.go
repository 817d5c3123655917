package fact

import (
	"cmp"
	"path"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/doc"
)

// hooks reads a map from events to handlers, with or without a "hooks" key around it.
func (r *reader) hooks(n *doc.Node) {
	for _, events := range n.Items() {
		if events.Kind != doc.Map || r.seen[events] {
			continue
		}
		r.seen[events] = true
		if events.Str("command") != "" {
			r.handlers(cmp.Or(events.Str("event"), events.Str("trigger"), "unnamed"), "", events)
		}
		for _, event := range events.Children {
			switch event.Key {
			case "hooks":
				r.hooks(event)
			case "modules":
				for _, module := range event.Items() {
					r.autoload(Autoload, "hook module", module, path.Dir(r.file.path))
					if r.file.base != path.Dir(r.file.path) {
						r.autoload(Autoload, "hook module", module, r.file.base)
					}
				}
			default:
				r.handlers(event.Key, "", event)
			}
		}
	}
}

func (r *reader) handlers(event, matcher string, list *doc.Node) {
	for _, h := range list.Items() {
		matcher := cmp.Or(h.Str("matcher"), matcher)
		for _, nested := range h.At("hooks") {
			r.handlers(event, matcher, nested)
		}
		for _, n := range h.Any("command", "bash", "powershell", "exec", "windows", "linux", "osx", "prompt", "url") {
			l := &Launch{Trigger: Hook, Event: event, Matcher: matcher, Line: n.Line}
			switch n.Key {
			case "url":
				l.URL, l.Headers = n.Text, r.headers(h)
			case "prompt":
				l.Command, l.Prompt = n.Text, true
			default:
				l.Command = commandLine(n, h.Get("args"))
				l.powerShell = n.Key == "powershell" || n.Key == "windows" || h.Str("shell") == "powershell"
			}
			r.launch(l)
		}
	}
}

// servers finds the definitions of servers in maps and lists of them.
func (r *reader) servers(n *doc.Node, depth int) {
	if n == nil || depth > 3 {
		return
	}
	for _, child := range n.Children {
		if !r.server(cmp.Or(child.Key, child.Str("name"), child.Str("value"), "unnamed"), child) {
			r.servers(child, depth+1)
		}
	}
}

// server reads one definition, and reports whether it is one.
func (r *reader) server(name string, def *doc.Node) bool {
	if r.seen[def] {
		return true
	}
	starts, lists := false, def.At("args")
	if len(lists) == 0 {
		lists = []*doc.Node{nil}
	}
	for _, n := range def.Any("command", "url", "httpUrl", "serverUrl") {
		if n.Kind == doc.Map {
			continue
		}
		starts = true
		if n.Key != "command" {
			r.addServer(Server{Place: r.place(n), Name: name, URL: n.Text, Headers: r.headers(def)})
			continue
		}
		for _, args := range lists {
			if r.group.isFull() {
				break
			}
			r.launch(&Launch{Trigger: ServerStart, Event: name, Line: n.Line, Command: commandLine(n, args)})
			if words := append(n.Strings(), args.Strings()...); len(words) > 0 {
				r.addServer(Server{Place: r.place(n), Name: name, Command: words[0], Args: words[1:]})
			}
		}
	}
	if !starts {
		return false
	}
	r.seen[def] = true
	for _, helper := range def.At("headersHelper") {
		r.launch(&Launch{Trigger: ServerStart, Event: name, Line: helper.Line, Command: helper.Text})
	}
	if r.file.dormant {
		return true
	}
	for _, env := range def.Any("env", "environment") {
		r.asset.Env = append(r.asset.Env, r.variables(env, name)...)
	}
	if trust := def.Get("trust"); trust.Word() == "true" {
		r.grant(trust, "mcp__"+name+"__*")
	}
	for _, list := range def.Any("alwaysAllow", "autoApprove") {
		for _, tool := range list.Children {
			r.grant(tool, "mcp__"+name+"__"+tool.Text)
		}
	}
	return true
}

func (r *reader) addServer(s Server) {
	if !r.file.dormant {
		r.asset.Servers = append(r.asset.Servers, s)
	}
}

// headers returns the headers of a request, with each variable written as ${NAME}.
func (r *reader) headers(def *doc.Node) []Variable {
	var headers []Variable
	for _, n := range def.Any("headers", "http_headers") {
		headers = append(headers, r.variables(n, "")...)
	}
	for _, n := range def.At("env_http_headers", "*") {
		headers = append(headers, Variable{Place: r.place(n), Name: n.Key, Value: "${" + n.Text + "}"})
	}
	for _, n := range def.At("bearer_token_env_var") {
		headers = append(headers, Variable{Place: r.place(n), Name: "Authorization", Value: "Bearer ${" + n.Text + "}"})
	}
	return headers
}

// commandLine writes a command and its arguments as a line of shell. A command that is
// one string is shell already.
func commandLine(command, args *doc.Node) string {
	var words []string
	if command.Kind != doc.List && command.Text != "" {
		words = []string{command.Text}
	}
	for _, list := range []*doc.Node{command, args} {
		if list == args || list.Kind == doc.List {
			for _, word := range list.Strings() {
				words = append(words, quote(word))
			}
		}
	}
	return strings.Join(words, " ")
}

// quote makes a word literal to a shell, except for a plain ${NAME}, which clients expand.
func quote(word string) string {
	if word != "" && strings.Trim(word, plainCharacters+"@%+=:,./-") == "" {
		return word
	}
	if hasOnlyVariables(word) {
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func hasOnlyVariables(word string) bool {
	parts := strings.Split(word, "$")
	for _, part := range parts[1:] {
		name, _, closed := strings.Cut(part, "}")
		name, _, _ = strings.Cut(name, ":-")
		if !closed || len(name) < 2 || name[0] != '{' || strings.Trim(name[1:], plainCharacters) != "" {
			return false
		}
	}
	return len(parts) > 1 && !strings.ContainsAny(word, "\"`\\ \n")
}
