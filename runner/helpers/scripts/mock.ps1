# What a mocked name leads to within PowerShell. It records its call as a stand-in does.
$__shout_call = [guid]::NewGuid().ToString('N')
$__shout_words = @({{name}}) + @(foreach ($__shout_word in $args) { "$($__shout_word -join ',')" })
[IO.File]::WriteAllText({{calls}} + "/$__shout_call", ($__shout_words -join "`0") + "`0")
[IO.File]::AppendAllText({{calls}} + '/order', "$__shout_call`n")

# In the body, the name means the real command.
$__shout_path = $env:PATH
$env:PATH = @($env:PATH.Split(':') -ne {{dir}}) -join ':'
Microsoft.PowerShell.Utility\Remove-Alias -Name {{name}} -Scope Global
try {
    $__shout_input, $__shout_arguments = @($input), $args
    {{run}}} finally {
    $env:PATH = $__shout_path
    Microsoft.PowerShell.Utility\Set-Alias -Name {{name}} -Scope Global -Value $PSCommandPath
}
