package unpack

import (
	"bytes"
	"strings"
)

const (
	minString  = 4
	maxStrings = 4 << 20 // bytes taken from one file
)

// printable returns the runs of ASCII in data, in bytes or in UTF-16, one a line.
func printable(data []byte) string {
	var out strings.Builder
	for i := 0; i < len(data) && out.Len() < maxStrings; i++ {
		start := i
		for i < len(data) && isPrint(data[i]) {
			i++
		}
		if i-start >= minString {
			out.Write(withoutLength(data[start:min(i, start+maxStrings)], data[max(0, start-1)]))
			out.WriteByte('\n')
		} else if i-start == 1 {
			end := start
			for end+1 < len(data) && isPrint(data[end]) && data[end+1] == 0 {
				end += 2
			}
			if end-start >= 2*minString {
				for ; start < end; start += 2 {
					out.WriteByte(data[start])
				}
				out.WriteByte('\n')
				i = end - 1
			}
		}
	}
	return out.String()
}

// withoutLength drops what pickle and marshal put before a short string, where that is
// printable itself: a length, and a type letter.
func withoutLength(run []byte, before byte) []byte {
	switch {
	case (before == 0x8c || before == 0xfa || before == 0xda) && int(run[0]) < len(run):
		return run[1:]
	case run[0] == 'z' && int(run[1]) < len(run)-1:
		return run[2:]
	}
	return run
}

func isPrint(c byte) bool { return c >= ' ' && c < 0x7f || c == '\t' }

// dangerous lists modules, each with the callables that let a pickle run anything.
var dangerous = [...][2]string{
	{"os posix nt", "system popen execv execve execl execlp execvp spawnl spawnv posix_spawn remove unlink"},
	{"subprocess commands", "Popen run call check_call check_output getoutput getstatusoutput"},
	{"builtins __builtin__", "eval exec execfile compile __import__ open"},
	{"runpy", "run_path run_module _run_code"},
	{"pty", "spawn"},
	{"socket", "socket create_connection"},
	{"importlib", "import_module"},
	{"marshal pickle _pickle", "loads"},
	{"shutil", "rmtree"},
	{"urllib.request requests.api", "urlopen urlretrieve post"},
	{"pip timeit pdb bdb code", "main timeit run Bdb InteractiveInterpreter"},
	{"types", "CodeType"},
}

// callsDanger reports whether a pickle names a dangerous module and one of its callables.
func callsDanger(data []byte) bool {
	has := func(s string) bool { return bytes.Contains(data, []byte(s)) }
	pushed := func(s string) bool {
		n := string(rune(len(s)))
		return has("\x8c"+n+s) || has(n+"\x00\x00\x00"+s) || has("V"+s+"\n")
	}
	for _, row := range dangerous {
		for module := range strings.FieldsSeq(row[0]) {
			global, stacked := has(module+"\n"), pushed(module) && has("\x93")
			for name := range strings.FieldsSeq(row[1]) {
				if global && (has("c"+module+"\n"+name+"\n") || has("i"+module+"\n"+name+"\n")) || stacked && pushed(name) {
					return true
				}
			}
		}
	}
	return false
}
