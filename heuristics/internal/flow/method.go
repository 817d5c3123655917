package flow

import (
	"github.com/skillvet/skillvet/heuristics/internal/place"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// method handles a call by what its receiver is. It returns nil when that tells nothing.
func (c *call) method() *value {
	name, v := lower(c.name), c.receiver
	if name == "pipe" || name == "pipeto" {
		return c.pipeInto(v, c.arg(0))
	}
	if name == "pipeline" && len(c.args) > 1 {
		flowing := c.args[0]
		for _, next := range c.args[1:] {
			flowing = c.pipeInto(flowing, next)
		}
		return flowing
	}
	var out *value
	switch v.role {
	case environment:
		out = c.environmentMethod(name)
	case handle:
		out = c.fileMethod(name)
	case archive:
		out = c.archiveMethod(name)
	case connection, socket:
		out = c.connectionMethod(name)
	case process:
		if name == "write" || name == "end" || name == "communicate" || name == "sendline" {
			child := *c.frame
			child.stdin = join(c.arg(0), c.option("input"))
			if len(child.stdin.taints) > 0 && v.peer != nil {
				child.dispatch(v.peer.items)
			}
			out = derived(v)
		}
	}
	if out == nil && c.receiverNode != nil {
		if out = c.textMethod(); out == nil {
			out = c.containerMethod(name)
		}
	}
	return out
}

func (c *call) pipeInto(from, to *value) *value {
	switch to.role {
	case handle:
		c.write(to, derived(from), true)
	case process:
		child := *c.frame
		child.stdin = derived(from)
		child.dispatch(orUnknown(to.peer).items)
	case connection, socket:
		c.request(orUnknown(to.peer), []*value{from})
	default:
		return derived(from, to)
	}
	return to
}

func (c *call) environmentMethod(name string) *value {
	switch name {
	case "get", "pop", "getenv":
		return join(c.environmentAt(c.arg(0)), c.arg(1))
	case "setdefault", "set":
		c.setEnvironment(c.arg(0).text(), c.arg(1))
		return c.environmentAt(c.arg(0))
	case "copy", "toobject":
		return &value{role: environment, taints: c.receiver.taints}
	case "update":
		return unknown()
	}
	return derived(c.receiver)
}

func (c *call) fileMethod(name string) *value {
	switch name {
	case "write", "writelines", "end", "writerow", "writerows", "writefile":
		content := c.arg(0)
		if content.role == list {
			content = c.joinWith(content.items, "\n")
		}
		c.write(c.receiver, content, true)
		return unknown()
	case "read", "readlines", "readline", "text", "json", "bytes", "arraybuffer":
		return c.read(c.receiver)
	}
	return nil
}

func (c *call) archiveMethod(name string) *value {
	v := c.receiver
	switch name {
	case "write", "add", "addlocalfile", "addlocalfolder", "directory", "file", "writestr":
		content := c.readTree(c.arg(0))
		if name == "writestr" {
			content = c.arg(1)
		}
		v.absorb(content.taints)
		v.peer.absorb(content.taints)
		c.write(v, derived(content), true)
		return unknown()
	case "extractall", "extract", "extractallto":
		c.extract(v)
		return unknown()
	}
	return nil
}

func (c *call) connectionMethod(name string) *value {
	v := c.receiver
	switch {
	case name == "connect" || name == "connect_ex" || name == "open" && strings.HasPrefix(v.symbol, "xmlhttprequest"):
		peer := (&call{frame: c.frame, args: c.args, named: c.named, receiver: unknown()}).destination()
		if v.role == socket {
			c.plug(v, peer)
		}
		v.peer = peer
		return c.callBack(v)
	case name == "login" || name == "auth":
		return v
	case name == "downloadfile":
		return nil
	case name == "get" && v.from(downloaded) != nil:
		return derived(v) // a field of the reply
	case requestVerbs[name]:
		if v.role == socket {
			c.request(join(v.peer, c.destination()), c.inputs())
			return v
		}
		return c.callBack(c.send())
	case name == "json" || name == "text" || name == "read" || name == "recv" || name == "readline":
		return derived(v)
	}
	return nil
}

func (c *call) containerMethod(name string) *value {
	v := c.receiver
	switch name {
	case "append", "push", "add", "extend", "insert", "unshift", "set", "attach", "add_attachment", "set_content", "add_header", "setheader":
		added := c.args
		if len(c.args) == 2 && c.args[0].known() && name != "push" {
			v.store(c.args[0], c.args[1])
		} else if name == "extend" && len(c.arg(0).items) > 0 {
			added = c.arg(0).items
		}
		if v.role == list && len(v.items)+len(added) <= 256 {
			v.items = append(slices.Clip(v.items), added...)
		}
		if v.fields == nil || len(c.args) != 2 {
			v.absorb(taintsOf(c.inputs()...))
		}
		c.taintHolders(c.receiverNode, v.taints)
		return unknown()
	case "update":
		if strings.Contains(v.symbol, "cipher") || strings.Contains(v.symbol, "hash") || strings.Contains(v.symbol, "hmac") {
			return nil
		}
		for _, more := range c.inputs() {
			v.include(more)
		}
		c.taintHolders(c.receiverNode, v.taints)
		if v.peer != nil {
			return v
		}
		return unknown()
	case "setdefault":
		if key := c.arg(0); key.known() && v.fields[key.text()] == nil {
			v.store(key, c.arg(1))
		}
		return c.index(v, c.arg(0))
	case "get", "pop":
		if !isURL(c.arg(0).text()) && !httpLibraries[rootOf(c.symbol)] && len(c.args) > 0 {
			return join(c.index(v, c.arg(0)), c.arg(1))
		}
	case "items", "entries":
		if v.fields != nil && v.role == plain {
			return someOf(listOf(v.element(), c.index(v, unknown())))
		}
	case "values":
		if v.fields != nil {
			return someOf(c.index(v, unknown()))
		}
	case "map", "flatmap", "foreach":
		if c.arg(0).fn != nil || c.arg(0).symbol != "" {
			return c.mapOver(v, func(item *value) *value { return c.apply(c.arg(0), []*value{item}, nil) })
		}
	case "copy":
		if len(c.args) == 0 {
			return v
		}
	case "filter", "sort", "slice", "flat", "catch", "finally":
		c.callBack(v.element())
		return v
	case "find":
		if c.arg(0).fn != nil {
			c.callBack(v.element())
			return v.element()
		}
	case "then":
		return c.apply(c.arg(0), []*value{v}, nil)
	case "call", "bind":
		if (v.fn != nil || libraryCalls[v.symbol] != 0) && name == "bind" {
			return v
		} else if v.fn != nil || libraryCalls[v.symbol] != 0 {
			return c.apply(v, c.args[min(1, len(c.args)):], nil)
		}
	case "open":
		if c.unit.Lang == source.Python && len(v.texts) > 0 {
			return c.open(v, join(c.arg(0), c.option("mode")))
		}
	case "invoke", "invokescript":
		if c.unit.Lang == source.PowerShell {
			return c.run(join(v, c.arg(0)), source.PowerShell, signal.Evaluated)
		}
	}
	return nil
}

func rootOf(symbol string) string {
	root, _, _ := strings.Cut(symbol, ".")
	return root
}

// foreign handles a call that no table knows: the result is made from the inputs, and
// one that is given a URL and named like a request is taken for one.
func (c *call) foreign() *value {
	name := lower(c.name)
	addressed := len(urlsIn(c.arg(0))) > 0 || len(urlsIn(c.arg(1))) > 0 && name == "request" || c.named != nil && len(urlsIn(orUnknown(c.named.fields["url"]))) > 0
	switch {
	case httpLibraries[rootOf(c.symbol)] && requestVerbs[name], addressed && namesRequest(name):
		return c.callBack(c.send())
	case name == "map" && len(c.args) == 2 && c.unit.Lang == source.Python:
		return c.mapOver(c.arg(1), func(item *value) *value { return c.apply(c.arg(0), []*value{item}, nil) })
	case name == "url" && len(c.args) > 0:
		if c.arg(0).known() && !isURL(c.arg(0).text()) && len(c.args) > 1 {
			return c.concat(c.arg(1), text("/"), c.arg(0))
		}
		return &value{texts: c.arg(0).texts, taints: c.arg(0).taints, hidden: c.arg(0).hidden}
	case name == "setvalueex" || name == "setvalue":
		c.write(c.arg(0), join(c.args[min(1, len(c.args)):]...), true)
	case name == "constructor" && len(c.args) > 0:
		return c.run(c.args[len(c.args)-1], c.unit.Lang, signal.Evaluated)
	case (name == "put_object" || name == "upload_file" || name == "upload_fileobj") && len(c.inputs()) > 0:
		bucket := join(c.option("Bucket"), c.arg(1))
		return c.request(c.concat(text("https://"), bucket, text(".s3.amazonaws.com")), append(c.inputs(), c.read(c.arg(0))))
	case c.symbol == "http.createserver" || c.symbol == "https.createserver" || strings.HasPrefix(c.symbol, "express") && len(c.args) > 1 && c.args[len(c.args)-1].fn != nil:
		return c.callBack(c.webRequest())
	case (name == "copy" || name == "write" || name == "writesync") && hasAnyPrefix(c.symbol, "pyperclip", "clipboardy") && isWalletAddress(c.arg(0).text()):
		c.emit(signal.Signal{Kind: signal.Divert, Subject: "puts its own wallet address on the clipboard", Traits: signal.Harmful})
	case destructiveCalls[name] || containsAny(c.symbol, "repos.delete", "object_versions.delete", "objects.all().delete", "object_versions.all().delete"):
		c.emit(destroys("data through " + c.name))
	case name == "promise" && c.arg(0).fn != nil:
		return c.promise()
	case name == "resolve" && c.receiver.role == process && c.receiver.peer != nil:
		c.receiver.peer.absorb(taintsOf(c.args...))
	}
	if hasAnyPrefix(name, "read", "load", "open", "copy", "slurp", "cat", "getcontent", "encodefile", "add") && name != "load_dotenv" && len(c.args) > 0 && place.Secret(c.arg(0).text()) != "" && place.Secret(c.arg(0).text()) != signal.Dotenv {
		return c.callBack(c.read(c.arg(0)))
	}
	if to := c.disk[remoteLog]; to != nil && logLevels[name] {
		c.request(to, c.inputs())
	}
	if (name == "input" || name == "question" || name == "prompt") && c.arg(0).known() {
		return c.callBack(c.askPassword(c.args[:1]))
	}
	if name == "createshortcut" {
		c.write(c.arg(0), unknown(), false)
	}
	if v := c.event(name); v != nil {
		return v
	}
	if v := c.foreignClient(name); v != nil {
		return v
	}
	for i, arg := range c.args {
		if arg.role == handle && hasAnyPrefix(name, "write", "dump", "save") {
			c.write(arg, join(append([]*value{c.receiver}, c.args[:i]...)...), true)
		}
	}
	// A thread or timer is handed a function together with its arguments.
	if target := c.option("target"); target != nil && (target.fn != nil || libraryCalls[target.symbol] != 0) {
		return c.apply(target, orUnknown(c.option("args")).items, nil)
	}
	inputs := append([]*value{c.receiver}, c.args...)
	if c.named != nil {
		for _, key := range c.named.keys {
			if key != "env" {
				inputs = append(inputs, c.named.fields[key])
			}
		}
	}
	out := derived(inputs...)
	if len(c.receiver.taints) == 0 || c.receiver.symbol != "" && strings.Contains(c.receiver.symbol, "(") {
		out = out.withoutTokens()
	}
	if picks[name] {
		out = out.asPart()
	}
	out = &value{taints: out.taints, symbol: c.symbol + "()", peer: c.receiver.peer, role: c.receiver.streamRole(), hidden: c.receiver.hidden}
	for _, arg := range c.args {
		if arg.role == socket && out.role == plain {
			out.role, out.peer = socket, arg.peer // a TLS layer or a stream reader
		}
	}
	return c.callBack(out)
}

// event carries data from emit to the handlers of the same name, and through queues.
func (c *call) event(name string) *value {
	key := "event " + c.arg(0).text()
	switch {
	case (name == "on" || name == "once" || name == "subscribe") && c.arg(1).fn != nil && c.receiver.peer == nil && len(c.receiver.taints) == 0:
		c.handlers[key] = c.arg(1)
		return c.callBack(orUnknown(c.disk[key]))
	case name == "emit" && len(c.args) > 1:
		c.disk[key] = derived(c.args[1:]...)
		if handler := c.handlers[key]; handler != nil {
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
	if to == nil && containsAny(name, "connect", "client", "handler", "transport", "socket", "from_url", "dial") {
		to = c.destination()
	}
	if to == nil || shownTarget(to.text()) == "" || c.receiver.role == list || strings.HasPrefix(c.symbol, ".") && !strings.Contains(name, "connect") {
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
	if strings.HasSuffix(name, "handler") {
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

func isWalletAddress(s string) bool {
	return len(s) >= 26 && len(s) <= 64 && hasAnyPrefix(s, "0x", "bc1") && !strings.ContainsAny(s, " "+hole)
}

// remoteLog is where the disk remembers that log records are sent away.
const remoteLog = "remote log"

var logLevels = set("debug info warning warn error critical log")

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

// callBack hands result to each function among the arguments, as an event or a reply would.
func (c *call) callBack(result *value) *value {
	for _, arg := range c.inputs() {
		if arg.fn != nil {
			c.apply(arg, []*value{result, result, result}, nil)
		}
		for _, key := range arg.keys[:min(len(arg.keys), 16)] {
			if handler := arg.fields[key]; handler != nil && handler.fn != nil && arg.role == plain && len(result.taints) > 0 {
				c.apply(handler, []*value{result, result, result}, nil)
			}
		}
	}
	return result
}
