package expect

// Alignment returns the first of Alignments.
func (c *Comparison) Alignment() *Alignment { return c.Alignments()[0] }

// Join returns the lines [from, to), of which there must be some, with newlines between them.
func (l Lines) Join(from, to int) string { return l.text[l.starts[from] : l.starts[to]-1] }

// Wildcards returns what each "..." within an expected line matches in an actual one.
func (t *Transcript) Wildcards(expected, actual string) []string {
	texts, _ := newMatcher(t.Read(expected)).texts(actual)
	return texts
}
