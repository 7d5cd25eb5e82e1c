# The redirections keep a helper's own commands out of "set -x", and let its errors through.
shout_calls() { { {{shout}} shout_calls "$@" 2>&9; } 9>&2 2>/dev/null; }
shout_changes() { { {{shout}} shout_changes "$@" 2>&9; } 9>&2 2>/dev/null; }
shout_unloaded() { { {{shout}} shout_unloaded "$@" 2>&9; } 9>&2 2>/dev/null; }

shout_until() {
	{
		case $# in 0) {{shout}} shout_until 2>&9 || {{builtin}} return ;; esac
		until "$@" >|{{dir}}/attempt0 2>&1 || { {{sleep}} 0.02 && "$@" >|{{dir}}/attempt1 2>&1; }; do
			# Nothing else would end the wait if shout has been killed.
			{{builtin}} kill -0 {{runner}} || {{builtin}} return
			{{sleep}} 0.02
		done
		{{builtin}} : >|{{dir}}/attempt0
		{{builtin}} : >|{{dir}}/attempt1
	} 9>&2 2>/dev/null
}
