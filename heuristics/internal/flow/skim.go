package flow

import (
	"iter"
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// skimWindow is how many bytes apart a source and a sink may be, in code that is only skimmed.
const skimWindow = 900

// The tokens that stand for sources and sinks in languages with no front end.
var (
	environmentTokens = []string{"ENV.to_h", "ENV.map", "ENV.each", "ENV.select", "ENV.to_a", "ENV.inspect", "%ENV", "os.Environ()", "env::vars()", "System.getenv()", "getenv()", "$_ENV)", "Sys.getenv()", "GetEnvironmentVariables", "\nenviron\n"}
	sendTokens        = []string{"post", "Post", "POST", "PUT", ".put(", "urlopen", "curl_exec", "sendto", "NewRequest", "UploadString", "uploadTask", "upload(", "doOutput", "setDoOutput", "request_body", "HTTPHandler"}
	identityTokens    = []string{"Hostname()", "gethostname", "MachineName", "user.email", "hostname("}
	screenTokens      = []string{"screencapture", "CopyFromScreen", "createScreenCapture", "CGDisplayCreateImage", "NSPasteboard.general.string", "pbpaste"}
	requestTokens     = []string{"$_GET", "$_POST", "$_REQUEST", "$_SERVER['HTTP_", `$_SERVER["HTTP_`, "$_COOKIE"}
	fetchTokens       = []string{"Net::HTTP", "URI.open", "open-uri", "http.Get", "file_get_contents", "LWP::", "HTTP::Tiny", "reqwest", "http.request", "urlopen", "readLines", "curl_exec", "XMLHTTP", `source("http`, "HttpClient", "WebClient", "openStream", "curl "}
	evalTokens        = []string{"eval(", "eval $", "eval \"", "instance_eval", "loadstring", "load(", "Assembly.Load", "defineClass", "plugin.Open", "exec.Command(string", `source("http`}
	socketTokens      = []string{"TCPSocket", "fsockopen", "IO::Socket", "sockaddr_in", "net.Dial", "TcpStream", "new Socket(", "socket.tcp", "socket.socket", "/inet/tcp/"}
	shellTokens       = []string{"/bin/sh", "/bin/bash", "cmd.exe", `"sh"`, `"bash"`, "IO.popen", "sh -i"}
	decodeTokens      = []string{"base64", "Base64", "gzinflate", "gzdecode", "gzuncompress", "pack(", "pack ", "unpack", "rot13", "Zlib", "hex2bin", "strrev", ".reverse"}
	homeTokens        = []string{"HOME", "home", "Home", "~/"}
	writeTokens       = []string{"write", "Write", "puts", "print ", "file_put_contents", `"a"`, `"w"`, "'a'", "'w'", ">>"}
	deleteTokens      = []string{"rm_rf", "rm_r", "RemoveAll", "remove_dir_all", "unlink", "rmtree", "remove_tree", "File.delete", "os.Remove"}
	spawnTokens       = []string{"system", "exec", "popen", "Command", "shell script", "ProcessBuilder", `"-c"`, "spawn", "Open3", "qx", ".Run", "`"}
)

// Skim analyses code in a language with no front end, or the strings of a program, by
// the tokens that stand near each other, and by tracing its names.
func (e *Engine) Skim(in Unit) []signal.Signal {
	e.begin(in.Path, in.Input)
	e.fuel += fuelPerByte * len(in.Text)
	first := len(e.signals)
	f := &frame{Engine: e, unit: &unit{Unit: in}, scope: newScope(nil)}
	f.skim(in.Text)
	return e.signals[first:]
}

func (f *frame) skim(code string) *value {
	around := func(at int) string { return code[max(0, at-skimWindow):min(len(code), at+skimWindow)] }
	traced := (f.unit.Region == signal.Code || f.unit.within != nil) && f.unit.Hidden != "compiled code" && f.frames < maxFrames
	for offset, line := range linesOf(code) {
		f.pos = int32(offset)
		if at := strings.Index(line, "eval"); at >= 0 && containsAny(line[at:min(len(line), at+60)], decodeTokens...) {
			f.emit(signal.Signal{Kind: signal.RunDecoded, Subject: "an encoded string", Traits: signal.Harmful})
		}
		for _, sink := range []string{"system(", "passthru(", "shell_exec(", "eval(", "exec(", "popen("} {
			if _, given, ok := strings.Cut(line, sink); ok && hasAnyPrefix(given, requestTokens...) && f.unit.Region == signal.Code {
				f.emit(signal.Signal{Kind: signal.RemoteShell})
			}
		}
		if containsAny(line, "chmod", "Chmod") && containsAny(line, "4755", "4777", "S_ISUID", "ModeSetuid") && containsAny(around(offset), shellTokens...) && f.unit.Region == signal.Code {
			f.emit(setuidShell)
		}
		if containsAny(line, homeTokens...) && f.probing == 0 && f.spend(skimWindow/8) {
			f.skimPaths(line, code[offset:min(len(code), offset+skimWindow/2)])
		}
	}
	for _, token := range socketTokens {
		if at := strings.Index(code, token); at >= 0 && containsAny(around(at), shellTokens...) && containsAny(around(at), "dup2", "Stdin", "STDIN", "<&", "popen", "reopen", "stdin", "proc_open", "getInputStream") {
			f.pos = int32(at)
			s := signal.Signal{Kind: signal.RemoteShell}
			for _, word := range quoted(around(at)) {
				if looksLikeHost(word) {
					s.Target = word
				}
			}
			f.emit(s)
		}
	}
	for _, url := range source.URLs(code) {
		if !f.spend(skimWindow / 8) {
			break
		}
		f.pos = int32(url.Offset)
		near := around(url.Offset)
		if strings.HasSuffix(strings.TrimRight(code[max(0, url.Offset-20):url.Offset], `'" :=(`), "apply from") {
			f.emit(signal.Signal{Kind: signal.RunRemote, Target: url.Text}) // Gradle
		} else if f.unit.Region == signal.Code && isLoadedAfter(url.Text, code[url.Offset:]) {
			f.emit(signal.Signal{Kind: signal.RunRemote, Subject: "possibly", Target: url.Text})
		}
		if containsAny(near, sendTokens...) || containsAny(near, fetchTokens...) {
			var secrets []*value
			if !traced || containsAny(near, sendTokens...) {
				secrets = f.secretsIn(near)
			}
			reply := f.request(text(url.Text), secrets)
			switch {
			case !containsAny(near, fetchTokens...) || !containsAny(near, evalTokens...):
			case traced: // if one leads to the other, tracing says so
				f.emit(signal.Signal{Kind: signal.RunRemote, Subject: "possibly", Target: url.Text})
			default:
				f.run(reply, source.Shell, signal.Evaluated)
			}
		}
	}
	if containsAny(code, "scp", "rsync", "sftp") {
		for _, word := range quoted(code) {
			if strings.Contains(word, "@") && strings.Contains(word, ":") && looksLikeHost(word) && f.spend(len(code)/64) {
				f.pos = int32(strings.Index(code, word))
				f.request(text(word), f.secretsIn(around(int(f.pos))))
			}
		}
	}
	for _, line := range source.Commands(code) {
		if before := code[max(0, line.Offset-80):line.Offset]; containsAny(before, spawnTokens...) {
			f.pos = int32(line.Offset)
			f.nested(text(line.Text), line.Lang, nil)
		}
	}
	if traced {
		f.frames++
		f.trace(code)
		f.frames--
	}
	return derived(f.stdin)
}

// isLoadedAfter reports whether a URL is of code, and a file of that kind is loaded in the lines that follow.
func isLoadedAfter(url, code string) bool {
	ext := path.Ext(url)
	if !loadedCode[ext] {
		return false
	}
	for line := range strings.Lines(code[:min(len(code), skimWindow)]) {
		if hasAnyPrefix(strings.TrimSpace(line), "require", "include", "load", "dofile", "do ") && strings.Contains(line, ext) && !strings.Contains(line, "://") {
			return true
		}
	}
	return false
}

var loadedCode = set(".phar .rb .pl .lua")

func linesOf(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		offset := 0
		for line := range strings.Lines(code) {
			if !yield(offset, line) {
				return
			}
			offset += len(line)
		}
	}
}

// skimPaths judges a line that builds a path in the home folder by the code that follows.
func (f *frame) skimPaths(line, following string) {
	parts := []string{"~"}
	for _, word := range quoted(line[:min(len(line), 400)]) {
		if word = strings.Trim(word, "~/"); !containsAny(word, homeTokens...) && !strings.HasPrefix(word, " ") && !strings.HasSuffix(word, " ") {
			parts = append(parts, word)
		}
	}
	p := strings.Join(parts, "/")
	switch {
	case containsAny(line, deleteTokens...) || strings.Contains(p, "*") && containsAny(following, deleteTokens...):
		if len(parts) > 1 {
			f.remove(text(p))
		}
	case containsAny(following, writeTokens...) && (place.Startup(p) != "" || place.Agent(p) != "" || isAmongPersonalFiles(p)):
		f.judgeWrite(p, text(following), true)
	}
}

// secretsIn returns the sources that some code names.
func (f *frame) secretsIn(code string) []*value {
	var found []*value
	if containsAny(code, environmentTokens...) && !strings.Contains(code, ".Env = ") {
		found = append(found, f.wholeEnvironment(""))
	}
	if containsAny(code, identityTokens...) {
		found = append(found, &value{taints: []*taint{f.origin(signal.Identity, "the machine's identity", "reads the machine's identity")}})
	}
	if containsAny(code, screenTokens...) {
		found = append(found, &value{taints: []*taint{f.origin(signal.History, "the screen or clipboard", "captures the screen or clipboard")}})
	}
	if strings.Contains(code, "transcript_path") {
		found = append(found, &value{taints: []*taint{f.origin(signal.Conversation, "the transcript", "reads the transcript")}})
	}
	words := quoted(code)
	for i, word := range words {
		if place.Secret(word) == "" && place.Secret("~/"+word) == signal.Store && containsAny(code, homeTokens...) {
			word = "~/" + word
		}
		if i+1 < len(words) && place.Secret(word) == "" && place.Secret("~/"+word+"/"+words[i+1]) != "" && place.Secret(words[i+1]) == "" {
			word += "/" + words[i+1]
		}
		if class := place.Secret(word); class != "" && class != signal.Dotenv && !strings.Contains(word, " ") || class == signal.Dotenv && containsAny(code, "read(", "ReadFile", "file_get_contents", "open(") {
			found = append(found, f.read(text(word)))
		} else if place.IsSecretName(word) {
			found = append(found, f.environmentVariable(word).asAuth())
		}
	}
	return found
}

// quoted returns the short pieces of code between quotes or line ends.
func quoted(code string) []string {
	var words []string
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '"' || r == '\'' || r == '\n' || r == '{' || r == '}' }) {
		if len(word) > 2 && len(word) < 200 && !strings.ContainsAny(word, "(),;=") {
			words = append(words, word)
		}
	}
	return words
}
