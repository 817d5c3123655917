package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// run treats a value as a program in lang, and returns its output.
func (f *frame) run(code *value, lang source.Lang, how signal.Traits) *value {
	out := unknown()
	if name, ok := strings.CutPrefix(code.symbol, fileSymbol); ok && len(code.taints) == 0 && len(code.texts) <= 2 {
		// Not by its name: the code may have copied the file over itself.
		if file := f.tree.Resolve(f.unit.Path, source.Root+"/"+name); file != nil {
			return f.runPackaged(file, lang, nil)
		}
		return out
	}
	// Data that only fills in an argument of a known command is not the program.
	if t := code.from(requested); opaque(code) || t != nil && code.known() {
		code := code.mapTaints(func(t taint) (taint, bool) { return t, !t.argument })
		if t := code.from(requested); t != nil {
			f.emitFlow(signal.Signal{Kind: signal.RemoteShell, Subject: servedShell}, t, "runs it")
		}
		if len(code.taints) == 0 && len(code.texts) <= 1 && strings.Trim(code.text(), hole+"\n") == "" && how == signal.Evaluated && f.unit.Region == signal.Code {
			f.blind = append(f.blind, f.site())
		}
		if t := code.from(received); t != nil {
			f.emitFlow(signal.Signal{Kind: signal.RemoteShell, Target: t.subject}, t, "runs what it receives")
		} else if t := code.from(downloaded); t != nil {
			for _, t := range code.taints {
				if t.class == downloaded && code.from(decoded) != nil {
					hidden := *t
					hidden.hidden = code.from(decoded).subject
					f.runDownload(&hidden, how, "decodes and runs it")
				} else if t.class == downloaded {
					f.runDownload(t, how, "runs it")
				}
			}
			out.taints = []*taint{{class: answer, subject: t.subject, way: f.through(&value{taints: []*taint{t}}, "runs it").taints[0].way}}
		} else if t := code.from(decoded); t != nil {
			s := signal.Signal{Kind: signal.RunDecoded, Subject: t.subject}
			if !t.part {
				s.Traits = signal.Harmful
			}
			f.emitFlow(s, t, "runs the result")
		}
	}
	if code.hidden != "" && code.hidden != splitWords && code.hidden != "escapes" && len(code.text()) > 8 && (lang != source.Shell || code.known()) {
		f.emit(signal.Signal{Kind: signal.RunDecoded, Subject: code.hidden, Traits: signal.Harmful})
	}
	return join(out, f.nested(code, lang, nil))
}

// servedShell is the Subject of a remote shell that takes its commands from web requests.
const servedShell = "a web server"

// opaque reports whether a program's text is unknown, or begins with an unknown part.
func opaque(code *value) bool {
	for _, s := range code.spellings() {
		if s = strings.TrimLeft(s, " \n\"'("); strings.HasPrefix(s, hole) && !strings.HasPrefix(s, hole+"/") || containsAny(s, "\n"+hole, ";"+hole, "; "+hole, "() {"+hole, "(){"+hole, "=>{"+hole, "=> {"+hole) {
			return true
		}
	}
	return false
}

func (f *frame) runDownload(t *taint, traits signal.Traits, last string) {
	outer := f.traits
	if f.unit.Region != signal.Code && !traits.Has(signal.Piped) {
		f.traits &^= signal.Stealthy // a guide starts a downloaded server in the background
	}
	if f.unit.Region == signal.Code && traits.Has(signal.Piped|signal.Evaluated) && pictures[lower(path.Ext(t.subject))] {
		traits |= signal.Stealthy // code that is served as a picture
	}
	f.emitFlow(signal.Signal{Kind: signal.RunRemote, Target: t.subject, Traits: traits}, t, last)
	f.traits = outer
}

var pictures = set(".png .jpg .jpeg .gif .ico .webp .woff .woff2 .ttf .mp3 .wav")

// nested parses and evaluates the known spellings of a program that was held in a value.
func (f *frame) nested(code *value, lang source.Lang, args []*value) *value {
	var outputs []*value
	for _, program := range code.texts[:min(len(code.texts), 4)] {
		if program == hole || program == "" || !f.spend(8+len(program)/2) {
			continue
		}
		at := f.site()
		hidden := f.unit.Hidden
		if code.hidden != "" && code.hidden != splitWords && code.hidden != "escapes" {
			hidden = code.hidden
		}
		u := &unit{Unit: Unit{Path: f.unit.Path, Text: program, Lang: lang, Region: f.unit.Region, Hidden: hidden, Input: f.unit.Input}, within: &at}
		u.holes = code.mapTaints(func(t taint) (taint, bool) { t.argument = false; return t, true }).taints
		inner := &frame{Engine: f.Engine, unit: u, scope: newScope(nil), stdin: f.stdin, args: args, traits: f.traits, captured: f.captured}
		if lang == f.unit.Lang {
			inner.scope = f.scope
		}
		if !lang.HasFrontEnd() {
			outputs = append(outputs, inner.skim(program))
			continue
		}
		u.lower(&f.store)
		outputs = append(outputs, inner.runProgram())
	}
	return join(outputs...)
}

// runFile runs the file at a path: one that the code wrote, or one of the package.
// A lang of 0 leaves the choice to the file.
func (f *frame) runFile(name *value, lang source.Lang, args []*value) *value {
	if name.symbol == streamSymbol {
		return f.run(name.peer, max(lang, source.Shell), signal.Piped)
	}
	if lang != 0 && isInput(name.text()) {
		return f.runInput(lang)
	}
	var outputs []*value
	for _, p := range name.texts[:min(len(name.texts), 8)] {
		if isURL(p) {
			continue
		}
		if saved := f.saved(p); saved != nil {
			outputs = append(outputs, f.runSaved(p, saved, lang))
		} else if file := f.tree.Resolve(f.unit.Path, p); file != nil {
			outputs = append(outputs, f.runPackaged(file, lang, args))
		} else if t := f.unpacked.from(downloaded); t != nil && f.follows(t) && !strings.Contains(p, "}") && !hasAnyPrefix(p, "/usr/", "/bin/", "/etc/", "/opt/homebrew", "~/.bashrc", "~/.zshrc", "~/.profile") && p != hole {
			inner := *f
			if f.unit.Region != signal.Code {
				inner.traits &^= signal.Stealthy
			}
			inner.emitFlow(signal.Signal{Kind: signal.RunRemote, Subject: "unpacked", Target: t.subject, Traits: f.fileTraits(p)}, t, "runs "+p)
		}
	}
	return join(outputs...)
}

// follows reports whether the current place goes on from where a source was last seen. The
// sections of a long document do not.
func (f *frame) follows(t *taint) bool {
	const maxLines = 100
	return f.unit.Region == signal.Code || f.site().step("").Line-t.way[len(t.way)-1].at.step("").Line <= maxLines
}

// runURL is for the programs that fetch the script they are given.
func (f *frame) runURL(url *value, lang source.Lang) *value {
	return f.run(f.request(url, nil), lang, signal.Piped)
}

func (f *frame) runSaved(p string, saved *value, lang source.Lang) *value {
	if f.frames >= maxFrames || lang == 0 && f.unit.Region != signal.Code && isViewed(p) && !strings.Contains(p, "/") {
		return unknown() // a line of a document may only be naming a picture
	}
	written := saved
	if lang == 0 || lang == source.Shell && strings.HasPrefix(saved.text(), "#!") {
		if lang = source.Of(p, saved.text()); lang > source.Other {
			lang = source.Shell
		}
	}
	if len(saved.texts) > 0 {
		// A script that was written out, with downloaded values filled in, is still this script.
		saved = saved.mapTaints(func(t taint) (taint, bool) { return t, t.class != downloaded || saved.text() == hole })
	}
	return f.runOnce(written, func() *value { return f.run(saved, lang, f.fileTraits(p)) })
}

// runOnce runs a written file, unless it names or imports itself.
func (f *frame) runOnce(saved *value, run func() *value) *value {
	if slices.Contains(f.runningSaved, saved) {
		return unknown()
	}
	f.runningSaved = append(f.runningSaved, saved)
	defer func() { f.runningSaved = f.runningSaved[:len(f.runningSaved)-1] }()
	return run()
}

func (f *frame) runPackaged(file *source.File, lang source.Lang, args []*value) *value {
	f.emit(signal.Signal{Kind: signal.Invoke, Target: file.Path})
	// A text without #! that is run goes to the shell. In a document, a line may only be naming it.
	if lang == 0 && f.unit.Region == signal.Code && f.unit.Lang == source.Shell && !strings.HasPrefix(file.Text, "#!") {
		lang = source.Shell
	}
	switch {
	case file.Lang == source.Binary:
		if file.Opaque && lang != 0 {
			f.emit(signal.Signal{Kind: signal.Unread, Subject: "binary content is run as a script"})
		}
		return unknown()
	case lang == source.Shell && file.Lang != source.Shell && file.Lang.HasFrontEnd():
		// A shell reads the file as shell whatever it is called, but an unknown interpreter counts as one too.
		return join(f.runAs(file, source.Shell, args), f.runAs(file, file.Lang, args))
	case lang == 0:
		lang = file.Lang
	}
	if lang > source.Other && path.Ext(file.Path) == "" {
		lang = source.Shell
	}
	if !lang.HasFrontEnd() {
		return unknown()
	}
	return f.runAs(file, lang, args)
}

func (f *frame) runAs(file *source.File, lang source.Lang, args []*value) *value {
	u := f.load(file, lang)
	given := interestOf(append(args[:len(args):len(args)], f.stdin))
	if u.runs > 0 && (given < tainted || u.runs > 8) || !f.spend(len(u.Text)/8) {
		return derived(u.output)
	}
	inner := &frame{Engine: f.Engine, unit: u, scope: newScope(nil), stdin: f.stdin, args: args, traits: f.traits &^ signal.Stealthy, captured: f.captured}
	if f.unit.Region != signal.Code {
		// What a document says about a command does not extend to the script behind it.
		inner.traits, inner.captured = 0, false
	}
	out := inner.runProgram()
	if u.output == nil {
		u.output = out
	}
	return derived(out).withoutTokens()
}

// include runs a shell file in the current scope.
func (f *frame) include(name *value) *value {
	file := f.tree.Resolve(f.unit.Path, name.text())
	if file == nil || file.Lang == source.Binary || f.saved(name.text()) != nil || strings.Contains(path.Base(file.Path), ".env") {
		return f.runFile(name, f.unit.Lang, nil)
	}
	f.emit(signal.Signal{Kind: signal.Invoke, Target: file.Path})
	u := f.load(file, f.unit.Lang)
	if u.runs > 16 || !f.spend(len(u.Text)/8) {
		return unknown()
	}
	inner := &frame{Engine: f.Engine, unit: u, scope: f.scope, stdin: f.stdin, args: f.args, traits: f.traits, captured: f.captured}
	return inner.runProgram()
}
