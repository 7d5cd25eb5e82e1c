# Runs a mock's body for a child process. The arguments come from the recorded
# call, because PowerShell would parse them on its own command line.
$__shout_words = [IO.File]::ReadAllText({{calls}} + '/' + $args[0]).Split("`0")
$__shout_words = @($__shout_words | Microsoft.PowerShell.Utility\Select-Object -Skip 1 | Microsoft.PowerShell.Utility\Select-Object -SkipLast 1)
& ([scriptblock]::Create({{body}})) @__shout_words
exit $LASTEXITCODE
