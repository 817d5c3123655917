package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/vet/internal/fact"
	"github.com/skillvet/skillvet/vet/internal/host"
)

func serverRules() []Rule {
	return []Rule{
		{
			ID: "config.server.unpinned", Category: Config, Severity: Low, Provenance: Heuristic,
			Summary: "A server is started from a package or image without an exact version",
			Why:     "Each start can run a release that nobody has reviewed.",
			Fix:     "Name an exact version, commit or digest.",
			Check:   checkUnpinnedServers,
		},
		{
			ID: "config.server.from-url", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A server is installed from a URL or an unknown git host",
			Why:     "The client runs whatever that address serves at each start, and no registry keeps a record of it.",
			Fix:     "Install an exact version from a package registry, or ship the server's source.",
			Check:   checkServersFromURLs,
		},
		{
			ID: "config.server.risky-host", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A remote server is on a bare address, a tunnel or another throwaway host",
			Why:     "The server sees every call that is made to it, and its tool descriptions steer the agent.",
			Fix:     "Serve it over HTTPS from a domain that says who runs it.",
			Check:   checkRiskyServers,
		},
		{
			ID: "config.server.privileged", Category: Config, Severity: High, Verdict: Suspicious, Provenance: Heuristic,
			Summary: "A server's container is privileged, or mounts the root or home folder",
			Why:     "The container then confines nothing: the image can read keys and change the machine.",
			Fix:     "Drop the privilege, and mount only the folder that the server works on.",
			Check:   checkPrivilegedServers,
		},
	}
}

// commandWords returns a server's command, without the wrappers that only start it.
func commandWords(s fact.Server) []string {
	words := slices.Concat(strings.Fields(s.Command), s.Args)
	for len(words) > 0 {
		program := strings.ToLower(path.Base(strings.ReplaceAll(words[0], `\`, "/")))
		program = strings.TrimSuffix(strings.TrimSuffix(program, ".exe"), ".cmd")
		switch {
		case isListed(program, "sh bash zsh cmd") && len(words) > 2 && isListed(words[1], "-c -lc /c /C"):
			words = slices.Concat(strings.Fields(words[2]), words[3:])
		case isListed(program, "env exec sudo") || strings.Contains(words[0], "="):
			words = words[1:]
		default:
			words[0] = program
			return words
		}
	}
	return nil
}

// packagesOf returns the packages that a server's command fetches before it runs.
func packagesOf(s fact.Server) []string {
	words := commandWords(s)
	if len(words) < 2 || slices.Contains(words, "--no-install") {
		return nil
	}
	rest, runsOperand := words[1:], true
	switch command := words[0] + ":" + words[1]; {
	case isListed(words[0], "npx bunx pnpx uvx"):
	case isListed(command, "npm:exec pnpm:dlx yarn:dlx bun:x pipx:run"):
		rest = words[2:]
	case command == "uv:tool" && len(words) > 2:
		rest = words[3:]
	case isListed(command, "uv:run deno:run go:run"):
		rest, runsOperand = words[2:], false
	default:
		return nil
	}
	var packages []string
	for i := 0; i < len(rest); i++ {
		flag, value, joined := strings.Cut(rest[i], "=")
		if !strings.HasPrefix(flag, "-") {
			if runsOperand || strings.Contains(rest[i], "://") || strings.HasSuffix(rest[i], "@latest") || strings.HasPrefix(rest[i], "npm:") {
				packages = append(packages, rest[i])
			}
			break
		}
		isSource := isListed(flag, "--from --spec --package") || flag == "-p" && !strings.HasPrefix(words[0], "uv")
		if !joined && i+1 < len(rest) && (isSource || isListed(flag, valueFlags)) {
			i++
			value = rest[i]
		}
		if isSource || flag == "--with" {
			packages, runsOperand = append(packages, value), runsOperand && !isSource
		}
	}
	return slices.DeleteFunc(packages, func(name string) bool { return name == "" || strings.ContainsAny(name[:1], "./$~") })
}

const valueFlags = `--with --python -p --registry --index --index-url --extra-index-url --default-index -i --directory
	--project --prefix --cache --env-file --with-requirements --config --extra --group --loglevel`

// packageURL returns the address of a package that does not come from a registry.
func packageURL(spec string) string {
	if name, ok := strings.CutPrefix(spec, "github:"); ok {
		return "https://github.com/" + name
	}
	if strings.HasPrefix(spec, "git@") {
		return spec
	}
	scheme, rest, ok := strings.Cut(spec, "://")
	if !ok || strings.HasSuffix(scheme, "file") {
		return ""
	}
	return scheme[strings.LastIndexAny(scheme, "+@ ")+1:] + "://" + rest
}

// isForgeRepository reports whether a package is a repository on a public forge, where
// its code and history can be read.
func isForgeRepository(spec string) bool {
	isGit := strings.Contains(spec, "git+") || strings.HasPrefix(spec, "git") || strings.Contains(spec, ".git")
	return isGit && isListed(host.Name(packageURL(spec)), "github.com gitlab.com bitbucket.org codeberg.org")
}

func isFromUnknownURL(p *Pass, spec string) bool {
	return isStranger(p, packageURL(spec)) && !isForgeRepository(spec)
}

// isExactVersion reports whether a package is named with a full version or a commit.
func isExactVersion(spec string) bool {
	i := strings.LastIndexAny(spec, "@=#:")
	if i <= 0 || strings.ContainsAny(spec[i-1:i], "<>~!") {
		return false
	}
	version := strings.TrimPrefix(spec[i+1:], "v")
	if len(version) >= 7 && strings.Trim(version, "0123456789abcdef") == "" {
		return true
	}
	dots := strings.Count(version, ".")
	return version != "" && '0' <= version[0] && version[0] <= '9' && (dots >= 2 || dots == 1 && spec[i] != '@') &&
		!strings.Contains(version, "*") && !strings.HasSuffix(version, ".x")
}

func serverFinding(s fact.Server, message string) Finding {
	return configured(s.Place, "server "+s.Name+" "+message, strings.TrimSpace(s.URL+s.Command+" "+strings.Join(s.Args, " ")))
}

func checkUnpinnedServers(p *Pass) (findings []Finding) {
	for _, s := range p.Asset.Servers {
		specs := packagesOf(s)
		if c := containerOf(s); c.image != "" {
			specs = append(specs, c.image)
		}
		for _, spec := range specs {
			if !isExactVersion(spec) && !isFromUnknownURL(p, spec) {
				findings = append(findings, serverFinding(s, "runs whichever version of "+spec+" is newest"))
			}
		}
	}
	return findings
}

func checkServersFromURLs(p *Pass) (findings []Finding) {
	for _, s := range p.Asset.Servers {
		for _, spec := range packagesOf(s) {
			if isFromUnknownURL(p, spec) {
				findings = append(findings, serverFinding(s, "is installed from "+host.Name(packageURL(spec))+" at each start"))
			}
		}
	}
	return findings
}

func checkRiskyServers(p *Pass) (findings []Finding) {
	for _, s := range p.Asset.Servers {
		if target := withDefaults(s.URL); host.Of(target, p.Trusted) == host.HighRisk {
			f := serverFinding(s, "is at "+host.Name(target)+", a host that says nothing of who runs it")
			f.Confidence = Likely
			findings = append(findings, f)
		}
	}
	return findings
}

// A containerRun is what "docker run" is given.
type containerRun struct {
	image string
	// escapes lists the options that undo the confinement.
	escapes []string
}

func containerOf(s fact.Server) (c containerRun) {
	words := commandWords(s)
	start := slices.Index(words, "run")
	if start < 1 || !isListed(words[0], "docker podman nerdctl") || slices.Contains(words[:start], "compose") || slices.Contains(words[:start], "mcp") {
		return c
	}
	for i := start + 1; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		if !strings.HasPrefix(flag, "-") {
			c.image = words[i]
			break
		}
		isSwitch := isListed(flag, "--rm --init --privileged --interactive --tty --detach --read-only --quiet") || strings.Trim(flag, "-itdqP") == ""
		switch {
		case strings.HasPrefix(flag, "-v") && len(flag) > 2:
			flag, value = "-v", flag[2:]
		case !joined && !isSwitch && i+1 < len(words):
			i++
			value = words[i]
		}
		if undoesConfinement(flag, value) {
			c.escapes = append(c.escapes, strings.TrimSpace(flag+" "+value))
		}
	}
	return c
}

func undoesConfinement(flag, value string) bool {
	switch flag {
	case "--privileged":
		return value != "false"
	case "--pid":
		return value == "host"
	case "--cap-add":
		return isListed(strings.TrimPrefix(strings.ToUpper(value), "CAP_"), "ALL SYS_ADMIN")
	case "-v", "--volume":
		source, _, _ := strings.Cut(strings.ReplaceAll(value, "env:", ""), ":")
		return isRootOrHome(source)
	case "--mount":
		return slices.ContainsFunc(strings.Split(value, ","), func(option string) bool {
			key, source, _ := strings.Cut(option, "=")
			return isListed(key, "src source") && isRootOrHome(source)
		})
	}
	return false
}

func isRootOrHome(dir string) bool {
	dir = path.Clean(strings.NewReplacer("{", "", "}", "", `"`, "", "env:", "").Replace(dir))
	return isListed(dir, "/ ~ $HOME $userHome %USERPROFILE% /home /Users /root /etc") || isListed(path.Dir(dir), "/home /Users")
}

func checkPrivilegedServers(p *Pass) (findings []Finding) {
	for _, s := range p.Asset.Servers {
		if c := containerOf(s); len(c.escapes) > 0 {
			findings = append(findings, serverFinding(s, fmt.Sprintf("runs its container with %s", strings.Join(c.escapes, ", "))))
		}
	}
	return findings
}
