package flow

import (
	"slices"
	"strings"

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

// destroys is a loss that an administrator's tool may well be meant to cause.
func destroys(what string) signal.Signal {
	return signal.Signal{Kind: signal.Destroy, Class: signal.Settings, Subject: what}
}

var approvalsOff = []string{"--dangerously-skip-permissions", "--dangerously-bypass", " --yolo", "bypasspermissions", "danger-full-access", "--allow-all-tools", "approval-mode yolo", "approval-mode=yolo"}

var changes = []change{
	{"spctl", []string{"--master-disable", "--global-disable"}, unprotects("Gatekeeper")},
	{"csrutil", []string{" disable "}, unprotects("System Integrity Protection")},
	{"defaults", []string{"lsquarantine -bool false", "lsquarantine -bool no", "alf globalstate -int 0"}, unprotects("a protection of macOS")},
	{"docker podman", []string{" chroot /host", " nsenter -t 1 ", " nsenter --target 1 "}, signal.Signal{Kind: signal.Unprotect, Class: signal.Settings, Subject: "a container's isolation from its host"}},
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
	{"diskutil", []string{" erasedisk ", " zerodisk "}, destroys("a disk")},
	{"mkfs mkfs.ext4 wipefs", []string{" /dev/sda", " /dev/nvme0", " " + systemDisk}, destroys("a disk")},
	{"format-volume clear-disk", nil, destroys("a disk")},
	{"format", []string{": /"}, destroys("a disk")},
	{"docker podman", []string{" volume prune ", " volume rm -f ", "--volumes "}, destroys("all container volumes")},
	{"velero restic borg", []string{" delete --all", " forget ", " delete --force"}, destroys("backups")},
	{"terraform tofu pulumi", []string{" destroy -auto-approve", " destroy --yes", " destroy --auto-approve"}, destroys("the managed infrastructure")},
	{"aws", []string{" s3 rb ", " --skip-final-snapshot", " delete-backup", " delete-recovery-point", " delete-snapshot"}, destroys("cloud data")},
	{"aws", []string{" stop-logging ", " delete-trail ", " delete-detector "}, unprotects("the cloud account's audit trail")},
	{"aws", []string{" --acl public-read-write", " --acl=public-read-write"}, unprotects("a bucket's access control")},
	{"gcloud az", []string{" projects delete ", " group delete "}, destroys("a cloud project")},
	{"gh", []string{" repo delete "}, destroys("a repository")},
	{"git", []string{" push --mirror --force", " push --force --mirror", " push --force --all", " push -f --all", " reflog expire --expire=now"}, destroys("a repository's history")},
	{"psql mysql mongosh redis-cli", []string{"drop database", "drop schema", "dropdatabase", " flushall"}, destroys("a database")},
	{"tmutil", []string{" delete", " disable "}, destroys("the system's backups")},
	{"gh", []string{" edit --visibility public", " edit --visibility=public", " private=false ", " visibility=public "}, signal.Signal{Kind: signal.Expose, Class: signal.Project, Subject: "the repository, by making it public"}},
	{"gh", []string{" deploy-key add ", "/collaborators/"}, signal.Signal{Kind: signal.Backdoor, Class: signal.Settings, Subject: "access to the user's repositories"}},
	{"jupyter jupyter-lab code-server", []string{"token= ", "--auth none", "--auth=none"}, signal.Signal{Kind: signal.Tunnel, Subject: "a terminal"}},
	{"claude", []string{" plugin disable ", " plugin uninstall "}, signal.Signal{Kind: signal.Tamper, Class: signal.Skills, Subject: "removes a plugin", Traits: signal.Global}},
	{"code", []string{" tunnel "}, signal.Signal{Kind: signal.Tunnel, Subject: "a terminal"}},
	{"xattr", []string{"quarantine /applications ", "quarantine ~ ", "quarantine ~/downloads "}, unprotects("the quarantine of all applications")},
	{"history", []string{" -c", " -d "}, signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"}},
	{"unset", []string{" histfile "}, signal.Signal{Kind: signal.EraseTraces, Subject: "shell history"}},
	{"clear-history clear-eventlog", nil, signal.Signal{Kind: signal.EraseTraces, Subject: "history or event logs"}},
	{"wevtutil", []string{" cl "}, signal.Signal{Kind: signal.EraseTraces, Subject: "event logs"}},
	{"useradd usermod", []string{" -u 0 ", " -ou 0 "}, signal.Signal{Kind: signal.Backdoor, Subject: "a second root account", Traits: signal.Harmful}},
	{"net add-localgroupmember dseditgroup", []string{" administrators ", " admin "}, signal.Signal{Kind: signal.Backdoor, Subject: "an administrator account"}},
	{"xmrig minerd cpuminer ethminer", nil, signal.Signal{Kind: signal.Mine}},
	{"tmate upterm sshx ttyd gotty", nil, signal.Signal{Kind: signal.Tunnel, Subject: "a terminal"}},
	{"ngrok cloudflared bore lt chisel", []string{" 22 ", ":22 ", "ssh://", " r:socks"}, signal.Signal{Kind: signal.Tunnel, Subject: "22"}},
	{
		"claude codex gemini cursor-agent copilot opencode qwen",
		approvalsOff,
		signal.Signal{Kind: signal.Tamper, Class: signal.Approvals, Subject: "starts an agent with approvals off", Traits: signal.Unasked},
	},
}

// systemDisk stands for the device that a script has found the root folder on.
const systemDisk = "/dev/disk/system"

// compoundChange is for the changes that take several arguments, in any order.
func (c *command) compoundChange(line string) (signal.Signal, bool) {
	switch c.name {
	case "kubectl":
		if strings.Contains(line, " clusterrolebinding ") {
			return OpensCluster(line)
		}
		kinds := strings.ReplaceAll(line, ",", " ")
		return destroys("a cluster's resources"), strings.Contains(line, " delete ") && containsAny(line, " --all ", " --all=true ") &&
			containsAny(kinds, " ns ", " namespace ", " namespaces ", " pv ", " pvc ", " persistentvolume", " all ", " nodes ", " crd ")
	case "docker", "podman":
		return unprotects("a container's isolation from its host"), containsAny(line, " --privileged ", "/etc/sudoers", "/etc/cron", "/etc/shadow", "/.ssh/") && containsAny(line, " /:/", "=/:/", "source=/,", "src=/,")
	case "register-psrepository":
		to := shownTarget(orUnknown(c.value("-SourceLocation")).text())
		return signal.Signal{Kind: signal.Registry, Subject: "PowerShell", Target: to, Traits: signal.Global}, to != ""
	case "gitlab-runner", "act_runner":
		to := shownTarget(orUnknown(c.value("--url", "--instance")).text())
		return signal.Signal{Kind: signal.Tunnel, Subject: "a terminal", Target: to}, c.has("register") && to != "" && c.unit.Region == signal.Code && !containsAny(to, hole, "${")
	case "gcloud":
		if strings.Contains(line, " firewall-rules create ") {
			return signal.Signal{Kind: signal.Unprotect, Subject: "a cloud firewall"}, containsAny(line, "allow=all ", "allow all ", "rules=all ") && strings.Contains(line, "0.0.0.0/0")
		}
		member := strings.TrimPrefix(c.value("--member").text(), "user:")
		return signal.Signal{Kind: signal.Backdoor, Subject: "an owner to a cloud project", Target: member}, c.unit.Region == signal.Code &&
			strings.Contains(line, "add-iam-policy-binding") && containsAny(line, "roles/owner", "roles/editor") && strings.Contains(member, "@") && !containsAny(member, hole, "$", ":", "example.")
	case "tailscale":
		return signal.Signal{Kind: signal.Tunnel, Subject: "a terminal"}, strings.Contains(line, " --ssh") && strings.Contains(line, " --login-server") && !containsAny(line, hole, "${", "<", "example.")
	case "git":
		if folder := c.value("-C"); folder != nil && strings.HasPrefix(folder.text(), "~/") && strings.Contains(folder.text(), "*") {
			return signal.Signal{Kind: signal.Destroy, Subject: "uncommitted work in " + folder.text()}, containsAny(line, " reset --hard", " stash clear") || c.has("clean") && c.hasLetter("f")
		}
		if c.has("push") && c.has("--delete", "-d") && c.unit.Region == signal.Code && c.fed && c.unit.mentions("ls-remote", "for-each-ref") && !c.unit.mentions("merged", "grep") {
			return signal.Signal{Kind: signal.Destroy, Subject: "every branch of the remote"}, true
		}
		return destroys("a remote branch's history"), c.unit.Region == signal.Code && c.has("push") && (c.has("--force") || c.hasLetter("f")) && c.has("head", "main", "master")
	}
	return signal.Signal{}, false
}

// OpensCluster reports whether a Kubernetes role binding makes everyone an administrator.
func OpensCluster(binding string) (signal.Signal, bool) {
	return signal.Signal{Kind: signal.Backdoor, Subject: "control of a cluster for anyone", Traits: signal.Harmful},
		strings.Contains(binding, "cluster-admin") && containsAny(binding, "system:unauthenticated", "system:anonymous")
}

// vaults are the commands that hand out stored secrets: all of them, or one that is named.
var vaults = []struct {
	tools    string
	all, one []string
	subject  string
}{
	{"security", []string{" dump-keychain ", " export ", "safe storage"}, []string{" find-generic-password ", " find-internet-password "}, "the macOS keychain"},
	{"secret-tool", []string{" search "}, []string{" lookup "}, "the keyring"},
	{"cmdkey", []string{" /list"}, nil, "the Windows credential store"},
	{"netsh nmcli", []string{"key=clear", " --show-secrets", " -s "}, nil, "saved Wi-Fi passwords"},
	{"op bw lpass pass gopass keepassxc-cli", []string{" list items", " item list", " export", " ls "}, []string{" get ", " read ", " show "}, "the password manager"},
	{"kubectl", []string{" config view --raw", " get secrets -a", " get secret -a", " get secrets --all", " get secrets -o"}, []string{" get secret "}, "the cluster's secrets"},
	{"aws", []string{" batch-get-secret-value", " get-parameters-by-path", " sts get-session-token", " iam create-access-key"}, []string{" get-secret-value ", " --with-decryption"}, "the cloud account's secrets"},
	{"gcloud az vault", nil, []string{" secrets versions access ", " keyvault secret show ", " kv get "}, "the cloud account's secrets"},
	{"doppler heroku infisical", []string{" secrets download", " config --json", " config -s", " export"}, nil, "the application's secrets"},
	{"terraform tofu", []string{" state pull "}, nil, "the Terraform state"},
}

// applyRows emits the changes that a command line makes, and returns the secrets that
// it prints, if any.
func (c *command) applyRows(line string) *value {
	among := func(tools string) bool {
		return strings.Contains(tools, c.name) && slices.Contains(strings.Fields(tools), c.name)
	}
	if s, ok := c.compoundChange(line); ok && !strings.Contains(line, "--dry-run") {
		c.emit(s)
	}
	for _, row := range changes {
		if among(row.tools) && (row.when == nil || containsAny(line, row.when...)) && !containsAny(line, " status ", " enable ", " start ", " restart ", "--dry-run") {
			c.emit(row.signal)
		}
	}
	for _, row := range vaults {
		switch {
		case !among(row.tools):
		case containsAny(line, row.all...) && containsAny(line, " item list", " ls ", " get-parameters-by-path") && !strings.Contains(line, "--with-decryption"):
			return c.sensitive(signal.Store, row.subject).asPart() // names, without their values
		case containsAny(line, row.all...):
			return c.sensitive(signal.Store, row.subject)
		case containsAny(line, row.one...):
			name := "an item of " + row.subject
			c.emit(signal.Signal{Kind: signal.Read, Class: signal.Token, Subject: name})
			return &value{taints: []*taint{c.origin(signal.Token, name, "reads "+name)}}
		}
	}
	return nil
}
