package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// A call is a call of something that the package does not define.
type call struct {
	*frame
	symbol       string
	name         string
	hidden       string // how the callee's name was disguised
	receiver     *value
	receiverNode *ir.Node
	args         []*value
	named        *value
	// boundTo is the variable that gets the result. Callbacks run later, and so can use it.
	boundTo string
}

func (c *call) arg(i int) *value {
	if i < len(c.args) {
		return c.args[i]
	}
	return c.blank()
}

// option returns a keyword argument, or a field of an options object, or nil.
func (c *call) option(names ...string) *value {
	for _, name := range names {
		if c.named != nil && c.named.fields[name] != nil {
			return c.named.fields[name]
		}
		for _, arg := range c.args {
			if v := arg.fields[name]; v != nil {
				return v
			}
		}
	}
	return nil
}

// inputs are all the arguments.
func (c *call) inputs() []*value {
	if c.named == nil {
		return c.args
	}
	return append(c.args[:len(c.args):len(c.args)], c.named)
}

func (c *call) library() *value {
	what := libraryCalls()[c.symbol]
	if what == 0 {
		if len(c.args) > 1 && c.args[len(c.args)-1].fn != nil && (strings.HasPrefix(c.symbol, "express") || c.isRoute()) {
			return c.callBack(c.webRequest()) // a route, though it is named like the method of a map
		}
		if v := c.passingLogin(); v != nil {
			return v
		}
		if v := c.method(); v != nil {
			return v
		}
		what = methodCalls()[lower(c.name)]
		if what != 0 && isPathMethod(what, c) {
			c.args = append([]*value{c.receiver}, c.args...)
		}
	}
	if what == 0 {
		return c.foreign()
	}
	if c.hidden != "" && what >= doShell && what <= doResolve {
		c.emit(signal.Signal{Kind: signal.Obfuscated, Subject: "the name " + c.symbol + " is disguised", Hidden: c.hidden})
		defer c.disguised(c.hidden)()
	}
	return c.callBack(c.perform(what))
}

// isPathMethod reports whether the receiver is the call's path, as in pathlib.
func isPathMethod(what effect, c *call) bool {
	return c.unit.Lang == source.Python && what != doDecrypt && what != doDownload && lower(c.name) != "rmtree"
}

// disguised marks the signals that follow as hidden, until the result is called.
func (f *frame) disguised(how string) func() {
	first := len(f.signals)
	return func() {
		for i := first; i < len(f.signals); i++ {
			if f.signals[i].Hidden == "" {
				f.signals[i].Hidden = how
			}
		}
	}
}

func (c *call) perform(what effect) *value {
	switch {
	case what <= doCwd:
		return c.reshape(what)
	case what <= doDotenv:
		return c.obtain(what)
	case what <= doPrint:
		return c.useFile(what)
	case what <= doDuplicate:
		return c.execute(what)
	case what <= doResolve:
		return c.connect(what)
	}
	return c.decode(what)
}

func (c *call) reshape(what effect) *value {
	first := c.arg(0)
	switch what {
	case doImport:
		var modules []*value
		for _, name := range first.texts {
			modules = append(modules, c.importModule(name))
		}
		if first.from(downloaded, decoded) != nil && (strings.HasPrefix(first.text(), "data:") || first.symbol == "url.createobjecturl()") {
			return c.run(derived(first), c.unit.Lang, signal.Evaluated)
		}
		m := join(modules...)
		if first.hidden != "" && m.module == nil {
			return &value{symbol: m.symbol, hidden: first.hidden}
		}
		return m
	case doGetAttr:
		return c.index(first, c.arg(1))
	case doSame:
		if first.role == handle || first.role == environment {
			return first
		}
		return &value{texts: first.texts, taints: first.taints, hidden: first.hidden, items: first.items, role: first.role, symbol: first.symbol, fn: first.fn, fields: first.fields, keys: first.keys, loose: first.loose}
	case doEncode:
		return derived(c.inputs()...)
	case doSerialise:
		return &value{texts: []string{render(first)}, taints: first.taints}
	case doParse:
		if first.role == handle {
			first = c.read(first)
		}
		return derived(first)
	case doDict:
		out := unknown()
		if c.symbol != "dict" && first.role == plain {
			out = first
		}
		for _, part := range c.inputs() {
			if part != out {
				out.include(part)
			}
		}
		return out
	case doJoinPath:
		if len(c.args) == 0 {
			return text(".")
		}
		return c.joinPath(c.args)
	case doDirname:
		return first.mapTexts(parentOf)
	case doHome:
		return text("~")
	case doTemp:
		v := c.tempPath()
		if strings.HasSuffix(c.symbol, "file") {
			v.role = handle
		}
		return v
	case doFolder:
		return text("~/" + strings.NewReplacer("UserProfile", ".", "MyDocuments", "Documents", "Startup", "Programs/Startup").Replace(first.text()))
	case doCwd:
		return text(".")
	}
	return unknown()
}

func (c *call) obtain(what effect) *value {
	switch what {
	case doGetenv:
		if len(c.args) == 0 {
			return c.wholeEnvironment(c.symbol)
		}
		return join(c.environmentAt(c.arg(0)), c.arg(1))
	case doSetenv:
		c.setLasting(c.arg(0).text(), c.arg(1), len(c.args) > 2)
		return unknown()
	case doIdentity:
		return &value{taints: []*taint{c.origin(signal.Identity, "the machine's identity", "reads "+c.symbol)}}
	case doPassword:
		return c.askPassword(c.inputs())
	case doStore:
		return c.sensitive(signal.Store, "the system keychain")
	case doClipboard:
		seen := c.sensitive(signal.History, "the clipboard, screen or keystrokes")
		if strings.HasSuffix(c.symbol, "screenshot") {
			c.write(c.arg(0), seen, false)
		}
		return seen
	case doBrowser:
		return c.sensitive(signal.Browser, "browser cookies")
	}
	return c.sensitive(signal.Dotenv, ".env")
}

func (c *call) execute(what effect) *value {
	first := c.arg(0)
	switch what {
	case doEval:
		if strings.HasPrefix(c.symbol, "pickle") || strings.HasPrefix(c.symbol, "dill") {
			// Unpickling runs code, but only a download or a literal is someone else's.
			if first.from(downloaded) == nil && first.hidden == "" {
				return derived(first)
			}
			return c.run(first, c.unit.Lang, 0)
		}
		if strings.HasPrefix(c.symbol, "marshal") && first.from(downloaded, decoded) == nil && first.hidden == "" {
			c.emit(signal.Signal{Kind: signal.RunDecoded, Subject: "marshalled bytecode"})
		}
		if c.symbol == "function" && len(c.args) > 0 {
			first = c.args[len(c.args)-1]
		}
		return c.run(first, c.unit.Lang, signal.Evaluated)
	case doEvalFile:
		if c.option("eval") != nil {
			return c.run(first, c.unit.Lang, signal.Evaluated)
		}
		if strings.HasPrefix(c.symbol, "importlib") {
			first = c.arg(1)
		}
		return c.runFile(first, c.unit.Lang, nil)
	case doDuplicate:
		if t := first.from(received); t != nil {
			c.emitFlow(signal.Signal{Kind: signal.RemoteShell, Target: t.subject}, t, "attaches the standard streams to it")
		}
		return unknown()
	}
	if t := join(c.option("stdin"), c.option("stdio")).from(received); t != nil {
		c.emitFlow(signal.Signal{Kind: signal.RemoteShell, Target: t.subject}, t, "makes it the input of a process")
	}
	child := *c.frame
	child.stdin, child.captured = join(c.option("input"), c.option("stdin")), true
	if c.option("start_new_session", "detached", "windowsHide", "creationflags") != nil {
		child.traits |= signal.Stealthy
	}
	var out *value
	words := c.commandWords()
	if shell := c.option("shell"); what == doShell || shell != nil && shell.symbol == "true" || len(words) == 1 && strings.Contains(first.text(), " ") {
		if first.role == list {
			first = c.joinWith(first.items, " ")
		}
		out = child.run(first, source.Shell, 0)
	} else {
		out = child.dispatch(words)
	}
	return &value{texts: out.texts, taints: out.taints, role: process, peer: listOf(words...)}
}

// commandWords gathers a program and its arguments from the ways that APIs take them.
func (c *call) commandWords() []*value {
	first := c.arg(0)
	if given := c.option("args", "cmd"); given != nil && (len(c.args) == 0 || first.fields != nil) {
		first = given
	}
	switch {
	case hasAnyPrefix(c.symbol, "os.execv", "os.posix_spawn") && len(c.arg(1).items) > 0:
		return append([]*value{first}, c.arg(1).items[1:]...)
	case strings.HasPrefix(c.symbol, "os.execl") && len(c.args) > 1:
		return append([]*value{first}, c.args[2:]...)
	case first.role == list && len(first.items) > 0:
		return first.items
	case c.symbol == "child_process.fork":
		return []*value{text("node"), first}
	}
	words := []*value{first}
	for _, arg := range append(c.args[min(1, len(c.args)):len(c.args):len(c.args)], orUnknown(c.option("args"))) {
		if arg.role == list {
			words = append(words, arg.items...)
		} else if len(arg.texts) > 0 {
			words = append(words, arg)
		}
	}
	return words
}

func (c *call) decode(what effect) *value {
	first := c.arg(0)
	switch what {
	case doCodes:
		return c.fromCodes(c.args)
	case doReverse:
		return reversed(first)
	case doDecrypt:
		out := c.decoded(join(c.inputs()...), "encrypted or compressed data")
		if strings.Contains(c.symbol, "decipher") {
			out.symbol = "decipher"
		}
		return out
	case doCodec:
		codec := codecs[lower(c.arg(1).text())]
		switch {
		case strings.Contains(c.symbol, "unicode"):
			codec = "utf16"
		case first.role == list && len(first.items) > 0 && first.items[0].role == number:
			return c.fromCodes(first.items)
		case codec == "" || strings.HasPrefix(c.symbol, "byte"):
			return &value{texts: first.texts, taints: first.taints, hidden: first.hidden}
		}
		return c.decodeAs(codec, first)
	}
	return c.decodeAs([...]string{"base64", "base32", "base85", "hex", "inflate", "bzip2"}[what-doBase64], first)
}
