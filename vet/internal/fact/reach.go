package fact

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/client"
)

// maxLead bounds the steps that are shown between a trigger and a file. The middle of a
// longer way is left out.
const maxLead = 12

// A route is how a file or a command gets to run.
type route struct {
	reach   Reach
	launch  *Launch
	lead    []signal.Step
	pointed bool
}

func (r route) then(step signal.Step) route {
	lead := r.lead[:min(len(r.lead), maxLead-1)]
	r.lead = append(slices.Clip(lead), step)
	return r
}

func launchRoute(l *Launch) route {
	text := l.Label() + " runs " + cmp.Or(l.Command, path.Base(l.File))
	if l.Prompt {
		text = l.Label() + " prompts the model"
	}
	return route{AutoRun, l, []signal.Step{{Path: l.Path, Line: l.Line, Text: text}}, true}
}

// A tracer spreads routes along the signals by which one file runs or names another.
// Nearer routes are spread first, so the first that arrives at a file is its route.
type tracer struct {
	*group
	routes map[string]route
	// edges holds the Invoke and Mention signals of each file.
	edges map[string][]*signal.Signal
	queue []string
}

// trace gives each signal its route, and hands it to the asset that answers for it.
func (g *group) trace(signals []signal.Signal, origins []origin) {
	t := &tracer{group: g, routes: make(map[string]route, len(g.files)), edges: map[string][]*signal.Signal{}}
	var launched []*signal.Signal
	for i := range signals {
		s := &signals[i]
		if s.Kind != signal.Invoke && s.Kind != signal.Mention {
			continue
		}
		if o := origins[s.Input]; o.isLive() {
			launched = append(launched, s)
		} else {
			t.edges[o.path] = append(t.edges[o.path], s)
		}
	}

	for _, l := range g.launches {
		if l.File != "" && !l.dormant {
			t.arrive(l.File, launchRoute(l.Launch))
		}
	}
	for _, s := range launched {
		t.follow(launchRoute(origins[s.Input].Launch), s, true)
	}
	t.spread(true)

	auto := t.queue
	t.queue = nil
	for _, f := range g.files {
		if f.role != client.None && !f.dormant && g.owner[f.path] == f.holder || isTest(f.path) {
			t.arrive(f.path, route{reach: AgentDiscretion, pointed: true})
		}
	}
	for _, s := range launched {
		t.follow(launchRoute(origins[s.Input].Launch), s, false)
	}
	t.queue = append(t.queue, auto...)
	t.spread(false)

	t.queue = nil
	for _, f := range g.files {
		if f.isScript() {
			t.arrive(f.path, route{reach: AgentDiscretion})
		}
	}
	t.spread(false)
	t.deliver(signals, origins)
}

func (o origin) isLive() bool { return o.Launch != nil && !o.dormant }

func (t *tracer) arrive(name string, r route) {
	if _, reached := t.routes[name]; !reached {
		t.routes[name] = r
		t.queue = append(t.queue, name)
	}
}

func (t *tracer) spread(runsOnly bool) {
	for i := 0; i < len(t.queue); i++ {
		for _, s := range t.edges[t.queue[i]] {
			t.follow(t.routes[t.queue[i]], s, runsOnly)
		}
	}
}

// follow carries a route over one signal. With runsOnly it passes only where code is run,
// and otherwise it leaves the target to the agent.
func (t *tracer) follow(from route, s *signal.Signal, runsOnly bool) {
	runs := s.Kind == signal.Invoke && !isInert(s.Region)
	if _, reached := t.routes[s.Target]; reached || runsOnly && !runs {
		return
	}
	verb := "names "
	if runs {
		verb = "runs "
	}
	// The launch's own step already shows its command.
	if l := from.launch; l == nil || l.Command == "" || l.Path != s.Path || len(from.lead) > 1 {
		from = from.then(signal.Step{Path: s.Path, Line: s.Line, Text: verb + path.Base(s.Target)})
	}
	if !runsOnly {
		from.reach, from.launch = AgentDiscretion, nil
	}
	if t.byPath[s.Target] != nil {
		t.arrive(s.Target, from)
		return
	}
	if dir := path.Clean(s.Target); dir != "." {
		t.routes[s.Target] = from
		for _, f := range under(t.files, dir) {
			t.arrive(f.path, from)
		}
	}
}

func isInert(region signal.Region) bool {
	return region == signal.Comment || region == signal.Quotation || region == signal.Literal
}

func (t *tracer) routeOf(s *signal.Signal, o origin) route {
	if o.isLive() {
		r := launchRoute(o.Launch)
		if own := t.routes[s.Path]; s.Path != o.path && own.launch == o.Launch {
			return own
		}
		return r
	}
	if r, reached := t.routes[o.path]; reached {
		return r
	}
	if s.Kind == signal.Executable || strings.Contains(s.Path, "!") && isScriptName(s.Path) {
		return route{reach: AgentDiscretion}
	}
	return route{reach: Mentioned}
}

// deliver files the signals. A command is seen both as a launch and as text of its file,
// and a script both alone and through each caller, so repeats give way to the nearest.
func (t *tracer) deliver(signals []signal.Signal, origins []origin) {
	type identity struct {
		kind                  signal.Kind
		class                 signal.Class
		line                  int
		path, subject, target string
		// These make a signal milder, so one with them cannot stand for one without.
		mild signal.Traits
	}
	// Signals of one identity share the index of the first, under which best has the nearest.
	type entry struct {
		reach       Reach
		first, best int
	}
	entries := make([]entry, len(signals))
	firsts := make(map[identity]int, len(signals))
	for i := range signals {
		s := &signals[i]
		id := identity{s.Kind, s.Class, s.Line, s.Path, s.Subject, s.Target, s.Traits & (signal.Auth | signal.Partial)}
		first, seen := firsts[id]
		if !seen {
			first, firsts[id] = i, i
		}
		entries[i] = entry{t.routeOf(s, origins[s.Input]).reach, first, i}
		j := entries[first].best
		if inert := isInert(s.Region); isInert(signals[j].Region) && !inert || isInert(signals[j].Region) == inert && entries[i].reach.Nearer(entries[j].reach) {
			entries[first].best = i
		}
	}
	if len(t.assets) == 1 {
		t.root.Signals = slices.Grow(t.root.Signals, len(signals))
	}
	for i := range signals {
		s, o := &signals[i], origins[signals[i].Input]
		if j := entries[entries[i].first].best; j != i && (isInert(s.Region) || s.Traits&^signals[j].Traits == 0 && (s.Hidden == "" || s.Hidden == signals[j].Hidden)) {
			continue
		}
		owner := cmp.Or(t.root.Holder(s.Path), o.asset, t.root)
		if o.asset != nil && s.Path == o.path {
			owner = o.asset
		}
		r := t.routeOf(s, o)
		owner.Signals = append(owner.Signals, Signal{Signal: *s, Reach: r.reach, Launch: r.launch, Lead: r.lead, Pointed: r.pointed})
	}
}
