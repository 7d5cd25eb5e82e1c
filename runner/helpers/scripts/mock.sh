#!/bin/sh
# A stand-in. It records its call with builtins alone, since any program may be mocked.
__shout_call=$$
while [ -e {{calls}}/"$__shout_call" ]; do __shout_call=$__shout_call+; done
printf '%s\0' {{name}} "$@" >{{calls}}/"$__shout_call" && echo "$__shout_call" >>{{calls}}/order || exit 126

# In the body, the name means the real program.
__shout_path=:$PATH:
while :; do
	case $__shout_path in
	*:{{dir}}:*) __shout_path=${__shout_path%%:{{dir}}:*}:${__shout_path#*:{{dir}}:} ;;
	*) break ;;
	esac
done
__shout_path=${__shout_path#:}
PATH=${__shout_path%:}
{{run}}
