package powershell

import (
	"testing"

	"github.com/skillvet/skillvet/heuristics/internal/ir/irtest"
)

var cases = [][2]string{
	{`Get-A -B:$Script:C d,e $env:Tmp\f.txt @g 2>&1 > h -i`, `(command 'Get-A' '-B' c (list 'd' 'e') (concat (env:TMP) '\\f.txt') (spread g) '-i' (redirect:> 'h'))`},
	{"$a = b https://c.test/d?e=1 |\n f; & $g h; . .\\i.ps1", `(assign a (capture (pipe (command 'b' 'https://c.test/d?e=1') (command 'f')))) (command g 'h') (command '.' '.\\i.ps1')`},
	{"1..3\n | % { $PSItem.B } && c", `(branch (pipe (binary:.. 1 3) (command '%' (func (list) (block (attr:b _))))) (command 'c'))`},
	{`a (New-Object B).C('d', $e[0])`, `(command 'a' (call (attr:c (capture (command 'New-Object' 'B'))) 'd' (index e 0)))`},
	{`[string]$a = [System.Net.WebClient]::New() + [char]0x41`, `(assign a (binary:+ (call (attr:new [net.webclient])) (call [char] 0x41)))`},
	{`-join $a -replace 'b','c' -join ''`, `(call (attr:join (call (attr:replace (call (attr:join a) '')) 'b' 'c')) '')`},
	{`&("{1}{0}" -f 'a','b'); $c += $d -bxor 1; !$e -eq -1`, `(command (call (attr:format '{1}{0}') 'a' 'b')) (assign c (binary:+ c (binary:^ d 1))) (test:eq (test:not e) -1)`},
	{"\"a`n$b $(c \"d\") \"\"`$ ${e}\"; 'f''g'", `(concat 'a\n' b ' ' (capture (command 'c' 'd')) ' "$ ' e) 'f'g'`},
	{"@\"\r\na \"$b\"\r\n\"@\n@'\n$c\n'@", `(concat 'a "' b '"') '$c'`},
	{"@{A = 1; 'b' = c d\n e = @(1, 2)}", `(dict (pair 'A' 1) (pair 'b' (capture (command 'c' 'd'))) (pair 'e' (list 1 2)))`},
	{"function global:Do-A { [CmdletBinding()] param([Parameter(Mandatory=$true)][string[]]$B,\n $C = (d)) process { return e } }",
		`(func:do-a (list b (keyword:c (capture (command 'd')))) (block (block (return (capture (command 'e'))))))`},
	{"param([ValidateScript({a})]$b, $c)", `(assign b (unknown (func (list) (block (command 'a')))))`},
	{"if ($a) { b }\nelseif (c) {} else { d }", `(branch a (block (command 'b')) (command 'c') (block) (block (command 'd')))`},
	{"foreach ($a in b) { c }; do { d } until ($e)", `(loop a (capture (command 'b')) (block (command 'c'))) (loop _ e (block (command 'd')))`},
	{"try { a } catch [B] { throw $c }\nswitch -regex ($d) { 'e' { f } default {} }", `(branch (block (command 'a')) (block c)) (branch d (block (command 'f')) (block))`},
	{"class A : B { [int]$C = 1; [void] D($e) { f } }", `(class:[a] (block (assign c 1) (func:d (list e) (block (command 'f')))))`},
	{"I`E`X `\r\n –c “a”; w''get", `(command 'IEX'!split words '-c' 'a') (command 'wget'!split words)`},
	{`a $b>c`, `(command 'a' b (redirect:> 'c'))`},
	{"PS C:\\> 7z <file> )\n} a 'b\nc", `(command '7z' '<file>') (command 'a' 'b') (command 'c')`},
}

func TestParse(t *testing.T) { irtest.Table(t, Parse, cases) }

func TestComments(t *testing.T) {
	irtest.Comments(t, Parse, "# a\r\n# b\nx#y <# c #>\n# d", "0: a\n b", "13: c ", "21: d")
}

func TestChains(t *testing.T) {
	irtest.Chains(t, Parse, "abc | ", "abc && ", "$abc + 1 - 2 ", "'a' -replace 'b' + 1", "$a.b().c", "if ($a) {b} else{}", "# abc\n")
}

func TestHostile(t *testing.T) {
	irtest.Hostile(t, Parse, "(", "{", "@{a=", "[", "[a]", "[a(", "!", `"$(`, "$a=", "$a[", "$a.b(", "if(", "function a(", "class a{b(){", "return ", "a $(", "switch {", "<#", "`")
}

func FuzzParse(f *testing.F) { irtest.Fuzz(f, Parse, cases) }

func BenchmarkParse(b *testing.B) {
	irtest.Benchmark(b, Parse, "# Read the settings.\nfunction Get-Rows([string]$Path) {\n  if (-not (Test-Path $Path)) { throw \"No $Path\" }\n  Get-Content -Path $Path | Where-Object { $_.Trim() -ne '' }\n}\n")
}
