package shell

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"shout/parser/shellscan"
	"shout/project/environ"
)

var (
	//go:embed driver.ps1
	powerShellDriver string
	//go:embed move.ps1
	powerShellMove string
)

// powerShell drives PowerShell.
type powerShell struct{}

// QuotePowerShell returns text as a literal string. PowerShell reads curly quotes as quotes too.
func QuotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}

func (powerShell) launch(c *channel, env *environ.Env) []string {
	*env = slices.Clone(*env)
	env.Set("TERM=dumb", "NO_COLOR=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	// Without these two, a killed PowerShell leaves its pipes in the temporary directory.
	env.Set("POWERSHELL_DIAGNOSTICS_OPTOUT=1", "DOTNET_EnableDiagnostics=0")
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if env.Get(name) == "" {
			env.Set(name + "=" + c.scriptPath + ".home")
		}
	}
	words := strings.NewReplacer(
		"SCRIPT", QuotePowerShell(c.scriptPath),
		"REPORTS", QuotePowerShell(c.reportsPath),
		"SEPARATOR", QuotePowerShell(separator),
		"TERMINATOR", QuotePowerShell(terminator),
	)
	return []string{"-NoLogo", "-NoProfile", "-NonInteractive", "-Command", words.Replace(oneLine(powerShellDriver))}
}

func (p powerShell) refine(map[string]string) driver { return p }

// wrap gives the driver four lines of its own, and then the code.
func (powerShell) wrap(t turn) string {
	lines := []string{t.before, strconv.Itoa(t.state.status), strconv.FormatBool(t.mayFail), strings.Join(t.read, " "), t.code}
	return strings.Join(lines, "\n")
}

func (powerShell) isName(name string) bool {
	return shellscan.IsName(strings.TrimPrefix(strings.TrimPrefix(name, "env:"), "variable:"))
}

func (powerShell) assign(name, value string) (string, error) {
	if !utf8.ValidString(value) {
		return "", errors.New("the value is not UTF-8, which PowerShell cannot hold")
	}
	return fmt.Sprintf("try { ${%s} = %s } catch { Microsoft.PowerShell.Utility\\Write-Error '' -ErrorAction Ignore; return }", name, QuotePowerShell(value)), nil
}

func (powerShell) move(r redirection) string {
	return strings.NewReplacer("DESCRIPTOR", strconv.Itoa(r.descriptor), "PIPE", QuotePowerShell(r.path)).Replace(oneLine(powerShellMove))
}

func (powerShell) waitsOnStdin() bool { return false }

func (powerShell) canRedirect(int) bool { return false }
