package shell

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/ir/irtest"
)

// everyday holds shell that the quick parser must read to its end.
var everyday = []string{
	"# note\nA=1 a --b=c 'd e' \"f $g ${h}i\" j\\ k \\\n  l # why\n\nm; n & o\n",
	"a | b &&\n c || ! d 2>&1 >f 2>>g <h &>i <<<j\n",
	"x=$(a \"$(b)\" | c) y+=(1 \"$2\"\n 3) z=\nexport A=1 B; local -r c=\"${1:-d}\"\n",
	"a \"${x%y}\" ${x##*/} \"${v[@]}\" ${#v[@]} ${v[1]} ${x:+w} ${x:?need} $((n + $m)) $? \"5$\" <(b)\n",
	"if a; then b; elif [[ -n $c && ! $d == e* ]]; then f; else g; fi >h\n",
	"[[ ${!a} =~ ^(b|c)\\.[0-9]+$ ]] || d \"e \\\n f\" ${g-h}\n",
	"# a \\\nb ()  { c $'d\\t' \"${e//\\\"/f}\" > >(g); }\n(( (h + 1) > $i )) && ((j++))\n",
	"f() {\n for i in a \"$@\"; do (b; c); done\n while read -r d; do { e; }; done <g\n}\n",
	"case $x in\n a|\"$b\") c;;\n *) ;;\nesac\n",
	"a <<E | b\n$c \\$ \"d\"\nE\ne \"$(f <<'E'\n$g\nE\n)\"\n",
	"$ c'a't <your key> {{ name }} # <b>\n",
}

func spell(p ir.Program) string {
	var out strings.Builder
	for _, top := range append(p.Comments, p.Body) {
		irtest.Walk(top, func(n *ir.Node) { fmt.Fprintf(&out, "%d@%d%q/%d ", n.Op, n.Pos, n.Text, len(n.Kids)) })
	}
	return fmt.Sprint(out.String(), p.Truncated)
}

// compare returns how much of src the quick parser read, once the full one has agreed on that much.
func compare(t *testing.T, src string) int {
	t.Helper()
	fast := &lowerer{Builder: new(ir.Store).Builder(), text: []byte(src)}
	fast.mask()
	n := fast.quickly(string(fast.text))
	full := &lowerer{Builder: new(ir.Store).Builder(), text: fast.text[:n], masked: fast.masked}
	full.fully(src[:n], 0)
	if got, want := spell(fast.Finish(src)), spell(full.Finish(src)); got != want {
		t.Errorf("%q\nquick: %s\n full: %s", src[:n], got, want)
	}
	return n
}

func TestEverydayShellIsReadQuickly(t *testing.T) {
	for _, src := range everyday {
		if n := compare(t, src); n != len(src) {
			t.Errorf("gave up at %q", src[n:])
		}
	}
}

func FuzzQuickAgreesWithFull(f *testing.F) {
	for _, src := range everyday {
		f.Add(src)
	}
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, src string) { compare(t, src) })
}
