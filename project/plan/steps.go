package plan

import (
	"cmp"
	"slices"
	"time"

	"shout/parser"
)

// Step is one command, or one file to write.
type Step struct {
	// Case holds the command as written, and what is expected of it.
	parser.Case
	// Path is the file that the step stands in, and Via is as in an Origin.
	Path string
	Via  int
	// Run is the code for the shell.
	Run     string
	Section string
	// AnyOutput is set when only the status is judged.
	AnyOutput bool
	// Rules is what the marks on the step and its sections ask for. It is never nil.
	Rules *Rules
	// Write is set for a step that writes a file, in place of running a command. It is no test.
	Write *InlineFile
}

// InlineFile is a file whose text stands in a test.
type InlineFile struct {
	// Path is relative to the test's directory.
	Path, Text string
}

// Rules say whether and how a step runs. Steps share them.
type Rules struct {
	// Timeout, if set, takes the place of the plan's.
	Timeout *time.Duration
	// Skip, if set, is why the step does not run.
	Skip string
	// Conditions are commands that must succeed for the step to run, the outermost section's first.
	// A section's is shared by its steps, and runs once.
	Conditions []*Step
	// Eventually is set if the command is rerun until it passes.
	Eventually bool
}

// noRules are those of a step without marks.
var noRules = &Rules{}

// TimeoutOf returns how long a step's command may take. 0 is no limit.
func (p *Plan) TimeoutOf(step *Step) time.Duration {
	if step.Rules.Timeout != nil {
		return *step.Rules.Timeout
	}
	return p.Timeout
}

// stepReader makes the steps of a transcript or of one of its setup files.
type stepReader struct {
	path string
	via  int
	// expand replaces a command's macro.
	expand func(code string) string
}

// openSection is a section whose end has not been read.
type openSection struct {
	parser.Section
	rules *Rules
}

// read returns a file's steps.
func (r stepReader) read(file *parser.File) []Step {
	sections := file.Sections()
	open := []openSection{{rules: noRules}}
	steps := make([]Step, 0, countCommands(file))
	for i, b := range file.Blocks(0) {
		switch b.Kind {
		case parser.Heading:
			for open[len(open)-1].Depth >= sections[0].Depth {
				open = open[:len(open)-1]
			}
			open = append(open, openSection{sections[0], r.withMarks(open[len(open)-1].rules, file.MarksAbove(i))})
			sections = sections[1:]
		case parser.Command:
			c := file.Case(i)
			section := open[len(open)-1]
			steps = append(steps, Step{
				Case: c, Path: r.path, Via: r.via, Run: r.expand(c.Code), Section: section.Path, Rules: r.withMarks(section.rules, c.Marks),
			})
		case parser.Attachment:
			section := open[len(open)-1]
			path := b.AttachmentPath()
			steps = append(steps, Step{
				Case: parser.Case{Line: file.LineOf(b), Code: "file=" + path, StatusLine: -1},
				Path: r.path, Via: r.via, Section: section.Path, Rules: section.rules, Write: &InlineFile{path, b.Text()},
			})
		default:
		}
	}
	return steps
}

// withMarks returns the rules of something that has marks, and stands within something that has the outer rules.
func (r stepReader) withMarks(outer *Rules, marks []parser.Mark) *Rules {
	if len(marks) == 0 {
		return outer
	}
	rules := *outer
	rules.Conditions = slices.Clip(rules.Conditions)
	for _, m := range marks {
		switch m.Name {
		case "timeout":
			timeout, _ := parser.ParseTimeout(m.Argument) // the parser has checked it
			rules.Timeout = &timeout
		case "skip":
			rules.Skip = cmp.Or(m.Argument, m.String())
		case "require":
			rules.Conditions = append(rules.Conditions, new(r.statusStep(m.Line, m.Argument)))
		case "eventually":
			rules.Eventually = true
		}
	}
	return &rules
}

// statusStep returns the step for a command of a directive or a mark, which has no expectation but success.
func (r stepReader) statusStep(line int, code string) Step {
	c := parser.Case{Line: line, Code: code, StatusLine: -1}
	return Step{Case: c, Path: r.path, Via: r.via, Run: r.expand(code), AnyOutput: true, Rules: noRules}
}

// plainSteps returns the steps of a plan's file, for a format without directives.
func (p *Plan) plainSteps() []Step {
	unchanged := func(code string) string { return code }
	return stepReader{path: p.Path, via: OwnFile, expand: unchanged}.read(p.File)
}
