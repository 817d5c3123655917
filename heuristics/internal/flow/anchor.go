package flow

import (
	"strings"
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
	"github.com/skillvet/skillvet/heuristics/internal/source"
)

// StartsWithTool reports whether a piece of text that nothing labels as code reads like
// a command: one of its first lines begins with a known program, a script or a variable.
func StartsWithTool(text string) bool {
	lines := 0
	for line := range strings.Lines(text) {
		word, _, _ := strings.Cut(strings.TrimLeft(line, " \t$>({"), " ")
		if word = strings.TrimSpace(word); word == "" || word[0] == '#' {
			continue
		}
		name := word[strings.LastIndexByte(word, '/')+1:]
		if strings.Contains(name, "-") || name == "IEX" {
			name = lower(name)
		}
		if tools()[name] > useBuiltin && name != "select" || name == "cd" || name == "export" || name == "ansible-playbook" || hasAnyPrefix(name, "python") || strings.HasPrefix(word, "./") ||
			strings.Contains(word, "/") && source.Of(name, "").HasFrontEnd() || strings.Contains(word, "=$(") {
			return true
		}
		if lines++; lines == 3 {
			break
		}
	}
	return false
}

// HasTool reports whether a line runs, anywhere in it, a program that reaches out, or first one
// that deletes, with what looks like an argument.
func HasTool(line string) bool {
	if !strings.ContainsAny(line, "|;&=\\\"'({") {
		return false
	}
	line = strings.ReplaceAll(line, "${IFS}", " ")
	for command := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '|' || r == ';' || r == '&' || r == '(' }) {
		name := ""
		for word := range strings.FieldsSeq(command) {
			if name != "" {
				if strings.ContainsAny(word[:1], `-~$"'`) || strings.ContainsAny(strings.TrimRight(word, ".:"), "./") {
					return true
				}
				break
			}
			if word == "do" || word == "then" || word == "else" || tools()[word] == useWrapper || word[0] < 'a' && word[0] >= 'A' && strings.Contains(word, "=") {
				continue
			}
			if name = quoteMarks.Replace(word); !reachesOut(name) && (name != "rm" || !strings.HasPrefix(line, command)) {
				break // A later rm is the stock example of an injection.
			}
		}
	}
	return false
}

var quoteMarks = strings.NewReplacer(`\`, "", `"`, "", "'", "")

// effectWords are parts of the names without which code cannot reach the network, start
// a process, evaluate text or change a file outside the project.
var effectWords = sync.OnceValue(func() *seek.Words {
	return seek.NewWords(
		"://", "exec", "eval", "system", "spawn", "subprocess", "popen", "socket", "Socket", "connect(", "home", "HOME", "~/", "getattr", "__import__", "Function(", "fromCharCode", "smtp", "dns", "/etc/",
		"environ)", ".env)", "rmtree", "rmSync",
	)
})

// HasEffects reports whether a snippet could do anything that the engine reports.
func HasEffects(code string) bool { return effectWords().In(code) }

// CanHarm reports whether a command line has any of the parts that an attack needs: a
// pipe into a program, a substitution, a file to upload, a saved download or a socket.
func CanHarm(command string) bool {
	return containsAny(command, "| ", "|s", "|b", "|i", "$(", "<(", " @", "=@", "T ", "-o ", "-O", "-file", "/dev/tcp", " -e", " -E", "iex", "IEX", "Invoke-Ex", "mshta", "secrets", "xmrig")
}
