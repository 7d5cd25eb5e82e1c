# The driver for sh, bash and zsh. Its lines are joined, so each ends in ";".
#
# It is parsed before any alias exists, and BUILTIN steps past any function. It
# runs commands at top level, since a function would make "declare" and "set --"
# local. The silenced groups keep it out of "set -x". It reaches its two pipes by
# their paths, so that every descriptor is the test's to use.

# If shout is killed before its watchdog knows of this shell, no line comes.
BUILTIN read -r __shout <&9 || BUILTIN exit 126;
exec 9<&-;
BUILTIN unset __shout BASH_EXECUTION_STRING ZSH_EXECUTION_STRING;
PREPARE
VERSIONS;
# The outer loop catches a stray "break".
while { BUILTIN :; } 2>/dev/null; do
	while {
		BUILTIN printf '%s' "$$ $? $-SEPARATOR${__shout-}TERMINATOR" >REPORTS;
		BUILTIN set +x;
	} 2>/dev/null; do
		# A trap can interrupt "read". So can shout's end, or the pipe's removal.
		until BUILTIN read -r __shout <ORDERS; do
			BUILTIN kill -0 RUNNER 2>/dev/null && BUILTIN : <ORDERS || BUILTIN exit 126;
		done;
		case $__shout in ?*) BUILTIN exit 0;; esac;
		LOAD || BUILTIN exit 126;
		OUTER "$__shout";
	done;
done;
# Only "break 2" comes here.
{ BUILTIN printf '%s' "$$ ESCAPEDSEPARATORTERMINATOR" >REPORTS; BUILTIN exit 126; } 2>/dev/null;
