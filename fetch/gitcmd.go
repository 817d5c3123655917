package fetch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A gitRunner runs git on the sandbox's bare repository, with only those of the
// user's settings that are needed to reach a server.
type gitRunner struct {
	dir string // the sandbox
	env []string

	// guarded and anonymous say what a marketplace's entry was denied: redirects, and credentials.
	guarded, anonymous bool
}

func (g *gitRunner) repository() string { return filepath.Join(g.dir, "repo") }

func newGitRunner(ctx context.Context, b *sandbox, address string) (*gitRunner, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, failf("git is not installed, and this source is a git repository").is(errNoRepository).
			hint("install git, or vet an archive of the repository")
	}
	g := &gitRunner{dir: b.dir}
	// With GIT_DIR set git looks for no repository, so a candidate that the user
	// has changed into cannot supply settings.
	base := []string{"GIT_DIR=" + g.repository(), "LC_ALL=C"}
	var userConfig []string
	for _, variable := range os.Environ() {
		switch name, _, _ := strings.Cut(variable, "="); {
		case strings.HasPrefix(name, "GIT_CONFIG_"):
			userConfig = append(userConfig, variable)
		case !strings.HasPrefix(name, "GIT_") || isTransportVariable(name):
			g.env = append(g.env, variable)
		}
	}
	g.env = append(g.env, base...)
	// An older git ignores GIT_CONFIG_GLOBAL, and would obey all of the user's settings.
	version, err := g.output(ctx, nil, "version")
	if err != nil {
		return nil, failf("cannot run git: %v", err).hint("run: git version")
	}
	if err := needGit(version, 32, "to keep your git settings away from a repository"); err != nil {
		return nil, err
	}

	// The remote is named for the sake of includeIf "hasconfig:remote.*.url:...".
	reader := gitRunner{dir: g.dir, env: slices.Concat(g.env, userConfig)}
	listing, err := reader.output(ctx, nil, "-c", "remote.origin.url="+redact(address), "config", "--list", "--includes", "-z")
	if err != nil {
		return nil, failf("cannot read your git settings: %v", err).hint("run: git config --list")
	}
	kept, safeDirs := keptSettings(listing)
	protocols := "https:http:ssh:git:file"
	if b.guard != nil {
		if kept, protocols, err = g.restrict(ctx, b.guard, address, version, kept); err != nil {
			return nil, err
		}
	}
	// Give up on a silent server, unless the user's own settings say otherwise.
	settings := append([]setting{{"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "60"}}, kept...)

	// A local repository is served by a child that inherits files but not
	// GIT_CONFIG_COUNT. All other settings may be secret, and stay off the disk.
	if err := b.root.WriteFile("gitconfig", []byte(safeDirs), 0o600); err != nil {
		return nil, diskError(err)
	}
	g.env = append(g.env,
		"GIT_CONFIG_GLOBAL="+filepath.Join(g.dir, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	settings = append(settings,
		setting{"core.hooksPath", os.DevNull},
		setting{"core.attributesFile", os.DevNull},
		setting{"gc.auto", "0"},
		setting{"maintenance.auto", "false"},
		setting{"fetch.unpackLimit", "1"}, // one pack, not a file for each object
	)
	for i, host := range slices.Compact([]string{gitHub, gitHubHost()}) {
		if token := tokenFor(host); token != "" && !g.anonymous {
			// Git asks a helper only when that very host wants a login. The empty
			// value drops the user's helpers there, which would store the token.
			key, variable := "credential.https://"+host+".helper", fmt.Sprintf("VET_GIT_TOKEN_%d", i)
			helper := `!f() { test "$1" != get || printf 'username=x-access-token\npassword=%s\n' "$` + variable + `"; }; f`
			settings = append(settings, setting{key, ""}, setting{key, helper})
			g.env = append(g.env, variable+"="+token)
		}
	}
	g.env = append(g.env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", len(settings)))
	for i, s := range settings {
		g.env = append(g.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	return g, nil
}

// needGit refuses a git older than 2.minor, given what "git version" printed.
func needGit(version string, minor int, purpose string) error {
	var x, y int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &x, &y); err == nil && (x > 2 || x == 2 && y >= minor) {
		return nil
	}
	return failf("%.40s is too old: 2.%d or later is needed %s", strings.TrimSpace(version), minor, purpose).
		hint("update git, or vet an archive of the repository")
}

type setting struct{ key, value string }

// keptSettings picks from "git config --list -z" what concerns credentials,
// proxies, certificates, URL rewrites and ssh, and words safe.directory as a file.
func keptSettings(listing string) (settings []setting, safeDirs string) {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for record := range strings.SplitSeq(listing, "\x00") {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		switch section, _, _ := strings.Cut(key, "."); {
		case key == "safe.directory":
			safeDirs += "[safe]\n\tdirectory = \"" + quote.Replace(value) + "\"\n"
		case section == "credential", section == "http", section == "url" && strings.HasSuffix(key, ".insteadof"),
			key == "core.sshcommand", key == "ssh.variant", key == "core.askpass", key == "core.gitproxy":
			settings = append(settings, setting{key, value})
		}
	}
	return settings, safeDirs
}

func isTransportVariable(name string) bool {
	return slices.ContainsFunc([]string{"GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ASKPASS", "GIT_EXEC_PATH"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// stream runs git and hands its output to read. If read fails, git is killed.
func (g *gitRunner) stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var stderr tail
	pipeReader, pipeWriter := io.Pipe()
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env = g.dir, g.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, pipeWriter, &stderr
	cmd.WaitDelay = time.Second // A shared ssh connection outlives git and holds its stderr.
	isolate(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start git: %w", err)
	}
	done := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		_ = pipeWriter.Close()
		done <- err
	}()

	readErr := read(bufio.NewReaderSize(pipeReader, 64<<10))
	if readErr != nil {
		cancel()
	}
	_, _ = io.Copy(io.Discard, pipeReader)
	err := <-done
	if _, worded := errors.AsType[*failure](readErr); worded || err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return readErr
	}
	if summary := stderr.summary(); summary != "" {
		return errors.New(summary)
	}
	return errors.Join(readErr, err)
}

// maxGitOutput bounds a listing that is held in memory, such as a server's refs.
const maxGitOutput = 64 << 20

func (g *gitRunner) output(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	var out strings.Builder
	err := g.stream(ctx, stdin, func(r *bufio.Reader) error {
		n, err := io.Copy(&out, io.LimitReader(r, maxGitOutput+1))
		if n > maxGitOutput {
			return failf("git listed more than the limit of %s", byteCount(maxGitOutput))
		}
		return err
	}, args...)
	return out.String(), err
}

// tail keeps the end of git's stderr, to which a server can write without end.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4096
	t.text = append(t.text, p...)
	if extra := len(t.text) - keep; extra > 0 {
		// Drop whole words, since half a URL would escape redaction.
		t.text = bytes.TrimLeftFunc(t.text[extra:], func(r rune) bool { return r != ' ' && r != '\n' })
	}
	return len(p), nil
}

// summary is git's complaint on one line, without its boilerplate.
func (t *tail) summary() string {
	var lines []string
	for line := range strings.Lines(string(t.text)) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "fatal: "), "error: ")
		boilerplate := slices.ContainsFunc([]string{"hint:", "warning:", "Warning:", "Could not read from remote", "Please make sure", "and the repository"},
			func(prefix string) bool { return strings.HasPrefix(line, prefix) })
		if line != "" && !boilerplate {
			lines = append(lines, strings.TrimSuffix(line, "."))
		}
	}
	lines = slices.Compact(lines)
	return strings.Join(lines[:min(len(lines), 3)], "; ")
}
