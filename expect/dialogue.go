package expect

import (
	"shout/parser"
	"shout/parser/keys"
)

// Dialogue returns what to type into the command of a case, and how to tell that each
// frame is the expected one. variables holds each @var that is set before the command.
func Dialogue(c *parser.Case, notation Notation, variables map[string]string) keys.Dialogue {
	if !notation.Enabled().Terminal {
		return keys.Dialogue{}
	}
	notation = notation.WithVariables(variables)
	valueOf := func(name string) (string, bool) {
		segment := notation.Read("$" + name)[0]
		return segment.Text, segment.Kind == Variable
	}
	frames := outline(c, notation)
	var inputs []keys.Input
	for _, frame := range frames[:len(frames)-1] {
		inputs = append(inputs, notation.Enabled().Keys(frame.Input.Text, valueOf))
	}
	// capturedBefore holds what the frames before each one have captured.
	capturedBefore := make([]map[string]string, len(frames))
	expects := func(i int, shown string) bool {
		frames[i].Got = splitLines(notation.render(shown, 0))
		captures, ok := matchAll(frames[i:i+1], notation.WithVariables(capturedBefore[i]))
		if ok {
			capturedBefore[i+1] = merged(capturedBefore[i], captures)
		}
		return ok
	}
	return keys.Dialogue{Inputs: inputs, Expects: expects}
}
