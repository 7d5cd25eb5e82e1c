package update

import (
	"slices"
	"strings"

	"shout/expect"
	"shout/expect/vary"
	"shout/parser"
)

// rewriter makes the draft that fits one run.
type rewriter struct {
	draft *draft
	// notation gains each variable that a new line captures.
	notation expect.Notation
	// changed holds the variables that the command has set, and so could not be named in a frame before an input.
	changed []expect.Value
	// orphans are lines with wildcards that no longer match where they stand. They may only have moved.
	orphans []orphan
}

type orphan struct {
	text    string
	matches func(line string) bool
}

func newRewriter(run *expect.Comparison, notation expect.Notation) *rewriter {
	r := &rewriter{draft: newDraft(run), notation: notation.WithVariables(run.Variables)}
	for name, text := range run.Variables {
		if run.Earlier[name] != text {
			r.changed = append(r.changed, expect.Value{Name: name, Text: text})
		}
	}
	if !run.StatusOK {
		r.draft.status = parser.Status(run.Status)
	}
	return r
}

// rewrite keeps each line that matched, and writes the others in a variant of the run's notation.
func rewrite(run *expect.Comparison, notation expect.Notation) *draft {
	r := newRewriter(run, notation)
	r.notation = r.notation.WithVariables(run.Captures)
	r.findOrphans(run)
	for i := range r.draft.parts {
		p := &r.draft.parts[i]
		p.lines = make([]line, 0, len(p.old.Want)+3)
		for _, op := range p.old.Ops {
			r.addOp(p, op)
		}
	}
	return r.draft
}

// rewriteAfresh keeps no line. It is for when the old lines capture a variable so that no new line can agree with them.
func rewriteAfresh(run *expect.Comparison) *draft {
	r := newRewriter(run, run.Notation)
	for i := range r.draft.parts {
		p := &r.draft.parts[i]
		r.addNewLines(p, 0, p.old.Got.Len())
	}
	return r.draft
}

func (r *rewriter) findOrphans(run *expect.Comparison) {
	// Each is tried on every new line.
	const most = 32
	for _, want := range run.UnmatchedLines() {
		if len(r.orphans) == most {
			return
		}
		if r.notation.IsPlain(want.Text) || !want.IsSingle() {
			continue
		}
		segments := r.notation.Read(want.Text)
		if vary.IsRegexp(segments) || slices.ContainsFunc(segments, isWildcard) && vary.HasSubstance(segments) {
			r.orphans = append(r.orphans, orphan{want.Text, want.Matches})
		}
	}
}

func isWildcard(s expect.Segment) bool { return s.Kind == expect.Wildcard }

func (r *rewriter) addOp(p *part, op expect.Op) {
	if op.Kind == expect.Insert {
		r.addNewLines(p, op.Got, op.GotEnd)
	}
	for w := op.Want; w < op.WantEnd && op.Kind != expect.Delete; w++ {
		l := lineOf(&p.old.Want[w])
		// A kept line must not end in a carriage return that a new line ending would claim.
		if op.Kind == expect.Replace || op.Kind == expect.Keep && strings.HasSuffix(l.text, "\r") {
			l.text = r.write(p, l.text, p.old.Got.At(op.Got+w-op.Want))
		}
		if op.Kind == expect.Replace && l.repeated {
			r.dropRepeatsBefore(p, l, op.Got+w-op.Want)
		}
		p.lines = append(p.lines, l)
	}
}

// dropRepeatsBefore removes the new line, or lines, above a repeated line that has been rewritten, if that takes them.
// g is the actual line that it was rewritten for.
func (r *rewriter) dropRepeatsBefore(p *part, repeated line, g int) {
	for last := len(p.lines) - 1; last >= 0 && p.lines[last].origin == isNew; last-- {
		for range strings.Count(p.lines[last].text, "\n") + 1 {
			g--
			if !expect.Matches(r.notation, repeated.text, p.old.Got.At(g)) {
				return
			}
		}
		p.lines = p.lines[:last]
	}
}

// addNewLines adds the actual lines [from, to). The first and the last are lines of their own, since their position matters.
func (r *rewriter) addNewLines(p *part, from, to int) {
	if last := len(p.lines) - 1; last >= 0 && p.lines[last].repeated {
		for from < to && expect.Matches(r.notation, p.lines[last].text, p.old.Got.At(from)) {
			from++
		}
	}
	var block strings.Builder
	for g := from; g < to; g++ {
		block.WriteString(r.write(p, "", p.old.Got.At(g)))
		if g == from || g >= to-2 {
			p.lines = append(p.lines, line{text: block.String(), origin: isNew})
			block.Reset()
		} else {
			block.WriteByte('\n')
		}
	}
}

// write returns the expected line for a line of output, with the wildcards of the old line that it replaces.
func (r *rewriter) write(p *part, old, actual string) string {
	target := r.draft.target(p)
	for i, o := range r.orphans {
		// Standard error has no need of some guards, so a line of it is not moved as it is.
		if o.text != old && o.matches(actual) && (target.Stderr || r.isOutput(o.text)) {
			r.orphans = slices.Delete(r.orphans, i, i+1)
			return o.text
		}
	}
	notation := r.notation
	for i := 0; i < len(r.changed) && p.old.Input != nil; i++ {
		notation = notation.WithoutName(r.changed[i].Name, r.changed[i].Text)
	}
	segments := recognize(notation, old, actual, r.draft.old.Code)
	r.notation = expect.WithCaptures(r.notation, segments)
	return r.notation.Write(segments, target)
}

// isOutput reports whether text, as a line of its own, is read as standard output.
func (r *rewriter) isOutput(text string) bool {
	enabled := r.notation.Enabled()
	return !r.notation.HasDirectives() || !enabled.IsReserved(text) && enabled.Split(text).Input == ""
}

// recognize cuts up a line of output, keeping the wildcards and placeholders of an expected line.
func recognize(notation expect.Notation, old, actual, code string) []expect.Segment {
	var kept []expect.Span
	if !notation.IsPlain(old) {
		kept = vary.Keep(notation.Read(old), actual)
	}
	segments := notation.Recognize(actual, code, kept)
	if vary.ChecksNothing(segments) {
		return notation.Recognize(actual, code, nil)
	}
	return segments
}
