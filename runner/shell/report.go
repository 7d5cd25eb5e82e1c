package shell

import (
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A report is a list of fields. They hold variables, which may have any bytes in them, so
// what comes between and after them is text that no program has a reason to produce.
//
//	"PID $? $-"  as the driver finds them
//	"$? $-"      as the command left them; empty if it did not reach its end
//	$_
//	the statuses of the last pipeline
//	for each variable asked for, "=" and its value, or nothing if it is unset
var (
	boundary   = strconv.FormatUint(rand.Uint64(), 36)
	separator  = boundary + ","
	terminator = boundary + "."
)

// escaped stands for the driver's $? in the last report of a shell that has left the driver's loop.
const escaped = "escaped"

// report is what the driver says after a turn.
type report struct {
	shell int // the shell's process id
	state state
	// finished is set if the code reached its end, as it does unless it has a syntax error or is cut short.
	finished bool
	// variables is nil if they were not read.
	variables map[string]string
}

var errBadReport = errors.New(`the shell did not report a status; names that start with "__shout" are reserved`)

// parseReport reads the report, less its terminator, of a turn that asked for the named variables.
func parseReport(text string, names []string) (report, error) {
	fields := strings.Split(text, separator)
	if len(fields) < 2 {
		return report{}, errBadReport
	}
	shell, statusAndFlags, _ := strings.Cut(fields[0], " ")
	if statusAndFlags == escaped {
		return report{}, ErrCutShort
	}
	r := report{finished: fields[1] != ""}
	r.shell, _ = strconv.Atoi(shell)
	if r.finished {
		statusAndFlags = fields[1]
	}
	status, flags, _ := strings.Cut(statusAndFlags, " ")
	number, err := strconv.Atoi(status)
	if err != nil {
		return report{}, errBadReport
	}
	r.state = state{status: number & 0xff, flags: flags} // a function can return more than 255
	if len(fields) != 4+len(names) {
		return r, nil
	}
	r.state.lastArgument = fields[2]
	r.state.pipeStatus = fields[3]
	if len(names) > 0 {
		r.variables = make(map[string]string, len(names))
	}
	for i, name := range names {
		if value, isSet := strings.CutPrefix(fields[4+i], "="); isSet {
			r.variables[name] = value
		}
	}
	return r, nil
}
