package helpers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"shout/parser/shellscan"
	"shout/parser/suggest"
	"shout/project/plan"
	"shout/runner/shell"
)

// checkLimit is how long a shell may take to say what a name leads to.
const checkLimit = 30 * time.Second

// mockDir holds one mock alone, so that its body can drop it from PATH and keep the others.
func (k *Kit) mockDir(name string) string { return k.Dir + "/mocks/" + name }

func (k *Kit) standIn(name string) string { return k.mockDir(name) + "/" + name }

// callsDir holds a file of arguments for each call, and "order", which lists those files.
// One short append is atomic, where one that held the arguments might not be.
func (k *Kit) callsDir(name string) string { return k.Dir + "/calls/" + name }

func (k *Kit) addMock(installer installer, spec shell.Spec, m plan.Mock) error {
	dir := k.mockDir(m.Name)
	if strings.Contains(dir, ":") {
		return fmt.Errorf("PATH cannot hold %s, which has a colon", dir)
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.MkdirAll(k.callsDir(m.Name), 0o700)); err != nil {
		return err
	}
	run, prelude, err := installer.mock(k, spec, m)
	if err != nil {
		return err
	}
	if m.Body == "" {
		run = "exit 0"
	}
	k.mocks = append(k.mocks, m.Name)
	k.Path = append(k.Path, dir)
	k.Prelude += prelude
	text := script("mock.sh", "{{name}}", shellscan.Quote(m.Name), "{{dir}}", shellscan.Quote(dir), "{{calls}}", shellscan.Quote(k.callsDir(m.Name)), "{{run}}", run)

	// A process forked now would hold the file open for writing, and running it would fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(k.standIn(m.Name), []byte(text), 0o700)
}

// CheckMocks asks a shell that has just started what each mocked name leads to. After an error
// nothing may run in that shell, since it would get the real program. k may be nil.
func (k *Kit) CheckMocks(ctx context.Context, session shell.Session) error {
	if k == nil {
		return nil
	}
	for _, name := range k.mocks {
		// dash names a file that it cannot run, and then runs the next on PATH.
		if unix.Access(k.standIn(name), unix.X_OK) != nil {
			return fmt.Errorf("the mock %s cannot run from %s, which may be mounted noexec; set TMPDIR to another directory", name, filepath.Dir(filepath.Dir(k.Dir)))
		}
		code, standIn := installers[k.dialect.Flavor].resolve(k, name)
		outcome := session.Run(ctx, shell.Request{Code: code, KeepStatus: true, Timeout: checkLimit})
		if outcome.Err != nil {
			return outcome.Err
		}
		// Under "set -x", the output holds more than the answer.
		if !strings.Contains(outcome.Output, standIn) {
			return fmt.Errorf("the mock %s would never run, because the shell has a builtin, function or alias of that name", name)
		}
	}
	return nil
}

// calls is shout_calls.
func (k *Kit) calls(args []string) ([]string, error) {
	var names []string
	mocks, _ := os.ReadDir(k.callsDir(""))
	for _, m := range mocks {
		if m.Name() == args[0] {
			return k.callsOf(args[0])
		}
		names = append(names, m.Name())
	}
	return nil, fmt.Errorf("%s is not mocked%s", args[0], suggest.Hint(args[0], names))
}

func (k *Kit) callsOf(name string) ([]string, error) {
	order, err := os.ReadFile(k.callsDir(name) + "/order")
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var lines []string
	for id := range strings.FieldsSeq(string(order)) {
		record, err := os.ReadFile(k.callsDir(name) + "/" + id)
		if err != nil {
			return nil, err
		}
		words := strings.Split(strings.TrimSuffix(string(record), "\x00"), "\x00")
		for i, word := range words {
			words[i] = quoteIfNeeded(word)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines, nil
}

// quoteIfNeeded spells a newline as $'\n', so that a call is always one line.
func quoteIfNeeded(word string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_@%+=:,./-", r)
	}
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return strings.ReplaceAll(shellscan.Quote(word), "\n", `'$'\n''`)
}
