package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillvet/skillvet/cmd/vet/internal/render"
	"github.com/skillvet/skillvet/vet"
)

func compareCommand(con *console) *cobra.Command {
	audit := auditor{con: con}
	var (
		out      reportFlags
		gate     changeFlags
		projects bool
	)
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show what a new version can do that the old one could not",
		Long: `Vet two sources and show the capabilities gained and lost, and the findings new and resolved.
It fails on any gain, even when both are Benign, and on a worse verdict. Changes of wording pass.
A gate flag, or a gate for changes in the policy, replaces that with the gate of "vet diff".`,
		Example: `  vet compare owner/repo#v1.0.0 owner/repo#v1.1.0 --skill deploy
  vet compare .agents/skills/notes notes-2.zip --json`,
		Args: arguments(2, 2, "two sources, the old and the new"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.check(); err != nil {
				return err
			}
			if projects {
				return (&differ{con: con, out: out, gate: gate, policy: audit.policyFlags.path}).projects(cmd, args)
			}
			if err := audit.prepare(cmd); err != nil {
				return err
			}
			var reports []*vet.Report
			for result := range audit.many(cmd.Context(), args, 1) {
				if result.Err != nil {
					return result.Err
				}
				reports = append(reports, result.Report)
			}
			before, after := reports[0], reports[1]
			failure := worsening(vet.Compare(before, after))
			if gate.override(cmd, &audit.policy.Gate); gate.given(cmd) || gatesChanges(audit.policy.Gate) {
				if err := audit.policy.Validate(); err != nil {
					return err
				}
				failure = audit.policy.CheckChange(before, after)
			}
			failure = cmp.Or(failure, audit.checkSignature(after))
			result := out.changeOutcome(con, before, after, failure)
			result.Folder = folderOf(after)
			result.text = func(w io.Writer, style render.Style) error {
				return render.Comparison(w, result.Change, failure, style)
			}
			return out.show(cmd.Context(), con, result)
		},
	}
	audit.register(cmd)
	cmd.Flags().BoolVar(&projects, "check", false, "judge two project folders as vet diff does, by the policy in OLD")
	cmd.MarkFlagsMutuallyExclusive("check", "skill")
	cmd.MarkFlagsMutuallyExclusive("check", "all")
	gate.register(cmd)
	out.register(cmd)
	return cmd
}

// gain says what the new side can do that the old could not, or returns nil. A command or
// package in a file that nothing leads to is wording, until something does. A host, a secret or a
// write counts even there, since an agent can find a script for itself.
func gain(c *vet.Comparison) error {
	live := slices.DeleteFunc(slices.Clone(c.Gained), func(g vet.AssetCapability) bool {
		return g.Reach == vet.Mentioned && (g.Kind == "command" || g.Kind == "package")
	})
	switch {
	case len(live) == 1:
		return errors.New("the new version gains 1 capability")
	case len(live) > 1:
		return fmt.Errorf("the new version gains %d capabilities", len(live))
	case !c.New.Complete:
		return errors.New("the new version could not be read in full, so a gain cannot be ruled out")
	}
	return nil
}

// worsening is the gate of a comparison.
func worsening(c *vet.Comparison) error {
	if worse(c.New.Verdict, c.Old.Verdict) {
		return fmt.Errorf("the verdict went from %s to %s", c.Old.Verdict, c.New.Verdict)
	}
	if err := gain(c); err != nil {
		return err
	}
	for _, f := range c.NewFindings {
		if f.Verdict == vet.Suspicious || f.Verdict == vet.Malicious {
			return fmt.Errorf("a new finding of %s is %s", f.Rule, f.Verdict)
		}
	}
	return nil
}

// worse takes an unknown verdict for the worst.
func worse(a, b vet.Verdict) bool {
	order := []vet.Verdict{vet.Malicious, vet.Suspicious, vet.Benign}
	return slices.Index(order, a) < slices.Index(order, b)
}
