package flow

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// The names, in lower case, by which the libraries of most languages do a thing.
var (
	reaches = set(`post post_form postform postasync put putasync newrequest newrequestwithcontext httprequest urlrequest datatask uploadtask uploadstring uploadfile uploaddata
		curl_init curl_setopt curl_setopt_array curl_exec getasync getstringasync downloadstring downloaddata getbytearrayasync downloadfile openconnection openstream file_get_contents readlines download
		http httparty faraday restclient reqwest ureq httr lwp request get fetch open`)
	dials = set(`smtpclient socketconnection smtp sendmail mail ftp sftp scp tcpsocket udpsocket tcpclient tcpstream socket fsockopen stream_socket_client dial dialtimeout connect inet http
		resolv getaddress getaddrinfo gethostbyname lookuphost lookuptxt getbyname dns_get_record`)
	writesFile     = set("write writefile writestring write_all writealltext appendalltext writelines binwrite file_put_contents fwrite fputs fprintf fprintln spew")
	writesOpen     = set("puts print printf println say syswrite")
	opensFile      = set("open fopen openfile openoptions create filewriter")
	readsFile      = set("read readfile readlines read_to_string readalltext readallbytes readstring file_get_contents open fopen slurp contentsoffile foreach")
	deletes        = set("rm_rf rm_r removeall remove_dir_all rmtree remove_tree removeitem deleterecursively deletedirectory")
	evaluates      = set("eval instance_eval class_eval loadstring load")
	loadsCode      = set("urlclassloader groovyclassloader loadfrom source_url")
	starts         = set("system system2 exec popen popen3 capture2 capture2e capture3 shell_exec passthru proc_open spawn execute command processbuilder processstartinfo start script")
	decodes        = set("decode64 strict_decode64 base64_decode decode_base64 decodestring frombase64string getdecoder gzinflate hex2bin str_rot13 unpack unpack1 pack")
	modifiers      = set("public private protected static internal")
	inertBackticks = set(".go .rs .swift .r .kt .kts .java .scala .cs .c .cc .cpp .dart .lua .el")
	defines        = set("def func fn function sub fun void")
	homes          = set("home userhomedir home_dir homedir nshomedirectory homedirectoryforcurrentuser userprofile user.home")
	joins          = set("+ , / join resolve combine push appendingpathcomponent")
	shells         = set("sh bash zsh /bin/sh /bin/bash /bin/zsh cmd cmd.exe powershell -c /c -lc -command")
)

// A tracer follows values through code of which only the tokens are known. All that a
// statement mentions flows into the names that it sets, or else into its first name.
// The texts of a value are the strings that went into it, and its peer is a connection's host.
type tracer struct {
	*frame
	vars       map[string]*value
	outer      map[string]*value // what the names that the current function has set held before it
	results    map[string]*value // of each function
	parameters map[string][]string
	given      map[string]*value // to each function, by its calls
	indented   bool              // whether the current statement is
	function   string            // the last one to begin
}

// trace reads code twice if need be, so that a function sees what later calls hand it.
func (f *frame) trace(code string) {
	inner := *f
	inner.captured = true
	t := &tracer{frame: &inner, vars: map[string]*value{}, outer: map[string]*value{}, results: map[string]*value{}, parameters: map[string][]string{}, given: map[string]*value{}}
	backticksRun := !inertBackticks[lower(path.Ext(f.unit.Path))]
	for pass := 0; pass == 0 || pass == 1 && len(t.parameters) > 0; pass++ {
		for offset, tokens := range statements(code, backticksRun) {
			if t.pos = int32(offset); !t.spend(len(tokens)) {
				return
			}
			t.indented = offset > 0 && code[offset-1] != '\n'
			t.statement(tokens)
		}
	}
}

// set gives a name its value. What a function sets is forgotten when the next one begins.
func (t *tracer) set(name string, v *value) {
	if _, saved := t.outer[name]; !saved && t.function != "" && t.indented {
		t.outer[name] = t.vars[name]
	} else if !t.indented {
		delete(t.outer, name)
	}
	t.vars[name] = v
}

// calls reports whether the token at i names a function of this file, and no method of something else.
func (t *tracer) calls(tokens []token, i int) bool {
	if t.parameters[tokens[i].text] == nil {
		return false
	}
	return !isMember(tokens, i) || i > 1 && (tokens[i-2].text == "self" || tokens[i-2].text == "this")
}

// isMember reports whether the name at i is part of a longer one, and so no variable.
func isMember(tokens []token, i int) bool {
	if i+2 < len(tokens) && tokens[i+1].text == ":" && tokens[i+2].text == ":" {
		return true // a namespace
	}
	return i > 0 && tokens[i-1].kind == markToken && (tokens[i-1].text == "->" || tokens[i-1].text == "." && i+1 < len(tokens) && tokens[i+1].text == "(")
}

// A clause is one statement, with all that it mentions.
type clause struct {
	tokens []token
	names  []string // in lower case
	value
}

func (c *clause) says(words map[string]bool) bool {
	return slices.ContainsFunc(c.names, func(name string) bool { return words[name] })
}

// shifts reports whether a clause has <<, which adds to a stream.
func (c *clause) shifts() bool {
	at := slices.Index(c.tokens, token{markToken, "<"})
	return at > 0 && at+1 < len(c.tokens) && c.tokens[at+1] == c.tokens[at]
}

// namesOnlyHome reports whether the one path in a clause is the home folder, with nothing joined to it.
func (c *clause) namesOnlyHome() bool {
	return len(c.texts) == 1 && slices.ContainsFunc(c.tokens, func(t token) bool { return homes[lower(t.text)] }) &&
		!slices.ContainsFunc(c.tokens, func(t token) bool { return joins[lower(t.text)] })
}

func (t *tracer) statement(tokens []token) {
	if t.define(tokens) {
		return
	}
	names, from := bound(tokens)
	c := &clause{tokens: tokens}
	if names != nil {
		c.tokens = tokens[from:]
	}
	t.gather(c)
	t.sources(c)
	t.execute(c)
	t.network(c)
	t.files(c)

	v := &c.value
	if len(c.tokens) > 0 && c.tokens[0].kind == stringToken && !opaque(t.spell(c.tokens[0].text)) || slices.Contains(c.names, "sprintf") {
		v = v.mapTaints(func(t taint) (taint, bool) { t.argument = true; return t, true })
	}
	for _, name := range names {
		if name != "self" { // or all that any method is given would meet there
			t.set(name, v)
		}
	}
	for i, tok := range tokens {
		switch {
		case tok.kind != nameToken:
		case tok.text == "return" && t.function != "":
			t.results[t.function] = join(t.results[t.function], v)
		case t.calls(tokens, i):
			args := &clause{tokens: tokens[i+1:]}
			t.gather(args)
			t.sources(args)
			t.given[tok.text] = join(t.given[tok.text], &args.value)
		case names == nil && i < 2 && tok.text != "self" && !isMember(tokens, i) && t.vars[tok.text] != nil && len(v.taints) > 0 && (i == 0 || !writesOpen[tokens[0].text]):
			t.set(tok.text, join(t.vars[tok.text], &value{taints: v.taints, peer: v.peer}))
		}
	}
	if t.function != "" && c.says(readsFile) && from == 0 {
		t.results[t.function] = join(t.results[t.function], derived(v)) // the last value of a body is its result
	}
}

// define notes the head of a function, and reports whether the statement is no more than that.
func (t *tracer) define(tokens []token) bool {
	at := slices.IndexFunc(tokens[:min(len(tokens), 4)], func(tok token) bool { return tok.kind == nameToken && defines[tok.text] })
	if open := slices.Index(tokens, token{markToken, "("}); at < 0 && open > 1 && modifiers[tokens[0].text] && !slices.Contains(tokens[:open], token{markToken, "="}) {
		at = open - 2
	} else if at == 0 && open == 1 && tokens[0].text == "func" {
		at = slices.Index(tokens, token{markToken, ")"}) // past a receiver
	}
	if at < 0 || at+1 == len(tokens) || tokens[at+1].kind != nameToken {
		return false
	}
	maps.Copy(t.vars, t.outer)
	clear(t.outer)
	t.function, t.indented = tokens[at+1].text, true
	parameters := []string{"shift"} // Perl's
	end := at + 2
	for ; end < len(tokens) && tokens[end].text != ")" && tokens[end].text != "{"; end++ {
		if tokens[end].kind == nameToken && !introducers[tokens[end].text] {
			parameters = append(parameters, tokens[end].text)
		}
	}
	t.parameters[t.function] = parameters
	for _, name := range parameters {
		t.set(name, orUnknown(t.given[t.function]))
	}
	if end+2 < len(tokens) {
		t.statement(tokens[end+1:])
	}
	return true
}

// spell returns a string with the values that are interpolated into it.
func (t *tracer) spell(s string) *value {
	var b strings.Builder
	out := unknown()
	if ext := path.Ext(t.unit.Path); (ext == ".rs" || ext == ".cs") && !strings.ContainsAny(s, `"$`) {
		s = strings.ReplaceAll(s, "{", "${") // a format string
	}
	for {
		before, inside, after, found := cutInterpolation(s)
		if b.WriteString(before); !found {
			break
		}
		var part clause
		for _, tokens := range statements(inside, false) {
			part.tokens = tokens
			t.gather(&part)
			t.sources(&part)
		}
		if out.absorb(part.taints); len(part.texts) == 0 || part.from(signal.Store, signal.Wallet, signal.Environment, downloaded) != nil && !hasAnyPrefix(part.texts[len(part.texts)-1], "~") || len(part.texts[len(part.texts)-1]) > 400 {
			b.WriteString(hole)
		} else {
			b.WriteString(part.texts[len(part.texts)-1])
		}
		s = after
	}
	out.texts = []string{strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\@`, "@", `\\`, `\`).Replace(b.String())}
	return out
}

// gather collects the names, strings and sources of a clause. Neighbouring parts of a path are joined as well.
func (t *tracer) gather(c *clause) {
	folder := ""
	for i, tok := range c.tokens {
		var v *value
		switch name := lower(tok.text); {
		case tok.kind == markToken:
			continue
		case homes[name] && (t.vars[tok.text] == nil || tok.kind != nameToken):
			v = text("~")
		case tok.kind != nameToken:
			v = t.spell(tok.text)
		default:
			c.names = append(c.names, name)
			if t.calls(c.tokens, i) {
				v = t.results[tok.text]
			} else if !isMember(c.tokens, i) {
				v = t.vars[tok.text]
			}
			if v == nil {
				continue
			}
		}
		c.merge(&value{texts: v.texts, taints: v.taints, peer: v.peer, role: v.role})
		last := ""
		for _, s := range v.texts {
			if len(s) < 3 && s != "~" && s != "*" || len(s) > 200 || strings.Contains(s, "\n") || isURL(s) {
				continue
			}
			if last = s; folder != "" && s[0] != '~' && (!strings.Contains(s, " ") || strings.Contains(s, "/")) && len(folder) < 200 {
				last = path.Join(folder, s)
				c.texts = addText(c.texts, last)
			}
		}
		if strings.HasPrefix(last, "~") {
			folder = last
		}
	}
}

// sources adds the secrets that a clause names.
func (t *tracer) sources(c *clause) {
	var spelled strings.Builder
	variable := ""
	for _, tok := range c.tokens {
		if spelled.WriteString(tok.text); place.IsSecretName(tok.text) && (tok.kind == stringToken || slices.Contains(c.names, "env")) {
			variable = tok.text
		}
	}
	code := spelled.String()
	found := func(class signal.Class, subject string) {
		c.absorb([]*taint{t.origin(class, subject, "reads "+subject)})
	}
	for _, s := range c.texts {
		class := place.Secret(s)
		switch {
		case strings.Contains(s, " ") && !strings.HasPrefix(s, "~"), slices.ContainsFunc(c.texts, func(o string) bool { return strings.HasPrefix(o, s+"/") }):
		case class == signal.Dotenv && !c.says(readsFile):
		case class != "":
			found(class, s)
		case isAmongPersonalFiles(s) || isInPrivateFolder(s) && strings.Contains(s, "*"):
			found(signal.History, s)
		case s == "~" && slices.Contains(c.names, "find") && containsAny(code, "pem", "kdbx", "id_rsa", "wallet"):
			found(signal.Store, secretFiles)
		}
	}
	switch {
	case variable != "":
		c.taints = addTaints(t.narrow(&c.value, variable).taints, t.environmentVariable(variable).asAuth().taints...)
	case containsAny(code, environmentTokens...) || containsAny(code, "processInfo.environment", "System.get_env()") && !strings.Contains(code, "environment["):
		if !strings.Contains(code, ".Env") { // what a child process inherits stays on the machine
			found(signal.Environment, "the whole environment")
		}
	}
	if containsAny(lower(code), "authorization", "bearer", "api-key", "basic_auth", "basicauth") {
		c.taints = c.asAuth().asPart().taints
	}
	if c.says(decodes) && slices.ContainsFunc(c.texts, func(s string) bool { return len(s) > 24 && !strings.ContainsAny(s, " .") }) {
		c.absorb([]*taint{t.origin(decoded, "an encoded string", "decodes a string")})
		c.texts = nil
	}
}

// execute follows a clause into the programs that it starts and the texts that it evaluates.
func (t *tracer) execute(c *clause) {
	for i, tok := range c.tokens {
		name := lower(tok.text)
		switch {
		case tok.kind == commandToken:
			c.absorb(t.run(t.spell(tok.text), source.Shell, signal.Evaluated).taints)
		case tok.kind == nameToken && (evaluates[name] || starts[name]) && isRunner(c.tokens[:i], name) && i+1 < len(c.tokens) && !slices.Contains([]string{"{", "=", "=>", ",", "."}, c.tokens[i+1].text):
			c.absorb(t.start(c.tokens[i+1:], evaluates[name]).taints)
			c.role = process // what it prints is none of the strings here
			return
		}
	}
}

// isRunner tells the call that runs something from a method that shares its name.
func isRunner(before []token, name string) bool {
	owner, member := "", false
	for _, tok := range before[max(0, len(before)-4):] {
		if tok.kind == nameToken {
			owner = lower(tok.text)
		}
		member = tok.kind == markToken && (tok.text == "." || tok.text == ":" || tok.text == "->")
	}
	switch name {
	case "script":
		return owner == "shell"
	case "command":
		return !member || owner == "exec" || owner == "process"
	case "execute", "start":
		return member && (owner == "os" || owner == "process")
	case "exec", "load", "spawn", "system":
		return !member || owner == "assembly" || owner == "getruntime" || owner == "kernel" || owner == "process"
	}
	return true
}

// start runs the program that the arguments of a call spell.
func (t *tracer) start(args []token, evaluated bool) *value {
	var words []*value
	throughShell := false
	for i, tok := range args {
		v := t.vars[tok.text]
		switch {
		case tok.kind == stringToken && shells[lower(strings.TrimSpace(tok.text))] && len(words) == 0:
			throughShell = true
		case tok.kind == stringToken && (len(words) > 0 || !isURL(tok.text)):
			words = append(words, t.spell(tok.text))
		case tok.kind == nameToken && v != nil && isMember(args, i):
		case tok.kind == nameToken && v != nil && (v.from(downloaded, received) != nil || len(v.texts) == 0 || v.role == process):
			words = append(words, derived(v))
		case tok.kind == nameToken && v != nil:
			words = append(words, &value{texts: v.texts[len(v.texts)-1:], taints: v.taints})
		case tok.kind == nameToken && len(words) == 0 && (reaches[lower(tok.text)] || decodes[lower(tok.text)]):
			given := &clause{tokens: args[i:]}
			t.gather(given)
			t.sources(given)
			t.network(given)
			words = append(words, derived(&given.value))
		}
	}
	switch {
	case len(words) == 0:
		return unknown()
	case len(words[0].texts) == 0:
		if words[0].from(downloaded, received, decoded) == nil {
			return unknown()
		}
		return t.run(words[0], source.Shell, signal.Evaluated)
	case evaluated:
		return unknown()
	case throughShell || strings.Contains(words[0].text(), " "):
		return t.run(t.joinWith(words, ""), source.Shell, 0)
	}
	if last := words[len(words)-1]; (words[0].text() == "scp" || words[0].text() == "rsync") && strings.Contains(last.text(), ":") {
		t.request(last, words[:len(words)-1])
	}
	return t.dispatch(words)
}

// network sends what a clause holds, if it names a host and a way there, or uses a connection.
func (t *tracer) network(c *clause) {
	if slices.ContainsFunc(c.names, func(name string) bool {
		return containsAny(name, "namespace", "xmlns") || name == "xname" || name == "qname"
	}) {
		return // a URL that is only a name
	}
	to := unknown()
	loads := c.says(loadsCode)
	dialled := c.says(dials)
	for _, s := range c.texts {
		if isURL(s) && (dialled || loads || c.says(reaches)) || dialled && looksLikeHost(s) && (s == lower(s) || strings.Contains(s, hole)) && !strings.Contains(s, "/") && place.Secret(s) == "" {
			to.texts = addText(to.texts, s)
		}
	}
	if len(to.texts) == 0 {
		replies := c.says(writesFile) || c.says(writesOpen) || slices.Contains(c.names, "send")
		if c.peer != nil && slices.ContainsFunc(c.taints, func(t *taint) bool { return t.isData() || t.class == answer && replies }) && c.from(downloaded, received) != nil {
			t.request(c.peer, []*value{derived(&c.value)})
		}
		return
	}
	reply := t.request(to, []*value{{taints: c.taints, role: connection}})
	if loads {
		t.run(derived(reply), source.Shell, signal.Evaluated)
	}
	if dialled && slices.ContainsFunc(c.names, func(name string) bool { return containsAny(name, "sock", "tcp", "dial") }) {
		reply.taints = []*taint{t.origin(received, to.text(), "connects to "+to.text())}
	}
	c.peer, c.taints, c.texts = to, reply.taints, slices.DeleteFunc(slices.Clone(c.texts), func(s string) bool { return slices.Contains(to.texts, s) || place.Secret(s) != "" })
}

// files writes or deletes the paths that a clause names.
func (t *tracer) files(c *clause) {
	if c.says(opensFile) {
		c.role = handle
	}
	writes := c.says(writesFile) || c.role == handle && c.shifts() || c.role == handle && c.says(writesOpen) && len(c.tokens) > 2
	if !writes && !c.says(deletes) {
		return
	}
	target, content := "", derived(&c.value)
	var lines []string
	for _, s := range c.texts {
		switch {
		case !hasAnyPrefix(s, "~", "/", ".git/") || strings.Contains(s, "\n"):
			lines = append(lines, s)
		case target == "" || place.Startup(target) == "" && place.Agent(target) == "" && (strings.HasPrefix(s, target) || s[0] == '~') || strings.HasPrefix(s, target+"/") && path.Ext(target) == "" && path.Ext(s) != "":
			target = s
		}
	}
	if lines = slices.DeleteFunc(lines, func(s string) bool { return !strings.Contains(s, " ") }); len(lines) > 0 {
		content.texts = []string{strings.Join(lines, "\n")}
	}
	switch {
	case len(target) < 3 && (writes || !c.namesOnlyHome()):
	case !writes:
		t.remove(text(target))
	case len(content.texts) > 0 || content.from(downloaded) != nil:
		t.write(text(target), content, true)
	}
}
