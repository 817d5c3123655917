package javascript

import (
	"testing"

	"github.com/skillvet/skillvet/heuristics/internal/ir/irtest"
)

var cases = [][2]string{
	{`import d, {a as b, type T} from "m"; import * as n from 'o'; import "p"; import type U from "q"`,
		`(assign d (import:m)) (assign b (attr:a (import:m))) (assign n (import:o)) (import:p)`},
	{`export const a = await import("m"); export default a; export * from "n"`,
		`(assign a (call require 'm')) (assign default a) (assign (spread *) (import:n))`},
	{`a?.b(1, ...c)[d].e = new F.G(-2)`, `(assign (attr:e (index (call (attr:b a) 1 (spread c)) d)) (call (attr:G F) -2))`},
	{`a = b = c + d + e || !f; a += 1; delete a.b`, `(block (assign b (either (binary:+ c d e) (test:! f))) (assign a b)) (assign a (binary:+ a 1)) (call del (attr:b a))`},
	{`a ? (b()) : c => d`, `(block (test a) (either (call b) (func (list c) (return d))))`},
	{`const {a, b: [, c], d = e(), ...f} = g`,
		`(assign (dict (pair 'a' a) (pair 'b' (list (unknown) c)) (pair 'd' d) (spread f)) g) (assign d (either d (call e)))`},
	{"x = {async m(a) {}, [k]: 1, get: 2}", `(assign x (dict (pair 'm' (func (list a) (block))) (pair k 1) (pair 'get' 2)))`},
	{"f(`a${b(`${c}`)}\\n`, t`d`, '\\x65\\u0076\\u{61}l', \\u0065val)", `(call f (concat 'a' (call b (concat c)) '\n') (call t (concat 'd')) 'eval'!escapes eval)`},
	{`if (a) /'/.test(b); else if (c) d = e / f / g; else {}`,
		`(branch a (block (call (attr:test (unknown:/'/)) b)) c (block (assign d (binary:/ (binary:/ e f) g))) (block))`},
	{`for (const a of b) c; for (let i = 0; i < n; i++) {} do d; while (e)`,
		`(loop a b (block c)) (assign i 0) (loop _ (block (test:< i n) i) (block)) (loop _ e (block d))`},
	{`switch (a) { case b(): c; default: d } try { e } catch (f) { throw g }`, `(branch a (call b) (block c) (block d)) (branch (block e) (block g))`},
	{"async function* f(a = g(), {b} = {}) { return\nyield a }", `(func:f (list (keyword:a (call g)) (dict (pair 'b' b))) (block (dict) (block (return) (return a))))`},
	{`@d() class A<T> extends B<T> implements C { private x?: T = f(); static { g() } #y; m(public z: T): void {} n(): void; }`,
		`(call d) (class:A (block (assign x (call f)) (block (call g)) (func:m (list z) (block))) B)`},
	{"interface A extends B { m(a: string): void }\ntype C<T> = T extends D ? {[K in T]?: 1} : () => void\nlet e: Map<A, B[]>= f<A>(g as B, h!)",
		`(assign e (call f g h))`},
	{`f = async <T,>(a?: T): Promise<T> => <T>a`, `(assign f (func (list a) (return a)))`},
	{`a < {b: c()} > (d)`, `(test:> (test:< a (dict (pair 'b' (call c)))) d)`},
	{`x = <a b="c" d={e()} {...f}>it's {g && <h/>}<>//</></a>; i`,
		`(assign x (unknown 'c' (call e) (spread f) 'it's' (either g (unknown)) (unknown '//'))) i`},
	{"a // b\u2028c()", `a (call c)`},
	{"f(a\nconst b = <your key>\n) ' \n/* ` \xff g()", `(call f a) (assign b (unknown)) ' ' (call g)`},
}

func TestParse(t *testing.T) { irtest.Table(t, Parse, cases) }

func TestComments(t *testing.T) {
	irtest.Comments(t, Parse, "// a\r\n// b\nx = '//' /* c */\n// d", "0: a\n b", "20: c ", "28: d")
}

func TestChains(t *testing.T) {
	irtest.Chains(t, Parse, "abc + ", "abc - d + ", "abc && ", "(a).b(c)", "ab ? c : ", "if (a) b(); else ", "abc = ", "abc, ")
}

func TestHostile(t *testing.T) {
	irtest.Hostile(t, Parse, "(", "[", "{", "!", "a=>", "if(a)", "`${", "a<", "a?(b):c=>", "a?b:c=", "<a b={", "<a>", "/[", "\\`", "/* ", "\\", "#", "\xff",
		"new ", "class{a=", "class extends ", "a<(", "function(){", "async ", "@")
}

func FuzzParse(f *testing.F) { irtest.Fuzz(f, Parse, cases) }

func BenchmarkParse(b *testing.B) {
	irtest.Benchmark(b, Parse, "// Read the settings.\nexport async function load(path: string, strict = false): Promise<Row[]> {\n  const text = await readFile(`${path}.json`, 'utf8');\n  return text.split('\\n').map((line) => ({ name: line.trim(), strict }));\n}\n")
}
