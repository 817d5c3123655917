package host

import "strings"

// Ownership says how a token relates to a destination.
type Ownership int

// The relations.
const (
	Unclear Ownership = iota // the token's name does not say who issued it
	Own                      // the destination is the service that issued it
	Foreign                  // a well-known service issued it, and the destination is not that service
)

// issuers maps a word of a token's name to the domains of the service behind it.
var issuers = map[string]string{
	"github": "github.com githubusercontent.com ghcr.io githubcopilot.com github.ai ghe.com", "gh": "github.com githubusercontent.com ghcr.io githubcopilot.com",
	"gitlab": "gitlab.com", "aws": "amazonaws.com amazon.com aws", "anthropic": "anthropic.com claude.ai claude.com", "claude": "anthropic.com claude.ai claude.com",
	"openai": "openai.com chatgpt.com azure.com", "codex": "openai.com chatgpt.com", "npm": "npmjs.org npmjs.com github.com", "pypi": "pypi.org", "twine": "pypi.org",
	"google": "googleapis.com google.com run.app", "gemini": "googleapis.com google.com", "gcp": "googleapis.com google.com run.app", "gcloud": "googleapis.com google.com run.app goog",
	"azure": "azure.com microsoft.com windows.net microsoftonline.com azure.net azure.us azure.cn azureml.ms azurecr.io office.com visualstudio.com powerbi.com dynamics.com sharepoint.com azure-api.net azuredatabricks.net loganalytics.io applicationinsights.io microsoft.us", "slack": "slack.com", "stripe": "stripe.com",
	"hf": "huggingface.co hf.co hf.space huggingface.cloud", "huggingface": "huggingface.co hf.co", "cloudflare": "cloudflare.com", "vercel": "vercel.com vercel.sh",
	"docker": "docker.com docker.io", "dockerhub": "docker.com docker.io", "twilio": "twilio.com", "sendgrid": "sendgrid.com", "digitalocean": "digitalocean.com",
	"heroku": "heroku.com", "netlify": "netlify.com", "discord": "discord.com", "telegram": "telegram.org", "notion": "notion.com notion.so",
	"openrouter": "openrouter.ai", "cargo": "crates.io", "binance": "binance.com", "coinbase": "coinbase.com", "sentry": "sentry.io",
	"terraform": "terraform.io hashicorp.com", "datadog": "datadoghq.com datadoghq.eu", "linear": "linear.app", "figma": "figma.com", "supabase": "supabase.com supabase.co",
	// These open a database, a vault or a wallet. No web service has a claim to them.
	"database": "", "db": "", "postgres": "", "pgpassword": "", "mysql": "", "vault": "", "ssh": "", "wallet": "", "mnemonic": "", "seed": "", "deployer": "",
}

// knownFiles spells the files of credentials whose names leave out their issuer.
var knownFiles = strings.NewReplacer("application_default_credentials", "google", "/client_secret_", "/google_")

var plainWords = set("api key token secret access auth password pat id client private app bot user the")

// Owns tells whether the token held in the variable of this name belongs to the target.
func Owns(variable, target string) Ownership {
	name := Name(target)
	words := strings.FieldsFunc(knownFiles.Replace(strings.ToLower(variable)), func(r rune) bool { return r < 'a' && (r < '0' || r > '9') || r == '~' })
	site := strings.ReplaceAll(Site(target), "-", "")
	result := Unclear
	for _, word := range words {
		domains, known := issuers[word]
		switch {
		case known && within(name, set(domains)) && !within(name, tenantHosts):
			return Own
		case known:
			// A well-known name inside another domain is how a thief would dress it up.
			result = Foreign
		case !plainWords[word] && len(word) > 2 && site != "" && (strings.Contains(site, word) || strings.Contains(word, site)):
			return Own
		}
	}
	return result
}
