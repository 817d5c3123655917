package main

import (
	"strings"

	"github.com/skillvet/skillvet/vet"
)

// acceptCommand words the command that accepts a finding of a scan.
func (a *auditor) acceptCommand(r *vet.Report) func(id string) string {
	args := []string{r.Source}
	if a.skill != "" {
		args = append(args, "--skill", a.skill)
	}
	if a.all {
		args = append(args, "--all")
	}
	return acceptCommand(a.policyFlags.path, args...)
}

// acceptCommand words the command that accepts a finding. policy is the value of --policy.
func acceptCommand(policy string, args ...string) func(id string) string {
	if policy != "" {
		args = append(args, "--policy", policy)
	}
	tail := ""
	for _, arg := range args {
		if strings.Trim(strings.ToLower(arg), "abcdefghijklmnopqrstuvwxyz0123456789./:@_-") != "" {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		tail += " " + arg
	}
	return func(id string) string { return "vet accept " + id + tail + ` --reason "..."` }
}
