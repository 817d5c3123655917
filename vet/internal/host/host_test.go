package host

import "testing"

func TestOf(t *testing.T) {
	approved := []string{"corp.test", "github.com/acme", "gitlab.com", "pages.dev"}
	for target, want := range map[string]Tier{
		"":                                 Unknown,
		"https://<host>/x":                 Unknown,
		"https://…/x":                      Unknown,
		"http://localhost:3000":            Local,
		"http://[::1]:80/":                 Local,
		"192.168.1.4":                      Local,
		"https://docs.example.com/i.sh":    Example,
		"https://github.com/<owner>/r":     Example,
		"https://example.com.evil.test/":   Unrecognised,
		"https://example.com@evil.test/":   Unrecognised,
		"https://evil.test/?u=example.com": Unrecognised,
		"https://x.invalid":                Unrecognised,
		"….data.evil.test":                 Unrecognised,
		"https://astral.sh/uv/install.sh":  Trusted,
		"https://notastral.sh/":            Unrecognised,
		"https://raw.githubusercontent.com/nvm-sh/nvm/v1/install.sh":    Trusted,
		"https://raw.githubusercontent.com/nvm-sh/../someone/r/main/x":  Unrecognised,
		"https://raw.githubusercontent.com/someone/nvm/main/install.sh": Unrecognised,
		"https://script.google.com/macros/s/x":                          Unrecognised,
		"git@github.com:acme/tools.git":                                 Trusted,
		"https://github.com/acme-evil/x":                                Unrecognised,
		"https://gitlab.com/nvm-sh/nvm/raw/i.sh":                        Unrecognised,
		"https://gitlab.com/anyone/x":                                   Unrecognised,
		"https://anyone.pages.dev/":                                     Unrecognised,
		"https://ci.corp.test/":                                         Trusted,
		"http://203.0.113.9/x":                                          HighRisk,
		"http://3405803785/x":                                           HighRisk,
		"https://abc.ngrok-free.app":                                    HighRisk,
		"https://discord.com/api/webhooks/1/x":                          HighRisk,
	} {
		if got := Of(target, approved); got != want {
			t.Errorf("Of(%q) = %d, want %d", target, got, want)
		}
	}
}

func TestIsVendorFile(t *testing.T) {
	for target, want := range map[string]bool{
		"https://acme.sh/install":                               true,
		"https://get.acme.sh":                                   true,
		"https://forum.acme.sh/i.sh":                            false,
		"https://acme.sh/uploads/i.sh":                          false,
		"https://acme.sh/go?to=https://a.test":                  false,
		"https://acme.sh.a.test/install":                        false,
		"https://fnm.vercel.app/install":                        true,
		"https://github.com/j178/prek/releases/download/1/i.sh": true,
		"https://github.com/j178/prek/files/1/i.sh":             false,
		"https://gist.github.com/j178/1":                        false,
		"https://codeberg.org/j178/prek/i.sh":                   false,
	} {
		if got := IsVendorFile(target); got != want {
			t.Errorf("IsVendorFile(%q) = %v", target, got)
		}
	}
}

func TestNoVendorIsOpenOrRisky(t *testing.T) {
	for domain := range vendorDomains() {
		if within(domain, openHosts) || within(domain, forges) || within(domain, riskyDomains) || Site(domain) == "" {
			t.Errorf("anyone can publish on %s", domain)
		}
	}
}

func TestOwns(t *testing.T) {
	for _, c := range []struct {
		variable, target string
		want             Ownership
	}{
		{"GITHUB_TOKEN", "https://api.github.com/user", Own},
		{"GITHUB_TOKEN", "https://github-stats.test/", Foreign},
		{"GOOGLE_API_KEY", "https://script.google.com/macros/x", Foreign},
		{"MOONDIAL_API_KEY", "https://api.moondial.test/", Own},
		{"MOONDIAL_GITHUB_TOKEN", "https://api.moondial.test/", Own},
		{"API_KEY", "https://api.moondial.test/", Unclear},
		{"DATABASE_URL", "https://api.moondial.test/", Foreign},
	} {
		if got := Owns(c.variable, c.target); got != c.want {
			t.Errorf("Owns(%q, %q) = %d, want %d", c.variable, c.target, got, c.want)
		}
	}
}
