package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func resolvingTo(addresses ...string) Options {
	opts := quick()
	opts.resolve = func(context.Context, string) (ips []netip.Addr, _ error) {
		for _, address := range addresses {
			ips = append(ips, netip.MustParseAddr(address))
		}
		return ips, nil
	}
	return opts
}

func TestEntriesCannotReachThisMachine(t *testing.T) {
	isolateUser(t)
	inside := untouched(t)
	_, port, _ := strings.Cut(inside, ":")
	opts := resolvingTo("127.0.0.1")
	for address, want := range map[string]string{
		"https://" + inside:                  "private address",
		"http://" + inside:                   "private address",
		"https://localhost:" + port:          "private address",
		"https://[::ffff:127.0.0.1]:" + port: "private address",
		"https://0x7f.1:" + port:             "private address",
		"https://inside.test:" + port:        "private address",
		"http://inside.test:" + port:         "must use https",
	} {
		dir := writeTree(t, t.TempDir(), market(t, claudeList,
			"archive", record{"source": "archive", "url": address + "/p.zip"},
			"repo", record{"source": "url", "url": address + "/p.git"},
			"npm", record{"source": "npm", "package": "p", "registry": address},
		))
		for _, name := range []string{"archive", "repo", "npm"} {
			failWith(t, name+"@"+dir, opts, want)
		}
	}

	// The index's own host may be private, and may not send us on to another that is.
	for _, target := range []string{"http://" + inside, "https://inside.test:" + port} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/moved" {
				http.Redirect(w, r, target, http.StatusFound)
			} else {
				_, _ = w.Write(jsonOf(t, record{"$schema": indexSchema, "skills": []record{{"name": "a", "type": "skill-md", "url": "/moved", "digest": sumOf(nil)}}}))
			}
		})
		failWith(t, address, opts, "refusing")
	}
	t.Setenv("HTTPS_PROXY", "http://"+inside)
	dir := writeTree(t, t.TempDir(), market(t, claudeList, "a", record{"source": "archive", "url": "https://inside.test/p.zip"}))
	failWith(t, "a@"+dir, opts, "private address")
}

func TestEntriesCannotNameLocalPaths(t *testing.T) {
	isolateUser(t)
	repo := newRepo(t, plugin("", "outside"))
	dir := writeTree(t, filepath.Join(filepath.Dir(repo), "shop"), link("door", "../demo"), market(t, claudeList,
		"up", "./../demo", "absolute", repo, "linked", "./door",
		"path", record{"source": "url", "url": repo}, "file", record{"source": "url", "url": "file://" + repo},
	))
	allowed := quick()
	allowed.AllowPrivate = true
	for _, name := range []string{"up", "absolute", "linked", "path", "file"} {
		failWith(t, name+"@"+dir, quick(), "local path outside")
		expect(t, openWith(t, name+"@"+dir, allowed), map[string]string{manifestName: "outside"})
	}
}

func TestCredentialsGoOnlyToTheMarketplacesHost(t *testing.T) {
	home := isolateUser(t)
	writeTree(t, home,
		file(".netrc", "machine 127.0.0.1 login me password made-up\n"),
		file(".gitconfig", "[credential]\nhelper = \"!f() { echo username=me; echo password=made-up; }; f\"\n[http]\nextraHeader = X-Token: made-up\n"),
	)
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Token") != "" {
			t.Errorf("another host got %v", r.Header)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	t.Setenv("npm_config_"+strings.TrimPrefix(other, "http:")+"/:_authToken", "made-up")
	repo := newRepo(t, plugin("", "own"))
	backend, inside := smartHTTP(t, repo), untouched(t)
	forge := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case strings.HasPrefix(r.URL.Path, "/moved.git"):
			http.Redirect(w, r, "http://"+inside+r.RequestURI, http.StatusFound)
		case password == "made-up":
			backend(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	shop := forge + "/owner/demo.git"
	commit(t, repo, market(t, claudeList,
		"own", record{"source": "url", "url": shop}, "moved", record{"source": "url", "url": forge + "/moved.git"},
		"other", record{"source": "url", "url": other + "/x.git"}, "npm", record{"source": "npm", "package": "p", "registry": other},
	))
	openWith(t, "own@"+shop, quick())
	failWith(t, "moved@"+shop, quick(), "302")
	allowed := quick()
	allowed.AllowPrivate = true
	failWith(t, "other@"+shop, allowed, "needs credentials")
	failWith(t, "npm@"+shop, allowed, "401")
}

// These call the guard alone, and connect to nothing.
func TestWhatIsPrivate(t *testing.T) {
	for address, want := range map[string]bool{
		"10.1.2.3": true, "172.16.0.1": true, "192.168.0.1": true, "169.254.0.1": true, "100.64.0.1": true, "0.0.0.0": true,
		"::1": true, "::": true, "fd00::1": true, "fe80::1%eth0": true, "::ffff:10.0.0.1": true, "64:ff9b::a00:1": true, "2002:a00:1::": true,
		"203.0.113.7": false, "2001:db8::1": false, "64:ff9b::cb00:7107": false,
	} {
		if got := isPrivate(netip.MustParseAddr(address)); got != want {
			t.Errorf("isPrivate(%s) = %v", address, got)
		}
	}
	if _, err := (job{opts: resolvingTo("203.0.113.7", "127.0.0.1")}).distrusting("").guard.addresses(t.Context(), "both.test"); err == nil {
		t.Error("a name with one private address was allowed")
	}
}

func TestGitIsHeldToTheCheckedAddress(t *testing.T) {
	isolateUser(t)
	gd := job{opts: resolvingTo("203.0.113.7", "2001:db8::1")}.distrusting("").guard
	user := []setting{{"http.https://forge.test.followredirects", "true"}, {"url.https://other.test.insteadof", "https://forge"}, {"http.sslcainfo", "ca.pem"}}
	settings, protocols, err := (&gitRunner{}).restrict(t.Context(), gd, "https://forge.test/x.git", "git version 2.39.5", user)
	want := []setting{{"http.sslcainfo", "ca.pem"}, {"http.followRedirects", "false"}, {"http.curloptResolve", "forge.test:443:203.0.113.7,[2001:db8::1]"}}
	if err != nil || protocols != "https" || !slices.Equal(settings, want) {
		t.Errorf("got %v, %q, %v", settings, protocols, err)
	}
	if _, _, err := (&gitRunner{}).restrict(t.Context(), gd, "https://forge.test/x.git", "git version 2.36.0", nil); err == nil {
		t.Error("a git that cannot pin was allowed")
	}

	// Real git obeys such a pin. Without it, curl takes the name to the other loopback address.
	repo := newRepo(t, demo("")...)
	address := strings.Replace(serve(t, smartHTTP(t, repo)), "127.0.0.1", "forge.localhost", 1) + "/owner/demo.git"
	for ip, reachable := range map[string]bool{"127.0.0.1": true, "::1": false} {
		err := exec.Command("git", "-c", "http.curloptResolve="+pin(siteOf(address), []netip.Addr{netip.MustParseAddr(ip)}), "ls-remote", address).Run()
		if (err == nil) != reachable {
			t.Errorf("pinned to %s: %v", ip, err)
		}
	}
}

func TestOldGitIsRefused(t *testing.T) {
	isolateUser(t)
	bin := writeTree(t, t.TempDir(), member{"git", "#!/bin/sh\necho git version 2.31.8\n", 0o755})
	t.Setenv("PATH", fmt.Sprint(bin, string(os.PathListSeparator), os.Getenv("PATH")))
	if _, hint := mustFail(t, "git::http://"+untouched(t)+"/x", Limits{}, "2.32 or later"); hint == "" {
		t.Error("no hint")
	}
}

func TestGitIsRetried(t *testing.T) {
	isolateUser(t)
	backend := smartHTTP(t, newRepo(t, demo("")...))
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			backend(w, r)
		}
	})
	expect(t, openWith(t, address+"/owner/demo.git", quick()), demoTree())
}
