package parser

import "math"

// Section is a heading and the lines that it names.
type Section struct {
	Name string
	// Path is the names of the enclosing sections and this one, joined by " > ".
	Path string
	// Depth is the number of "#".
	Depth int
	// Line is the heading's line, and End the line after the section's last.
	Line, End int
	// Commands counts the commands in the section and in those within it.
	Commands int
}

// Sections returns the file's sections in order, each before those within it.
func (f *File) Sections() []Section {
	var (
		sections []Section
		open     []int
	)
	closeTo := func(depth, line int) {
		for len(open) > 0 && sections[open[len(open)-1]].Depth >= depth {
			sections[open[len(open)-1]].End = line
			open = open[:len(open)-1]
		}
	}
	for _, b := range f.Blocks(0) {
		switch b.Kind {
		case Command:
			for _, i := range open {
				sections[i].Commands++
			}
		case Heading:
			name, depth := b.Title()
			closeTo(depth, f.LineOf(b))
			path := name
			if len(open) > 0 {
				path = sections[open[len(open)-1]].Path + " > " + name
			}
			open = append(open, len(sections))
			sections = append(sections, Section{Name: name, Path: path, Depth: depth, Line: f.LineOf(b)})
		default:
		}
	}
	closeTo(math.MinInt, f.height)
	return sections
}

// Target returns the lines [from, to) in which the commands that a line stands
// for start: the section of a heading, or else the command at or above the line.
// ok is false when there is no such command.
func (f *File) Target(line int) (from, to int, ok bool) {
	index := f.IndexAt(line)
	if index < 0 || line > f.End().Line {
		return 0, 0, false
	}
	if b := f.Block(index); b.Kind == Heading && f.LineOf(b) == line {
		end, hasCommand := f.sectionEnd(index)
		return line, end, hasCommand
	}
	index = f.CommandAt(index)
	if index < 0 {
		return 0, 0, false
	}
	from = f.LineOf(f.Block(index))
	return from, from + 1, true
}

// sectionEnd returns the line after the section whose heading has an index, and whether the section has a command.
func (f *File) sectionEnd(index int) (end int, hasCommand bool) {
	_, depth := f.Block(index).Title()
	for _, b := range f.Blocks(index + 1) {
		hasCommand = hasCommand || b.Kind == Command
		if b.Kind != Heading {
			continue
		}
		if _, next := b.Title(); next <= depth {
			return f.LineOf(b), hasCommand
		}
	}
	return f.height, hasCommand
}
