package main

import "testing"

func TestBeforeLosesNothingByOpeningStandardError(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"shout.toml": "before = 'echo first; echo err >/dev/stderr; echo last; false'\n", "a.shout": "$ true\n"})
	wantIn(t, p.shout(1, "test"), "    first\n    err\n    last\n")
}
