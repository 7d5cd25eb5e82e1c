package parser

import (
	"errors"
	"fmt"
	"strings"

	"shout/parser/shellscan"
)

// form is how a directive's text is cut up.
type form uint8

const (
	oneLine     form = iota // a value
	assignment              // key=value
	declaration             // a key and a value
	shellLine               // a command; a final backslash joins lines
	definition              // a key and a body; a final backslash starts a new line
)

// DirectiveSpec describes a directive, for parsing, completion, hover and help.
type DirectiveSpec struct {
	Name  string
	Usage string
	// Snippet is Usage with tab stops, in the syntax that editors share.
	Snippet string
	// Doc is Markdown. Its first sentence stands alone as a summary.
	Doc string
	// IsOutputBelow is set if the line is output below the first command, and not an error.
	// Every new directive has it, so that a file which expects such a line keeps its meaning.
	IsOutputBelow bool

	form  form
	check func(Directive) error
}

// Directives lists every directive.
var Directives = []DirectiveSpec{
	{
		Name: "env", Usage: "@env NAME=value", Snippet: "@env ${1:NAME}=${2:value}",
		Doc:  "Sets a variable. The value is the rest of the line, literally: quotes stay and nothing is expanded.",
		form: assignment, check: checkEnv,
	},
	{
		Name: "setup", Usage: "@setup path", Snippet: "@setup ${1:path}",
		Doc:   "Brings in a setup file, relative to this one. Its commands run first, in the same shell, and its directives apply here.",
		check: needs("a path"),
	},
	{
		Name: "teardown", Usage: "@teardown command", Snippet: "@teardown ${1:command}",
		Doc:  "Runs a command after the last one, whatever happened. If it fails, that is a warning.",
		form: shellLine, check: needs("a command"),
	},
	{
		Name: "def", Usage: "@def name body", Snippet: "@def ${1:name} ${2:body}",
		Doc:  "Defines a macro. When a command's first word is `name`, `body` replaces that word. A final `\\` continues the body on the next line.",
		form: definition, check: checkMacro,
	},
	{
		Name: "shell", Usage: "@shell command [args]", Snippet: "@shell ${1|bash,zsh,sh,pwsh|}",
		Doc:   "Chooses the shell: `sh` (the default), `bash`, `zsh`, `pwsh` or a path. It beats `--shell`.",
		check: checkShell,
	},
	{
		Name: "timeout", Usage: "@timeout 30s", Snippet: "@timeout ${1:30s}",
		Doc:   "Sets how long each command may take. `0` is no limit. It beats `--timeout`.",
		check: func(d Directive) error { return checkTimeout(d.Value) },
	},
	{
		Name: "require", Usage: "@require command", Snippet: "@require ${1:command -v ${2:program}}",
		Doc:  "Skips the file unless a command succeeds. It runs before the setup.",
		form: shellLine, check: needs("a command"),
	},
	{
		Name: "mock", Usage: "@mock name [body]", Snippet: "@mock ${1:name} ${2:body}",
		Doc:  "Puts a stand-in for a program first on `PATH`. The body is shell and sees `\"$@\"`; `shout_calls name` prints the calls.",
		form: definition, check: checkMock,
	},
	{
		Name: "each", Usage: "@each A=1 B=2", Snippet: "@each ${1:NAME}=${2:value}",
		Doc:   "Runs the file once for each such line, with its variables. `$A` in expected output stands for the value.",
		check: checkRow,
	},
	{
		Name: "isolate", Usage: "@isolate", Snippet: "@isolate",
		Doc:           "Runs each innermost section as a case, in a shell and directory of its own. A case first runs the commands above the first heading, and those directly under each heading around it.",
		IsOutputBelow: true, check: takesNoValue,
	},
	{
		Name: "copy", Usage: "@copy path", Snippet: "@copy ${1:path}",
		Doc:           "Copies a file, or a folder's contents, into the test's directory. The path is relative to this file.",
		IsOutputBelow: true, check: needs("a path"),
	},
	{
		Name: "stderr", Usage: "@stderr", Snippet: "@stderr",
		Doc:           "Keeps standard error apart. A line that starts with `2> ` expects it, and other lines expect standard output.",
		IsOutputBelow: true, check: takesNoValue,
	},
	{
		Name: "pattern", Usage: "@pattern NAME [regex]", Snippet: "@pattern ${1:NAME} ${2:regex}",
		Doc:           "Makes `$NAME` in expected output match a regular expression. Without one, the name is a built-in pattern: `UUID`, `TIMESTAMP`, `DATE`, `TIME`, `DURATION` or `HASH`.",
		IsOutputBelow: true, form: declaration, check: checkPattern,
	},
	{
		Name: "var", Usage: "@var NAME [regex]", Snippet: "@var ${1:NAME} ${2:regex}",
		Doc:           "Makes `$NAME` in expected output stand for that shell variable. While it is unset or empty, `$NAME` matches the regular expression, and the shell gets what it matched.",
		IsOutputBelow: true, form: declaration, check: checkVariable,
	},
	{
		Name: "tty", Usage: "@tty [80x24] [color]", Snippet: "@tty",
		Doc:           "Gives every command a terminal. Expected output is what a person would see, and `(type text)` and `(press Key)` answer prompts.",
		IsOutputBelow: true, check: checkTerminal,
	},
}

func needs(what string) func(Directive) error {
	return func(d Directive) error { return checkPresent(d.Value, what) }
}

func takesNoValue(d Directive) error { return checkAbsent(d.Value) }

func checkTerminal(d Directive) error {
	_, err := ParseTerminal(d.Value)
	return err
}

func checkEnv(d Directive) error {
	switch {
	case d.Key == "":
		return errors.New(`a name and "=" are missing`)
	case strings.ContainsAny(d.Key, blanks):
		return fmt.Errorf("the name %q has a space in it", d.Key)
	}
	return nil
}

// isMacroName reports whether name could be the first word of a command.
func isMacroName(name string) bool {
	start, end := shellscan.FirstWord(name)
	return name != "" && start == 0 && end == len(name) && !strings.ContainsAny(name, "\\\r\u00a0")
}

func checkMacro(d Directive) error {
	if !isMacroName(d.Key) {
		return fmt.Errorf("%q cannot be a command's first word", d.Key)
	}
	return needs("a body")(d)
}

func checkMock(d Directive) error {
	if !isMacroName(d.Key) || d.Key == "." || d.Key == ".." || strings.Contains(d.Key, "/") {
		return fmt.Errorf("%q is not a name that is looked up on PATH", d.Key)
	}
	return nil
}

func checkShell(d Directive) error {
	if _, err := shellscan.Fields(d.Value); err != nil {
		return err
	}
	return needs("a shell")(d)
}

func checkRow(d Directive) error {
	if _, err := ParseRow(d.Value); err != nil {
		return err
	}
	return needs("a variable")(d)
}

func checkPattern(d Directive) error { return CheckPattern(d.Key, d.Value) }

func checkVariable(d Directive) error { return checkVar(d.Key, d.Value) }
