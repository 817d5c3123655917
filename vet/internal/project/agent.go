package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/fact"
)

// An Agent is the definition of a subagent.
type Agent struct {
	Document
	Client *client.Profile
	// Root is the client's folder of agents, and Stem the file's name without its endings.
	Root, Stem string
	// Hidden is set when the client prefers another agent of the same name.
	Hidden bool
	// Audited is set when the agent was named, or is half of a pair.
	Audited bool
}

// Name is the name that the agent gives itself, or else its stem.
func (a *Agent) Name() string { return cmp.Or(strings.TrimSpace(a.Front.Str("name")), a.Stem) }

// A Pair is one agent for two clients. Other is nil when the file at Wanted is missing.
type Pair struct {
	One, Other *Agent
	Wanted     string
}

type half struct {
	path   string
	client *client.Profile
}

// Halves are an agent file and the places where its counterpart may be, best first.
type halves struct {
	named half
	// root is the folder that the scope starts in.
	root   string
	others []string
}

func stemOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".md"), ".agent")
}

// halvesOf derives an agent file's client and counterpart from its path. The nearest
// folder with apm.yml or .git decides the scope, and apm compiles one file for every client.
func (r *reader) halvesOf(name string) *halves {
	h := &halves{named: half{name, r.profile("claude")}, root: path.Dir(name)}
	for ; ; h.root = path.Dir(h.root) {
		if h.root == Home && r.Home != nil {
			break
		}
		if r.isThere(path.Join(h.root, "apm.yml")) {
			h.named.client = r.profile("apm")
			return h
		}
		if h.root == "." || r.isThere(path.Join(h.root, ".git")) {
			break
		}
	}
	if copilot := r.profile("copilot"); strings.HasSuffix(name, copilot.Agents.Suffix) {
		h.named.client = copilot
	}
	bases := []string{h.root}
	for i, c := range r.profiles {
		for _, folder := range c.Agents.Folders {
			if base, ok := baseOf(folder+"/**/*.md", name); ok {
				h.named.client, bases = &r.profiles[i], append(bases, base)
			}
		}
	}
	if h.named.client.Agents.Counterpart == "" {
		return h
	}
	other := r.profile(h.named.client.Agents.Counterpart).Agents
	folder := other.Folders[0]
	if r.IsGlobal(name) {
		folder = strings.TrimPrefix(other.Folders[len(other.Folders)-1], Home+"/")
	}
	for _, base := range slices.Compact(bases) {
		for _, suffix := range slices.Compact([]string{other.Suffix, ".md"}) {
			h.others = append(h.others, path.Join(base, folder, stemOf(name)+suffix))
		}
	}
	return h
}

func (r *reader) readAgents() {
	agents := map[string]*Agent{}
	if h := r.target.pair; h != nil {
		agents[h.named.path] = r.agent(h.named.client, r.known[h.named.path], h.root, path.Dir(h.named.path))
		for _, name := range h.others {
			if f, ok := r.known[name]; ok {
				agents[name] = r.agent(r.profile(h.named.client.Agents.Counterpart), f, h.root, path.Dir(name))
				break
			}
		}
		r.pair(h, agents)
		return
	}
	var names []string
	for i := range r.profiles {
		c := &r.profiles[i]
		for _, folder := range c.Agents.Folders {
			for _, m := range r.matching(c, []string{folder + "/**/*.md"}) {
				// A folder of agents may have notes for people in it.
				if !Listed(strings.ToLower(path.Base(m.Path)), "readme.md claude.md agents.md changelog.md license.md") {
					agents[m.Path] = r.agent(c, m.File, m.base, path.Join(m.base, strings.TrimPrefix(folder, Home+"/")))
					names = append(names, m.Path)
				}
			}
		}
	}
	users := map[[2]string]bool{}
	for _, a := range r.Agents {
		users[[2]string{a.Client.ID, a.Name()}] = users[[2]string{a.Client.ID, a.Name()}] || r.IsGlobal(a.Root)
	}
	for _, a := range r.Agents {
		a.Hidden = a.Client.Agents.UserWins && !r.IsGlobal(a.Root) && users[[2]string{a.Client.ID, a.Name()}]
	}
	for _, name := range names {
		if a := agents[name]; r.AgentPairs && a != nil && !a.Audited && a.Client.Agents.Counterpart != "" {
			r.pair(r.halvesOf(name), agents)
		}
	}
}

// agent returns nil for a file that could not be read, which the scan reports.
func (r *reader) agent(c *client.Profile, f fact.File, base, root string) *Agent {
	d, ok := r.document(f)
	if !ok {
		return nil
	}
	a := &Agent{Document: d, Client: c, Root: root, Stem: stemOf(f.Path)}
	r.Agents = append(r.Agents, a)
	if c.Agents.Counterpart == "" {
		return a
	}
	// VS Code runs the hooks of a Copilot agent.
	runner := c
	if c.Hooks.Version != "" {
		runner = r.profile("vscode")
	}
	from := r.newRoots()
	if IsInstalled(root) && !r.IsGlobal(root) {
		from = r.projectRoots(runner, base)
		from.relative = append(from.relative, path.Dir(f.Path))
	}
	r.hooks([]*client.Profile{runner}, a.Path, a.Front.Get("hooks"), from)
	return a
}

func (r *reader) pair(h *halves, agents map[string]*Agent) {
	one := agents[h.named.path]
	if one == nil {
		return
	}
	if one.Audited = true; len(h.others) == 0 {
		return
	}
	for _, name := range h.others {
		if other := agents[name]; other != nil {
			other.Audited = true
			r.Pairs = append(r.Pairs, Pair{One: one, Other: other})
			return
		}
	}
	// One that is there but excluded or unreadable is no orphan's.
	if !slices.ContainsFunc(h.others, func(name string) bool { _, ok := r.Content(name); return ok || r.known[name].Path != "" }) {
		r.Pairs = append(r.Pairs, Pair{One: one, Wanted: h.others[0]})
	}
}
