package language

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"shout/expect"
	"shout/lsp/results"
	"shout/parser"
	"shout/project/check"
	"shout/project/plan"
	"shout/runner/helpers"
	"shout/runner/report"
)

// Hover describes what is at a position, or returns no text. last is the last run's results, if any.
func Hover(c *check.Checker, last *results.Set, at parser.Pos) (Text, parser.Range) {
	s := locate(c, at)
	if name, r := s.variable(); name != "" {
		if v, ok := s.lookUp(name); ok {
			return s.describeVariable(v), r
		}
		if _, inherited := os.LookupEnv(name); inherited && !c.Settings.CleanEnv {
			// The value may be a secret, and it is the editor's, which a terminal's may not be.
			return Text{}.say(name + " comes from the environment that shout is started in."), r
		}
		return nil, r
	}
	if name, r, ok := MacroAt(c, at); ok {
		d, _ := c.Header.Macro(name)
		return s.describeDefinition(d), r
	}
	word, r := s.word()
	if d, ok := c.Header.Last("mock", word); ok {
		return s.describeDefinition(d), r
	}
	for _, h := range helpers.All {
		if h.Name == word {
			return describeHelper(h), r
		}
	}
	if s.directive != nil && s.Line == s.top {
		return describeDirective(s.directive.DirectiveSpec), parser.Span(s.Line, 0, len(s.line))
	}
	if s.is(parser.Output) {
		return s.describeOutput(last)
	}
	return nil, r
}

func describeDirective(d *parser.DirectiveSpec) Text { return Text{}.code("shout", d.Usage).doc(d.Doc) }

func describeHelper(h helpers.Helper) Text { return Text{}.code("sh", h.Usage).doc(h.Doc) }

// describeDefinition describes a macro or a mock.
func (s spot) describeDefinition(d plan.Definition) Text {
	where := d.Key + ", defined " + s.place(d.Path, d.Line)
	switch {
	case d.Name == "def":
		return Text{}.code("sh", d.Value).say("The macro " + where + ".")
	case d.Value == "":
		return Text{}.say("The mock " + where + ". It succeeds silently.")
	}
	return Text{}.code("sh", d.Value).say("The mock " + where + ".")
}

func (s spot) describeOutput(last *results.Set) (Text, parser.Range) {
	whole := parser.Span(s.Line, 0, len(s.line))
	if status, ok := s.File.StatusAt(s.Line); ok {
		return Text{}.doc(explainStatus(status)), whole
	}
	if !s.Format.Directives {
		return nil, whole
	}
	if parser.IsAnyLines(s.line) {
		return s.describeWildcard(Text{}.doc("`...` alone on a line matches any number of lines."), last, -1), whole
	}
	wildcards := 0
	for piece := range s.Format.Pieces(s.line, s.Header.Notations) {
		r := parser.Span(s.Line, piece.Start, piece.End)
		switch touches := r.Touches(s.Pos); {
		case piece.Kind == parser.Wildcard && touches:
			return s.describeWildcard(Text{}.doc("`...` matches any run of characters within the line."), last, wildcards), r
		case piece.Kind == parser.Wildcard:
			wildcards++
		case piece.Kind == parser.Suffix && touches && strings.HasSuffix(s.line, parser.RegexpSuffix):
			return Text{}.doc("`(re)`: the whole line is matched by a Go regular expression."), r
		case piece.Kind == parser.Suffix && touches:
			return Text{}.doc("`(esc)`: in this line, `\\\\`, `\\t`, `\\r`, `\\e` and `\\xNN` stand for bytes."), r
		}
	}
	return nil, whole
}

// describeWildcard adds what the nth "..." of the line matched in the last run; nth is -1 for a lone one.
func (s spot) describeWildcard(text Text, last *results.Set, nth int) Text {
	if last == nil {
		return text
	}
	command := s.File.CommandAt(s.index)
	e := last.Of(s.File.Block(command))
	if e == nil || len(e.Runs) == 0 {
		return text
	}
	now, run := s.File.Case(command), e.Runs[0]
	want, a := now.ExpectedIndex(s.Line), run.Alignment()
	intro := "In the last run it matched"
	if last.Stale(e) {
		intro = "In the last run, now stale, it matched"
	}
	for _, op := range a.Ops {
		if want < op.Want || want >= op.WantEnd {
			continue
		}
		if op.Kind == expect.Absorb && op.Got == op.GotEnd {
			return text.say(intro + " no lines.")
		} else if op.Kind == expect.Absorb {
			return text.say(intro+" "+report.Plural(op.GotEnd-op.Got, "line")+":").code("text", a.Got.Join(op.Got, op.GotEnd))
		}
		if t, ok := run.Notation.(*expect.Transcript); ok && op.Kind == expect.Keep {
			if matched := t.Wildcards(s.line, a.Got.At(op.Got+want-op.Want)); nth < len(matched) && matched[nth] != "" {
				return text.say(intro+":").code("text", matched[nth])
			}
			return text.say(intro + " nothing.")
		}
	}
	return text.say("In the last run this line did not match.")
}

func explainStatus(status parser.Status) string {
	if status == parser.AnyFailure {
		return "`[*]`: any exit status but 0, 126 and 127, so a missing program never passes."
	}
	meaning := map[parser.Status]string{
		0: "success", 1: "a general failure", 2: "often a wrong call or a syntax error",
		126: "the program was found but is not executable", 127: "command not found",
		130: "interrupted by SIGINT, as by Ctrl-C",
	}[status]
	if name := unix.SignalName(syscall.Signal(status - 128)); meaning == "" && name != "" {
		meaning = fmt.Sprintf("killed by %s (128 + %d)", name, status-128)
	} else if meaning == "" {
		meaning = "a failure, whose meaning is up to the program"
	}
	return fmt.Sprintf("Exit status %d: %s.", status, meaning)
}
