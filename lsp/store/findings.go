package store

import "shout/parser"

// maxFindings bounds what another program's findings add to the cost of each keystroke.
const maxFindings = 100

// finding is a problem whose lines count from the first of a block.
type finding struct {
	block   *parser.Block
	problem parser.Problem
}

// SetFindings gives an open document the problems that another program has found in a revision of it.
func (s *Store) SetFindings(id ID, revision int, problems []parser.Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d := s.open[id]
	if d == nil || d.now.Revision != revision || len(problems)+len(d.now.findings) == 0 {
		return
	}
	file := d.now.Checker.File
	d.now.findings = nil
	for _, p := range problems[:min(len(problems), maxFindings)] {
		b := file.Block(file.IndexAt(p.Range.Start.Line))
		d.now.findings = append(d.now.findings, finding{b, p.Shift(-file.LineOf(b))})
	}
	s.markChanged(d, false)
	s.options.OnChange()
}

// Findings returns another program's problems at the lines where they now stand. Those of an edited command are left out.
func (d *Snapshot) Findings() []parser.Problem {
	var problems []parser.Problem
	file := d.Checker.File
	for _, f := range d.findings {
		// A block that an edit has removed is not at the line that the file gives for it.
		line := file.LineOf(f.block)
		if i := file.IndexAt(line); i >= 0 && file.Block(i) == f.block {
			problems = append(problems, f.problem.Shift(line))
		}
	}
	return problems
}
