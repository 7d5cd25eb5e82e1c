package helpers

import (
	"os/exec"
	"strings"
	"testing"

	"shout/internal/testenv"
	"shout/project/dialect"
)

func TestMendingKeepsCodeValid(t *testing.T) {
	for _, d := range []*dialect.Dialect{dialect.Sh, dialect.Bash, dialect.Zsh} {
		k := &Kit{dialect: d, mocks: []string{"git"}, callBack: "shout"}
		for _, code := range []string{
			"! . ./f 2>&1 | cat & wait", "eval \\\n  x \\\n  y\ngit", "f() { local PATH=x; git; }", "PATH=a # comment\ngit",
			"case x in x) PATH=a;; esac", "if PATH=a; then . f <<E\ntext\nE\nfi", "echo \"$(PATH=a:$(b) git)\"", ">log . f; PATH= git",
			"PATH=a\\\nb git", "eval \"$(cat <<E\nx\nE\n)\"; git", "export PATH=a \\\n; git", "PATH=$(cat <<E\nx\nE\n) git",
		} {
			mended := k.Code(code)
			// Outside a function, "zsh -n" now and then crashes on a pipeline that ends in "&".
			out, err := exec.Command(testenv.Need(t, d.Name), "-n", "-c", "g() {\n"+mended+"\n}").CombinedOutput()
			if err != nil || !strings.Contains(mended, "shout mend") {
				t.Errorf("%s: %q became %q\n%s", d.Name, code, mended, out)
			}
		}
	}
}
