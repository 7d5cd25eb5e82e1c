package helpers

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/plan"
	"shout/runner/shell"
)

// posix installs helpers in sh, bash and zsh.
type posix struct {
	// state is the script that defines shout_snapshot, and beforeEach what that needs before each command.
	state, beforeEach string
}

func (p posix) functions(k *Kit, _ string) (prelude, beforeEach string) {
	// By its full path, since the test may mock it or empty PATH.
	sleep := cmp.Or(dialect.LookPath("sleep", "/usr/bin:/bin:"+os.Getenv("PATH")), "sleep")
	pairs := []string{
		"{{builtin}}", k.dialect.Builtin, "{{dir}}", shellscan.Quote(k.Dir), "{{sleep}}", shellscan.Quote(sleep),
		"{{dir quoted}}", shellscan.Quote(shellscan.Quote(k.Dir)),
		"{{shout}}", k.callBack, "{{runner}}", strconv.Itoa(os.Getpid()),
	}
	return script("helpers.sh", pairs...) + script(p.state, pairs...), strings.NewReplacer(pairs...).Replace(p.beforeEach)
}

func (posix) mock(_ *Kit, spec shell.Spec, m plan.Mock) (run, prelude string, err error) {
	run = "exec " + shellscan.Quote(spec.Program)
	for _, arg := range spec.Args[1:] {
		if arg != "-i" {
			run += " " + shellscan.Quote(arg)
		}
	}
	body := m.Body
	// bash takes "return" only in a function. Other bodies stay out of one, where its messages would lose the mock's name.
	if spec.Dialect.Flavor != shellscan.Zsh && strings.Contains(body, "return") {
		body = "__shout_body() { :; " + body + "\n}; __shout_body \"$@\""
	}
	return fmt.Sprintf(`%s -c %s %s "$@"`, run, shellscan.Quote(body), shellscan.Quote(m.Name)), "", nil
}

// resolve asks in a subshell, so that the shell does not remember the path.
func (posix) resolve(k *Kit, name string) (code, standIn string) {
	return fmt.Sprintf(`(\command -v -- %s)`, shellscan.Quote(name)), strings.TrimPrefix(k.standIn(name), k.Dir)
}

func (posix) keepFirst(k *Kit, path string) string {
	return fmt.Sprintf(`case ${PATH-}: in %[1]s:*) ;; *) PATH=%[1]s${PATH:+:$PATH}; \%[2]s export PATH ;; esac; `, shellscan.Quote(path), k.dialect.Builtin)
}
