# The driver for sh, bash and zsh. Its lines are joined, so each ends in ";".
#
# It is parsed before any alias exists, and BUILTIN steps past any function. It
# runs commands at top level, since a function would make "declare" and "set --"
# local. The silenced groups keep it out of "set -x".

BUILTIN unset __shout BASH_EXECUTION_STRING ZSH_EXECUTION_STRING;
PREPARE
# The outer loop catches a stray "break".
while { BUILTIN :; } 2>/dev/null; do
	while {
		BUILTIN printf '%s\n' "${__shout--} $? $-" >&9;
		BUILTIN set +x;
		# A trap can interrupt "read". Only if shout has gone does a write fail too.
		until BUILTIN read -r __shout <&9; do
			BUILTIN printf '\n' >&9 || BUILTIN exit 126;
		done;
		LOAD || BUILTIN exit 126;
	} 2>/dev/null; do
		BUILTIN eval "$__shout";
	done;
done
