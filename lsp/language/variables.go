package language

import (
	"iter"
	"slices"
	"strings"

	"shout/parser"
	"shout/project/plan"
	"shout/project/shellcode"
)

// lookBack is how many blocks above a position are searched for assignments,
// which keeps an answer quick however long the file is.
const lookBack = 1000

// variable is one setting of a variable, or the declaration of a name for expected output.
type variable struct {
	name string
	// shown is the setting as "NAME=value", if the value is known.
	shown string
	// at is where a file sets it. It is nil for one that shout sets.
	at *parser.Location
	// doc says what a declared name, or a variable of shout's, is.
	doc string
}

// variables yields the settings that reach the cursor, the nearest first. It may leave out those not of name.
func (c *cursor) variables(name string) iter.Seq[variable] {
	return func(yield func(variable) bool) {
		// A placeholder has the value from the start of the run, and so has @env.
		if (c.inCode || c.block == nil) && !c.yieldAssignments(name, yield) {
			return
		}
		for _, v := range slices.Concat(c.fromDeclarations(), c.fromDirectives(), c.fromShout()) {
			if !yield(v) {
				return
			}
		}
	}
}

func (c *cursor) yieldAssignments(name string, yield func(variable) bool) bool {
	inFile := func(path string, file *parser.File, last int) bool {
		for i := last; i >= max(0, last-lookBack); i-- {
			b := file.Block(i)
			if b.Kind != parser.Command || !strings.Contains(b.Source, name+"=") {
				continue
			}
			for _, v := range slices.Backward(c.assignments(path, file.LineOf(b), b)) {
				if !yield(v) {
					return false
				}
			}
		}
		return true
	}
	if !inFile(c.checker.Path, c.checker.File, c.index) {
		return false
	}
	for _, setup := range slices.Backward(c.checker.Header.Setups) {
		if setup.File != nil && !inFile(setup.Path, setup.File, setup.File.Len()-1) {
			return false
		}
	}
	return true
}

// assignments returns a command's lasting assignments. In the cursor's own, they are those that have ended before it.
func (c *cursor) assignments(path string, top int, b *parser.Block) []variable {
	code, _ := b.Shell()
	names, _ := shellcode.Names(code.Text, c.checker.File.Flavor) // code that does not parse has none
	var found []variable
	for _, name := range names {
		if name.Kind == shellcode.Assigns && (b != c.block || name.Whole.End < c.offset) {
			at := &parser.Location{Path: path, Range: code.Range(name.Start, name.End).Shift(top)}
			found = append(found, variable{name: name.Text, shown: code.Text[name.Whole.Start:name.Whole.End], at: at})
		}
	}
	return found
}

func keyLocation(d plan.Definition) *parser.Location {
	return &parser.Location{Path: d.Path, Range: d.KeyRange.Shift(d.Line)}
}

// declaration returns the @pattern or @var in force for a name.
func (c *cursor) declaration(name string) (plan.Definition, bool) {
	for _, d := range c.checker.Header.Declarations() {
		if d.Key == name {
			return d, true
		}
	}
	return plan.Definition{}, false
}

func (c *cursor) fromDeclarations() []variable {
	var found []variable
	for _, d := range c.checker.Header.Declarations() {
		v := variable{name: d.Key, shown: d.Value, at: keyLocation(d)}
		switch {
		case d.Name == "pattern" && c.inCode:
			continue // the shell knows nothing of patterns
		case d.Name == "var" && d.Value == "":
			v.doc = "In expected output, it stands for the shell variable's value when the command has ended."
		case d.Name == "var":
			v.doc = "While the shell variable is unset or empty, expected output captures it with this regular expression. Then it stands for the value."
		case d.Value == "":
			v.doc = describeBuiltin(d.Key)
		default:
			v.doc = "A pattern, which matches any text that this regular expression does."
		}
		found = append(found, v)
	}
	return found
}

func describeBuiltin(name string) string {
	for _, p := range parser.BuiltinPatterns {
		if p.Name == name {
			return p.Doc + " For example, `" + p.Example + "`."
		}
	}
	return ""
}

func (c *cursor) fromDirectives() []variable {
	var found []variable
	for _, row := range c.checker.Header.Rows() {
		for i, name := range row.Names() {
			if known := slices.IndexFunc(found, func(v variable) bool { return v.name == name }); known >= 0 {
				found[known].shown += "\n" + row.Variables[i]
			} else {
				found = append(found, variable{name: name, shown: row.Variables[i], at: &row.Location})
			}
		}
	}
	for _, d := range slices.Backward(slices.Collect(c.checker.Header.All("env"))) {
		found = append(found, variable{name: d.Key, shown: d.Key + "=" + d.Value, at: keyLocation(d)})
	}
	return found
}

func (c *cursor) fromShout() []variable {
	var found []variable
	for _, v := range c.checker.Format.Variables {
		if v.Doc == "" {
			continue
		}
		known := variable{name: v.Name, doc: v.Describe(c.checker.Settings)}
		if value, ok := c.checker.KnownValue(v.Name); ok {
			known.shown = v.Name + "=" + value
		}
		found = append(found, known)
	}
	return found
}

func (c *cursor) lookUp(name string) (variable, bool) {
	for v := range c.variables(name) {
		if v.name == name {
			return v, true
		}
	}
	return variable{}, false
}

func (c *cursor) describeVariable(v variable) Text {
	var text Text
	if v.shown != "" {
		text = text.code("sh", v.shown)
	}
	switch {
	case v.at == nil:
		return text.doc(v.doc + " Set by shout.")
	case v.doc != "":
		return text.doc(v.doc).say("Declared " + c.where(v.at.Path, v.at.Range.Start.Line) + ".")
	}
	return text.say("Set " + c.where(v.at.Path, v.at.Range.Start.Line) + ".")
}
