# Points a descriptor at another pipe. Its lines are joined, so each statement ends in ";".
# PowerShell has no way to do that, so this calls the C library. Add-Type would take a second to compile the call.

& {
	if (-not $__shout.ContainsKey('libc')) {
		$assembly = [Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly([Reflection.AssemblyName]::new('__shout'), 'Run');
		$type = $assembly.DefineDynamicModule('__shout').DefineType('__shout', 'Public');
		foreach ($name in 'dup2', 'ioctl') {
			$method = $type.DefinePInvokeMethod($name, 'libc', 'Public, Static, PinvokeImpl', 'Standard', [int], [type[]]([int], [long]), 'Cdecl', 'Ansi');
			$method.SetImplementationFlags('PreserveSig');
		};
		$__shout.libc = $type.CreateType();
	};
	$file = [IO.FileStream]::new(PIPE, 'Open', 'Write', 'ReadWrite', 0);
	$null = $__shout.libc::dup2($file.SafeFileHandle.DangerousGetHandle().ToInt32(), DESCRIPTOR);
	$file.Dispose();
	# The others are PowerShell's own copies, which its children must not inherit. The number is FIOCLEX.
	if (DESCRIPTOR -gt 2) { $null = $__shout.libc::ioctl(DESCRIPTOR, $(if ($IsMacOS) { 0x20006601 } else { 0x5451 })) };
}
