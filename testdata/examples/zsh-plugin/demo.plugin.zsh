# A small plugin that counts prompts, and inserts the count on Ctrl-X Ctrl-N.
# demo_unload takes back what loading did, and keeps what the user has changed since.
() {
  emulate -L zsh
  (( ${+_demo_state} )) && return 0
  typeset -gA _demo_state=(prompts 0)

  demo_refresh() { _demo_state[prompts]=$(( ${_demo_state[prompts]} + 1 )) }
  demo_insert() { LBUFFER+="prompt ${_demo_state[prompts]}" }
  demo_unload() {
    emulate -L zsh
    local mode
    precmd_functions=(${precmd_functions:#demo_refresh})
    if [[ $(bindkey -M emacs '^X^N') == *' demo-insert' ]]; then
      bindkey -M emacs '^X^N' $_demo_state[key]
    fi
    (( ${+_demo_state[key]} )) && zle -D demo-insert
    if zstyle -s :demo:config mode mode && [[ $mode == $_demo_state[mode] ]]; then
      zstyle -d :demo:config mode
    fi
    unfunction demo_refresh demo_insert demo_unload
    unset _demo_state
  }

  local mode
  if ! zstyle -s :demo:config mode mode; then
    zstyle :demo:config mode ${_demo_state[mode]::=count}
  elif [[ $mode != (count|quiet) ]]; then
    print -u2 "demo: unknown mode $mode"
    demo_unload
    return 1
  fi

  typeset -ga precmd_functions
  precmd_functions+=(demo_refresh)
  _demo_state[key]=${"$(bindkey -M emacs '^X^N')"##* }
  zle -N demo-insert demo_insert
  bindkey -M emacs '^X^N' demo-insert
}
