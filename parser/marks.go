package parser

import (
	"errors"
	"fmt"
	"strings"
)

// MarkTarget is a set of the things that a mark can stand above.
type MarkTarget uint8

// The targets.
const (
	AboveCommand MarkTarget = 1 << iota
	AboveHeading
	AboveLine
)

func (t MarkTarget) String() string {
	var names []string
	for i, name := range []string{"a command", "a heading", "a line of expected output"} {
		if t&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// MarkSpec describes a mark, for parsing, completion, hover and help.
type MarkSpec struct {
	Name  string
	Usage string
	// Snippet is Usage with tab stops, in the syntax that editors share.
	Snippet string
	// Doc is Markdown. Its first sentence stands alone as a summary.
	Doc     string
	Targets MarkTarget
	// HoldsShell is set if the argument is shell code.
	HoldsShell bool

	check func(argument string) error
}

// Marks lists every mark.
var Marks = []MarkSpec{
	{
		Name: "timeout", Usage: "#: timeout 60s", Snippet: "#: timeout ${1:60s}",
		Doc:     "Sets how long the command, or each in the section, may take. `0` is no limit.",
		Targets: AboveCommand | AboveHeading,
		check:   checkTimeout,
	},
	{
		Name: "skip", Usage: "#: skip [reason]", Snippet: "#: skip ${1:reason}",
		Doc:     "Leaves out the command or the section. Each command counts as skipped, and keeps its expectation.",
		Targets: AboveCommand | AboveHeading,
		check:   func(string) error { return nil },
	},
	{
		Name: "require", Usage: "#: require COMMAND", Snippet: "#: require ${1:command -v ${2:program}}",
		Doc:     "Skips the command or the section unless `COMMAND` succeeds there.",
		Targets: AboveCommand | AboveHeading, HoldsShell: true,
		check: func(argument string) error { return checkPresent(argument, "a command") },
	},
	{
		Name: "eventually", Usage: "#: eventually", Snippet: "#: eventually",
		Doc:     "Reruns the command until its output and status match. At the timeout, the last attempt is the result.",
		Targets: AboveCommand,
		check:   checkAbsent,
	},
	{
		Name: "unordered", Usage: "#: unordered", Snippet: "#: unordered",
		Doc:     "Lets the command's lines come in any order. Each expected line takes one actual line, and a lone `...` any that are left.",
		Targets: AboveCommand,
		check:   checkAbsent,
	},
	{
		Name: "optional", Usage: "#: optional", Snippet: "#: optional",
		Doc:     "Lets the next expected line be absent.",
		Targets: AboveLine,
		check:   checkAbsent,
	},
	{
		Name: "repeated", Usage: "#: repeated", Snippet: "#: repeated",
		Doc:     "Lets the next expected line match one or more lines in a row. With `#: optional`, it may match none.",
		Targets: AboveLine,
		check:   checkAbsent,
	},
}

func checkTimeout(text string) error {
	if err := checkPresent(text, "a duration"); err != nil {
		return err
	}
	_, err := ParseTimeout(text)
	return err
}

func checkPresent(text, what string) error {
	if IsBlank(text) {
		return errors.New(what + " is missing")
	}
	return nil
}

func checkAbsent(text string) error {
	if text != "" {
		return fmt.Errorf("nothing may follow it, but %.40q does", text)
	}
	return nil
}
