# A function cannot see its caller's EXIT trap, and a subshell loses the rest. So the
# work is done by this function's own EXIT trap, which runs back in the caller.
shout_snapshot() {
	{
		{{shout}} shout_snapshot "$@" 2>&9 || builtin return
		if [[ -o posixtraps ]]; then
			__shout_observe
		else
			builtin trap '{ builtin trap >|'{{dir quoted}}'/traps; (__shout_dump) >|'{{dir quoted}}'/dump; } 2>/dev/null' EXIT
		fi
	} 9>&2 2>/dev/null
}

# With POSIX traps, an EXIT trap is global: a function sees it, and must not set one.
__shout_observe() {
	builtin trap >|{{dir}}/traps
	(__shout_dump) >|{{dir}}/dump
}

# This runs in a subshell, so the modules that it loads change nothing. They are
# loaded for every snapshot, and so never show as a difference.
__shout_dump() {
	builtin zmodload zsh/parameter
	builtin printf 'option:%s\0%s\0' "${(@kv)options[@]}"
	builtin emulate -R zsh
	builtin zmodload zsh/zutil zsh/zle zsh/zleparameter
	builtin local __shout_name __shout_table __shout_value
	builtin local -a __shout_words __shout_skip __shout_hooks
	__shout_hooks=(chpwd periodic precmd preexec zsh_directory_name zshaddhistory zshexit)

	__shout_skip=(
		# These move by themselves,
		_ '?' '!' '$' - '#' '*' @ 0 argv ARGC status pipestatus RANDOM SECONDS LINENO HISTCMD TTYIDLE ERRNO
		ZSH_SUBSHELL zsh_eval_context ZSH_EVAL_CONTEXT TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT
		# and these repeat something else.
		path PATH fpath FPATH ${^__shout_hooks}_functions
		prompt PROMPT PROMPT2 PROMPT3 PROMPT4 RPROMPT RPROMPT2 histchars
	)
	for __shout_name in ${(k)modules}; do
		[[ $modules[$__shout_name] == loaded ]] || builtin continue
		builtin printf 'module:%s\0\0' $__shout_name
		builtin zmodload -lF -P __shout_words $__shout_name && __shout_skip+=(${${(M)__shout_words:#?p:*}#?p:})
	done
	for __shout_name __shout_table in "${(@kv)parameters}"; do
		[[ $__shout_name == __shout* || $__shout_table == (undefined|array*-tied*) ]] && builtin continue
		(( $__shout_skip[(Ie)$__shout_name] )) && builtin continue
		if [[ $__shout_table == association* ]]; then
			__shout_words=("${(@Pkvq)__shout_name}")
			__shout_words=("${(@f)$(builtin printf '%s %s\n' "$__shout_words[@]")}")
			__shout_words=("${(@o)__shout_words}")
		else
			__shout_words=("${(@Pq)__shout_name}")
		fi
		builtin printf 'parameter:%s\0%s\0' "$__shout_name" "$__shout_table ${(j: :)__shout_words}"
	done

	for __shout_table in functions dis_functions aliases galiases saliases dis_aliases dis_galiases dis_saliases; do
		for __shout_name __shout_value in "${(@Pkv)__shout_table}"; do
			case $__shout_table:$__shout_name in
			*functions:(shout_(calls|changes|snapshot|unloaded|until)|__shout*|TRAP[A-Z]*)) ;;
			*functions:*) builtin printf 'function:%s\0%s\0' "$__shout_name" "$__shout_table ${(q)__shout_value}" ;;
			*) builtin printf 'alias:%s\0%s\0' "$__shout_name" "$__shout_table ${(q)__shout_value}" ;;
			esac
		done
	done

	# The list has lines of "trap -- 'code' SIGNAL", and definitions of TRAPSIGNAL functions.
	__shout_name=
	for __shout_value in "${(@f)$(<{{dir}}/traps)}"; do
		if [[ $__shout_value == TRAP[A-Z]*' () {' ]]; then
			__shout_name=${${__shout_value#TRAP}%% *}
		elif [[ $__shout_value == 'trap -- '* ]]; then
			__shout_name=${__shout_value##* }
		fi
		[[ -z $__shout_name ]] || builtin printf 'trap:%s\0%s\0' $__shout_name "$__shout_value"
	done

	for __shout_name in "$path[@]"; do builtin printf 'path:%s\0path\0' "$__shout_name"; done
	for __shout_name in "$fpath[@]"; do builtin printf 'fpath:%s\0fpath\0' "$__shout_name"; done
	for __shout_table in $__shout_hooks; do
		for __shout_name in ${(P)${:-${__shout_table}_functions}}; do
			builtin printf 'hook:%s:%s\0%s\0' $__shout_table $__shout_name $__shout_table
		done
	done

	# Listing $widgets itself crashes zsh when a key is still bound to a deleted widget.
	for __shout_name in ${(f)"$(builtin zle -la)"}; do
		builtin printf 'widget:%s\0%s\0' $__shout_name "$widgets[$__shout_name]"
	done
	for __shout_value in "${(@f)$(builtin bindkey -lL)}"; do
		__shout_words=(${(z)__shout_value})
		builtin printf 'binding:%s\0%s\0' ${(Q)__shout_words[-1]} $__shout_value
		# A link, such as "main", would list every key twice.
		[[ $__shout_words[2] == -A ]] && builtin continue
		__shout_table=${(Q)__shout_words[-1]}
		for __shout_value in ${(f)"$(builtin bindkey -M $__shout_table)"}; do
			__shout_words=(${(z)__shout_value})
			builtin printf 'binding:%s:%s\0%s\0' $__shout_table "${${__shout_words[1]#\"}%\"}" $__shout_value
		done
	done

	for __shout_value in ${(f)"$(builtin zstyle -L)"}; do
		__shout_words=(${(z)__shout_value})
		[[ $__shout_words[2] == -e ]] && __shout_words[2]=()
		builtin printf 'style:%s:%s\0%s\0' "${(Q)__shout_words[2]}" "${(Q)__shout_words[3]}" $__shout_value
	done
	builtin printf 'end\0'
}
