package flow

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/decode"
	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/source"
)

// maxAlternative is the longest text that is kept as a further spelling.
const maxAlternative = 1024

// minGrown is the room that a text gets when it first grows.
const minGrown = 64

// splitWords marks a text whose words were put together from pieces.
const splitWords = "split words"

// concat joins texts, in every combination of their spellings.
func (f *frame) concat(parts ...*value) *value {
	if len(parts) == 1 {
		return parts[0]
	}
	out := text("")
	var grown strings.Builder
	for _, part := range parts {
		left := out.texts[0]
		if len(part.taints) > 0 && expectsCredential(left) {
			part = part.asAuth()
		}
		if part.from(downloaded, received, requested, decoded) != nil && strings.Contains(left, " ") && !endsStatement(left) {
			part = part.mapTaints(func(t taint) (taint, bool) { t.argument = !t.isData(); return t, true })
		}
		out.taints = addTaints(out.taints, part.taints...)
		right := part.spellings()
		if part.fields != nil && len(part.texts) == 0 {
			right = []string{render(part)}
		}
		if out.hidden == "" {
			out.hidden = part.hidden
			if len(part.texts) == 1 && len(left) < 12 && len(right[0]) < 12 && endsInLetter(left) && startsWithLetter(right[0]) {
				out.hidden = splitWords
			}
		}
		if len(right) == 1 {
			out.texts = f.extend(out.texts, right[0], &grown)
		} else {
			out.texts = f.product(out.texts, right)
		}
	}
	return out
}

func (f *frame) product(lefts, rights []string) []string {
	texts := make([]string, 0, min(maxTexts, len(lefts)*len(rights)))
	for _, left := range lefts {
		for _, right := range rights {
			if len(texts) == maxTexts || len(texts) > 0 && len(left)+len(right) > maxAlternative {
				return texts
			}
			if f.takes(left, right) {
				texts = append(texts, left+right)
			} else {
				texts = append(texts, left)
			}
		}
	}
	return texts
}

// extend is product for one right, in place. The first text grows in a buffer, which
// spares a long one from being copied for each of its parts.
func (f *frame) extend(texts []string, right string, first *strings.Builder) []string {
	for i, left := range texts {
		switch {
		case i > 0 && len(left)+len(right) > maxAlternative:
			return texts[:i:i]
		case !f.takes(left, right):
		case i > 0 || left == "" || right == "":
			texts[i] += right
		default:
			if first.Len() == 0 {
				first.Grow(max(minGrown, len(left)+len(right)))
			}
			first.WriteString(left[first.Len():])
			first.WriteString(right)
			texts[0] = first.String()
		}
	}
	return texts
}

// takes reports whether right is to be added to left, and pays for that.
func (f *frame) takes(left, right string) bool {
	size := len(left) + len(right)
	return (right != hole || !strings.HasSuffix(left, hole)) && size <= maxText && f.spend(size/256)
}

func startsWithLetter(s string) bool { return s != "" && s[0] >= 'a' && s[0] <= 'z' }
func endsInLetter(s string) bool     { return s != "" && startsWithLetter(s[len(s)-1:]) }

func (f *frame) joinWith(items []*value, separator string) *value {
	if len(items) > 64 {
		var b strings.Builder
		for i, item := range items {
			if i > 0 {
				b.WriteString(separator)
			}
			if b.Len() < maxText {
				b.WriteString(item.text())
			}
		}
		f.spend(len(items) + b.Len()/256)
		return &value{texts: []string{b.String()}, taints: taintsOf(items...), hidden: items[0].hidden}
	}
	parts := append(make([]*value, 0, 2*fewOperands), f.word(""))
	between := f.word(separator)
	for i, item := range items {
		if i > 0 && separator != "" {
			parts = append(parts, between)
		}
		parts = append(parts, item)
	}
	return f.concat(parts...)
}

func (f *frame) joinPath(parts []*value) *value {
	return f.joinWith(parts, "/").mapTexts(func(p string) string {
		if isURL(p) {
			return p
		}
		if len(parts) > 1 && slices.Contains(parts[0].texts, "") && !slices.ContainsFunc(parts[0].texts, func(s string) bool { return s != "" && strings.HasPrefix(p, s) }) && !strings.HasPrefix(parts[1].text(), "/") {
			p = strings.TrimPrefix(p, "/") // an empty folder is the current one
		}
		if i := strings.LastIndex(p, "/~"); i >= 0 && !strings.Contains(p[:i], "~") {
			p = p[i+1:]
		}
		return path.Clean(p)
	})
}

func (f *frame) binary(op string, operands []*value) *value {
	left, right := operands[0], operands[len(operands)-1]
	if left.role == number && right.role == number && len(operands) == 2 {
		return arithmetic(op, left, right)
	}
	switch {
	case op == "+" && slices.ContainsFunc(operands, func(v *value) bool { return v.role == list }):
		var items []*value
		for _, v := range operands {
			if v.role != list {
				items = append(items, v)
			} else if len(items)+len(v.items) <= maxItems && f.spend(len(v.items)) {
				items = append(items, v.items...)
			}
		}
		return &value{role: list, items: items, taints: taintsOf(operands...)}
	case op == "+":
		return f.concat(operands...)
	case op == "/" && right.role != number:
		return f.joinPath(operands)
	case op == "%" && len(left.texts) > 0 && left.role != number:
		if right.role == list {
			return f.format(left, right.items, nil)
		}
		return f.format(left, []*value{right}, right)
	case op == "|" && (left.fields != nil || right.fields != nil):
		out := unknown()
		out.include(left)
		out.include(right)
		return out
	case op == "|" && left.symbol != "" && right.symbol != "":
		flags := f.madeFrom(operands...)
		for _, flag := range operands {
			flags.symbol += "|" + lastPart(flag.symbol)
		}
		return flags
	case op == "^":
		return f.decoded(derived(operands...), "XOR")
	}
	return f.madeFrom(operands...)
}

func arithmetic(op string, left, right *value) *value {
	a, errA := strconv.ParseInt(left.text(), 0, 32)
	b, errB := strconv.ParseInt(right.text(), 0, 32)
	if errA != nil || errB != nil {
		return unknown()
	}
	switch op {
	case "+":
		a += b
	case "-":
		a -= b
	case "^":
		a ^= b
	default:
		return unknown()
	}
	return &value{role: number, texts: []string{strconv.FormatInt(a, 10)}}
}

// format fills in %s, {}, {0} and {name}.
func (f *frame) format(template *value, args []*value, named *value) *value {
	parts := []*value{{texts: []string{""}, taints: template.taints, hidden: template.hidden}}
	rest, next := template.text(), 0
	for len(parts) < 64 {
		i := strings.IndexAny(rest, "%{")
		if i < 0 || i == len(rest)-1 {
			break
		}
		end := i + 2
		var filler *value
		if length := strings.IndexByte(rest[i:min(len(rest), i+32)], '}'); rest[i] == '{' && length > 0 {
			end = i + length + 1
			name := rest[i+1 : end-1]
			if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(args) {
				filler = args[n]
			} else if name == "" && next < len(args) {
				filler, next = args[next], next+1
			} else if named != nil {
				filler = named.fields[name]
			}
		} else if rest[i] == '%' && strings.IndexByte("sdbqrv", rest[i+1]) >= 0 && next < len(args) {
			filler, next = args[next], next+1
		}
		if filler == nil {
			end, filler = i+1, text(rest[i:i+1])
		}
		parts = append(parts, text(rest[:i]), filler)
		rest = rest[end:]
	}
	out := f.concat(append(parts, text(rest))...)
	if out.hidden == splitWords && template.hidden == "" {
		out.hidden = ""
	}
	if len(parts) == 1 || len(parts) >= 64 || next > 0 && next < len(args) {
		out.taints = addTaints(out.taints, taintsOf(append(args[next:len(args):len(args)], named)...)...)
	}
	return out
}

func (f *frame) slice(n *ir.Node) *value {
	v := f.eval(n.Kids[0])
	for _, bound := range n.Kids[1:] {
		f.eval(bound)
	}
	if step := n.Kids[len(n.Kids)-1]; len(n.Kids) == 4 && step != nil && step.Text == "-1" {
		return reversed(v)
	}
	if v.role == list {
		return v
	}
	return derived(v)
}

func reversed(v *value) *value {
	if v.role == list {
		items := slices.Clone(v.items)
		slices.Reverse(items)
		return &value{role: list, items: items, taints: v.taints, hidden: "reversal"}
	}
	out := v.mapTexts(func(s string) string {
		runes := []rune(s)
		slices.Reverse(runes)
		return string(runes)
	})
	if v.known() {
		out.hidden = "reversal"
	}
	return out
}

// decodeAs folds a decoding call. Where the input is unknown, the result is still marked,
// since running it is telling in itself.
func (f *frame) decodeAs(codec string, v *value) *value {
	if v.known() && f.spend(len(v.text())/16) {
		for _, encoded := range []string{v.text(), strings.TrimSpace(v.text())} {
			if plain, ok := decode.Apply(codec, encoded); ok {
				return &value{texts: []string{plain}, hidden: firstOf(v.hidden, codec), taints: v.taints}
			}
		}
	}
	return f.decoded(v, codec)
}

func (f *frame) decoded(v *value, how string) *value {
	t := f.origin(decoded, how, "decodes "+how)
	// A payload that the package itself carries can have no honest reason to be encoded.
	t.part = len(v.text()) < 16 && v.hidden == "" && v.from(decoded) == nil || containsAny(v.text()[:min(len(v.text()), 64)], "${", "<", "...") && !strings.HasPrefix(v.symbol, fileSymbol) || strings.HasPrefix(how, "encrypted")
	return &value{taints: addTaints(v.taints, t)}
}

func firstOf(a, b string) string {
	if a != "" && a != splitWords {
		return a
	}
	return b
}

// fromCodes turns numbers into the characters that they stand for.
func (f *frame) fromCodes(codes []*value) *value {
	if len(codes) == 1 && codes[0].role == list {
		codes = codes[0].items
	}
	var b []byte
	for _, code := range codes {
		n, err := strconv.ParseInt(code.text(), 0, 32)
		if err != nil || len(code.texts) != 1 {
			return f.decoded(derived(codes...), "character codes")
		}
		b = utf8.AppendRune(b, rune(n))
	}
	out := text(string(b))
	if len(b) > 0 && b[0] > ' ' && !strings.ContainsRune(`"'\`+"`", rune(b[0])) {
		out.hidden = "character codes"
	}
	return out
}

// textMethod folds the methods that all the languages give their strings and lists.
func (c *call) textMethod() *value {
	v := c.receiver
	switch lower(c.name) {
	case "join":
		items, separator := c.arg(0), v
		if c.unit.Lang != source.Python {
			items, separator = v, c.arg(0)
		}
		if items.role != list {
			return &value{texts: items.texts, taints: taintsOf(items, separator), hidden: items.hidden}
		}
		out := *c.joinWith(items.items, separator.text())
		out.taints = addTaints(out.taints, items.taints...)
		if items.hidden != "" {
			out.hidden = items.hidden
		}
		return &out
	case "format", "substitute", "safe_substitute":
		if len(c.args) == 1 && c.args[0].role == list && c.unit.Lang == source.PowerShell {
			return c.format(v, c.args[0].items, nil)
		}
		return c.format(v, c.args, c.named)
	case "concat":
		return c.binary("+", append([]*value{v}, c.args...))
	case "replace", "replaceall":
		return c.replace(v, c.arg(0), c.arg(1))
	case "split", "splitlines", "tochararray":
		return c.split(v)
	case "reverse":
		return reversed(v)
	case "lower", "tolowercase", "tolower":
		return v.mapTexts(strings.ToLower)
	case "removeprefix":
		return v.mapTexts(func(s string) string { return strings.TrimPrefix(s, c.arg(0).text()) })
	case "removesuffix":
		return v.mapTexts(func(s string) string { return strings.TrimSuffix(s, c.arg(0).text()) })
	case "strip", "trim", "rstrip", "lstrip", "trimend", "trimstart", "encode", "tostring", "resolve", "absolute", "expanduser", "as_posix", "valueof":
		if len(v.texts) == 0 && v.role != environment {
			return &value{taints: v.taints, items: v.items, fields: v.fields, keys: v.keys, loose: v.loose}
		}
		return v
	case "decode":
		if codec := codecs[lower(c.arg(0).text())]; codec != "" {
			return c.decodeAs(codec, v)
		}
		if len(v.texts) > 0 || len(c.args) == 0 || v.symbol == "" {
			return &value{texts: v.texts, taints: v.taints, hidden: v.hidden}
		}
	case "joinpath":
		return c.joinPath(append([]*value{v}, c.args...))
	case "with_name":
		return c.joinPath([]*value{v.mapTexts(parentOf), c.arg(0)})
	case "with_suffix":
		return c.concat(v, c.arg(0))
	}
	return nil
}

var codecs = map[string]string{
	"base64": "base64", "base64url": "base64", "hex": "hex", "hex_codec": "hex", "rot13": "rot13", "rot_13": "rot13", "rot-13": "rot13",
	"zlib": "inflate", "utf-16le": "utf16", "utf-16-le": "utf16", "utf16le": "utf16",
}

func (f *frame) replace(v, old, with *value) *value {
	out := v.mapTexts(func(s string) string {
		if !old.known() || old.text() == "" || len(s)+strings.Count(s, old.text())*len(with.text()) > maxText || !f.spend(len(s)/64) {
			return s
		}
		return strings.ReplaceAll(s, old.text(), with.text())
	})
	out.taints = addTaints(out.taints, with.taints...)
	return out
}

func (c *call) split(v *value) *value {
	if !v.known() || len(v.text()) > maxItems || !c.spend(len(v.text())/4) {
		return derived(v).asPart()
	}
	var parts []string
	switch {
	case lower(c.name) == "tochararray":
		parts = strings.Split(v.text(), "")
	case len(c.args) > 0:
		parts = strings.Split(v.text(), c.arg(0).text())
	default:
		parts = strings.Fields(v.text())
	}
	out := &value{role: list, taints: v.taints, hidden: v.hidden}
	for _, part := range parts {
		out.items = append(out.items, &value{texts: []string{part}, taints: v.taints, hidden: v.hidden})
	}
	return out
}

// parentOf is the folder of a path. Nothing is known of what lies above an unknown part.
func parentOf(p string) string {
	if base := path.Base(p); base == hole || base == "*" {
		return p
	}
	return path.Dir(p)
}

func lower(s string) string { return strings.ToLower(s) }

func lastPart(symbol string) string { return symbol[strings.LastIndexByte(symbol, '.')+1:] }

func endsStatement(code string) bool {
	code = strings.TrimSuffix(code, " ")
	return strings.HasSuffix(code, "\n") || strings.HasSuffix(code, ";") || strings.HasSuffix(code, "{")
}
