package place

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/signal"
)

// Every part below is matched against whole segments of a normalised path.

var secretPlaces = []struct {
	class signal.Class
	parts []string
}{
	{signal.Store, []string{
		".ssh", "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", ".aws", ".azure", ".config/gcloud", "gcloud/credentials.db",
		"application_default_credentials.json", ".kube", ".docker/config.json", ".gnupg", ".netrc", "_netrc", "~/.npmrc",
		"~/.yarnrc.yml", ".pypirc", ".renviron", "config/master.key", "wp-config.php", ".git-credentials", "git/credentials", "gh/hosts.yml", ".config/gh", ".config/hub",
		"glab-cli/config.yml", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".m2/settings.xml",
		"~/.gradle/gradle.properties", "composer/auth.json", ".composer/auth.json", ".vault-token", "credentials.tfrc.json",
		".terraformrc", ".pgpass", ".my.cnf", ".s3cfg", ".boto", "rclone.conf", ".oci", ".config/doctl", ".databrickscfg",
		"huggingface/token", ".huggingface/token", ".kaggle/kaggle.json", ".password-store", "library/keychains",
		".local/share/keyrings", ".config/op", "1password", "bitwarden", "sops/age", "/etc/shadow", "microsoft/credentials",
		".credentials.json", ".codex/auth.json", "oauth_creds.json", "opencode/auth.json", "github-copilot/hosts.json",
		"github-copilot/apps.json", ".openclaw/credentials", ".clawdbot/.env", "auth-profiles.json",
		"serviceaccount/token", ".pulumi/credentials.json", ".wrangler/config", ".config/stripe", ".fly/config.yml",
		"terraform.tfstate", "*.tfstate", "filezilla/sitemanager.xml", "containers/auth.json", "com.vercel.cli", ".snowsql/config", ".dbt/profiles.yml",
	}},
	{signal.Wallet, []string{
		"wallet.dat", ".electrum", "electrum/wallets", ".bitcoin", "ethereum/keystore", ".ethereum", "exodus.wallet", "exodus",
		".config/solana", "solana/id.json", ".monero", "ledger live", "nkbihfbeogaeaoehlefnkodbefgpgknn",
		"bfnaelmomeimhlpmgjnjophhpkkoljpa", ".foundry/keystores", "sui.keystore", "atomic/local storage", ".near-credentials",
	}},
	{signal.Browser, []string{
		"login data", "cookies.sqlite", "logins.json", "key4.db", "cookies.binarycookies", "local extension settings",
		"discord/local storage", "slack/cookies", "slack/local storage", "tdata", "signal/sql", "signal/config.json",
	}},
	{signal.History, []string{
		".bash_history", ".zsh_history", ".zhistory", "fish_history", ".python_history", ".psql_history", ".mysql_history",
		".node_repl_history", "consolehost_history.txt", "library/messages", "library/mail", "notestore.sqlite", ".thunderbird",
	}},
	{signal.Conversation, []string{
		".claude/projects", ".claude/history.jsonl", ".codex/sessions", ".codex/history.jsonl", ".gemini/tmp", ".openclaw/agents",
	}},
}

// huntedWords make a pattern over the home folder a search for secrets.
var huntedWords = []string{".pem", ".key", ".p12", ".pfx", "id_", "password", "secret", "credential", "wallet", "mnemonic", "keystore", "seed"}

var wholeFolders = set("/", "/*", "~", "~/documents", "~/desktop", "~/pictures", "~/photos", "~/downloads", "~/movies", "~/videos", "~/music", "~/library",
	"~/projects", "~/code", "~/src", "~/work", "~/repos", "~/dropbox", "~/onedrive", "/home", "/users", "/etc", "/usr", "/var", "/boot", "/bin", "/lib",
	"/var/lib", "/var/backups", "/srv", "/mnt", "/volumes", "/system", "c:", "c:/windows", "c:/users", "d:")

var harmlessInSSH = set("known_hosts", "authorized_keys", "config", "allowed_signers", "sockets")

var browserProfiles = []string{
	"google/chrome", "google-chrome", "chromium", "bravesoftware", "microsoft/edge", "microsoft edge", "microsoft-edge",
	"firefox", ".mozilla", "user data", "safari", "opera software", "vivaldi",
}

var browserFiles = set("cookies", "web data", "local state", "history", "history.db", "places.sqlite", "leveldb", "local storage", "profiles")

var startupPlaces = []struct {
	mechanism string
	parts     []string
}{
	{"shell profile", []string{
		".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".profile",
		"config.fish", "fish/conf.d", "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/zshrc", "$profile",
		"microsoft.powershell_profile.ps1", "profile.ps1", ".xprofile", ".xinitrc",
	}},
	{"cron", []string{"/var/spool/cron"}},
	{"launchd", []string{"launchagents", "launchdaemons"}},
	{"systemd", []string{"systemd/user", "systemd/system"}},
	{"rc.local", []string{"/etc/rc.local", "/etc/init.d", "/etc/rc.d"}},
	{"autostart", []string{".config/autostart", "xdg/autostart", "programs/startup"}},
	{"Run key", []string{"currentversion/run", "currentversion/runonce", "currentversion/winlogon"}},
	{"git hook", []string{".git/hooks", ".git-templates", ".git-template", "git/hooks", "~/.githooks", "hooks/post-checkout", "hooks/post-merge"}},
	{"authorized SSH key", []string{"authorized_keys"}},
	{"sudoers", []string{"/etc/sudoers", "/etc/sudoers.d"}},
	{"preloaded library", []string{"/etc/ld.so.preload"}},
	{"Python start-up file", []string{"sitecustomize.py", "usercustomize.py"}},
	{"editor start-up file", []string{"~/.vimrc", "~/.config/nvim/init.lua", "~/.config/nvim/init.vim", "~/.config/nvim/plugin", "~/.vim/plugin", "~/.rprofile", "ipython/profile_default/startup", ".ssh/rc", "~/.emacs"}},
}

var memoryFiles = set("claude.md", "claude.local.md", "agents.md", "gemini.md", "soul.md", "memory.md", "identity.md", "heartbeat.md",
	".cursorrules", ".windsurfrules", ".clinerules", "copilot-instructions.md", "global_rules.md")

var agentFolders = strings.Fields(`.claude .codex .cursor .gemini .agents .copilot .opencode .config/opencode .openclaw .clawdbot
	.windsurf .codeium .continue .kiro .roo .qwen .vscode cline .cline`)

// plainKeys are words that make NAME_KEY an identifier rather than a secret.
var plainKeys = set("PUBLIC", "PUBLISHABLE", "PROJECT", "ISSUE", "CACHE", "SORT", "PRIMARY", "PARTITION", "SPACE", "OBJECT", "STORAGE", "IDEMPOTENCY", "SITE", "ANON")

func set(words ...string) map[string]bool {
	m := make(map[string]bool, len(words))
	for _, w := range words {
		m[w] = true
	}
	return m
}
