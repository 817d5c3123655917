package project

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Roots say where the paths in a command start.
type roots struct {
	// relative holds the folders to try, and none when the working folder is not known.
	relative []string
	// variables maps the names that the client expands to their folders.
	variables map[string]string
}

func (r *reader) newRoots(relative ...string) roots {
	found := roots{relative: relative, variables: map[string]string{}}
	if r.Home != nil {
		found.variables["HOME"], found.variables["userHome"] = Home, Home
	}
	return found
}

func (o roots) expand(names, dir string) roots {
	for name := range strings.FieldsSeq(names) {
		o.variables[name] = dir
	}
	return o
}

// from moves the start of relative paths to the working folder that a file sets.
func (o roots) from(cwd string) roots {
	if cwd == "" {
		return o
	}
	rest, dirs := o.resolve(cwd)
	o.relative = nil
	for _, dir := range dirs {
		o.relative = append(o.relative, path.Join(dir, rest))
	}
	return o
}

// resolve returns the folders in which a word may start, and none if that is not certain.
func (o roots) resolve(word string) (rest string, dirs []string) {
	word = strings.ReplaceAll(strings.ReplaceAll(word, "${/}", "/"), `\`, "/")
	first, rest, _ := strings.Cut(word, "/")
	switch {
	case first == "~":
		first = "HOME"
	case strings.HasPrefix(first, "$"):
		first = strings.Trim(first, "${}")
	case first == "" || strings.ContainsAny(word, "$%*?{}<>:~"):
		return "", nil
	default:
		return word, o.relative
	}
	if dir, ok := o.variables[first]; ok && !strings.ContainsAny(rest, "$%*?{}<>:") {
		return rest, []string{dir}
	}
	return "", nil
}

// missingScript returns the script that a command line starts, if that is certainly missing.
func (r *reader) missingScript(words []string, from roots) string {
	word := scriptOf(words)
	rest, dirs := from.resolve(word)
	// Node adds an ending to a name that has none.
	endings := []string{""}
	if word != "" && word != words[0] && path.Ext(word) == "" {
		endings = append(endings, ".js", ".mjs", ".cjs", ".ts")
	}
	if word == "" || slices.ContainsFunc(endings, func(ending string) bool { return !r.isMissing(rest+ending, dirs...) }) {
		return ""
	}
	return word
}

const (
	interpreters  = "sh bash zsh dash node bun deno tsx python python2 python3 ruby perl php pwsh powershell uv"
	scriptEndings = ".sh .bash .zsh .js .mjs .cjs .ts .mts .py .rb .pl .php .ps1"
	// plainFlags take no value and leave the next word a script.
	plainFlags = "run -u -B -x --script --quiet -q --no-warnings -NoProfile -NonInteractive -File"
)

// scriptOf returns the program if it is given by its path, or else the script that a
// common interpreter is handed.
func scriptOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	program := strings.TrimSuffix(path.Base(words[0]), ".exe")
	if strings.ContainsAny(words[0], `/\`) && (words[0][0] != '/' || !Listed(program, interpreters)) {
		return words[0]
	}
	if !Listed(program, interpreters) {
		return ""
	}
	for _, word := range words[1:] {
		switch {
		case Listed(word, plainFlags):
		case strings.HasPrefix(word, "-"):
			return ""
		case Listed(path.Ext(word), scriptEndings) || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "$") && strings.Contains(word, "/"):
			return word
		default:
			return ""
		}
	}
	return ""
}

// maxCommand bounds the text that goes to the shell parser, which recurses.
const maxCommand = 2000

func parseShell(text string) *syntax.File {
	if len(text) > maxCommand {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	return file
}

// simpleCommand returns the words of a line that is one plain command, and nil for a
// program: a list or a pipe may well test for its script first.
func simpleCommand(line string) []string {
	// To a shell a backslash escapes, but in a path for Windows it divides.
	if strings.Contains(line, `\`) && !strings.Contains(line, `\ `) && !strings.Contains(line, `\"`) {
		line = strings.ReplaceAll(line, `\`, "/")
	}
	file := parseShell(line)
	if file == nil || len(file.Stmts) != 1 || strings.Contains(line, `\`) {
		return nil
	}
	if call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr); ok {
		return wordsOf(call)
	}
	return nil
}

// wordsOf removes the quotes from each word. A plain variable becomes ${NAME}, and any
// other expansion $?.
func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = unquote(arg.Parts)
	}
	return words
}

func unquote(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(unquote(part.Parts))
		case *syntax.ParamExp:
			if part.Param != nil && int(part.End().Offset()-part.Pos().Offset()) <= len(part.Param.Value)+len("${}") {
				b.WriteString("${" + part.Param.Value + "}")
			} else {
				b.WriteString("$?")
			}
		default:
			b.WriteString("$?")
		}
	}
	return b.String()
}
