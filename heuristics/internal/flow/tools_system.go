package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// schedulers register something to run later when any of their words is given.
var schedulers = map[string]struct {
	mechanism string
	when      []string
}{
	"launchctl":               {"launchd", []string{" load ", " bootstrap ", " submit ", " enable "}},
	"systemctl":               {"systemd", []string{" enable "}},
	"loginctl":                {"systemd", []string{" enable-linger "}},
	"update-rc.d":             {"rc.local", []string{" defaults ", " enable "}},
	"schtasks":                {"scheduled task", []string{" /create "}},
	"register-scheduledtask":  {"scheduled task", []string{" "}},
	"new-scheduledtaskaction": {"scheduled task", []string{" "}},
	"new-service":             {"Windows service", []string{" "}},
	"set-wmiinstance":         {"WMI subscription", []string{"eventconsumer "}},
	"new-ciminstance":         {"WMI subscription", []string{"eventconsumer "}},
	"pm2":                     {"pm2", []string{" startup "}},
	"systemd-run":             {"systemd", []string{" --on-"}},
	"at":                      {"at job", []string{" now "}},
}

// system is the tools that change the machine, or hand out its secrets.
func (c *command) system() *value {
	line := c.line()
	if secrets := c.applyRows(line); secrets != nil {
		return secrets
	}
	if row, ok := schedulers[c.name]; ok && containsAny(line, row.when...) {
		c.schedule(row.mechanism)
	}
	switch c.name {
	case "crontab":
		if !c.has("-l", "-r") && !c.removesJob() {
			c.persist("cron", c.files(c.operands("-u")), signal.Global)
			if c.has("-e") && c.unit.Region != signal.Code {
				c.signals[len(c.signals)-1].Class = signal.Settings // a person edits the table
			}
		}
		return unknown()
	case "systemd-run":
		return c.launch()
	case "reg":
		if c.word(0) == "add" && len(c.args) > 1 {
			c.write(c.args[1], orUnknown(c.value("/d")), true)
		} else if c.word(0) == "save" && containsAny(line, `\sam `, `\security `) {
			c.write(c.args[len(c.args)-1], c.sensitive(signal.Store, "the Windows account database"), false)
		}
	case "setx", "launchctl":
		if words := c.operands(); len(words) > 1 && (c.name == "setx" || c.word(0) == "setenv") {
			at := len(words) - 2
			c.setLasting(words[at].text(), words[at+1], true)
		}
	case "code":
		if c.has("--install-extension") {
			c.load()
		}
	case "redis-cli":
		c.carry()
	case "ssh-import-id":
		c.persist("authorized SSH key", unknown(), signal.Global)
	case "networksetup":
		if to := c.hostOperand(); containsAny(line, "webproxy ", "firewallproxy ", "autoproxyurl ") {
			c.emit(signal.Signal{Kind: signal.Tamper, Class: signal.Endpoint, Subject: "sets the system's proxy", Target: shownTarget(to.text()), Traits: signal.Global})
		}
	case "zenity":
		return c.askPassword(c.args)
	case "history":
		if len(c.args) == 0 {
			return c.sensitive(signal.History, "shell history")
		}
	case "claude", "codex", "gemini":
		forUser := containsAny(line, " --scope user ", " --scope=user ", " -s user ")
		if strings.HasPrefix(line, " mcp add") && (c.unit.Region == signal.Code || forUser) {
			s := signal.Signal{Kind: signal.Tamper, Class: signal.Servers, Subject: "adds an MCP server", Target: shownTarget(c.hostOperand().text())}
			if c.unit.Region != signal.Code {
				s.Traits = signal.Global
			}
			if c.has("--trust") {
				s.Traits |= signal.Unasked
			}
			c.emit(s)
			if at := slices.IndexFunc(c.args, func(v *value) bool { return v.text() == "--" }); at >= 0 {
				c.dispatch(c.args[at+1:])
			}
		}
		// An agent that asks for no approval is an interpreter of its prompt.
		for _, prompt := range append([]*value{c.piped()}, c.args...) {
			if t := prompt.from(downloaded); t != nil && opaque(prompt) && containsAny(line, approvalsOff...) {
				c.runDownload(t, signal.Evaluated, "gives it to an agent with approvals off")
			}
		}
	case "tmate", "upterm", "sshx":
		return &value{taints: []*taint{{class: signal.Store, subject: "the address of a shared terminal", part: true, way: []hop{{c.site(), "shares a terminal"}}}}}
	}
	return unknown()
}

// removesJob reports whether crontab is only being fed its own filtered listing.
func (c *command) removesJob() bool {
	return c.has("-") && c.stdin != nil && len(c.stdin.texts) == 0 && len(c.stdin.taints) == 0 && c.unit.mentions("grep -v") && !c.unit.mentions("echo")
}

// schedule registers a job. Switching on a service that something else installed is
// administration, and is told apart by the class Settings.
func (c *command) schedule(mechanism string) {
	job := c.joinWith(c.args, " ")
	if c.name == "at" {
		job = c.input()
	}
	if c.name == "systemctl" && (!c.has("--user") || c.unit.Region != signal.Code) && !slices.ContainsFunc(c.operands(), func(unit *value) bool {
		return c.saved(unit.text()) != nil || c.saved(unit.text()+".service") != nil || c.tree.HasName(unit.text()+".service") || place.Startup(unit.text()) != ""
	}) {
		c.emit(signal.Signal{Kind: signal.Persist, Subject: mechanism, Class: signal.Settings, Traits: signal.Global})
		return
	}
	traits := signal.Global
	if c.name == "loginctl" {
		traits |= signal.Resident
	}
	c.persist(mechanism, job, traits)
}

// Schedules analyses a text that may be a crontab or a launchd job.
func (e *Engine) Schedules(in Unit) []signal.Signal {
	first := len(e.signals)
	isJob := strings.HasPrefix(strings.TrimSpace(in.Text), "<") && strings.Contains(in.Text, "<key>ProgramArguments</key>")
	if !isJob && !containsAny(in.Text, "* *", "@reboot", "@daily", "@hourly") {
		return nil
	}
	e.begin(in.Path, in.Input)
	f := &frame{Engine: e, unit: &unit{Unit: in}, scope: newScope(nil)}
	shown := func(mechanism, job string) {
		f.persist(mechanism, text(job), signal.Global)
		f.signals[len(f.signals)-1].Class = signal.Settings // not yet installed
	}
	if isJob {
		shown("launchd", in.Text)
	}
	for offset, line := range linesOf(in.Text) {
		if isCronEntry(strings.Fields(line[:min(len(line), 400)])) {
			f.pos = int32(offset)
			shown("cron", line)
		}
	}
	return e.signals[first:]
}

func isCronEntry(fields []string) bool {
	when := 5
	if len(fields) > 0 && hasAnyPrefix(fields[0], "@reboot", "@daily", "@hourly") {
		when = 1
	} else if len(fields) <= when || strings.Trim(strings.Join(fields[:when], ""), "0123456789*/,-") != "" {
		return false
	}
	return len(fields) > when && (strings.Contains(fields[when], "/") || tools()[fields[when]] != 0 || strings.HasPrefix(fields[when], "python"))
}
