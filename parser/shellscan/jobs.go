package shellscan

import (
	"slices"
	"strings"
)

// SplitJobs cuts code that ends in "&" in two: the statements at its end that all go to the
// background, and whatever comes before them. So "cd x || exit; a & b &" gives "cd x || exit;"
// and " a & b &". A heredoc's body stays with its statement, and the jobs start on their own line number.
func SplitJobs(flavor Flavor, code string) (foreground, jobs string) {
	lines := strings.Split(code, "\n")
	var (
		start  cursor
		bodies []heredoc
		inJobs bool
	)
	for first := 0; first < len(lines); {
		next := first + 1
		s := scan(flavor, lines[first], func() (string, bool) {
			if next == len(lines) {
				return "", false
			}
			next++
			return lines[next-1], true
		})
		// Jobs on earlier lines belong to these, unless something else comes between.
		continues := inJobs && s.jobsStart == cursor{}
		if s.shape.Background && !continues {
			start = cursor{first + s.jobsStart.line, s.jobsStart.pos}
			bodies = s.bodiesAfter(s.jobsStart, first)
		}
		if !s.shape.Empty {
			inJobs = s.shape.Background
		}
		first = next
	}

	before := append(slices.Clone(lines[:start.line]), lines[start.line][:start.pos])
	after := append([]string{strings.Repeat("\n", start.line) + lines[start.line][start.pos:]}, lines[start.line+1:]...)
	next := 0
	var kept []string
	for _, body := range bodies {
		before = append(before, lines[body.firstLine:body.lastLine+1]...)
		kept = append(kept, after[next:body.firstLine-start.line]...)
		next = body.lastLine + 1 - start.line
	}
	return strings.Join(before, "\n"), strings.Join(append(kept, after[next:]...), "\n")
}

// bodiesAfter returns the heredocs that are announced before a cursor and written after it, with offset added to their lines.
func (s *scanner) bodiesAfter(at cursor, offset int) (bodies []heredoc) {
	for _, h := range s.bodies {
		if h.announced.before(at) && h.firstLine > at.line {
			h.firstLine += offset
			h.lastLine += offset
			bodies = append(bodies, h)
		}
	}
	return bodies
}
