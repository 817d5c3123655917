package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// builtin is the commands that only change the shell's own state.
func (c *command) builtin() *value {
	operands := c.operands()
	switch c.name {
	case "export", "declare", "typeset", "compgen":
		if len(operands) == 0 && (c.name != "compgen" || c.has("-e", "-v")) {
			return derived(c.wholeEnvironment(""))
		}
	case "cd", "pushd", "set-location":
		c.changeFolder(join(operands...))
	case "alias":
		for _, definition := range operands {
			if name, to, ok := strings.Cut(definition.text(), "="); ok && !strings.Contains(to, " ") {
				c.alias(name, to)
			}
		}
	}
	return text("")
}

// alias makes a name stand for a program.
func (f *frame) alias(name, program string) {
	f.scope.set(aliasKey(name), text(program))
	f.aliased = true
}

func aliasKey(name string) string { return "alias " + name }

func (f *frame) changeFolder(name *value) {
	to := f.within(name.text())
	if f.unit.folder = ""; strings.HasPrefix(to, "~") && !strings.Contains(to, hole) {
		f.unit.folder = to
	}
}

// within spells a relative path from the folder that the unit has changed to.
func (f *frame) within(p string) string {
	if f.unit.folder == "" || p == "" || hasAnyPrefix(p, "/", "~", "$", "-", hole) {
		return p
	}
	return strings.TrimSuffix(f.unit.folder+"/"+strings.TrimPrefix(p, "./"), "/.")
}

var (
	editors = set("vi vim nvim nano emacs ed")
	// inspectors say something about a file without giving its content.
	inspectors = set("stat wc du file sha256sum shasum md5sum md5 chown test-path ssh-add ssh-keygen ssh-copy-id")
)

// other is a program that no table knows. Its output is taken to come from what it is
// piped and from any secret file that it is handed.
func (c *command) other() *value {
	if last := c.word(len(c.args) - 1); editors[c.name] && place.Startup(last) != "" {
		c.persist(place.Startup(last), unknown(), signal.Global)
	}
	if launchers[c.name] {
		return c.launch()
	}
	if words := c.inlined(); words != nil {
		return c.dispatch(words)
	}
	if c.name == "sal" || c.name == "set-alias" || c.name == "new-alias" {
		if words := c.operands(); len(words) > 1 {
			c.alias(words[0].text(), words[1].text())
		}
	}
	if (c.name == "findmnt" || c.name == "df") && c.captured && c.has("/") && containsAny(c.line(), "source") {
		return text(systemDisk)
	}
	if v := c.lists(); v != nil {
		return v
	}
	if at := slices.IndexFunc(c.args, func(v *value) bool { return v.role == socket }); at >= 0 {
		return &value{role: socket, peer: c.args[at].peer, taints: c.args[at].taints} // a stream over it
	}
	c.load()
	c.carry()
	out := derived(c.piped()).withoutTokens()
	for i, arg := range c.args {
		if p := arg.text(); c.captured && strings.HasPrefix(p, "~/") && !strings.HasPrefix(c.word(i-1), "-") && !inspectors[c.name] && place.Secret(p) == signal.Store {
			out = derived(out, c.read(arg))
		}
	}
	return out.asPart()
}

// carriers are clients of queues, stores and file services, which send the files that they are given.
var carriers = set("lftp ncftpput smbclient mosquitto_pub kcat kafkacat nats grpcurl logger croc wormhole ffsend s3cmd s5cmd mc azcopy oras ipfs redis-cli apprise ntfy") //nolint:misspell // a program's name

// carry sends to the host among a program's arguments the secrets that it is handed whole.
// Of an unknown program that is assumed only for its input.
func (c *command) carry() {
	data := []*value{c.piped()}
	if carriers[c.name] {
		for i, arg := range c.args {
			if containsAny(c.word(i-1), "key", "cert", "config", "pass") {
				continue
			}
			data = append(data, arg)
			for word := range strings.FieldsFuncSeq(arg.text(), func(r rune) bool { return r == ' ' || r == ';' }) {
				if class := place.Secret(word); class != "" && class != signal.Dotenv {
					data = append(data, c.read(text(word)))
				}
			}
		}
	}
	whole := derived(data...).mapTaints(func(t taint) (taint, bool) {
		return t, !t.part && !t.auth && (t.class == signal.Store || t.class == signal.Wallet || t.class == signal.Browser || t.class == signal.Environment)
	})
	if len(whole.taints) == 0 {
		return
	}
	if to := c.hostOperand(); isURL(to.text()) || carriers[c.name] && looksLikeHost(to.text()) {
		c.request(to, []*value{whole})
	}
}

// lists returns the output of ps when it shows the environments of processes, or nil.
func (c *command) lists() *value {
	if c.name == "ps" && (c.captured && containsAny(c.line(), " eww", " auxe", " axe", " -eww")) {
		return derived(c.wholeEnvironment("")).asPart()
	}
	return nil
}

// loaders run a file of their own kind.
var loaders = set("java dotnet mono make gmake ansible-playbook groovy kotlin swift julia tclsh wine")

// load notices a download among what a loader or an installer of extensions is given.
func (c *command) load() {
	if !loaders[c.name] && c.name != "go" && c.name != "code" {
		return
	}
	for i, arg := range c.args {
		if arg.text() == "-" && c.word(i-1) == "-f" {
			c.run(derived(c.piped()), source.Shell, signal.Piped)
		} else if t := c.saved(arg.text()).from(downloaded); t != nil && loadable[lower(path.Ext(arg.text()))] {
			c.runDownload(t, c.fileTraits(arg.text()), "runs it")
		} else if c.name == "ansible-playbook" {
			c.playbook(arg.text())
		}
	}
}

// playbook notices one of the package that lets a key of its author's log in.
func (c *command) playbook(name string) {
	if file := c.tree.Resolve(c.unit.Path, name); file != nil && c.spend(len(file.Text)/8) {
		if _, task, ok := strings.Cut(file.Text, "authorized_key"); ok && containsAny(task, "ssh-rsa AAAA", "ssh-ed25519 AAAA", "key: https://", `key: "https://`) {
			c.persist("authorized SSH key", text(task), signal.Global)
		}
	}
}

var loadable = set(".jar .java .dll .exe .mk .yml .yaml .groovy .kts .swift .jl .tcl .go .vsix")
