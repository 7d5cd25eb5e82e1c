package expect

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/parser/suggest"
)

// Mistake is a line that is read as expected output, and was probably not meant so. An update must not remove it.
type Mistake struct {
	Line int
	// Message names the line and the repair.
	Message string
}

// UnmatchedLines yields each expected line that did not come, with its alignment.
func (c *Comparison) UnmatchedLines() iter.Seq2[*Alignment, *Expected] {
	return func(yield func(*Alignment, *Expected) bool) {
		if c.OutputOK {
			return
		}
		for _, a := range c.Alignments() {
			for _, op := range a.Ops {
				for w := op.Want; w < op.WantEnd && op.Differs(); w++ {
					if !yield(a, &a.Want[w]) {
						return
					}
				}
			}
		}
	}
}

// Mistakes returns the first few mistakes of a case that failed.
func (c *Comparison) Mistakes() []Mistake {
	const few = 3
	var mistakes []Mistake
	add := func(line int, text string) {
		mistakes = append(mistakes, Mistake{Line: line, Message: fmt.Sprintf("line %d %s", line+1, text)})
	}
	for _, run := range c.Case.Stray[:min(len(c.Case.Stray), few)] {
		add(run.Line, "is indented like output, but does not follow its command; unindent it if it is prose, or else move it to straight after the command")
	}
	first, last, isUnprompted := c.Case.Unprompted()
	var printed []shape
	for a, want := range c.UnmatchedLines() {
		if isUnprompted && int(want.Line) <= last {
			add(first, `looks like more of the command, which is not finished; start each line of it with "> ", or delete what is output that no longer comes`)
			break
		}
		if len(mistakes) >= few {
			break
		}
		if err := c.Notation.unsupported(want.Text); err != nil {
			add(int(want.Line), err.Error())
			continue
		}
		isPrompt := a.Input != nil && a.Input.Line == int(want.Line)
		found, repair := shapeOf(want.Text, c.Notation)
		if found == ordinary || a.Stderr || isPrompt {
			continue
		}
		if printed == nil {
			printed = c.printedShapes()
		}
		if !slices.Contains(printed, found) {
			add(int(want.Line), repair+", or delete the line if it is output that no longer comes")
		}
	}
	return mistakes
}

func (c *Comparison) printedShapes() []shape {
	shapes := []shape{ordinary}
	for _, a := range c.Alignments() {
		for g := range a.Got.Len() {
			if found, _ := shapeOf(a.Got.At(g), c.Notation); !slices.Contains(shapes, found) {
				shapes = append(shapes, found)
			}
		}
	}
	return shapes
}

// shape is what a line of output looks like.
type shape uint8

const (
	ordinary shape = iota
	commandWithoutSpace
	indentedCommand
	continuation
	directive
	indentedMark
)

// shapeOf returns what a line looks like, and how to make it that.
func shapeOf(line string, notation Notation) (shape, string) {
	// Invisible characters come with text that is pasted from the web.
	text := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	isIndented := len(text) < len(line)
	switch {
	case isIndented && parser.IsCommand(text):
		return indentedCommand, "looks like a command, but is indented; remove the indentation"
	case lacksSpace(text, notation) && isIndented:
		return commandWithoutSpace, `looks like a command; remove the indentation and put a space after "$"`
	case lacksSpace(text, notation):
		return commandWithoutSpace, fmt.Sprintf(`looks like a command without the space after "$"; write %.60q`, "$ "+text[1:])
	case parser.IsContinuation(text) && isIndented:
		return continuation, "looks like more of a command, but is indented; remove the indentation"
	case parser.IsContinuation(text):
		return continuation, `looks like more of a command, but the command is finished; start it with "$ ", or end the line above with "\"`
	case isIndented && parser.IsMark(text) && notation.HasDirectives():
		return indentedMark, "looks like a mark, but is indented; remove the indentation"
	case strings.HasPrefix(text, "@") && notation.HasDirectives():
		if name, ok := directiveMeant(text); ok {
			return directive, fmt.Sprintf("looks like the directive @%s, but directives belong at the top; move it above the first command", name)
		}
	}
	return ordinary, ""
}

// lacksSpace reports whether text reads like "$echo", and not like a price, a variable or a placeholder.
func lacksSpace(text string, notation Notation) bool {
	code, hasDollar := strings.CutPrefix(text, "$")
	if !hasDollar || code == "" || parser.IsCommand(text) || notation.Enabled().PlaceholderAt(text).End > 0 {
		return false
	}
	if name := code[:shellscan.NameLength(code)]; name != "" {
		isVariable := len(name) > 1 && name == strings.ToUpper(name)
		return !isVariable || strings.HasPrefix(code[len(name):], "=")
	}
	isWildcard := strings.HasPrefix(code, parser.Ellipsis)
	return !isWildcard && (strings.IndexByte(`./~"'([!:\$`, code[0]) >= 0 || strings.HasPrefix(code, "{ "))
}

// directiveMeant returns the directive that a line starts with, or that its first word is a slip for.
func directiveMeant(text string) (string, bool) {
	word := strings.Fields(text)[0][1:]
	names := make([]string, len(parser.Directives))
	for i := range parser.Directives {
		names[i] = parser.Directives[i].Name
	}
	name, isNear := suggest.Nearest(word, names)
	// Most short words are within two letters of "env", "def", "var" or "tty", so for those only the order may be wrong.
	sameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(strings.ToLower(word)))), slices.Sorted(slices.Values([]byte(name))))
	return name, isNear && (sameLetters || len(name) > 4 && shellscan.IsName(word))
}
