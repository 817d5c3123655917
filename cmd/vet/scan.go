package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/skillvet/skillvet/cmd/vet/internal/render"
)

func scanCommand(con *console) *cobra.Command {
	audit := auditor{con: con}
	var out outputFlags
	cmd := &cobra.Command{
		Use:   "scan SOURCE",
		Short: "Vet a skill or plugin",
		Long: `Fetch a source, work out what it can do, and judge it. Nothing in it is run.
SOURCE is a folder, a file, an archive, a URL, a git repository, or owner/repo on GitHub.
"vet SOURCE" is short for "vet scan SOURCE".`,
		Example: `  vet scan ./my-skill
  vet scan owner/repo#v1.2.0 --skill deploy
  vet scan plugin.zip --json -o report.json`,
		Args: oneSource,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.check(); err != nil {
				return err
			}
			if err := audit.prepare(cmd); err != nil {
				return err
			}
			report, err := audit.one(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			failure := audit.policy.Check(report)
			err = out.write(cmd.Context(), con, func(w io.Writer, style render.Style) error {
				switch {
				case out.format == formatJSON:
					return render.JSON(w, report)
				case con.quiet && out.path == "":
					return render.Summary(w, report, style)
				}
				return render.Report(w, report, failure, style)
			})
			if err != nil || failure == nil {
				return err
			}
			if out.path != "" {
				con.note("failed: " + failure.Error())
			}
			return errGateFailed
		},
	}
	audit.register(cmd)
	audit.policyFlags.registerGate(cmd)
	out.register(cmd, formatText, formatJSON)
	return cmd
}

func oneSource(_ *cobra.Command, args []string) error {
	switch {
	case len(args) == 0 || args[0] == "":
		return hinted("name a folder, file, archive, URL or repository, as in `vet ./my-skill`", "no source to vet")
	case len(args) > 1:
		return hinted("vet the folder that holds them, or list them for `vet corpus --list FILE`",
			"got %d sources, and a scan takes one", len(args))
	}
	return nil
}
