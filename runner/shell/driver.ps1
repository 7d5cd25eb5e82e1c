# The driver for PowerShell. Its lines are joined, so each statement ends in ";".
# On one line and in no file, it never shows in an error's position.

$__shout = @{
	control = [IO.FileStream]::new([Microsoft.Win32.SafeHandles.SafeFileHandle]::new(9, $false), 'ReadWrite', 0);
	script = SCRIPT;
	status = 0;
};
# These were set only to keep PowerShell's own files out of the test's directory.
foreach ($__shout_name in 'XDG_CACHE_HOME', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME') {
	if ([Environment]::GetEnvironmentVariable($__shout_name) -eq $__shout.script + '.home') {
		Remove-Item "Env:$__shout_name";
	}
};
Remove-Variable __shout_name;
$ProgressPreference = 'SilentlyContinue';
[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false);

while ($true) {
	$__shout.report = [Text.Encoding]::ASCII.GetBytes("$($__shout.status) 0 -`n");
	$__shout.control.Write($__shout.report, 0, $__shout.report.Length);
	if ($__shout.control.ReadByte() -lt 0) { exit 126 };
	$__shout.before, $__shout.code = [IO.File]::ReadAllText($__shout.script).Split("`n", 2);
	. ([scriptblock]::Create($__shout.before));
	$__shout.ok = $true;
	$__shout.native = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE');
	$__shout.error = if ($Error.Count) { $Error[0] };
	$__shout_problems = $null;
	$null = [Management.Automation.Language.Parser]::ParseInput($__shout.code, [ref]$null, [ref]$__shout_problems);
	if ($__shout_problems) {
		[Console]::Error.WriteLine("ParserError: $($__shout_problems[0].Message)");
		$__shout.status = 1;
		continue;
	};
	$__shout.block = [scriptblock]::Create($__shout.code + "`n" + '$__shout.ok = $?');
	do {
		try {
			if ($__shout.status) { Microsoft.PowerShell.Utility\Write-Error '' -ErrorAction Ignore };
			. $__shout.block | Microsoft.PowerShell.Core\Out-Default;
		} catch {
			$__shout.ok = $false;
			$__shout.source = & {
				Set-StrictMode -Off;
				@($_.InvocationInfo.MyCommand.Name, $_.CategoryInfo.Activity, $_.Exception.CommandName, 'Exception').Where({ $_ })[0];
			};
			[Console]::Error.WriteLine("$($__shout.source): $_");
		}
	} while ($false);
	# LASTEXITCODE outlives its program, so it counts only if nothing else explains the failure.
	$__shout.exit = $ExecutionContext.SessionState.PSVariable.GetValue('LASTEXITCODE');
	$__shout.raised = $Error.Count -and -not [object]::ReferenceEquals($Error[0], $__shout.error);
	$__shout.status =
		if ($__shout.ok) { 0 }
		elseif ($__shout.raised -and $Error[0] -is [Management.Automation.ErrorRecord] -and $Error[0].Exception -is [Management.Automation.CommandNotFoundException]) { 127 }
		elseif ($__shout.exit -band 255 -and ($__shout.exit -ne $__shout.native -or -not $__shout.raised)) { $__shout.exit -band 255 }
		else { 1 };
}
