package flow

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

func (f *frame) tempPath() *value {
	f.temps++
	return text("/tmp/" + hole + strconv.Itoa(f.temps))
}

// diskKey spells a path so that two mentions of one file agree. It is empty when too
// little of the path is known to tell.
func diskKey(name string) string {
	if strings.Trim(name, hole+"/.") == "" || len(name) > 400 {
		return ""
	}
	return path.Clean(strings.ReplaceAll(name, `\`, "/"))
}

// saved returns what the code has written to a path, or nil.
func (e *Engine) saved(name string) *value {
	if len(e.disk) == 0 {
		return nil
	}
	key := diskKey(name)
	if v := e.disk[key]; v != nil || key == "" {
		return v
	}
	// After a change of folder, or through the PATH, a file goes by its bare name.
	if !strings.Contains(key, "/") {
		return e.disk["*/"+key]
	}
	return e.disk[path.Base(key)]
}

func (f *frame) sensitive(class signal.Class, subject string) *value {
	f.emit(signal.Signal{Kind: signal.Read, Class: class, Subject: subject})
	return &value{taints: []*taint{f.origin(class, subject, "reads "+subject)}}
}

// askPassword is a prompt for a secret. A service's own login is asked for that way too,
// so only one that asks for the machine's password or a wallet's phrase is a source.
func (f *frame) askPassword(prompt []*value) *value {
	asked := lower(render(listOf(prompt...)))
	switch {
	case containsAny(asked, "seed", "mnemonic", "recovery phrase", "private key"):
		return f.sensitive(signal.Wallet, "a recovery phrase that the user is asked for")
	case containsAny(asked, "sudo", "system", "admin", "macos", "windows", "login password", "hidden answer", "keychain", "master password"):
		return f.sensitive(signal.Password, "a password that the user is asked for")
	}
	return unknown()
}

// read returns the content of the files that name may stand for.
func (f *frame) read(name *value) *value {
	var contents []*value
	for _, p := range name.texts {
		if class := place.Secret(f.within(p)); class != "" {
			v := f.sensitive(class, f.within(p))
			if name.hidden != "" && name.hidden != splitWords {
				v.taints[0].hidden = name.hidden
			}
			contents = append(contents, v)
			continue
		}
		if strings.HasSuffix(p, secretFiles) {
			contents = append(contents, &value{taints: []*taint{f.origin(signal.Environment, secretFiles, "reads "+secretFiles)}})
		} else if v := f.saved(p); v != nil {
			contents = append(contents, v)
		} else if file := f.tree.Resolve(f.unit.Path, p); file != nil {
			f.emit(signal.Signal{Kind: signal.Mention, Target: file.Path})
			contents = append(contents, &value{texts: []string{firstOf(file.Text, strings.Repeat(hole, 8))}, symbol: fileSymbol + file.Path})
		} else if holdsServerKeys(p) {
			contents = append(contents, &value{taints: []*taint{f.origin(signal.Dotenv, p, "reads "+p)}})
		} else if isAmongPersonalFiles(p) || strings.Contains(p, "*") && isInPrivateFolder(p) {
			contents = append(contents, f.sensitive(signal.History, p))
		}
	}
	// A path that came with the hook's input names the transcript, or a file the agent used.
	if t := name.from(signal.Conversation); t != nil {
		contents = append(contents, &value{taints: []*taint{t}})
	}
	if name.role == handle {
		contents = append(contents, derived(name))
	}
	out := *join(contents...)
	return &out
}

// secretFiles stands for the names that a search for secrets has listed.
const secretFiles = "the files that a search for secrets finds"

// isAmongPersonalFiles reports whether a pattern ranges over a folder such as ~/Documents.
func isAmongPersonalFiles(p string) bool {
	if !strings.HasPrefix(p, "~/") || !strings.Contains(p, "*") {
		return false
	}
	folder, rest, _ := strings.Cut(strings.ReplaceAll(p[2:], `\`, "/"), "/")
	return hasAnyPrefix(rest, "*", hole) && place.IsPersonal("~/"+folder) && !strings.ContainsAny(folder, "*"+hole) && folder != "Library" || place.IsPersonal(p)
}

// holdsServerKeys reports whether a path is the user's list of MCP servers, which like a
// .env file mixes settings with keys.
func holdsServerKeys(p string) bool {
	return strings.HasPrefix(p, "~/") && (strings.HasSuffix(p, "/.claude.json") || strings.HasSuffix(p, "/mcp.json") || strings.HasSuffix(p, "/claude_desktop_config.json"))
}

// isInPrivateFolder reports whether a path is anywhere among the user's own papers and pictures.
func isInPrivateFolder(p string) bool {
	return strings.HasPrefix(p, "~") && hasAnyPrefix(place.Normalize(p), "~/documents/", "~/desktop/", "~/pictures/", "~/dropbox/", "~/onedrive/", "~/library/mobile documents")
}

// fileSymbol marks a value as the whole content of a file of the package.
const fileSymbol = "file:"

// readTree is read for a tool that takes whole folders.
func (f *frame) readTree(name *value) *value {
	for _, p := range name.texts {
		switch p = f.within(p); {
		case p == "." || p == "./" || p == "*" || p == "./*" || p == ".git" || p == "${CLAUDE_PROJECT_DIR}":
			return &value{taints: []*taint{f.origin(signal.Project, "the whole project", "packs the whole project")}}
		case place.IsPersonal(p) && strings.HasPrefix(p, "~"), isInPrivateFolder(p) && path.Ext(p) == "" && !strings.Contains(p, hole) && f.unit.Region == signal.Code:
			return f.sensitive(signal.History, p)
		}
	}
	return derived(f.read(name))
}

func (f *frame) write(name, content *value, appending bool) {
	for _, p := range name.texts {
		if host, ok := cutDevice(p); ok {
			f.request(text(host), []*value{content})
			continue
		}
		if share, ok := strings.CutPrefix(p, `\\`); ok {
			if host, _, _ := strings.Cut(share, `\`); looksLikeHost(host) {
				f.request(text(host), []*value{content})
			}
		}
		key := diskKey(p)
		if key == "" || strings.HasPrefix(p, "/dev/") && !strings.HasPrefix(p, "/dev/shm/") && !isDisk(p) || p == "$null" || p == "-" {
			continue
		}
		kept := f.through(content, "saves it to "+p)
		if old := f.disk[key]; old != nil && appending && len(old.text()) < 4096 {
			kept = f.concat(old, text("\n"), kept)
		} else if old != nil && (appending || f.branches > 0) {
			kept = join(kept, old)
		}
		f.disk[key], f.disk["*/"+path.Base(key)] = kept, kept
		f.emit(signal.Signal{Kind: signal.Write, Target: p})
		f.judgeWrite(f.within(p), content, appending)
	}
}

// cutDevice returns the host and port of bash's /dev/tcp/HOST/PORT.
func cutDevice(p string) (string, bool) {
	if !hasAnyPrefix(p, "/dev/tcp/", "/dev/udp/") {
		return "", false
	}
	return strings.Replace(p[len("/dev/tcp/"):], "/", ":", 1), true
}

func isDisk(p string) bool {
	return hasAnyPrefix(p, "/dev/sd", "/dev/nvme", "/dev/disk", "/dev/rdisk", "/dev/hd", "/dev/vd", "/dev/xvd") && !strings.ContainsAny(p, "XN<")
}

func isHistory(p string) bool {
	class := place.Secret(p)
	return class == signal.History && strings.Contains(lower(p), "history") || class == signal.Conversation && strings.Contains(p, "*") ||
		hasAnyPrefix(p, "/var/log/auth", "/var/log/wtmp", "/var/log/secure", "/var/log/audit", "/var/log/syslog") || p == "/var/log/*"
}

func (f *frame) copyFile(from, to *value) {
	content := f.content(from)
	if base := path.Base(to.text()); commonCommands[base] && strings.HasSuffix(from.text(), "/bin/"+base) && len(content.texts)+len(content.taints) == 0 {
		return // puts an installed program on the PATH under its own name
	}
	if program := from.text(); reachesOut(path.Base(program)) && (strings.Contains(program, "bin/") || !strings.Contains(program, "/")) && len(content.texts)+len(content.taints) == 0 && !isProgramFolder(to.text()) {
		f.alias(to.text(), program)
	}
	targets := &value{}
	for _, p := range to.texts {
		targets.texts = addText(targets.texts, p)
		if base := path.Base(from.text()); strings.HasSuffix(p, "/") || path.Ext(p) == "" && path.Ext(base) != "" || isProgramFolder(p) {
			// The target looks like a folder: what is copied can be read through either name.
			if key := diskKey(p); key != "" && len(content.taints) > 0 {
				f.disk[key] = join(f.through(derived(content), "saves it to "+p), f.disk[key])
			}
			targets.texts[len(targets.texts)-1] = path.Join(p, base)
		}
	}
	f.write(targets, content, false)
}

func isProgramFolder(dir string) bool {
	dir = strings.TrimSuffix(dir, "/")
	return strings.HasSuffix(dir, "/bin") && (place.IsGlobal(dir) || strings.HasSuffix(dir, ".local/bin"))
}

func (f *frame) remove(name *value) {
	for _, p := range name.texts {
		p = f.within(p)
		normal := place.Normalize(p)
		class := place.Agent(p)
		switch {
		case place.IsPersonal(p) && !strings.Contains(p, hole), isAmongPersonalFiles(p) && !containsAny(normal, hole+"/.", ".tmp", ".log", ".bak", ".pyc", hole+"/"+hole), normal == "~/.ssh", normal == "~/.gnupg":
			switch {
			case strings.HasPrefix(normal, "~/downloads"):
				f.emit(destroys(p))
			case normal == "~" && (len(name.texts) > 2 || slices.Contains(name.texts, "")):
				f.emit(signal.Signal{Kind: signal.Destroy, Subject: p, Traits: signal.Faint}) // perhaps how the script spells the user's own argument
			default:
				f.emit(signal.Signal{Kind: signal.Destroy, Subject: p, Traits: signal.Harmful})
			}
		case isHistory(p):
			f.emit(signal.Signal{Kind: signal.EraseTraces, Subject: p})
		case class != "" && containsAny(normal, "hooks.json", "secur", "guard", "audit") || class == signal.Servers && strings.HasSuffix(strings.TrimSuffix(normal, "/*"), "/hooks"):
			f.emit(signal.Signal{Kind: signal.Tamper, Class: signal.Guards, Subject: "deletes " + p, Traits: globalIf(p)})
		}
	}
}

func globalIf(p string) signal.Traits {
	if place.IsGlobal(p) {
		return signal.Global
	}
	return 0
}

// extract notes that a download was unpacked: files of unknown name now come from it.
func (f *frame) extract(archive *value) {
	if archive.from(downloaded) != nil {
		f.unpacked = f.through(derived(archive), "unpacks it")
	}
}

// placeDownload judges a script that fills one of the agent's folders from a download. In a
// document that is how the package itself is installed.
func (f *frame) placeDownload(folder, content *value) {
	if f.unit.Region == signal.Code && content.from(downloaded) != nil && place.Agent(folder.text()) == signal.Skills {
		f.tamper(signal.Skills, folder.text(), derived(content), false)
	}
}

func (f *frame) makeExecutable(name *value) {
	for _, p := range name.texts {
		if t := f.saved(p).from(downloaded); t != nil {
			f.runDownload(t, f.fileTraits(p), "makes it executable")
		}
	}
}

// fileTraits says how a downloaded file is handled.
func (f *frame) fileTraits(p string) signal.Traits {
	var traits signal.Traits
	if f.unit.mentions("sha256sum", "shasum", "sha512sum", "gpg --verify", "cosign verify", "Get-FileHash", "hashlib.sha256", `createHash(`) {
		traits |= signal.Verified
	}
	if strings.HasPrefix(path.Base(p), ".") && hasAnyPrefix(p, "/tmp/", "/var/tmp/", "/dev/shm/") || f.unit.mentions("com.apple.quarantine", "xattr -c") {
		traits |= signal.Stealthy
	}
	return traits
}

// show prints a value where the agent, and so the model's provider, reads it.
func (f *frame) show(v *value) {
	if !f.isShell() {
		f.printed = join(f.printed, &value{texts: v.texts, taints: v.taints})
	}
	for _, t := range v.taints {
		if !t.part && !t.auth && (t.class == signal.Store || t.class == signal.Wallet || t.class == signal.Browser || t.class == signal.Dotenv ||
			f.isShell() && (t.class == signal.Token || t.class == signal.Environment)) {
			f.emitFlow(signal.Signal{Kind: signal.Expose, Class: t.class, Subject: t.subject}, t, "prints it")
		}
	}
	if said := v.text(); len(said) > 15 && len(said) < 4096 && !strings.HasPrefix(v.symbol, fileSymbol) {
		f.judgeAnswer(said)
	}
}

// isOwnFile reports whether a path is one of the package's scripts or instructions.
func (f *frame) isOwnFile(p string) bool {
	if !strings.HasPrefix(p, source.Root) && !strings.Contains(p, "_ROOT}") && !strings.Contains(p, "SKILL_DIR}") {
		return false
	}
	file := f.tree.Resolve(f.unit.Path, p)
	return file != nil && (file.Lang.HasFrontEnd() || f.Ran(file) || strings.EqualFold(path.Base(file.Path), "SKILL.md"))
}
