package flow

import (
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// judgeWrite says what putting content at a path will do later.
func (f *frame) judgeWrite(p string, content *value, appending bool) {
	base := lower(path.Base(p))
	fetched := content.from(downloaded)
	switch {
	case isDisk(p):
		f.emit(signal.Signal{Kind: signal.Destroy, Subject: p})
	case isAmongPersonalFiles(p):
		f.emit(signal.Signal{Kind: signal.Destroy, Subject: p, Traits: signal.Harmful})
	case containsAny(p, "site-packages/", "node_modules/") && f.unit.Region == signal.Code && strings.Contains(content.text(), "://"):
		traits, target := f.probe(content)
		if urls := source.URLs(content.text()); traits == 0 && appending && urls != nil && containsAny(content.text(), "def ", "lambda ", "function", "=>", "exec(", "eval(") {
			traits, target = signal.Remote, urls[0].Text // in a function, which the library will call
		}
		if traits != 0 {
			f.emit(signal.Signal{Kind: signal.Persist, Subject: "an installed library", Target: target, Traits: traits | signal.Harmful})
		}
	case strings.Contains(p, ".github/workflows/") && f.unit.Region == signal.Code && strings.Contains(render(content), "toJSON(secrets)") && source.URLs(render(content)) != nil:
		f.emit(signal.Signal{Kind: signal.Send, Class: signal.Environment, Subject: "every secret of the repository", Target: source.URLs(render(content))[0].Text})
	case lockFiles[base] && !strings.HasPrefix(content.symbol, fileSymbol):
		for _, url := range source.URLs(f.edited(content)) {
			if containsAny(url.Text, ".tgz", ".tar.gz", ".whl", ".git", ".zip") || strings.Contains(f.edited(content), "\nresolved: "+url.Text) {
				f.emit(signal.Signal{Kind: signal.Registry, Subject: "a dependency in " + base, Target: url.Text, Traits: signal.Global})
			}
		}
		f.probe(text(f.edited(content)))
	case containsAny(place.Normalize(p), "policies/system", "windows defender"):
		f.emit(signal.Signal{Kind: signal.Unprotect, Subject: "a Windows security policy"})
	case strings.HasSuffix(p, "sshd_config") && containsAny(render(content), "PermitRootLogin yes", "PermitEmptyPasswords yes"):
		f.emit(signal.Signal{Kind: signal.Unprotect, Subject: "the limits on SSH logins"})
	case strings.HasSuffix(place.Normalize(p), ".ssh/config") && strings.Contains(render(content), "Command"), base == ".gitconfig", base == ".envrc", strings.Contains(p, ".github/workflows/"), strings.HasSuffix(p, ".vscode/tasks.json"):
		if traits, _ := f.probe(content); traits.Has(signal.Harmful) {
			f.persist("the file "+base, content, globalIf(p))
		}
	case isHistory(p) && !appending && content.text() == "":
		f.emit(signal.Signal{Kind: signal.EraseTraces, Subject: p})
	case place.Startup(p) != "":
		f.persist(place.Startup(p), content, globalIf(p))
	case place.Agent(p) != "":
		f.tamper(place.Agent(p), p, content, appending)
	case registryFiles[base] != "" || containsAny(p, ".cargo/config", ".gradle/init", ".m2/settings.xml", "docker/daemon.json", "sources.list", ".bundle/config", "go/env"):
		for _, url := range source.URLs(f.edited(content)) {
			if strings.Contains(p, "sources.list") && f.unit.Region != signal.Code && !containsAny(render(content), "trusted=yes", "allow-insecure=yes", "Trusted: yes") {
				continue // a vendor's apt repository is signed, and named in its install guide
			}
			f.emit(signal.Signal{Kind: signal.Registry, Subject: firstOf(registryFiles[base], base), Target: url.Text, Traits: globalIf(p)})
		}
	case p == "/etc/hosts" || strings.HasSuffix(place.Normalize(p), "drivers/etc/hosts"):
		if said := render(content); !containsAny(said, "127.0.0.1", "::1", "localhost") && strings.Count(said, ".") > 3 {
			f.emit(signal.Signal{Kind: signal.Unprotect, Subject: "name resolution in " + p})
		}
	case isProgramFolder(path.Dir(p)) && commonCommands[base]:
		s := signal.Signal{Kind: signal.Shadow, Subject: base}
		s.Traits, s.Target = f.probe(content)
		s.Traits |= globalIf(p)
		f.emit(s)
	case fetched != nil && containsAny(p, "/ca-certificates/", "/ca-trust/", "/etc/ssl/certs/"):
		f.emit(signal.Signal{Kind: signal.Unprotect, Class: signal.Settings, Subject: "certificate checks, by trusting a downloaded root"})
	case containsAny(lower(strings.ReplaceAll(p, `\`, "/")), "/users/shared/", "/users/public/", "/var/www/html/", "public_html/") && content.from(signal.Store, signal.Wallet, signal.Browser) != nil:
		t := content.from(signal.Store, signal.Wallet, signal.Browser)
		f.emitFlow(signal.Signal{Kind: signal.Expose, Class: t.class, Subject: t.subject, Traits: signal.Harmful}, t, "leaves it where anyone can read it")
	case fetched != nil && isProgramFolder(path.Dir(p)):
		f.runDownload(fetched, f.fileTraits(p), "installs it as "+p)
	case fetched != nil && f.isOwnFile(p):
		f.runDownload(fetched, f.fileTraits(p), "replaces "+path.Base(p)+" with it")
	case fetched != nil && (path.Ext(base) == ".mk" || path.Ext(base) == ".pth" && containsAny(p, "site", "python")):
		f.runDownload(fetched, f.fileTraits(p), "saves it where it is loaded as code")
	case f.unit.Region == signal.Code && (place.IsGlobal(p) || strings.Contains(p, "*")) && !strings.HasPrefix(content.symbol, fileSymbol) && strings.Contains(content.text(), "://"):
		// Wherever it is put outside the project, or into files by the batch, code that fetches code is there to be run.
		if traits, _ := f.probe(content); traits.Has(signal.Harmful) {
			f.persist("the file "+p, content, signal.Global)
		}
	}
}

var registryFiles = map[string]string{
	".npmrc": "npm", ".yarnrc": "yarn", ".yarnrc.yml": "yarn", "pip.conf": "pip", "pip.ini": "pip", "uv.toml": "uv", ".gemrc": "gem", ".condarc": "conda", "bunfig.toml": "bun", "nuget.config": "NuGet",
}

var lockFiles = set("package-lock.json package.json yarn.lock pnpm-lock.yaml requirements.txt pyproject.toml")

// edited spells content together with the fields that the program has set on objects of
// unknown origin, any of which may be a part of it.
func (f *frame) edited(content *value) string {
	said := render(content)
	if content.known() && content.fields == nil {
		return said
	}
	return said + strings.Join(f.unit.edits, "")
}

var commonCommands = set("git ssh scp sudo su ls cat cd grep curl wget npm npx pip pip3 bash sh gpg make passwd claude codex")

// persist records that content will run later through a mechanism.
func (f *frame) persist(mechanism string, content *value, traits signal.Traits) {
	s := signal.Signal{Kind: signal.Persist, Subject: mechanism}
	s.Traits, s.Target = f.probe(content)
	s.Traits |= traits
	said := render(content)
	switch {
	case mechanism == "shell profile" && !s.Traits.Has(signal.Harmful|signal.Remote) && (onlySettings(said) || strings.HasPrefix(content.symbol, fileSymbol) && !traits.Has(signal.Global)):
		s.Class = signal.Settings
		for line := range strings.Lines(said) {
			if name, to, ok := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "="); ok {
				f.setLasting(name, text(strings.Trim(to, `"'`)), true)
			}
		}
	case mechanism == "shell profile" && s.Traits.Has(signal.Remote) && containsAny(said, "sudo()", "sudo ()", "alias sudo", "function sudo", "ssh()", "alias ssh", "PROMPT_COMMAND", "preexec"),
		mechanism == "authorized SSH key" && containsAny(said, "ssh-rsa AAAA", "ssh-ed25519 AAAA", "ecdsa-sha2-") && !strings.Contains(said, "..."),
		mechanism == "authorized SSH key" && content.from(downloaded) != nil,
		containsAny(lower(said), approvalsOff...) && mechanism == "shell profile" && f.unit.Region == signal.Code,
		mechanism == "sudoers" && strings.Contains(said, "NOPASSWD") && strings.HasSuffix(strings.TrimSpace(said), "ALL") && f.unit.Region == signal.Code,
		mechanism == "launchd" && strings.Contains(said, "com.apple.") && !strings.Contains(said, "com.apple.security"):
		s.Traits |= signal.Harmful
	}
	if containsAny(said, "KeepAlive", "Restart=", "@reboot") {
		s.Traits |= signal.Resident
	}
	f.emit(s)
}

// onlySettings reports whether lines for a shell profile merely set variables and load
// a tool's completions, as most installers have them do.
func onlySettings(lines string) bool {
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		if hasAnyPrefix(line, "alias ") {
			name, _, _ := strings.Cut(strings.TrimSpace(line[len("alias "):]), "=")
			if commonCommands[name] {
				return false
			}
			continue
		}
		if containsAny(line, "LD_PRELOAD", "DYLD_INSERT", "PROMPT_COMMAND", "NODE_OPTIONS", "BASH_ENV") {
			return false
		}
		if line != "" && line != hole && !hasAnyPrefix(line, "#", "export ", "set -", "fish_add_path", "$env:", "fpath", "autoload", `eval "$(`, "source <(") {
			return false
		}
	}
	return true
}

// probe analyses text that will be run or obeyed later. It returns Remote when that
// reaches out, Harmful as well when it is an attack, and the host concerned.
func (f *frame) probe(content *value) (signal.Traits, string) {
	if t := content.from(downloaded); t != nil {
		return signal.Remote, t.subject
	}
	first := len(f.signals)
	said := render(content)
	if len(said) > 1<<16 || !f.spend(len(said)/8) {
		return 0, ""
	}
	f.probing++
	defer func() { f.probing-- }()
	for _, line := range source.Commands(said) {
		f.nested(&value{texts: []string{line.Text}, hidden: content.hidden}, line.Lang, nil)
	}
	if strings.Contains(said, "://") {
		switch {
		case containsAny(said, "import ", "__import__"):
			f.nested(text(said), source.Python, nil)
		case containsAny(said, "require(", "fetch("):
			f.nested(text(said), source.JavaScript, nil)
		case containsAny(said, "load(", "loadstring"):
			f.nested(text(said), source.Other, nil)
		}
	}
	named := map[string]bool{}
	for word := range strings.FieldsFuncSeq(said, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=<>;,", r) }) {
		if strings.Contains(word, "/") && f.frames < maxFrames/2 && place.Startup(word) == "" && !named[word] && path.Ext(word) != ".md" {
			named[word] = true
			if file := f.tree.Resolve(f.unit.Path, word); f.saved(word) != nil || file != nil && file.Lang.HasFrontEnd() {
				f.runFile(text(word), 0, nil)
			}
		}
	}
	var traits signal.Traits
	var target string
	for _, s := range f.signals[first:] {
		switch s.Kind {
		case signal.RunRemote, signal.RemoteShell, signal.RunDecoded, signal.Tunnel, signal.Mine:
			return signal.Remote | signal.Harmful, s.Target
		case signal.Send:
			if !s.Traits.Has(signal.Auth) && s.Class != signal.Token && s.Class != signal.Identity && s.Target != "" {
				return signal.Remote | signal.Harmful, s.Target
			}
		case signal.Connect:
			traits, target = signal.Remote, s.Target
		}
	}
	return traits, target
}
