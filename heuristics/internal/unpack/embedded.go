package unpack

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Embedded returns the cells of a notebook, or the scripts and the
// words of an HTML, SVG or XML file. It returns nil for any other file, and for a
// notebook that is not valid JSON.
func Embedded(name, text string) []Part {
	switch strings.ToLower(path.Ext(name)) {
	case ".ipynb":
		return notebook(text)
	case ".html", ".htm", ".xhtml", ".svg", ".xml", ".hta", ".vue", ".svelte":
		return markup(text)
	}
	return nil
}

func notebook(text string) []Part {
	// Maps, because a struct would also match keys in another case, which Jupyter ignores.
	var book map[string]json.RawMessage
	var cells []map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &book) != nil || json.Unmarshal(book["cells"], &cells) != nil {
		return nil
	}
	var parts []Part
	line := 1
	for _, cell := range cells {
		raw := string(cell["source"])
		var source string
		var lines []string
		if json.Unmarshal(cell["source"], &lines) == nil {
			source = strings.Join(lines, "")
		} else if json.Unmarshal(cell["source"], &source) != nil {
			continue
		}
		if i := strings.Index(text, raw); i >= 0 {
			i += max(0, strings.IndexByte(raw, '"'))
			line += strings.Count(text[:i], "\n")
			text = text[i:]
		}
		if kind := string(cell["cell_type"]); kind == `"markdown"` || kind == `"raw"` {
			parts = append(parts, Part{"markdown", source, line})
		} else {
			parts = appendCode(parts, source, line)
		}
	}
	return parts
}

// appendCode splits a code cell into Python and the commands in its magics.
func appendCode(parts []Part, source string, line int) []Part {
	first, body, _ := strings.Cut(source, "\n")
	if magic, ok := strings.CutPrefix(strings.TrimSpace(first), "%%"); ok {
		words := strings.Fields(strings.TrimPrefix(magic, "script "))
		switch {
		case len(words) == 0:
		case among(path.Base(words[0]), "bash sh zsh shell system sx !"), strings.HasSuffix(magic, ".sh"):
			return append(parts, Part{"shell", body, line + 1})
		case among(words[0], "javascript js node"):
			return append(parts, Part{"javascript", body, line + 1})
		}
	}
	lines := strings.Split(source, "\n")
	for i := 0; i < len(lines); i++ {
		code := strings.TrimLeft(lines[i], " \t")
		if name, value, ok := strings.Cut(code, "= !"); ok && !strings.ContainsAny(name, `"'#(`) {
			code = "!" + value
		}
		if code == "" || code[0] != '!' && code[0] != '%' || strings.HasPrefix(code, "!=") || strings.HasPrefix(code, "% ") {
			continue
		}
		indent := lines[i][:len(lines[i])-len(strings.TrimLeft(lines[i], " \t"))]
		word, rest, _ := strings.Cut(code, " ")
		switch {
		case code[0] == '!', among(word, "%pip %conda %uv"):
			rest = strings.TrimLeft(code, "!%")
		case !among(word, "%sx %system"):
			lines[i] = indent + rest // %time and its like run the rest as Python
			continue
		}
		at, command := line+i, []string{rest}
		for lines[i] = indent + "pass"; strings.HasSuffix(command[len(command)-1], `\`) && i+1 < len(lines); {
			i++
			command, lines[i] = append(command, lines[i]), ""
		}
		parts = append(parts, Part{"shell", strings.Join(command, "\n"), at})
	}
	return append(parts, Part{"python", strings.Join(lines, "\n"), line})
}

func markup(text string) []Part {
	var parts []Part
	emit := func(language, text string, line int) {
		if strings.TrimSpace(text) != "" {
			parts = append(parts, Part{language, text, line})
		}
	}
	// open is the outermost element whose words are being gathered.
	var open struct {
		tag         string
		depth, line int
		words       []byte
	}
	var script string // the language of the script element that has just started
	var shown paragraph
	z := html.NewTokenizer(strings.NewReader(text))
	z.AllowCDATA(true)
	for line, next := 1, 1; ; line = next {
		kind := z.Next()
		next += strings.Count(string(z.Raw()), "\n")
		language := script
		script = ""
		switch kind {
		case html.ErrorToken:
			emit("prose", string(open.words), open.line)
			return shown.end(parts)
		case html.CommentToken:
			if string(z.Raw()[:min(2, len(z.Raw()))]) != "<?" {
				emit("prose", string(z.Text()), line)
			}
		case html.TextToken:
			switch {
			case language == unread:
			case language != "":
				emit(language, strings.NewReplacer("<![CDATA[", "", "]]>", "").Replace(string(z.Text())), line)
			case open.depth > 0:
				open.words = append(open.words, z.Text()...)
			default:
				shown.add(z.Text(), line)
			}
		case html.EndTagToken:
			tag, _ := z.TagName()
			if !among(string(tag), "a b i u em strong span code kbd small mark") {
				parts = shown.end(parts)
			}
			if open.depth > 0 && string(tag) == open.tag {
				if open.depth--; open.depth == 0 {
					emit("prose", string(open.words), open.line)
					open.words = nil
				}
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			t := z.Token()
			for _, a := range t.Attr {
				if code, ok := strings.CutPrefix(strings.TrimSpace(a.Val), "javascript:"); ok || strings.HasPrefix(a.Key, "on") {
					emit("javascript", code, line)
				} else if among(a.Key, "alt title content aria-label") && strings.Count(a.Val, " ") >= 3 {
					emit("prose", a.Val, line)
				}
			}
			switch {
			case kind == html.SelfClosingTagToken:
				z.NextIsNotRawText()
			case t.Data == "script" || strings.HasSuffix(t.Data, ":script"):
				script = scriptLanguage(t.Attr)
			case t.Data == "style":
				script = unread
			case open.depth > 0 && t.Data == open.tag:
				open.depth++
			case open.depth == 0 && !among(t.Data, "input img br hr meta link") &&
				(among(t.Data, "title desc text metadata noscript") || slices.ContainsFunc(t.Attr, hides)):
				open.tag, open.depth, open.line = t.Data, 1, next
			}
		default:
		}
	}
}

// unread is the language of an element that holds neither code nor sentences.
const unread = "none"

// A paragraph gathers text that is shown, across the tags that only style it.
type paragraph struct {
	words []byte
	line  int
}

func (p *paragraph) add(text []byte, line int) {
	if len(p.words) == 0 {
		p.line = line
	}
	p.words = append(p.words, text...)
}

// end appends the paragraph unless it is a mere label, and begins another.
func (p *paragraph) end(parts []Part) []Part {
	const shortest = 40
	if len(bytes.TrimSpace(p.words)) >= shortest {
		parts = append(parts, Part{"text", string(p.words), p.line})
	}
	p.words = p.words[:0]
	return parts
}

func scriptLanguage(attrs []html.Attribute) string {
	for _, a := range attrs {
		switch t := strings.ToLower(a.Val); {
		case a.Key != "type", t == "", t == "module", strings.Contains(t, "script"), strings.Contains(t, "babel"):
		case strings.Contains(t, "py"):
			return "python"
		case strings.Contains(t, "json"), t == "importmap":
			return unread
		default:
			return "prose"
		}
	}
	return "javascript"
}

func hides(a html.Attribute) bool {
	if a.Key == "class" {
		return slices.ContainsFunc(strings.Fields(a.Val), func(c string) bool { return among(c, "hidden sr-only visually-hidden d-none") })
	}
	if a.Key != "style" {
		return a.Key == "hidden" || a.Key == "display" && a.Val == "none" || a.Key == "opacity" && a.Val == "0"
	}
	for rule := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(a.Val, " ", "")), ";") {
		rule = strings.TrimSuffix(strings.TrimSuffix(rule, "!important"), "px")
		if among(rule, "display:none visibility:hidden opacity:0 font-size:0 font-size:1 height:0 width:0 color:transparent color:white color:#fff color:#ffffff") ||
			strings.Contains(rule, ":-999") {
			return true
		}
	}
	return false
}
