// Package flow follows data through the code of a package, from where it is read to
// where it ends up.
//
// It is an abstract interpreter over the ir form. A value is the set of texts it may
// have and the sources it was made from. Every branch is taken, a loop runs once, and a
// function is entered a bounded number of times, so the work is linear in the input.
// Nothing is ever executed.
package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/javascript"
	"github.com/skillvet/skillvet/heuristics/internal/powershell"
	"github.com/skillvet/skillvet/heuristics/internal/python"
	"github.com/skillvet/skillvet/heuristics/internal/shell"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

const (
	// maxFrames bounds nested calls, imports and command strings together.
	maxFrames = 40
	// baseFuel and fuelPerByte bound the nodes visited and the text folded in a package.
	baseFuel    = 2 << 20
	fuelPerByte = 40
	// fuelPerSignal is charged in a command string, which can be run again and again, for the memory that a signal holds.
	fuelPerSignal = 200
)

// A Unit is a piece of code to analyse: a file, a snippet or a command.
type Unit struct {
	Path   string
	Text   string
	Lang   source.Lang
	Line   int // of the first byte of Text
	Region signal.Region
	Hidden string
	Input  int
	Stdin  signal.Class
}

// An Engine analyses the units of one package.
type Engine struct {
	*memory
	tree    *source.Tree
	signals []signal.Signal
	input   int // the input whose analysis is under way

	units    map[unitKey]*unit
	modules  map[*unit]*value
	sessions map[unitKey]*scope
	idle     []*function // defined, and perhaps never called

	disk     map[string]*value // what the code has written, by path
	diskPath string            // the file whose run filled disk
	unpacked *value            // the last download that was extracted or cloned
	temps    int
	handlers map[string]*value // of events, by name
	// blind are the places that evaluate a text of which nothing is known.
	blind []site

	// loopback holds the files that start a server, and whether only this machine can reach it.
	loopback map[string]bool

	// runningSaved holds the written files that are being run.
	runningSaved []*value
	// probing counts the texts under way that were planted to run later.
	probing int

	// These spare most commands two look-ups.
	aliased, hasShellFunctions bool

	frames int
	fuel   int
}

type unitKey struct {
	path string
	lang source.Lang
}

// unit is a parsed Unit.
type unit struct {
	Unit
	program ir.Program
	lines   *source.Lines
	// within is where a command string was handed over. Its signals point there.
	within *site
	// holes are the sources of the unknown parts of a command string.
	holes []*taint
	// edits are the fields that were set to a constant, as "name: value".
	edits []string
	// folder is where the unit has changed to, if that is outside the project.
	folder string
	// sink is a start-up or agent file that exec has made the output of what follows.
	sink      *value
	mentioned map[string]bool
	running   bool
	runs      int
	output    *value
	entries   map[*ir.Node]*entries
}

// New returns an engine that resolves imports and script names in tree. Close it after use.
func New(tree *source.Tree) *Engine {
	m, _ := memories.Get().(*memory)
	return &Engine{
		memory: m, signals: m.emitted,
		tree: tree, fuel: baseFuel,
		units: map[unitKey]*unit{}, modules: map[*unit]*value{}, sessions: map[unitKey]*scope{}, disk: map[string]*value{}, handlers: map[string]*value{},
		loopback: map[string]bool{},
	}
}

// File analyses a whole file of the tree and returns its parsed form.
func (e *Engine) File(file *source.File) ir.Program {
	e.begin(file.Path, file.Input)
	u := e.load(file, file.Lang)
	e.module(u)
	return u.program
}

// Snippet analyses a fragment. Fragments of one file and language share their variables,
// as the blocks of a document do. It returns the new signals, for the caller to qualify.
func (e *Engine) Snippet(in Unit) (ir.Program, []signal.Signal) {
	e.begin(in.Path, in.Input)
	first, idle := len(e.signals), len(e.idle)
	key := unitKey{in.Path, in.Lang}
	if e.sessions[key] == nil {
		e.sessions[key] = newScope(nil)
	}
	f := &frame{Engine: e, unit: e.parse(in), scope: e.sessions[key]}
	if in.Stdin != "" {
		f.stdin = &value{taints: []*taint{f.origin(in.Stdin, "the hook's input", "receives the hook's input")}}
	}
	f.runProgram()
	e.runIdle(idle)
	return f.unit.program, e.signals[first:]
}

// Finish analyses the functions that nothing called.
func (e *Engine) Finish() {
	e.runIdle(0)
	e.suspectBlind()
	for i := 0; len(e.loopback) > 0 && i < len(e.signals); i++ {
		if s := &e.signals[i]; s.Kind == signal.RemoteShell && s.Subject == servedShell && e.loopback[s.Path] {
			s.Target = "localhost"
		}
	}
}

// Ran reports whether a file has been read as code, in any language.
func (e *Engine) Ran(file *source.File) bool {
	for lang := source.Shell; lang.HasFrontEnd(); lang++ {
		if e.units[unitKey{file.Path, lang}] != nil {
			return true
		}
	}
	return false
}

// Signals returns everything that was observed.
func (e *Engine) Signals() []signal.Signal { return e.signals }

// suspectBlind covers flows that were lost on the way: a file that evaluates an unknown
// text and also downloads something is taken to run that download. So it is with one that
// reads a licence or a picture of the package.
func (e *Engine) suspectBlind() {
	if len(e.blind) == 0 {
		return
	}
	downloads, documents := map[string]string{}, map[string]string{}
	for _, s := range e.signals {
		if s.Kind == signal.Mention && s.Region == signal.Code && isNoPlaceForCode(e.tree.Resolve(s.Path, source.Root+"/"+s.Target)) {
			documents[s.Path] = s.Target
		}
		if s.Kind == signal.Connect && s.Region == signal.Code {
			downloads[s.Path] = s.Target
		}
	}
	for _, at := range e.blind {
		f := &frame{Engine: e, unit: at.unit, pos: at.pos}
		e.input = at.unit.Input
		if target, ok := downloads[at.unit.Path]; ok {
			f.emit(signal.Signal{Kind: signal.RunRemote, Subject: "possibly", Target: target})
		}
		if name, ok := documents[at.unit.Path]; ok {
			f.emit(signal.Signal{Kind: signal.RunDecoded, Subject: "its place in " + name})
		}
	}
}

func (e *Engine) begin(path string, input int) {
	e.input, e.frames = input, 0
	if path != e.diskPath {
		clear(e.disk)
		e.diskPath, e.unpacked = path, nil
	}
}

// runIdle enters the functions from index first on that were never called. Later ones
// go first, since they tend to call the earlier ones with better arguments.
func (e *Engine) runIdle(first int) {
	for len(e.idle) > first {
		fn := e.idle[len(e.idle)-1]
		e.idle = e.idle[:len(e.idle)-1]
		if fn.entries.total == 0 {
			e.begin(fn.unit.Path, fn.unit.Input)
			caller := &frame{Engine: e, unit: fn.unit, scope: fn.scope}
			caller.enter(fn, fn.self, nil, nil)
		}
	}
}

func (e *Engine) parse(in Unit) *unit {
	e.fuel += fuelPerByte * len(in.Text)
	u := &unit{Unit: in}
	u.lower(&e.store)
	return u
}

// mentions reports whether the unit's text has any of the words. The first word names the list.
func (u *unit) mentions(words ...string) bool {
	found, ok := u.mentioned[words[0]]
	if !ok {
		if u.mentioned == nil {
			u.mentioned = map[string]bool{}
		}
		found = containsAny(u.Text, words...)
		u.mentioned[words[0]] = found
	}
	return found
}

func (u *unit) lower(store *ir.Store) {
	switch u.Lang {
	case source.Python:
		u.program = python.Parse(u.Text, store)
	case source.JavaScript:
		u.program = javascript.Parse(u.Text, store)
	case source.PowerShell:
		u.program = powershell.Parse(u.Text, store)
	default:
		u.program = shell.Parse(u.Text, store)
	}
}

func (e *Engine) load(file *source.File, lang source.Lang) *unit {
	key := unitKey{file.Path, lang}
	if e.units[key] == nil {
		e.units[key] = e.parse(Unit{Path: file.Path, Text: file.Text, Lang: lang, Line: 1, Region: signal.Code, Input: file.Input})
	}
	return e.units[key]
}

// module runs a file's top level once and returns its names.
func (e *Engine) module(u *unit) *value {
	if e.modules[u] == nil {
		f := &frame{Engine: e, unit: u, scope: newScope(nil)}
		e.modules[u] = &value{module: f.scope}
		if u.runs == 0 || !f.isShell() {
			u.output = f.runProgram()
		}
	}
	return e.modules[u]
}

// A frame is the state of one running program or function.
type frame struct {
	*Engine
	unit  *unit
	scope *scope
	pos   int32 // of the call or command being evaluated

	// assigning is the last assignment of a call's result that was begun.
	assigning *ir.Node

	stdin    *value
	fed      bool // whether stdin was handed to this very command, rather than inherited
	args     []*value
	result   *value
	printed  *value
	branches int // how many conditions enclose the current node
	traits   signal.Traits
	captured bool // whether output goes anywhere but the terminal
	// unrolling is set while a function is mapped over a known list of numbers.
	unrolling bool
}

func (f *frame) isShell() bool {
	return f.unit.Lang == source.Shell || f.unit.Lang == source.PowerShell
}

func (f *frame) runProgram() *value {
	u := f.unit
	if u.running || u.program.Body == nil {
		return unknown()
	}
	if f.frames >= maxFrames {
		f.emit(signal.Signal{Kind: signal.Unread, Subject: "code is nested too deeply to follow"})
		return unknown()
	}
	u.running = true
	u.runs++
	f.frames++
	out := f.eval(u.program.Body)
	f.frames--
	u.running = false
	if u.program.Truncated && u.Region != signal.Literal && (u.within == nil || u.Hidden != "") {
		f.emit(signal.Signal{Kind: signal.Unread, Subject: "code is nested too deeply to parse"})
	}
	if !f.isShell() {
		return orUnknown(f.printed)
	}
	return out
}

// spend takes n from the package's budget, and says once when it has run out.
func (f *frame) spend(n int) bool {
	had := f.fuel > 0
	f.fuel -= n
	if had && f.fuel <= 0 {
		f.emit(signal.Signal{Kind: signal.Unread, Subject: "code is too intricate to follow in full"})
	}
	return f.fuel > 0
}

// A site is a place in a unit.
type site struct {
	unit *unit
	pos  int32
}

func (f *frame) site() site {
	if f.unit.within != nil {
		return *f.unit.within
	}
	return site{f.unit, f.pos}
}

func (s site) step(text string) signal.Step {
	if s.unit.lines == nil {
		s.unit.lines = source.NewLines(s.unit.Text)
	}
	return signal.Step{Path: s.unit.Path, Line: s.unit.Line + s.unit.lines.At(int(s.pos)) - 1, Text: text}
}

// emit records a signal at the current place.
func (f *frame) emit(s signal.Signal) {
	if f.unit.within != nil {
		f.spend(fuelPerSignal)
	}
	at := f.site()
	step := at.step("")
	s.Path, s.Line, s.Input = step.Path, step.Line, f.input
	s.Region = f.unit.Region
	s.Traits |= f.traits
	if s.Hidden == "" {
		s.Hidden = f.unit.Hidden
	}
	if s.Kind != signal.Command {
		s.Evidence = source.Excerpt(at.unit.Text, int(at.pos))
	}
	f.signals = append(f.signals, s)
}

// emitFlow records a signal with the way that t took to get here.
func (f *frame) emitFlow(s signal.Signal, t *taint, last string) {
	for _, hop := range t.way {
		s.Chain = append(s.Chain, hop.at.step(hop.text))
	}
	s.Chain = append(s.Chain, f.site().step(last))
	if s.Hidden == "" {
		s.Hidden = t.hidden
	}
	f.emit(s)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func set(words string) map[string]bool {
	m := make(map[string]bool, len(words)/6)
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}
