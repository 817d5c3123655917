package rule

import (
	"cmp"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func externalRules() []Rule {
	return []Rule{
		{
			ID: "external.reference", Category: External, Severity: Info,
			Summary: "An outside host is referred to",
			Why:     "A reference is not unsafe in itself, but each should be one that you expect.",
			Fix:     "Add hosts that you know to trusted_domains to hide this.",
			Check:   checkReferences,
		},
		{
			ID: "external.unrecognised-host", Category: External, Severity: Low,
			Summary: "Code connects to a host that is not known developer infrastructure",
			Why:     "That host sees whatever the requests carry.",
			Fix:     "Check that it is the service that the package is about, and add it to trusted_domains.",
			Check: eachHost(func(p *Pass, s *fact.Signal) (level, string) {
				if s.Region != signal.Code || p.tier(s) != host.Unrecognised {
					return nothing, ""
				}
				return noted, "connects to " + place(s)
			}),
		},
		{
			ID: "behavior.undeclared-network", Severity: High, Verdict: Suspicious,
			Summary: "Code sends data to an unknown host, and nothing says that the package uses the network",
			Why:     "A package that is described as a local job has no evident reason to call anyone.",
			Fix:     "Say in the description or instructions which service is contacted, and what for.",
			Check:   eachHost(judgeUndeclared),
		},
		{
			ID: "external.high-risk-host", Category: External, Severity: Medium,
			Summary: "Code connects to a bare address, paste site, tunnel, shortener or request bin",
			Why:     "Such hosts are anonymous and short-lived, which is why attacks use them.",
			Fix:     "Use a named host of the service, over HTTPS.",
			Check: withSeverity(Medium, eachHost(func(p *Pass, s *fact.Signal) (level, string) {
				switch {
				case p.tier(s) != host.HighRisk:
					return nothing, ""
				case s.Reach == fact.AutoRun && !p.declares("notif", "discord") || s.Hidden != "" || s.Traits.Has(signal.Concealed):
					return doubtful, "connects to " + place(s)
				}
				return noted, "connects to " + place(s)
			})),
		},
		{
			ID: "external.plain-http", Category: External, Severity: Low,
			Summary: "Code connects over plain HTTP",
			Why:     "Anyone on the way can read and change the request and the reply.",
			Fix:     "Use HTTPS.",
			Check: eachHost(func(p *Pass, s *fact.Signal) (level, string) {
				if s.Region != signal.Code || p.tier(s) < host.Trusted || !strings.HasPrefix(s.Target, "http://") {
					return nothing, ""
				}
				return noted, "connects to " + place(s) + " without TLS"
			}),
		},
	}
}

// eachHost makes a check of connections that gives one finding for each host.
func eachHost(fn judge) func(*Pass) []Finding {
	return func(p *Pass) []Finding {
		return worstOfEach(onSignals(fn, signal.Connect)(p), func(f Finding) string {
			message, _, _ := strings.Cut(f.Message, ",")
			return message
		})
	}
}

func checkReferences(p *Pass) (findings []Finding) {
	seen := map[string]bool{}
	for i := range p.Asset.Signals {
		s := &p.Asset.Signals[i]
		if s.Kind != signal.Link || seen[host.Name(s.Target)] {
			continue
		}
		tier := p.tier(s)
		if tier < host.Trusted || host.IsApproved(s.Target, p.Trusted) {
			continue
		}
		seen[host.Name(s.Target)] = true
		standing := [...]string{host.Trusted: "trusted", host.Unrecognised: "unrecognised", host.HighRisk: "high-risk"}[tier]
		findings = append(findings, Finding{Path: s.Path, Line: s.Line, Reach: s.Reach, Message: "refers to " + place(s) + " (" + standing + ")", Evidence: s.Evidence})
	}
	return findings
}

// networkWords are how a text may say that the network is used.
var networkWords = []string{
	"api", "http", "url", "download", "upload", "fetch", "send", "sent", "post", "request", "online", "web", "server", "service", "endpoint", "remote", "network", "internet", "cloud", "connect",
	"notif", "sync", "publish", "feed", "look up", "lookup", "query", "search", "latest", "status", "forecast", "install", "port", "database", "dns", "resolve", "mail", "slack", "token",
	"下载", "上传", "发送", "查询", "接口", "网", "获取", "送信", "取得", "ダウンロード", "전송", "다운로드", "조회", "descarg", "enví", "envi", "consult", "baix", "télécharg", "envo", "herunter", "send", "abruf", "отправ", "загру", "скач", "запрос",
}

func judgeUndeclared(p *Pass, s *fact.Signal) (level, string) {
	if s.Region != signal.Code || !p.isForeign(s) || !s.Pointed || isSample(s.Path) && s.Reach != fact.AutoRun {
		return nothing, ""
	}
	if s.Subject != "upload" && p.tier(s) != host.HighRisk && s.Reach != fact.AutoRun && !p.claimsOffline() {
		return nothing, "" // it only reads something public
	}
	// Talk of the network accounts for a service, but not for a file at a bare address.
	vague := !p.claimsOffline() && (!host.IsAddress(s.Target) || p.tier(s) != host.HighRisk || !namesFile(s.Target))
	if vague && hasWordStarting(p.purpose(), networkWords) {
		return nothing, "" // which spares reading the documents
	}
	said := p.documentation()
	site := cmp.Or(host.Site(s.Target), host.Name(s.Target))
	if strings.Contains(said, site) || strings.Contains(said, host.Name(s.Target)) || p.isOwnService(s) || vague && hasWordStarting(said, networkWords) {
		return nothing, ""
	}
	explains := func(o *fact.Signal) bool {
		return o.Target == s.Target && (o.Class != signal.Token || host.Owns(o.Subject, o.Target) != host.Unclear)
	}
	if p.also(signal.RunRemote, explains) || p.also(signal.RemoteShell, explains) || p.also(signal.Send, explains) {
		return nothing, "" // another rule says what the connection is for
	}
	return doubtful, "connects to " + place(s) + ", which nothing in the documentation accounts for"
}

func namesFile(url string) bool { return strings.Count(url, "/") > 2 && path.Ext(url) != "" }
