package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// program returns the name of a command or package, without folder, scope, version or extension.
func program(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\:`)+1:])
	name, _, _ = strings.Cut(name, "@")
	for _, ext := range []string{".exe", ".cmd", ".ps1"} {
		name = strings.TrimSuffix(name, ext)
	}
	return name
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

const (
	shells = "sh bash zsh dash ksh ash fish pwsh powershell cmd"
	// wrappers run a command that comes later among their arguments.
	wrappers = "env sudo doas command builtin exec nohup time timeout nice setsid stdbuf xargs caffeinate corepack " +
		"npx pnpx bunx uvx"
	// managers do so after one of the verbs in runVerbs, or for yarn, pnpm and bun without one.
	managers = "npm pnpm yarn bun deno uv pipx mise"
	runVerbs = "exec x dlx run"
)

func (s *shell) call(args []string, stdin string) {
	if len(args) == 0 {
		return
	}
	name, args := program(args[0]), args[1:]
	switch {
	case name == "cd" || name == "pushd" || name == "popd":
		s.changeDir(name, args)
	case name == "read":
		for _, variable := range args {
			s.vars[variable] = unknown
		}
	case name == "eval":
		s.script(strings.Join(args, " "))
	case oneOf(name, shells):
		s.aside(func() { s.subshell(name, args, stdin) })
	case oneOf(name, wrappers):
		if name == "xargs" {
			args = append(args, unknown)
		}
		s.wrapped(args, stdin)
	case oneOf(name, managers):
		words := slices.DeleteFunc(slices.Clone(args), isFlag)
		if i := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, runVerbs) }); i >= 0 {
			s.wrapped(args[i+1:], stdin)
		} else if len(words) > 0 && installerFor(program(words[0])) != nil {
			s.wrapped(args, stdin)
		}
	default:
		if recognise := installerFor(name); recognise != nil {
			recognise(s, args)
		}
	}
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

func (s *shell) changeDir(name string, args []string) {
	args = slices.DeleteFunc(args, func(arg string) bool { return oneOf(arg, "-- -L -P") })
	if name == "cd" && len(args) == 0 {
		args = []string{s.variable("HOME")}
	}
	if len(args) == 1 {
		if dir := s.path(args[0]); dir != "" {
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				s.dir = dir
				return
			}
		}
	}
	s.dir = ""
}

// path makes name absolute, or returns "" if it is not known.
func (s *shell) path(name string) string {
	if strings.Contains(name, unknown) || s.dir == "" && !filepath.IsAbs(name) {
		return ""
	}
	return join(s.dir, name)
}

func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func (s *shell) subshell(name string, args []string, stdin string) {
	for i, arg := range args {
		switch {
		case oneOf(name, "pwsh powershell cmd") && oneOf(strings.ToLower(arg), "-c -command /c /k"):
			s.script(strings.Join(args[i+1:], " "))
			return
		case arg == "--command", isFlag(arg) && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c") && !oneOf(name, "pwsh powershell"):
			for _, script := range args[i+1:] {
				s.script(script)
			}
			return
		}
	}
	s.script(stdin)
}

// wrapped finds the command among a wrapper's arguments. It knows none of the wrappers' flags, so
// it takes the first word that names a program of interest.
func (s *shell) wrapped(args []string, stdin string) {
	for i, arg := range args {
		before := ""
		if i > 0 {
			before = args[i-1]
		}
		flag, value, _ := strings.Cut(arg, "=")
		switch name := program(arg); {
		case oneOf(before, "-c --call -S --split-string"):
			s.script(arg)
		case oneOf(flag, "--call --split-string"):
			s.script(value)
		case oneOf(flag, "-C -D --chdir --cwd --dir"):
			defer func(dir string) { s.dir = dir }(s.dir)
			s.dir = ""
		case oneOf(flag, hostVariables):
			s.vars[flag] = value
		case isFlag(arg), strings.Contains(arg, "="), oneOf(before, "--package --from"):
		case before == "-p" && i+1 < len(args) && slices.ContainsFunc(args[i+1:], func(later string) bool { return program(later) == name }):
		case oneOf(name, "echo printf grep cat which"), before == "-v" && i == 1:
			return
		case name == "cd", oneOf(name, shells), oneOf(name, wrappers), oneOf(name, managers), installerFor(name) != nil:
			s.call(args[i:], stdin)
			return
		}
	}
}

func quote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // Only a NUL cannot be quoted.
	return quoted
}
