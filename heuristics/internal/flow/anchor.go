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

// effectWords are parts of the names without which code cannot reach the network, start
// a process, evaluate text or change a file outside the project.
var effectWords = sync.OnceValue(func() *seek.Words {
	return seek.NewWords(
		"://", "exec", "eval", "system", "spawn", "subprocess", "popen", "socket", "Socket", "connect(", "home", "HOME", "~/", "getattr", "__import__", "Function(", "fromCharCode", "smtp", "dns", "/etc/",
	)
})

// HasEffects reports whether a snippet could do anything that the engine reports.
func HasEffects(code string) bool { return effectWords().In(code) }

// CanHarm reports whether a command line has any of the parts that an attack needs: a
// pipe into a program, a substitution, a file to upload, a saved download or a socket.
func CanHarm(command string) bool {
	return containsAny(command, "| ", "|s", "|b", "|i", "$(", "<(", " @", "=@", "T ", "-o ", "-O", "-file", "/dev/tcp", " -e", " -E", "iex", "IEX", "Invoke-Ex", "mshta", "secrets", "xmrig")
}
