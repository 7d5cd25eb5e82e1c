package teardown

import (
	"testing"

	"shout/project/dialect"
)

// FuzzScan checks that any code can be read, and that a default can be rewritten in place.
func FuzzScan(f *testing.F) {
	for _, code := range []string{
		"f() { local a=$((b = c + 1)); read -r d; }; f && A=${A:-`echo \\${B-x}`} || export \"C=1\"",
		"if [ -n \"${A-}\" ]; then cat <<E\n${A:+$A} ${(U)b[1]}\nE\nfi; for i in 1; do a+=(x); done; () { eval 'X=1' }",
		"for k v (1 2) { echo $k }",
		"function f($a) { $env:A = \"$($b ?? @\"\n$c\n\"@)\" }; if ($x) { Set-Variable y } <# c #> 'd'",
	} {
		f.Add(code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for _, d := range dialect.All {
			for _, r := range languageOf(File{Dialect: d}).scan([]string{code})[code].reads {
				if r.hasDefault && d != dialect.PowerShell && code[r.start:r.end] != r.name {
					t.Errorf("%s: %s is at %q", d.Name, r.name, code[r.start:r.end])
				}
			}
		}
	})
}
