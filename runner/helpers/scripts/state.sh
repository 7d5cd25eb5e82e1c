shout_snapshot() {
	command echo 'shout_snapshot: this needs "@shell bash" or "@shell zsh"' >&2
	command return 2
}
