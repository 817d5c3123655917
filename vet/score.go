package vet

import (
	"slices"
	"strings"
)

// A tally holds what the score needs to know of one finding.
type tally struct {
	category   string
	severity   Severity
	verdict    Verdict
	confidence Confidence
}

// judge sums up the findings of an asset. An asset that is not complete is never Benign.
func judge(a *Asset, findings []tally, complete bool) {
	a.Verdict, a.Confidence = verdictOf(findings)
	if !complete && a.Verdict == Benign {
		a.Verdict, a.Confidence = Suspicious, "low"
	}
	a.Scoring = scoring(findings, a.Verdict)
	a.Score = min(a.Scoring.Uncapped, a.Scoring.Cap)
}

// verdictOf takes the worst verdict, with the firmest confidence among the findings that give it.
func verdictOf(findings []tally) (Verdict, Confidence) {
	verdict, confidence := Benign, Confidence("high")
	for _, f := range findings {
		switch {
		case f.verdict.rank() > verdict.rank():
			verdict, confidence = f.verdict, f.confidence
		case verdict == Benign && f.severity.rank() >= Medium.rank():
			confidence = "medium"
		case verdict != Benign && f.verdict == verdict && f.confidence.rank() > confidence.rank():
			confidence = f.confidence
		}
	}
	return verdict, confidence
}

func scoring(findings []tally, verdict Verdict) Scoring {
	s := Scoring{Penalties: []Penalty{}, Uncapped: 100, Cap: verdict.scoreCap()}
	for _, f := range findings {
		points := f.severity.points()
		if points == 0 {
			continue
		}
		i := slices.IndexFunc(s.Penalties, func(p Penalty) bool { return p.Category == f.category })
		if i < 0 {
			i = len(s.Penalties)
			s.Penalties = append(s.Penalties, Penalty{Risk: riskOf(f.category), Category: f.category})
		}
		s.Penalties[i].Findings++
		s.Penalties[i].Points += points
	}
	slices.SortFunc(s.Penalties, func(a, b Penalty) int { return strings.Compare(a.Category, b.Category) })
	for i := range s.Penalties {
		p := &s.Penalties[i]
		p.Applied = min(p.Points, categoryCap(p.Category))
		s.Uncapped = max(0, s.Uncapped-p.Applied)
	}
	return s
}

func categoryCap(category string) int {
	switch category {
	case "behavior":
		return 70
	case "config":
		return 60
	case "quality":
		return 30
	case "permission", "scan":
		return 20
	case "external":
		return 15
	}
	return 40
}

func riskOf(category string) string {
	if category == "external" {
		return "external"
	}
	return "static"
}

func grade(score int) string {
	switch {
	case score >= 90:
		return "A"
	case score >= 80:
		return "B"
	case score >= 70:
		return "C"
	case score >= 60:
		return "D"
	}
	return "F"
}

func (v Verdict) scoreCap() int {
	switch v {
	case Benign:
		return 100
	case Suspicious:
		return 69
	default:
		return 29
	}
}

func (s Severity) points() int { return [...]int{0, 0, 3, 10, 20, 40}[s.rank()+1] }

// The rank of an unknown value is -1.
func (v Verdict) rank() int    { return slices.Index([]Verdict{Benign, Suspicious, Malicious}, v) }
func (s Severity) rank() int   { return slices.Index([]Severity{Info, Low, Medium, High, Critical}, s) }
func (c Confidence) rank() int { return slices.Index([]Confidence{"low", "medium", "high"}, c) }
