package plan

import (
	"errors"
	"fmt"

	"shout/parser"
	"shout/project/source"
)

// Rewrite saves the plan's text with edits applied, as source.Replace does, unless the file could
// not be read again. saved is what the file holds now.
func (p *Plan) Rewrite(saved source.Text, edits []parser.Edit) (source.Text, error) {
	body := parser.ApplyEdits(p.Text.Body, edits)
	// Replace refuses a larger text, which would take too much memory to parse.
	if len(body) <= source.MaxSize {
		if err := checkReadable(p.Format.Parse(body, p.Settings.Dir)); err != nil {
			return saved, fmt.Errorf("it would no longer open: %w", err)
		}
	}
	return source.Replace(p.Path, saved, body)
}

// checkReadable adds the scanner's own limits to those of CheckLimits.
func checkReadable(file *parser.File) error {
	for _, b := range file.Blocks(0) {
		for _, problem := range b.Problems {
			if problem.Code == unreadableCode {
				return errors.New(problem.Message)
			}
		}
	}
	return CheckLimits(file)
}
