// Package shell lowers Bash and POSIX shell to package ir. Call Parse; nothing is ever run.
package shell

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
)

const (
	// The parser recurses without a limit, and a stack overflow cannot be recovered from.
	maxFrames = 2000
	// Small reads keep the bytes read close to the bytes parsed, which is what a retry is charged.
	readSize = 128
	// The stack is measured once in this many reads.
	readsPerProbe = 64
	// To keep time linear, retries may read a source rereads times over, and its first
	// spareBytes another spareRereads times: short snippets are the most broken.
	rereads      = 2
	spareBytes   = 8 << 10
	spareRereads = 32
	// A fence in another language that is labelled as shell has an error every few bytes.
	shortBytes   = 1 << 10
	shortRereads = 96
)

var errTooDeep = errors.New("nested too deeply")

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

type lowerer struct {
	ir.Builder
	parser *syntax.Parser
	text   []byte // the source, masked and repaired in place so that offsets hold
	masked bool
	stale  bool // text has changed since it was parsed
	base   int  // the offset at which the parser was started
	limit  int  // the offset at which it will be started next
}

// Parse lowers src. After a syntax error it blanks the offending token and reads the
// statement again, so the rest of a broken line or function is kept.
func Parse(src string, store *ir.Store) ir.Program {
	l := &lowerer{Builder: store.Builder(), text: []byte(src)}
	l.mask()
	masked := src
	if string(l.text) != src {
		masked = string(l.text)
	}
	if pos := l.quickly(masked); pos < len(src) {
		l.fully(src, pos)
	}
	return l.Finish(src)
}

// fully lowers src from pos on with the full parser.
func (l *lowerer) fully(src string, pos int) {
	l.parser, _ = parsers.Get().(*syntax.Parser)
	defer parsers.Put(l.parser)
	pos = l.span(pos, len(src), rereads*len(src)+spareRereads*min(len(src), spareBytes)+shortRereads*min(len(src), shortBytes))
	// Out of retries: single lines are cheap to read again. That loses a here-document, and
	// what is quoted over several lines, of which only one with an address could matter.
	if rest := src[pos:]; strings.Contains(rest, "<<") || strings.Contains(rest, "://") {
		l.Truncated = true
	}
	for pos < len(src) {
		end := lineEnd(l.text, pos)
		l.span(pos, end, rereads*(end-pos))
		pos = end
	}
}

// lineEnd returns the end of the line at pos, and of those that continue it.
func lineEnd(text []byte, pos int) int {
	for line := range bytes.Lines(text[pos:]) {
		pos += len(line)
		if line = bytes.TrimSpace(line); len(line) == 0 || strings.IndexByte(`\|&`, line[len(line)-1]) < 0 {
			break
		}
	}
	return pos
}

// span lowers text[pos:end], reading about budget bytes at most, and returns how far it came.
func (l *lowerer) span(pos, end, budget int) int {
	for pos < end && budget > 0 {
		r := &reader{text: l.text[pos:end]}
		file, err := l.parser.Parse(r, "")
		budget -= r.read
		l.base, l.limit, l.stale = pos, end, false
		m := l.Mark()
		if err == nil {
			l.pushStmts(file.Stmts, file.Last)
		} else {
			l.keepWhole(file.Stmts)
		}
		switch {
		case l.stale:
			l.Drop(m)
		case err == nil || repair(l.text[pos:end], err):
			pos = l.limit
		default:
			l.Truncated = true
			pos += r.read
		}
	}
	return pos
}

// keepWhole lowers the statements of a failed parse that are sure to be whole, and sets
// limit to the first that is not. That one starts a line, so no here-document is pending.
func (l *lowerer) keepWhole(stmts []*syntax.Stmt) {
	for i := len(stmts) - 1; i > 0; i-- {
		start := l.offset(stmts[i].Pos())
		before := bytes.TrimRight(l.text[l.base:start], " \t")
		if bytes.HasSuffix(before, []byte("\n")) && !bytes.HasSuffix(before, []byte("\\\n")) {
			l.limit = start
			l.pushStmts(stmts[:i], stmts[i].Comments)
			return
		}
	}
	l.limit = l.base
}

func (l *lowerer) offset(p syntax.Pos) int {
	return min(l.base+int(p.Offset()), len(l.text)) //nolint:gosec // offsets have 32 bits
}

func (l *lowerer) comments(list []syntax.Comment) {
	for _, c := range list {
		start := l.offset(c.Hash)
		if l.continuesWord(start, len(c.Text)) {
			// In brackets the parser starts a comment after a quote or an expansion. A shell does not.
			l.hide(l.text[start : start+1])
			l.stale = true
			continue
		}
		if strings.HasSuffix(c.Text, "\\\n") {
			// The parser continues the line after a comment that ends in a backslash. A shell does not.
			line, _, _ := bytes.Cut(l.text[start:], []byte("\n"))
			if line = bytes.TrimSuffix(line, []byte("\r")); bytes.HasSuffix(line, []byte(`\`)) {
				blank(line[len(bytes.TrimRight(line, `\`)):])
				l.stale = true
				continue
			}
		}
		if start < l.limit {
			l.Comment(start, start+1+len(c.Text), l.unmask(c.Text), true)
		}
	}
}

// continuesWord reports whether the # at start, with size bytes after it, is glued to a word.
func (l *lowerer) continuesWord(start, size int) bool {
	if start == 0 || start == len(l.text) || l.text[start] != '#' {
		return false
	}
	if l.text[start-1] == '`' {
		return !bytes.HasPrefix(l.text[min(start+1+size, len(l.text)):], []byte("`"))
	}
	return strings.IndexByte(" \t\r\n;&|(", l.text[start-1]) < 0
}

// A reader feeds the parser, and stops it when it has recursed too far.
type reader struct {
	text        []byte
	read, calls int
}

func (r *reader) Read(p []byte) (int, error) {
	if r.read == len(r.text) {
		return 0, io.EOF
	}
	if r.calls++; r.calls%readsPerProbe == 0 {
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, errTooDeep
		}
	}
	n := copy(p[:min(len(p), readSize)], r.text[r.read:])
	r.read += n
	return n, nil
}
