# The driver for PowerShell. Its lines are joined, so each statement ends in ";".
# On one line and in no file, it never shows in an error's position. It names
# cmdlets with their modules, since any of them may be mocked.

$__shout = @{
	orders = [IO.FileStream]::new([Microsoft.Win32.SafeHandles.SafeFileHandle]::new(9, $false), 'Read', 0);
	script = SCRIPT;
	status = 0;
	finished = $true;
	names = '';
};
# If shout is killed before its watchdog knows of this shell, no line comes.
if ($__shout.orders.ReadByte() -lt 0) { exit 126 };
$__shout.reports = [IO.FileStream]::new(REPORTS, 'Open', 'Write', 'ReadWrite', 0);
# These were set only to keep PowerShell's own files out of the test's directory.
foreach ($__shout_name in 'XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME') {
	if ([Environment]::GetEnvironmentVariable($__shout_name) -eq $__shout.script + '.home') {
		[Environment]::SetEnvironmentVariable($__shout_name, [NullString]::Value);
	}
};
# Commands run by way of a file, because an "exit" stops there and a stray "break" does not.
[IO.File]::WriteAllText($__shout.script + '.ps1', '. $__shout.run');
$__shout.run = {
	if ($__shout.status) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore };
	. $__shout.block | Microsoft.PowerShell.Core\Out-Default;
	$__shout.finished = $true;
};
$ProgressPreference = 'SilentlyContinue';
[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false);

while ($true) {
	$__shout.fields = @("$PID 0 ", '');
	if ($__shout.finished) {
		$__shout.fields = @("$PID 0 ", "$($__shout.status) ", '', '');
		foreach ($__shout_name in $__shout.names.Split(' ', [StringSplitOptions]::RemoveEmptyEntries)) {
			$__shout.value = $null;
			if ($__shout_name -notlike 'env:*') {
				$__shout.value = $ExecutionContext.SessionState.PSVariable.GetValue($__shout_name -replace '^variable:');
			};
			if ($null -eq $__shout.value -and $__shout_name -notlike 'variable:*') {
				$__shout.value = [Environment]::GetEnvironmentVariable($__shout_name -replace '^env:');
			};
			$__shout.fields += if ($null -eq $__shout.value) { '' } else { "=$($__shout.value)" };
		};
	};
	$__shout.report = [Text.Encoding]::UTF8.GetBytes(($__shout.fields -join SEPARATOR) + TERMINATOR);
	$__shout.reports.Write($__shout.report, 0, $__shout.report.Length);
	if ($__shout.orders.ReadByte() -ne 10) { exit 0 };
	$__shout.before, $__shout.status, $__shout.aside, $__shout.names, $__shout.code = [IO.File]::ReadAllText($__shout.script).Split("`n", 5);
	$__shout.status = [int]$__shout.status;
	$__shout.finished = $true;
	. ([scriptblock]::Create($__shout.before));
	$__shout_problems = $null;
	$__shout.body = [Management.Automation.Language.Parser]::ParseInput($__shout.code, [ref]$null, [ref]$__shout_problems).EndBlock;
	if ($__shout_problems) {
		[Console]::Error.WriteLine("ParserError: $($__shout_problems[0].Message)");
		$__shout.status = 1;
		continue;
	};
	if ($__shout.body -and $__shout.body.Unnamed -and $__shout.body.Statements.Count) { $__shout.code += "`n" + '$__shout.ok = $?' };
	$__shout.block = [scriptblock]::Create($__shout.code);
	$__shout.ok = $null;
	$__shout.error = if ($Error.Count) { $Error[0] };
	# LASTEXITCODE outlives its program. A new one makes it an int again.
	$__shout.exit = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE');
	if ($__shout.exit -is [int]) { $global:LASTEXITCODE = [long]$__shout.exit };
	$__shout.earlier = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE');
	$__shout.finished = $false;
	$__shout.returned = $false;
	try {
		try {
			. ($__shout.script + '.ps1');
			$__shout.returned = $true;
		} catch {
			$__shout.finished = $true;
			$__shout.ok = $false;
			$__shout.source = & {
				Microsoft.PowerShell.Core\Set-StrictMode -Off;
				@($_.InvocationInfo.MyCommand.Name, $_.CategoryInfo.Activity, $_.Exception.CommandName, 'Exception').Where({ $_ })[0];
			};
			[Console]::Error.WriteLine("$($__shout.source): $_");
		} finally {
			# Nothing can catch a stray "break" with a label, but an error thrown here takes its place.
			if (-not $__shout.returned -and -not $__shout.finished) { throw 'cut short' };
		};
	} catch { continue };
	if (-not $__shout.finished) { exit $LASTEXITCODE };
	$__shout.exit = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE');
	$__shout.exit = if ($__shout.exit -is [int]) { $__shout.exit -band 255 } else { 0 };
	$__shout.raised = $Error.Count -and -not [object]::ReferenceEquals($Error[0], $__shout.error);
	# A command that left early, as by "return", is judged by what it did before.
	if ($null -eq $__shout.ok) { $__shout.ok = -not $__shout.exit -and -not $__shout.raised };
	$__shout.status =
		if ($__shout.ok) { 0 }
		elseif ($__shout.raised -and $Error[0] -is [Management.Automation.ErrorRecord] -and $Error[0].Exception -is [Management.Automation.CommandNotFoundException]) { 127 }
		elseif ($__shout.exit) { $__shout.exit }
		else { 1 };
	if ($__shout.aside -eq 'true' -and $null -ne $__shout.earlier) { $global:LASTEXITCODE = $__shout.earlier };
}
