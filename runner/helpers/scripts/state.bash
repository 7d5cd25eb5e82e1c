# Written for bash 3.2 too. The dump is made in a subshell, so observing changes nothing.
shout_snapshot() {
	{
		{{shout}} shout_snapshot "$@" 2>&9 || builtin return
		(__shout_dump) >|{{dir}}/dump
	} 9>&2 2>/dev/null
}

# A function cannot see its caller's ERR, DEBUG and RETURN traps, so they are saved on
# the way in. That happens within a redirection, which "set -x" does not show.
builtin alias shout_snapshot='9>/dev/null$({ builtin trap -p >|'{{dir quoted}}'/traps; } 2>/dev/null) shout_snapshot'

__shout_dump() {
	__shout_traps=$(builtin trap -p)
	[[ -s {{dir}}/traps ]] && __shout_traps=$(<{{dir}}/traps)
	builtin : >|{{dir}}/traps
	__shout_options=$(builtin shopt -o && builtin shopt)
	# A command substitution turns errexit off.
	case $- in *e*) __shout_errexit=on ;; *) __shout_errexit=off ;; esac
	# If the test's own function takes the snapshot, these are hidden even on the way in. They are taken as the command found them.
	__shout_hidden=' '
	if ((${#FUNCNAME[@]} > 2)); then
		[[ -o errtrace ]] || __shout_hidden+='ERR '
		[[ -o functrace ]] || __shout_hidden+='DEBUG RETURN '
	fi
	builtin trap - ERR DEBUG RETURN
	builtin set +aeux -f

	for __shout_name in IFS POSIXLY_CORRECT; do __shout_parameter; done
	IFS=$' \t\n'
	builtin shopt -u nocasematch

	# Before anything here makes a variable of its own, such as BASH_REMATCH.
	builtin eval '__shout_names=('"$(builtin printf '"${!%s@}" ' _ {a..z} {A..Z})"')'
	for __shout_name in "${__shout_names[@]}"; do
		case $__shout_name in
		IFS | POSIXLY_CORRECT | __shout*) ;;
		# These move by themselves,
		_ | RANDOM | SRANDOM | SECONDS | EPOCHSECONDS | EPOCHREALTIME | LINENO | HISTCMD | PIPESTATUS | FUNCNAME | BASHPID) ;;
		BASH_ARGC | BASH_ARGV | BASH_COMMAND | BASH_LINENO | BASH_SOURCE | BASH_SUBSHELL | BASH_MONOSECONDS | BASH_CMDS) ;;
		# and these repeat something else.
		PATH | SHELLOPTS | BASHOPTS | BASH_ALIASES | DIRSTACK) ;;
		*) __shout_parameter ;;
		esac
	done

	builtin set -- $__shout_options
	while (($#)); do
		case $1 in errexit) __shout_value=$__shout_errexit ;; *) __shout_value=$2 ;; esac
		builtin printf 'option:%s\0%s\0' "${1//[_-]/}" "$__shout_value"
		builtin shift 2
	done

	builtin set -- $(builtin declare -F)
	while (($#)); do
		case $3 in
		shout_calls | shout_changes | shout_snapshot | shout_unloaded | shout_until | __shout*) ;;
		*) builtin printf 'function:%s\0%s' "$3" "$2" && builtin declare -f -- "$3" && builtin printf '\0' ;;
		esac
		builtin shift 3
	done

	# Both lists are printed as commands that would make them again.
	[[ -z $__shout_traps ]] || builtin eval "builtin set -- $(builtin printf '%s' "$__shout_traps" | __shout_one_line)"
	while (($# >= 4)); do
		builtin printf 'trap:%s\0%s\0' "${4#SIG}" "$3"
		__shout_hidden=${__shout_hidden/ $4 / }
		builtin shift 4
	done
	[[ $__shout_hidden == ' ' ]] || builtin eval "builtin set -- $(__shout_one_line <{{dir}}/outer-traps)"
	while (($# >= 4)); do
		[[ $__shout_hidden == *" $4 "* ]] && builtin printf 'trap:%s\0%s\0' "$4" "$3"
		builtin shift 4
	done
	builtin eval "builtin set -- $(builtin alias -p | __shout_one_line)"
	for __shout_value in "$@"; do
		case $__shout_value in
		shout_snapshot=*) ;;
		*=*) builtin printf 'alias:%s\0%s\0' "${__shout_value%%=*}" "${__shout_value#*=}" ;;
		esac
	done

	IFS=:
	__shout_value=$PATH: # so that an empty last entry counts
	for __shout_name in $__shout_value; do builtin printf 'path:%s\0PATH\0' "$__shout_name"; done
	builtin printf 'end\0'
}

__shout_parameter() {
	builtin declare -p -- "$__shout_name" >/dev/null || builtin return 0
	builtin printf 'parameter:%s\0' "$__shout_name"
	builtin declare -p -- "$__shout_name"
	builtin printf '\0'
}

# Joins lines so that one within quotes still differs from none.
__shout_one_line() {
	while IFS= builtin read -r __shout_value || [[ $__shout_value ]]; do builtin printf '%s \t ' "$__shout_value"; done
}
