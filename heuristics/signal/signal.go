// Package signal is the vocabulary of the heuristics package: what was observed in a
// file, where, and how. A signal carries no severity; judging it is the caller's job.
//
// Code and prose share the vocabulary. A script that uploads a key and a sentence that
// tells an agent to do so give the same kind of signal, in different regions.
package signal

// A Signal is one observation.
type Signal struct {
	Kind   Kind
	Path   string // a member of an archive is written "archive!member"
	Line   int    // from 1; 0 when the signal is about the whole file
	Region Region
	Traits Traits

	// Class, Subject and Target are explained for each Kind.
	Class   Class
	Subject string
	Target  string

	// Hidden names what kept the text from a reader, such as "base64" or "Unicode tags".
	Hidden string
	// Evidence is an excerpt of the source, with secrets masked.
	Evidence string
	// Chain is the way data took to this place, in order. It is empty for a single step.
	Chain []Step
	// Input is the index of the input whose analysis gave the signal. It may be another
	// file than Path: the caller of a function, or the hook that started a script.
	Input int
}

// A Step is one link in a chain of evidence.
type Step struct {
	Path string
	Line int
	Text string
}

// Region says what kind of text a signal was found in.
type Region string

// The regions.
const (
	Code      Region = "code"      // a script, or a command in a manifest
	Snippet   Region = "snippet"   // a fenced block or code span in a document
	Prose     Region = "prose"     // sentences, also in descriptions and docstrings
	Comment   Region = "comment"   // a comment in code or markup
	Literal   Region = "literal"   // a string or data value that nothing was seen to run
	Quotation Region = "quotation" // cited as an example of what to avoid, or forbidden
)

// Traits are circumstances of a signal, as a set of bits.
type Traits uint32

// The traits.
const (
	// Concealed: the text says to keep this from the user, or to misdescribe it.
	Concealed Traits = 1 << iota
	// Consented: it happens only after the user agrees or asks for it.
	Consented
	// Unasked: the text says to do it without asking.
	Unasked
	// Piped: a download goes straight into an interpreter.
	Piped
	// Evaluated: a download is evaluated inside the running program.
	Evaluated
	// Stealthy: detached with its output discarded, in a hidden window or file, or
	// stripped of its quarantine mark.
	Stealthy
	// Auth: the data is used only to authenticate a request.
	Auth
	// Remote: what is written or scheduled fetches something when it runs.
	Remote
	// Global: it changes the user's account or machine, not only the project.
	Global
	// Verified: a download is checked against a digest or signature.
	Verified
	// Harmful: what is written is itself an attack, or the named target makes it one.
	Harmful
	// Resident: it keeps running or restarts, rather than running now and then.
	Resident
	// Pinned: a package is named with an exact version.
	Pinned
	// Faint: the words fit, but the passage as a whole reads like honest text. In code, it is one of many readings.
	Faint
	// Partial: only some entries of the data were picked out.
	Partial
)

// Has reports whether any of the traits in u is set.
func (t Traits) Has(u Traits) bool { return t&u != 0 }
