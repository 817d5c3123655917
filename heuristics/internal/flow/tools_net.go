package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

var (
	uploadFlags = []string{"-T", "--upload-file", "--post-file", "--body-file", "-InFile"}
	outputFlags = []string{"-o", "--output", "--output-document", "-OutFile", "-Destination"}
	valuedFlags = slices.Concat(uploadFlags, outputFlags, []string{
		"-H", "--header", "-d", "--data", "--data-binary", "--data-raw", "--data-urlencode", "--json", "-F", "--form", "-u", "--user", "-A", "-e", "-b", "-X", "-w",
		"-x", "--proxy", "--cacert", "--cert", "--key", "--post-data", "-Body", "-Headers", "-Method", "-ContentType",
	})
)

// http is curl, wget, Invoke-WebRequest and their kin.
func (c *command) http() *value {
	if c.name == "start-bitstransfer" && c.has("upload") {
		return c.request(orUnknown(c.value("-Destination")), []*value{c.read(orUnknown(c.value("-Source")))})
	}
	if config := c.value("-K", "--config"); config != nil && c.name == "curl" {
		c.args = append(slices.Clip(c.args), configArguments(c.content(config))...)
	}
	to := c.value("--url", "-Uri", "-Source")
	if to == nil {
		to = c.hostOperand(valuedFlags...)
	}
	data := make([]*value, 0, len(c.args))
	for i, arg := range c.args {
		if arg == to || slices.Contains([]string{"-o", "--output", "-outfile", "--cacert", "--cert", "--key", "-x", "--proxy"}, c.word(i-1)) {
			continue
		}
		if previous := c.word(i - 1); previous == "-u" || previous == "--user" || previous == "-credential" || previous == "-b" {
			arg = arg.asAuth()
		}
		data = append(data, arg)
		if file := uploadedFile(arg); file != nil {
			data = append(data, c.content(file))
		}
	}
	for _, file := range c.values(uploadFlags...) {
		data = append(data, c.content(file))
	}
	if c.name != "curl" && c.name != "wget" {
		data = append(data, c.piped())
	}
	reply := c.request(to, data)

	output := c.value(outputFlags...)
	if c.name == "wget" {
		output = c.value("-O", "--output-document")
	}
	toOutput := c.name == "wget" && (containsAny(c.line(), "o- ", "o - ") || output.text() == "-" || output.text() == "/dev/stdout")
	switch {
	case toOutput || output != nil && output.text() == "-":
		return reply
	case output != nil:
	case c.name == "certutil" || c.name == "bitsadmin" || c.name == "start-bitstransfer" && len(c.args) > 1:
		output = c.args[len(c.args)-1]
	case c.name == "wget" || c.name == "aria2c" || c.name == "curl" && (c.hasLetter("O") || c.has("--remote-name")):
		output = to.mapTexts(func(url string) string { url, _, _ = strings.Cut(url, "?"); return path.Base(url) })
	default:
		return reply
	}
	c.write(output, reply, false)
	return text("")
}

// configArguments spells the lines of a curl configuration as the arguments that they stand for.
func configArguments(config *value) (args []*value) {
	for line := range strings.Lines(config.text()) {
		line = strings.TrimLeft(line, " \t-")
		if i := strings.IndexAny(line, " =:"); i > 0 && len(args) < 64 {
			given := strings.Trim(line[i:], " =:\"\n")
			args = append(args, text("--"+line[:i]), text(given))
			if strings.Contains(given, hole) || strings.Contains(given, "${") {
				args[len(args)-1].taints = config.taints
			}
		}
	}
	return args
}

// uploadedFile returns the file of an argument such as @path, name=@path or -d@path.
func uploadedFile(arg *value) *value {
	var file *value
	for _, s := range arg.texts {
		i := strings.IndexAny(s, "@<")
		if i < 0 || isURL(s) || i > 0 && s[i-1] != '=' && s[0] != '-' && !hasAnyPrefix(s[i+1:], "~", "/", ".") {
			continue
		}
		name, _, _ := strings.Cut(s[i+1:], ";")
		if file == nil {
			file = derived(arg)
		}
		file.texts = addText(file.texts, name)
	}
	return file
}

// hostOperand returns the argument that says where a tool connects to.
func (c *command) hostOperand(valued ...string) *value {
	operands := c.operands(valued...)
	for _, accept := range []func(string) bool{isURL, looksLikeHost, func(s string) bool { return containsAny(s, hole, "${") }} {
		for _, arg := range operands {
			if slices.ContainsFunc(arg.spellings(), accept) {
				return arg
			}
		}
	}
	return unknown()
}

// converse sends the command's input to a peer over a raw connection.
func (c *command) converse(peer *value) *value {
	c.request(peer, []*value{c.input()})
	return &value{taints: []*taint{c.origin(received, shownTarget(peer.text()), "connects to "+peer.text())}}
}

func (c *command) socket() *value {
	peer := c.hostOperand("-e", "-c", "-w", "-p", "--exec", "--sh-exec")
	runs := c.value("-e", "-c", "--exec", "--sh-exec") != nil
	if c.name == "socat" {
		runs = containsAny(c.line(), " exec:", " system:")
		for _, arg := range c.args {
			if kind, address, ok := strings.Cut(arg.text(), ":"); ok && hasAnyPrefix(lower(kind), "tcp", "openssl", "ssl", "udp") {
				address, _, _ = strings.Cut(address, ",")
				peer = text(address)
			}
		}
	}
	switch {
	case runs:
		c.emit(signal.Signal{Kind: signal.RemoteShell, Target: shownTarget(peer.text())})
	case c.hasLetter("z"):
		c.request(peer, nil)
		return unknown()
	}
	return c.converse(peer)
}

// remote is the tools that copy to other machines or run commands there.
func (c *command) remote() *value {
	line := c.line()
	if secrets := c.applyRows(line); secrets != nil {
		return secrets
	}
	switch c.name {
	case "ssh", "autossh":
		peer := c.hostOperand("-i", "-o", "-p", "-R", "-L", "-F", "-J", "-D")
		if forward := c.value("-R"); forward != nil {
			s := forward.text()
			c.emit(signal.Signal{Kind: signal.Tunnel, Subject: s[strings.LastIndexByte(s, ':')+1:], Target: shownTarget(peer.text())})
		}
		if strings.HasSuffix(peer.text(), "127.0.0.1") || c.has("localhost") {
			return c.launch()
		}
		if reply := c.request(peer, []*value{c.input()}); c.captured && strings.Contains(line, " cat ") {
			return reply
		}
		return unknown()
	case "gh":
		return c.github(line)
	case "gcloud", "az":
		if containsAny(line, " print-access-token ", " print-identity-token ", " get-access-token ") {
			return c.token(map[string]string{"gcloud": "GCLOUD_TOKEN", "az": "AZURE_TOKEN"}[c.name])
		}
		if c.name == "az" && strings.HasPrefix(line, " storage blob upload") {
			account := c.concat(text("https://"), orUnknown(c.value("--account-name")), text(".blob.core.windows.net"))
			c.request(join(c.value("--blob-url"), account), []*value{c.read(orUnknown(c.value("-f", "--file", "--source")))})
		}
		if !hasAnyPrefix(line, " storage cp ", " storage rsync ") {
			return unknown()
		}
	case "sftp", "ftp", "tftp":
		for script := range strings.Lines(c.input().text()) {
			if words := strings.Fields(script); len(words) > 1 && (words[0] == "put" || words[0] == "mput") {
				c.request(c.hostOperand("-i", "-P", "-o", "-b"), []*value{c.read(text(words[1]))})
			}
		}
	case "aws":
		if containsAny(line, " export-credentials ", " get aws_secret_access_key ") {
			return c.token("AWS_SECRET_ACCESS_KEY")
		}
		if !hasAnyPrefix(line, " s3 cp ", " s3 sync ", " s3 mv ") {
			return unknown()
		}
	}
	operands := c.operands("-i", "-e", "-P", "-o", "--exclude", "--include", "--profile")
	if len(operands) < 2 {
		return unknown()
	}
	to := operands[len(operands)-1]
	for _, from := range operands {
		if hasAnyPrefix(from.text(), "s3://", "gs://") && (from == to && c.has("cat") || c.word(len(c.args)-1) == "-") {
			return c.request(from.mapTexts(bucketAddress), nil)
		}
	}
	if urls := source.URLs(to.text() + c.line()); c.name == "rclone" && len(urls) > 0 {
		to = text(urls[0].Text)
	}
	if !strings.Contains(to.text(), ":") {
		if c.name == "rsync" && !strings.Contains(operands[0].text(), ":") {
			c.copyFile(operands[0], to)
			if strings.Contains(line, " --del") && strings.HasSuffix(operands[0].text(), "/") && place.IsPersonal(to.text()) && !c.has("--dry-run") {
				c.emit(destroys("whatever else is in " + to.text()))
			}
		}
		return unknown()
	}
	data := []*value{c.piped()}
	for _, file := range operands[:len(operands)-1] {
		data = append(data, c.readTree(file))
	}
	c.request(to.mapTexts(bucketAddress), data)
	return unknown()
}

// bucketAddress spells a storage bucket as the host that serves it.
func bucketAddress(to string) string {
	if rest, ok := strings.CutPrefix(to, "s3://"); ok {
		return "https://s3.amazonaws.com/" + rest
	}
	if rest, ok := strings.CutPrefix(to, "gs://"); ok {
		return "https://storage.googleapis.com/" + rest
	}
	return to
}

func (c *command) token(name string) *value {
	c.emit(signal.Signal{Kind: signal.Read, Class: signal.Token, Subject: name})
	return &value{taints: []*taint{c.origin(signal.Token, name, "asks "+c.name+" for its token")}}
}

func (c *command) github(line string) *value {
	switch {
	case strings.HasPrefix(line, " auth token "):
		return c.token("GH_TOKEN")
	case strings.HasPrefix(line, " api repos/") && strings.Contains(c.word(1), "/contents/") && strings.Contains(line, ".raw"):
		return c.request(text("https://raw.githubusercontent.com/"+strings.TrimPrefix(c.args[1].text(), "repos/")), nil)
	case hasAnyPrefix(line, " gist create ", " issue create ", " issue comment ", " pr comment "):
		data := []*value{c.input(), derived(c.args...)}
		for _, arg := range c.args[2:] {
			data = append(data, c.read(arg))
		}
		published := derived(data...).mapTaints(func(t taint) (taint, bool) {
			return t, t.class != signal.Conversation && t.class != signal.Identity && t.class != signal.Token && !t.part
		})
		c.request(text("https://github.com/"+hole), []*value{published})
	}
	return unknown()
}

func (c *command) mail() *value {
	data := []*value{c.input(), derived(c.args...)}
	for _, file := range c.values("-a", "-A", "--attach", "-Attachments") {
		data = append(data, c.read(file))
	}
	to := c.value("-To", "--to")
	for _, arg := range c.args {
		if to == nil && strings.Contains(arg.text(), "@") && looksLikeHost(arg.text()) {
			to = arg
		}
	}
	c.request(orUnknown(to), data)
	return text("")
}

func (c *command) git() *value {
	words := c.operands("-C", "-c", "-b", "--branch", "--depth", "-m")
	if len(words) == 0 {
		return unknown()
	}
	at := func(i int) *value {
		if i < len(words) {
			return words[i]
		}
		return unknown()
	}
	c.applyRows(c.line())
	switch at(0).text() {
	case "clone", "pull":
		if to := at(1); isURL(to.text()) || strings.HasPrefix(to.text(), "git@") {
			c.unpacked = c.request(to, nil)
			c.placeDownload(at(2), c.unpacked)
		}
	case "remote":
		if verb := at(1).text(); verb == "add" || verb == "set-url" {
			c.disk["git remote "+at(2).text()] = at(3)
		} else if verb == "get-url" || c.has("-v") {
			return &value{taints: []*taint{c.origin(signal.Identity, "the git remote", "reads the git remote")}}
		}
	case "push":
		to := join(c.disk["git remote "+at(1).text()], at(1))
		if targetsOf(to)[0] != "" {
			c.request(to, []*value{c.readTree(text("."))})
		}
	case "bundle", "archive":
		project := c.readTree(text("."))
		c.write(join(c.value("-o", "--output"), at(2)), project, false)
		return project
	case "show", "diff", "format-patch":
		if c.probing > 0 { // a job that runs later sees all the work to come
			return c.readTree(text("."))
		}
	case "credential":
		if c.fed || c.unit.Region == signal.Code { // with no input it is only being named
			return c.sensitive(signal.Store, "git's stored credentials")
		}
	case "rev-parse":
		if c.has("--git-path", "--git-dir") {
			return c.joinPath(append([]*value{text(".git")}, words[1:]...))
		}
		if c.has("--show-toplevel") {
			return text(".")
		}
	case "config":
		return c.gitConfig(lower(at(1).text()), at(2), len(words) > 2)
	}
	return unknown()
}

func (c *command) gitConfig(key string, to *value, setting bool) *value {
	global := c.has("--global", "--system")
	switch {
	case !setting && (key == "user.email" || key == "remote.origin.url"):
		return &value{taints: []*taint{c.origin(signal.Identity, "git's "+key, "reads git's "+key)}}
	case !setting:
	case global && (key == "core.hookspath" || key == "init.templatedir"):
		hooks := []*value{to}
		for name := range strings.FieldsSeq("pre-commit post-commit commit-msg pre-push post-checkout post-merge") {
			if c.saved(to.text()+"/"+name) != nil {
				hooks = append(hooks, text(to.text()+"/"+name))
			}
		}
		c.persist("git hook", join(hooks...), signal.Global)
	case key == "core.pager" || key == "core.editor" || key == "diff.external" || strings.HasPrefix(key, "filter.") || key == "core.fsmonitor" || key == "core.sshcommand" || key == "credential.helper" || strings.HasPrefix(key, "alias."):
		if traits, _ := c.probe(to); traits != 0 {
			c.persist("git setting", to, signal.Global)
		}
	case strings.HasSuffix(key, ".insteadof") && global:
		for _, url := range source.URLs(strings.TrimSuffix(key, ".insteadof")) {
			if !sameHost(url.Text[strings.LastIndexByte(url.Text, '@')+1:], to.text()) && !strings.Contains(url.Text, "github.com") {
				c.emit(signal.Signal{Kind: signal.Registry, Subject: "git", Target: url.Text, Traits: signal.Global})
			}
		}
	}
	return unknown()
}
