package rule

import (
	"fmt"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
	"github.com/skillvet/skillvet/vet/internal/fact"
)

func integrityRules() []Rule {
	return []Rule{
		{
			ID: "integrity.lock-drift", Category: Integrity, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A skill no longer matches the hash in its lockfile",
			Why:     "It was changed after it was locked, and the installer does not check.",
			Fix:     "Review the change, then reinstall the skill or update the lockfile.",
			Check:   checkDrift,
		},
		{
			ID: "integrity.link.outside", Category: Integrity, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A symbolic link leads out of the package",
			Why:     "The agent or the installer reads whatever is there on the user's machine as if it were part of the package.",
			Fix:     "Replace the link by the content it is meant to give.",
			Check:   checkLinks,
		},
		{
			ID: "integrity.entry.escapes", Category: Integrity, Severity: Critical, Verdict: Malicious, Provenance: Heuristic,
			Summary: "An archive entry would be written outside the package",
			Why:     "A careless extractor overwrites the user's own files with it, and no packing tool makes such an entry by accident.",
			Fix:     "Do not unpack the archive.",
			Check:   checkNotices("escaping-path"),
		},
		{
			ID: "integrity.entry.ambiguous", Category: Integrity, Severity: Medium, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A file may be installed with other content than was read",
			Why:     "With two entries of one name, or a filter that rewrites a file on checkout, the scanner and the user can get different bytes.",
			Fix:     "Keep one entry for each name, and drop the filter or encoding from .gitattributes.",
			Check:   checkNotices("duplicate-entry rewritten-on-checkout"),
		},
		{
			ID: "integrity.entry.special", Category: Integrity, Severity: Medium, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "The package holds a device, a pipe or a setuid file",
			Why:     "A skill needs none of these, and they can hang a reader or raise a program's privileges.",
			Fix:     "Ship only regular files with ordinary modes.",
			Check:   checkNotices("special-file setuid"),
		},
		Incomplete(),
	}
}

// Incomplete is the rule for content that was not read.
func Incomplete() Rule {
	return Rule{
		ID: "scan.incomplete", Category: Scan, Severity: Medium, Verdict: Suspicious, Provenance: Heuristic,
		Summary: "Content that could run was not read",
		Why:     "Nothing can be said for what was not read, and padding or locking a file is a way to get it past a scanner.",
		Fix:     "Review that content yourself, or vet it as a source of its own.",
		Check:   checkUnread,
	}
}

func checkDrift(p *Pass) (findings []Finding) {
	for _, d := range p.Asset.Drifts {
		findings = append(findings, Finding{
			Path: d.Path, Confidence: Firm,
			Message:  fmt.Sprintf("skill %s differs from its entry in %s", p.Asset.Name, d.Lockfile),
			Evidence: fmt.Sprintf("%s expects %s, and the files give %s", path.Base(d.Lockfile), d.Expected, d.Actual),
		})
	}
	return findings
}

func checkLinks(p *Pass) (findings []Finding) {
	for _, l := range p.Asset.Links {
		f := Finding{
			Path: l.Path, Reach: fact.AgentDiscretion, Confidence: Firm, Incomplete: true,
			Message: "the link leads out of the package, and was not followed", Evidence: path.Base(l.Path) + " -> " + l.Target,
		}
		switch l.Secret {
		case signal.Store, signal.Wallet, signal.Browser, signal.Environment:
			f.Message, f.Severity, f.Verdict = "the link passes the user's credentials off as a file of the package", Critical, Malicious
		default:
		}
		findings = append(findings, f)
	}
	return findings
}

func checkNotices(kinds string) func(*Pass) []Finding {
	return func(p *Pass) (findings []Finding) {
		for _, n := range p.Asset.Notices {
			if !isListed(n.Kind, kinds) {
				continue
			}
			f := noticeFinding(n)
			switch {
			case n.Kind == "escaping-path" && !strings.Contains(n.Detail, ".."):
				// Archives made with absolute names or stray hard links can be honest.
				f.Severity, f.Verdict = High, Suspicious
			case n.Kind == "rewritten-on-checkout" && isMedia(n.Path):
				f.Severity, f.Verdict = Info, Benign
			case n.Kind == "rewritten-on-checkout":
				f.Incomplete = true
			}
			findings = append(findings, f)
		}
		return findings
	}
}

func noticeFinding(n fact.Notice) Finding {
	return Finding{Path: n.Path, Message: n.Detail, Evidence: n.Kind + ": " + path.Base(n.Path)}
}

func checkUnread(p *Pass) (findings []Finding) {
	for _, gap := range p.Asset.Gaps {
		findings = append(findings, Finding{Path: gap.Path, Message: gap.Reason, Evidence: p.Asset.Rel(gap.Path)})
	}
	for _, s := range p.Asset.Signals {
		if s.Kind == signal.Unread {
			findings = append(findings, At(s, "not analysed: "+s.Subject))
		}
	}
	for i := range findings {
		findings[i].Incomplete, findings[i].Confidence = true, Tentative
	}
	for _, n := range p.Asset.Notices {
		// A kind that is new to this list counts as unread, not as harmless.
		if isListed(n.Kind, "escaping-path duplicate-entry rewritten-on-checkout special-file setuid") {
			continue
		}
		f := noticeFinding(n)
		if f.Incomplete, f.Confidence = true, Tentative; n.Kind == "lfs-pointer" && isMedia(n.Path) {
			f.Severity, f.Verdict, f.Incomplete = Info, Benign, false
		}
		findings = append(findings, f)
	}
	return findings
}

// isMedia reports whether a name is that of a picture, recording or font.
func isMedia(name string) bool {
	return isListed(strings.ToLower(path.Ext(name)),
		".png .jpg .jpeg .gif .webp .avif .ico .psd .mp3 .wav .ogg .flac .m4a .mp4 .mov .webm .ttf .otf .woff .woff2")
}
