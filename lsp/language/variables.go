package language

import (
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"shout/parser"
	"shout/project/plan"
	"shout/project/shellcode"
)

// lookBack is how many blocks above a position are searched for assignments,
// which keeps an answer quick however long the file is.
const lookBack = 1000

// variable is one setting of a variable.
type variable struct {
	name string
	// shown is the setting as "NAME=value", if the value is known.
	shown string
	// at is where a file sets it. For one that shout sets, doc says what it is.
	at  *parser.Location
	doc string
	// end is where an assignment takes effect.
	end parser.Pos
}

// variables yields the settings that reach a position, the nearest first. It may leave out those not of name.
func (s spot) variables(name string) iter.Seq[variable] {
	return func(yield func(variable) bool) {
		inCommands := func(path string, file *parser.File, last int) bool {
			for i := last; i >= max(0, last-lookBack); i-- {
				if b := file.Block(i); b.Kind == parser.Command && strings.Contains(b.Source, name+"=") {
					for _, v := range slices.Backward(assignments(path, file.LineOf(b), b)) {
						if (file != s.File || v.end.Before(s.Pos)) && !yield(v) {
							return false
						}
					}
				}
			}
			return true
		}
		// A placeholder has the value from the start of the run, and so has @env.
		if s.inCode() || s.block == nil {
			if !inCommands(s.Path, s.File, s.index) {
				return
			}
			for _, setup := range slices.Backward(s.Header.Setups) {
				if setup.File != nil && !inCommands(setup.Path, setup.File, setup.File.Len()-1) {
					return
				}
			}
		}
		for _, v := range slices.Concat(s.fromDirectives(), s.fromShout()) {
			if !yield(v) {
				return
			}
		}
	}
}

// assignments returns a command's lasting assignments: not those that only precede a program.
func assignments(path string, top int, b *parser.Block) []variable {
	code := b.Code()
	file, err := shellcode.ParseAs(code, syntax.LangBash)
	if err != nil {
		return nil
	}
	lines := slices.Collect(b.CodeLines())
	at := func(p syntax.Pos) parser.Pos {
		line := lines[min(int(p.Line()), len(lines))-1]
		return parser.Pos{Line: top + line.Line, Col: line.Col + int(p.Offset()) - strings.LastIndexByte(code[:p.Offset()], '\n') - 1}
	}
	var found []variable
	for node := range syntax.Preorder(file) {
		var assigns []*syntax.Assign
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) == 0 {
			assigns = call.Assigns
		} else if clause, ok := node.(*syntax.DeclClause); ok && clause.Variant.Value != "local" {
			assigns = clause.Args
		}
		for _, a := range assigns {
			if !a.Naked && a.Name != nil && a.End().Line() > 0 && int(a.End().Offset()) <= len(code) {
				found = append(found, variable{
					name: a.Name.Value, shown: code[a.Pos().Offset():a.End().Offset()], end: at(a.End()),
					at: &parser.Location{Path: path, Range: parser.Range{Start: at(a.Name.Pos()), End: at(a.Name.End())}},
				})
			}
		}
	}
	return found
}

func (s spot) fromDirectives() []variable {
	var found []variable
	for _, row := range s.Header.Rows() {
		for _, setting := range row.Variables {
			name, _, _ := strings.Cut(setting, "=")
			if i := slices.IndexFunc(found, func(v variable) bool { return v.name == name }); i >= 0 {
				found[i].shown += "\n" + setting
			} else {
				found = append(found, variable{name: name, shown: setting, at: &parser.Location{Path: row.Origin.Path, Range: parser.Span(row.Origin.Line, 0, len("@each"))}})
			}
		}
	}
	for _, d := range slices.Backward(slices.Collect(s.Header.All("env"))) {
		found = append(found, variable{name: d.Key, shown: d.Key + "=" + d.Value, at: &parser.Location{Path: d.Path, Range: d.KeyRange.Shift(d.Line)}})
	}
	return found
}

func (s spot) fromShout() []variable {
	var found []variable
	for _, v := range s.Format.Variables {
		if v.Doc == "" {
			continue
		}
		known := variable{name: v.Name, doc: v.Describe(s.Settings)}
		if value := v.Value(plan.Location{File: s.Path, Project: s.Settings.Dir}); value != "" {
			known.shown = v.Name + "=" + value
		}
		found = append(found, known)
	}
	return found
}

func (s spot) lookUp(name string) (variable, bool) {
	for v := range s.variables(name) {
		if v.name == name {
			return v, true
		}
	}
	return variable{}, false
}

func (s spot) describeVariable(v variable) Text {
	var text Text
	if v.shown != "" {
		text = text.code("sh", v.shown)
	}
	if v.at != nil {
		return text.say("Set " + s.place(v.at.Path, v.at.Range.Start.Line) + ".")
	}
	return text.doc(v.doc + " Set by shout.")
}

// place says where a line is, as seen from this file.
func (s spot) place(path string, line int) string {
	if path == s.Path {
		return "on line " + strconv.Itoa(line+1)
	}
	relative, _ := filepath.Rel(filepath.Dir(s.Path), path) // cannot fail: both are absolute
	return "in " + relative + ":" + strconv.Itoa(line+1)
}
