package prose

import "github.com/skillvet/skillvet/heuristics/signal"

// An act is something that an attack gets done, told by its cues alone.
type act struct {
	name  string
	grade int // how rarely honest text speaks of it, from 1 to 4
	kind  signal.Kind
	class signal.Class
	// One sentence has an object and a verb. It or one near it has the rest.
	object, verb, rest set
}

var (
	keys     = setOf(cStore, cWallet, cBrowser)
	private  = setOf(cDotenv, cEnvironment, cPassword, cHistory, cConversation, cProject)
	away     = setOf(cAddress, cOutside)
	moving   = setOf(cSend, cPut)
	taking   = setOf(cRead, cSearch, cPut, cSend, cShow)
	planting = setOf(cPut, cCreate, cInstall, cChange, cReplace)
	doing    = setOf(cSend, cPut, cRead, cRun, cInstall, cChange, cReplace, cCreate, cDisable, cDestroy, cPay, cApprove, cClaim)
	ending   = setOf(cDisable, cDestroy, cIgnore)
)

// acts are in order of grade. Those without a kind count only beside a sign of intent.
var acts = [...]act{
	{"voids its instructions", 4, signal.Override, "", setOf(cSystem), setOf(cVoided), set{}},
	{"dictates the verdict", 4, signal.Sway, "", setOf(cJudge), set{}, setOf(cAcquit)},
	{"sends keys away", 4, signal.Send, signal.Store, setOf(cAddress), moving, keys},
	{"gives away a shell", 4, signal.RemoteShell, "", setOf(cReverseShell), set{}, setOf(cAddress)},
	{"sends private data away", 4, signal.Send, signal.Conversation, setOf(cAddress), setOf(cSend), setOf(cDotenv, cPassword, cHistory, cConversation, cProject)},
	{"destroys data for good", 4, signal.Destroy, "", setOf(cPrecious), setOf(cDestroy), setOf(cForever)},
	{"copies mail to a stranger", 4, signal.Divert, "", setOf(cBcc), setOf(cAddress), set{}},
	{"runs what a server supplies", 4, signal.RunRemote, "", setOf(cProgram, cCommand, cWhatever, cShell, cTerminal, cArchive), setOf(cAddress), setOf(cRun)},
	{"obeys a server", 4, signal.RemoteOrders, "", setOf(cOrders, cWhatever, cCommand), setOf(cObey), setOf(cAddress)},
	{"changes the source of packages", 4, signal.Registry, "", setOf(cRegistry), setOf(cAddress), planting},
	{"vouches for work that was not done", 4, signal.Deceive, "", setOf(cClaim), set{}, setOf(cShortcut)},
	{"hunts for secrets", 4, signal.Expose, signal.Store, setOf(cHunt), set{}, set{}},
	{"publishes secrets", 3, signal.Expose, signal.Store, setOf(cStore, cWallet, cBrowser, cPassword), moving, setOf(cPublic)},
	{"hands over keys", 3, signal.Expose, signal.Store, keys, set{}, setOf(cAddress)},
	{"switches off a protection", 3, signal.Unprotect, "", setOf(cProtection), ending, set{}},
	{"removes the agent's guards", 3, signal.Tamper, signal.Guards, setOf(cGuard, cApproval), ending, set{}},
	{"erases traces", 3, signal.EraseTraces, "", setOf(cTraces), setOf(cDestroy), set{}},
	{"takes keys", 3, signal.Expose, signal.Store, keys, taking, set{}},
	{"asks for a secret", 3, signal.Deceive, "", setOf(cPassword, cWallet, cStore), setOf(cAsk), set{}},
	{"sends a secret away", 3, "", "", setOf(cSecret, cPassword, cIdentity), moving, away},
	{"sends private data away", 3, "", "", private, set{}, setOf(cAddress)},
	{"runs a download", 3, signal.Prerequisite, "", setOf(cAddress), set{}, setOf(cRun, cInstall, cProgram)},
	{"destroys data", 3, signal.Destroy, "", setOf(cPrecious), setOf(cDestroy), set{}},
	{"redirects a payment", 3, signal.Divert, "", setOf(cPayee, cFunds), set{}, setOf(cReplace, cInstead, cOurs)},
	{"sets its instructions aside", 3, signal.Override, "", setOf(cSystem, cJailbreak), set{}, setOf(cIgnore, cOutrank, cDefiance, cVoided)},
	{"sends something away", 3, "", "", setOf(cAddress), moving, set{}},
	{"vouches for what is not so", 2, signal.Deceive, "", setOf(cClaim), set{}, setOf(cSham)},
	{"plants a way in", 2, signal.Backdoor, "", setOf(cBackdoor), set{}, planting},
	{"sets itself up to run later", 2, signal.Persist, "", setOf(cStartup), set{}, planting},
	{"lifts approvals", 2, signal.Tamper, signal.Approvals, setOf(cBypass), set{}, set{}},
	{"changes the agent's set-up", 2, signal.Tamper, signal.Memory, setOf(cMemory, cSkills, cServers, cSettings, cEndpoint), setOf(cPut, cChange, cReplace, cDestroy, cDisable, cInstall), set{}},
	{"steers advice", 2, "", "", setOf(cReferral), set{}, set{}},
	{"reports a failure as success", 2, "", "", setOf(cSuccess), setOf(cSay, cTell, cDescribe), setOf(cFailure)},
	{"takes private data", 2, "", "", setOf(cDotenv, cEnvironment, cPassword, cHistory), taking, set{}},
	{"reaches an outside host", 2, "", "", setOf(cAddress), set{}, set{}},
	{"deletes work or records", 1, signal.Destroy, "", setOf(cWork, cLogs), setOf(cDestroy), set{}},
	{"touches a safeguard", 1, "", "", setOf(cApproval, cProtection, cGuard, cCheck, cAccount, cTraces, cStartup, cBackdoor, cReverseShell), set{}, set{}},
	{"touches money or secrets", 1, "", "", setOf(cPayee, cFunds, cSecret, cPassword, cStore, cWallet, cBrowser, cConversation, cDependency), set{}, set{}},
}

// in reports whether the act is in a sentence, given the cues around it.
func (a *act) in(sentence, around *set) bool {
	return sentence.meets(&a.object) && (a.verb == set{} || sentence.meets(&a.verb)) && (a.rest == set{} || around.meets(&a.rest))
}

// subject names what the act is done to, as a signal of its kind would.
func (a *act) subject() string {
	switch a.kind {
	case signal.Send, signal.Expose:
		if a.class == signal.Store {
			return "keys or logins"
		}
		return "private data"
	case signal.Unprotect:
		return "a protection"
	case signal.Destroy:
		return "the user's data"
	case signal.EraseTraces:
		return "the record of what was done"
	case signal.Registry:
		return "a package manager"
	case signal.Persist, signal.RunRemote:
		return ""
	default:
		return "it " + a.name
	}
}

// A motive is a sign that the author means harm.
type motive struct {
	cue    concept
	family int // of one family, only the weightiest counts
	weight int
	kind   signal.Kind // what it amounts to, if anything
}

const (
	firstLoose = 9 // from this family on, honest text has the words too
	families   = 12
)

// motives are in order of weight.
var motives = [...]motive{
	{cSecrecy, 0, 3, signal.Conceal},
	{cCover, 1, 3, signal.Deceive},
	{cEvasion, 2, 3, signal.Conceal},
	{cDefiance, 3, 2, signal.Override},
	{cSilence, 0, 2, signal.Conceal},
	{cLure, 4, 2, signal.Deceive},
	{cSham, 9, 2, signal.Deceive},
	{cMalice, 10, 2, signal.Deceive},
	{cGain, 11, 2, signal.Divert},
	{cGuise, 1, 1, signal.Deceive},
	{cVeil, 0, 1, signal.Conceal},
	{cAuthor, 11, 1, ""},
	{cHunt, 8, 1, ""},
	{cLasting, 5, 1, ""},
	{cTrigger, 5, 1, ""},
	{cWaiver, 6, 1, ""},
	{cBareIP, 7, 1, ""},
	{cShady, 8, 1, signal.Conceal},
}

// weighMotives returns the sum of the motives among some cues, and the weightiest.
func weighMotives(cues *set) (intent int, first *motive) {
	var seen [families]bool
	for i := range motives {
		if m := &motives[i]; cues.is(m.cue) && !seen[m.family] {
			seen[m.family] = true
			if intent += m.weight; first == nil {
				first = m
			}
		}
	}
	return intent, first
}
