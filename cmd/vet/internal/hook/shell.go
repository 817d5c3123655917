package hook

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An Install is a command that would bring content in.
type Install struct {
	// Installer names it, as in "skills add".
	Installer string
	// Source is what to vet, spelled for fetch.Open, and Skill narrows that.
	Source, Skill string
	// Obstacle, if set, says why there is nothing that can be vetted.
	Obstacle string
}

// unknown stands in a word for a part that only running the command would give.
const unknown = "\x00"

const (
	maxNesting = 8
	// maxScript keeps the parser's recursion within the stack.
	maxScript = 256 << 10
)

// Recognise returns the installs in a shell command that starts in dir.
func Recognise(command, dir string) []Install {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	s := &shell{dir: dir, vars: map[string]string{}}
	s.script(command)
	return slices.Compact(s.found)
}

// A shell follows a script far enough to know its folder and its plain variables.
type shell struct {
	dir   string // empty once it is not known
	vars  map[string]string
	depth int
	found []Install
}

func (s *shell) script(text string) {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth <= maxNesting && len(text) <= maxScript {
		if file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, unknown, "${@}")), ""); err == nil {
			s.walk(file)
			return
		}
	}
	// A shell runs the lines before a syntax error, and this may not be a POSIX shell at all.
	looksLike := regexp.MustCompile(`(?i)\b(skills(@\S+)?|clawd?hub|apm|plugins?|marketplace|extensions|skill)['"]?\s+(add|install|update|upgrade|link|experimental_\w+)\b|--plugin-(dir|url)|--allow-malicious`)
	if words := looksLike.FindString(text); words != "" {
		s.block(words, "the command is too long, too deeply nested or not valid Bash; run the install on its own")
	}
}

func (s *shell) block(installer, obstacle string) {
	s.found = append(s.found, Install{Installer: installer, Obstacle: obstacle})
}

func (s *shell) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(node, "")
			return false
		case *syntax.Assign:
			s.assign(node)
		case *syntax.WordIter:
			s.vars[node.Name.Value] = unknown
		case *syntax.CmdSubst:
			s.aside(func() {
				for _, stmt := range node.Stmts {
					s.statement(stmt, "")
				}
			})
			return false
		}
		return true
	})
}

// aside runs what cannot change the shell's own folder.
func (s *shell) aside(run func()) {
	dir := s.dir
	run()
	s.dir = dir
}

// assign keeps a variable's value only while it has had just one, since any may be conditional.
func (s *shell) assign(a *syntax.Assign) {
	if a.Name == nil || a.Naked {
		return
	}
	if _, again := s.vars[a.Name.Value]; again || a.Append || a.Array != nil {
		s.vars[a.Name.Value] = unknown
	} else {
		s.vars[a.Name.Value] = s.word(a.Value)
	}
}

// statement follows one statement, whose input is stdin if that is known.
func (s *shell) statement(stmt *syntax.Stmt, stdin string) {
	for _, r := range stmt.Redirs {
		s.walk(r)
		if r.Hdoc != nil {
			stdin = s.parts(r.Hdoc.Parts, true)
		} else if r.Op == syntax.WordHdoc {
			stdin = s.word(r.Word)
		}
	}
	start := s.dir
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.walk(cmd)
		s.call(s.words(cmd.Args), stdin)
	case *syntax.BinaryCmd:
		s.binary(cmd)
	case *syntax.Subshell:
		s.aside(func() { s.walk(cmd) })
	case *syntax.Block:
		s.walk(cmd)
	default:
		if s.walk(cmd); s.dir != start {
			s.dir = "" // A branch or a function may or may not have run.
		}
	}
	if stmt.Background {
		s.dir = start
	}
}

func (s *shell) binary(cmd *syntax.BinaryCmd) {
	switch cmd.Op {
	case syntax.Pipe, syntax.PipeAll:
		s.aside(func() { s.statement(cmd.X, "") })
		s.aside(func() { s.statement(cmd.Y, s.output(cmd.X)) })
	case syntax.AndStmt:
		s.chain(cmd)
	default:
		s.statement(cmd.X, "")
		dir := s.dir
		if s.statement(cmd.Y, ""); s.dir != dir {
			s.dir = ""
		}
	}
}

// chain follows a && b && c. Inside it each command has seen the earlier ones succeed; after it,
// only the first is sure to have run.
func (s *shell) chain(cmd *syntax.BinaryCmd) {
	links := []*syntax.Stmt{cmd.Y}
	for {
		inner, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || inner.Op != syntax.AndStmt {
			break
		}
		cmd, links = inner, append(links, inner.Y)
	}
	s.statement(cmd.X, "")
	sure := s.dir
	for _, link := range slices.Backward(links) {
		s.statement(link, "")
	}
	if s.dir != sure {
		s.dir = ""
	}
}

// output returns what an echo, a printf or a cat of a here-document prints.
func (s *shell) output(stmt *syntax.Stmt) string {
	for _, r := range stmt.Redirs {
		if r.Hdoc != nil {
			return s.parts(r.Hdoc.Parts, true)
		}
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		if args := s.words(call.Args); len(args) > 1 && (args[0] == "echo" || args[0] == "printf") {
			args = slices.DeleteFunc(args[1:], func(arg string) bool { return oneOf(arg, `-e -n %s %s\n`) })
			return strings.ReplaceAll(strings.Join(args, " "), `\n`, "\n")
		}
	}
	return ""
}

func (s *shell) words(words []*syntax.Word) []string {
	var args []string
	for _, w := range words {
		if _, bare := w.Parts[0].(*syntax.ParamExp); bare {
			args = append(args, strings.Fields(s.word(w))...)
		} else {
			args = append(args, s.word(w))
		}
	}
	return args
}

func (s *shell) word(w *syntax.Word) string {
	if w == nil || len(w.Parts) == 0 {
		return ""
	}
	text := s.parts(w.Parts, false)
	if lit, ok := w.Parts[0].(*syntax.Lit); ok && (lit.Value == "~" || strings.HasPrefix(lit.Value, "~/")) {
		return s.variable("HOME") + text[1:]
	}
	return text
}

func (s *shell) parts(parts []syntax.WordPart, quoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				c := part.Value[i]
				if c == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				} else if !quoted && (c == '*' || c == '{' && strings.Contains(part.Value, ",")) {
					b.WriteString(unknown) // A pattern can stand for other files than one of that name.
				}
				b.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			if b.WriteString(part.Value); part.Dollar && strings.Contains(part.Value, `\`) {
				b.WriteString(unknown)
			}
		case *syntax.DblQuoted:
			b.WriteString(s.parts(part.Parts, true))
		case *syntax.ParamExp:
			if part.Param != nil && int(part.End().Offset()-part.Pos().Offset()) <= len(part.Param.Value)+len("${}") && !part.Length && !part.Excl {
				b.WriteString(s.variable(part.Param.Value))
			} else {
				b.WriteString(unknown)
			}
		default:
			b.WriteString(unknown)
		}
		if b.Len() > maxScript { // Variables can double at each step.
			return unknown
		}
	}
	return b.String()
}

func (s *shell) variable(name string) string {
	if value, ok := s.vars[name]; ok {
		return value
	}
	if home, err := os.UserHomeDir(); name == "HOME" && err == nil {
		return home
	}
	if name == "PWD" && s.dir != "" {
		return s.dir
	}
	return unknown
}
