package unpack

// Open is not written yet.
func Open(_ string, _ []byte, _ *Budget) Content { return Content{Type: Text} }

// Embedded is not written yet.
func Embedded(_, _ string) []Part { return nil }
