# Runs a mock's body and exits with its status. Called from a line that is in no file, its errors show no path.
$__shout_mock = @{ ok = $true; body = [scriptblock]::Create({{body}} + "`n" + '$__shout_mock.ok = $?') }
if ($ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE') -is [int]) { $global:LASTEXITCODE = [long]$LASTEXITCODE }
$__shout_input | & ([scriptblock]::Create('$input | & $__shout_mock.body @args')) @__shout_arguments
if (-not $__shout_mock.ok) {
    $__shout_mock.exit = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE')
    exit $(if ($__shout_mock.exit -is [int] -and $__shout_mock.exit) { $__shout_mock.exit } else { 1 })
}
