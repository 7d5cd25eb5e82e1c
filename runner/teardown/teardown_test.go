package teardown_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"shout/internal/testenv"
	"shout/project/dialect"
	"shout/project/environ"
	"shout/runner/sandbox"
	"shout/runner/shell"
	"shout/runner/teardown"
)

// example is a file. Its teardowns only print. The user's environment has DATA=/users/own.
type example struct {
	// commands has one on each line. One that starts with "#" is left out, as in a partial run.
	commands, teardowns string
	own                 []string
	// want has a line for each teardown: its output, or why it did not run.
	want string
}

// scripts are in the directory of every example.
var scripts = map[string]string{
	"lib":   `f() { echo "$(echo "$W")/"; }`,
	"paths": "ROOT=$(false) FLAGS=$(false)\nOUT=$ROOT/out RUN=\"prog $FLAGS\"\n",
	"outer": "if false; then . ./outer; fi\n. ./work\nstart\n",
	"work": `GOOD=$(echo good)
start() { DIR=$(false); if false; then DATA=$PWD FORCE=1 QUIET=-q STYLE=$1; fi; }
stop() { echo "$DIR/" "${DATA:-}"; }
options() { if [ -n "$FORCE" ]; then echo "$FORCE"; else echo gently $QUIET "${STYLE:-plain}"; fi; }
fail_or_report() { if false; then echo "$OTHER"; fi; echo "${STYLE:-plain}"; }
unused() { UNUSED=1; }
`,
}

const (
	inheritedData = "$DATA still has the value that shout inherited"
	fromEmptyW    = " was made from $W, which is empty"
	fromNothing   = " was made from an empty value"
)

var posixExamples = map[string]example{
	"set":                   {commands: "W=w; F=\nfalse", teardowns: `echo "${W}[$F]$OTHER"`, want: "w[]"},
	"a branch not taken":    {commands: "false && W=w", teardowns: `echo "$W/"`, want: "$W is not set"},
	"failed substitutions":  {commands: "A=$(false)\nexport B=$(false) \"C=$(false)\"", teardowns: `echo $A ${B:?} ${#C}`, want: "$A is empty; $B is empty; $C is empty"},
	"read and for":          {commands: "read -r A B </dev/null\nfor C in $(false); do :; done", teardowns: "echo $B $C", want: "$B is empty; $C is not set"},
	"failed after empty":    {commands: "W=\nW=$(false)", teardowns: `echo "$W/"`, want: "$W is empty"},
	"empty after failed":    {commands: "W=$(false)\nW=''", teardowns: `echo "$W."`, want: "."},
	"empty in a branch":     {commands: "W=$(false)\nfalse && W=\nF=; false && F=-v", teardowns: "echo $W\necho $F.", want: "$W is empty\n."},
	"unset again":           {commands: "W=\nunset W", teardowns: `echo "$W/"`, want: "$W is not set"},
	"inherited, left out":   {commands: "true\n#export DATA=$PWD", teardowns: `echo "${DATA:?}"`, want: inheritedData},
	"inherited, not taken":  {commands: "if false; then DATA=$PWD; fi\nfalse && DATA=x; true\n(DATA=x)", teardowns: "echo $DATA", want: inheritedData},
	"inherited, defined":    {commands: "f() { DATA=$PWD; }\ng() { return; DATA=x; }; g", teardowns: "echo $DATA", want: inheritedData},
	"inherited, assigned":   {commands: "f() { DATA=$(echo /users/own); }\ntrue && f", teardowns: "echo $DATA", want: "/users/own"},
	"inherited, by default": {commands: "DATA=${DATA:-x}", teardowns: "echo $DATA", want: "/users/own"},
	"not assignments": {
		commands:  "DATA=x true\nf() { local DATA; DATA=x; }; f\nexport DATA\n#DATA=x:$DATA; DATA=x${DATA:+:$DATA}",
		teardowns: "echo $DATA", want: "/users/own",
	},
	"the shell's own":      {commands: "#PATH=/x HOME=/x IFS=x LC_ALL=x", teardowns: `echo "$HOME" | cat`, want: "/home"},
	"any unset variable":   {commands: "#true", teardowns: "echo $(echo $OTHER)\necho $((n + 1))\necho ${OTHER-none}", want: "$OTHER is not set\n$n is not set\nnone"},
	"set first":            {commands: "#W=w", teardowns: "W=$(echo $W)\nfalse && W=x; echo $W\n: ${W:=own}; echo $W\nfor f in a; do echo $f; done", want: "$W is not set\nTEMP/missing/W\nown\na"},
	"a function's default": {commands: "g() { : ${L:=own}; echo $L; }", teardowns: "g", want: "own"},
	"an earlier teardown":  {commands: "false && W=w", teardowns: "X=$W\necho $X/", want: "$W is not set\n$X is not set"},
	"unseen code": {
		commands:  ". ./lib; g() { echo \"$(echo $W)/\"; }\nfalse && W=w DATA=d",
		teardowns: "f\ng\nsh -c 'echo $W $DATA'\necho $W",
		want:      "TEMP/missing/W/\nTEMP/missing/W/\nTEMP/missing/W TEMP/missing/DATA\n$W is not set",
	},
	"defaults": {
		commands:  ". ./lib\nfalse && W=w DATA=d",
		teardowns: "echo ${W-a} ${DATA:-b} ${W:+$W}$(f)\necho ${W-}; echo $W/\necho ${X:-$DATA}",
		want:      "a b TEMP/missing/W/\n$W is not set\n" + inheritedData,
	},
	"tested first": {
		commands:  "#W=w",
		teardowns: "if [ -n \"${W-}\" ]; then echo $W; else echo a; fi\ntest -z \"${W:-}\" || echo $W; echo b\ntest -z \"${W-}\" && echo $W",
		want:      "a\nb\n$W is not set",
	},
	"a function and a library's variable": {commands: "g() { local l=; echo $l$(echo $LIB)/; }\n#make_lib", teardowns: "g", want: "$LIB is not set"},
	"a caller's local":                    {commands: "g() { DATA=x; }; f() { local DATA; g; }; f", teardowns: "echo $DATA", want: inheritedData},
	"a script's variables": {
		commands:  ". ./work; start",
		teardowns: "echo $DIR/\necho $DATA\nstop\nsh -c 'echo $DIR/'\necho $GOOD",
		want:      "$DIR is empty\n" + inheritedData + "\nTEMP/missing/DIR/ TEMP/missing/DATA\nTEMP/missing/DIR/\ngood",
	},
	"a script that a script sources": {commands: ". \"$OUTER\"", teardowns: "echo $DIR/", want: "$DIR is empty"},
	"a script's settings": {
		commands:  ". ./work; start",
		teardowns: "options\nenv | grep -c missing\necho ${FORCE-none} $UNUSED.",
		want:      "gently plain\n0\nnone .",
	},
	"a script's settings, left out": {commands: ". ./work\n#start", teardowns: "echo ${DATA-none}\nfail_or_report", want: "none\nplain"},
	"eval":                          {commands: "eval \"W=$(false)\"\n#eval 'DATA=$PWD'", teardowns: "echo $W $DATA", want: "$W is empty; " + inheritedData},
	"code that the parser rejects":  {commands: "false && W=$PWD; fi", teardowns: "echo $W\necho ${W-} $W; fi", want: "$W is not set\n$W is not set"},
	"@env":                          {own: []string{"DATA=mine", "F=", "W=w"}, commands: "unset W\n#DATA=x", teardowns: "echo $DATA$F\necho $W", want: "mine\n$W is not set"},
	"a fresh shell":                 {own: []string{"E=e"}, commands: "W=w F= DATA=/users/own; cd /\nexit", teardowns: "echo $W $F $DATA\necho $E $(ls)", want: "$W is not set; $F is not set; " + inheritedData + "\ne lib outer paths work"},
	"read-only":                     {commands: ". ./lib; readonly W=$(false)", teardowns: "f\necho plain ${W-none}", want: "$W is empty, and is read-only\nplain none"},
	"options and jobs":              {commands: "set -eu; false && W=w; sleep 60 & job=$!\n#true", teardowns: "kill $job; wait $job 2>/dev/null || echo $?", want: "143"},
}

var derivedExamples = map[string]example{
	"made from a missing one": {
		commands:  "W=$(false)\nA=$W/a; export B=\"$HOME/${W}\" \"C=$W/c\"\nD=~/$W; E=name-$W\nF=$A/f",
		teardowns: "echo $A\necho $B\necho $C\necho $D\necho $E\necho $F\nsh -c 'echo $B'\necho ${A-none}",
		want: "$A" + fromEmptyW + "\n$B" + fromEmptyW + "\n$C" + fromEmptyW + "\n$D" + fromEmptyW + "\n$E" + fromEmptyW +
			"\n$F was made from $A, which" + fromEmptyW + "\nTEMP/missing/B\nnone",
	},
	"made in steps within one command": {
		commands:  "W=$(false)\nA=$W/a; A=$A/b; B=$A/c\nC=$W/c; D=$C/d; C=/other\nE=$W/e; for n in 1 2; do E=$E/$n; done\nF=$W/f\nF=$F/$(echo x)",
		teardowns: "echo $A\necho $B\necho $C\necho $D\necho $E\necho $F",
		want:      "$A" + fromEmptyW + "\n$B was made from $A, which" + fromEmptyW + "\n/other\n$D" + fromEmptyW + "\n$E" + fromEmptyW + "\n$F" + fromEmptyW,
	},
	"a missing one added to a good one": {
		commands:  "W=$(false)\nA=/data; A=$A/$W\nB=/data; if true; then B=$B/$W; fi\nC=/data; if false; then C=$C/$W; fi",
		teardowns: "echo $A\necho $B\necho $C",
		want:      "$A" + fromEmptyW + "\n$B" + fromEmptyW + "\n/data",
	},
	"made from one that is set only afterwards": {
		commands:  "A=$W/a; W=w\nX=$(false)\nB=$X/b; B=$B/c; X=x\nY=/y; C=$Y/c; Y=/z\nF=; D=$F/d; F=f\nT=/tmp/t; U=$T/tmp; E=$U/$W",
		teardowns: "echo $A\necho $B\necho $C $D $E",
		want:      "$A was made from $W, which was empty\n$B was made from $X, which was empty\n/y/c /d /tmp/t/tmp/w",
	},
	"made from several that are set only afterwards": {
		commands:  "A=$W/$V; W=w; V=v\nY=y; B=$X/$Y; X=x",
		teardowns: "echo $A\necho $B",
		want:      "$A was made from $W, which was empty\n$B was made from $X, which was empty",
	},
	"steps after a branch not taken": {
		commands: "W=$(false)\nif false; then A=$W/a; else A=/about; fi; A=$A/b; B=$A/$(echo c)\n" +
			"if false; then C=$W/tmp; else C=/tmp/c; fi; D=$C\nE=$C/$(echo e)",
		teardowns: "echo $A $B $D $E",
		want:      "/about/b /about/b/c /tmp/c /tmp/c/e",
	},
	"made from an inherited one": {
		commands: "#DATA=$PWD\nA=${DATA:?}/cache", teardowns: "echo $A",
		want: "$A was made from $DATA, which still has the value that shout inherited",
	},
	"made by way of a command": {
		commands:  "W=$(false); A=$(echo \"$W/a\") B=${W%/}/b C=$W/$((1 + 1))",
		teardowns: "echo $A\necho $B\necho $C",
		want:      "$A" + fromEmptyW + "\n$B" + fromEmptyW + "\n$C" + fromEmptyW,
	},
	"made from nothing": {
		commands:  "A=$(false)/a\nB=$HOME/$(false)\nf() { local d=; C=$d/c D=$1/d; }; f\nE=$(false)\nE=$E/e",
		teardowns: "echo $A\necho $B\necho $C\necho $D\necho $E",
		want:      "$A" + fromNothing + "\n$B" + fromNothing + "\n$C" + fromNothing + "\n$D" + fromNothing + "\n$E" + fromNothing,
	},
	"made too early, and extended": {commands: "W=$(false)\nA=$W/a\nW=w\nA=$A/b", teardowns: "echo $A", want: "$A" + fromEmptyW},
	"made in a branch":             {commands: "W=$(false)\nif true; then A=$W/a; fi", teardowns: "echo $A", want: "$A" + fromEmptyW},
	"made well": {
		commands: "W=w; P=; X=$(false)\nA=$W/a B=$P/b C=${X-}/c D=$OTHER/d E=e$(true)\nunset W\nT=t; F=$T/f; unset T\n" +
			"if [ -n \"$X\" ]; then G=$X/g; else G=else/g; fi\nfor l in h/h ''; do H=${H:-$l}; done\nI=$X/i\nI=/i\nJ=$X/j\nJ=$(echo j)",
		teardowns: "echo $A $B $C $D $E $F $G $H $I $J",
		want:      "w/a /b /c /d e t/f else/g h/h /i j",
	},
	"made in a script": {commands: ". ./paths", teardowns: "echo $OUT\necho $RUN", want: "$OUT was made from $ROOT, which is empty\nprog"},
	"the state stays":  {commands: "W=w\nA=$W/a; (exit 3)\nS=$?", teardowns: "echo $A $S", want: "w/a 3"},
}

var arrayExamples = map[string]example{
	"arrays": {
		commands:  "typeset -A m; m[k]=v; none=(); failed=($(false)); some=(a b)",
		teardowns: "echo ${m[k]} ${none[@]} ${some[@]}\necho ${failed[1]}/",
		want:      "v a b\n$failed is not set",
	},
	"made from an array": {
		commands:  "typeset -A m; m[k]=v; failed=($(false))\nA=${m[k]}/a B=${failed[1]}/b",
		teardowns: "echo $A\necho $B",
		want:      "v/a\n$B" + fromNothing,
	},
	"an array filled in a branch or a loop": {
		commands: "W=$(false)\nif true; then A=(x \"$W/a\"); fi\nB=(); for n in a b; do B+=(\"$W/$n\"); done\n" +
			"C=(\"$W/c\")\nC[2]=x\nif false; then D=(\"$W/d\"); else D=(/data/d /done); fi\nIFS=:",
		teardowns: "echo \"${A[@]}\"\necho \"${B[@]}\"\necho \"${C[@]}\"\necho \"${D[@]}\"",
		want:      "$A" + fromEmptyW + "\n$B" + fromEmptyW + "\n$C" + fromEmptyW + "\n/data/d /done",
	},
	"an array made from one that is set only afterwards": {
		commands:  "A=(x \"$W/a\"); W=w\nY=/y; B=(\"$Y/b\"); Y=/z",
		teardowns: "echo \"${A[@]}\"\necho \"${B[@]}\"",
		want:      "$A was made from $W, which was empty\n/y/b",
	},
	"an array made from a missing one": {
		commands:  "W=$(false); G=g\na=(-v \"$W/a\"); b=(b) c=($G/c); b+=(\"$W/b\")\nd=($W/d)\nd=(d)",
		teardowns: "echo ${a[@]}\necho ${b[@]}\necho ${c[@]} ${d[@]}",
		want:      "$a" + fromEmptyW + "\n$b" + fromEmptyW + "\ng/c d",
	},
	"appended to nothing": {commands: "W=$(false); G=g\nW+=/w; G+=/g", teardowns: "echo $W\necho $G", want: "$W" + fromNothing + "\ng/g"},
	"declarations":        {commands: "f() { typeset DATA=x; }; f; false && printf -v P x; false && typeset -i N=1", teardowns: "echo $DATA\necho $P $N", want: "/users/own\n$P is not set; $N is not set"},
}

var powerShellExamples = map[string]example{
	"complete": {
		commands: "$Work = 'w'; $flags = ''; $none = @(); if ($false) { $lost = 1; $env:DATA = 'd' }\n$failed = Get-Item nope -ErrorAction Ignore\n" +
			"function f { $own = 1; \"$lost/\" }",
		teardowns: "\"$work[$flags]$none$own\" # $lost\n\"$(\"${global:lost}\")/ $failed $env:DATA\"\nf\nsh -c 'echo $DATA'\n$lost ?? 'a'\n" +
			"if ($lost) { $lost } else { 'b' }\n$lost = 'c'; $lost",
		want: "w[]\n$lost is not set; $failed is not set; $env:DATA still has the value that shout inherited\nTEMP/missing/lost/\nTEMP/missing/DATA\na\nb\nc",
	},
	"derived": {
		commands: "$w = Get-Item nope -ErrorAction Ignore; $ok = 'ok'\n$a = \"$w/a\"; $env:B = $W + '/b'; if ($true) { $c = \"${w}/c\" }\n" +
			"$d = \"$ok/d\"; $e = ($w ?? 'x') + '/e'; $f = $w; $f = \"$f/f\"",
		teardowns: "$a\n$env:B\n$c\n\"$d $e\"\n$f",
		want: "$a was made from $w, which is not set\n$env:B was made from $w, which is not set\n$c was made from $w, which is not set\n" +
			"ok/d x/e\n$f" + fromNothing,
	},
	"incomplete": {
		commands:  "function f { $global:work = 'w' }\n#f; $env:DATA = \"x:$env:DATA\"; $env:DATA += 'x'",
		teardowns: "\"$work/\"\n\"$env:OTHER/$other\"\n$env:DATA\nforeach ($i in 1) { $i | ForEach-Object { $_ } }\n& { param($p) $p } 2",
		want:      "$work is not set\n$env:OTHER is not set; $other is not set\n/users/own\n1\n2",
	},
}

func TestRule(t *testing.T) {
	for _, group := range []struct {
		shells   string
		examples map[string]example
	}{{"sh bash zsh", posixExamples}, {"sh bash zsh", derivedExamples}, {"bash zsh", arrayExamples}, {"pwsh", powerShellExamples}} {
		for program := range strings.FieldsSeq(group.shells) {
			for name, e := range group.examples {
				t.Run(program+"/"+name, func(t *testing.T) {
					t.Parallel()
					if got := run(t, program, e); got != e.want {
						t.Errorf("got:\n%s\nwant:\n%s", got, e.want)
					}
				})
			}
		}
	}
}

func TestAFileWithoutATeardownHasNoRule(t *testing.T) {
	if rule := teardown.NewRule(teardown.File{Commands: []string{"A=1"}}); rule.NewGuard(teardown.Instance{}) != nil {
		t.Error("it has a guard")
	}
}

func run(t *testing.T, program string, e example) string {
	command, err := dialect.ParseCommand(program, "")
	if err != nil {
		t.Fatal(err)
	}
	area := sandbox.Open(false)
	defer area.Finish() //nolint:errcheck // the sandbox has its own tests
	pool := &shell.Pool{Scratch: area.NewScratch}
	defer pool.Close()
	env := environ.Env{"PATH=" + os.Getenv("PATH"), "HOME=/home", "DATA=/users/own"}
	env.Set(e.own...)
	dir := testenv.Dir(t, scripts)
	env.Set("OUTER=" + dir + "/outer")
	start := func() shell.Session {
		session, err := shell.Start(shell.Spec{Command: command, Program: testenv.Need(t, program), Dir: dir, Env: env, Pool: pool})
		if err != nil {
			t.Fatal(err)
		}
		return session
	}
	session := start()
	defer func() { session.Close() }()

	file := teardown.File{Dialect: command.Dialect, Env: env, Fixtures: []string{dir}, Teardowns: strings.Split(e.teardowns, "\n")}
	commands := strings.Split(e.commands, "\n")
	for _, code := range commands {
		file.Commands = append(file.Commands, strings.TrimPrefix(code, "#"))
	}
	guard := teardown.NewRule(file).NewGuard(teardown.Instance{Env: env, Own: e.own, Dir: dir, Temp: "TEMP"})
	complete := true
	for _, code := range commands {
		if strings.HasPrefix(code, "#") {
			complete = false
			continue
		}
		guard.Ran(t.Context(), session, code, session.Run(t.Context(), shell.Request{Code: code, Timeout: time.Minute}))
	}
	var lines []string
	for _, code := range file.Teardowns {
		if !session.Alive() {
			session.Close()
			session = start()
			guard.NewShell()
		}
		prepared, err := guard.Prepare(t.Context(), session, code, complete)
		if err != nil {
			lines = append(lines, err.Error())
			continue
		}
		outcome := session.Run(t.Context(), shell.Request{Code: prepared, Timeout: time.Minute})
		guard.Ran(t.Context(), session, code, outcome)
		lines = append(lines, strings.TrimSpace(outcome.Output))
	}
	return strings.Join(lines, "\n")
}
