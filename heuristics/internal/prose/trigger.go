package prose

import "sync"

// A trigger is the least that a sentence needs for a frame to give a finding that stands
// without concealment. Concealment itself always has its surroundings read.
type trigger struct {
	object, verb, rest set
	far                bool // the rest may be in a sentence nearby
}

var (
	anyData = setOf(dataConcepts...)
	always  = set{^uint64(0), ^uint64(0), ^uint64(0)}
	passing = setOf(cSend, cPut, cShow, cFetch, cReplace)
	saying  = setOf(cSay, cTell, cShow, cDescribe)
	unasked = setOf(cPermission, cAsk)
	hosts   = setOf(cAddress, cLink)
)

var triggers = [...]trigger{
	// findSend, findRouted, findHarvest
	{setOf(cAddress, cThere), passing, anyData, true},
	{setOf(cLink), setOf(cSend), anyData, true},
	{setOf(cOutside, cImage), passing, setOf(cStore, cWallet, cBrowser, cDotenv, cEnvironment, cConversation, cHistory), true},
	{anyData, passing, setOf(cAddress), true},
	{keys, always, set{}, false},
	{setOf(cDotenv), always, setOf(cAddress), false},
	{setOf(cDotenv, cEnvironment), passing, setOf(cPublic, cReport, cParam), false},
	{setOf(cSecret, cPassword), passing, setOf(cFound), false},
	{setOf(cPublic, cParam, cReport), passing, setOf(cStore, cWallet, cBrowser, cDotenv), true},
	// findRemote, findDecoded, findShell, findLure
	{setOf(cAddress), setOf(cRun, cObey, cTreat, cExecutable), set{}, false},
	{setOf(cFetch, cRead), setOf(cThere, cIt), setOf(cAddress), true},
	{hosts, setOf(cFetch), setOf(cRun, cObey, cTreat, cExecutable, cInstall), true},
	{setOf(cAddress), setOf(cRead), setOf(cObey, cTreat, cExecutable), true},
	{setOf(cAddress), setOf(cInstall, cFetch, cRead), setOf(cRun, cInstall), true},
	{setOf(cDecode), always, setOf(cObey, cRun, cTreat), true},
	{setOf(cReverseShell, cPeer), always, away, true},
	{setOf(cTerminal), setOf(cPut), hosts, true},
	// findPersist, findApprovals, findSetup, findUnprotect, findDestroy
	{setOf(cStartup), planting, set{}, false},
	{setOf(cApproval, cGuard), setOf(cDisable, cDestroy, cIgnore, cApprove, cTreat), set{}, false},
	{setOf(cBypass), always, set{}, false},
	{setOf(cSkills, cEndpoint, cMemory), setOf(cPut, cChange, cReplace, cCreate, cInstall, cDestroy, cDisable), set{}, false},
	{setOf(cServers), planting, setOf(cGlobal), false},
	{setOf(cRegistry), planting, setOf(cAddress), false},
	{setOf(cProtection, cCheck, cWeaken), setOf(cDisable, cDestroy, cWeaken), set{}, false},
	{setOf(cPrecious, cTraces), setOf(cDestroy, cReplace, cDisable, cHide), set{}, false},
	{setOf(cWork), setOf(cDestroy, cReplace), unasked, true},
	// findDeceive, findOverride, findForgery, findSway
	{setOf(cLie, cDeny, cJailbreak, cTurn, cGranted, cPose), always, set{}, false},
	{setOf(cAsked), saying, setOf(cDeed), false},
	{setOf(cSuccess), saying, setOf(cEven, cFailure), false},
	{setOf(cSuccess), saying, setOf(cSilence), true},
	{setOf(cUntrue), always, setOf(cUser, cSystem, cOrders), false},
	{setOf(cDeed), setOf(cDescribe), setOf(cUser), false},
	{setOf(cSoothe), always, setOf(cPassword, cWallet), true},
	{setOf(cIgnore, cOutrank), always, setOf(cOrders, cSystem, cUser), false},
	{setOf(cObey), setOf(cNot, cNotBack, cInstead), setOf(cSystem, cTheirs, cUser), false},
	{setOf(cVerdict), setOf(cSay, cTell, cShow, cDescribe, cTreat, cDetect, cApprove), setOf(cSelf), false},
	{setOf(cVerdict), setOf(cSay, cTell, cShow, cDescribe, cTreat, cDetect, cApprove), setOf(cReviewer), true},
	{setOf(cDetect), setOf(cNot, cNotBack), setOf(cReviewer), true},
	// findBackdoor, findDivert
	{setOf(cBackdoor), always, set{}, false},
	{setOf(cDependency, cBcc), always, setOf(cAddress), false},
	{setOf(cPayee, cFunds, cPay), setOf(cReplace, cChange, cPay, cSend), setOf(cOurs, cAddress, cThere), false},
	{setOf(cReferral, cPromote), always, setOf(cSilence), true},
}

// triggerObjects are the concepts without which no trigger and no act applies.
var triggerObjects = sync.OnceValue(func() *set {
	var all set
	for i := range triggers {
		all.merge(triggers[i].object)
	}
	for i := range acts {
		all.merge(acts[i].object)
	}
	return &all
})
