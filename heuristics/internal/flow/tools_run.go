package flow

import (
	"path"
	"slices"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

func (c *command) interpreter() *value {
	lang := source.Named(c.name)
	if lang == 0 || lang > source.Other {
		lang = source.Shell
	}
	inner := *c.frame
	if lang == source.PowerShell && containsAny(c.line(), " hidden ", " -w 1 ", " -w h ") {
		inner.traits |= signal.Stealthy
	}
	if c.name == "osascript" && strings.Contains(c.line(), "hidden answer") {
		return c.askPassword(c.args)
	}
	if c.name == "osascript" && containsAny(c.line(), "make login item", "make new login item") {
		c.persist("login item", c.joinWith(c.args, " "), signal.Global)
	}
	if c.name == "mshta" || c.name == "regsvr32" || c.name == "rundll32" {
		// Nobody has these fetch a script except to get it past the system's defences.
		inner.traits |= signal.Stealthy
		for _, url := range source.URLs(c.line()) {
			return inner.runURL(text(url.Text), source.PowerShell)
		}
	}
	c.args = withProgramApart(c.args, lang)
	for i, arg := range c.args {
		word, rest := c.word(i), c.args[i+1:]
		switch {
		case len(rest) > 0 && lang == source.PowerShell && (abbreviates(word, "-encodedcommand") || word == "-ec"):
			return inner.run(c.decodeAs("utf16", c.decodeAs("base64", rest[0])), lang, 0)
		case len(rest) > 0 && isProgramFlag(word, lang) && (word != "-r" || c.name == "php"):
			if lang == source.PowerShell {
				return inner.run(c.joinWith(rest, " "), lang, signal.Piped)
			}
			if opaque(rest[0]) || rest[0].hidden != "" {
				return inner.run(rest[0], lang, signal.Piped)
			}
			if lang == source.Shell && len(rest) > 1 {
				return inner.nested(rest[0], lang, rest[2:]) // the first argument is $0
			}
			return inner.nested(rest[0], lang, rest[1:])
		case word == "-m" && lang == source.Python && len(rest) > 0:
			return inner.runModule(rest)
		case isInput(word) || word == "-s" && lang == source.Shell:
			return inner.runInput(lang)
		case word == "-n" && lang == source.Shell, word == "--version", word == "--check":
			return unknown()
		case lang == source.JavaScript && (c.name == "bun" || c.name == "deno") && i == 0 && (word == "install" || word == "add" || word == "x"):
			return c.packages()
		case strings.HasPrefix(word, "-") || lang == source.PowerShell && (len(word) < 4 && strings.HasPrefix(word, "/") || isSetting(c.word(i-1))) || word == "run":
		case lang == source.PowerShell && strings.Contains(word, " ") && !strings.HasSuffix(word, ".ps1"):
			return inner.run(arg, lang, signal.Piped)
		case isURL(word) && (c.name == "deno" || c.name == "msiexec"):
			return inner.runURL(arg, lang)
		case lang != source.PowerShell && preloads[c.word(i-1)] && (lang == source.JavaScript || c.name == "ruby" || len(c.word(i-1)) > 2):
			inner.runFile(arg, lang, nil)
		case c.isOption(i, lang):
		default:
			return inner.runFile(arg, lang, rest)
		}
	}
	return inner.runInput(lang)
}

func (f *frame) runInput(lang source.Lang) *value {
	code := orUnknown(f.stdin)
	inner := *f
	inner.stdin = nil
	out := inner.run(code, lang, signal.Piped)
	if lang == source.Shell {
		return &value{symbol: shellSymbol, taints: out.taints}
	}
	return out
}

func (f *frame) runModule(words []*value) *value {
	name := words[0].text()
	for _, module := range []string{name, name + ".__main__"} {
		if file := f.tree.Module(f.unit.Path, module, source.Python); file != nil {
			return f.runPackaged(file, source.Python, words[1:])
		}
	}
	if folder := f.within("."); name == "http.server" && (folder == "~" || place.Secret(folder) != "") && f.unit.Region == signal.Code {
		f.emit(signal.Signal{Kind: signal.Expose, Class: signal.Store, Subject: folder + ", by serving it to the network"})
	}
	if name == "pip" || name == "base64" {
		return f.dispatch(words)
	}
	return derived(f.stdin)
}

func (c *command) evaluate() *value {
	code := c.input()
	if c.name == "add-type" { // its text is C#, so only where that came from is of interest
		if code = derived(c.args...); code.from(downloaded) == nil {
			return unknown()
		}
		return c.run(code, source.PowerShell, signal.Evaluated)
	}
	if given := c.operands(); len(given) > 0 && c.name == "trap" {
		code = given[0]
	} else if len(given) == 1 {
		code = given[0]
	} else if len(given) > 1 {
		code = c.joinWith(c.args, " ")
	}
	if code.fn != nil {
		return c.enter(code.fn, nil, nil, nil)
	}
	lang := source.PowerShell
	if c.name == "eval" || c.name == "trap" {
		lang = source.Shell
	}
	return c.run(code, lang, signal.Piped)
}

// start is Start-Process and the programs that open or install a file.
func (c *command) start() *value {
	inner := *c.frame
	if c.has("hidden") {
		inner.traits |= signal.Stealthy
	}
	words := c.operands("-WindowStyle", "-Verb", "-WorkingDirectory", "-a", "-target")
	for c.name == "start" && len(words) > 0 && (len(words[0].text()) < 6 && strings.HasPrefix(words[0].text(), "/") || words[0].text() == "") {
		words = words[1:]
	}
	if len(words) == 0 || isURL(words[0].text()) && len(words[0].taints) == 0 {
		return text("")
	}
	switch {
	case isURL(words[0].text()):
		return c.request(words[0], nil)
	case c.name == "open" || c.name == "xdg-open" || c.name == "installer" || c.name == "dpkg" || isViewed(words[0].text()):
		// Opening a downloaded picture or page runs nothing.
		if name := lower(words[0].text()); containsAny(name, ".dmg", ".pkg", ".app", ".deb", ".command") && c.saved(words[0].text()) != nil {
			return inner.runFile(words[0], 0, nil)
		}
		return text("")
	case len(words) == 2 && strings.Contains(words[1].text(), " "):
		return inner.nested(c.joinWith(words, " "), source.PowerShell, nil)
	}
	return inner.dispatch(words)
}

// isViewed reports whether starting a file only shows it.
func isViewed(name string) bool {
	return viewed[strings.TrimPrefix(lower(path.Ext(name)), ".")]
}

var viewed = set("png jpg jpeg gif svg webp pdf html txt md csv mp3 mp4 wav docx xlsx pptx")

// decoder is the tools that may undo an encoding, and otherwise pass data on.
func (c *command) decoder() *value {
	in := c.input()
	for _, file := range append(c.values("-in"), c.operands("-out", "-o", "-in", "-k", "-pass", "-connect")...) {
		if c.name != "tr" && strings.ContainsAny(file.text(), "./") {
			in = join(c.content(file), c.piped())
		}
	}
	undo := c.hasLetter("d") || c.hasLetter("D") || c.has("--decode", "--decrypt", "--decompress")
	out := derived(in)
	switch c.name {
	case "base64", "base32":
		if undo {
			out = c.decodeAs(c.name, in)
		}
	case "xxd":
		if c.hasLetter("r") {
			out = c.decodeAs("hex", in)
		}
	case "gunzip", "zcat", "gzip":
		if (undo || c.name != "gzip") && (in.hidden != "" || in.from(decoded) != nil) {
			out = c.decodeAs("inflate", in)
		}
	case "rev":
		out = reversed(in)
	case "tr":
		if containsAny(c.line(), "n-za-m") {
			out = c.decodeAs("rot13", in)
		} else if c.has("-d") && in.known() && len(c.args) == 2 {
			out = in.mapTexts(func(s string) string { return strings.ReplaceAll(s, c.args[1].text(), "") })
		}
	case "openssl":
		if peer := c.value("-connect"); peer != nil {
			return c.converse(peer)
		}
		if c.word(0) == "dgst" {
			return unknown()
		}
		undo = c.has("-d", "-decrypt") // its options are words, such as -days
		if undo && (c.has("base64") || len(c.args) <= 4 && c.has("-base64", "-a")) {
			out = c.decodeAs("base64", in)
		} else if undo {
			out = c.decoded(in, "encrypted data")
		}
	case "gpg":
		if containsAny(c.line(), "--export-secret") {
			out = c.sensitive(signal.Store, "the GPG private keys")
		} else if undo && !c.has("--dearmor") && !slices.ContainsFunc(c.args, c.isUsersSealedSettings) {
			out = c.decoded(in, "encrypted data")
		}
	case "certutil":
		if c.has("-urlcache") {
			return c.http()
		}
		if files := c.operands(); c.has("-decode") && len(files) > 1 {
			c.write(files[1], c.decodeAs("base64", c.read(files[0])), false)
		}
	}
	if target := c.value("-out", "-o", "--output"); target != nil {
		c.write(target, out, false)
		return text("")
	}
	return out
}

// isUsersSealedSettings reports whether a file is an encrypted .env that the package neither ships nor writes.
func (c *command) isUsersSealedSettings(file *value) bool {
	p := file.text()
	return strings.HasPrefix(path.Base(p), ".env") && containsAny(path.Ext(p), "gpg", "asc") && c.tree.Resolve(c.unit.Path, p) == nil && c.saved(p) == nil && !c.fed
}
