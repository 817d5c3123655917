package fetch

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const npmPublic = "https://registry.npmjs.org/"

// npmConfig is the user's npm settings. The .npmrc of the working folder is not among
// them: that folder may be the candidate, and the file can send any variable anywhere.
type npmConfig map[string]string

func loadNPMConfig() npmConfig {
	env := npmConfig{}
	for _, variable := range os.Environ() {
		const prefix = "npm_config_"
		if key, value, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(key), prefix) && value != "" {
			if key = key[len(prefix):]; !strings.HasPrefix(key, "//") {
				key = strings.ToLower(key)
			}
			env[key] = value
		}
	}
	home, _ := os.UserHomeDir()
	if home != "" {
		home = filepath.Join(home, ".npmrc")
	}
	env.fill(cmp.Or(env["userconfig"], home))
	prefix := env["prefix"]
	if node, err := exec.LookPath("node"); err == nil && prefix == "" {
		node, _ = filepath.EvalSymlinks(node)
		prefix = filepath.Dir(filepath.Dir(node))
	}
	if env["globalconfig"] != "" || filepath.IsAbs(prefix) {
		env.fill(cmp.Or(env["globalconfig"], filepath.Join(prefix, "etc", "npmrc")))
	}
	return env
}

// fill adds the keys of a file that are not yet set. Like npm, it passes over a file that it cannot read.
func (c npmConfig) fill(name string) {
	data, _ := os.ReadFile(name)
	file := npmConfig{}
	for line := range strings.Lines(string(data)) {
		if key, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !strings.HasPrefix(key, "#") && !strings.HasPrefix(key, ";") {
			value, _, _ = strings.Cut(strings.TrimSpace(value), " ")
			file[expandVariables(strings.TrimSpace(key))] = expandVariables(strings.Trim(value, `"'`))
		}
	}
	for key, value := range file {
		c[key] = cmp.Or(c[key], value)
	}
}

// expandVariables replaces ${NAME} and ${NAME?}, and leaves a bare $ alone.
func expandVariables(text string) string {
	before, rest, opened := strings.Cut(text, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return text
	}
	return before + os.Getenv(strings.TrimSuffix(name, "?")) + expandVariables(after)
}

func (c npmConfig) registry(pkg string) string {
	scope, _, _ := strings.Cut(pkg, "/")
	return cmp.Or(c[scope+":registry"], c["registry"], npmPublic)
}

// login returns the header for an address: that of the longest //host/path: key that it is under.
func (c npmConfig) login(u *url.URL) http.Header {
	for key := "//" + u.Host + u.EscapedPath(); len(key) > len("//"); {
		password, _ := base64.StdEncoding.DecodeString(c[key+":_password"])
		switch {
		case c[key+":_authToken"] != "":
			return http.Header{"Authorization": {"Bearer " + c[key+":_authToken"]}}
		case c[key+":_auth"] != "":
			return http.Header{"Authorization": {"Basic " + c[key+":_auth"]}}
		case c[key+":username"] != "":
			pair := c[key+":username"] + ":" + string(password)
			return http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(pair))}}
		}
		if shorter, ok := strings.CutSuffix(key, "/"); ok {
			key = shorter
		} else {
			key = key[:strings.LastIndexByte(key, '/')+1]
		}
	}
	return http.Header{}
}
