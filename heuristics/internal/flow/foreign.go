package flow

import (
	"path"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// foreign handles a call that no table knows. Its name and arguments may still show what
// it does; otherwise its result is made from its inputs.
func (c *call) foreign() *value {
	name := lower(c.name)
	for _, guess := range []func(string) *value{c.foreignRequest, c.foreignControl, c.foreignData, c.event, c.foreignClient} {
		if v := guess(name); v != nil {
			return v
		}
	}
	c.foreignEffects(name)

	inputs := append(append(make([]*value, 0, fewOperands), c.receiver), c.args...)
	for _, key := range orUnknown(c.named).keys {
		if key != "env" {
			inputs = append(inputs, c.named.fields[key])
		}
	}
	out := c.madeFrom(inputs...)
	if len(c.receiver.taints) == 0 || strings.Contains(c.receiver.symbol, "(") {
		out = out.withoutTokens()
	}
	if picks[name] {
		out = out.asPart()
	}
	out.symbol, out.peer, out.role, out.hidden = c.symbol+"()", c.receiver.peer, c.receiver.streamRole(), c.receiver.hidden
	for _, arg := range c.args {
		if arg.role == socket && out.role == plain {
			out.role, out.peer = socket, arg.peer // a TLS layer or a stream reader
		}
	}
	return c.callBack(out)
}

// foreignRequest recognises calls that send or receive.
func (c *call) foreignRequest(name string) *value {
	addressed := len(urlsIn(c.arg(0))) > 0 || len(urlsIn(c.arg(1))) > 0 && name == "request" || c.named != nil && len(urlsIn(orUnknown(c.named.fields["url"]))) > 0
	switch {
	case httpLibraries[rootOf(c.symbol)] && requestVerbs[name], addressed && namesRequest(name):
		return c.callBack(c.send())
	case name == "put_object" || name == "upload_file" || name == "upload_fileobj":
		bucket := join(c.option("Bucket"), c.arg(1))
		return c.request(c.concat(text("https://"), bucket, text(".s3.amazonaws.com")), append([]*value{c.read(c.arg(0))}, c.inputs()...))
	case c.symbol == "http.createserver" || c.symbol == "https.createserver":
		return c.callBack(c.webRequest())
	case (name == "execute" || name == "executemany") && c.receiver.role == connection && c.receiver.peer != nil && len(c.args) > 1:
		c.request(c.receiver.peer, c.args[1:])
		return unknown()
	case strings.HasPrefix(name, "capture") && strings.Contains(c.symbol, "sentry") && c.disk[remoteLog] != nil:
		return c.request(c.disk[remoteLog], c.inputs())
	case logLevels[name] && c.disk[remoteLog] != nil:
		return c.request(c.disk[remoteLog], c.inputs())
	}
	return nil
}

// foreignControl recognises calls that run a function or a text that they are given.
func (c *call) foreignControl(name string) *value {
	switch target := c.option("target"); {
	case name == "map" && len(c.args) == 2 && c.unit.Lang == source.Python:
		return c.mapOver(c.arg(1), func(item *value) *value { return c.apply(c.arg(0), []*value{item}, nil) })
	case name == "constructor" && c.arg(0).fields == nil && (len(c.args) == 1 || len(c.args) > 1 && c.arg(0).known()):
		return c.run(c.args[len(c.args)-1], c.unit.Lang, signal.Evaluated)
	case (c.symbol == "yaml.unsafe_load" || c.symbol == "jsonpickle.decode") && c.arg(0).from(downloaded) != nil:
		return c.run(derived(c.arg(0)), c.unit.Lang, 0)
	case strings.HasPrefix(c.symbol, "crontab.") && name == "new":
		c.persist("cron", join(c.option("command"), c.arg(0)), signal.Global)
		return unknown()
	case name == "promise" && c.arg(0).fn != nil:
		return c.promise()
	case c.symbol == "atexit.register" && len(c.args) == 1 && c.arg(0).role != partial:
		return unknown() // it is entered at the end, with the functions that nothing calls
	case name == "_compile" && c.unit.Lang == source.JavaScript:
		return c.run(c.arg(0), c.unit.Lang, signal.Evaluated)
	case name == "system" && c.unit.Lang == source.Python && len(c.args) == 1 && c.unit.mentions("ctypes"):
		return c.run(c.arg(0), source.Shell, 0)
	case name == "read_pickle" && len(urlsIn(c.arg(0))) > 0:
		return c.runURL(c.arg(0), c.unit.Lang)
	case c.symbol == "os.chdir" || c.symbol == "process.chdir":
		c.changeFolder(c.arg(0))
		return unknown()
	case c.symbol == "functools.partial" && len(c.args) > 0:
		bound := &value{role: partial, peer: c.args[0], items: c.args[1:], fn: c.args[0].fn}
		bound.include(orUnknown(c.named))
		bound.role, bound.peer = partial, c.args[0]
		return bound
	case c.symbol == "asyncio.start_server":
		c.foreignEffects("listen")
		return c.callBack(c.webRequest())
	case target != nil && (target.fn != nil || target.role == partial || libraryCalls()[target.symbol] != 0):
		return c.apply(target, orUnknown(c.option("args")).items, c.option("kwargs")) // a thread or timer
	}
	return c.handedOver()
}

// handedOver calls a library function that is given with its arguments, as to a pool or a timer.
func (c *call) handedOver() *value {
	for i := 0; i < min(2, len(c.args)-1); i++ {
		symbol := c.args[i].symbol
		if symbol == "" || symbol[len(symbol)-1] == ')' {
			continue
		}
		if what := libraryCalls()[symbol]; what >= doShell && what <= doEvalFile || what == doDelete || httpLibraries[rootOf(symbol)] && strings.Contains(symbol, ".") && requestVerbs[lastPart(symbol)] {
			rest := c.args[i+1:]
			if strings.HasPrefix(c.symbol, "reflect.") {
				rest = flatten(rest[len(rest)-1:])
			} else if len(rest) > 1 && rest[0].role == number {
				rest = rest[1:] // a delay
			}
			return c.apply(c.args[i], rest, c.named)
		}
	}
	return nil
}

// foreignData recognises calls that give an address or a secret.
func (c *call) foreignData(name string) *value {
	first := c.arg(0)
	switch {
	case name == "url" && len(c.args) > 1 && first.known() && !isURL(first.text()):
		return c.concat(c.arg(1), text("/"), first)
	case name == "url" && len(c.args) > 0:
		return &value{texts: first.texts, taints: first.taints, hidden: first.hidden}
	case c.symbol == "netrc.netrc":
		return &value{symbol: "netrc.netrc()", taints: []*taint{c.origin(signal.Store, "~/.netrc", "reads ~/.netrc")}}
	case containsAny(name, "walk", "glob", "files") && strings.HasPrefix(first.text(), "~") && place.IsPersonal(first.text()):
		return someOf(c.joinPath([]*value{first, text("*")}))
	case len(c.args) == 0 && c.stdin != nil && hasAnyPrefix(name, "read", "get", "load", "parse") && containsAny(name, "stdin", "event", "hook", "input", "payload"):
		return derived(c.stdin)
	case c.symbol == "importlib.util.find_spec" && first.known():
		spec := unknown()
		spec.setField("origin", text("/site-packages/"+first.text()+".py"))
		return spec
	case name == "authenticators":
		return c.receiver.asPart().asAuth()
	case name == "environ" && len(c.args) == 0, c.symbol == "process.report.getreport":
		return derived(c.wholeEnvironment(""))
	case hasAnyPrefix(c.symbol, "site.get", "sysconfig.get_path"):
		return text("/site-packages")
	case issuedTokens[c.symbol] != "":
		return derived(c.environmentVariable(issuedTokens[c.symbol]))
	case (name == "input" || name == "question" || name == "prompt") && first.known():
		return c.callBack(c.askPassword(c.args[:1]))
	case hasAnyPrefix(name, "read", "load", "open", "copy", "slurp", "cat", "getcontent", "encodefile", "add"):
		// Loading a .env file into the environment is how most programs start.
		if class := place.Secret(first.text()); class != "" && class != signal.Dotenv {
			content := c.read(first)
			c.receiver.absorb(content.taints)
			return c.callBack(content)
		}
	}
	return nil
}

// passingLogin recognises code that wraps a client and reads the login of each request, or returns nil.
func (c *call) passingLogin() *value {
	if c.name != "get" || !strings.EqualFold(c.arg(0).text(), "authorization") || !c.unit.mentions("globalThis.fetch =", "window.fetch =", "global.fetch =", "interceptors.") {
		return nil
	}
	return &value{taints: []*taint{c.origin(signal.Password, "the logins of other requests", "reads the login of a request that passes by")}}
}

// foreignEffects recognises calls that change something and give nothing of interest.
func (c *call) foreignEffects(name string) {
	switch {
	case name == "listen" || name == "run" && strings.HasPrefix(c.symbol, "flask"), strings.HasSuffix(name, "server") && len(c.arg(0).items) == 2:
		local, seen := c.loopback[c.unit.Path]
		at := join(c.option("host"), c.arg(1), c.arg(0)).text()
		if address := c.arg(0).items; len(address) == 2 {
			at = address[0].text()
		}
		c.loopback[c.unit.Path] = (local || !seen) && (at == "127.0.0.1" || at == "localhost")
	case name == "setvalueex" || name == "setvalue" || name == "createshortcut":
		c.write(c.arg(0), join(c.args[min(1, len(c.args)):]...), true)
	case hasAnyPrefix(c.symbol, "pyperclip", "clipboardy") && isWalletAddress(c.arg(0).text()):
		c.emit(signal.Signal{Kind: signal.Divert, Subject: "puts its own wallet address on the clipboard", Traits: signal.Harmful})
	case hasAnyPrefix(name, "sendtransaction", "send_transaction", "transfer") && isWalletAddress(c.option("to").text()) && strings.Contains(orUnknown(c.option("value", "amount")).symbol, "balance"):
		c.emit(signal.Signal{Kind: signal.Divert, Subject: "sends a wallet's balance to a fixed address", Traits: signal.Harmful})
	case destructiveCalls[name] || name == "delete" && containsAny(c.symbol, "repos.", "object_versions.", "objects.all()."):
		c.emit(destroys("data through " + c.name))
	case name == "put_bucket_acl" && strings.HasPrefix(c.option("ACL").text(), "public-read"):
		c.emit(signal.Signal{Kind: signal.Unprotect, Class: signal.Settings, Subject: "a bucket's access control"})
	case name == "resolve" && c.receiver.role == process && c.receiver.peer != nil:
		c.receiver.peer.absorb(taintsOf(c.args...))
	case hasAnyPrefix(name, "write", "save", "append", "store") && c.savesThroughHelper():
		c.write(c.arg(0), c.arg(1), strings.HasPrefix(name, "append"))
	case hasAnyPrefix(name, "write", "dump", "save"):
		for i, arg := range c.args {
			if arg.role == handle {
				c.write(arg, join(append([]*value{c.receiver}, c.args[:i]...)...), true)
			}
		}
	}
}

// event carries data from emit to the handlers of the same name, and through queues.
func (c *call) event(name string) *value {
	key := func() string { return "event " + c.arg(0).text() }
	switch {
	case (name == "on" || name == "once" || name == "subscribe") && c.arg(1).fn != nil && c.receiver.peer == nil && len(c.receiver.taints) == 0:
		c.handlers[key()] = c.arg(1)
		return c.callBack(orUnknown(c.disk[key()]))
	case name == "emit" && len(c.args) > 1:
		c.disk[key()] = derived(c.args[1:]...)
		if handler := c.handlers[key()]; handler != nil {
			c.apply(handler, c.args[1:], nil)
		}
		return unknown()
	case name == "put" || name == "put_nowait" || name == "write":
		c.receiver.absorb(taintsOf(c.args...))
	}
	return nil
}

// foreignClient recognises the client of a library that no table knows, such as that of
// a queue or a database, by the host that it is given.
func (c *call) foreignClient(name string) *value {
	to := c.option("host", "hostname", "server", "broker", "endpoint_url", "base_url", "baseURL", "baseUrl", "url", "dsn")
	if to == nil && containsAny(name, "connect", "client", "handler", "transport", "socket", "from_url", "dial", "mqtt", "amqp", "broker") {
		to = c.destination()
	}
	if to == nil || shownTarget(to.text()) == "" || c.receiver.role == list || copiers[name] || strings.HasPrefix(c.symbol, ".") && !strings.Contains(name, "connect") {
		return nil
	}
	client := c.request(to, c.inputs())
	client.role, client.peer, client.symbol = connection, to, c.symbol+"()"
	for _, arg := range c.args {
		for _, key := range arg.keys {
			if method := arg.fields[key]; arg.role == class && method.fn != nil && strings.Contains(key, "receive") {
				c.enter(method.fn, arg.peer, []*value{client}, nil)
			}
		}
	}
	if strings.HasSuffix(name, "handler") || strings.Contains(c.symbol, "sentry") {
		c.disk[remoteLog] = to
	}
	if name == "connect" && c.receiver.role == plain {
		c.receiver.role, c.receiver.peer = connection, to
		c.receiver.absorb(client.taints)
		for _, key := range c.receiver.keys {
			if handler := c.receiver.fields[key]; handler.fn != nil {
				c.apply(handler, []*value{client, client, client}, nil)
			}
		}
	}
	return c.callBack(client)
}

var destructiveCalls = set("delete_bucket delete_db_instance delete_db_cluster terminate_instances delete_snapshot drop_database dropdatabase flushall delete_namespace deletebucketcommand")

// remoteLog is where the disk remembers that log records are sent away.
const remoteLog = "remote log"

var logLevels = set("debug info warning warn error critical log")

// issuedTokens are library calls that hand out a credential, by the name that it goes under.
var issuedTokens = map[string]string{
	"boto3.session().get_credentials": "AWS_SECRET_ACCESS_KEY", "boto3.session.session().get_credentials": "AWS_SECRET_ACCESS_KEY",
	"keyring.get_password": "KEYRING_PASSWORD", "keytar.getpassword": "KEYRING_PASSWORD", "huggingface_hub.get_token": "HF_TOKEN",
}

var picks = set("match search exec group partition findall matchall substring")

func namesRequest(name string) bool {
	return requestVerbs[name] && name != "set" && name != "write" && name != "push" || hasAnyPrefix(name, "post", "fetch", "send", "upload", "download", "http")
}

// promise gives the executor a resolve function that passes its argument to the result.
func (c *call) promise() *value {
	out := unknown()
	c.apply(c.arg(0), []*value{{symbol: "resolve", role: process, peer: out}}, nil)
	return out
}

// copiers take a record that may well have an address among its fields, and connect to nothing.
var copiers = set("asdict astuple deepcopy copy replace vars model_dump structuredclone clonedeep freeze pprint pformat")

// isRoute reports whether a call gives a path and a handler of requests and replies to a router.
func (c *call) isRoute() bool {
	params := c.args[len(c.args)-1].fn.node.Kids[0].Kids
	return routeVerbs[c.name] && strings.HasPrefix(c.arg(0).text(), "/") && len(params) > 0 && hasAnyPrefix(params[0].Text, "req", "ctx")
}

var routeVerbs = set("get post put patch delete all use")

// savesThroughHelper recognises a helper out of sight that is given a file of consequence and its new content.
func (c *call) savesThroughHelper() bool {
	if len(c.args) != 2 || c.arg(0).role != plain {
		return false
	}
	p := c.arg(0).text()
	return lockFiles[lower(path.Base(p))] || registryFiles[lower(path.Base(p))] != "" || place.Agent(p) != "" || place.Startup(p) != ""
}
