package vet_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/vet"
)

func TestParsePolicy(t *testing.T) {
	got, err := vet.ParsePolicy([]byte(`{"version": 1, "gate": {"fail_on": "error", "fail_under": 80}, // why
		"trusted_domains": ["quince.test"], "disabled_rules": ["permission.wildcard"]}`))
	want := vet.Policy{
		Version: 1, Gate: vet.Gate{FailOn: "error", FailUnder: 80},
		TrustedDomains: []string{"quince.test"}, DisabledRules: []string{"permission.wildcard"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	const open = "{\"version\": 1,\n"
	for text, want := range map[string]string{
		"":                                    "empty",
		"[]":                                  "must be an object",
		"{}":                                  `no "version"`,
		`{"new": 1, "version": 2}`:            "version 2 is not supported",
		open + `"gate" {}}`:                   "line 2: ",
		open + `"Gate": {}}`:                  `line 2: unknown key "Gate"`,
		open + `"version": 1}`:                `line 2: "version" is given twice`,
		open + `"gate": {"fail_on": "bad"}}`:  `line 2: "bad" is not a level`,
		open + `"gate": {"fail_under": "8"}}`: `line 2: "fail_under" must be a whole number`,
		open + `"gate": {"fail_under": 101}}`: "from 0 to 100",
		open + `"trusted_domains": ["https://a.test"]}`:    "is not a domain",
		open + `"trusted_domains": "a.test"}`:              "must be a list",
		open + `"disabled_rules": ["permission.wildcat"]}`: `line 2: there is no rule`,
	} {
		if _, err := vet.ParsePolicy([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestGate(t *testing.T) {
	reports := []*vet.Report{
		{Verdict: vet.Benign, Score: 97, Complete: true, Findings: []vet.Finding{{Severity: vet.Low}}},
		{Verdict: vet.Suspicious, Score: 69, Complete: true, Findings: []vet.Finding{{Severity: vet.Medium}}},
		{Verdict: vet.Malicious, Score: 29, Complete: true, Findings: []vet.Finding{{Severity: vet.Critical}}},
		{Verdict: vet.Benign, Score: 100},
		{Score: 100, Complete: true},
		nil,
	}
	// One mark for each report: x where it fails.
	for gate, want := range map[vet.Gate]string{
		{}:                               ".xxxxx",
		{FailOn: "malicious"}:            "..x.xx",
		{FailOn: "never"}:                "....xx",
		{FailOn: "warning"}:              "xxx.xx",
		{FailOn: "error"}:                ".xx.xx",
		{FailOn: "high"}:                 "..x.xx",
		{FailOn: "never", FailUnder: 69}: "..x.xx",
		{FailOn: "sometimes"}:            "xxxxxx",
	} {
		got := ""
		for _, r := range reports {
			got += map[bool]string{true: ".", false: "x"}[vet.Policy{Gate: gate}.Check(r) == nil]
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", gate, got, want)
		}
	}
}
