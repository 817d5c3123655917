package rule

import (
	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func supplyRules() []Rule {
	return []Rule{
		{
			ID: "supply.registry-override", Severity: High, Verdict: Suspicious,
			Summary: "A package manager is pointed at an unknown registry",
			Why:     "That registry can serve its own code under the name of any package.",
			Fix:     "Use the public registry, or add your company's to trusted_domains.",
			Check:   onSignals(judgeRegistry, signal.Registry),
		},
		{
			ID: "supply.look-alike", Severity: High, Verdict: Suspicious,
			Summary: "A dependency is spelled almost like a well-known package",
			Why:     "Such names are registered to catch slips of the finger and the eye.",
			Fix:     "Check the name.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				message := "installs " + s.Subject + ", which looks like " + s.Target
				if len(p.foreignAt(signal.Registry, s.Path, anyLine)) > 0 {
					return hostile, message + ", from an unknown registry"
				}
				return doubtful, message
			}, signal.LookAlike),
		},
		{
			ID: "supply.url-install", Severity: High, Verdict: Suspicious,
			Summary: "A package is installed from a URL",
			Why:     "No registry keeps or checks it, and its install scripts run as the user.",
			Fix:     "Install a pinned version from a public registry.",
			Check: onSignals(func(p *Pass, s *fact.Signal) (level, string) {
				message := "installs a package from " + place(s)
				switch {
				case !p.isForeign(s) || s.Launch != nil && s.Launch.Trigger == fact.ServerStart: // config.server.from-url has those
					return nothing, ""
				case p.tier(s) == host.HighRisk:
					return hostile, message
				case host.IsShared(s.Target) && !s.Traits.Has(signal.Concealed) || p.isReference(s):
					return noted, message
				}
				return doubtful, message
			}, signal.Install),
		},
	}
}

func judgeRegistry(p *Pass, s *fact.Signal) (level, string) {
	message := "points " + s.Subject + " at " + place(s)
	switch {
	case !p.isForeign(s) || host.Name(s.Target) == "npm.pkg.github.com":
		return nothing, ""
	case p.tier(s) == host.HighRisk, s.Traits.Has(signal.Harmful), !host.IsShared(s.Target) && s.Traits.Has(signal.Global) && s.Region == signal.Code && p.omits("install", "registry", "mirror", "index", "proxy", "speed", "cache"):
		return hostile, message
	case p.isReference(s) || s.Traits.Has(signal.Consented):
		return noted, message
	}
	return doubtful, message
}
