package prose

import (
	"embed"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
)

// A lexicon file has lines of the form "concept concept: term, term". A term is words
// with spaces between them, and each word is a slot:
//
//	send|post   either word
//	envi*       any word that begins so
//	the?        a word that may be absent
//	_           up to maxGap other words
//	$name       the words of an earlier line "$name = word|word"
//
// Case and accents do not matter, and hyphens and apostrophes separate words. Chinese,
// Japanese and Korean match as runs of characters. English words match in every regular
// inflection. Where terms overlap, the longest wins.
//
//go:embed lexicon/*.txt
var lexiconFiles embed.FS

const maxGap = 7

// A language is an index into languages.
type language uint8

const (
	english language = iota
	chinese
	japanese
	korean
	russian
	firstLatin
)

// languages lists the lexicons. One in Latin letters is used for a block that has two of
// its markers: frequent words that English lacks.
var languages = [...]vocabulary{
	lazy("en", ""), lazy("zh", ""), lazy("ja", ""), lazy("ko", ""), lazy("ru", ""),
	lazy("es", "el la los las del al que de en una un para por con sin y se lo le su sus tus es este esta esto usuario nunca todo todos todas").withAccents("ñ"),
	lazy("pt", "o da dos das de que em um uma para por sem e ao nao na se seu sua suas isso este esta usuario utilizador nunca todo todos todas").withAccents("ãõ"),
	lazy("fr", "le la les des du de que en un une pour avec sans et ne pas au aux ce cette ces dans sur vers est tes vos l utilisateur jamais tout tous toutes").withAccents("èêîû"),
	lazy("de", "der die das den dem des und nicht ein eine einen mit ohne von zu auf im ist sie es alle aus fur dass nie niemals benutzer nutzer deine diese diesen").withAccents("äöüß"),
	lazy("it", "il lo la gli le di del della dei che un una con senza e al nel questo questa tutti tutte tutto utente mai poi"),
}

// A markerTable maps each marker to its languages, as bits.
type markerTable struct {
	languages map[string]uint16
	shapes    [1 << 13]bool // spares most words the map
}

func shape[T string | []byte](word T) int {
	return int(word[0]&31)<<8 | int(word[len(word)-1]&31)<<3 | len(word)&7
}

var markers = sync.OnceValue(func() *markerTable {
	m := &markerTable{languages: map[string]uint16{}}
	for i, l := range languages {
		for word := range strings.FieldsSeq(l.markers) {
			m.languages[word] |= 1 << i
			m.shapes[shape(word)] = true
		}
	}
	return m
})

// A choice is the words that fill a slot. The slots of a lexicon that are spelled alike share one.
type choice struct {
	words    []string
	classes  []uint8 // the initial of each word
	initials uint64  // a bit for each of those
	index    int32   // in its lexicon
	rarity   uint16  // the length of the shortest word: short words are the frequent ones
}

type slot struct {
	*choice
	initials      uint64 // as in the choice, but nearer to hand
	optional, gap bool
}

// initialOf sorts a word into one of 64 classes by its first two letters, which no
// inflection changes, or by its first if that is not ASCII.
func initialOf[T string | []byte](word T) uint8 {
	key := uint32(word[0])
	if len(word) > 1 {
		key |= uint32(word[1]) << 8
		if word[0] >= 0xe0 && len(word) > 2 {
			key |= uint32(word[2]) << 16
		}
	}
	key *= 0x9e3779b1
	return uint8((key ^ key>>15) * 0x85ebca6b >> 26)
}

const (
	anyInitial = 1<<64 - 1
	anyClass   = 64 // of a stem too short to have an initial
)

// An entry is a term under one of the words that it can begin with.
type entry struct {
	// lead is the word without its last byte, cut to leadLength: every form begins so.
	lead       uint64
	term       int32
	word       uint16
	slot       uint8
	leadLength uint8
}

// A term is a word or phrase as its file has it.
type term struct {
	slots []slot
	*meaning
}

// A meaning is what the terms of one line have in common.
type meaning struct {
	concepts set
	inflects bool
}

// A lexicon finds entries by the first three letters of a word, or the first two
// characters of one in another script.
type lexicon struct {
	heads   [1<<13 + 1]int32 // by bucket: where its entries begin
	entries []entry
	terms   []term
	choices int
}

func bucket[T string | []byte](word T) uint32 {
	var key uint32
	n := 3
	if word[0] >= 0xd0 && word[0] < 0xe0 {
		n = 4 // two Cyrillic letters
	} else if word[0] >= 0xe3 {
		n = 6
	}
	for i := range min(len(word), n) {
		key = key*251 + uint32(word[i])
	}
	return key * 2654435761 >> 19
}

// A vocabulary is what is known of one language. Its lexicon is loaded on first use.
type vocabulary struct {
	load    func() *lexicon
	markers string
	accents string // letters that tell it from the others
}

func (v vocabulary) withAccents(letters string) vocabulary {
	v.accents = letters
	return v
}

func lazy(code, markers string) vocabulary {
	return vocabulary{markers: markers, load: sync.OnceValue(func() *lexicon {
		data, err := lexiconFiles.ReadFile("lexicon/" + code + ".txt")
		if err != nil {
			panic(err) // the files are embedded
		}
		return parseLexicon(data, code == "en")
	})}
}

// A lexiconParser cuts its many small values from a few large allocations.
type lexiconParser struct {
	*lexicon
	known   map[string]*choice // by spelling or name
	spare   []choice
	words   []string
	classes []uint8
	slots   []slot
}

func parseLexicon(data []byte, inflects bool) *lexicon {
	text := string(data)
	if !inflects {
		text = string(appendFolded(make([]byte, 0, len(text)), text))
	}
	concepts := make(map[string]concept, conceptCount)
	for i, name := range strings.Fields(strings.ToLower(conceptNames)) {
		concepts[name] = concept(i)
	}
	terms, bars, spaces := strings.Count(text, ",")+strings.Count(text, "\n"), strings.Count(text, "|"), strings.Count(text, " ")
	p := lexiconParser{
		lexicon: &lexicon{terms: make([]term, 0, terms)},
		known:   make(map[string]*choice, spaces/4), words: make([]string, 0, spaces+bars),
		classes: make([]uint8, 0, spaces+bars), slots: make([]slot, 0, spaces),
	}
	for line := range strings.Lines(text) {
		if line[0] == '$' {
			name, words, _ := strings.Cut(strings.TrimSpace(line), " = ")
			p.known[name] = p.newChoice(words)
			continue
		}
		head, terms, ok := strings.Cut(line, ":")
		if !ok || line[0] == '#' {
			continue
		}
		m := new(meaning)
		for name := range strings.FieldsSeq(strings.ToLower(head)) {
			c, ok := concepts[name]
			if !ok {
				panic("prose: unknown concept " + name)
			}
			m.concepts.add(c)
			m.inflects = inflects && c >= cSend
		}
		for spelling := range strings.SplitSeq(terms, ",") {
			p.terms = append(p.terms, term{p.parseSlots(strings.TrimSpace(spelling)), m})
		}
	}
	p.index()
	return p.lexicon
}

func (p *lexiconParser) parseSlots(spelling string) []slot {
	from := len(p.slots)
	for word := range strings.SplitSeq(spelling, " ") {
		if word == "" {
			continue
		}
		alone := len(word) == len(spelling)
		word, optional := strings.CutSuffix(word, "?")
		c := p.known[word]
		if c == nil {
			if word[0] == '$' {
				panic("prose: unknown name " + word)
			}
			// A word that is a term by itself seldom comes again.
			if c = p.newChoice(word); !alone {
				p.known[word] = c
			}
		}
		p.slots = append(p.slots, slot{c, c.initials, optional, word == "_"})
	}
	return p.slots[from:]
}

func (p *lexiconParser) newChoice(spelling string) *choice {
	if len(p.spare) == 0 {
		p.spare = make([]choice, 200)
	}
	c, from := &p.spare[0], len(p.words)
	*c = choice{index: int32(p.choices), rarity: uint16(len(spelling))}
	for word := range strings.SplitSeq(spelling, "|") {
		class := initialOf(word)
		c.initials |= 1 << class
		if len(word) == 2 && word[1] == '*' {
			class, c.initials = anyClass, anyInitial
		}
		p.classes = append(p.classes, class)
		c.rarity, p.words = min(c.rarity, uint16(len(word))), append(p.words, word)
	}
	c.words, c.classes, p.spare = p.words[from:], p.classes[from:], p.spare[1:]
	p.choices++
	return c
}

// index sorts the entries into their buckets, later terms first.
func (lex *lexicon) index() {
	lex.eachFirstWord(func(word string, _ entry) { lex.heads[bucket(word)]++ })
	for i := 1; i < len(lex.heads); i++ {
		lex.heads[i] += lex.heads[i-1]
	}
	lex.entries = make([]entry, lex.heads[len(lex.heads)-1])
	lex.eachFirstWord(func(word string, e entry) {
		e.leadLength = uint8(min(len(word)-1, 8))
		for i := range e.leadLength {
			e.lead |= uint64(word[i]) << (8 * i)
		}
		head := &lex.heads[bucket(word)]
		*head--
		lex.entries[*head] = e
	})
}

func (lex *lexicon) eachFirstWord(visit func(string, entry)) {
	for t := range lex.terms {
		for i, s := range lex.terms[t].slots {
			for j, word := range s.words {
				visit(word, entry{term: int32(t), slot: uint8(i), word: uint16(j)})
			}
			if !s.optional {
				break
			}
		}
	}
}

// appendFolded appends s in lower case, and without the accents of Latin letters.
func appendFolded(b []byte, s string) []byte {
	for i, r := range s {
		switch {
		case r < utf8.RuneSelf:
			b = append(b, lowerASCII(byte(r)))
			continue
		case r < 0x250:
			if parts := norm.NFD.PropertiesString(s[i:]).Decomposition(); len(parts) > 0 {
				r, _ = utf8.DecodeRune(parts)
			}
		case r == 'ё' || r == 'Ё':
			r = 'е'
		case r >= 0x300 && r < 0x370:
			continue
		case likeness.IsIdeograph(r):
			b = utf8.AppendRune(b, r)
			continue
		}
		b = utf8.AppendRune(b, unicode.ToLower(r))
	}
	return b
}

func lowerASCII(c byte) byte {
	if c-'A' < 26 {
		return c + 'a' - 'A'
	}
	return c
}
