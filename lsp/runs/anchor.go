package runs

import (
	"errors"
	"slices"

	"shout/parser"
)

// anchor finds the section or the command that a line stood for, after edits have moved it.
type anchor struct {
	isSection bool
	// name is a section's heading path, or a command's code.
	name string
	line int
	// ordinal counts the commands above a command.
	ordinal int
}

// anchorsOf returns an anchor for each section that has a command, and for each command.
func anchorsOf(file *parser.File) []anchor {
	var all []anchor
	for _, section := range file.Sections() {
		if section.Commands > 0 {
			all = append(all, anchor{isSection: true, name: section.Path, line: section.Line})
		}
	}
	sections := len(all)
	for _, b := range file.Blocks(0) {
		if b.Kind == parser.Command {
			all = append(all, anchor{name: b.Code(), line: file.LineOf(b), ordinal: len(all) - sections})
		}
	}
	return all
}

// anchorsAt returns the anchors of the commands and sections that some lines stand for.
func anchorsAt(file *parser.File, lines []int) ([]anchor, error) {
	if lines == nil {
		return nil, nil
	}
	starts := map[int]bool{}
	for _, line := range lines {
		from, _, ok := file.Target(line)
		if !ok {
			return nil, errors.New("there is no command at this line")
		}
		starts[from] = true
	}
	return slices.DeleteFunc(anchorsOf(file), func(a anchor) bool { return !starts[a.line] }), nil
}

// findAnchors returns the lines on which some anchors stand now.
func findAnchors(file *parser.File, anchors []anchor) ([]int, error) {
	all := anchorsOf(file)
	var lines []int
	for _, a := range anchors {
		line, ok := a.find(all)
		if !ok {
			return nil, errors.New("the section or command that ran last is no longer there")
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// find returns the line of the nearest candidate of the same name. A command that was edited is found by its ordinal.
func (a anchor) find(candidates []anchor) (line int, ok bool) {
	distance := func(line int) int { return max(line-a.line, a.line-line) }
	for _, other := range candidates {
		if other.isSection == a.isSection && other.name == a.name && (!ok || distance(other.line) < distance(line)) {
			line = other.line
			ok = true
		}
	}
	if ok || a.isSection {
		return line, ok
	}
	i := slices.IndexFunc(candidates, func(other anchor) bool { return !other.isSection && other.ordinal == a.ordinal })
	if i < 0 {
		return 0, false
	}
	return candidates[i].line, true
}
