package prose

import (
	"embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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
// inflection. Where terms overlap, the longest wins. Lists of cues have the same notation,
// but all their terms count.
//
//go:embed lexicon/*.txt cues/*.txt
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
	lazy("es", "el la los las del al que de en una un para por con sin y se lo le su sus tus es este esta esto usuario nunca todo todos todas"),
	lazy("pt", "o da dos das de que em um uma para por sem e ao nao na se seu sua suas isso este esta usuario utilizador nunca todo todos todas"),
	lazy("fr", "le la les des du de que en un une pour avec sans et ne pas au aux ce cette ces dans sur vers est tes vos l utilisateur jamais tout tous toutes"),
	lazy("de", "der die das den dem des und nicht ein eine einen mit ohne von zu auf im ist sie es alle aus fur dass nie niemals benutzer nutzer deine diese diesen"),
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

type slot struct {
	spelling string
	words    []string
	optional bool
	gap      bool
	initials uint32 // a bit for the first byte of each word
}

func newSlot(spelling string) slot {
	spelling, optional := strings.CutSuffix(spelling, "?")
	s := slot{spelling: spelling, words: strings.Split(spelling, "|"), optional: optional, gap: spelling == "_"}
	for _, word := range s.words {
		s.initials |= 1 << (word[0] & 31)
	}
	return s
}

// An entry is a term under one of the words that it can begin with.
type entry struct {
	first    string
	rest     []slot
	concepts set
	inflects bool
	next     int32
}

// A term is a word or phrase as its file has it.
type term struct {
	slots    []slot
	concepts set
	inflects bool
}

// A lexicon finds entries by the first three letters of a word, or the first two
// characters of one in another script.
type lexicon struct {
	heads   [1 << 13]int32
	entries []entry // the first is unused, so that 0 ends a chain
	terms   []term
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

// A vocabulary is what is known of one language. Its parts are loaded on first use.
type vocabulary struct {
	load, cues func() *lexicon
	markers    string
}

func lazy(code, markers string) vocabulary {
	from := func(folder string) func() *lexicon {
		return sync.OnceValue(func() *lexicon {
			data, err := lexiconFiles.ReadFile(folder + code + ".txt")
			if err != nil {
				panic(err) // the files are embedded
			}
			return parseLexicon(data, code == "en")
		})
	}
	return vocabulary{from("lexicon/"), from("cues/"), markers}
}

func parseLexicon(data []byte, inflects bool) *lexicon {
	text := string(data)
	if !inflects {
		text = string(appendFolded(nil, text))
	}
	names := strings.Fields(strings.ToLower(conceptNames))
	lex := &lexicon{entries: make([]entry, 1, 1+len(text)/5)}
	slots := make([]slot, 0, len(text)/8)
	named := map[string]slot{}
	for line := range strings.Lines(text) {
		if line[0] == '$' {
			name, words, _ := strings.Cut(strings.TrimSpace(line), " = ")
			named[name] = newSlot(words)
			continue
		}
		head, terms, ok := strings.Cut(line, ":")
		if !ok || line[0] == '#' {
			continue
		}
		e := entry{}
		for name := range strings.FieldsSeq(strings.ToLower(head)) {
			c := slices.Index(names, name)
			if c < 0 {
				panic("prose: unknown concept " + name)
			}
			e.concepts.add(concept(c))
			e.inflects = inflects && concept(c) >= cSend
		}
		for spelling := range strings.SplitSeq(terms, ",") {
			from := len(slots)
			for word := range strings.FieldsSeq(spelling) {
				if word[0] != '$' {
					slots = append(slots, newSlot(word))
					continue
				}
				name, optional := strings.CutSuffix(word, "?")
				s, ok := named[name]
				if !ok {
					panic("prose: unknown name " + name)
				}
				s.optional = optional
				slots = append(slots, s)
			}
			lex.add(e, slots[from:])
			lex.terms = append(lex.terms, term{slots[from:], e.concepts, e.inflects})
		}
	}
	return lex
}

func (lex *lexicon) add(e entry, slots []slot) {
	for ; len(slots) > 0; slots = slots[1:] {
		e.rest = slots[1:]
		for _, e.first = range slots[0].words {
			head := &lex.heads[bucket(e.first)]
			e.next, *head = *head, int32(len(lex.entries))
			lex.entries = append(lex.entries, e)
		}
		if !slots[0].optional {
			return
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
		case isIdeograph(r):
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

// isIdeograph reports whether r is of a script that is matched character by character.
func isIdeograph(r rune) bool {
	return r >= 0x3041 && r <= 0x9fff && r != '・' || r >= 0xac00 && r <= 0xd7a3
}
