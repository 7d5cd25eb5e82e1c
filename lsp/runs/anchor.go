package runs

import (
	"errors"
	"slices"

	"shout/parser"
)

// anchor finds the section or the command that a line stood for, after edits have moved it.
type anchor struct {
	// section is a heading path, and code is "" for the section itself.
	section, code string
	isSection     bool
	line          int
	// ordinal counts the commands above a command in its section.
	ordinal int
	// known is what the file had when the anchor was made.
	known *contents
}

// contents holds the heading paths and the commands of a file.
type contents struct{ sections, commands map[string]bool }

// anchorsOf returns an anchor for each section that has a command, and for each command.
func anchorsOf(file *parser.File) []anchor {
	var all []anchor
	known := &contents{sections: map[string]bool{"": true}, commands: map[string]bool{}}
	pathAt := map[int]string{}
	for _, section := range file.Sections() {
		pathAt[section.Line] = section.Path
		known.sections[section.Path] = true
		if section.Commands > 0 {
			all = append(all, anchor{isSection: true, section: section.Path, line: section.Line, known: known})
		}
	}
	next := anchor{known: known}
	for _, b := range file.Blocks(0) {
		switch b.Kind {
		case parser.Heading:
			next = anchor{section: pathAt[file.LineOf(b)], known: known}
		case parser.Command:
			next.code = b.Code()
			next.line = file.LineOf(b)
			known.commands[next.code] = true
			all = append(all, next)
			next.ordinal++
		default:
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

// find returns the line of the nearest candidate that reads the same. A command that was edited is found by its ordinal.
func (a anchor) find(candidates []anchor) (line int, ok bool) {
	distance := func(line int) int { return max(line-a.line, a.line-line) }
	for _, other := range candidates {
		if a.sharesSection(other) && other.code == a.code && (!ok || distance(other.line) < distance(line)) {
			line = other.line
			ok = true
		}
	}
	if ok || a.isSection {
		return line, ok
	}
	// A command that the file had before has only moved up into the place of one that was deleted.
	i := slices.IndexFunc(candidates, func(other anchor) bool {
		return a.sharesSection(other) && other.ordinal == a.ordinal && !a.known.commands[other.code]
	})
	if i < 0 {
		return 0, false
	}
	return candidates[i].line, true
}

// sharesSection reports whether a candidate is of the anchor's kind, and in its section. That of a command may have a new name.
func (a anchor) sharesSection(other anchor) bool {
	mayBeRenamed := !a.isSection && !a.known.sections[other.section]
	return other.isSection == a.isSection && (other.section == a.section || mayBeRenamed)
}
