package vary

// pairLimit is the largest table that bestPairs may be asked to fill.
const pairLimit = 1 << 24

// unpaired stands for an item that has no partner.
const unpaired = -1

// bestPairs pairs some of rows items with some of columns positions, both in order, for the highest
// total. score gives the worth of one pair, or 0 if it cannot be, and the positions that it takes.
// It returns the position of each item.
func bestPairs(rows, columns int, score func(row, column int) (worth, width int)) []int {
	const (
		skipRow = iota
		skipColumn
		takePair
	)
	positions := make([]int, rows)
	for i := range positions {
		positions[i] = unpaired
	}
	steps := make([]uint8, rows*columns)
	// best[c] is the highest total from this row and column c on; below is the next row.
	best, below := make([]int, columns+1), make([]int, columns+1)
	for r := rows - 1; r >= 0; r-- {
		for c := columns - 1; c >= 0; c-- {
			step, total := uint8(skipRow), below[c]
			if best[c+1] >= total {
				step, total = skipColumn, best[c+1]
			}
			if worth, width := score(r, c); worth > 0 && worth+below[c+width] >= total {
				step, total = takePair, worth+below[c+width]
			}
			steps[r*columns+c] = step
			best[c] = total
		}
		best, below = below, best
	}
	for r, c := 0, 0; r < rows && c < columns; {
		switch steps[r*columns+c] {
		case skipRow:
			r++
		case skipColumn:
			c++
		default:
			positions[r] = c
			_, width := score(r, c)
			r++
			c += width
		}
	}
	return positions
}
