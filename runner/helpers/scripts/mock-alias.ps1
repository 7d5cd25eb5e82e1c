Microsoft.PowerShell.Utility\Remove-Alias -Name {{name}} -Scope Global -Force -ErrorAction Ignore
Microsoft.PowerShell.Utility\Set-Alias -Name {{name}} -Scope Global -Value {{script}}
