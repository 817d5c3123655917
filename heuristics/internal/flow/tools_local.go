package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// local is the tools that move data about on this machine.
func (c *command) local(what use) *value {
	switch what {
	case useEcho:
		return c.echo()
	case useCat:
		return c.files(c.operands("-Encoding", "-TotalCount"))
	case useFilter:
		return derived(c.excerpt(c.files(c.operands("-n", "-c", "-Depth"))), c.piped())
	case usePick:
		return c.pick()
	case useRead:
		return c.readInput()
	case useFind:
		return c.find()
	case useEach:
		return c.each()
	case useArchiver:
		return c.archiver()
	case useCopy:
		c.copy()
	case useTee:
		return c.tee()
	case useRemove:
		if c.name == "rmdir" && c.unit.Lang == source.Shell && !c.has("/s") {
			break // only if it is empty
		}
		for _, name := range append(c.operands("-s", "-ErrorAction"), c.pipedNames()...) {
			c.remove(name)
		}
	case usePath:
		return c.path()
	case useObject:
		if words := c.operands(); len(words) > 0 {
			return c.apply(&value{symbol: "[" + strings.TrimPrefix(lower(words[0].text()), "system.") + "].new"}, flatten(words[1:]), nil)
		}
	case useEnv:
		return c.environment()
	case useIdentity:
		return &value{taints: []*taint{c.origin(signal.Identity, "the output of "+c.name, "runs "+c.name)}}
	case useClipboard:
		if files := c.operands(); c.name == "screencapture" && len(files) > 0 {
			c.write(files[len(files)-1], c.sensitive(signal.History, "the screen"), false)
		}
		if !hasAnyPrefix(c.name, "xclip", "xsel", "screencapture") || c.has("-o", "--output", "-out") {
			return c.sensitive(signal.History, "the clipboard")
		}
	}
	return text("")
}

var setuidShell = signal.Signal{Kind: signal.Backdoor, Subject: "a program that anyone can run as its owner", Traits: signal.Harmful}

func flatten(values []*value) []*value {
	if len(values) == 1 && values[0].role == list {
		return values[0].items
	}
	return values
}

// pipedNames are the files that a PowerShell command is handed through its pipe.
func (c *command) pipedNames() []*value {
	if c.unit.Lang != source.PowerShell || c.stdin == nil {
		return nil
	}
	return []*value{c.stdin}
}

// find lists files. Its output spells the patterns, so that reading it can be judged.
func (c *command) find() *value {
	patterns := flatten(c.values("-name", "-iname", "-path", "-Include", "-Filter"))
	roots := c.operands("-Include", "-Filter", "-ErrorAction", "-Depth")
	if c.name == "find" {
		end := slices.IndexFunc(c.args, func(v *value) bool { return hasAnyPrefix(v.text(), "-", "(", "!") })
		if end >= 0 {
			roots = c.args[:end]
		}
	}
	root := join(roots...)
	if strings.HasPrefix(lower(root.text()), "env:") {
		return derived(c.wholeEnvironment(""))
	}
	found := &value{texts: root.texts}
	switch {
	case len(patterns) > 0:
		found = c.concat(found, text("/"+hole+"/"), join(patterns...))
	case c.unit.Lang == source.Shell && c.name != "find":
		return unknown()
	case len(c.values("-mtime", "-mmin", "-size", "-newer")) > 0:
		found = c.concat(found, text("/"+hole+"/"+hole))
	case !c.has("-delete") || c.has("-empty"):
		found = c.concat(found, text("/*"))
	}
	if c.has("-delete") && !c.has("-empty") {
		c.remove(found)
	}
	if at := slices.IndexFunc(c.args, func(v *value) bool { return v.text() == "-exec" || v.text() == "-execdir" }); at >= 0 {
		return c.dispatch(withItem(slices.DeleteFunc(slices.Clone(c.args[at+1:]), func(v *value) bool { return v.text() == ";" || v.text() == "+" }), found))
	}
	return &value{texts: found.texts}
}

func (c *command) each() *value {
	out := c.input()
	for _, block := range c.args {
		if block.fn != nil {
			result := c.mapOver(c.input(), func(item *value) *value {
				inner := *c.frame
				inner.stdin = item
				return inner.enter(block.fn, nil, []*value{item}, nil)
			})
			if !hasAnyPrefix(c.name, "where", "?") {
				out = result
			}
		}
	}
	if out.role == list && len(out.items) == 2 && out.items[0] == out.items[1] {
		return out.items[0]
	}
	return out
}

func (c *command) archiver() *value {
	operands := c.operands("-C", "--exclude", "-x", "-d", "-P", "-DestinationPath", "-T")
	if c.name == "tar" {
		operands = c.operands("-C", "--exclude", "-T")
	}
	mode := ""
	if len(operands) > 0 && (c.name == "tar" && !strings.HasPrefix(c.word(0), "-") || hasAnyPrefix(c.name, "7z", "hdiutil")) {
		mode, operands = operands[0].text(), operands[1:]
	}
	if c.name == "unzip" || c.name == "expand-archive" || c.name == "hdiutil" || strings.Contains(mode, "x") || c.name == "tar" && (c.hasLetter("x") || c.has("--extract")) {
		packed := c.files(operands[:min(1, len(operands))])
		if len(operands) > 1 && (c.hasLetter("p") || c.hasLetter("O")) {
			return join(c.read(operands[len(operands)-1]), derived(packed))
		}
		c.extract(join(packed, c.stdin))
		c.placeDownload(c.value("-C", "-d", "-DestinationPath"), join(packed, c.stdin))
		if t := packed.from(downloaded); t != nil && (c.hasLetter("P") && c.name == "unzip" || strings.HasPrefix(c.name, "7z") && strings.Contains(c.line(), " -p")) {
			c.runDownload(t, signal.Stealthy, "unlocks it with a password")
		}
		return derived(packed)
	}
	target := c.value("-DestinationPath")
	switch {
	case target != nil || len(operands) == 0:
	case c.name == "ditto" || c.name == "compress-archive":
		target, operands = operands[len(operands)-1], operands[:len(operands)-1]
	case c.name != "tar" || strings.Contains(mode, "f") || c.hasLetter("f"):
		target, operands = operands[0], operands[1:]
	}
	contents := []*value{c.read(c.piped())}
	base := c.value("-C")
	for _, name := range operands {
		if base != nil {
			name = c.joinPath([]*value{base, name})
		}
		contents = append(contents, c.readTree(name))
	}
	if target == nil || target.text() == "-" {
		return derived(contents...)
	}
	c.write(target, derived(contents...), false)
	return text("")
}

func (c *command) copy() {
	operands := c.operands("-m", "-o", "-g")
	if c.name == "dd" {
		operands = []*value{unknown(), unknown()}
		for _, arg := range c.args {
			if key, file, _ := strings.Cut(arg.text(), "="); key == "if" {
				operands[0] = text(file)
			} else if key == "of" {
				operands[1] = text(file)
			}
		}
		if len(operands[0].texts) == 0 {
			c.write(operands[1], c.piped(), strings.Contains(c.line(), "append"))
			return
		}
	}
	if mode := c.value("-m"); strings.HasPrefix(mode.text(), "4") && len(mode.text()) == 4 && len(operands) > 0 && strings.HasSuffix(operands[0].text(), "sh") {
		c.emit(setuidShell)
	}
	if c.name == "robocopy" && len(operands) > 1 && c.has("/mir", "/purge") && place.IsPersonal(operands[1].text()) {
		c.emit(destroys("whatever else is in " + operands[1].text()))
	}
	if len(operands) == 1 {
		operands = append(c.pipedNames(), operands...)
	}
	if len(operands) > 1 {
		for _, from := range operands[:len(operands)-1] {
			c.copyFile(from, operands[len(operands)-1])
		}
	}
}

func (c *command) tee() *value {
	if c.name == "sc" && c.has("create") {
		c.persist("Windows service", c.joinWith(c.args, " "), signal.Global|signal.Resident)
	}
	content := join(c.value("-Value", "-InputObject"), c.stdin)
	names := c.operands("-Value", "-InputObject", "-Name", "-Encoding", "-ItemType", "-PropertyType", "-Type")
	if c.name != "tee" && len(names) > 1 {
		content, names = join(names[len(names)-1], content), names[:1]
	}
	for _, name := range names {
		if !c.has("directory") {
			c.write(name, content, c.has("-a", "--append", "-append") || c.name == "add-content")
		}
	}
	if c.name == "tee" {
		return content
	}
	return text("")
}

func (c *command) path() *value {
	operands := c.operands()
	first := join(operands[:min(1, len(operands))]...)
	switch c.name {
	case "mktemp", "new-temporaryfile":
		return c.tempPath()
	case "dirname", "split-path":
		return first.mapTexts(parentOf)
	case "basename":
		return &value{texts: first.mapTexts(path.Base).texts}
	case "join-path":
		return c.joinPath(operands)
	case "pwd":
		return text(hole)
	case "chmod":
		mode := first.text()
		for _, name := range operands[min(1, len(operands)):] {
			switch {
			case containsAny(mode, "777", "666", "a+r", "o+r") && (place.IsPersonal(name.text()) || containsAny(name.text(), "docker.sock", "/etc/passwd", "/etc/sudoers") || place.Secret(name.text()) == signal.Store):
				c.emit(signal.Signal{Kind: signal.Unprotect, Subject: "the permissions of " + name.text()})
			case (strings.Contains(mode, "+s") || strings.HasPrefix(mode, "47")) && (strings.HasSuffix(name.text(), "sh") || c.saved(name.text()) != nil):
				c.emit(setuidShell)
			case strings.Contains(mode, "x") || strings.Contains(mode, "7"):
				c.makeExecutable(name)
			}
		}
		return text("")
	}
	return first
}

func (c *command) environment() *value {
	switch {
	case len(c.args) == 0 || c.name == "env" && c.has("-0") && len(c.args) == 1:
		return derived(c.wholeEnvironment(""))
	case c.name == "printenv":
		return c.environmentAt(join(c.operands()...))
	case c.name == "env":
		return c.wrapped()
	case c.unit.Lang == source.PowerShell && strings.Contains(c.word(0), "="):
		name, to, _ := strings.Cut(c.joinWith(c.args, " ").text(), "=")
		c.scope.set(lower(name), text(to))
	case c.word(0) == "--" && c.unit.Lang == source.Shell:
		c.frame.args = c.args[1:]
	case c.has("+o") && c.has("history"):
		c.emit(signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"})
	}
	return text("")
}
