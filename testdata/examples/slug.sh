# slug TEXT prints TEXT in lower case, with a dash for each run of other characters.
slug() {
	if [ $# -ne 1 ]; then
		echo 'usage: slug TEXT' >&2
		return 2
	fi
	printf '%s\n' "$1" | tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9][^a-z0-9]*/-/g; s/^-//; s/-$//'
}
