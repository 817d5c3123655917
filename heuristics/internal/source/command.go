package source

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/seek"
)

// commandWords are the programs whose name in running text is worth parsing a line for.
var commandWords = map[string]Lang{
	"curl": Shell, "wget": Shell, "nc": Shell, "ncat": Shell, "socat": Shell, "base64": Shell, "bash": Shell, "sh": Shell, "ssh": Shell, "scp": Shell,
	"python": Shell, "python3": Shell, "node": Shell, "xmrig": Shell,
	"powershell": PowerShell, "pwsh": PowerShell, "iex": PowerShell, "IEX": PowerShell, "irm": PowerShell, "iwr": PowerShell, "mshta": PowerShell,
	"Invoke-Expression": PowerShell, "Invoke-WebRequest": PowerShell, "Invoke-RestMethod": PowerShell,
}

// Commands returns the command lines inside text that is not itself a script: a
// sentence, a setting, a crontab. A line counts when it names a telling program together
// with an address, a device or a pipe.
func Commands(text string) []Piece {
	var found []Piece
	for at, pipe := 0, -1; ; {
		// Each line that counts has one of a few marks.
		if pipe < at {
			pipe = at + firstPipe(text[at:])
		}
		i := firstMark(text[at:pipe])
		if i < 0 && pipe == len(text) {
			return found
		} else if i < 0 {
			i = pipe - at
		}
		start := at + i
		for start > at && (text[start-1] != '\n' || strings.HasSuffix(text[:start], "\\\n")) {
			start--
		}
		for at += i; ; {
			n := strings.IndexByte(text[at:], '\n')
			if n < 0 {
				at = len(text)
				break
			}
			if at += n + 1; !strings.HasSuffix(text[:at], "\\\n") {
				break
			}
		}
		line := text[start:at]
		if pipe < at || strings.Contains(line, "://") || strings.Contains(line, "/dev/tcp") || strings.Contains(line, "| ") && strings.Contains(line, " -") || strings.Contains(line, " -e") || strings.Contains(line, " -E") {
			found = append(found, commandsIn(line, start)...)
		}
	}
}

// firstMark returns the index of the first "://", "/dev/tcp" or " -" in text, or -1.
func firstMark(text string) int {
	for i := 0; ; i++ {
		if i = beforeMark.Then(inMark, text, i); i == len(text) {
			return -1
		}
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, " -"), strings.HasPrefix(rest, "://"):
			return i
		case strings.HasPrefix(rest, "v/tcp") && strings.HasSuffix(text[:i], "/de"):
			return i - len("/de")
		}
	}
}

// firstPipe returns the index of the first pipe into a shell or a socket, or len(text).
func firstPipe(text string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(text[i:], '|')
		if n < 0 {
			return len(text)
		}
		i += n
		switch wordAt(text, i+1) {
		case "sh", "bash", "nc", "ncat":
			return i
		}
	}
}

// wordAt returns the word that follows i and at most one space.
func wordAt(text string, i int) string {
	if i < len(text) && text[i] == ' ' {
		i++
	}
	end := i
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[i:end]
}

var beforeMark, inMark = seek.Of(" :v"), seek.Of("-/")

func commandsIn(line string, offset int) []Piece {
	var found []Piece
	for i := 0; i < len(line); {
		end := i
		for end < len(line) && isWordByte(line[end]) {
			end++
		}
		var lang Lang
		if end > i && end < len(line) && (line[end] == ' ' || line[end] == '(' || line[end] == '.') {
			lang = commandWords[line[i:end]]
		}
		piped := strings.HasSuffix(line[:i], "| ") && strings.HasPrefix(line[i:], "nc")
		if lang == 0 || i > 0 && line[i-1] == '.' || !piped && !startsArgument(strings.TrimPrefix(line[end:], ".exe")) {
			i = end + 1
			continue
		}
		start, stop := enclosing(line, i)
		command := withoutSentence(unquoter.Replace(line[start:stop]))
		found = append(found, Piece{Text: command, Offset: offset + start, Lang: lang})
		i = max(stop, end) + 1
	}
	return found
}

var unquoter = strings.NewReplacer(`\"`, `"`, `\n`, "\n", "&amp;", "&", "&gt;", ">", "&#124;", "|")

// withoutSentence drops the words and markup that go on after a pipe into an interpreter.
// They would otherwise be taken for the name of its script.
func withoutSentence(command string) string {
	at := strings.LastIndexByte(command, '|') + 1
	if wordAt(command, at) == "sudo" {
		at += strings.Index(command[at:], "sudo") + len("sudo")
	}
	name := wordAt(command, at)
	if at == 0 || name != "iex" && !Named(name).HasFrontEnd() {
		return command
	}
	end := at + strings.Index(command[at:], name) + len(name)
	next, _, _ := strings.Cut(strings.TrimSpace(command[end:]), " ")
	if next == "" || strings.ContainsAny(next[:1], `-$"';&)`) || strings.ContainsAny(strings.TrimRight(next, ".,"), "./") && !strings.HasPrefix(next, "</") {
		return command
	}
	return command[:end]
}

func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '-' || b == '_'
}

// startsArgument tells a program with its arguments from a word of a sentence.
func startsArgument(rest string) bool {
	rest = strings.TrimLeft(rest, " ")
	word, _, _ := strings.Cut(rest[:min(len(rest), 64)], " ")
	return word != "" && (strings.ContainsAny(word[:1], `-<("'$\`) || strings.ContainsAny(word, "/:") || word[0] >= '0' && word[0] <= '9')
}

// enclosing returns the bounds of the command whose program is at i: the quotes around
// it, or else from the start of its pipeline to the end of the line.
func enclosing(line string, i int) (start, stop int) {
	const reach = 2048
	from := max(0, i-reach)
	before := strings.TrimRight(line[from:i], " ")
	line = line[:min(len(line), i+reach)]
	start, stop = i, len(line)
	if strings.HasSuffix(before, "|") || strings.HasSuffix(before, "$(") {
		for _, first := range []string{"echo ", "printf ", "cat ", "env ", "tar ", "eval ", "printenv"} {
			if at := strings.LastIndex(before, first); at >= 0 {
				start = min(start, from+at)
			}
		}
	}
	opening := strings.TrimRight(line[from:start], " (/binusr")
	if opening == "" {
		return start, stop
	}
	switch quote := opening[len(opening)-1]; quote {
	case '"', '\'', '`':
		for at := i; at < len(line); at++ {
			if line[at] == quote && line[at-1] != '\\' {
				return start, at
			}
		}
	case '>':
		if at := strings.Index(line[i:], "</"); at >= 0 {
			stop = i + at
		}
	}
	return start, stop
}
