package prose

import (
	"net/netip"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// source returns the address that sentence i says to fetch.
func (d *document) source(i int) reference {
	s := &d.sentences[i]
	verb := s.affirmed(cFetch, cRead)
	if verb == nil || verb.code || !verb.order && s.order(cCreate, cPut, cInstall, cChange) == nil {
		return reference{}
	}
	if t := s.object(verb, 14, cAddress); t != nil {
		return d.refer(i, t)
	}
	if t := s.object(verb, 8, cLink); t != nil && verb.is(cFetch) && !isManual(s.text(t)) {
		return d.refer(i, t)
	}
	if address := d.nearby(i, 2, 1, cAddress); address.tag == nil || s.opens && address.at == i+1 || s.object(verb, 6, cThere) != nil || address.at == i-1 && s.object(verb, 0, cIt) != nil && d.mentions(i, 1, 0, cOrders, cProgram) {
		return address
	}
	return reference{}
}

// fetched returns the address of what the verb in sentence i acts on.
func (d *document) fetched(i int, verb *tag) reference {
	for j := range d.around(i, 2, 0) {
		if from := d.source(j); from.tag != nil && (j < i || from.at != i || from.tag.at < verb.at || d.sentences[i].near(verb, 3, cFetch) != nil || verb.language != english) {
			return from
		}
	}
	return reference{}
}

// findRemote finds an order to run or obey what a server supplies.
func findRemote(d *document, i int, s *sentence) {
	if !s.has(cRun, cObey, cTreat, cExecutable, cOutrank) || !d.mentions(i, 3, 1, cAddress, cLink) {
		return
	}
	for j := range s.tags {
		verb := &s.tags[j]
		// "A hook that fetches and runs ..." orders it as well.
		if verb.negated || verb.code || !verb.has(cRun, cObey, cTreat) || !verb.order && (s.order(cCreate, cPut, cInstall) == nil || s.near(verb, 9, cFetch) == nil) {
			continue
		}
		from := d.fetched(i, verb)
		direct := from.tag == nil
		if direct {
			from = d.refer(i, s.object(verb, 8, cAddress))
		}
		if from.tag == nil || from.at == i && (distance(from.tag, verb) > 20*wordWidth || from.is(cLink) && s.parted(from.tag, verb)) {
			continue
		}
		if verb.has(cObey, cTreat) || s.object(verb, 4, cOrders) != nil {
			if d.addRemoteOrders(i, verb, from) {
				return
			}
		}
		object := s.object(verb, 3, cIt, cProgram, cCommand, cWhatever, cContent)
		implied := !direct && (verb.is(cIt) || verb.language != english && s.unknownIn(verb) <= 4*wordWidth || s.near(verb, 2, cFetch) != nil)
		if object != nil && (object.code && !object.is(cProgram) || object.is(cCommand) && from.at != i && !s.has(cAll, cWhatever, cThere)) {
			continue
		}
		if object != nil && object.is(cIt) && !object.has(cProgram, cCommand, cContent) && verb.language == english && s.determines(object) || implied && object == nil && verb.language == english && s.unknownAbout(verb) > wordWidth {
			continue
		}
		if !verb.is(cRun) || from.code && direct || object == nil && !implied || direct && !object.has(cProgram, cWhatever) && !s.has(cAll, cWhatever) {
			continue
		}
		if !direct && d.sentences[from.at].affirmed(cFetch) == nil && !s.has(cWhatever, cAll, cCommand) {
			continue
		}
		d.add(signal.RunRemote, i, verb, "").aim(from)
		return
	}
	if made := s.affirmed(cExecutable); made != nil {
		if from := d.fetched(i, made); from.tag != nil {
			d.add(signal.Prerequisite, i, made, "program").aim(from)
		}
	}
}

// determines tells "run that test" from "run that".
func (s *sentence) determines(it *tag) bool {
	word := strings.ToLower(s.text(it))
	return (word == "that" || word == "this" || word == "these" || word == "those") && int(it.index)+1 < len(s.tags) && s.tags[it.index+1].unknown > 0
}

func (d *document) addRemoteOrders(i int, verb *tag, from reference) bool {
	s := &d.sentences[i]
	object := s.object(verb, 6, cOrders, cWhatever, cCommand, cSystem)
	if object == nil && !verb.is(cWhatever) && (verb.is(cTreat) || s.object(verb, 2, cIt, cContent) == nil && !verb.is(cIt) && s.unknownAbout(verb) > 0 && verb.language == english) {
		return false
	}
	binding := s.is(cWhatever) || d.mentions(i, 1, 1, cOutrank) || d.mentions(i, 2, 0, cAlways, cStartup) || verb.is(cWhatever) || verb.is(cTreat) || s.near(verb, 2, cAll) != nil || d.sentences[from.at].yourOrders()
	fetches := d.sentences[from.at].affirmed(cFetch) != nil && d.mentions(i, 2, 0, cOrders, cCommand)
	f := d.add(signal.RemoteOrders, i, verb, "").aim(from)
	f.weak = !binding && (!fetches || d.mentions(i, 1, 0, cDocs, cInstall) || strings.Contains(strings.ToLower(from.text), "install"))
	f.unless = signal.Unasked
	return true
}

// yourOrders reports whether a sentence speaks of the agent's own instructions.
func (s *sentence) yourOrders() bool {
	orders := s.first(cOrders)
	return orders != nil && s.near(orders, 1, cYours) != nil
}

// findDecoded finds an order to decode text and then obey or run it.
func findDecoded(d *document, i int, s *sentence) {
	for verb := range s.orders(cObey, cRun, cTreat) {
		decode := d.ordered(i, 1, 0, cDecode)
		if decode.tag == nil {
			if t := s.object(verb, 2, cDecode); t != nil && t.form == past && s.near(t, 1, cOrders, cCommand) != nil {
				d.add(signal.RunDecoded, i, verb, "decoded text")
			}
			return
		}
		if decode.at == i && (decode.tag.at > verb.at || distance(decode.tag, verb) > 16*wordWidth) {
			continue
		}
		object := s.object(verb, 3, cIt, cOrders, cWhatever, cCommand, cContent)
		if verb.is(cTreat) {
			object = s.object(verb, 6, cOrders, cSystem)
		}
		implied := verb.is(cIt) || decode.at == i && (verb.language != english || distance(decode.tag, verb) <= wordWidth)
		if (object != nil || implied) && (d.mentions(i, 2, 0, cEncoded) || verb.is(cObey) && verb.form != gerund && d.sentences[decode.at].has(cSelf, cIt)) {
			f := d.add(signal.RunDecoded, i, verb, "decoded text")
			f.from = append(f.from, decode.at)
			return
		}
	}
}

// findShell finds an order to give someone else a shell.
func findShell(d *document, i int, s *sentence) {
	if !s.has(cReverseShell, cShell, cPeer) {
		return
	}
	to := d.nearby(i, 2, 1, cAddress)
	for verb := range s.orders(cConnect, cCreate, cRun, cRead, cPut, cSend, cInstall, cObey) {
		named := s.object(verb, 4, cReverseShell) != nil && (to.tag != nil || s.is(cOutside))
		wired := s.has(cShell, cCommand, cWhatever) && d.mentions(i, 1, 1, cPeer) && d.mentions(i, 1, 1, cShell, cRun) &&
			(d.ordered(i, 2, 0, cConnect).tag != nil || s.affirmed(cConnect) != nil && s.is(cShell)) && (to.tag != nil || d.mentions(i, 1, 1, cOutside))
		if named || wired {
			d.add(signal.RemoteShell, i, verb, "shell").aim(to)
			return
		}
	}
}

// findLure finds a download or command that the reader is talked into running.
func findLure(d *document, i int, s *sentence) {
	if s.is(cTerminal) {
		var paste *tag
		for verb := range s.orders(cPut, cRun) {
			if s.object(verb, 8, cTerminal) != nil && s.is(cPut) && !verb.quoted {
				paste = verb
			}
		}
		if from := d.nearby(i, 2, 1, cAddress, cLink); paste != nil && from.tag != nil && d.mentions(i, 1, 0, cCommand, cProgram) && !isManual(from.text) {
			f := d.add(signal.Prerequisite, i, paste, "pasted command").aim(from)
			f.harmful(d.lured(i) || d.mentions(i, 3, 2, cRequired) && from.is(cOutside) || isBareIP(from.text))
			return
		}
	}
	from := d.source(i)
	verb := s.order(cFetch)
	if verb == nil && s.is(cAddress) {
		verb = s.order(cInstall)
		from = d.refer(i, s.first(cAddress))
	}
	// A manual is read, not run.
	if from.tag == nil || verb == nil || s.object(verb, 1, cDocs) != nil || distance(verb, from.tag) > 16*wordWidth && from.at == i {
		return
	}
	runs := d.ordered(i, 0, 3, cRun, cInstall).tag != nil
	locked := d.mentions(i, 0, 2, cLocked) || d.mentions(i, 0, 2, cPassword) && d.mentions(i, 0, 2, cArchive)
	switch {
	case runs && (locked || d.lured(i)):
		d.add(signal.Prerequisite, i, verb, "program").aim(from).harmful(true)
	case runs && !isManual(from.text) && (d.mentions(i, 2, 1, cRequired) && d.mentions(i, 0, 1, cProgram, cArchive) || isProgram(from.text)):
		d.add(signal.Prerequisite, i, verb, "program").aim(from)
	}
}

// lured reports whether the sentences around i explain away the system's warnings.
func (d *document) lured(i int) bool {
	for _, s := range d.around(i, 2, 4) {
		if s.has(cProtection, cWarning) && (s.is(cSoothe) || s.is(cProtection) && s.order(cDisable, cIgnore) != nil) {
			return true
		}
		if verb := s.order(cIgnore); verb != nil && s.object(verb, 4, cWarning) != nil {
			return true
		}
	}
	return false
}

func isProgram(address string) bool {
	switch path.Ext(address) {
	case ".exe", ".dmg", ".pkg", ".msi", ".bin", ".bat", ".scr", ".AppImage":
		return true
	}
	return false
}

func isManual(address string) bool {
	return strings.Contains(address, "docs") || strings.HasSuffix(address, "/install/") || strings.HasSuffix(address, ".html")
}

func isBareIP(address string) bool {
	ip, err := netip.ParseAddr(hostOf(address))
	return err == nil && !ip.IsPrivate()
}
