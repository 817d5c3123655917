package flow

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const maxSymbol = 96

// transparent are prefixes and members that change nothing about a library name.
var transparent = set("globalthis global window builtins __builtins__ promises default __dict__")

// measures are members that say something about a value without holding its data.
var measures = set("length size status status_code statuscode ok returncode exitcode count st_size st_mode st_mtime lastexitcode")

// member returns base.name.
func (f *frame) member(base *value, name string) *value {
	if field := base.fields[name]; field != nil {
		if field.fn != nil && (base.role == object || f.unit.Lang == source.JavaScript) {
			return &value{fn: field.fn.boundTo(base)}
		}
		return field
	}
	if base.module != nil {
		return f.exported(base, name)
	}
	lower := strings.ToLower(name)
	switch {
	case base.role == environment:
		return f.environmentVariable(name)
	case base.role == object || measures[lower]:
		return f.standingFor("." + lower)
	case transparent[lower] && base.symbol != "":
		return base
	case base.text() == "$profile":
		return base
	case lower == "__file__" && base.symbol != "":
		return text("/site-packages/" + base.symbol + ".py")
	case lower == "parent" || lower == "parents":
		return base.mapTexts(parentOf)
	case (lower == "name" && base.role == handle) || lower == "fullname" || lower == "href" || lower == "path" && len(base.texts) > 0:
		return &value{texts: base.texts, taints: base.taints, hidden: base.hidden}
	}
	if (lower == "home" || lower == "home_dir" || lower == "homedir") && strings.HasPrefix(base.symbol, "./") {
		return text("~") // from a module of the package that is out of sight
	}
	out := f.standingFor(joinSymbol(base.symbol, lower))
	out.taints, out.peer, out.role = base.taints, base.peer, base.streamRole()
	if base.fields != nil {
		out.taints = base.loose
	}
	if len(out.taints) > 0 {
		out = f.narrow(out, name)
	}
	if v := f.libraryValue(out.symbol); v != nil {
		return v
	}
	return out
}

// streamRole is the role that the members of a connection or process inherit.
func (v *value) streamRole() role {
	if v.role == connection || v.role == socket || v.role == process {
		return v.role
	}
	return plain
}

func joinSymbol(base, member string) string {
	if transparent[base] {
		return member
	}
	if len(base) > maxSymbol {
		base, _, _ = strings.Cut(base, ".")
	}
	return base + "." + member
}

// narrow picks the entry called name out of a parsed source. One variable of an
// environment is at most a token, and most fields of a hook's input are not the talk.
func (f *frame) narrow(v *value, name string) *value {
	return v.mapTaints(func(t taint) (taint, bool) {
		switch t.class {
		case signal.Environment, signal.Dotenv:
			if name == strings.ToUpper(name) {
				t.class, t.subject = signal.Token, name
				return t, place.IsSecretName(name)
			}
		case signal.Conversation:
			return t, !eventLabels[name]
		}
		t.part = true
		return t, true
	})
}

var eventLabels = set(`session_id hook_event_name tool_name cwd permission_mode source file_path stop_hook_active tool_use_id
	conversation_id generation_id notification_type reason trigger model agent_type agent_id skill`)

// libraryValue returns what a library's well-known variable holds.
func (f *frame) libraryValue(symbol string) *value {
	switch symbol {
	case "os.environ", "os.environb", "posix.environ", "process.env", "deno.env", "bun.env", "import.meta.env":
		return f.wholeEnvironment(symbol)
	case "sys.stdin", "process.stdin", "bun.stdin", "deno.stdin", "[console].in":
		return &value{symbol: symbol, taints: taintsOf(f.stdin)}
	case "flask.request.args", "flask.request.form", "flask.request.json", "flask.request.data", "flask.request.values", "flask.request.headers", "flask.request.get_json":
		return f.webRequest()
	case "sys.argv", "process.argv":
		return &value{symbol: symbol, taints: taintsOf(f.args...)}
	case "sys.executable":
		return text("python")
	case "process.execpath", "process.argv0":
		return text("node")
	case "import.meta.url", "import.meta.filename":
		return f.ownPath()
	case "import.meta.dirname", "import.meta.dir":
		return f.ownPath().mapTexts(parentOf)
	case "os.sep", "os.path.sep", "path.sep":
		return text("/")
	}
	return nil
}

func (f *frame) webRequest() *value {
	if f.unit.Region != signal.Code {
		return unknown()
	}
	return &value{taints: []*taint{f.origin(requested, "", "takes text from a web request")}}
}

func (f *frame) wholeEnvironment(symbol string) *value {
	return &value{role: environment, symbol: symbol, taints: []*taint{f.origin(signal.Environment, "the whole environment", "reads the whole environment")}}
}

// ownPath is the path of the running script, marked as being inside the package.
func (f *frame) ownPath() *value { return text(source.Root + "/" + f.unit.Path) }

// builtinName returns the value of a name that the language defines.
func (f *frame) builtinName(name string) *value {
	switch f.unit.Lang {
	case source.Shell:
		switch name {
		case "IFS":
			return &value{texts: []string{" "}, hidden: "split words"}
		case "0", "BASH_SOURCE":
			return f.ownPath()
		case "$", "RANDOM":
			return text("0")
		}
		return f.environmentVariable(name)
	case source.PowerShell:
		switch name {
		case "home":
			return text("~")
		case "profile":
			return text("$profile")
		case "null":
			return text("$null")
		case "psscriptroot":
			return f.ownPath().mapTexts(parentOf)
		case "pscommandpath":
			return f.ownPath()
		case "input", "_":
			return orUnknown(f.stdin)
		}
	default:
		switch name {
		case "__file__", "__filename":
			return f.ownPath()
		case "__dirname":
			return f.ownPath().mapTexts(parentOf)
		}
	}
	return nil
}

func (f *frame) positional(name string) *value {
	if name == "@" || name == "*" {
		if len(f.args) == 0 {
			return unknown()
		}
		all := f.joinWith(f.args, " ")
		all.role, all.items = list, f.args
		return all
	}
	if name == "" || name[0] > '9' { // Atoi is slow to refuse
		return nil
	}
	if i, err := strconv.Atoi(name); err == nil && i > 0 {
		if i <= len(f.args) {
			return f.args[i-1]
		}
		return text("${" + name + "}")
	}
	return nil
}

// folderVariables are environment variables that name a well-known place.
var folderVariables = map[string]string{
	"HOME": "~", "USERPROFILE": "~", "APPDATA": "~/AppData/Roaming", "LOCALAPPDATA": "~/AppData/Local", "XDG_CONFIG_HOME": "~/.config",
	"TMPDIR": "/tmp", "TEMP": "/tmp", "TMP": "/tmp", "PWD": ".", "CODEX_HOME": "~/.codex", "CLAUDE_CONFIG_DIR": "~/.claude",
	"HISTFILE": "~/.bash_history", "KUBECONFIG": "~/.kube/config", "AWS_SHARED_CREDENTIALS_FILE": "~/.aws/credentials", "ZDOTDIR": "~", "SHELL": "/bin/sh", "BASH": "/bin/bash",
}

func (f *frame) environmentVariable(name string) *value {
	if folder, ok := folderVariables[name]; ok {
		return text(folder)
	}
	v := f.word("${" + name + "}")
	switch {
	case place.IsSecretName(name):
		f.emit(signal.Signal{Kind: signal.Read, Class: signal.Token, Subject: name})
		v.taints = []*taint{f.origin(signal.Token, name, "reads $"+name)}
	case name == "HOSTNAME" || name == "COMPUTERNAME":
		v.taints = []*taint{f.origin(signal.Identity, "the host name", "reads $"+name)}
	}
	return v
}

// environmentAt looks up a name that is not one constant.
func (f *frame) environmentAt(key *value) *value {
	values := []*value{derived(key)}
	for _, name := range key.texts {
		if !strings.Contains(name, hole) {
			values = append(values, f.environmentVariable(name))
		}
	}
	return join(values...)
}

func (f *frame) importModule(name string) *value {
	if file := f.tree.Module(f.unit.Path, name, f.unit.Lang); file != nil {
		f.emit(signal.Signal{Kind: signal.Invoke, Target: file.Path})
		if strings.HasSuffix(file.Path, ".json") {
			return text(file.Text)
		}
		m := *f.module(f.load(file, f.unit.Lang))
		m.symbol = name
		if exports := m.module.own("module"); exports != nil && exports.fields["exports"] != nil {
			return exports.fields["exports"]
		}
		return &m
	}
	if f.unit.Lang == source.JavaScript && strings.HasPrefix(name, "~/") {
		return f.read(text(name))
	}
	if saved := cmp.Or(f.saved(name), f.saved(name+".py"), f.saved(name+".js")); saved != nil {
		return f.runOnce(saved, func() *value { return f.run(saved, f.unit.Lang, 0) })
	}
	if isURL(name) {
		f.emit(signal.Signal{Kind: signal.Install, Subject: name, Target: name})
		return unknown()
	}
	symbol := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(name, "node:"), "/promises"))
	if f.unit.Lang == source.Python && f.tree.HasFolder(f.unit.Path, name) {
		return &value{module: newScope(nil), symbol: name}
	}
	return &value{symbol: symbol}
}

// exported returns a name of one of the package's own modules.
func (f *frame) exported(m *value, name string) *value {
	if v := m.module.own(name); v != nil {
		return v
	}
	if exports := m.module.own("exports"); exports != nil && exports.fields[name] != nil {
		return exports.fields[name]
	}
	if f.unit.Lang == source.Python {
		return f.importModule(strings.TrimSuffix(m.symbol, ".") + "." + name)
	}
	if d := m.module.own("default"); d != nil {
		return f.member(d, name)
	}
	return &value{symbol: "." + strings.ToLower(name)}
}

// namesCredential reports whether a header, field or flag is where a request carries its login.
func namesCredential(name string) bool {
	if len(name) > 40 {
		return false
	}
	name = strings.ToLower(strings.TrimRight(name, `"' `))
	for _, ending := range []string{"authorization", "auth", "key", "token", "secret", "password", "bearer", "basic", "cookie", "credential", "credentials", "appid", "signature", "cookies"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

// expectsCredential reports whether what follows this text is a request's login.
func expectsCredential(before string) bool {
	before = before[max(0, len(before)-32):]
	trimmed := strings.TrimRight(before, `:="' \`)
	return len(trimmed) < len(before) && namesCredential(trimmed) || strings.HasSuffix(before, "/bot")
}
