package render

import "io"

// A Diagnosis is the result of one check of a project's set-up.
type Diagnosis struct {
	Check string `json:"check"`
	// Status is ok, warning or error.
	Status  string `json:"status"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Diagnoses writes one line for each check, and its advice.
func Diagnoses(w io.Writer, list []Diagnosis, style Style) error {
	p := page{Style: style}
	for _, d := range list {
		colour := map[string]ink{"ok": green, "warning": yellow, "error": red}[d.Status]
		p.line(colour.f("%-8s", d.Status), bold.f("%-13s", d.Check), plain.of(d.Message))
		if d.Hint != "" {
			p.line(cyan.f("%27s", "hint: "), plain.of(d.Hint))
		}
	}
	return p.writeTo(w)
}
