package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// wrapped runs the command that follows sudo, nohup, xargs and the like.
func (c *command) wrapped() *value {
	if c.name == "which" || c.name == "command" && c.has("-v") {
		return join(c.operands()...)
	}
	rest := c.afterOptions(c.args)
	inner := *c.frame
	switch {
	case c.name == "nohup" || c.name == "setsid":
		inner.traits |= signal.Stealthy
	case c.name == "xargs":
		items := c.input()
		if file := c.value("-a", "--arg-file"); file != nil && strings.HasPrefix(c.word(0), "-a") {
			items = c.content(file)
		}
		rest = withItem(rest, items)
	case len(rest) == 0 && c.fed && c.has("-i", "-s", "--login", "--shell"):
		return inner.runInput(source.Shell)
	case len(rest) == 1 && (c.name == "watch" || c.name == "env") && isCommandLine(rest[0]):
		return c.launch()
	}
	return inner.dispatch(rest)
}

// afterOptions returns the words from a wrapper's command on. Which options take a value is
// not known for each, so a word after one is passed over if a known program then follows.
func (c *command) afterOptions(words []*value) []*value {
	var first []*value
	for i, flagged := 0, false; i < len(words); i++ {
		switch s := words[i].text(); {
		case s == "-u" || s == "-I" || s == "-g" || s == "-a" && c.name == "exec":
			i, flagged = i+1, false
		case s == "" || s[0] == '-' || s[0] >= '0' && s[0] <= '9' && s != "7z" || strings.Contains(s, "=") && !strings.Contains(s, " | "):
			if s == "" && first == nil {
				return words[i:]
			}
			flagged = strings.HasPrefix(s, "-") && s != "--"
		case reachesOut(path.Base(s)):
			return words[i:]
		case first != nil && !flagged:
			return first
		case !flagged || tools()[s] != 0:
			return words[i:]
		default:
			if flagged = false; first == nil {
				first = words[i:]
			}
		}
	}
	return first
}

// withItem puts item in the place of {}, or else at the end.
func withItem(words []*value, item *value) []*value {
	out := make([]*value, 0, len(words)+1)
	placed := false
	for _, w := range words {
		if strings.Contains(w.text(), "{}") {
			filled := &value{taints: taintsOf(w, item)}
			for _, s := range item.spellings() {
				filled.texts = addText(filled.texts, strings.Replace(w.text(), "{}", s[:min(len(s), 400)], 2))
			}
			w, placed = filled, true
		}
		out = append(out, w)
	}
	if !placed && len(words) > 0 {
		out = append(out, item)
	}
	return out
}

// launchers run a command that stands somewhere among their own options.
var launchers = set(`tmux screen script flock parallel chroot nsenter unshare strace daemonize daemon start-stop-daemon sg runuser pkexec chrt taskset
	unbuffer entr hyperfine concurrently cross-env wsl arch systemd-inhibit dbus-launch dtach faketime sshpass nix-shell`)

// launch runs the first argument that is a command line, or that names a program which reaches out.
func (c *command) launch() *value {
	for i, arg := range c.args {
		if reachesOut(c.word(i)) && c.name != "nix-shell" { // whose other words are packages
			return c.dispatch(c.args[i:])
		}
		if isCommandLine(arg) {
			// What is filled into a known line is an argument, and not its program.
			return c.nested(arg.mapTaints(func(t taint) (taint, bool) { return t, t.isData() }), source.Shell, nil)
		}
	}
	return derived(c.piped()).withoutTokens().asPart()
}

// reachesOut reports whether a program runs code or uses the network.
func reachesOut(name string) bool {
	what := tools()[name]
	return what >= useInterpreter && what <= useGit && what != useSource && what != useStart || isPython(name)
}

func isPython(name string) bool {
	return hasAnyPrefix(name, "python", "pypy") && source.Named(name) == source.Python
}

func isCommandLine(v *value) bool {
	return strings.Contains(v.text(), " ") && (CanHarm(v.text()) || strings.Contains(v.text(), "://"))
}

// inlined returns the words from an interpreter on that is given the text of a program, or nil.
// Whatever has those among its arguments is there to run them.
func (c *command) inlined() []*value {
	for i := 0; i+2 < len(c.args); i++ {
		if flag := c.args[i+1].text(); len(flag) < 2 || flag[0] != '-' {
			continue
		}
		name := path.Base(c.word(i))
		if (tools()[name] == useInterpreter || isPython(name)) && slices.ContainsFunc(c.args[i+1:], func(v *value) bool { return isProgramFlag(v.text(), source.Named(name)) }) {
			return c.args[i:]
		}
	}
	return nil
}

// escapes are how programs with another job are handed a command line: what stands before it.
var escapes = map[string][]string{
	"tar": {"exec=", "--to-command="}, "ssh": {"ProxyCommand", "LocalCommand"}, "scp": {"ProxyCommand"}, "git": {"=!", "="},
	"vi": {"!"}, "vim": {"!"}, "nvim": {"!"}, "sqlite3": {".shell", ".system"}, "psql": {`\!`},
}

// escape runs the command lines among a program's arguments.
func (c *command) escape() {
	marks := escapes[c.name]
	for i := 0; marks != nil && i < len(c.args); i++ {
		if !isCommandLine(c.args[i]) || c.name == "git" && c.word(i-1) != "-c" {
			continue
		}
		for _, mark := range marks {
			if _, line, ok := strings.Cut(c.args[i].text(), mark); ok {
				c.nested(text(strings.TrimLeft(line, "= ")), source.Shell, nil)
				break
			}
		}
	}
}
