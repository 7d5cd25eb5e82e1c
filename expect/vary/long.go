package vary

import (
	"strings"

	"shout/expect"
)

// LongestLine is the most bytes of a line that are worth cutting into fields, which take fifty times its memory.
const LongestLine = 1 << 20

// keepByContext is Keep for a line that is too long to compare word by word.
// An open segment stays where the text just before it and just after it is still there.
func keepByContext(old []expect.Segment, line string) []expect.Span {
	// A segment covers at most reach bytes. Each miss is a search of the whole line, so only a few are allowed.
	const reach, mostMisses = 256, 16
	textAt := func(i int) string {
		if i < 0 || i >= len(old) {
			return ""
		}
		return old[i].Text
	}
	var spans []expect.Span
	from, misses := 0, 0
	for i, segment := range old {
		if !segment.IsOpen() || misses > mostMisses {
			continue
		}
		for _, context := range []int{64, 12} {
			before := textAt(i - 1)[max(0, len(textAt(i-1))-context):]
			after := textAt(i + 1)[:min(len(textAt(i+1)), context)]
			start := from + strings.Index(line[from:], before) + len(before)
			if start < from+len(before) {
				misses++
				continue
			}
			rest := line[start:min(len(line), start+reach+len(after))]
			length := strings.Index(rest, after)
			if i == len(old)-1 && start+len(rest) == len(line) {
				length = len(rest)
			}
			if length > 0 && segment.Accepts(rest[:length]) {
				spans = append(spans, expect.Span{Segment: segment, Start: start, End: start + length})
				from = start + length
				break
			}
			misses++
		}
	}
	return spans
}
