package fetch

import (
	"path"
	"slices"
	"strings"
)

// isRoleDir reports whether agent clients give files a meaning for being in a
// folder of this name.
func isRoleDir(name string) bool {
	return slices.Contains([]string{
		"agents", "agent", "commands", "command", "hooks", "rules", "prompts", "instructions",
		"chatmodes", "workflows", "steering", "output-styles", "monitors",
	}, name)
}

func isDotDir(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." && name != ".." && name != ".git"
}

// rolePath returns the name for a file read on its own: its base name, under
// those of its parents that tell a client what the file is.
func rolePath(full string) string {
	clean, _ := cleanPath(full)
	parts := strings.Split(clean, "/")
	last := len(parts) - 1

	// Commands and rules may be grouped in subfolders; further up, a match is chance.
	reach := 3
	switch strings.ToUpper(parts[last]) {
	case "SKILL.MD":
		reach = 0
	case "AGENTS.MD", "CLAUDE.MD", "GEMINI.MD", "README.MD", ".MCP.JSON":
		reach = 1
	}
	for i := last - 1; i >= max(0, last-reach); i-- {
		if isRoleDir(parts[i]) && i > 0 && isDotDir(parts[i-1]) {
			return path.Join(parts[i-1:]...)
		}
		if isRoleDir(parts[i]) || isDotDir(parts[i]) && last-i <= 2 {
			return path.Join(parts[i:]...)
		}
	}
	return parts[last]
}

// unwrap drops the one folder that wraps all of an archive, and returns its
// name, or "" if there is none. Clutter beside that folder moves into it.
func (b *sandbox) unwrap() string { return unwrap(b.entries) }

func unwrap(entries []*entry) string {
	wrapper, isSkill := "", false
	for _, e := range entries {
		top, rest, nested := strings.Cut(e.path, "/")
		if e.escaped != "" || top == "" || isClutter(top) {
			continue
		}
		if !nested && !e.mode.IsDir() || wrapper != "" && wrapper != top {
			return ""
		}
		wrapper, isSkill = top, isSkill || rest == "SKILL.md"
	}
	// A skill may itself be called "rules" or "agents".
	meaningful := strings.HasPrefix(wrapper, ".") || !isSkill && (isRoleDir(wrapper) || wrapper == "skills")
	if wrapper == "" || meaningful {
		return ""
	}

	taken := map[string]bool{}
	var clutter []*entry
	for _, e := range entries {
		if e.escaped != "" {
			continue
		}
		if inner, ok := within(wrapper, e.path); ok {
			e.path, taken[inner] = inner, true
		} else {
			clutter = append(clutter, e)
		}
	}
	for _, e := range clutter {
		// Finder leaves a .DS_Store at both levels, which is no duplicate entry.
		if !e.mode.IsDir() && taken[e.path] {
			e.path = path.Join("__MACOSX", e.path)
		}
	}
	return wrapper
}

// isClutter reports whether a desktop adds this name to archives unasked.
func isClutter(name string) bool {
	return name == "__MACOSX" || name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" ||
		strings.HasPrefix(name, "._")
}

// inFolder runs add, and moves the entries that it adds into dir.
func (b *sandbox) inFolder(dir string, add func() error) error {
	first := len(b.entries)
	if err := add(); err != nil {
		return err
	}
	for _, e := range b.entries[first:] {
		e.path = path.Join(dir, e.path)
	}
	return nil
}

// narrow keeps the entries in dir, and those that would be written anywhere.
func (b *sandbox) narrow(dir string) {
	b.entries = slices.DeleteFunc(b.entries, func(e *entry) bool {
		inner, inside := within(dir, e.path)
		if inside = inside && inner != ""; inside && e.escaped == "" {
			e.path = inner
		}
		return !inside && e.escaped == ""
	})
}
