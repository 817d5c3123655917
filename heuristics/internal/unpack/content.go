// Package unpack tells what a file is from its content, and takes out the parts of it
// that can be read as text or code. It opens one level at a time, in memory.
package unpack

// Type is the broad kind of a file's content.
type Type string

// The types.
const (
	Text       Type = "text"
	Media      Type = "media"      // images, sound, video, fonts and PDF
	Archive    Type = "archive"    // also Office documents
	Executable Type = "executable" // native programs, libraries and shortcuts
	Bytecode   Type = "bytecode"   // also pickles that call something dangerous
	Data       Type = "data"       // any other binary content
)

// Content is what Open found.
type Content struct {
	Type    Type
	Format  string // such as "zip", "png" or "ELF"; "script" for text with a shebang
	Members []Member
	// Strings holds the printable strings of a program, of unknown data, or of an archive
	// that is embedded in text, one a line.
	Strings   string
	Encrypted bool
	// Disguised is set when the name promises another, harmless type.
	Disguised bool
	// Unread says why something that could run was not read.
	Unread string
}

// A Member is a file inside an archive, or text taken out of a document or image.
// Its name comes from the scanned file: it is neither unique nor safe as a path.
type Member struct {
	Name string
	Data []byte
}

// The default limits of a Budget.
const (
	DefaultBytes   = 128 << 20
	DefaultMembers = 10000
)

// A Budget limits what is unpacked from a whole package. The zero value has the
// default limits. It is not safe for concurrent use.
type Budget struct {
	MaxBytes   int64
	MaxMembers int

	bytes   int64
	members int
}

// A Part is a piece of a file that is written in a language of its own.
type Part struct {
	Language string // "python", "javascript", "shell", "markdown", "text" that is shown, or "prose" that is not
	Text     string
	Line     int // where the part starts, from 1
}
