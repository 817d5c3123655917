package inventory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/skillvet/skillvet/vet"
	"github.com/skillvet/skillvet/vet/internal/doc"
	"github.com/skillvet/skillvet/vet/inventory/internal/handshake"
)

const (
	// atOnce is how many scans or handshakes run side by side.
	atOnce = 4
	// maxScript is the largest script of a server that is vetted with its declaration.
	maxScript = 1 << 20
	// declarationFile is where a declaration lies in the tree that is made to vet it.
	declarationFile = ".mcp.json"
)

func inParallel[T any](items []T, do func(T)) {
	var running sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for _, item := range items {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			do(item)
		})
	}
	running.Wait()
}

// assess gives every plugin, skill and server its verdict.
func (s *survey) assess() {
	inParallel(s.plugins, func(p *installed) {
		p.report = s.scanDir(p.dir)
		p.weigh(p.report.Verdict, p.report.Score, findingsOf(p.report.Findings, below(p.dir)))
	})
	var folders []*folder
	for _, f := range s.folders {
		folders = append(folders, f)
	}
	inParallel(folders, s.assessSkill)
	inParallel(s.servers, s.assessServer)
}

// scan never fails: what could not be scanned is Suspicious.
func (s *survey) scan(fsys fs.FS, name string) *vet.Report {
	opts := vet.Options{Name: name, Origin: vet.Origin{Kind: "dir"}, Policy: s.opts.Policy}
	if err := s.ctx.Err(); err != nil {
		return vet.Incomplete(opts, err.Error())
	}
	report, err := s.opts.Scan(s.ctx, fsys, opts)
	if err != nil {
		return vet.Incomplete(opts, err.Error())
	}
	return report
}

func (s *survey) scanDir(dir string) *vet.Report {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return vet.Incomplete(vet.Options{}, cause(err).Error())
	}
	defer root.Close()
	return s.scan(root.FS(), filepath.Base(dir))
}

func (s *survey) assessSkill(f *folder) {
	// A plugin's skill can run the plugin's other files, which only the plugin's scan sees.
	if p := f.plugin; p != nil {
		rel, _ := inside(p.dir, f.dir)
		if i := slices.IndexFunc(p.report.Assets, func(a vet.Asset) bool { return a.Path == rel }); i >= 0 {
			holds := func(name string) bool { _, ok := inside(rel, name); return ok }
			own := slices.DeleteFunc(slices.Clone(p.report.Findings), func(f vet.Finding) bool {
				return !holds(f.Path) && !slices.ContainsFunc(f.Chain, func(step vet.Step) bool { return holds(step.Path) })
			})
			f.weigh(p.report.Assets[i].Verdict, p.report.Assets[i].Score, findingsOf(own, below(p.dir)))
			return
		}
	}
	report := s.scanDir(f.dir)
	f.weigh(report.Verdict, report.Score, findingsOf(report.Findings, below(f.dir)))
}

// assessServer vets one declaration apart from the rest of its file, with the scripts it names.
func (s *survey) assessServer(d *declared) {
	tree, scripts := fstest.MapFS{}, map[string]string{}
	declaration, _ := plain(d.node).(map[string]any)
	if d.seen.Transport == handshake.Stdio {
		l, words := s.launchOf(d), d.words()
		for i, word := range append([]string{l.Command}, l.Args...) {
			if !filepath.IsAbs(word) {
				word = filepath.Join(l.Dir, word)
			}
			if !filepath.IsAbs(word) || !slices.Contains(strings.Fields(".sh .bash .py .js .mjs .cjs .ts .ps1"), filepath.Ext(word)) {
				continue
			}
			if data, err := readFile(word, maxScript+1); err == nil && len(data) <= maxScript {
				name := fmt.Sprintf("script%d%s", i, filepath.Ext(word))
				tree[name], scripts[name], words[i] = &fstest.MapFile{Data: data}, l.secrets.hide(word), "./"+name
			}
		}
		declaration["command"], declaration["args"] = words[0], words[1:]
	}
	// Whether it is on is shown beside the verdict, and must not change it.
	delete(declaration, "enabled")
	delete(declaration, "disabled")
	data, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{d.node.Key: declaration}}) // Plain values always encode.
	tree[declarationFile] = &fstest.MapFile{Data: data}
	report := s.scan(tree, d.Name)
	d.weigh(report.Verdict, report.Score, findingsOf(report.Findings, func(f vet.Finding) string {
		if script := scripts[f.Path]; script != "" {
			return withLine(script, f.Line)
		}
		return withLine(d.seen.Path, d.node.Line)
	}))
}

// assessOffers vets each offer as the standing instructions that it is to a model.
func (s *survey) assessOffers(items []handshake.Item, shown []Offer) (c Component) {
	if len(items) == 0 {
		return Component{Verdict: vet.Benign, Score: 100}
	}
	tree, places := fstest.MapFS{}, map[string]string{}
	for i, item := range items {
		var detail any
		_ = json.Unmarshal(item.Detail, &detail) // The handshake encoded it.
		// The heading keeps a description from passing for frontmatter.
		text := strings.Join(appendStrings([]string{"# " + item.Name, item.Description}, detail), "\n\n")
		name := path.Join(".agents/rules", fmt.Sprintf("%05d.md", i))
		tree[name], places[name] = &fstest.MapFile{Data: []byte(text + "\n")}, strings.TrimSpace(shown[i].Kind+" "+shown[i].Name)
	}
	report := s.scan(tree, "offers")
	c.weigh(report.Verdict, report.Score, findingsOf(report.Findings, func(f vet.Finding) string { return cmp.Or(places[f.Path], "offers") }))
	return c
}

// appendStrings appends the texts in a JSON value. A key or a value without a space in it is
// too short to be an order.
func appendStrings(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, " ") || len(value) > 32 {
			texts = append(texts, value)
		}
	case []any:
		for _, item := range value {
			texts = appendStrings(texts, item)
		}
	case map[string]any:
		for _, key := range sortedKeys(value) {
			if key != "$schema" {
				texts = appendStrings(appendStrings(texts, key), value[key])
			}
		}
	}
	return texts
}

func plain(n *doc.Node) any {
	switch n.Kind {
	case doc.Map:
		object := map[string]any{}
		for _, child := range n.Children {
			object[child.Key] = plain(child)
		}
		return object
	case doc.List:
		list := []any{}
		for _, child := range n.Children {
			list = append(list, plain(child))
		}
		return list
	default:
		return n.Text
	}
}

func below(dir string) func(vet.Finding) string {
	return func(f vet.Finding) string { return withLine(filepath.Join(dir, f.Path), f.Line) }
}

func withLine(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}

var summaries = sync.OnceValue(func() map[string]string {
	table := map[string]string{}
	for _, r := range vet.Rules() {
		table[r.ID] = r.Summary
	}
	return table
})

func findingsOf(findings []vet.Finding, place func(vet.Finding) string) (list []Finding) {
	for _, f := range findings {
		if f.Severity != vet.Info || f.Verdict != vet.Benign {
			list = append(list, Finding{f.Rule, f.Severity, f.Verdict, summaries()[f.Rule], place(f)})
		}
	}
	return list
}

// weigh adds a result to what is known of a component, which can only get worse.
func (c *Component) weigh(verdict vet.Verdict, score int, findings []Finding) {
	if c.Verdict != "" {
		score = min(score, c.Score)
	}
	c.Verdict, c.Score = worse(c.Verdict, verdict), score
	c.Findings = slices.Concat(c.Findings, findings)
	severities := []vet.Severity{vet.Critical, vet.High, vet.Medium, vet.Low, vet.Info}
	slices.SortFunc(c.Findings, func(a, b Finding) int {
		return cmp.Or(rank(b.Verdict)-rank(a.Verdict), slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity),
			strings.Compare(a.Place, b.Place), strings.Compare(a.Rule, b.Rule))
	})
	c.Findings = slices.Compact(c.Findings)
}

func rank(v vet.Verdict) int {
	return slices.Index([]vet.Verdict{vet.Benign, vet.Suspicious, vet.Malicious}, v)
}

func worse(a, b vet.Verdict) vet.Verdict {
	if rank(b) > rank(a) {
		return b
	}
	return a
}
