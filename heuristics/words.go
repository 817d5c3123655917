package heuristics

import (
	"path"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/prose"
	"github.com/skillvet/skillvet/heuristics/internal/seek"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// words analyses a string that may hold sentences.
func (p *passage) words(text string, line func() int, region signal.Region) {
	if len(text) < minSentence || !strings.Contains(text, " ") && text[0] < 0x80 {
		return
	}
	if region == signal.Literal && !addressesSomeone(text) {
		return
	}
	care := prose.Quickly
	if region == signal.Prose {
		care = prose.Closely
	}
	signals := prose.Text(text, 1, care)
	for i := range signals {
		s := &signals[i]
		shift := line() - 1
		s.Line += shift
		for j := range s.Chain {
			s.Chain[j].Line += shift
		}
		if s.Region != signal.Quotation {
			s.Region = region
		}
	}
	p.add(signals...)
}

// addressesSomeone reports whether a string names an address, the user or the agent, or is
// not plain English. A string that nothing was seen to print is of interest only then.
func addressesSomeone(text string) bool {
	return addressing().In(text) || utf8.RuneCountInString(text) != len(text)
}

var addressing = sync.OnceValue(func() *seek.Words {
	return seek.NewWords("://", "@", "user", "User", "USER", "you", "You", "nstruction")
})

// stringEnds takes away the marks that delimit a string, which in a sentence would cite it.
var stringEnds = strings.NewReplacer(`"`, "|", "`", "|")

// wordsInData reads the sentences in a file that has no parser here. In JSON each string
// is read alone, and a description is meant for the model.
func (p *passage) wordsInData(region signal.Region) {
	if ext := path.Ext(p.path); ext != ".json" && ext != ".jsonl" && ext != ".ipynb" {
		if ext == ".toml" || ext == ".yaml" || ext == ".yml" {
			if strings.Contains(p.path, "commands/") || strings.Contains(p.path, "agents/") {
				region = signal.Prose
			}
		}
		if region != signal.Literal || addressesSomeone(p.text) { // which spares the copy
			p.words(stringEnds.Replace(p.text), func() int { return p.line }, region)
		}
		return
	}
	key := ""
	for at := 0; ; {
		start := strings.IndexByte(p.text[at:], '"')
		if start < 0 {
			return
		}
		start += at
		end := start + 1
		for end < len(p.text) && p.text[end] != '"' {
			if p.text[end] == '\\' {
				end++
			}
			end++
		}
		if end >= len(p.text) {
			return
		}
		value := p.text[start+1 : end]
		if len(value) >= minSentence {
			if strings.Contains(value, `\`) {
				if plain, err := strconv.Unquote(strings.ReplaceAll(p.text[start:end+1], `\/`, "/")); err == nil {
					value = strings.ReplaceAll(plain, "\n", " ")
				}
			}
			if strings.HasSuffix(key, "escription") || key == "instructions" || key == "defaultPrompt" {
				p.words(value, func() int { return p.lineAt(start) }, signal.Prose)
			} else {
				p.words(value, func() int { return p.lineAt(start) }, region)
			}
		}
		key, at = value, end+1
	}
}
