package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// builtin is the commands that only change the shell's own state.
func (c *command) builtin() *value {
	operands := c.operands()
	switch c.name {
	case "export", "declare", "compgen":
		if len(operands) == 0 && (c.name != "compgen" || c.has("-e", "-v")) {
			return derived(c.wholeEnvironment(""))
		}
	case "cd", "pushd", "set-location":
		to := c.within(join(operands...).text())
		if c.unit.folder = ""; strings.HasPrefix(to, "~") && !strings.Contains(to, hole) {
			c.unit.folder = to
		}
	case "alias":
		for _, definition := range operands {
			if name, to, ok := strings.Cut(definition.text(), "="); ok && !strings.Contains(to, " ") {
				c.scope.vars[aliasKey(name)] = text(to)
			}
		}
	}
	return text("")
}

func aliasKey(name string) string { return "alias " + name }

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
	out := derived(c.piped()).withoutTokens()
	for i, arg := range c.args {
		if p := arg.text(); c.captured && strings.HasPrefix(p, "~/") && !strings.HasPrefix(c.word(i-1), "-") && !inspectors[c.name] && place.Secret(p) == signal.Store {
			out = derived(out, c.read(arg))
		}
	}
	return out.asPart()
}
