package main

import (
	"github.com/spf13/cobra"

	"github.com/skillvet/skillvet/fetch"
	"github.com/skillvet/skillvet/vet"
)

// projects is diff for two folders that need not be in git: `vet compare --check`.
func (d *differ) projects(cmd *cobra.Command, dirs []string) error {
	ctx := cmd.Context()
	var sides [2]*fetch.Source
	for i, dir := range dirs {
		err := needFolder(dir)
		if err == nil {
			sides[i], err = fetch.Open(ctx, dir, fetch.Options{})
		}
		if err != nil {
			return err
		}
		defer sides[i].Close()
	}
	policy, err := d.governingPolicy(cmd, sides[0], sides[1])
	if err != nil {
		return err
	}
	var reports [2]*vet.Report
	for i, files := range sides {
		// One name for both, since a lint may compare it with what a file declares.
		opts := vet.CheckOptions{Source: dirs[i], Origin: vet.Origin(files.Origin), Name: sides[1].Name, Policy: policy}
		if reports[i], err = d.check(ctx, files, opts); err != nil {
			return err
		}
	}
	return d.conclude(ctx, policy, reports[0], reports[1], folderOf(reports[1]))
}
