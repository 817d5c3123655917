// Package secret finds and masks credentials.
package secret

// A Match is a literal credential.
type Match struct {
	Offset, Length int
	Type           string
}

// Find is not written yet.
func Find(string) []Match { return nil }

// Mask is not written yet.
func Mask(text string) string { return text }
