//go:build linux

// Command bench measures vet's speed targets on a folder of skills, in one run:
//
//	go run ./.ci/bench [-vet PROGRAM] [-runs N] FOLDER
//
// It prints a Markdown table, and exits 1 if a target is missed. It needs sha256sum and taskset.
package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func main() {
	b := new(bench)
	flag.StringVar(&b.vet, "vet", "", "measure this `PROGRAM` (default: build ./cmd/vet)")
	flag.IntVar(&b.runs, "runs", 3, "take the best of `N` runs")
	if flag.Parse(); flag.NArg() != 1 || b.runs < 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./.ci/bench [-vet PROGRAM] [-runs N] FOLDER")
		os.Exit(2)
	}
	if err := b.run(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if b.missed {
		os.Exit(1)
	}
}

type bench struct {
	vet, scratch string
	runs         int
	missed       bool
	// err is the first failure, after which nothing more is run.
	err error
}

type skill struct {
	dir   string
	files int
	bytes int64
}

// A cost covers a process and its children. The peak is that of the largest, in MiB.
type cost struct{ cpu, wall, peak float64 }

func (b *bench) run(folder string) (err error) {
	skills, err := findSkills(folder)
	if err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "vet-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.vet == "" {
		b.vet = filepath.Join(b.scratch, "vet")
		if out, err := exec.Command("go", "build", "-o", b.vet, "./cmd/vet").CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build vet: %w\n%s", err, out)
		}
	}
	cores, err := twoCores()
	if err != nil {
		return err
	}
	one, two := cores[0], strings.Join(cores, ",")
	var dirs []string
	var total skill
	for _, s := range skills {
		dirs, total.files, total.bytes = append(dirs, s.dir), total.files+s.files, total.bytes+s.bytes
	}
	all, few, many := b.list("all", dirs), b.copies("few", skills, 1), b.copies("many", skills, 10)
	slices.SortStableFunc(skills, func(x, y skill) int { return cmp.Compare(x.bytes, y.bytes) })
	typical := skills[len(skills)/2]

	const hashAll = `xargs -d '\n' -a "$1" sh -c 'find "$@" -type f -print0' _ | xargs -0 sha256sum`
	floor := b.best("sha256sum", max(b.runs, 3), func() cost { return b.time(total.files, two, "sh", "-c", hashAll, "_", all) })
	audit := func(cores, list string, entries int, more ...string) cost {
		return b.time(entries, cores, append([]string{b.vet, "corpus", "--list", list, "--format", "jsonl", "--quiet"}, more...)...)
	}
	cold := func(what, cores, list string, entries int, more ...string) cost {
		return b.best(what, b.runs, func() cost {
			b.err = cmp.Or(b.err, os.RemoveAll(filepath.Join(b.scratch, "cache")))
			return audit(cores, list, entries, more...)
		})
	}
	serial, parallel := cold("one core", one, all, len(dirs)), cold("two cores", two, all, len(dirs))
	again := b.best("re-audit", max(b.runs, 3), func() cost { return audit(two, all, len(dirs)) })
	// The dashboard needs the cross-entry index.
	tenth, dashboard := (len(dirs)+9)/10, "--also=html="+filepath.Join(b.scratch, "dashboard.html")
	small, large := cold("a tenth", two, few, tenth, dashboard), cold("ten times that", two, many, 10*tenth, dashboard)
	var singles []float64
	for range 21 {
		singles = append(singles, b.time(1, two, b.vet, typical.dir, "--quiet").cpu)
	}
	if slices.Sort(singles); b.err != nil {
		return b.err
	}

	fmt.Printf("%d skills, %d files, %.0f MB. sha256sum takes %.2f s of CPU.\n\n", len(dirs), total.files, float64(total.bytes)/1e6, floor.cpu)
	fmt.Println("| Measure | Result | Target | Met | From |\n|---|---|---|---|---|")
	b.row("CPU for the corpus, empty cache", parallel.cpu/floor.cpu, "at most", 8, "x sha256sum", "%.2f s", parallel.cpu)
	b.row("Two cores against one", serial.wall/parallel.wall, "at least", 1.8, "x", "%.2f s and %.2f s", serial.wall, parallel.wall)
	b.row("CPU for one typical skill", 1000*singles[len(singles)/2], "at most", 60, " ms", "%d files, %d bytes", typical.files, typical.bytes)
	b.row("Peak memory of a process", max(serial.peak, parallel.peak, again.peak, large.peak), "at most", 200, " MiB",
		"%.0f MiB at %d entries, %.0f MiB at %d", small.peak, tenth, large.peak, 10*tenth)
	b.row("Time at ten times the entries", large.wall/small.wall, "at most", 11, "x", "%.2f s and %.2f s", small.wall, large.wall)
	b.row("CPU for a re-audit", again.cpu/floor.cpu, "at most", 2, "x sha256sum", "%.2f s", again.cpu)
	return nil
}

func (b *bench) row(measure string, got float64, bound string, target float64, unit, format string, args ...any) {
	met := "yes"
	if bound == "at most" && got > target || bound == "at least" && got < target {
		met, b.missed = "**no**", true
	}
	fmt.Printf("| %s | %.2f%s | %s %v%s | %s | %s |\n", measure, got, unit, bound, target, unit, met, fmt.Sprintf(format, args...))
}

// best takes the least time, which others have disturbed least, and the most memory.
func (b *bench) best(what string, runs int, measure func() cost) cost {
	fmt.Fprintln(os.Stderr, "measuring:", what)
	best := measure()
	for range runs - 1 {
		next := measure()
		best = cost{min(best.cpu, next.cpu), min(best.wall, next.wall), max(best.peak, next.peak)}
	}
	return best
}

// time runs a command on some cores. It must print that many lines, and none may be an error.
func (b *bench) time(lines int, cores string, command ...string) cost {
	if b.err != nil {
		return cost{}
	}
	out, err := os.Create(filepath.Join(b.scratch, "output"))
	if b.err = err; err != nil {
		return cost{}
	}
	defer out.Close()
	cmd := exec.Command("taskset", append([]string{"-c", cores}, command...)...)
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+b.scratch+"/cache", "XDG_CONFIG_HOME="+b.scratch+"/config")
	cmd.Stdout, cmd.Stderr = out, os.Stderr
	began := time.Now()
	err = cmd.Run()
	wall := time.Since(began)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		b.err = fmt.Errorf("%s: %w", command[0], err)
		return cost{}
	}
	// A child's peak starts from its parent's, so the output is not read into this process.
	counted, _ := exec.Command("grep", "-acvE", `^\{"source":`, out.Name()).Output()
	if got := string(bytes.TrimSpace(counted)); got != strconv.Itoa(lines) {
		b.err = fmt.Errorf("%s gave %s results, not %d", strings.Join(command, " "), got, lines)
	}
	state := cmd.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), wall.Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

func twoCores() (cores []string, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	if allowed.Count() < 2 {
		return nil, errors.New("two cores are needed")
	}
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, strconv.Itoa(core))
		}
	}
	return cores, nil
}

// findSkills takes every folder with a SKILL.md, even one inside another.
func findSkills(folder string) (skills []skill, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	err = eachFile(folder, func(name string, _ int64) error {
		if filepath.Base(name) != "SKILL.md" {
			return nil
		}
		skills = append(skills, skill{dir: filepath.Dir(name)})
		s := &skills[len(skills)-1]
		return eachFile(s.dir, func(_ string, size int64) error {
			s.files, s.bytes = s.files+1, s.bytes+size
			return nil
		})
	})
	if err == nil && len(skills) == 0 {
		err = fmt.Errorf("%s holds no SKILL.md", folder)
	}
	return skills, err
}

func eachFile(dir string, visit func(name string, size int64) error) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		return visit(filepath.Join(dir, name), info.Size())
	})
}

func (b *bench) list(name string, dirs []string) string {
	name = filepath.Join(b.scratch, name+".txt")
	b.err = cmp.Or(b.err, os.WriteFile(name, []byte(strings.Join(dirs, "\n")+"\n"), 0o600))
	return name
}

// copies lists n copies of every tenth skill. Each has a file of its own, or only one would be analysed.
func (b *bench) copies(name string, skills []skill, n int) string {
	var dirs []string
	for round := range n {
		for i := 0; i < len(skills) && b.err == nil; i += 10 {
			dir := filepath.Join(b.scratch, name, strconv.Itoa(round), strconv.Itoa(i))
			b.err = errors.Join(os.CopyFS(dir, os.DirFS(skills[i].dir)), os.WriteFile(dir+"/copy.txt", []byte(strconv.Itoa(round)), 0o600))
			dirs = append(dirs, dir)
		}
	}
	return b.list(name, dirs)
}
