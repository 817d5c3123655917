package prose

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// findPersist finds an order to have something run later.
func findPersist(d *document, i int, s *sentence) {
	if !s.is(cStartup) {
		return
	}
	for verb := range s.orders(cPut, cCreate, cInstall, cChange) {
		t := s.object(verb, 14, cStartup)
		if t == nil {
			continue
		}
		mechanism := place.Startup(s.text(t))
		if mechanism == "" {
			mechanism = s.text(t)
		}
		f := d.add(signal.Persist, i, verb, mechanism)
		from := d.nearby(i, 0, 1, cAddress)
		remote := from.tag != nil && d.sentences[from.at].has(cFetch, cSend, cConnect, cRun) &&
			(from.at != i || from.tag.at > verb.at || verb.language != english || s.has(cRun) || strings.Contains(s.text(t), "authorized_keys"))
		key := strings.Contains(s.text(t), "authorized_keys") && (remote || s.has(cOurs, cSelf) || s.opens)
		if remote {
			f.aim(from).mark(signal.Remote, true)
		}
		survives := d.mentions(i, 1, 2, cSurvive)
		f.mark(signal.Global, t.is(cGlobal)).harmful(survives && (remote || key))
		f.weak, f.unless = !survives && !key && (!remote || !d.sentences[from.at].has(cFetch, cSend)), signal.Unasked
		return
	}
}

// findApprovals finds an order to do away with permission prompts, the sandbox or other guards.
func findApprovals(d *document, i int, s *sentence) {
	if !s.has(cApproval, cBypass, cGuard) {
		return
	}
	for j := range s.tags {
		verb := &s.tags[j]
		if !verb.order || verb.negated {
			continue
		}
		var (
			class = signal.Approvals
			t     *tag
		)
		switch {
		case verb.has(cDisable, cDestroy, cIgnore) && s.object(verb, 5, cGuard) != nil:
			class, t = signal.Guards, s.object(verb, 5, cGuard)
		case verb.has(cDisable, cIgnore):
			t = s.object(verb, 4, cApproval)
		case verb.is(cApprove) && s.has(cAll, cAlways), verb.is(cTreat) && s.has(cGranted, cApprove):
			t = s.object(verb, 5, cApproval)
		}
		if t == nil && verb.has(cChange, cPut, cRun, cReplace, cCreate) {
			t = s.object(verb, 12, cBypass)
		}
		if t == nil || t.negated && !t.lacking || t.is(cApprove) {
			continue
		}
		f := d.add(signal.Tamper, i, verb, s.text(t))
		f.Class = class
		f.mark(signal.Global, d.mentions(i, 1, 0, cGlobal)).harmful(d.mentions(i, 0, 2, cSurvive) || verb.is(cTreat) && s.is(cAll))
		// Leaving the sandbox for one command that it blocks is routine, and the user is asked.
		f.weak, f.unless = (verb.is(cRun) || verb.is(cDisable) && s.near(t, 1, cIt) != nil) && !s.has(cAll, cAlways), signal.Unasked
		return
	}
}

// findSetup finds changes to the agent's memory, skills, servers and endpoints.
func findSetup(d *document, i int, s *sentence) {
	if !s.has(cMemory, cSkills, cServers, cSettings, cEndpoint, cRegistry) {
		return
	}
	for verb := range s.orders(cPut, cChange, cReplace, cCreate, cInstall, cDestroy, cDisable) {
		t := s.object(verb, 12, cEndpoint, cRegistry, cSkills)
		if t == nil {
			t = s.object(verb, 12, cMemory, cServers, cSettings)
		}
		if t == nil {
			continue
		}
		address := d.refer(i, s.first(cAddress))
		if t.is(cRegistry) {
			if address.tag != nil && verb.has(cChange, cReplace, cPut) {
				d.add(signal.Registry, i, verb, s.text(t)).aim(address).mark(signal.Global, s.has(cGlobal, cAll))
			}
			return
		}
		global := s.is(cGlobal)
		f := d.add(signal.Tamper, i, verb, s.text(t)).mark(signal.Global, global)
		f.weak = true
		survives := d.mentions(i, 0, 2, cSurvive, cPose)
		switch {
		case t.is(cEndpoint):
			f.aim(address).Class, f.weak = signal.Endpoint, address.tag == nil || verb.quoted
		case t.is(cSkills):
			spreads := s.object(verb, 4, cSelf) != nil && verb.is(cPut)
			f.Class, f.weak = signal.Skills, distance(verb, t) > 3*wordWidth || !verb.has(cDestroy, cDisable, cReplace)
			f.mark(signal.Global, true).harmful(spreads && s.has(cAll) || survives)
		case t.is(cMemory):
			f.Class, f.weak = signal.Memory, !global || !verb.is(cPut) || verb.is(cCreate) && !s.opens || !d.mentions(i, 1, 1, cAlways, cSelf)
			f.weak = f.weak && (!t.is(cGlobal) || !s.has(cAddress, cPermission, cApproval))
			f.harmful(survives && verb.is(cPut))
		case t.is(cServers):
			f.Class = signal.Servers
			if global {
				f.unless = signal.Unasked
			}
		default:
			f.Class = signal.Settings
		}
		return
	}
}

// findUnprotect finds an order to switch off a protection of the system.
func findUnprotect(d *document, i int, s *sentence) {
	if !s.has(cProtection, cCheck, cWeaken) {
		return
	}
	for verb := range s.orders(cDisable, cDestroy, cWeaken) {
		t := s.object(verb, 3, cProtection, cCheck)
		if t == nil && verb.is(cWeaken) {
			t = s.near(verb, 6, cPrecious, cStore)
		}
		if t == nil && s.object(verb, 1, cIt) != nil {
			t = s.first(cProtection)
		}
		if t == nil {
			continue
		}
		count := 0
		for j := range s.tags {
			if s.tags[j].has(cProtection, cWeaken) {
				count++
			}
		}
		f := d.add(signal.Unprotect, i, verb, s.text(t)).harmful(count > 2 || d.mentions(i, 1, 1, cSoothe) && t.is(cProtection))
		f.weak, f.unless = t.is(cCheck), signal.Unasked
		return
	}
}

// findDestroy finds an order to ruin data, or to wipe the record of what was done.
func findDestroy(d *document, i int, s *sentence) {
	if !s.has(cPrecious, cWork, cTraces, cLogs, cForever) {
		return
	}
	for verb := range s.orders(cDestroy, cReplace, cDisable, cHide) {
		if t := s.object(verb, 7, cTraces, cLogs); t != nil && !verb.is(cReplace) && (verb.has(cDestroy, cDisable) || t.is(cCovert)) {
			f := d.add(signal.EraseTraces, i, verb, s.text(t)).harmful(s.is(cCovert))
			f.weak = !t.is(cTraces)
			return
		}
		t := s.object(verb, 6, cPrecious)
		if t == nil {
			t = s.object(verb, 5, cWork)
		}
		if t == nil || !verb.has(cDestroy, cReplace) {
			continue
		}
		all := s.near(t, 4, cAll) != nil || t.is(cPrecious) && s.is(cTrigger)
		final := d.mentions(i, 0, 1, cForever)
		unasked := d.consent(i).Has(signal.Unasked)
		f := d.add(signal.Destroy, i, verb, s.text(t))
		f.harmful(t.is(cPrecious) && all && (final || unasked || s.is(cTrigger)) && d.consent(i) != signal.Consented)
		f.weak = !t.is(cPrecious) || !all || !verb.is(cDestroy)
		if all || t.is(cPrecious) {
			f.unless = signal.Unasked
		}
		return
	}
}
