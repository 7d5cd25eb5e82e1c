package teardown

import (
	"fmt"
	"slices"
	"strings"

	"shout/runner/shell"
)

// The two kinds of variable in PowerShell, as package shell names them.
const (
	variablePrefix    = "variable:"
	environmentPrefix = "env:"
)

// automaticNames are variables that PowerShell sets by itself.
var automaticNames = strings.Fields(`_ args error false foreach home input lastexitcode matches myinvocation null ofs
	pid psboundparameters pscmdlet psitem psscriptroot psstyle pwd switch this true`)

// powerShell is the language of PowerShell.
type powerShell struct{}

func (powerShell) shellName(name string) string { return variablePrefix + strings.ToLower(name) }

func (powerShell) environmentName(name string) string { return environmentPrefix + name }

func (powerShell) display(name string) string { return "$" + strings.TrimPrefix(name, variablePrefix) }

func (powerShell) isShellsOwn(name string) bool {
	if variable, ok := strings.CutPrefix(name, environmentPrefix); ok {
		return isNeeded(variable) || variable == "PSModulePath"
	}
	variable := strings.TrimPrefix(name, variablePrefix)
	return slices.Contains(automaticNames, variable) || strings.HasSuffix(variable, "preference")
}

// flatten has nothing to do, since package shell reads any value as text.
func (powerShell) flatten(name string) (code, standIn string) { return "", name }

func (powerShell) replace(name, value string) string {
	text := "[NullString]::Value"
	if value != "" {
		text = shell.QuotePowerShell(value)
	}
	if variable, ok := strings.CutPrefix(name, environmentPrefix); ok {
		return fmt.Sprintf("[Environment]::SetEnvironmentVariable('%s', %s)", variable, text)
	}
	if value == "" {
		text = "$null"
	}
	// Removing the variable first drops a type, such as [int], that would refuse a path.
	const code = `try { Microsoft.PowerShell.Utility\Remove-Variable %[1]s -Scope Global -Force -ErrorAction Ignore; ${global:%[1]s} = %[2]s } catch {}`
	return fmt.Sprintf(code, strings.TrimPrefix(name, variablePrefix), text)
}

func (powerShell) unsetName() string { return "$null" }

func (powerShell) restart(dir string) string {
	const code = `Microsoft.PowerShell.Management\Set-Location -LiteralPath %s -ErrorAction Stop; Microsoft.PowerShell.Core\Set-StrictMode -Version 1`
	return fmt.Sprintf(code, shell.QuotePowerShell(dir))
}

func (powerShell) scan(codes []string) map[string]usage {
	scripts := map[string]*script{}
	functions := map[string][]assignment{}
	for _, code := range codes {
		if scripts[code] == nil {
			scripts[code] = scanPowerShell(code)
			for name, assignments := range scripts[code].functions {
				functions[name] = append(functions[name], assignments...)
			}
		}
	}
	usages := map[string]usage{}
	for code, s := range scripts {
		for _, word := range s.words {
			s.usage.assignments = append(s.usage.assignments, functions[word]...)
		}
		usages[code] = s.usage
	}
	return usages
}
