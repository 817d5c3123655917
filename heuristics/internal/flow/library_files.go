package flow

import "strings"

func (c *call) useFile(what effect) *value {
	first := c.arg(0)
	switch what {
	case doOpen:
		return c.open(first, join(c.arg(1), c.option("mode")))
	case doRead:
		if first.text() == "0" || first.text() == "/dev/stdin" {
			return derived(c.stdin)
		}
		return c.read(first)
	case doList:
		if len(c.args) > 1 && len(c.arg(1).texts) > 0 {
			return someOf(c.joinPath(c.args[:2]))
		}
		if strings.Contains(c.symbol, "glob") {
			return someOf(first)
		}
		if lower(c.name) == "walk" {
			return someOf(listOf(first, unknown(), someOf(text("*"))))
		}
		if name := lower(c.name); name == "iterdir" || name == "scandir" {
			return someOf(c.joinPath([]*value{first, text("*")}))
		}
		entry := text("*")
		if c.option("withFileTypes") != nil {
			entry.setField("name", text("*"))
			entry.setField("parentPath", first)
			entry.setField("path", first)
		}
		return someOf(entry)
	case doWrite, doAppend:
		c.write(first, c.arg(1), what == doAppend)
	case doDump:
		if first.role == handle {
			first = c.read(first)
		}
		if out := c.arg(1); out.symbol == "sys.stdout" {
			c.show(&value{texts: []string{render(first)}, taints: first.taints, symbol: first.symbol})
		} else {
			c.write(out, first, true)
		}
	case doCopy:
		c.copyFile(first, c.arg(1))
		return c.arg(1)
	case doDelete:
		c.remove(first)
	case doArchive:
		return c.openArchive()
	case doExtract:
		c.extract(join(c.read(first), derived(first)))
	case doChmod:
		if mode := c.arg(1); c.saved(first.text()) != nil && (hasAnyPrefix(mode.text(), "0o47", "0o67", "047", "47") || strings.Contains(mode.symbol, "s_isuid")) {
			c.emit(setuidShell)
		}
		if c.mayLetRun(c.arg(1)) {
			c.makeExecutable(first)
		}
	case doRegistry:
		return &value{role: handle, texts: c.arg(1).texts}
	case doPrint:
		if out := c.option("file"); out != nil && out.role == handle {
			c.write(out, first, true)
		} else if len(c.args) > 0 {
			c.show(c.joinWith(c.args, " "))
		}
	}
	return unknown()
}

// mayLetRun reports whether a mode of chmod may make a file executable.
func (c *call) mayLetRun(mode *value) bool {
	switch digits := mode.text(); {
	case strings.Contains(mode.symbol, "s_i"):
		return containsAny(mode.symbol, "s_ix", "s_iexec", "s_irwx")
	case mode.known():
		return strings.ContainsAny(digits[max(0, len(digits)-3):], "1357")
	}
	return true
}

func (c *call) open(name, mode *value) *value {
	if name.text() == "0" {
		return derived(c.stdin)
	}
	if strings.HasPrefix(mode.text(), "w") && isHistory(name.text()) {
		c.write(name, text(""), false)
	}
	out := &value{role: handle, texts: name.texts, hidden: name.hidden}
	if !hasAnyPrefix(mode.text(), "w", "a", "x") && c.symbol != "fs.createwritestream" {
		out.taints = c.read(name).taints
	}
	return out
}

func (c *call) openArchive() *value {
	if c.symbol == "shutil.make_archive" {
		content := c.readTree(join(c.arg(2), c.option("root_dir")))
		name := c.concat(c.arg(0), text(".zip"))
		c.write(name, content, false)
		return &value{texts: name.texts, taints: content.taints}
	}
	target := c.arg(0)
	if buffer := c.option("fileobj"); buffer != nil {
		target = buffer
	}
	return &value{role: archive, texts: target.texts, peer: target, taints: taintsOf(target, c.saved(target.text()))}
}
