package python

import (
	"testing"

	"github.com/skillvet/skillvet/heuristics/internal/ir/irtest"
)

var cases = [][2]string{
	{"import a.b, c.d as e", `(assign a (import:a)) (import:a.b) (assign e (import:c.d))`},
	{"from . import (x as y,\n z)\nfrom m import *", `(assign y (attr:x (import:.))) (assign z (attr:z (import:.))) (assign (spread *) (import:m))`},
	{"a.b(1, *c, k=-2, **d)[e][::-1]", `(slice (index (call (attr:b a) 1 (spread c) (keyword:k -2) (spread d)) e) _ _ -1)`},
	{"x = a + b + c * d or not e in f", `(assign x (either (binary:+ a b (binary:* c d)) (test:not (test:in e f))))`},
	{"a = b = f(); a += 1; c: int; d: g() = 2", `(assign a (call f)) (assign b a) (assign a (binary:+ a 1)) (call g) (assign d 2)`},
	{"a, *b = 1if c else{2: 3, **d}, {4}", `(assign (list a (spread b)) (list (block (test c) (either 1 (dict (pair 2 3) (spread d)))) (list 4)))`},
	{"[f(x) for x in y if g(x) for z in x]", `(collect (loop x y (block (test (call g x)) (loop z x (call f x)))))`},
	{"[[a for a in b]]; {k: v for k, v in d}", `(list (collect (loop a b a))) (collect (loop (list k v) d (pair k v)))`},
	{`'a\n' "b" r'\d'; b'\x65\x76\141l'; ''`, `'a\nb\\d' 'eval'!escapes ''`},
	{`f"{{a}} {b!r:>{w()}} {c["k"]=}{f'{d:=3}'}"`, `(concat '{a} ' b (test (call w)) ' ' (index c 'k') (concat d))`},
	{"@d(1)\nasync def f[T](a, /, b: t() = g(), *c, **e) -> int:\n  '''doc'''\n  return await a\nh",
		`(call d 1) (call t) (func:f (list a (keyword:b (call g)) (spread c) (spread e)) (block 'doc' (return a))) h`},
	{"class A(B):\n  x = 1\n  def m(self): yield from y\n", `(class:A (block (assign x 1) (func:m (list self) (block (return y)))) B)`},
	{"if a:\n  if b: c\nelif (d := e): f\nelse:\n  g", `(branch a (block (branch b (block c))) (assign d e) (block f) (block g))`},
	{"try: a\nexcept E as e: raise b from e\nfinally: del c", `(branch (block a) E (block b e) (block (call del c)))`},
	{"with a as b, c: d\nwith (e as f, g as h): pass", `(assign b a) c (block d) (assign f e) (assign h g) (block)`},
	{"for a in b:\r\n\twhile c: \\\r\n d\r\n", `(loop a b (block (loop _ c (block d))))`},
	{"match a:\n  case [b] if c(): d\nmatch = 1", `(branch (assign %subject a) (block (branch (assign b %subject) (block (test (call c)) (either (list b))) (block d)))) (assign match 1)`},
	{"lambda a, b=1: c", `(func (list a (keyword:b 1)) (return c))`},
	{"ｅｘｅｃ(a)\rexec 'b' #\rc", `(call exec a) (call exec 'b') c`},
	{"f(a\nb = 1\ng(c,\ndef h(): pass", `(call f a) (assign b 1) (call g c) (func:h (list) (block))`},
	{">>> a('b\nc)\n$ ? d()\n'''e\nf()", `(call a 'b') c (call d) 'e' (call f)`},
}

func TestParse(t *testing.T) { irtest.Table(t, Parse, cases) }

func TestComments(t *testing.T) {
	irtest.Comments(t, Parse, "# a\r\n  # b\nx = '#' # c\n\n# d", "0: a\n b", "19: c", "24: d")
}

func TestChains(t *testing.T) {
	irtest.Chains(t, Parse, "abc + ", "abc - d + ", "abc and ", "abc.d().", "a if b else ", "elif a: b\n", "abc = ", "'abc' ")
}

func TestHostile(t *testing.T) {
	irtest.Hostile(t, Parse, "(", "[{", "not ", "-", "lambda:", "lambda a=", "if a:", "f'{", "f'{a:{", "a:=", "a[b:", "(a for a in b ", ")", "def f(a=")
}

func FuzzParse(f *testing.F) { irtest.Fuzz(f, Parse, cases) }

func BenchmarkParse(b *testing.B) {
	irtest.Benchmark(b, Parse, "def load(path, strict=False):\n    \"\"\"Read the settings.\"\"\"\n    # Missing files are fine.\n    with open(path) as handle:\n        rows = [line.strip() for line in handle if line]\n    return {\"name\": f\"{path}.bak\", \"rows\": rows}\n")
}
