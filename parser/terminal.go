package parser

import (
	"fmt"
	"strconv"
	"strings"
)

// The largest terminal. Each cell takes over 200 bytes.
const (
	maxTerminalSide  = 1000
	maxTerminalCells = 100_000
)

// Terminal is the value of @tty.
type Terminal struct {
	Columns, Rows int
	Color         bool
}

// ParseTerminal reads "[COLUMNSxROWS] [color]".
func ParseTerminal(text string) (Terminal, error) {
	t := Terminal{Columns: 80, Rows: 24}
	sized := false
	for word := range strings.FieldsSeq(text) {
		if word == "color" {
			t.Color = true
			continue
		}
		first, second, _ := strings.Cut(word, "x")
		columns, columnsErr := strconv.Atoi(first)
		rows, rowsErr := strconv.Atoi(second)
		switch {
		case columnsErr != nil || rowsErr != nil:
			return t, fmt.Errorf(`%.40q is neither a size such as 80x24 nor "color"`, word)
		case sized:
			return t, fmt.Errorf("%s is a second size", word)
		case min(columns, rows) < 2 || max(columns, rows) > maxTerminalSide:
			return t, fmt.Errorf("the size %s is not from 2x2 to %[2]dx%[2]d", word, maxTerminalSide)
		case columns*rows > maxTerminalCells:
			return t, fmt.Errorf("the size %s has more than the limit of %d cells", word, maxTerminalCells)
		}
		t.Columns, t.Rows = columns, rows
		sized = true
	}
	return t, nil
}
