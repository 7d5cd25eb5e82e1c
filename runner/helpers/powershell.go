package helpers

import (
	"fmt"
	"os"

	"shout/parser/shellscan"
	"shout/project/plan"
	"shout/runner/shell"
)

// powerShell installs helpers in PowerShell.
type powerShell struct{}

func (powerShell) functions(k *Kit, binary string) (prelude, beforeEach string) {
	quote := shell.QuotePowerShell
	return script("helpers.ps1", "{{dir}}", quote(k.Dir), "{{shout}}", "& "+quote(binary)+" "+Subcommand+" "+quote(k.Dir)), ""
}

// mock makes the name an alias, which beats a cmdlet and any function defined later.
// The alias leads to a script, in which "exit" sets the status and spares the shell.
func (powerShell) mock(k *Kit, spec shell.Spec, m plan.Mock) (run, prelude string, err error) {
	quote := shell.QuotePowerShell
	pairs := []string{"{{name}}", quote(m.Name), "{{body}}", quote(m.Body), "{{dir}}", quote(k.mockDir(m.Name)), "{{calls}}", quote(k.callsDir(m.Name))}
	pairs = append(pairs, "{{run}}", script("mock-body.ps1", pairs...))
	alias, child := k.callsDir(m.Name)+"/alias.ps1", k.callsDir(m.Name)+"/child.ps1"
	for path, name := range map[string]string{alias: "mock.ps1", child: "mock-child.ps1"} {
		if err := os.WriteFile(path, []byte(script(name, pairs...)), 0o600); err != nil {
			return "", "", err
		}
	}
	run = fmt.Sprintf(`XDG_CACHE_HOME=%[1]s XDG_DATA_HOME=%[1]s exec %s -NoLogo -NoProfile -NonInteractive -File %s "$__shout_call"`,
		shellscan.Quote(k.Dir), shellscan.Quote(spec.Program), shellscan.Quote(child))
	return run, script("mock-alias.ps1", "{{name}}", quote(m.Name), "{{script}}", quote(alias)), nil
}

func (powerShell) keepFirst(_ *Kit, path string) string {
	return fmt.Sprintf(`if (-not "${env:PATH}:".StartsWith(%[1]s)) { $env:PATH = %[1]s + $env:PATH }`, shell.QuotePowerShell(path+":"))
}

// keepFirstWithin has nothing to do for the shell itself, in which a mock is an alias.
func (powerShell) keepFirstWithin(_ *Kit, code string) string { return code }

func (powerShell) resolve(_ *Kit, name string) (code, standIn string) {
	const lookUp = `[Console]::WriteLine($ExecutionContext.InvokeCommand.GetCommand([WildcardPattern]::Escape(%s), 'Alias').Definition)`
	return fmt.Sprintf(lookUp, shell.QuotePowerShell(name)), "/alias.ps1"
}
