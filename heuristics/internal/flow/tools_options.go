package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
)

// abbreviates reports whether PowerShell takes given for the flag called full.
func abbreviates(given, full string) bool { return len(given) > 1 && strings.HasPrefix(full, given) }

// isSetting reports whether a flag of powershell.exe takes a value that is not a script.
func isSetting(flag string) bool {
	return abbreviates(flag, "-executionpolicy") || abbreviates(flag, "-windowstyle") || flag == "-ep"
}

// isProgramFlag reports whether the next argument is the text of a program.
func isProgramFlag(flag string, lang source.Lang) bool {
	endsIn := func(letter string) bool {
		return len(flag) > 1 && len(flag) < 6 && flag[0] == '-' && flag[1] != '-' && strings.HasSuffix(flag, letter)
	}
	switch lang {
	case source.Shell, source.Python:
		return endsIn("c")
	case source.PowerShell:
		return abbreviates(flag, "-command") || flag == "/c" || flag == "/k"
	case source.JavaScript:
		return endsIn("e") || flag == "--eval" || flag == "eval" || flag == "-p" || flag == "--print"
	}
	return endsIn("e") || flag == "-r"
}

// withProgramApart splits a flag from a program that is joined to it, as in --eval=CODE.
func withProgramApart(args []*value, lang source.Lang) []*value {
	for i, arg := range args {
		s := arg.text()
		if !strings.HasPrefix(s, "-") {
			break
		}
		flag, code, ok := strings.Cut(s, "=")
		if !strings.HasPrefix(s, "--") && len(s) > 2 {
			flag, code, ok = s[:2], s[2:], lang != source.PowerShell && strings.ContainsAny(s, " ("+hole)
		}
		if ok && isProgramFlag(flag, lang) {
			return slices.Concat(args[:i], []*value{text(flag), {texts: []string{code}, taints: arg.taints, hidden: arg.hidden}}, args[i+1:])
		}
	}
	return args
}

// preloads are an interpreter's flags for a file that is read before the program.
var preloads = set("-r --require --import --loader --experimental-loader --preload --rcfile --init-file --env-file")

// isOption reports whether an interpreter's argument is, or belongs to, an option. A word
// after a flag is taken for its value unless it may be the name of a script.
func (c *command) isOption(i int, lang source.Lang) bool {
	word := c.args[i].text()
	if lang == source.Shell && strings.HasPrefix(word, "+") {
		return true
	}
	return hasAnyPrefix(c.word(i-1), "-", "+") && c.word(i-1) != "--" && lang != source.PowerShell && !containsAny(word, ".", "/", "$", "<", hole) &&
		c.saved(word) == nil && c.tree.Resolve(c.unit.Path, word) == nil
}
