package fact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// TestReach gives the tracer made-up signals, so that it does not depend on the detectors:
// "run:X" invokes X, "see:X" mentions it, and every input runs a command named after itself.
func TestReach(t *testing.T) {
	tree, err := walk(t.Context(), files(
		"plugin.json", "{}",
		"hooks/hooks.json", `{"Stop": [{"command": "x run:a.sh x"}]}`,
		"a.sh", "run:b.sh see:data.json",
		"b.sh", "run:a.sh",
		"data.json", "",
		"skills/s/SKILL.md", "see:skills/s/refs",
		"skills/s/refs/a.md", "run:c.sh",
		"c.sh", "",
		"stray.sh", "",
		"a.test.js", "",
		"README.md", "see:notes.md",
		"notes.md", "",
	))
	if err != nil {
		t.Fatal(err)
	}
	g := discover(tree, Options{}).groups()[0]
	for _, f := range g.files {
		g.reader(f.holder, f).read()
	}
	inputs, origins := g.inputs()
	var signals []signal.Signal
	for i, in := range inputs {
		signals = append(signals, signal.Signal{Kind: signal.Command, Path: in.Path, Line: 1, Input: i})
		for word := range strings.FieldsSeq(string(in.Data)) {
			verb, target, _ := strings.Cut(word, ":")
			if kind := map[string]signal.Kind{"run": signal.Invoke, "see": signal.Mention}[verb]; kind != "" {
				signals = append(signals, signal.Signal{Kind: kind, Path: in.Path, Line: 1, Target: target, Input: i})
			}
		}
	}
	g.trace(signals, origins)

	got := map[string]string{}
	for _, a := range g.assets {
		for _, s := range a.Signals {
			if s.Kind != signal.Command {
				continue
			}
			got[s.Path] += fmt.Sprintf("%s %s pointed=%t launched=%t", a.Kind, s.Reach, s.Pointed, s.Launch != nil)
			for _, step := range s.Lead {
				got[s.Path] += " " + step.Path
			}
		}
	}
	for name, want := range map[string]string{
		"hooks/hooks.json":   "hook auto_run pointed=true launched=true hooks/hooks.json",
		"b.sh":               "plugin auto_run pointed=true launched=true hooks/hooks.json a.sh",
		"data.json":          "plugin agent_discretion pointed=true launched=false hooks/hooks.json a.sh",
		"skills/s/refs/a.md": "skill agent_discretion pointed=true launched=false skills/s/SKILL.md",
		"c.sh":               "plugin agent_discretion pointed=true launched=false skills/s/SKILL.md skills/s/refs/a.md",
		"a.test.js":          "plugin agent_discretion pointed=true launched=false",
		"stray.sh":           "plugin agent_discretion pointed=false launched=false",
		"notes.md":           "plugin mentioned pointed=false launched=false",
	} {
		if got[name] != want {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
}
