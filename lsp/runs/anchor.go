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

// places returns an anchor for each section that has a command, and for each command.
func places(file *parser.File) []anchor {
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
	return slices.DeleteFunc(places(file), func(a anchor) bool { return !starts[a.line] }), nil
}

// findAnchors returns the lines on which some anchors stand now.
func findAnchors(file *parser.File, anchors []anchor) ([]int, error) {
	all := places(file)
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

// find returns the line of the nearest place of the same name. A command that was edited is found by its ordinal.
func (a anchor) find(places []anchor) (line int, ok bool) {
	distance := func(line int) int { return max(line-a.line, a.line-line) }
	for _, place := range places {
		if place.isSection == a.isSection && place.name == a.name && (!ok || distance(place.line) < distance(line)) {
			line = place.line
			ok = true
		}
	}
	if ok || a.isSection {
		return line, ok
	}
	i := slices.IndexFunc(places, func(place anchor) bool { return !place.isSection && place.ordinal == a.ordinal })
	if i < 0 {
		return 0, false
	}
	return places[i].line, true
}
