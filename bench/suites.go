package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// benchSuites times the workloads that are compared with one other thing: a peer, or a plain transcript.
func benchSuites() {
	table("Workload", "shout", "Compared with", "Its time")
	benchCases()
	benchDialogues()
	benchNotations()
	benchUneven()
	benchWatching()
}

// compare races shout with another contender, which may be nil, and prints their row.
func compare(name string, ours *contender, otherName string, other *contender) {
	race(ours, other)
	theirs := ""
	if other != nil {
		theirs = timeBeside(other.median(), ours.median())
	}
	row(name, ms(ours.median()), otherName, theirs)
}

// testOf returns a run of "shout test" on some files, in which a number of commands must pass.
func testOf(files map[string]string, passed int, options ...string) *contender {
	return &contender{dir: dirWith(files), args: append([]string{shout, "test"}, options...), proof: fmt.Sprint(passed, " passed in")}
}

// peerOf returns a run of a peer on one file, or nil if it is not installed.
func peerOf(program, text, proof string) *contender {
	if installed(program) == "" {
		return nil
	}
	return &contender{dir: dirWith(map[string]string{"test": text}), args: []string{installed(program), "test"}, proof: proof}
}

func benchCases() {
	const cases = 200
	transcript := "@isolate\n$ echo shared > f\n" + repeat(cases, func(i int) string {
		return fmt.Sprintf("## case %d\n$ cat f\nshared\n$ basename a/%[1]d\n%[1]d\n", i)
	})
	bats := "setup() { cd \"$BATS_TEST_TMPDIR\"; echo shared > f; }\n" + repeat(cases, func(i int) string {
		return fmt.Sprintf("@test case%d {\nrun cat f\n[ \"$output\" = shared ]\nrun basename a/%[1]d\n[ \"$output\" = %[1]d ]\n}\n", i)
	})
	if name := "200 isolated cases of two programs"; wanted(name) {
		script := repeat(cases, func(i int) string { return fmt.Sprintf("sh -c 'echo shared > f; cat f; basename a/%d; :'\n", i) })
		compare(name, testOf(one(transcript), 2*cases+1), "bare `sh`", peerOf("sh", script, fmt.Sprint(cases-1)))
	}
	for _, options := range [][]string{nil, {"--parallel"}} {
		if name := strings.TrimSpace("200 isolated cases of two programs " + strings.Join(options, "")); wanted(name) {
			compare(name, testOf(one(transcript), 2*cases+1, options...), "bats", peerOf("bats", bats, fmt.Sprint("ok ", cases)))
		}
	}
}

func benchDialogues() {
	const (
		dialogues = 100
		program   = `printf "A? "; read a; printf "B? "; read b; printf "C? "; read c; echo "got $a$b$c"`
	)
	if name := "100 dialogues of three prompts"; wanted(name) {
		transcript := "@tty\n" + strings.Repeat("$ sh -c '"+program+"'\nA? (type 1)\nB? (type 2)\nC? (type 3)\ngot 123\n", dialogues)
		script := "log_user 0\n" +
			strings.Repeat("spawn sh -c {"+program+"}\n"+`expect -ex "A? "; send "1\r"; expect -ex "B? "; send "2\r"; expect -ex "C? "; send "3\r"`+
				"\nexpect \"got 123\" {} default { exit 1 }; expect eof; wait\n", dialogues) + "puts finished\n"
		compare(name, testOf(one(transcript), dialogues), "expect", peerOf("expect", script, "finished"))
	}
	if name := "100,000 lines on a terminal"; wanted(name) {
		transcript := "$ seq 100000\n" + numbers(100_000)
		compare(name, testOf(one("@tty\n"+transcript), 1), "no terminal", testOf(one(transcript), 1))
	}
}

func benchNotations() {
	const rounds = 50
	commands := repeat(len(programs), func(i int) string { return "$ " + programs[i].code + "\n" + programs[i].output }) + "$ rm -r e\n"
	plain := func() *contender { return testOf(one(strings.Repeat(commands, rounds)), rounds*(len(programs)+1)) }
	if name := "550 programs in Markdown"; wanted(name) {
		document := "<!-- shout -->\n" + strings.Repeat("## Step\n\nSome *prose* about it.\n\n```console\n"+commands+"```\n\n", rounds)
		compare(name, testOf(map[string]string{"a.md": document}, rounds*(len(programs)+1), "a.md"), "a plain transcript", plain())
	}
	if name := "550 programs, with ten patterns and a `@var`"; wanted(name) {
		header := "@pattern UUID\n@pattern TIMESTAMP\n@pattern DATE\n@pattern TIME\n@pattern DURATION\n@pattern HASH\n" +
			"@pattern A a+\n@pattern N [0-9]+\n@pattern KEY k[a-z]{8}\n@pattern WORD \\w+\n@var ID [0-9]+\n"
		using := strings.NewReplacer("\na\n", "\n$A\n", "\n1\n2\n", "\n$ID\n$N\n").Replace(commands)
		compare(name, testOf(one(header+strings.Repeat(using, rounds)), rounds*(len(programs)+1)), "a plain transcript", plain())
	}
}

// benchUneven puts the longest file last, where a run in file order would start it last.
func benchUneven() {
	const name = "An uneven suite at `-j 4`, second run"
	if !wanted(name) {
		return
	}
	files := many(12, ".shout", "$ sleep 0.1\n")
	files["z.shout"] = "$ sleep 0.4\n"
	compare(name, testOf(files, 13, "-j", "4"), "its longest file alone", testOf(one(files["z.shout"]), 1))
}

func benchWatching() {
	const name = "Save to verdict, watching 50,000 files"
	if !wanted(name) {
		return
	}
	files := many(50_000, ".c", "")
	files["a.shout"] = echoes(1)
	alone := testOf(files, 1, "a.shout")
	race(alone)

	cmd := exec.Command(shout, "test", "--watch")
	cmd.Dir = alone.dir
	cmd.Stderr = os.Stderr
	out := bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	awaitVerdict := func(passed int) {
		for !strings.HasPrefix(out.Text(), fmt.Sprint(passed, " passed")) {
			if !out.Scan() {
				log.Panic("watching ended")
			}
		}
	}
	awaitVerdict(1)
	times := make([]time.Duration, *runs)
	for i := range times {
		time.Sleep(200 * time.Millisecond) // so that each save finds it idle
		start := time.Now()
		write(cmd.Dir, "a.shout", echoes(i+2))
		awaitVerdict(i + 2)
		times[i] = time.Since(start)
	}
	check(cmd.Process.Signal(syscall.SIGTERM))
	_ = cmd.Wait() // it exits 130
	row(name, ms(median(times)), "the run alone", timeBeside(alone.median(), median(times)))
}
