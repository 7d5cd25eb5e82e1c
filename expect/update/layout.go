package update

import (
	"slices"
	"strings"

	"shout/expect"
	"shout/parser"
)

// layOut returns the lines of all parts as the file will have them, in its order.
func (d *draft) layOut() []line {
	var rows []line
	for i := range d.parts {
		p := &d.parts[i]
		last := len(p.lines) - 1
		if last >= 0 {
			p.lines[last].text = d.notation.Guard(p.lines[last].text, expect.Position{EndsOutput: true})
		}
		switch {
		case p.old.Stderr && last >= 0:
			rows = interleave(slices.Concat(rows, d.separators(p.lines)), withPrefix(p.lines))
		case p.old.Input != nil:
			rows = d.appendFrame(rows, p)
		case i == 0:
			// The usual case shares the lines, which may be millions. A guard changes nothing when it is applied again.
			rows = p.lines
		default:
			rows = append(rows, p.lines...)
		}
	}
	if last := len(rows) - 1; last >= 0 {
		hasStatus := d.status != 0 || d.old.StatusLine >= 0 && d.old.Status == 0
		rows[0].text = d.notation.Guard(rows[0].text, expect.Position{AfterOpenCommand: d.old.Continues})
		rows[last].text = d.notation.Guard(rows[last].text, expect.Position{EndsCase: !hasStatus})
	}
	return rows
}

// separators returns the blank lines after the end of the old standard output that some standard error still follows.
func (d *draft) separators(stderr []line) []line {
	last := stderr[len(stderr)-1].origin
	outputEnd := -1
	if old := d.parts[0].old.Want; len(old) > 0 {
		outputEnd = int(old[len(old)-1].Line)
	}
	var blanks []line
	for n, text := range d.old.ExpectedLines() {
		if n > outputEnd && (last == isNew || n < int(last)) && parser.IsBlank(text) {
			blanks = append(blanks, line{text: text, origin: int32(n)})
		}
	}
	return blanks
}

func withPrefix(stderr []line) []line {
	prefixed := slices.Clone(stderr)
	for i := range prefixed {
		var text strings.Builder
		for one := range strings.SplitSeq(prefixed[i].text, "\n") {
			if one == "" {
				text.WriteString("\n" + strings.TrimSpace(parser.StderrPrefix))
			} else {
				text.WriteString("\n" + parser.StderrPrefix + one)
			}
		}
		prefixed[i].text = text.String()[1:]
	}
	return prefixed
}

// interleave puts the two streams in the file's order. New standard output follows the
// line before it, and new standard error comes as late as it can.
func interleave(output, stderr []line) []line {
	rows := make([]line, 0, len(output)+len(stderr))
	from := 0
	for i, l := range stderr {
		if l.origin == isNew {
			continue
		}
		for len(output) > 0 && output[0].origin < l.origin {
			rows = append(rows, output[0])
			output = output[1:]
		}
		rows = append(rows, stderr[from:i+1]...)
		from = i + 1
	}
	return slices.Concat(rows, output, stderr[from:])
}

// appendFrame adds a frame and its input. The input follows its prompt, unless the two were apart or would not read back.
func (d *draft) appendFrame(rows []line, p *part) []line {
	rows = append(rows, p.lines...)
	input := line{text: p.old.Input.Text, origin: int32(p.old.Input.Line)}
	if slices.ContainsFunc(p.lines, func(l line) bool { return l.origin == input.origin }) {
		input.origin = isNew
	}
	if len(p.lines) == 0 {
		return append(rows, input)
	}
	prompt := &rows[len(rows)-1]
	joined := prompt.text + " " + input.text
	if parser.IsReserved(joined) {
		joined = `\` + joined
	}
	wasJoined := int(prompt.origin) == p.old.Input.Line
	isNewPrompt := prompt.origin == isNew && p.old.Prompted && !parser.IsAnyLines(prompt.text)
	split := d.notation.Enabled().Split(joined)
	if !wasJoined && !isNewPrompt || split.Output != prompt.text || split.Input != input.text {
		return append(rows, input)
	}
	prompt.text = joined
	if isNewPrompt {
		prompt.origin = input.origin
	}
	return rows
}
