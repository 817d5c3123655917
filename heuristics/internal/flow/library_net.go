package flow

import (
	"path"
	"strings"
)

func (c *call) connect(what effect) *value {
	switch what {
	case doClient, doSocket:
		v := &value{role: connection, peer: c.destination(), taints: taintsOf(c.inputs()...), symbol: c.symbol + "()"}
		if what == doSocket {
			v.role = socket
			c.plug(v, v.peer)
		} else if len(v.peer.texts) > 0 && len(v.taints) > 0 && strings.HasSuffix(c.symbol, "request") {
			c.request(v.peer, c.inputs())
		}
		return v
	case doResolve:
		return c.request(c.arg(0), nil)
	case doDownload:
		target := c.arg(1)
		if len(c.args) < 2 {
			target = c.concat(c.tempPath(), text(path.Ext(c.arg(0).text())))
		}
		c.write(target, c.request(c.arg(0), nil), false)
		return target
	}
	return c.send()
}

// plug marks a socket as giving what the peer sends.
func (c *call) plug(v, peer *value) {
	v.peer = peer
	if len(peer.texts) > 0 {
		c.request(peer, nil)
	}
	v.taints = []*taint{c.origin(received, shownTarget(peer.text()), "connects to "+peer.text())}
}

// destination finds where a call is addressed: a URL, a host, or a client's own peer.
func (c *call) destination() *value {
	if to := c.option("url", "uri", "base_url", "baseURL", "hostname", "host", "to", "To", "to_addrs"); to != nil && len(to.texts) > 0 {
		return to
	}
	var bare *value
	for _, arg := range c.args[:min(len(c.args), 3)] {
		if arg.role == list && len(arg.items) > 0 {
			arg = arg.items[0]
		}
		switch {
		case arg.role == connection && arg.peer != nil:
			return arg.peer
		case len(urlsIn(arg)) > 0 && c.receiver.role != socket:
			return arg
		case bare == nil && arg.role != handle && looksLikeHost(arg.text()):
			bare = arg
		}
	}
	if peer := c.receiver.peer; peer != nil && len(peer.texts) > 0 && (bare == nil || !strings.Contains(bare.text(), "@")) {
		return peer
	}
	if bare != nil {
		return bare
	}
	return derived(c.arg(0))
}

// send makes a request out of a call's arguments and of what its client holds.
func (c *call) send() *value {
	data := c.inputs()
	if c.receiver.role == connection {
		data = append(data[:len(data):len(data)], derived(c.receiver))
	}
	if name := lower(c.name); name == "uploadfile" || name == "attach" || name == "put" && strings.HasPrefix(c.symbol, "paramiko") {
		for _, arg := range c.args {
			data = append(data[:len(data):len(data)], c.read(arg))
		}
	}
	to := c.destination()
	reply := c.request(to, data)
	reply.role, reply.peer = connection, to
	return reply
}
