package seek

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// first is the plain search that each function must agree with.
func first(text string, from int, at func(rest string) bool) int {
	for from < len(text) && !at(text[from:]) {
		from++
	}
	return from
}

func TestAgreesWithPlainSearch(t *testing.T) {
	const alphabet = "aaabbb/09:\x00\xb0\xff"
	random := rand.New(rand.NewPCG(1, 2))
	spell := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	letters, digits := NewSet(func(c byte) bool { return c == 'a' || c == 'b' || c >= 0x80 }), Of("0123456789")
	for range 20_000 {
		text := spell(random.IntN(200))
		from, n := random.IntN(len(text)+1), 1+random.IntN(12)

		a, b := Masks(letters, digits, text, from)
		if wantA, wantB := masksPlainly(letters, digits, text[from:]); a != wantA || b != wantB {
			t.Fatalf("Masks(%q, %d) = %b, %b, want %b, %b", text, from, a, b, wantA, wantB)
		}
		isLetter := func(c byte) bool { return strings.IndexByte("ab\xb0\xff", c) >= 0 }
		want := first(text, from, func(rest string) bool {
			return len(rest) > 1 && (rest[0] == '0' || rest[0] == '9') && isLetter(rest[1])
		})
		if got := digits.Then(letters, text, from); got != want {
			t.Fatalf("Then(%q, %d) = %d, want %d", text, from, got, want)
		}
		want = first(text, from, func(rest string) bool {
			return len(rest) >= n && !slices.ContainsFunc([]byte(rest[:n]), func(c byte) bool { return !isLetter(c) })
		})
		if got := letters.Run(text, from, n); got != want {
			t.Fatalf("Run(%q, %d, %d) = %d, want %d", text, from, n, got, want)
		}
		long := strings.Repeat("a", 10*n) + text
		if got, want := letters.End(long, from), first(long, from, func(rest string) bool { return !isLetter(rest[0]) }); got != want {
			t.Fatalf("End(%q, %d) = %d, want %d", long, from, got, want)
		}

		if got, want := NewText("ab/a", "/a").Index(text), strings.Index(text, "ab/a"); got != want {
			t.Fatalf("Index of a text in %q = %d, want %d", text, got, want)
		}

		words := []string{spell(1 + random.IntN(4))}
		for range random.IntN(20) {
			words = append(words, spell(3+random.IntN(4)))
		}
		want = first(text, 0, func(rest string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(rest, word) })
		})
		if want == len(text) {
			want = -1
		}
		if got := NewWords(words...).Index(text); got != want {
			t.Fatalf("Index of %q in %q = %d, want %d", words, text, got, want)
		}
	}
}
