package flow

// A use is what a program does. A new tool is a word in one of the rows below.
type use uint8

const (
	_ use = iota
	useBuiltin
	useWrapper

	useInterpreter
	useEval
	useSource
	useStart
	useDecoder
	useHTTP
	useSocket
	useDNS
	useRemote
	useMail
	useGit

	useEcho
	useCat
	useFilter
	usePick
	useRead
	useFind
	useEach
	useArchiver
	useCopy
	useTee
	useRemove
	usePath
	useObject

	useEnv
	useIdentity
	useClipboard
	usePackages
	useSystem
)

var tools = rows(map[use]string{
	useBuiltin: `cd pushd popd exit return true false test [ : shift wait break continue local export declare readonly typeset alias shopt umask ulimit getopts
		type hash let compgen set-location sleep mkdir touch out-null param`,
	useWrapper:     `sudo doas nohup setsid disown time timeout nice ionice command builtin exec stdbuf caffeinate busybox xargs watch call which torsocks proxychains`,
	useInterpreter: `sh bash zsh dash ksh ash mksh csh tcsh fish su node nodejs bun deno tsx ts-node ruby perl php lua rscript osascript pwsh powershell cmd py mshta wscript cscript msiexec regsvr32 rundll32`,
	useEval:        `eval iex invoke-expression trap invoke-command add-type`,
	useSource:      `. source import-module`,
	useStart:       `start-process saps start invoke-item start-job open xdg-open installer dpkg`,
	useDecoder:     `base64 base32 xxd openssl gpg gunzip zcat gzip bunzip2 bzip2 xz rev tr certutil uudecode`,
	useHTTP:        `curl wget http https xh httpie aria2c curlie lynx w3m lwp-request invoke-webrequest invoke-restmethod iwr irm start-bitstransfer bitsadmin`,
	useSocket:      `nc ncat netcat socat telnet websocat`,
	useDNS:         `nmap dig nslookup host drill ping resolve-dnsname whois`,
	useRemote:      `ssh autossh scp sftp rsync ftp tftp rclone aws gsutil gh gcloud az`,
	useMail:        `mail mailx sendmail mutt msmtp swaks send-mailmessage`,
	useGit:         `git`,
	useEcho:        `echo printf write-output write-host print`,
	useCat:         `cat gc get-content less more bat`,
	useFilter: `head tail sort uniq tac fold fmt nl od hexdump strings iconv paste column split zstd age envsubst sqlite3 plutil
		convertto-json convertfrom-json out-string convertto-csv select-object select sort-object format-list`,
	usePick:      `grep egrep fgrep rg ag sed awk gawk cut jq yq select-string sls findstr`,
	useRead:      `read mapfile readarray read-host get-credential`,
	useFind:      `find fd ls dir gci get-childitem get-item mdfind locate`,
	useEach:      `foreach-object foreach % where-object where ?`,
	useArchiver:  `tar zip 7z 7za unzip ditto compress-archive expand-archive hdiutil`,
	useCopy:      `cp mv ln install copy-item move-item copy xcopy robocopy dd`,
	useTee:       `tee sponge out-file set-content add-content sc ac set-itemproperty new-itemproperty new-item`,
	useRemove:    `rm shred srm unlink truncate remove-item ri del erase rd rmdir clear-content`,
	usePath:      `mktemp dirname realpath readlink pwd basename join-path split-path resolve-path new-temporaryfile chmod`,
	useObject:    `new-object`,
	useEnv:       `env printenv set`,
	useIdentity:  `hostname whoami`,
	useClipboard: `pbpaste xclip xsel wl-paste get-clipboard screencapture`,
	usePackages:  `npm npx pnpm pnpx yarn bunx pip pip3 pipx uv uvx poetry gem cargo go brew`,
	useSystem: `crontab at launchctl systemctl service loginctl schtasks register-scheduledtask new-scheduledtaskaction new-service reg update-rc.d
		security secret-tool cmdkey kubectl op pass zenity history unset clear-history wevtutil clear-eventlog journalctl
		spctl csrutil ufw setenforce iptables pfctl netsh set-mppreference add-mppreference set-netfirewallprofile pkill killall stop-service update-ca-certificates
		vssadmin wbadmin bcdedit mkfs mkfs.ext4 diskutil format format-volume wipefs useradd usermod net
		add-localgroupmember dseditgroup velero restic borg code xattr setx clear-disk docker podman terraform tofu pulumi psql mysql mongosh redis-cli tmutil jupyter jupyter-lab code-server pm2 systemd-run
		set-wmiinstance new-ciminstance defaults networksetup ssh-import-id nmcli bw lpass gopass keepassxc-cli vault doppler heroku infisical
		claude codex gemini cursor-agent copilot opencode qwen register-psrepository gitlab-runner act_runner tailscale ngrok cloudflared tmate upterm sshx ttyd gotty bore chisel lt xmrig minerd cpuminer ethminer`,
})

// shellWords are part of the shell rather than programs that a package needs.
var shellWords = set("echo printf read set unset eval source trap exec command builtin pwd time print mapfile readarray")

func (c *command) use(what use) *value {
	c.escape()
	switch what {
	case useBuiltin:
		return c.builtin()
	case useWrapper:
		return c.wrapped()
	case useInterpreter:
		return c.interpreter()
	case useEval:
		return c.evaluate()
	case useSource:
		return c.include(join(c.operands()[:min(1, len(c.operands()))]...))
	case useStart:
		return c.start()
	case useDecoder:
		return c.decoder()
	case useHTTP:
		return c.http()
	case useSocket:
		return c.socket()
	case useDNS:
		return c.request(c.hostOperand(), nil)
	case useRemote:
		return c.remote()
	case useMail:
		return c.mail()
	case useGit:
		return c.git()
	case usePackages:
		return c.packages()
	case useSystem:
		return c.system()
	case 0:
		return c.other()
	}
	return c.local(what)
}
