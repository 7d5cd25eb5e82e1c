package language

import (
	"os"

	"shout/lsp/results"
	"shout/parser"
	"shout/project/check"
	"shout/project/plan"
	"shout/runner/helpers"
)

// Hover describes what is at a position, or returns no text. last is the last run's results, if any.
func Hover(checker *check.Checker, last *results.Set, at parser.Pos) (Text, parser.Range) {
	c := locate(checker, at)
	if c == nil {
		return nil, parser.Range{}
	}
	if c.is(parser.Output) {
		return c.describeOutput(last)
	}
	if name, r := c.variable(); name != "" {
		return c.describeName(name), r
	}
	if d, r, ok := c.macro(); ok {
		return c.describeDefinition(d), r
	}
	word, r := c.word()
	if text := c.describeProgram(word); text != nil {
		return text, r
	}
	switch {
	case c.directive != nil && c.pos.Line == c.top:
		return Text{}.code("shout", c.directive.Spec.Usage).doc(c.directive.Spec.Doc), c.wholeLine()
	case c.is(parser.Marker):
		m := c.block.Mark()
		return Text{}.code("shout", m.Usage).doc(m.Doc), c.wholeLine()
	}
	return nil, r
}

// describeName describes a variable or a pattern.
func (c *cursor) describeName(name string) Text {
	if v, ok := c.lookUp(name); ok {
		return c.describeVariable(v)
	}
	if _, inherited := os.LookupEnv(name); inherited && !c.checker.Settings.CleanEnv {
		// The value may be a secret, and it is the editor's, which a terminal's may not be.
		return Text{}.say(name + " comes from the environment that shout is started in.")
	}
	return nil
}

// describeProgram describes a function, a mock or a helper, in the order that a shell looks for them.
func (c *cursor) describeProgram(word string) Text {
	if f, ok := c.function(word); ok {
		return c.describeFunction(f)
	}
	if d, ok := c.checker.Header.Last("mock", word); ok {
		return c.describeDefinition(d)
	}
	for _, h := range helpers.All {
		if h.Name == word {
			return describeHelper(h)
		}
	}
	return nil
}

func describeHelper(h helpers.Helper) Text { return Text{}.code("sh", h.Usage).doc(h.Doc) }

func (c *cursor) describeFunction(f check.Function) Text {
	return Text{}.code("sh", f.Code).say("The function " + f.Name + ", defined " + c.where(f.Path, f.Range.Start.Line) + ".")
}

// describeDefinition describes a macro or a mock.
func (c *cursor) describeDefinition(d plan.Definition) Text {
	where := d.Key + ", defined " + c.where(d.Path, d.Line)
	switch {
	case d.Name == "def":
		return Text{}.code("sh", d.Value).say("The macro " + where + ".")
	case d.Value == "":
		return Text{}.say("The mock " + where + ". It succeeds silently.")
	}
	return Text{}.code("sh", d.Value).say("The mock " + where + ".")
}
