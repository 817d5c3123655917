package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skillvet/skillvet/cmd/vet/internal/render"
	"github.com/skillvet/skillvet/corpus"
)

// A batch is one run of the corpus command.
type batch struct {
	auditor
	out  outputFlags
	list string
	jobs int

	tally  render.Tally
	failed int
}

func corpusCommand(con *console) *cobra.Command {
	b := &batch{auditor: auditor{con: con}}
	cmd := &cobra.Command{
		Use:   "corpus --list FILE",
		Short: "Vet many sources",
		Long: `Vet every source in a list, and print a line for each in the order of the list.
A source that cannot be vetted does not stop the rest, and fails the gate.`,
		Example: `  vet corpus --list sources.txt
  ls -d skills/* | vet corpus --list - --format jsonl -o results.jsonl`,
		Args: arguments(0, 0, "its sources from --list FILE"),
		RunE: func(cmd *cobra.Command, _ []string) error { return b.run(cmd) },
	}
	cmd.Flags().StringVar(&b.list, "list", "", "read the sources from `FILE`, one a line; - is standard input")
	cmd.Flags().IntVarP(&b.jobs, "jobs", "j", 0, "analyse `N` sources at once (default one for each CPU)")
	b.register(cmd)
	b.policyFlags.registerGate(cmd)
	b.out.register(cmd, formatText, formatJSONL)
	return cmd
}

func (b *batch) run(cmd *cobra.Command) error {
	ctx := cmd.Context()
	if b.jobs < 0 {
		return hinted("leave it out to use every CPU", "--jobs cannot be negative")
	}
	if err := b.out.check(); err != nil {
		return err
	}
	if err := b.prepare(cmd); err != nil {
		return err
	}
	sources, err := interruptible(ctx, b.readList)
	if err != nil {
		return err
	}
	err = b.out.write(ctx, b.con, func(w io.Writer, style render.Style) error { return b.audit(ctx, sources, w, style) })
	switch {
	case err != nil:
		return err
	case b.tally.NotVetted == len(sources):
		return hinted("the output gives the cause for each; relative paths start from the working folder", "no source could be vetted")
	case b.failed > 0:
		if b.out.path != "" {
			b.con.note(fmt.Sprintf("failed: %d of %d (%v)", b.failed, len(sources), b.tally))
		}
		return errGateFailed
	}
	return nil
}

func (b *batch) readList() ([]string, error) {
	const hint = "--list takes a file with one source a line, or - for standard input"
	in := b.con.stdin
	switch b.list {
	case "":
		return nil, hinted(hint, "no list of sources")
	case "-":
	default:
		file, err := os.Open(b.list)
		if err != nil {
			return nil, hinted(hint, "cannot read the list %s: %w", b.list, cause(err))
		}
		defer file.Close()
		in = file
	}
	// PowerShell's > writes UTF-16.
	text, err := io.ReadAll(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, hinted(hint, "cannot read the list %s: %w", b.list, cause(err))
	}
	var sources []string
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			sources = append(sources, line)
		}
	}
	if len(sources) == 0 {
		return nil, hinted(hint, "the list names no source")
	}
	return sources, nil
}

func (b *batch) audit(ctx context.Context, sources []string, w io.Writer, style render.Style) error {
	workers := b.jobs
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	showProgress := !b.con.quiet && drawsOn(b.con.stderr)
	sharesScreen := b.out.path == "" && isTerminal(b.con.stdout)

	for result := range b.many(ctx, sources, min(workers, len(sources))) {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.tally.Add(result.Report)
		failure := b.policy.Check(result.Report)
		if failure != nil {
			b.failed++
		}
		if sharesScreen {
			b.con.clearProgress()
		}
		if err := b.print(w, result, failure, style); err != nil {
			return err
		}
		if showProgress {
			b.con.progress(fmt.Sprintf("%d/%d  %v", b.tally.Total(), len(sources), b.tally))
		}
	}
	b.con.clearProgress()
	if b.out.format != formatText {
		return nil
	}
	return render.BatchEnd(w, b.tally, b.failed, style)
}

func (b *batch) print(w io.Writer, result corpus.Result, failure error, style render.Style) error {
	switch jsonl := b.out.format == formatJSONL; {
	case jsonl && result.Err != nil:
		return render.JSONLine(w, struct {
			Source string `json:"source"`
			Error  string `json:"error"`
		}{result.Source, result.Err.Error()})
	case jsonl:
		return render.JSONLine(w, result.Report)
	case result.Err != nil:
		return render.NotVetted(w, result.Source, result.Err, style)
	case b.con.quiet && failure == nil:
		return nil
	}
	return render.Summary(w, result.Report, style)
}
