package parser

import (
	"errors"
	"fmt"
	"strings"

	"shout/parser/shellscan"
	"shout/parser/suggest"
)

// Directive is a parsed "@name …" block. Ranges have lines counted from the block's first.
type Directive struct {
	// Spec is nil, and Name empty, for an unknown directive.
	Spec *DirectiveSpec
	Name string
	// SharesLine is set if the directive's first or last line may hold something else, such as the end of a comment.
	SharesLine bool
	// NameRange covers the "@" and the name.
	NameRange Range
	// Key is the name that the directive defines, if it defines one.
	Key      string
	KeyRange Range
	// Value is the rest, with continuation lines joined.
	Value string
	// ValueLines are the parts of Value as they stand in the block.
	ValueLines []Fragment
}

// ValueRange returns the range from the value's start to its end.
func (d Directive) ValueRange() Range {
	first, last := d.ValueLines[0], d.ValueLines[len(d.ValueLines)-1]
	return Range{first.Pos, Pos{last.Line, last.Col + len(last.Text)}}
}

// Directive parses a Setting block. ok is false if the directive is unknown or malformed.
func (b *Block) Directive() (d Directive, ok bool) {
	d, problems := parseDirective(b.Text())
	d.SharesLine = b.inComment
	d.NameRange = b.inSource(d.NameRange)
	d.KeyRange = b.inSource(d.KeyRange)
	for i, line := range d.ValueLines {
		d.ValueLines[i].Col += b.Margin(line.Line)
	}
	return d, len(problems) == 0
}

// directiveOn returns the directive that line would be above the first command, or nil.
func directiveOn(line string) *DirectiveSpec {
	if line == "" || line[0] != '@' {
		return nil
	}
	name := firstField(line[1:])
	for i := range Directives {
		if Directives[i].Name == name {
			return &Directives[i]
		}
	}
	return nil
}

// isLateDirective reports whether line is an error below the first command.
func isLateDirective(line string) bool {
	d := directiveOn(line)
	return d != nil && !d.IsOutputBelow
}

func firstField(text string) string {
	if end := strings.IndexAny(text, blanks+"\u00a0"); end >= 0 {
		return text[:end]
	}
	return text
}

// skipBlanks returns the column of the first character at or after col that is not blank.
func skipBlanks(line string, col int) int {
	return len(line) - len(strings.TrimLeft(line[col:], blanks+"\u00a0"))
}

// continued reports whether the directive goes on after line.
func (d *DirectiveSpec) continued(line string) bool {
	line = strings.TrimRight(line, blanks)
	return d.form == definition && strings.HasSuffix(line, `\`) || d.form == shellLine && shellscan.Joins(line)
}

func parseDirective(source string) (Directive, []Problem) {
	line, _ := cutLine(source)
	line = strings.TrimRight(line, blanks)
	d := Directive{Spec: directiveOn(line)}
	if d.Spec == nil {
		return d, []Problem{unknownDirective(line)}
	}
	d.Name = d.Spec.Name
	d.NameRange = Span(0, 0, 1+len(d.Name))
	err := d.readValue(source, d.readKey(line))
	if err == nil {
		err = d.Spec.check(d)
	}
	if err == nil {
		return d, nil
	}
	return d, []Problem{{
		Range: Span(0, 0, len(line)), Code: "bad-directive",
		Message: fmt.Sprintf("@%s: %v; write %s", d.Name, err, d.Spec.Usage),
		Fix:     d.repair(line),
	}}
}

// readKey returns the column where the value starts.
func (d *Directive) readKey(line string) int {
	col := skipBlanks(line, 1+len(d.Name))
	end := col
	switch d.Spec.form {
	case assignment:
		if key, _, ok := strings.Cut(line[col:], "="); ok {
			d.Key = key
			end = col + len(key) + 1
		}
	case declaration:
		d.Key = firstField(line[col:])
		end = skipBlanks(line, col+len(d.Key))
	case definition:
		d.Key = strings.TrimSuffix(firstField(line[col:]), `\`)
		end = skipBlanks(line, col+len(d.Key))
	default:
	}
	d.KeyRange = Span(0, col, col+len(d.Key))
	return end
}

func (d *Directive) readValue(source string, col int) error {
	var (
		parts []string
		open  bool
	)
	for n, line := range eachLine(source, 0) {
		if isComment(line) {
			continue
		}
		line = strings.TrimRight(line, blanks)
		open = d.Spec.continued(line)
		if open {
			line = line[:len(line)-1]
		}
		if n > 0 {
			col = 0
			if d.Spec.form == definition {
				col = skipBlanks(line, 0)
			}
		}
		col = min(col, len(line))
		d.ValueLines = append(d.ValueLines, Fragment{Pos{n, col}, line[col:]})
		parts = append(parts, line[col:])
	}
	if d.Spec.form == definition {
		d.Value = strings.Trim(strings.Join(parts, "\n"), "\n")
	} else {
		d.Value = strings.Join(parts, "")
	}
	if open {
		return errors.New(`the final "\" has no line to continue on`)
	}
	return nil
}

// repair mends the two slips that have one reading: "@env A = 1" and "@timeout 30".
func (d *Directive) repair(line string) *Fix {
	if key := strings.TrimSpace(strings.TrimPrefix(d.Key, "export ")); d.Spec.form == assignment && shellscan.IsName(key) {
		value := d.Value
		if strings.HasSuffix(d.Key, " ") {
			value = strings.TrimLeft(value, blanks)
		}
		return Replace("Change to "+key+"=…", Span(0, d.KeyRange.Start.Col, len(line)), key+"="+value)
	}
	if d.Name == "timeout" {
		return addSeconds(d.Value, d.ValueRange())
	}
	return nil
}

func unknownDirective(line string) Problem {
	word := firstField(line)
	names := make([]string, len(Directives))
	for i, d := range Directives {
		names[i] = "@" + d.Name
	}
	p := Problem{
		Range: Span(0, 0, len(word)), Code: "unknown-directive",
		Message: fmt.Sprintf("unknown directive %.40s%s", word, suggest.OneOf(word, names)),
	}
	if nearest, likely := suggest.Nearest(word, names); likely {
		p.Fix = Replace("Change to "+nearest, p.Range, nearest)
	}
	return p
}

// ParseRow reads the value of @each as "NAME=value" strings.
func ParseRow(text string) ([]string, error) {
	words, err := shellscan.Fields(text)
	for _, word := range words {
		if name, _, ok := strings.Cut(word, "="); !ok || !shellscan.IsName(name) {
			return nil, fmt.Errorf("%q is not NAME=value", word)
		}
	}
	return words, err
}
