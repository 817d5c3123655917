package doc

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// StrictJSON returns why a client that wants plain JSON refuses a text that [JSON] read,
// or nil.
func StrictJSON(text string) *Error {
	problem, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	read := text[:min(int(problem.Offset), len(text))]
	e := &Error{Line: strings.Count(read, "\n") + 1, Reason: problem.Error()}
	switch {
	case strings.HasSuffix(read, "/"):
		e.Reason = "JSON allows no comments"
	case strings.HasSuffix(read, "}"), strings.HasSuffix(read, "]"):
		e.Reason = "JSON allows no comma before a closing bracket"
	}
	return e
}

// StrictTOML returns why a client refuses a text that [TOML] read, such as a key that is
// given twice, or nil.
func StrictTOML(text string) *Error {
	err := toml.Unmarshal([]byte(text), new(map[string]any))
	if err == nil {
		return nil
	}
	e := libraryError(err, "toml: ")
	if problem, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, _ = problem.Position()
	}
	return e
}
