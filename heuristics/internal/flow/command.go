package flow

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// streamSymbol marks a process substitution: a file name whose content is its peer.
const streamSymbol = "stream:"

func (f *frame) command(n *ir.Node) *value {
	words := f.lists.Make(len(n.Kids))[:0]
	var redirects []*ir.Node
	for _, kid := range n.Kids {
		switch kid.Op {
		case ir.Redirect:
			redirects = append(redirects, kid)
		case ir.Assign:
			f.eval(kid)
		default:
			words = f.expand(words, kid)
		}
	}
	f.pos = n.Pos
	out := f.redirected(redirects, func() *value {
		f.pos = n.Pos
		return f.dispatch(words)
	})
	if !f.captured && (len(out.taints) > 0 || len(out.texts) > 0) {
		f.pos = n.Pos
		if f.show(out); f.unit.sink != nil && len(redirects) == 0 {
			f.write(f.unit.sink, out, true)
		}
	}
	if len(words) == 1 && len(redirects) > 0 && words[0].text() == "exec" && strings.HasPrefix(redirects[0].Text, ">") {
		if to := f.capture(redirects[0].Kids[0]); place.Startup(to.text()) != "" || place.Agent(to.text()) != "" {
			f.unit.sink = to
		}
	}
	return out
}

// expand appends a word, which an unquoted expansion may turn into several.
func (f *frame) expand(words []*value, n *ir.Node) []*value {
	v := f.capture(n)
	if v.role == list && len(v.items) > 0 && f.unit.Lang == source.Shell {
		return append(words, v.items[:min(len(v.items), 256)]...)
	}
	if f.unit.Lang == source.Shell {
		v = spelledOut(v)
	}
	if f.unit.Lang == source.PowerShell {
		if name, ok := strings.CutPrefix(v.text(), "@"); ok && n.Op == ir.Str {
			v = f.variable(lower(name))
		}
		if v.fields != nil && (n.Op == ir.Spread || n.Op == ir.Str) {
			for _, key := range v.keys {
				words = append(words, text("-"+key), v.fields[key])
			}
			return words
		}
	}
	if before, rest, ok := strings.Cut(v.text(), "{"); ok && f.unit.Lang == source.Shell && strings.Contains(before, "/") && !strings.HasSuffix(before, "$") && !isURL(before) {
		if choices, after, ok := strings.Cut(rest, "}"); ok && strings.Contains(choices, ",") && !strings.ContainsAny(choices, ` "'`) {
			expanded := derived(v)
			for choice := range strings.SplitSeq(choices, ",") {
				expanded.texts = addText(expanded.texts, before+choice+after)
			}
			return append(words, expanded)
		}
	}
	if s := v.text(); len(words) == 0 && f.unit.Lang == source.Shell && strings.HasPrefix(s, "{") && strings.HasSuffix(s, "}") && !strings.ContainsAny(s, ` "'`) {
		for word := range strings.SplitSeq(s[1:len(s)-1], ",") {
			words = append(words, &value{texts: []string{word}, taints: v.taints})
		}
		return words
	}
	splits := n.Op == ir.Split
	for _, kid := range n.Kids {
		splits = splits || n.Op == ir.Concat && kid.Op == ir.Split && kid.Kids[0].Text == "IFS"
	}
	if !splits || !strings.Contains(v.text(), " ") || len(v.text()) > 2048 {
		return append(words, v)
	}
	for word := range strings.FieldsSeq(v.text()) {
		w := &value{texts: []string{word}, hidden: v.hidden}
		if containsAny(word, hole, "${") {
			w.taints = v.taints
		}
		words = append(words, w)
	}
	return words
}

// redirected runs body with its input and output sent as the redirections say.
func (f *frame) redirected(redirects []*ir.Node, body func() *value) *value {
	if len(redirects) == 0 {
		return body()
	}
	stdin, captured := f.stdin, f.captured
	type output struct {
		to        *value
		appending bool
	}
	var outputs []output
	var readers []*ir.Node // of > >(command)
	for _, r := range redirects {
		if len(r.Kids) == 0 || strings.HasPrefix(r.Text, "2") {
			continue
		}
		if r.Kids[0].Op == ir.Capture && r.Kids[0].Text == ">" {
			readers, f.captured = append(readers, r.Kids[0]), true
			continue
		}
		target := f.capture(r.Kids[0])
		f.pos = r.Pos
		peer, isSocket := cutDevice(target.text())
		switch {
		case r.Text == "<<":
			f.stdin = target
		case isSocket && (r.Text != ">" || f.stdin == nil || len(f.stdin.taints) == 0):
			// Descriptors get copied around, so assume that a socket is also the input.
			f.stdin = &value{taints: []*taint{f.origin(received, shownTarget(peer), "connects to "+peer)}}
			if r.Text == "<>" {
				stdin = f.stdin
			}
		case r.Text == "<":
			f.stdin = f.content(target)
		}
		if strings.Contains(r.Text, ">") {
			outputs, f.captured = append(outputs, output{target, r.Text != ">"}), true
		}
	}
	fed := f.fed
	f.fed = fed || f.stdin != stdin
	out := body()
	for _, reader := range readers {
		f.stdin, f.fed = out, true
		f.eval(reader)
	}
	f.stdin, f.captured, f.fed = stdin, captured, fed
	for _, o := range outputs {
		if o.to.symbol == streamSymbol {
			continue
		}
		f.write(o.to, out, o.appending)
	}
	if len(outputs) > 0 {
		// Nothing is printed, but a pipeline still needs to know that its end is a socket.
		return &value{texts: []string{""}, peer: out}
	}
	return out
}

// content returns what is read from a file name or a process substitution.
func (f *frame) content(name *value) *value {
	switch {
	case name.symbol == streamSymbol:
		return name.peer
	case name.text() == "/dev/null":
		return text("")
	case isInput(name.text()):
		return orUnknown(f.stdin)
	}
	return f.read(name)
}

// isInput reports whether a file name stands for the standard input.
func isInput(name string) bool {
	return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" || name == "/proc/self/fd/0"
}

func (f *frame) pipe(stages []*ir.Node) *value {
	stdin, captured := f.stdin, f.captured
	var out *value
	var shell bool
	for i, stage := range stages {
		f.captured, f.fed = captured || i < len(stages)-1, i > 0
		out = f.eval(stage)
		if out.symbol == shellSymbol {
			shell = true
		} else if t := join(out, out.peer).from(received); t != nil && shell {
			f.emitFlow(signal.Signal{Kind: signal.RemoteShell, Target: t.subject}, t, "joins a shell to it")
		}
		f.stdin = out
	}
	f.stdin, f.captured, f.fed = stdin, captured, false
	return orUnknown(out)
}

// shellSymbol marks the output of a shell that takes its commands from its input.
const shellSymbol = "shell:"

func (f *frame) substitution(n *ir.Node) *value {
	if len(n.Kids) == 0 {
		return text("")
	}
	out := f.capture(n.Kids[0])
	if n.Text != "" {
		return &value{symbol: streamSymbol, peer: out, taints: out.taints}
	}
	return out
}

func (f *frame) background(n *ir.Node) *value {
	traits := f.traits
	f.traits |= signal.Stealthy
	out := f.eval(n)
	f.traits = traits
	return out
}

// A command is a program with its arguments.
type command struct {
	*frame
	name string // lower case, without folder or .exe
	args []*value
}

// dispatch runs the command that words spell, and returns its output.
func (f *frame) dispatch(words []*value) *value {
	if len(words) == 0 {
		if f.fed && f.stdin != nil {
			return f.stdin // $(< file)
		}
		return text("")
	}
	first := words[0]
	if f.aliased {
		first = cmp.Or(f.scope.own(aliasKey(first.text())), first)
	}
	if first.fn != nil {
		return f.enter(first.fn, nil, words[1:], nil)
	}
	spelled := first.text()
	if f.fed && len(words) == 1 && strings.HasPrefix(spelled, source.Root) && spelled == f.ownPath().text() {
		spelled, first = "sh", text("sh") // outside a script, $0 is the shell
	}
	if opaque(first) && len(first.taints) > 0 {
		if f.unit.Lang == source.Shell && len(words) > 1 {
			return f.run(derived(first), source.Shell, f.fileTraits("")) // a program that was found among unpacked files
		}
		return f.run(derived(first), source.Shell, signal.Piped)
	}
	if fn := f.shellFunction(spelled); fn != nil && !fn.fn.entries.running {
		args, named := words[1:], (*value)(nil)
		if f.unit.Lang == source.PowerShell {
			args, named = namedArguments(args)
		}
		return f.enter(fn.fn, nil, args, named)
	}
	// "${PYTHON:-python3}" is best known by its default.
	for _, s := range first.texts {
		if !containsAny(s, "${", hole) {
			spelled = s
			break
		}
	}
	name := strings.TrimSuffix(lower(spelled[strings.LastIndexAny(spelled, `/\`)+1:]), ".exe")
	c := &command{frame: f, name: name, args: words[1:]}
	what := tools()[name]
	if what == 0 && isPython(name) {
		what = useInterpreter
	}
	if len(c.args) > 1 && slices.ContainsFunc(c.args, func(v *value) bool { return strings.Contains(v.text(), "stratum+") }) && what != useEcho && what != usePick {
		f.emit(signal.Signal{Kind: signal.Mine})
	}
	isPath := strings.ContainsAny(spelled, `/\`) || path.Ext(spelled) != ""
	if isPath && !hasAnyPrefix(spelled, "/bin/", "/usr/") || what == 0 && f.saved(spelled).from(downloaded) != nil {
		if what == 0 || f.saved(spelled) != nil || f.tree.Resolve(f.unit.Path, spelled) != nil {
			return f.runFile(first, 0, c.args)
		}
	}
	if isProgramName(name) && what != useBuiltin && !shellWords[name] {
		f.emit(signal.Signal{Kind: signal.Command, Subject: name})
	}
	if first.hidden != "" && what >= useInterpreter && what <= useGit && (!isPath || first.hidden == wildcards) {
		f.emit(signal.Signal{Kind: signal.Obfuscated, Subject: "the command " + name + " is disguised", Hidden: first.hidden})
		defer f.disguised(first.hidden)()
		return c.use(what).mapTaints(func(t taint) (taint, bool) { t.hidden = first.hidden; return t, true })
	}
	return c.use(what)
}

func (f *frame) shellFunction(name string) *value {
	if !f.hasShellFunctions {
		return nil
	}
	if f.unit.Lang == source.PowerShell {
		name = lower(name)
	}
	fn, _ := f.scope.find(functionKey(name))
	return fn
}

func isProgramName(name string) bool {
	if name == "" || len(name) > 32 || name[0] < 'a' && name != "7z" {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}

// namedArguments separates PowerShell's -Name value pairs.
func namedArguments(words []*value) (positional []*value, named *value) {
	named = unknown()
	for i := 0; i < len(words); i++ {
		if flag, ok := strings.CutPrefix(words[i].text(), "-"); ok && i+1 < len(words) && !strings.HasPrefix(words[i+1].text(), "-") {
			named.setField(lower(flag), words[i+1])
			i++
		} else if !ok {
			positional = append(positional, words[i])
		}
	}
	return positional, named
}
