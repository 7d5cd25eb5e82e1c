# Points a descriptor at another pipe. Its lines are joined, so each statement ends in ";".
# PowerShell has no way to do that, so this calls the C library. Add-Type would take a second to compile the call.

& {
	if (-not $__shout.ContainsKey('libc')) {
		$assembly = [Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly([Reflection.AssemblyName]::new('__shout'), 'Run');
		$type = $assembly.DefineDynamicModule('__shout').DefineType('__shout', 'Public');
		$method = $type.DefinePInvokeMethod('dup2', 'libc', 'Public, Static, PinvokeImpl', 'Standard', [int], [type[]]([int], [int]), 'Cdecl', 'Ansi');
		$method.SetImplementationFlags('PreserveSig');
		$__shout.libc = $type.CreateType();
	};
	$file = [IO.FileStream]::new(PIPE, 'Open', 'Write', 'ReadWrite', 0);
	$null = $__shout.libc::dup2($file.SafeFileHandle.DangerousGetHandle().ToInt32(), DESCRIPTOR);
	$file.Dispose();
}
