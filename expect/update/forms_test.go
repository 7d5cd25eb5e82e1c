package update_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"shout/expect"
	"shout/expect/update"
	"shout/internal/seeded"
	"shout/parser"
	"shout/parser/keys"
	"shout/project/plan"
)

// session is a file with one command, and what that did in each of its runs.
type session struct {
	options  expect.Options
	runs     []expect.Actual
	repeated bool
	wildcard bool
}

func outputs(texts ...string) []expect.Actual {
	runs := make([]expect.Actual, len(texts))
	for i, text := range texts {
		runs[i].Output = text
	}
	return runs
}

func (s session) command(t fataler, text string) (*update.Command, *parser.File) {
	f := parser.Parse(text, parser.Options{})
	if problems := plan.Errors(f.Problems()); len(problems) > 0 {
		t.Fatalf("%q has the error %+v", text, problems[0])
	}
	c := f.Case(f.CommandAt(f.Len() - 1))
	command := &update.Command{Repeated: s.repeated, Wildcard: s.wildcard}
	for _, actual := range s.runs {
		command.Runs = append(command.Runs, expect.Compare(&c, expect.NewTranscript(s.options), actual))
	}
	return command, f
}

func (s session) passes(t fataler, text string) bool {
	command, _ := s.command(t, text)
	return !slices.ContainsFunc(command.Runs, func(run *expect.Comparison) bool { return !run.OK() })
}

// update returns the text after an update, which must then pass and stay as it is.
func (s session) update(t fataler, before string) (string, update.Outcome) {
	command, f := s.command(t, before)
	edits, outcomes := update.Edits(f, []*update.Command{command})
	after := parser.ApplyEdits(before, edits)
	if refusal := command.Refusal(); (refusal == nil) != (outcomes[0].Refusal == nil) {
		t.Fatalf("%q is refused with %v beforehand, and then with %v", before, refusal, outcomes[0].Refusal)
	}
	if outcomes[0].Refusal != nil {
		if after != before {
			t.Fatalf("%q is refused, and became %q", before, after)
		}
		return after, outcomes[0]
	}
	command, f = s.command(t, after)
	if edits, _ := update.Edits(f, []*update.Command{command}); len(edits) > 0 || !s.passes(t, after) {
		t.Fatalf("%q became %q, which fails or changes again", before, after)
	}
	return after, outcomes[0]
}

// want checks what becomes of an expectation. "!" starts a part of the message that it is refused with.
func (s session) want(t *testing.T, before, after string) {
	t.Helper()
	const command = "$ x\n"
	got, outcome := s.update(t, command+before)
	got = strings.Replace(got, command, "", 1)
	if outcome.Refusal != nil {
		got = "!" + outcome.Refusal.Error()
	}
	if part, isRefusal := strings.CutPrefix(after, "!"); got != after && (!isRefusal || outcome.Refusal == nil || !strings.Contains(got, part)) {
		t.Errorf("%q for %q became\n%q, want\n%q", before, s.runs[0].Output, got, after)
	}
}

func declared(lines ...string) expect.Options {
	options := expect.Options{Values: map[string]string{"SHOUT_DIR": "/t/d1", "PORT": "5400"}, Directories: []string{"SHOUT_DIR"}, Port: "PORT", TempDir: "/t/tmp1"}
	for _, line := range lines {
		fields := append(strings.SplitN(line, " ", 3), "", "")
		switch d := (expect.Declaration{Name: fields[1], Regexp: fields[2]}); fields[0] {
		case "@pattern":
			options.Patterns = append(options.Patterns, d)
		case "@var":
			options.Vars = append(options.Vars, d)
		case "@stderr":
			options.Stderr = true
		case "@tty":
			options.Terminal = true
		}
	}
	return options
}

func TestKeepsWildcards(t *testing.T) {
	for _, c := range [][3]string{
		{"job ... done", "job 7841 finished", "job ... finished"},
		{"synced 2 items in ...ms, id ...", "Synced 3 items in 91ms, id 14119", "Synced 3 items in ...ms, id ..."},
		{"took ...", "no such file", "no such file"},
		{"took ...", "error 404", "error 404"},
		{"job ... done", "job 7841 has now finished", "job ... has now finished"},
		{"job ... done", "job number 7841: finished", "job number ...: finished"},
		{"job ... done", "job finished", "job finished"},
		{"job ... done in 2s", "job 7841 was not done in 3s", "job ... was not done in 3s"},
		{"hello ... welcome", "hello bob goodbye", "hello ... goodbye"},
		{"by ... at 2", "by Ada Lovelace at 3", "by ... at 3"},
		{"started at ...", "Started at Mon Jan  1 09:30:00 UTC 2024", "Started at ..."},
		{"started ... ok", "started Mon Jan  1 09:30:00 UTC 2024 fine", "started ... fine"},
		{"Id ...", "id 14119 (cached)", "id ... (cached)"},
		{"color: ...", "colour: 5", "colour: ..."},
		{"id ...", "id=7841", "id=..."},
		{"took ...ms", "took 1.2s", "took ..."},
		{"took ...ms", "needed 5ms", "needed ...ms"},
		{"in ...s", "In 3 steps", "In ... steps"},
		{"[...] up", "[12:30:45] down", "[...] down"},
		{"at ...: up", "at 12:30:45: down", "at ...: down"},
		{`{"id":...,"n":2}`, `{"id":"a7f3","n":3,"new":true}`, `{"id":...,"n":3,"new":true}`},
		{"a...b is up", "axyb is down", "a...b is down"},
		{"... ... 2 left", "a1 b2 3 left", "... ... 3 left"},
		{"$SHOUT_DIR/... made", "/t/d1/tmp.Ab3 created", "$SHOUT_DIR/... created"},
		{"on $PORT up", "on 5400 down", "on $PORT down"},
		{"copied ... to the archive", "failed hard to open", "failed hard to open"},
		{`\e[1m...\e[0m ok (esc)`, "\x1b[1m123\x1b[0m fine", `\e[1m...\e[0m fine (esc)`},
		{"took ${N}ms", "needed 12ms", "needed ${N}ms"},
		{"took $N", "took long", "took long"},
		{"ジョブ...が完了しました", "ジョブ7841が失敗しました", "ジョブ...が失敗しました"},
		{"已在...毫秒内同步2个项目", "已在91毫秒内同步3个项目", "已在...毫秒内同步3个项目"},
		{"a ...\nb ...", "b 1\na 2", "b ...\na ..."},
	} {
		options := declared()
		if strings.Contains(c[0], "N}") || strings.Contains(c[0], "$N") {
			options = declared(`@pattern N \d+`)
		}
		session{options: options, runs: outputs(c[1])}.want(t, c[0]+"\n", c[2]+"\n")
	}
}

func TestLongLines(t *testing.T) {
	items := func(id string) string {
		var text strings.Builder
		for i := range 900 {
			fmt.Fprintf(&text, `{"n":%d,"id":%s},`, i, id)
		}
		return text.String()
	}
	session{runs: outputs("new " + items("77") + " end 12")}.want(t, "old "+items("...")+" end ...\n", "new "+items("...")+" end ...\n")
	session{runs: outputs(items("77"), items("88")), repeated: true}.want(t, "", items("...")+"\n")
	// One wildcard from the first difference to the last would check next to nothing.
	session{runs: outputs(items("77"), items("8 8")), repeated: true}.want(t, "", "!no one expectation")
}

func TestPreview(t *testing.T) {
	command, _ := session{runs: outputs("pid 12\n")}.command(t, "$ x\n#: optional\na\npid 0\n")
	before, accepted := command.Preview()
	_, wildcarded := command.AsWildcard().Preview()
	if got := []string{before, accepted, wildcarded}; !slices.Equal(got, []string{"#: optional\na\npid 0\n", "#: optional\na\npid 12\n", "#: optional\na\npid ...\n"}) {
		t.Errorf("the previews are %q", got)
	}
}

func TestWritesNames(t *testing.T) {
	options := declared("@pattern DATE", "@pattern TIMESTAMP", "@pattern HASH", "@pattern DURATION", "@pattern UUID", "@var ID k[0-9]+", "@var WHO")
	for output, want := range map[string]string{
		"2024-01-31 2024-01-31T09:30:00Z.":                 "$DATE $TIMESTAMP.",
		"abcdef1 xabcdef1 abcdef1x abcdef1_x _abcdef1":     "$HASH xabcdef1 abcdef1x ${HASH}_x _$HASH",
		"123e4567-e89b-12d3-a456-426614174000":             "$UUID",
		"3 steps in 3 s, 5 seconds":                        "3 steps in $DURATION, $DURATION",
		"\x1b[1m3ms\x1b[0m":                                `\e[1m$DURATION\e[0m (esc)`,
		"k1 k2 k1 k12\nk2 k1":                              "$ID k2 $ID k12\nk2 $ID",
		"31 Ada 310 x31 2024-01-31":                        "$WHO Ada 310 x31 $DATE",
		"$DATE ${DATE} ${PORT} $DATES":                     `\$DATE \${DATE} ${PORT} $DATES`,
		"file://host/t/d1/f x/t/d1.bak":                    "file://host$SHOUT_DIR/f x$SHOUT_DIR.bak",
		"/t/tmp1/x and /t/tmp1":                            ".../x and ...",
		"/t/d1_old":                                        `$SHOUT_DIR\x5fold (esc)`,
		"#: optional\n#: unordered\n@var x\n2> y (type y)": "\\#: optional\n\\#: unordered\n@var x\n2> y (type y)",
	} {
		session{options: options, runs: []expect.Actual{{Output: output, Variables: map[string]string{"WHO": "31"}}}}.want(t, "", want+"\n")
	}
	s := session{options: options, runs: outputs("added k7\n")}
	if command, _ := s.command(t, "$ x\n"); update.Captures(command.Runs[0])["ID"] != "k7" || len(command.Runs[0].Captures) > 0 {
		t.Error("an empty expectation must capture in an update, and only then")
	}
}

func TestMarksStayWithTheirLines(t *testing.T) {
	for _, c := range [][3]string{
		{"a\n#: optional\nwarning\nb\n", "a\nc\n", "a\n#: optional\nwarning\nc\n"},
		{"#: optional\nwarning\n", "a\nwarning\nb\n", "a\n#: optional\nwarning\nb\n"},
		{"a\n# why\n#: repeated\ntick\nb\n", "a\nb\nc\n", "a\n# why\nb\nc\n"},
		{"#: repeated\ntick ... up\nend\n", "tick 1 down\ntick 2 down\ntick 3 down\nend\n", "#: repeated\ntick ... down\nend\n"},
		{"#: repeated\ntick\nend\n", "start\ntick\ntick\nfin\n", "start\n#: repeated\ntick\nfin\n"},
	} {
		session{runs: outputs(c[1])}.want(t, c[0], c[2])
	}
	s := session{runs: outputs("new\njob 7 finished\na\nc\n")}
	if got, _ := s.update(t, "#: unordered\n$ x\nc\ngone\njob ... done\na\n"); got != "#: unordered\n$ x\nc\njob ... finished\na\nnew\n" {
		t.Errorf("unordered lines became %q", got)
	}
}

func TestStandardError(t *testing.T) {
	for _, c := range [][4]string{
		{"", "o\n2> o\n2>\n", "e\n\n# e\n[1]\n", "o\n\\2> o\n\\2>\n2> e\n2>\n2> # e\n2> [1]\n"},
		{"2> a\nx\n2> b\ny\n", "x\nnew\ny\n", "a\nbetween\nb\nlast\n", "2> a\nx\nnew\n2> between\n2> b\ny\n2> last\n"},
		{"2> e\n", "o\n", "e\n", "o\n2> e\n"},
		{"o\n\n2> e\n", "o\np\n", "f\n", "o\np\n\n2> f\n"},
		{"[1]\n\n2> e\n", "[1]\n", "", "\\[1]\n"},
		{"error in ...\n", "", "error in 12\n", "2> error in ...\n"},
	} {
		session{options: declared("@stderr"), runs: []expect.Actual{{Output: c[1], Stderr: c[2]}}}.want(t, c[0], c[3])
	}
}

// onTerminal returns a run with frames. One that ends in "_" had the cursor on its last line.
func onTerminal(texts ...string) []expect.Actual {
	var actual expect.Actual
	for _, text := range texts {
		text, prompted := strings.CutSuffix(text, "_")
		if text != "" {
			text += "\n"
		}
		actual.Frames = append(actual.Frames, keys.Frame{Text: text, Prompted: prompted})
		actual.Output += text
	}
	return []expect.Actual{actual}
}

func TestFrames(t *testing.T) {
	for _, c := range []struct {
		before, after string
		frames        []string
	}{
		{"(type a)\n(press Up)\n", "hello\nName: (type a)\nmenu\n(press Up)\nbye\n", []string{"hello\nName:_", "menu", "bye"}},
		{"Name:\n(type a)\n", "Who?\n(type a)\n", []string{"Who?_", ""}},
		{"Name:   (type a)\nold\n", "Name:   (type a)\nnew\n", []string{"Name:_", "new"}},
		{"Name: (type a)\n", "Name:\nAgain: (type a)\n", []string{"Name:\nAgain:_", ""}},
		{"Name: (type a)\n", "(type a)\n", []string{"", ""}},
		{"job ... ok? (type a)\n", "job ... fine? (type a)\n", []string{"job 12 fine?_", ""}},
		{"(type a)\n(type b)\n(type c)\n", "\\$ (type a)\n\\# (type b)\n\\... (type c)\n", []string{"$_", "#_", "..._", ""}},
		{"(type a)\n", "Sure (type yes) (esc)\n(type a)\n(press x) (esc)\n", []string{"Sure (type yes)_", "(press x)"}},
		{"(press q)\n", "more (press h for help) (esc) (press q)\n", []string{"more (press h for help)_", ""}},
		{"(type a)\n(type b)\n", "!line 3 was never sent", []string{"Name:_", "bye"}},
	} {
		session{options: declared("@tty"), runs: onTerminal(c.frames...)}.want(t, c.before, c.after)
	}
	// The input is due before the command has ended, so its frame cannot name a value that the command sets.
	greeting := onTerminal("Name:_", "Ada of Rome?_", "Ada of Rome")
	greeting[0].Earlier = map[string]string{"TOWN": "Rome"}
	greeting[0].Variables = map[string]string{"TOWN": "Rome", "WHO": "Ada"}
	session{options: declared("@tty", "@var WHO", "@var TOWN"), runs: greeting}.want(t, "(type a)\n(type b)\n", "Name: (type a)\nAda of $TOWN? (type b)\n$WHO of $TOWN\n")

	cutShort := onTerminal("Who?_")
	cutShort[0].CutShort = true
	session{options: declared("@tty"), runs: cutShort}.want(t, "Who?\n", "!cut short")
}

func TestLeavesWhatWasNotMeantAsOutput(t *testing.T) {
	for line, refusal := range map[string]string{
		"$echo two":      `line 3 looks like a command without the space after "$"; write "$ echo two"`,
		"$./run":         "without the space",
		"$A=1 run":       "without the space",
		"  $ echo three": "line 3 looks like a command, but is indented",
		"\u200b$ echo":   "is indented",
		"> test -e nope": "line 3 looks like more of a command",
		"@var x":         "directives belong at the top",
		"@tty":           "directives belong at the top",
		" @env A=1":      "directives belong at the top",
		"  #: skip slow": "line 3 looks like a mark, but is indented",
		"@evn A=1":       "the directive @env",
		"$5.00":          "", "$HOME is set": "", "$SHOUT_DIR/x": "", "$": "", `\$ echo`: "", "@bar": "", "@@ -1 +1 @@": "", ">>> a": "",
	} {
		after := "one\n"
		if refusal != "" {
			after = "!" + refusal
		}
		session{options: declared(), runs: outputs("one\n")}.want(t, "one\n"+line+"\ntwo\n", after)
	}
	session{runs: outputs(" $ new\n")}.want(t, " $ old\n", " $ new\n")
	session{runs: outputs("> new\n")}.want(t, " $ old\n", "!is indented")
	session{runs: outputs("> kept\nnew\n")}.want(t, "> kept\n", "> kept\nnew\n")
}

func TestLeavesTheRestOfAnUnfinishedCommand(t *testing.T) {
	s := session{runs: outputs("error\n")}
	for text, line := range map[string]int{
		"$ cat > f <<END\nhello\nEND\n":       2,
		"$ cat <<END\n> a\n\n> b\n> END\n":    3,
		"$ echo a |\ngrep a\na\n":             2,
		"$ echo a \\\n  b\na b\n":             2,
		"$ if :; then\n# why\n  echo a\nfi\n": 3,
		// These lines would not finish the command, so they are what the shell used to say of it.
		"$ echo 'a\nold error\n": 0,
	} {
		_, outcome := s.update(t, text)
		want := fmt.Sprintf("line %d looks like more of the command", line)
		if got := fmt.Sprint(outcome.Refusal); strings.HasPrefix(got, want) != (line > 0) || line == 0 && outcome.Refusal != nil {
			t.Errorf("%q is refused with %s", text, got)
		}
	}
}

func TestSaysWhichPatternWasReplaced(t *testing.T) {
	_, outcome := session{runs: outputs("a1\nc\n")}.update(t, "$ x\na\\d (re)\nb+ (re)\n")
	if len(outcome.Notes) != 1 || !strings.Contains(outcome.Notes[0], "line 3") || !strings.Contains(outcome.Notes[0], "b+ (re)") {
		t.Errorf("the notes are %q", outcome.Notes)
	}
}

func TestLearns(t *testing.T) {
	now := time.Now()
	today := fmt.Sprint("at ", now.Format(time.RFC3339), ", ", now.Format(time.UnixDate), ", ", now.Format("Jan _2 15:04"), ", ", now.Format(time.TimeOnly), ", ", now.Unix(), ", ", now.Format(time.DateOnly))
	for _, c := range []struct {
		before, after string
		runs          []string
	}{
		{"", "pid ... with 3 workers\n", []string{"pid 1201 with 3 workers", "pid 1202 with 3 workers"}},
		{"", "took ... (cold)\n", []string{"took 1.25 s (cold)", "took 1.26 s (cold)", "took 980ms (cold)"}},
		{"", "id=... at ...;\n", []string{"id=123e4567-e89b-12d3-a456-426614174000 at 2001-01-31T09:30:00Z;", "id=123e4567-e89b-12d3-a456-426614174001 at 2001-01-31T09:30:01Z;"}},
		{"", "at ..., ..., ..., ..., ..., ...\n", []string{today, today}},
		{"", "born 2001-01-31T09:30:00Z, Jan 2, 2001\n", []string{"born 2001-01-31T09:30:00Z, Jan 2, 2001", "born 2001-01-31T09:30:00Z, Jan 2, 2001"}},
		{"", "in /tmp/tmp.../out\n", []string{"in /tmp/tmp.Ab3dEf/out", "in /tmp/tmp.xYzzqr/out"}},
		{"", "key SHA256:... me\n", []string{"key SHA256:ab+cd/ef me", "key SHA256:xy/z+w1 me", "key SHA256:q1/w2e3r me"}},
		{"", "in box-... of x86-64\n", []string{"in box-3f9a61c2-1 of x86-64", "in box-3f9a61c2-2 of x86-64"}},
		{"", "size ... a.txt\n", []string{"size   9 a.txt", "size 110 a.txt"}},
		{"", "a ... b ...\n", []string{"a 1 b 2", "a 2 b 1"}},
		{"", "+---+\n|...|\n|...|\nart\n", []string{"+---+\n| o. + |\n|      |\nart", "+---+\n|      |\n|.  = o|\nart", "+---+\n|+ oo  |\n|  S . |\nart"}},
		{"", "id:\n......\n", []string{"id:\n4f3a9b", "id:\n77c01e"}},
		{"", "start\n...\nend\n", []string{"start\nend", "start\nretrying\nend"}},
		{"", "start\n...\nend\n", []string{"start\nretrying\nend", "start\nend"}},
		{"", "#: repeated\nwaiting\nup\n", []string{"waiting\nwaiting\nup", "waiting\nup", "waiting\nwaiting\nwaiting\nup"}},
		{"", "#: repeated\nwait ...\nup\n", []string{"wait 11\nwait 12\nup", "wait 21\nwait 22\nwait 23\nup"}},
		{"", "#: repeated\nretry ...\nok\n", []string{"retry 1\nok", "retry 1\nretry 2\nok", "retry 1\nretry 2\nretry 3\nok"}},
		{"", "#: repeated\nretry ...\nretry failed\n", []string{"retry 1\nretry 2\nretry 3\nretry failed", "retry 1\nretry 2\nretry failed"}},
		{"", "#: unordered\nalpha\nbeta\ngamma\n......\n", []string{"alpha\nbeta\ngamma\n11", "gamma\n22\nbeta\nalpha", "33\nbeta\ngamma\nalpha"}},
		{"", "#: unordered\na ...\nb ...\n", []string{"a 1\nb 1", "b 2\na 2", "a 3\nb 3"}},
		{"", "on ... or ...\n", slices.Repeat([]string{now.Format("on 01/02/06 or Monday, January 02, 2006")}, 2)},
		{"", "on ..., on ...\n", slices.Repeat([]string{now.Format("on Monday, January 2, on Mon 2 Jan")}, 2)},
		{"", "log_....txt v ... of ... at ...\n", slices.Repeat([]string{"log_" + strings.ReplaceAll(now.Format(time.DateOnly), "-", "_") + now.Format(".txt v 2006.01.02 of 02-01-2006 at 3:04pm")}, 2)},
		{"", "ジョブ...を...で3回実行\n", []string{"ジョブ71を1.5sで3回実行", "ジョブ72を980msで3回実行"}},
		{"job ...\n", "#: unordered\njob ...\njob done\nalpha\nbeta\npid ...\n", []string{
			"job 1\njob done\nalpha\nbeta\npid 11", "beta\npid 22\nalpha\njob done\njob 2", "alpha\njob 3\npid 33\nbeta\njob done",
		}},
		{"", "#: unordered\na\nb\nc\n", []string{"a\nb\nc", "c\na\nb"}},
		{"", "#: unordered\nw 1 took ...\nw 2 took ...\n", []string{"w 1 took 3ms\nw 2 took 4ms", "w 2 took 5ms\nw 1 took 6ms"}},
		{"", "n ...\nn ...\nn ...\n", []string{"n 5\nn 7\nn 1", "n 7\nn 9\nn 5"}},
		{"in ...ms, pid 1\n", "in ...ms, pid ...\n", []string{"in 3ms, pid 1", "in 4ms, pid 2"}},
		{"old\n", "new\n", []string{"new", "new"}},
		{"", "!nothing would be left to check", []string{"123", "456"}},
	} {
		session{runs: outputs(c.runs...), repeated: true}.want(t, c.before, c.after)
	}
	s := session{options: declared("@pattern HASH", `@var ID k\d+`), runs: outputs("k1 abcdef1 pid 1\nk1", "k2 1234567 pid 2\nk2"), repeated: true}
	s.want(t, "", "$ID $HASH pid ...\n$ID\n")
	s.runs[1].Status = 3
	s.want(t, "", "!the status differs between runs: 0 and 3")
	s.runs[0].Status = 1
	s.want(t, "[*]\n", "$ID $HASH pid ...\n$ID\n[*]\n")
	session{runs: outputs("pid 1", "pid 2")}.want(t, "", "!no one expectation fits every run")

	s = session{options: declared(`@var ID \d+`), runs: outputs("5 items in 2; added 71", "5 items in 2; added 72"), repeated: true}
	s.want(t, "", "5 items in 2; added $ID\n")
	s.runs = outputs("added 7 of 8", "added 7 of 8")
	s.want(t, "", "added $ID of 8\n")
	session{options: s.options, runs: outputs("2 job 77 finished")}.want(t, "job $ID done\n", "2 job $ID finished\n")
}

func TestLearnsNoWildcardForWhatARowAlwaysPrints(t *testing.T) {
	// The first two texts are one row's runs. An empty expectation stands for a refusal.
	for texts, want := range map[[4]string]string{
		{"row x pid 1", "row x pid 2", "row y pid 3", "row y pid 4"}:             "row $A pid ...\n",
		{"ax by 1", "ax by 2", "ax by 3", "ax by 4"}:                             "ax by ...\n",
		{"took 1ms", "took 1ms", "took 2ms", "took 2ms"}:                         "took ...\n",
		{"mode one pid 1", "mode one pid 2", "mode two pid 3", "mode two pid 4"}: "",
		{"ok", "ok", "ok but broken", "ok but broken"}:                           "",
		{"ok", "ok", "ok\ndisk full", "ok\ndisk full"}:                           "",
	} {
		f := parser.Parse("$ x\n", parser.Options{})
		c := f.Case(0)
		command := &update.Command{Repeated: true}
		for i, text := range texts {
			row := expect.NewTranscript(expect.Options{Values: map[string]string{"A": "xxyy"[i : i+1]}, RowNames: []string{"A"}})
			command.Runs = append(command.Runs, expect.Compare(&c, row, expect.Actual{Output: text}))
		}
		edits, outcomes := update.Edits(f, []*update.Command{command})
		if got := parser.ApplyEdits("$ x\n", edits); got != "$ x\n"+want || (outcomes[0].Refusal != nil) != (want == "") {
			t.Errorf("%q became %q: %v", texts, got, outcomes[0].Refusal)
		}
	}
}

func TestWildcardsWhatDiffers(t *testing.T) {
	for _, c := range [][3]string{
		{"pid 0 is up\nsame\n", "pid 1234 is up\nsame", "pid ... is up\nsame\n"},
		{"... took 3ms\n", "a b took 1.5 s", "... took ...\n"},
		{"at 2001-01-31 ok\n", "at 2002-02-01 ok", "at $DATE ok\n"},
		{"[12345]\nx\n", "[67890]\nx", "[...]\nx\n"},
		{"up\n", "down", "!more than parts"},
		{"pid 0\n", "pid 1\nmore", "!more than parts"},
		{"pid \\d (re)\n", "pid 12", "!more than parts"},
		{"pid 0\n[1]\n", "pid 1", "!status"},
	} {
		session{options: declared("@pattern DATE"), runs: outputs(c[1]), wildcard: true}.want(t, c[0], c[2])
	}
}

var inputs = regexp.MustCompile(`(?m)\((type in\d|press F\d)\)$`)

func TestNewFormsRoundTrip(t *testing.T) {
	fragments := append([]string{
		"\n", "12", "7", " 12 ", "k1", "k2", "job ", " done", "2> ", "2>", " (type a)", "(press x)", "$N", "${N}", "$V", "${", "}", "_", "#: optional", "-->", "/t/d1",
	}, awkward...)
	old := []string{
		"\n", "a\n", "b\n", "...\n", "job ... done\n", "... $N\n", "${N}a...\n", "$V\n", "...$V...\n", "$V $V\n", "[ab]$N (re)\n", "# c\n", "[1]\n",
		"#: optional\na\n", "#: repeated\n...a\n", "#: optional\n#: repeated\n$N\n", "#: repeated\n$V\n",
	}
	seeded.Check(t, "1000", func(t *rapid.T) {
		mode := rapid.SampledFrom([]string{"@pattern HASH", "@stderr", "@tty"}).Draw(t, "mode")
		s := session{options: declared(`@pattern N \d+`, `@var V k\d`, mode), repeated: rapid.Bool().Draw(t, "repeated")}
		extra := map[string][]string{
			"@stderr": {"2> a\n", "2>\n", "2> ...\n", "2> job ... $V\n", "#: optional\n2> b\n", "\\2> a\n"},
			"@tty":    {"(type in1)\n", "a (type in2)\n", "job ... (press F1)\n", "\\$ (type in3)\n", "#: repeated\nb (press F2)\n"},
		}[mode]
		before := rapid.SampledFrom([]string{"$ x\n", "$ x |\n", "#: unordered\n$ x\n"}).Draw(t, "command") + seeded.Text(slices.Concat(old, extra, extra), 6).Draw(t, "old")
		text := seeded.Text(fragments, 8)
		for len(s.runs) == 0 || s.repeated && len(s.runs) < 3 {
			actual := expect.Actual{Output: text.Draw(t, "output")}
			if mode == "@stderr" {
				actual.Stderr = text.Draw(t, "stderr")
			}
			if mode == "@tty" {
				var frames []string
				for range len(inputs.FindAllString(before, -1)) + 1 {
					frame := regexp.MustCompile(`(?m)[ \t]+$`).ReplaceAllString(text.Draw(t, "frame"), "")
					frames = append(frames, strings.TrimRight(frame, "\n \t_")+rapid.SampledFrom([]string{"", "_"}).Draw(t, "cursor"))
				}
				actual = onTerminal(frames...)[0]
			}
			s.runs = append(s.runs, actual)
		}
		after, outcome := s.update(t, before)
		if outcome.Refusal != nil && !s.repeated && !strings.Contains(outcome.Refusal.Error(), "which is not finished") {
			t.Fatalf("%q is refused: %v", before, outcome.Refusal)
		}
		for _, kept := range []*regexp.Regexp{inputs, regexp.MustCompile(`(?m)^(# c|\$ .*)$`)} {
			if !slices.Equal(kept.FindAllString(before, -1), kept.FindAllString(after, -1)) {
				t.Fatalf("%q became %q, with other inputs, commands or comments", before, after)
			}
		}
	})
}

func TestALearnedExpectationNoticesASteadyWord(t *testing.T) {
	steady := []string{"build", "ok", "items", "3", "v1.2", "x86", "é", "done"}
	varying := []func(n int) string{
		func(n int) string { return fmt.Sprint(1000 + n) },
		func(n int) string { return fmt.Sprintf("%.2f s", float64(n)/7) },
		func(n int) string { return fmt.Sprintf("f%07x", n*7919) },
		func(n int) string { return time.Unix(int64(n)*61, 0).UTC().Format(time.RFC1123) },
		func(n int) string { return fmt.Sprintf("%08x-e89b-12d3-a456-426614174000", n) },
	}
	seeded.Check(t, "600", func(t *rapid.T) {
		layout := rapid.SliceOfN(rapid.IntRange(0, len(steady)+len(varying)-1), 1, 12).Draw(t, "layout")
		gaps := rapid.SliceOfN(rapid.SampledFrom([]string{" ", " ", ", ", ": ", "=", "\n"}), len(layout), len(layout)).Draw(t, "gaps")
		output := func(run, changed int) string {
			text := "start "
			for i, choice := range layout {
				switch {
				case i == changed:
					text += "wrong"
				case choice < len(steady):
					text += steady[choice]
				default:
					text += varying[choice-len(steady)](run*100 + i)
				}
				text += gaps[i]
			}
			return text + "end"
		}
		learned, outcome := session{runs: outputs(output(1, -1), output(2, -1), output(3, -1)), repeated: true}.update(t, "$ x\n")
		if outcome.Refusal != nil || !(session{runs: outputs(output(987654, -1))}).passes(t, learned) {
			t.Fatalf("%q does not fit %q: %v", learned, output(987654, -1), outcome.Refusal)
		}
		for i, choice := range layout {
			if choice < len(steady) && (session{runs: outputs(output(4, i))}).passes(t, learned) {
				t.Fatalf("%q passes for %q", learned, output(4, i))
			}
		}
		if (session{runs: outputs(strings.Replace(output(4, -1), "\n", "\nextra\n", 1) + "\nmore")}).passes(t, learned) {
			t.Fatalf("%q passes with more lines", learned)
		}
	})
}
