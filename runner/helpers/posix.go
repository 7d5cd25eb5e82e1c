package helpers

import (
	"cmp"
	"fmt"
	"os"

	"shout/parser/shellscan"
	"shout/project/dialect"
	"shout/project/plan"
	"shout/runner/shell"
)

// posix installs helpers in sh, bash and zsh.
type posix struct {
	state string // the script that defines shout_snapshot
}

func (p posix) functions(k *Kit, binary string) string {
	// By its full path, since the test may mock it or empty PATH.
	sleep := cmp.Or(dialect.LookPath("sleep", "/usr/bin:/bin:"+os.Getenv("PATH")), "sleep")
	pairs := []string{
		"{{builtin}}", k.dialect.Builtin, "{{dir}}", shellscan.Quote(k.Dir), "{{sleep}}", shellscan.Quote(sleep),
		"{{dir quoted}}", shellscan.Quote(shellscan.Quote(k.Dir)),
		"{{shout}}", shellscan.Quote(binary) + " " + Subcommand + " " + shellscan.Quote(k.Dir),
	}
	return script("helpers.sh", pairs...) + script(p.state, pairs...)
}

func (posix) mock(_ *Kit, spec shell.Spec, m plan.Mock) (run, prelude string, err error) {
	run = "exec " + shellscan.Quote(spec.Program)
	for _, arg := range spec.Args[1:] {
		if arg != "-i" {
			run += " " + shellscan.Quote(arg)
		}
	}
	return fmt.Sprintf(`%s -c %s %s "$@"`, run, shellscan.Quote(m.Body), shellscan.Quote(m.Name)), "", nil
}

func (posix) keepFirst(k *Kit, path string) string {
	return fmt.Sprintf(`case ${PATH-}: in %[1]s:*) ;; *) PATH=%[1]s${PATH:+:$PATH}; \%[2]s export PATH ;; esac; `, shellscan.Quote(path), k.dialect.Builtin)
}
