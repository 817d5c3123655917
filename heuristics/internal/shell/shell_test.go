package shell

import (
	"strings"
	"testing"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/ir/irtest"
)

var cases = [][2]string{
	{`A=1 a "b $c" $d ~/e ''`, `(command (assign A '1') 'a' (concat 'b ' c) (split d) '~/e' '')`},
	{`a | b |& c && d || e &`, `(background (branch (pipe (command 'a') (command 'b') (command 'c')) (command 'd') (command 'e')))`},
	{"x=$(a `b`)", `(assign x (capture (command 'a' (split (capture (command 'b'))))))`},
	{`a "${x:-d}" "${x%y}" "${v[@]}" "${x/a/b}" "${x:1:2}" "${x: -1}" "${x:+w}" "${#x}"`,
		`(command 'a' (either x 'd') (call (attr:removesuffix x) 'y') v (call (attr:replace x) 'a' 'b') (slice x 1 3 _) (slice x -1 _ _) 'w' (test x))`},
	{`a "${x%$(b)}"`, `(command 'a' (block (test (capture (command 'b'))) x))`},
	{`c'a't cu""rl w\get -d'x' \ls src\main.py`, `(command 'cat'!split words 'curl'!split words 'wget'!split words '-dx' 'ls' 'srcmain.py')`},
	{`$'\x65\143ho' $'a\n' "\$\q"`, `(command 'echo' 'a\n' '$\\q')`},
	{`a \/b\/ /b\in/c`, `(command 'a' '/b/' '/bin/c'!split words)`},
	{`$'\x65\143\x68o'`, `(command 'echo'!escapes)`},
	{`export A=1 B; local -r c=(1 "$2"); c+=x`, `(assign A '1') (assign c (list '1' 2)) (assign c (binary:+ c 'x'))`},
	{`export; declare -p A; export $(a)`, `(command 'export') (command 'declare' '-p' 'A') (command 'export' (split (capture (command 'a'))))`},
	{`if a; then b; elif [[ -n $c ]]; then d; else e; fi`, `(branch (command 'a') (block (command 'b')) (test c) (block (command 'd')) (block (command 'e')))`},
	{`case $x in a) b;; esac`, `(branch x (block (command 'b')))`},
	{`f() { for i in a; do b; done; }`, `(func:f (list) (block (loop i (list 'a') (block (command 'b')))))`},
	{`while a; do b; done <f`, `(redirected (loop _ (command 'a') (block (command 'b'))) (redirect:< 'f'))`},
	{`a >&f 0>&1 2>>g &>h <<<i; exec 3<>j`, `(command 'a' (redirect:> 'f') (redirect:2>> 'g') (redirect:> 'h') (redirect:<< 'i')) (command 'exec' (redirect:<> 'j'))`},
	{"a <<E\n$b\nE\nc <<'E'\n$d\\$\nE", `(command 'a' (redirect:<< (concat b '\n'))) (command 'c' (redirect:<< '$d\\$\n'))`},
	{`a <(b) >(c)`, `(command 'a' (capture:< (command 'b')) (capture:> (command 'c')))`},
	{"$ a <your key> <x>/y ${{ s.T }} \\\r\n b\r\nc\r\n", `(command 'a' '<your key>' '<x>/y' '${{ s.T }}' 'b') (command 'c')`},
	{`a <f>/dev/null`, `(command 'a' (redirect:< 'f') (redirect:> '/dev/null'))`},
	{"a\nb | c )\nd", `(command 'a') (pipe (command 'b') (command 'c')) (command 'd')`},
	{"f() {\n a\n b )\n}\nc", `(func:f (list) (block (command 'a') (command 'b'))) (command 'c')`},
	{"if a; then\n b", `(command 'a') (command 'b')`},
	{"a it's\nb \xff", `(command 'a' 'it' 's') (command 'b' '_')`},
	{"a # b \\\nc | d # \\\r\ne", `(command 'a') (pipe (command 'c') (command 'd')) (command 'e')`},
	{`x=$((a b) | c); ((d; e) && f)`, `(assign x (capture (pipe (command 'a' 'b') (command 'c')))) (block (command 'd') (branch (command 'e') (command 'f')))`},
	{"(a 'b'#; c\n); x=$(d $e#; f `g`#; h\n)", `(block (command 'a' 'b#') (command 'c')) (assign x (capture (block (command 'd' (concat (split e) '#')) (command 'f' (concat (split (capture (command 'g'))) '#')) (command 'h'))))`},
	{"a `# b` c", `(command 'a' (split (capture (block))) 'c')`},
	{"a <<E\nb", `(command 'a' 'E') (command 'b')`},
}

func TestParse(t *testing.T) { irtest.Table(t, Parse, cases) }

func TestComments(t *testing.T) {
	irtest.Comments(t, Parse, "# a\n# <b>\nx\ny ) # c\n\n# d", "0: a\n <b>", "16: c", "21: d")
}

func TestChains(t *testing.T) { irtest.Chains(t, Parse, "abcdefgh | ", "abcdefgh && ") }

func TestHostile(t *testing.T) {
	irtest.Hostile(t, Parse, "$(", "$((", "(", "{ ", "${a:-", "if a; then\n", ")", "fi\n", "[[ ! ", "a <<E\n", "! ", "time ")
}

func TestDeepNestingIsReported(t *testing.T) {
	if !Parse(strings.Repeat("$(", 1<<19), new(ir.Store)).Truncated {
		t.Error("a megabyte of nesting is not reported as truncated")
	}
}

func FuzzParse(f *testing.F) { irtest.Fuzz(f, Parse, cases) }

func BenchmarkParse(b *testing.B) {
	irtest.Benchmark(b, Parse, "# Build one target.\nbuild() {\n  local out=\"$1/dist\"\n  if [ -d \"$out\" ]; then\n    ls -l \"$out\" | sort > listing.txt\n  fi\n}\n")
}
