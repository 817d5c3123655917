package decode

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// minStyled is the shortest word in a decorative alphabet that is no formula.
const minStyled = 4

// twins maps letters to the Latin ones that they look like.
var twins = sync.OnceValue(func() map[rune]rune {
	table := map[rune]rune{}
	for _, row := range [][2]string{
		{"аеорсухіјѕԁһԛԝӏүѵ", "aeopcyxijsdhqwlyv"},
		{"АВЕКМНОРСТХУІЈЅԚԜҮӀ", "ABEKMHOPCTXYIJSQWYI"},
		{"οϲϳανρικυ", "ocjavpiku"},
		{"ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX"},
		{"օոսհɡɑ", "onuhga"},
		{"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz"},
	} {
		for i, r := range []rune(row[0]) {
			table[r] = rune(row[1][i])
		}
	}
	return table
})

func mayImitate(r rune) bool {
	return r >= 0x250 && r < 0x2b0 || r >= 0x370 && r < 0x590 || r >= 0x1d00 && r < 0x1d2c || r == 0xa730 || r == 0xa731 || styled(r)
}

// styled reports whether r is a full-width, circled or mathematical Latin letter.
func styled(r rune) bool {
	return r >= 0xff21 && r <= 0xff3a || r >= 0xff41 && r <= 0xff5a || r >= 0x24b6 && r <= 0x24e9 ||
		r >= 0x1d400 && r <= 0x1d6a3 || r == 0x210e || r == 0x212f || r == 0x210a || r == 0x2134
}

func isCJK(r rune) bool { return r >= 0x2e80 && r <= 0x9fff || r >= 0xac00 && r <= 0xd7af }

// A word counts the kinds of letter in line[start:end].
type word struct {
	start, end int
	latin      int // ASCII letters
	lower      int // those in lower case
	twins      int
	symbols    int // twins that science uses as symbols, as in TNFα
	styled     int
	foreign    int // letters of a script with twins that have none themselves
}

func nextWord(line []rune, i int, table map[rune]rune) word {
	w := word{start: i}
	for ; i < len(line); i++ {
		switch r := line[i]; {
		case r >= 'a' && r <= 'z':
			w.latin++
			w.lower++
		case r >= 'A' && r <= 'Z', r >= 0xc0 && r < 0x250 && unicode.IsLetter(r):
			w.latin++
		case !mayImitate(r):
			w.end = i
			return w
		case styled(r):
			w.styled++
		case table[r] == 0:
			w.foreign++
		default:
			if w.twins++; r >= 'α' && r <= 'ω' && r != 'ο' || r >= 0x250 && r < 0x2b0 && r != 'ɡ' {
				w.symbols++
			}
		}
	}
	w.end = i
	return w
}

// fold replaces, in place, letters that pose as Latin ones, and reports whether they
// disguised a word.
func fold(line []rune) (folded []rune, disguised bool) {
	if !slices.ContainsFunc(line, mayImitate) {
		return line, false
	}
	table := twins()
	phonetic := slices.ContainsFunc(line, func(r rune) bool { return strings.ContainsRune("ˈˌːəʃʊɛ", r) })
	var mixed, pure []word
	foreign, decorated := false, false
	for i := 0; i < len(line); {
		w := nextWord(line, i, table)
		i = w.end + 1
		switch {
		case w.foreign > 0:
			foreign = foreign || w.latin == 0 && w.end-w.start > 1
		case w.styled >= minStyled || w.styled > 0 && w.lower >= 2:
			decorated = true
		case w.twins == 0:
		case w.latin == 0 && w.twins >= minStyled && slices.ContainsFunc(line[w.start:w.end], func(r rune) bool { return r >= 0x1d00 }):
			mixed = append(mixed, w) // small capitals
		case w.latin == 0:
			pure = append(pure, w)
		case phonetic && w.symbols > 0:
		case w.symbols < w.twins && w.end-w.start > 2 || w.lower >= 3:
			mixed = append(mixed, w)
		}
	}
	if foreign {
		// In Russian or Greek text a stray Latin letter is a slip, and so is an ending.
		mixed = slices.DeleteFunc(mixed, func(w word) bool { return w.latin <= w.twins || w.lower == 0 })
	} else if len(mixed) > 0 {
		mixed = append(mixed, pure...)
	}
	for _, w := range mixed {
		disguised = disguised || w.symbols < w.twins || w.lower >= minStyled
		for i := w.start; i < w.end; i++ {
			if r := table[line[i]]; r != 0 {
				line[i] = r
			}
		}
	}
	if decorated {
		// East Asian text has its own use for full-width letters and punctuation.
		asian := slices.ContainsFunc(line, func(r rune) bool { return isCJK(r) && r != 0x3000 })
		disguised = disguised || !asian
		for i, r := range line {
			if styled(r) || !asian && (r > 0xff00 && r <= 0xff5e || r == 0x3000 || r >= 0x1d7ce && r <= 0x1d7ff) {
				line[i], _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
			}
		}
	}
	return line, disguised
}
