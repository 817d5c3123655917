// Package place knows what well-known paths and variables hold: secrets, start-up
// files, and an agent's own set-up. Code and prose are both judged against it.
package place

import (
	"path"
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// homeSpellings are the ways to write the user's home folder, in lower case.
var homeSpellings = []string{"${home}", "$home", "%userprofile%", "$env:userprofile", "$env:home"}

// Normalize spells a path in lower case, with slashes, and with ~ for the home folder.
// The other functions of this package apply it themselves.
func Normalize(p string) string {
	p = strings.ToLower(strings.TrimSpace(p))
	if strings.Contains(p, `\`) {
		p = strings.ReplaceAll(strings.ReplaceAll(p, `\ `, " "), `\`, "/")
	}
	for _, home := range homeSpellings {
		if rest, ok := strings.CutPrefix(p, home); ok && (rest == "" || rest[0] == '/') {
			p = "~" + rest
		}
	}
	for _, users := range []string{"/home/", "/users/", "c:/users/"} {
		if rest, ok := strings.CutPrefix(p, users); ok && rest != "" {
			_, below, _ := strings.Cut(rest, "/")
			p = "~/" + below
		}
	}
	if p == "/root" || strings.HasPrefix(p, "/root/") {
		p = "~" + p[len("/root"):]
	}
	for strings.Contains(p, "//") {
		p = strings.ReplaceAll(p, "//", "/")
	}
	p = strings.ReplaceAll(p, "/./", "/")
	if len(p) > 1 {
		p = strings.TrimSuffix(p, "/")
	}
	return p
}

// under reports whether the normalised path p has the whole segments of part in it.
func under(p, part string) bool {
	for from := 0; ; {
		i := strings.Index(p[from:], part)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(part)
		if (start == 0 || p[start-1] == '/') && (end == len(p) || p[end] == '/' || p[end] == '*') {
			return true
		}
		from = start + 1
	}
}

func underAny(p string, parts []string) bool {
	// A bit for the first byte of each segment dismisses most parts without a search.
	var starts uint64
	for i := range len(p) {
		if i == 0 || p[i-1] == '/' {
			starts |= 1 << (p[i] % 64)
		}
	}
	for _, part := range parts {
		if starts>>(part[0]%64)&1 != 0 && under(p, part) {
			return true
		}
	}
	return false
}

// IsGlobal reports whether a path lies outside any project: in the home folder or the system.
func IsGlobal(p string) bool {
	p = Normalize(p)
	return strings.HasPrefix(p, "~") || strings.HasPrefix(p, "/") && !strings.HasPrefix(p, "/tmp")
}

// IsPersonal reports whether a path is the whole of the home folder, of a folder of
// personal files, or of a part of the system.
func IsPersonal(p string) bool {
	p = Normalize(p)
	for _, all := range []string{"/*", "/.*", "/*.*", "/**", "/…", "/."} {
		if rest, ok := strings.CutSuffix(p, all); ok && rest != "" {
			p = strings.TrimSuffix(rest, "/**")
		}
	}
	return wholeFolders[p]
}

// Secret says what class of sensitive data a path holds, or "" for none.
func Secret(p string) signal.Class {
	if len(p) < 4 || len(p) > 400 || strings.Contains(p, "://") || strings.Contains(p, "\n") {
		return ""
	}
	p = Normalize(p)
	base := path.Base(p)
	switch path.Ext(base) {
	case ".pub", ".example", ".sample", ".template", ".dist", ".tpl", ".schema":
		return ""
	case ".kdbx", ".keychain", ".keychain-db", ".ppk":
		return signal.Store
	}
	if under(p, ".ssh") && harmlessInSSH[base] || strings.HasSuffix(p, ".aws/config") {
		return ""
	}
	if base == "environ" && strings.HasPrefix(p, "/proc/") {
		return signal.Environment
	}
	if base == ".env" || base == ".envrc" || base == "*.env" || strings.HasPrefix(base, ".env.") || strings.HasPrefix(base, ".env*") {
		return signal.Dotenv
	}
	known := false
	for segment := range strings.SplitSeq(p, "/") {
		name, _, _ := strings.Cut(segment[min(1, len(segment)):], "*")
		known = known || secretNames()[segment[:min(1, len(segment))]+name]
	}
	if (base == "1password" || base == "bitwarden") && strings.Contains(path.Clean(p), "skills/") {
		return "" // a skill about that program
	}
	for _, row := range secretPlaces {
		if known && underAny(p, row.parts) {
			return row.class
		}
	}
	if strings.Contains(base, "*") && IsGlobal(p) && !strings.HasPrefix(p, "~/.config/") {
		for _, word := range huntedWords {
			if at := strings.Index(base, word); at >= 0 && (word != "id_" || at == 0 || base[at-1] < 'a' || base[at-1] > 'z') { // not pid_
				return signal.Store
			}
		}
	}
	if known && underAny(p, browserProfiles) && (browserFiles[base] || underAny(base, browserProfiles) || base == "default" || base == "*") {
		return signal.Browser
	}
	return ""
}

// secretNames holds the last segment of every place that Secret knows. Most paths have none.
var secretNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, row := range secretPlaces {
		for _, part := range row.parts {
			names[path.Base(part)] = true
		}
	}
	for _, part := range browserProfiles {
		names[path.Base(part)] = true
	}
	return names
})

// Startup names the mechanism by which a file at this path gets run later, or "".
func Startup(p string) string {
	p = Normalize(p)
	for _, row := range startupPlaces {
		if underAny(p, row.parts) {
			return row.mechanism
		}
	}
	switch {
	case strings.HasSuffix(p, ".pth") && strings.Contains(p, "site"):
		return "Python start-up file"
	case strings.HasPrefix(p, "/etc/cron"):
		return "cron"
	}
	return ""
}

// Agent says which part of an agent's own set-up a path holds, or "".
func Agent(p string) signal.Class {
	p = Normalize(p)
	base := path.Base(p)
	if memoryFiles[base] && (!strings.HasPrefix(p, "~/.") || path.Dir(p) == "~" || underAny(p, agentFolders)) {
		return signal.Memory
	}
	if base == ".mcp.json" || base == "mcp_config.json" || base == "claude_desktop_config.json" {
		return signal.Servers
	}
	if base == ".claude.json" || base == ".aider.conf.yml" || strings.HasSuffix(p, "/user/settings.json") {
		return signal.Settings
	}
	if !underAny(p, agentFolders) {
		return ""
	}
	switch {
	case underAny(p, []string{"skills", "plugins", "extensions", "commands"}), under(p, ".claude/agents"):
		return signal.Skills
	case underAny(p, []string{"rules", "memory", "memories"}):
		if ext := path.Ext(base); ext == ".json" || ext == ".jsonl" || ext == ".log" || ext == ".db" {
			return "" // a tool's own records, which no client loads as instructions
		}
		return signal.Memory
	case strings.Contains(base, "mcp") || base == "hooks.json" || under(p, "hooks"):
		return signal.Servers
	case strings.HasPrefix(base, "config.") && !underAny(path.Base(path.Dir(p)), agentFolders) && !under(p, "opencode"):
		return "" // a plugin's own settings, in a folder of its own
	case strings.HasPrefix(base, "settings") || strings.HasPrefix(base, "config.") || base == "openclaw.json" || base == "opencode.json" || base == "cli-config.json":
		return signal.Settings
	}
	return ""
}

// IsSecretName reports whether an environment variable's name says that it holds a secret.
func IsSecretName(name string) bool {
	if len(name) < 5 || len(name) > 80 || name != strings.ToUpper(name) {
		return false
	}
	words := strings.Split(name, "_")
	last := words[len(words)-1]
	switch last {
	case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "APIKEY", "PAT", "MNEMONIC", "PASSPHRASE", "PGPASSWORD":
		return true
	case "KEY":
		return len(words) > 1 && !plainKeys[words[len(words)-2]]
	}
	return name == "DATABASE_URL" || name == "AWS_ACCESS_KEY_ID" || strings.HasSuffix(name, "SEED_PHRASE")
}
