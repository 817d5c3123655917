package decode

// Hidden is a place where a text keeps something from its reader.
type Hidden struct {
	Line int
	How  string
	Text string
}

// A Blob is an encoded run that decodes to text.
type Blob struct {
	Offset, Length int
	Encoding, Text string
}

// Reveal is not written yet.
func Reveal(text string) (plain string, hidden []Hidden) { return text, nil }

// Padding is not written yet.
func Padding(string) []Hidden { return nil }

// Blobs is not written yet.
func Blobs(string) []Blob { return nil }

// Apply is not written yet.
func Apply(_, _ string) (string, bool) { return "", false }

// Packed is not written yet.
func Packed(string) (how string, ok bool) { return "", false }
