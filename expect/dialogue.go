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
	d := &dialogue{frames: outline(c, notation), notation: notation.WithVariables(variables)}
	inputs := make([]keys.Input, len(d.frames)-1)
	for i := range inputs {
		inputs[i] = d.input(i)
	}
	return keys.Dialogue{Inputs: inputs, Expects: d.expects, Answer: d.answer}
}

type dialogue struct {
	frames []*Alignment
	// notation gains the variables that each answered frame has captured.
	notation Notation
}

func (d *dialogue) input(i int) keys.Input {
	return d.notation.Enabled().Keys(d.frames[i].Input.Text, func(name string) (string, bool) {
		segment := d.notation.Read("$" + name)[0]
		return segment.Text, segment.Kind == Variable
	})
}

func (d *dialogue) expects(i int, shown string) bool {
	_, ok := d.match(i, shown)
	return ok
}

func (d *dialogue) match(i int, shown string) (captures map[string]string, ok bool) {
	d.frames[i].Got = splitLines(d.notation.render(shown, 0))
	return matchAll(d.frames[i:i+1], d.notation)
}

// answer returns an input, with what has been captured up to its frame. In an update, that frame may not match.
func (d *dialogue) answer(i int, shown string) keys.Input {
	captures, ok := d.match(i, shown)
	d.notation = d.notation.WithVariables(captures)
	if !ok {
		d.captureAsUpdated(d.frames[i])
	}
	return d.input(i)
}

// captureAsUpdated captures from the lines of a frame that match, and then from those that an update will write.
func (d *dialogue) captureAsUpdated(frame *Alignment) {
	compileLines([]*Alignment{frame}, d.notation)
	frame.align()
	captures, _ := readCaptures([]*Alignment{frame})
	d.notation = d.notation.WithVariables(captures)
	for _, op := range frame.Ops {
		for g := op.Got; g < op.GotEnd && op.Differs(); g++ {
			d.notation = WithCaptures(d.notation, d.notation.Recognize(frame.Got.At(g), "", nil))
		}
	}
}
