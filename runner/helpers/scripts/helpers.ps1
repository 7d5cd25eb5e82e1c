# A function's status is success unless it throws.
function global:shout_calls {
    [CmdletBinding()] param([Parameter(ValueFromRemainingArguments)] [string[]] $Names)
    $lines = {{shout}} shout_calls @Names 2>&1
    if ($LASTEXITCODE) { throw "$lines" }
    $lines
}

function global:shout_until {
    if (-not $args.Count) { throw 'shout_until: usage: shout_until COMMAND…' }
    $__shout_command = $args[0]
    $__shout_arguments = @()
    # Under strict mode, a range may not pass the end.
    if ($args.Count -gt 1) { $__shout_arguments = $args[1..($args.Count - 1)] }
    while ($true) {
        $global:LASTEXITCODE = 0
        $__shout_output = try { & $__shout_command @__shout_arguments *>&1; $__shout_ok = $? } catch { $_; $__shout_ok = $false }
        # A test such as Test-Path succeeds by returning $true.
        if ($__shout_ok -and -not $LASTEXITCODE -and -not ($__shout_output -is [bool] -and -not $__shout_output)) { break }
        [IO.File]::WriteAllText({{dir}} + '/attempt0', ($__shout_output -join "`n") + "`n")
        [Threading.Thread]::Sleep(20)
    }
    [IO.File]::WriteAllText({{dir}} + '/attempt0', '')
}

function global:shout_snapshot { throw 'shout_snapshot: this needs "@shell bash" or "@shell zsh"' }
function global:shout_changes { throw 'shout_changes: this needs "@shell bash" or "@shell zsh"' }
function global:shout_unloaded { throw 'shout_unloaded: this needs "@shell bash" or "@shell zsh"' }
