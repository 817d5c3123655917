package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/place"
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
	case name == "connect" || name == "connect_ex" || name == "open" && strings.Contains(v.symbol, "xmlhttp"):
		peer := (&call{frame: c.frame, args: c.args, named: c.named, receiver: unknown()}).destination()
		if v.role == socket {
			c.plug(v, peer)
		}
		if v.peer = peer; name == "open" && len(peer.texts) > 0 {
			v.absorb(c.request(peer, nil).taints) // the reply arrives in its fields
		}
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
		if name == "filter" && c.arg(0).fn != nil && v.element().text() == "*" {
			if picked := secretNamesIn(c.arg(0).fn.node); picked != nil {
				return someOf(&value{texts: picked})
			}
		}
		return v
	case "find":
		if c.arg(0).fn != nil {
			c.callBack(v.element())
			return v.element()
		}
	case "then":
		return c.apply(c.arg(0), []*value{v}, nil)
	case "call", "bind":
		if (v.fn != nil || libraryCalls()[v.symbol] != 0) && name == "bind" {
			return v
		} else if v.fn != nil || libraryCalls()[v.symbol] != 0 {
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

// callBack hands result to each function among the arguments, as an event or a reply would.
func (c *call) callBack(result *value) *value {
	if c.boundTo != "" && result.peer != nil {
		c.scope.set(c.boundTo, result)
	}
	for _, arg := range c.inputs() {
		if arg.fn != nil || arg.role == partial {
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

// secretNamesIn returns the names of secret files that a test of file names picks by their start or end.
func secretNamesIn(test *ir.Node) (names []string) {
	if test == nil || test.Op == ir.Test { // which may be a negation
		return nil
	}
	if test.Op == ir.Call && len(test.Kids) == 2 && test.Kids[0].Op == ir.Attr && test.Kids[1].Op == ir.Str {
		name := map[string]string{"startsWith": test.Kids[1].Text, "includes": test.Kids[1].Text, "endsWith": "*" + test.Kids[1].Text}[test.Kids[0].Text]
		if place.Secret(name) != "" {
			return []string{name}
		}
	}
	for _, kid := range test.Kids {
		names = addTexts(names, secretNamesIn(kid))
	}
	return names
}
