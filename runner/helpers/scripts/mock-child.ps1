# Runs a mock's body for a child process. The arguments come from the recorded
# call, because PowerShell would parse them on its own command line.
$__shout_words = [IO.File]::ReadAllText({{calls}} + '/' + $args[0]).Split("`0")
$__shout_arguments = @(for ($i = 1; $i -lt $__shout_words.Count - 1; $i++) { $__shout_words[$i] })
# Left unread, standard input can reach a program that the body runs.
$__shout_input = @(if ({{body}} -match '\$input\b') { while ($null -ne ($line = [Console]::In.ReadLine())) { $line } })
{{run}}