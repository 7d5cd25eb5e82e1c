package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"shout/parser/shellscan"
	"shout/project/config"
	"shout/project/dialect"
)

// cramOptions are those of cram's options that can change a verdict.
type cramOptions struct {
	// dir is where cram would be started.
	dir string

	shell       dialect.Command
	shellArgs   []string
	indent      string
	preserveEnv bool
}

const maxCramIndent = 1000

// readCramOptions reads .cramrc in dir, or the file that $CRAMRC names, and then $CRAM.
// With an error, it returns the options as far as they were read.
func readCramOptions(dir string) (cramOptions, error) {
	options := cramOptions{dir: dir, shell: dialect.Command{Args: []string{"/bin/sh"}, Dialect: dialect.Sh}, indent: "  "}
	if err := options.readFile(); err != nil {
		return options, err
	}
	if err := options.readArguments(os.Getenv("CRAM")); err != nil {
		return options, fmt.Errorf("$CRAM: %w", err)
	}
	return options, nil
}

// set sets an option by its long name. It ignores those that only change what cram prints.
func (o *cramOptions) set(name, value string) (err error) {
	switch name {
	case "shell":
		o.shell, err = dialect.ParseCommand(shellscan.Quote(value), o.dir)
	case "shell-opts":
		o.shellArgs, err = shellscan.Fields(value)
	case "indent":
		width, notNumber := strconv.Atoi(strings.TrimSpace(value))
		if notNumber != nil || width < 0 || width > maxCramIndent {
			return fmt.Errorf("indent: %q is not a number from 0 to %d", value, maxCramIndent)
		}
		o.indent = strings.Repeat(" ", width)
	case "preserve-env":
		switch strings.ToLower(value) {
		case "1", "yes", "true", "on":
			o.preserveEnv = true
		case "0", "no", "false", "off":
			o.preserveEnv = false
		default:
			return fmt.Errorf("preserve-env: %q is not true or false", value)
		}
	}
	return err
}

// cramOptionsFile returns the file of options for a run in dir, as it is named and by its path. The path is "" for none.
func cramOptionsFile(dir string) (name, path string) {
	name, isSet := os.LookupEnv("CRAMRC")
	if !isSet {
		name = ".cramrc"
	}
	name = os.ExpandEnv(name)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.Join(os.Getenv("HOME"), rest)
	}
	path = config.Resolve(dir, name)
	// CRAMRC=/dev/null and CRAMRC= are ways to ask for no file.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return name, ""
	}
	return name, path
}

func (o *cramOptions) readFile() error {
	name, path := cramOptionsFile(o.dir)
	if _, err := os.Stat(path); path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	text, err := config.ReadTrusted(path)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, section := range []string{"DEFAULT", "cram"} {
		for _, entry := range iniSection(text, section) {
			if err := o.set(entry.key, entry.value); err != nil {
				return fmt.Errorf("%s:%d: %w", name, entry.line, err)
			}
		}
	}
	return nil
}

type iniEntry struct {
	key, value string
	// line counts from 1.
	line int
}

// iniSection returns the entries of one section, as Python's configparser reads them.
func iniSection(text, wanted string) []iniEntry {
	var entries []iniEntry
	inSection := false
	keyIndent := -1 // of the entry that a deeper line continues
	for i, line := range strings.Split(text, "\n") {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		separator := strings.IndexAny(content, "=:")
		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case keyIndent >= 0 && indent > keyIndent:
			last := &entries[len(entries)-1]
			last.value = strings.TrimSpace(last.value + " " + content)
		case content[0] == '[':
			inSection = strings.HasPrefix(content, "["+wanted+"]")
			keyIndent = -1
		case inSection && separator > 0:
			key := strings.ToLower(strings.TrimSpace(content[:separator]))
			entries = append(entries, iniEntry{key, strings.TrimSpace(content[separator+1:]), i + 1})
			keyIndent = indent
		}
	}
	return entries
}

// readArguments reads a command line of cram's. As in Python's optparse, a long option may be cut short.
func (o *cramOptions) readArguments(line string) error {
	words, err := shellscan.Fields(strings.ReplaceAll(line, "\n", " "))
	if err != nil {
		return err
	}
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		option, isLong := strings.CutPrefix(words[i], "--")
		written, value, hasValue := strings.Cut(option, "=")
		abbreviates := func(name, shortest string) bool {
			return isLong && strings.HasPrefix(name, written) && strings.HasPrefix(written, shortest)
		}
		var name string
		switch {
		case abbreviates("preserve-env", "p"), !isLong && strings.HasPrefix(option, "-") && strings.Contains(option, "E"):
			o.preserveEnv = true
			continue
		case abbreviates("shell", "shell"):
			name = "shell"
		case abbreviates("shell-opts", "shell-"):
			name = "shell-opts"
		case abbreviates("indent", "ind"):
			name = "indent"
		default:
			continue
		}
		if !hasValue {
			i++
			if i == len(words) {
				return fmt.Errorf("--%s needs a value", name)
			}
			value = words[i]
		}
		if err := o.set(name, value); err != nil {
			return err
		}
	}
	return nil
}
