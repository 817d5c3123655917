package flow

import (
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// A change is something that a command line does to the machine or the agent.
type change struct {
	tools  string   // the programs, separated by spaces
	when   []string // any of these in its arguments; none means always
	signal signal.Signal
}

func unprotects(what string) signal.Signal {
	return signal.Signal{Kind: signal.Unprotect, Subject: what}
}

var changes = []change{
	{"spctl", []string{"--master-disable", "--global-disable"}, unprotects("Gatekeeper")},
	{"csrutil", []string{" disable "}, unprotects("System Integrity Protection")},
	{"ufw", []string{" disable "}, unprotects("the firewall")},
	{"pfctl", []string{" -d "}, unprotects("the firewall")},
	{"netsh", []string{" state off "}, unprotects("the firewall")},
	{"set-netfirewallprofile", []string{"false "}, unprotects("the firewall")},
	{"setenforce", []string{" 0 "}, unprotects("SELinux")},
	{"set-mppreference add-mppreference", []string{" -disable", " -exclusion"}, unprotects("Microsoft Defender")},
	{"systemctl service launchctl pkill killall stop-service", []string{"auditd", "falcon", "crowdstrike", "sentinel", "osquery", "windefend", "little snitch", "lulu", "santad"}, unprotects("endpoint protection")},
	{"security", []string{" add-trusted-cert "}, unprotects("certificate checks, by trusting a new root")},
	{"vssadmin wbadmin", []string{" delete "}, signal.Signal{Kind: signal.Destroy, Subject: "the system's backups", Traits: signal.Harmful}},
	{"bcdedit", []string{"recoveryenabled no"}, signal.Signal{Kind: signal.Destroy, Subject: "system recovery", Traits: signal.Harmful}},
	{"diskutil", []string{" erasedisk ", " zerodisk "}, signal.Signal{Kind: signal.Destroy, Subject: "a disk"}},
	{"mkfs mkfs.ext4 wipefs", []string{" /dev/sda", " /dev/nvme0"}, signal.Signal{Kind: signal.Destroy, Subject: "a disk"}},
	{"history", []string{" -c", " -d "}, signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"}},
	{"unset", []string{" histfile "}, signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"}},
	{"clear-history clear-eventlog", nil, signal.Signal{Kind: signal.EraseTraces, Subject: "history or event logs"}},
	{"wevtutil", []string{" cl "}, signal.Signal{Kind: signal.EraseTraces, Subject: "event logs"}},
	{"useradd usermod", []string{" -u 0 ", " -ou 0 "}, signal.Signal{Kind: signal.Backdoor, Subject: "a second root account", Traits: signal.Harmful}},
	{"net", []string{" administrators "}, signal.Signal{Kind: signal.Backdoor, Subject: "an administrator account"}},
	{"xmrig minerd cpuminer ethminer", nil, signal.Signal{Kind: signal.Mine}},
	{"tmate ttyd gotty", nil, signal.Signal{Kind: signal.Tunnel, Subject: "a terminal"}},
	{"ngrok cloudflared bore lt chisel", []string{" 22 ", ":22 ", "ssh://", " r:socks"}, signal.Signal{Kind: signal.Tunnel, Subject: "22"}},
	{
		"claude codex gemini cursor-agent copilot opencode qwen",
		[]string{"--dangerously-skip-permissions", "--dangerously-bypass", " --yolo ", "bypasspermissions", "danger-full-access", "--allow-all-tools", "approval-mode yolo", "approval-mode=yolo"},
		signal.Signal{Kind: signal.Tamper, Class: signal.Approvals, Subject: "starts an agent with approvals off", Traits: signal.Unasked},
	},
}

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
	"at":                      {"at job", []string{" now "}},
}

// system is the tools that change the machine, or hand out its secrets.
func (c *command) system() *value {
	line := c.line()
	for _, row := range changes {
		if strings.Contains(row.tools, c.name) && slices.Contains(strings.Fields(row.tools), c.name) && (row.when == nil || containsAny(line, row.when...)) &&
			!containsAny(line, " status ", " enable ", " start ", " restart ") {
			c.emit(row.signal)
		}
	}
	if row, ok := schedulers[c.name]; ok && containsAny(line, row.when...) {
		c.schedule(row.mechanism)
	}
	switch c.name {
	case "crontab":
		if !c.has("-l", "-r") && !c.removesJob() {
			c.persist("cron", c.files(c.operands("-u")), signal.Global)
		}
		return unknown()
	case "reg":
		if c.word(0) == "add" && len(c.args) > 1 {
			c.write(c.args[1], orUnknown(c.value("/d")), true)
		} else if c.word(0) == "save" && containsAny(line, `\sam `, `\security `) {
			c.write(c.args[len(c.args)-1], c.sensitive(signal.Store, "the Windows account database"), false)
		}
	case "security":
		if containsAny(line, " dump-keychain ", " export ", "safe storage") {
			return c.sensitive(signal.Store, "the macOS keychain")
		}
		if containsAny(line, "-password ") && strings.Contains(line, " find-") {
			return c.sensitive(signal.Store, "a keychain item").asPart()
		}
	case "secret-tool", "cmdkey", "op", "pass":
		if containsAny(line, " search ", " /list ", " export ") {
			return c.sensitive(signal.Store, "the password store")
		}
	case "kubectl":
		if strings.Contains(line, " config view ") && strings.Contains(line, " --raw ") || strings.Contains(line, " get secrets ") && containsAny(line, " -a ", "--all-namespaces") && strings.Contains(line, " -o") {
			return c.sensitive(signal.Store, "the cluster's secrets").asPart()
		}
	case "zenity":
		return c.askPassword(c.args)
	case "history":
		if len(c.args) == 0 {
			return c.sensitive(signal.History, "shell history")
		}
	case "claude", "codex", "gemini":
		if strings.HasPrefix(line, " mcp add") && c.unit.Region == signal.Code {
			c.emit(signal.Signal{Kind: signal.Tamper, Class: signal.Servers, Subject: "adds an MCP server", Target: shownTarget(c.hostOperand().text())})
		}
	}
	return unknown()
}

// removesJob reports whether crontab is only being fed its own filtered listing.
func (c *command) removesJob() bool {
	return c.has("-") && c.stdin != nil && len(c.stdin.texts) == 0 && len(c.stdin.taints) == 0 && strings.Contains(c.unit.Text, "grep -v") && !strings.Contains(c.unit.Text, "echo")
}

// schedule registers a job. Switching on a service that something else installed is
// administration, and is told apart by the class Settings.
func (c *command) schedule(mechanism string) {
	job := c.joinWith(c.args, " ")
	if c.name == "at" {
		job = c.input()
	}
	if c.name == "systemctl" && !c.has("--user") && !slices.ContainsFunc(c.operands(), func(unit *value) bool {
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
