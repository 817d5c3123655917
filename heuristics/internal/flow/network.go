package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// request records that data goes to a destination, and returns the reply.
func (f *frame) request(to *value, data []*value) *value {
	sent := taintsOf(append(data[:len(data):len(data)], f.inAddress(to))...)
	reply := unknown()
	for _, target := range targetsOf(to) {
		hidden := to.hidden
		if hidden == splitWords {
			hidden = ""
		}
		if target != "" {
			s := signal.Signal{Kind: signal.Connect, Target: target, Hidden: hidden}
			if slices.ContainsFunc(data, isPayload) {
				s.Subject = "upload"
			}
			f.emit(s)
		}
		where := firstOf(target, "an address that is set at run time")
		for _, t := range sent {
			switch {
			case t.class == answer && sameHost(t.subject, target):
				f.emitFlow(signal.Signal{Kind: signal.RemoteShell, Target: target}, t, "sends the output back to "+where)
			case t.isData() && (!t.part || !holdsServerKeys(t.subject)):
				s := signal.Signal{Kind: signal.Send, Class: t.class, Subject: t.subject, Target: target, Hidden: hidden}
				if t.auth && (t.part || t.class == signal.Token || t.class == signal.Password || t.class == signal.Browser || t.class == signal.Store) {
					s.Traits = signal.Auth
				}
				if t.part {
					s.Traits |= signal.Partial
				}
				f.emitFlow(s, t, "sends it to "+where)
			}
		}
		t := f.origin(downloaded, target, "downloads from "+where)
		t.hidden = hidden
		reply.taints = addTaints(reply.taints, t)
	}
	return reply
}

// isPayload reports whether an argument of a request is data that goes out with it,
// rather than its address or an option.
func isPayload(v *value) bool {
	if v.fields != nil {
		return slices.ContainsFunc(v.keys, func(key string) bool { return bodyFields[key] })
	}
	return len(v.texts) == 0 && v.fn == nil && v.role != connection && v.role != number && !emptyNames[v.symbol] && (v.symbol != "" || len(v.taints) > 0) ||
		len(v.text()) <= 64 && bodyFields[lower(v.text())]
}

var bodyFields = set("body data json files content -d --data --data-binary --data-raw --data-urlencode --json --form --upload-file --post-data -body -infile post put")

// inAddress returns the data that an address carries out. A setting that only says
// where to connect, such as a base URL from a .env file, is not being sent.
func (f *frame) inAddress(to *value) *value {
	if len(to.taints) == 0 || targetsOf(to)[0] == "" {
		return nil
	}
	return to
}

// targetsOf returns the spellings of a destination that show a host, or one empty string.
func targetsOf(to *value) []string {
	var targets []string
	for _, s := range to.texts {
		if s = shownTarget(s); s != "" && len(targets) < 6 {
			targets = addText(targets, s)
		}
	}
	if targets == nil {
		return []string{""}
	}
	return targets
}

func shownTarget(s string) string {
	const maxTarget = 300
	s = strings.TrimSpace(s)
	if !isURL(s) && !looksLikeHost(s) {
		return ""
	}
	if i := strings.IndexAny(s, "\n\r"); i >= 0 {
		s = s[:i]
	}
	return strings.ToValidUTF8(s[:min(len(s), maxTarget)], "")
}

func sameHost(a, b string) bool {
	return hostPart(a) == hostPart(b)
}

func hostPart(target string) string {
	if _, rest, ok := strings.Cut(target, "://"); ok {
		target = rest
	}
	if i := strings.IndexAny(target, "/?"); i >= 0 {
		return target[:i]
	}
	return target
}

func isURL(s string) bool {
	scheme, _, ok := strings.Cut(s[:min(len(s), 16)], "://")
	return ok && schemes[lower(scheme)]
}

var schemes = set("http https ftp ftps sftp scp rsync smb ws wss ssh git git+https git+ssh git+http tcp mqtt mqtts amqp redis rediss postgres postgresql mysql mongodb+srv nats mongodb smtp smtps telnet tftp gopher s3 gs")

func urlsIn(v *value) []string {
	var urls []string
	for _, s := range v.texts {
		if isURL(s) {
			urls = append(urls, s)
		}
	}
	return urls
}

// looksLikeHost accepts host, host:port, user@host and host/path.
func looksLikeHost(s string) bool {
	if s == "" || len(s) > 300 || strings.ContainsAny(s[:1], "-./~@") || strings.ContainsAny(s, " \n") {
		return false
	}
	name, _, _ := strings.Cut(s, "/")
	name, _, _ = strings.Cut(name[strings.LastIndexByte(name, '@')+1:], ":")
	dot := strings.LastIndexByte(name, '.')
	if dot <= 0 {
		return name == "localhost"
	}
	last := name[dot+1:]
	if strings.Trim(last, "0123456789") == "" {
		return strings.Count(name, ".") == 3 && last != ""
	}
	return len(last) >= 2 && strings.Trim(lower(last), "abcdefghijklmnopqrstuvwxyz") == "" && (!fileEndings[lower(last)] || name != s)
}

var fileEndings = set("txt json jsonl yaml yml md py js ts sh log csv html xml zip gz tgz tar pdf png jpg env toml ini conf cfg pem key db sql exe bin tmp out")
