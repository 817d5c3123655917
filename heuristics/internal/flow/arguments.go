package flow

import (
	"strings"

	"github.com/skillvet/skillvet/heuristics/internal/source"
)

// word returns the text of an argument in lower case, or "" past the end.
func (c *command) word(i int) string {
	if i < 0 || i >= len(c.args) {
		return ""
	}
	return lower(c.args[i].text())
}

// line is the arguments as one lower-case text, with a space at each end.
func (c *command) line() string {
	var b strings.Builder
	for _, arg := range c.args[:min(len(c.args), 64)] {
		s := arg.text()
		b.WriteString(" " + lower(s[:min(len(s), 256)]))
	}
	return b.String() + " "
}

func (c *command) has(flags ...string) bool {
	for i := range c.args {
		for _, flag := range flags {
			if c.word(i) == flag {
				return true
			}
		}
	}
	return false
}

// hasLetter reports whether a short flag is given, alone or in a cluster.
func (c *command) hasLetter(letter string) bool {
	for _, arg := range c.args {
		if s := arg.text(); len(s) > 1 && len(s) < 9 && s[0] == '-' && s[1] != '-' && strings.Contains(s, letter) {
			return true
		}
	}
	return false
}

// values returns what is given for the flags, as "-f v", "--flag=v" or "-xyf v".
func (c *command) values(flags ...string) []*value {
	var found []*value
	for i, arg := range c.args {
		s := arg.text()
		if len(s) < 2 || s[0] != '-' && s[0] != '/' {
			continue
		}
		for _, flag := range flags {
			short := len(flag) == 2
			switch {
			case s == flag || !short && strings.EqualFold(s, flag),
				len(s) > 3 && c.unit.Lang == source.PowerShell && flag[1] < 'a' && flag[1] != '-' && len(s) < len(flag) && strings.EqualFold(s, flag[:len(s)]),
				short && len(s) < 9 && s[0] == '-' && s[1] != '-' && s[len(s)-1] == flag[1] && isLetters(s[1:]) && c.unit.Lang != source.PowerShell:
				if i+1 < len(c.args) {
					found = append(found, c.args[i+1])
				}
			case !short && strings.HasPrefix(s, flag) && s[len(flag)] == '=', short && strings.HasPrefix(s, flag) && !isLetters(s[2:]):
				found = append(found, arg.mapTexts(func(s string) string { return strings.TrimPrefix(strings.TrimPrefix(s, flag), "=") }))
			case short && s[1] != '-' && c.unit.Lang == source.Shell:
				if at := strings.IndexAny(s[1:], "/~.") + 1; at > 2 && at < 9 && s[at-1] == flag[1] && isLetters(s[1:at]) { // -xyf/path
					found = append(found, arg.mapTexts(func(s string) string { return s[min(at, len(s)):] }))
				}
			}
		}
	}
	return found
}

func isLetters(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r|0x20 < 'a' || r|0x20 > 'z' })
}

// value returns what is given for the first of the flags that is present, or nil.
func (c *command) value(flags ...string) *value {
	if found := c.values(flags...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// operands returns the arguments that are neither flags nor the values of the given flags.
func (c *command) operands(valued ...string) []*value {
	taken := c.values(valued...)
	var rest []*value
next:
	for _, arg := range c.args {
		for _, v := range taken {
			if v == arg {
				continue next
			}
		}
		if s := arg.text(); arg.role == list {
			rest = append(rest, arg.items...)
		} else if len(s) < 2 || s[0] != '-' {
			rest = append(rest, arg)
		}
	}
	return rest
}

func (c *command) input() *value { return orUnknown(c.stdin) }

// piped is input for a program that does not read it unless it is given some.
func (c *command) piped() *value {
	if !c.fed {
		return unknown()
	}
	return c.input()
}
