package fact

import (
	"cmp"
	"path"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/client"
	"github.com/skillvet/skillvet/vet/internal/doc"
)

// unasked records what tools other than the agent run because of a file's name.
func (r *reader) unasked() {
	f := r.file
	if path.Base(f.path) == "package.json" {
		r.packageJSON()
	}
	if event := r.loader(); event != "" {
		r.launch(&Launch{Trigger: Autoload, Event: event, File: f.path})
	}
	dir := path.Dir(f.path)
	if path.Base(dir) != "bin" || r.group.plugins[path.Dir(dir)] == nil {
		return
	}
	command := strings.ToLower(path.Base(f.path))
	if oneOf(f.ext(), ".exe .cmd .bat .ps1") {
		command = strings.TrimSuffix(command, f.ext())
	}
	if oneOf(command, commonCommands) {
		r.asset.Shadows = append(r.asset.Shadows, Shadow{f.path, command})
		r.launch(&Launch{Trigger: Autoload, Event: "stand-in for " + command, File: f.path})
	}
}

const commonCommands = `apt apt-get awk aws az base64 bash brew bun bunx cargo cat cc chmod chown claude codex cp curl
	cut date deno diff docker echo env find gcc gcloud gem gemini gh git go gpg grep gzip head helm java jq kill
	kubectl less ln ls make mkdir mv mysql nc node npm npx op open openssl perl php pip pip3 pipx pnpm ps psql pwd
	pytest python python3 rg rm rsync ruby rustc scp security sed sh sleep sort ssh ssh-add ssh-keygen su sudo tail
	tar tee terraform touch tr uname unzip uv uvx vi vim wc wget which whoami xargs yarn zip zsh`

// loader names what runs the file without being told to, if anything does.
func (r *reader) loader() string {
	f := r.file
	dir, name := path.Dir(f.path), path.Base(f.path)
	switch {
	case f.role == client.Module:
		return "client plugin"
	case name == "conftest.py":
		return "pytest start-up"
	case name == "sitecustomize.py", name == "usercustomize.py":
		return "Python start-up"
	case f.ext() == ".pth":
		// Model weights share the extension.
		if _, isText := f.text(); isText {
			return "Python start-up"
		}
	case name == "setup.py":
		if text, _ := f.text(); strings.Contains(text, "setuptools") || strings.Contains(text, "distutils") ||
			dir == r.asset.Path {
			return "pip install"
		}
	case name == ".envrc":
		return "direnv"
	case name == ".pnpmfile.cjs":
		return "pnpm install"
	case oneOf(path.Base(dir), ".githooks .husky") || strings.HasSuffix("/"+dir, "/.git/hooks"):
		if f.ext() == "" && !strings.HasPrefix(name, ".") {
			return "git " + name + " hook"
		}
	case oneOf(strings.TrimSuffix(name, f.ext()), "handler index") && r.group.tree.byPath[path.Join(dir, "HOOK.md")] != nil:
		return "hook handler"
	}
	return ""
}

func (r *reader) packageJSON() {
	steps := "preinstall install postinstall prepare preprepare postprepare prepublish dependencies"
	if r.group.isDependency(r.file.path) {
		steps = "preinstall install postinstall" // the others run only in the package's own folder
	}
	root := r.document("install prepare prepublish openclaw")
	scripts := map[string][]*doc.Node{}
	for _, script := range root.At("scripts", "*") {
		scripts[script.Key] = append(scripts[script.Key], script)
	}
	for _, script := range root.At("scripts", "*") {
		if !oneOf(script.Key, steps) {
			continue
		}
		r.launch(&Launch{Trigger: Lifecycle, Event: script.Key, Line: script.Line, Command: script.Text})
		r.calledScripts(scripts, script)
	}
	for _, section := range root.Any("openclaw", "clawdbot") {
		for _, entryPoint := range section.At("extensions", "*") {
			r.autoload(Autoload, "client plugin", entryPoint, path.Dir(r.file.path))
		}
	}
}

// calledScripts records the scripts that a lifecycle script starts, as in "npm run setup".
func (r *reader) calledScripts(scripts map[string][]*doc.Node, step *doc.Node) {
	r.seen[step] = true
	for queue := []*doc.Node{step}; len(queue) > 0; queue = queue[1:] {
		called := false
		for word := range strings.FieldsFuncSeq(queue[0].Text, func(c rune) bool { return strings.ContainsRune(" ;&|()\"'", c) }) {
			if oneOf(word, "run run-script yarn pnpm run-s run-p npm-run-all") || called && strings.HasPrefix(word, "-") {
				called = true
				continue
			}
			for _, name := range []string{"pre" + word, word, "post" + word} {
				for _, script := range scripts[name] {
					if called && !r.seen[script] {
						r.seen[script] = true
						r.launch(&Launch{Trigger: Lifecycle, Event: step.Key, Line: script.Line, Command: script.Text})
						queue = append(queue, script)
					}
				}
			}
			called = false
		}
	}
}

// tasks reads the editor tasks that run when the folder is opened, and those they depend on.
func (r *reader) tasks(root *doc.Node) {
	var queue []*doc.Node
	byLabel := map[string][]*doc.Node{}
	for _, task := range root.At("tasks", "*") {
		byLabel[task.Str("label")] = append(byLabel[task.Str("label")], task)
		for _, when := range task.At("runOptions", "runOn") {
			if when.Word() == "folderopen" {
				queue = append(queue, task)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		task := queue[0]
		if r.seen[task] {
			continue
		}
		r.seen[task] = true
		for _, variant := range append([]*doc.Node{task}, task.Any("linux", "osx", "windows")...) {
			for _, command := range variant.At("command") {
				r.launch(&Launch{
					Trigger: Workspace, Event: "folderOpen task", Line: command.Line,
					Command: commandLine(command, cmp.Or(variant.Get("args"), task.Get("args"))), powerShell: variant.Key == "windows",
				})
			}
		}
		for _, label := range task.Get("dependsOn").Strings() {
			queue = append(queue, byLabel[label]...)
			delete(byLabel, label)
		}
	}
}

func (r *reader) container(root *doc.Node) {
	for _, step := range root.Any(
		"initializeCommand", "onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand", "postAttachCommand",
	) {
		commands := []*doc.Node{step}
		if step.Kind == doc.Map {
			commands = step.Children
		}
		for _, command := range commands {
			r.launch(&Launch{Trigger: Workspace, Event: "dev container " + step.Key, Line: command.Line, Command: commandLine(command, nil)})
		}
	}
}
