package shell

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shout/project/environ"
)

//go:embed driver.ps1
var powerShellDriver string

var powerShell = &driver{
	guard: guardPowerShell, exit: "exit 0",
	launch: func(script string, env *environ.Env) []string {
		*env = slices.Clone(*env)
		env.Set("TERM=dumb", "NO_COLOR=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
		// Without these two, a killed PowerShell leaves its pipes in the temporary directory.
		env.Set("POWERSHELL_DIAGNOSTICS_OPTOUT=1", "DOTNET_EnableDiagnostics=0")
		for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
			if env.Get(name) == "" {
				env.Set(name + "=" + script + ".home")
			}
		}
		driver := strings.Replace(oneLine(powerShellDriver), "SCRIPT", QuotePowerShell(script), 1)
		return []string{"-NoLogo", "-NoProfile", "-NonInteractive", "-Command", driver}
	},
	wrap: func(t turn) string { return t.before + "\n" + t.code },
}

// QuotePowerShell returns text as a literal string. PowerShell reads curly quotes as quotes too.
func QuotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}

func guardPowerShell(code, dir string, _ []string) string {
	// Strict mode does not look at environment variables.
	var checks strings.Builder
	assigned := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?i)\$\{?env:(\w+)\}?(\s*=)?`).FindAllStringSubmatch(code, -1) {
		if name := match[1]; match[2] != "" {
			assigned[name] = true
		} else if !assigned[name] {
			fmt.Fprintf(&checks, `if ($null -eq $env:%s) { throw '$env:%[1]s is not set' }; `, name)
		}
	}
	const prepare = `Microsoft.PowerShell.Management\Set-Location -LiteralPath %s -ErrorAction Stop; Microsoft.PowerShell.Core\Set-StrictMode -Version 2; `
	return fmt.Sprintf(prepare, QuotePowerShell(dir)) + checks.String() + code
}
