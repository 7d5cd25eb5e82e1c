package teardown

import (
	"maps"
	"slices"

	"shout/parser/shellscan"
)

// language is what differs between families of shell.
type language interface {
	// scan returns the usage of each piece of code. One may call the functions that another defines.
	scan(codes []string) map[string]usage

	// shellName and environmentName return the names by which package shell knows a variable.
	shellName(name string) string
	environmentName(name string) string
	// display returns such a name as a user writes it.
	display(name string) string
	// isShellsOwn reports whether a variable is one that the shell needs or sets, which is never missing.
	isShellsOwn(name string) bool

	// flatten returns code that copies an array to a plain variable, and that variable's name.
	flatten(name string) (code, standIn string)
	// replace returns code that exports a value, or unsets the variable if the value is "".
	// The code leaves a read-only variable alone.
	replace(name, value string) string
	// unsetName returns what to put in a read's span so that it finds nothing.
	unsetName() string
	// restart returns code that enters a directory and makes reading an unset variable an error.
	restart(dir string) string
}

func languageOf(file File) language {
	if file.Dialect.Flavor == shellscan.PowerShell {
		return powerShell{}
	}
	return posix{dialect: file.Dialect, findScript: file.findScript}
}

// usage is what one command does with variables, in the order written.
type usage struct {
	assignments []assignment
	// extensions only add to a variable, as A=$x:$A does.
	extensions []assignment
	reads      []read
	// indirectReads names the variables that a sourced script or a quoted string reads.
	// The value is true if some such read has no default.
	indirectReads map[string]bool
	// emptyLooksUnset names the variables, such as arrays, that the shell reports as unset when they are empty.
	emptyLooksUnset []string
	// runsUnseenCode is set unless the command runs only programs that take all they need as arguments.
	runsUnseenCode bool
	// sourcesUnknown is set if the command sources a script that could not be read beforehand.
	sourcesUnknown bool
}

// reach says whether an assignment happens when its command succeeds.
type reach uint8

const (
	never reach = iota // it is in a function that the command only defines
	maybe
	always
)

type assignment struct {
	name  string
	reach reach
	value value
	// isSourced is set if the assignment is in a sourced script.
	isSourced bool
}

// value is what the right side of an assignment shows by itself.
type value struct {
	// text is the parts that are not expanded. If there are any, the value cannot be empty.
	text string
	// isLiteral is set if there are no other parts.
	isLiteral bool
	// recipe is set if the value is made from variables, or from text and something that may be empty.
	recipe *recipe
}

func literalValue(text string) value { return value{text: text, isLiteral: true} }

type read struct {
	name string
	// start and end are the bytes that name the variable. They mean nothing with isInFunction.
	start, end int
	hasDefault bool
	// isSetFirst is set if the command assigns the variable before this.
	isSetFirst bool
	// isInFunction is set if the read is in a function that another command defines.
	isInFunction bool
}

func (u usage) assigns(name string) bool {
	return slices.ContainsFunc(u.assignments, func(a assignment) bool { return a.name == name })
}

// assignsAfter reports whether an assignment to a variable follows another assignment.
func (u usage) assignsAfter(earlier assignment, name string) bool {
	at := slices.Index(u.assignments, earlier)
	return at >= 0 && usage{assignments: u.assignments[at+1:]}.assigns(name)
}

// changes is assigns, and also true of a variable that is only added to.
func (u usage) changes(name string) bool {
	return u.assigns(name) || slices.ContainsFunc(u.extensions, func(a assignment) bool { return a.name == name })
}

// isMisledBy reports whether code that can be seen would act on a variable that is missing for a reason.
func (u usage) isMisledBy(name string, why reason) bool {
	// A default stands in for an empty value, and not for a wrong one.
	if lacksDefault, isRead := u.indirectReads[name]; lacksDefault || isRead && why.hasValue() {
		return true
	}
	return slices.ContainsFunc(u.reads, func(r read) bool { return r.name == name && (!r.hasDefault || why.hasValue()) })
}

// reliesOnDefault reports whether a variable is read with a default, and never without one until it is set.
func (u usage) reliesOnDefault(name string) bool {
	hasDefault := false
	for _, r := range u.reads {
		if r.name == name && !r.hasDefault && !r.isSetFirst {
			return false
		}
		hasDefault = hasDefault || r.name == name && r.hasDefault
	}
	return hasDefault
}

// summary is what a whole file does with variables.
type summary struct {
	usage map[string]usage
	// assigned names the variables that the commands assign. Those of a teardown count only after its turn.
	assigned []string
	// sourced names those that they assign by way of a sourced script.
	sourced []string
	// sourcesUnknown is set if a command may assign any variable at all, by way of such a script.
	sourcesUnknown  bool
	emptyLooksUnset map[string]bool
}

func (r *Rule) summarize() *summary {
	s := &summary{usage: r.language.scan(slices.Concat(r.file.Commands, r.file.Teardowns)), emptyLooksUnset: map[string]bool{}}
	assigned := map[string]bool{}
	sourced := map[string]bool{}
	for _, name := range r.file.Captured {
		assigned[r.language.shellName(name)] = true
	}
	for _, code := range r.file.Commands {
		s.sourcesUnknown = s.sourcesUnknown || s.usage[code].sourcesUnknown
		for _, a := range s.usage[code].assignments {
			if a.isSourced {
				sourced[a.name] = true
			} else {
				assigned[a.name] = true
			}
		}
	}
	s.assigned = slices.Collect(maps.Keys(assigned))
	s.sourced = slices.Collect(maps.Keys(sourced))
	for _, u := range s.usage {
		for _, name := range u.emptyLooksUnset {
			s.emptyLooksUnset[name] = true
		}
	}
	for _, code := range r.file.Teardowns {
		slices.SortStableFunc(s.usage[code].reads, func(a, b read) int { return a.start - b.start })
	}
	return s
}
