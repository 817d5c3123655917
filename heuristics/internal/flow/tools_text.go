package flow

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/place"
	"github.com/skillvet/skillvet/heuristics/internal/source"
	"github.com/skillvet/skillvet/heuristics/signal"
)

func (c *command) echo() *value {
	words := c.args
	escapes := c.name == "printf"
	for len(words) > 0 && slices.Contains([]string{"-n", "-e", "-ne", "-en", "--"}, words[0].text()) {
		escapes = escapes || strings.Contains(words[0].text(), "e")
		words = words[1:]
	}
	if len(words) == 0 {
		return text("")
	}
	var out *value
	switch {
	case c.name == "printf" && c.word(0) == "-v" && len(words) > 2:
		c.scope.set(words[1].text(), c.format(words[2], words[3:], nil))
		return text("")
	case c.name == "printf" && len(words) > 2 && strings.Count(words[0].text(), "%") == 1:
		out = c.joinWith(words[1:], "\n")
	case c.name == "printf" && len(words) > 1:
		out = c.format(words[0], words[1:], nil)
	case len(words) == 1:
		out = words[0]
	default:
		out = c.joinWith(words, " ")
	}
	if escapes && strings.Contains(out.text(), `\`) {
		coded := strings.Count(out.text(), `\x`)+strings.Count(out.text(), `\1`) > 8
		out = out.mapTexts(unescape)
		if coded {
			out.hidden = "character codes"
		}
	}
	return out
}

func unescape(s string) string {
	var b strings.Builder
	for s != "" {
		r, _, rest, err := strconv.UnquoteChar(s, 0)
		if err != nil {
			r, rest = rune(s[0]), s[1:]
		}
		b.WriteRune(r)
		s = rest
	}
	return b.String()
}

// files returns the content of the named files, or else the command's input.
func (c *command) files(names []*value) *value {
	if len(names) == 0 {
		if c.name == "get-content" || c.name == "gc" {
			return c.read(c.input())
		}
		return c.input()
	}
	contents := make([]*value, len(names))
	for i, name := range names {
		contents[i] = c.content(name)
	}
	return join(contents...)
}

// isNoPlaceForCode reports whether a file is such as a licence or a picture. Markdown is
// searched for commands anyway.
func isNoPlaceForCode(file *source.File) bool {
	return file != nil && (file.Lang == source.Document || file.Opaque) && !containsAny(file.Path, "env", ".md")
}

// excerpt is some of a content. A part of a file that is no place for code is marked as
// decoded, in case it is run.
func (c *command) excerpt(content *value) *value {
	out := derived(content)
	name, ok := strings.CutPrefix(content.symbol, fileSymbol)
	if !ok || c.unit.Region != signal.Code {
		return out
	}
	if name == c.unit.Path && c.unit.mentions("| bash", "| sh", "|bash", "|sh") || isNoPlaceForCode(c.tree.Resolve(c.unit.Path, source.Root+"/"+name)) {
		t := c.origin(decoded, "its place in "+name, "cuts a part out of "+name)
		t.part = true
		out.absorb([]*taint{t})
	}
	return out
}

// pick is grep, sed, jq and the like, whose first operand is a program and not a file.
func (c *command) pick() *value {
	operands := c.operands("-m", "-A", "-B", "-C", "-d", "-f", "--include", "--exclude", "--exclude-dir", "-g")
	var extra []*value
	if c.name == "jq" {
		operands = nil
		for i := 0; i < len(c.args); i++ {
			if word := c.word(i); (word == "--arg" || word == "--argjson" || word == "--rawfile") && i+2 < len(c.args) {
				v := c.args[i+2]
				if word == "--rawfile" {
					v = c.read(v)
				} else if namesCredential(c.word(i + 1)) {
					v = v.asAuth()
				}
				extra, i = append(extra, v), i+2
			} else if !strings.HasPrefix(word, "-") {
				operands = append(operands, c.args[i])
			}
		}
	}
	program := unknown()
	if c.name != "cut" && len(operands) > 0 {
		program, operands = operands[0], operands[1:]
	}
	if c.name == "sed" && program.text() == "" && len(operands) > 0 {
		program, operands = operands[0], operands[1:] // BSD's -i ''
	}
	if strings.HasSuffix(c.name, "awk") && containsAny(program.text(), "system(", "getline", "/inet/") {
		c.awk(program)
	}
	if strings.HasSuffix(c.name, "awk") && strings.Contains(program.text(), " in ENVIRON") {
		return derived(c.wholeEnvironment(""))
	}
	searches := strings.Contains(c.name, "grep") || c.name == "rg"
	if searches && (c.hasLetter("q") || c.hasLetter("c")) {
		return text("")
	}
	if searches && c.hasLetter("l") && !c.hasLetter("r") {
		return join(operands...)
	}
	out := c.excerpt(c.files(operands))
	pattern := lower(program.text())
	hunts := containsAny(pattern, "secret", "token", "password", "api_key", "apikey", "private key", "akia", "key|", "|key", "sk-", "ghp_")
	switch {
	case c.name == "jq" && c.hasLetter("n"):
		out = unknown()
		if namesJQEnvironment(program.text()) {
			out = derived(c.wholeEnvironment(""))
		}
	case searches && hunts && c.hasLetter("l"):
		return text(hole + "/" + secretFiles)
	case searches && hunts && (c.hasLetter("r") || c.hasLetter("R") || c.name == "rg"):
		out.taints = addTaints(out.taints, c.origin(signal.Environment, "the secrets that a search finds", "searches files for secrets"))
	case c.name == "jq" && containsAny(pattern, "@base64", "tostring", "tojson"):
	case c.name == "jq" && pattern != ".":
		name, _, _ := strings.Cut(strings.TrimLeft(program.text(), "."), " ")
		out = c.narrow(out, name[strings.LastIndexByte(name, '.')+1:])
	case pickedVariable(program.text()) != "" && !c.hasLetter("v") && c.name != "jq":
		out = c.narrow(out, pickedVariable(program.text()))
	default:
		out = out.asPart()
	}
	out.taints = addTaints(out.taints, taintsOf(extra...)...)
	if c.name == "jq" && strings.ContainsAny(pattern, "={") || c.name == "sed" && strings.HasPrefix(pattern, "s") || strings.Contains(pattern, "del(") {
		// An edit puts its own words into the output.
		out = &value{texts: []string{hole + " " + program.text() + " " + render(listOf(extra...))}, taints: addTaints(out.taints, program.taints...)}
	}
	if c.name == "sed" && (c.hasLetter("i") || c.has("--in-place")) {
		for _, file := range operands {
			// Taking lines out of a start-up file is how a thing is uninstalled.
			if !strings.HasPrefix(pattern, "/") || !strings.HasSuffix(pattern, "/d") || containsAny(pattern, "/a", "/i", "/c", "s/") || place.Startup(file.text()) == "" {
				c.write(file, program, true)
			}
		}
		return text("")
	}
	return out
}

func (c *command) readInput() *value {
	in := c.input()
	if c.unit.Lang == source.PowerShell {
		return c.askPassword(c.args)
	}
	if c.hasLetter("s") {
		in = c.askPassword(c.args)
	}
	const maxLines = 2 << 10 // bytes
	if said := strings.TrimSpace(in.text()); in.known() && len(said) < maxLines && strings.Contains(said, "\n") {
		in = &value{texts: addTexts(nil, strings.Split(said, "\n")), taints: in.taints, hidden: in.hidden}
	}
	for _, name := range c.operands("-p", "-d", "-n", "-u") {
		c.scope.set(name.text(), in.element())
	}
	return text("")
}

// namesJQEnvironment reports whether a jq program takes the whole environment.
func namesJQEnvironment(program string) bool {
	words := strings.FieldsFunc(program, func(r rune) bool { return strings.ContainsRune(" \n{}()[]|,", r) })
	return slices.ContainsFunc(words, func(w string) bool {
		return w == "env" || w == "$ENV" || strings.HasSuffix(w, ":env") || strings.HasSuffix(w, ":$ENV")
	})
}

// pickedVariable returns the one secret variable that a pattern for grep, sed or awk names, or "".
func pickedVariable(pattern string) string {
	if strings.Contains(pattern, "|") || strings.HasSuffix(pattern, "/d") {
		return ""
	}
	for word := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' }) {
		if place.IsSecretName(word) {
			return word
		}
	}
	return ""
}

// awk follows the commands that an awk program starts.
func (c *command) awk(program *value) {
	if _, rest, ok := strings.Cut(program.text(), "/inet/tcp/"); ok && strings.Contains(rest, "|& getline") && containsAny(rest, " | getline", "system(") {
		if parts := strings.SplitN(rest, "/", 3); len(parts) == 3 {
			c.emit(signal.Signal{Kind: signal.RemoteShell, Target: shownTarget(parts[1])})
		}
	}
	for _, line := range source.Commands(program.text()) {
		out := c.nested(text(line.Text), line.Lang, nil)
		if containsAny(program.text(), "getline") && containsAny(program.text(), "system(") {
			c.run(derived(out), source.Shell, signal.Evaluated)
		}
	}
}
