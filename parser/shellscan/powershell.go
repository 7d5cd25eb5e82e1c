package shellscan

import "strings"

// readPowerShell is Read for PowerShell. It follows brackets, strings, comments
// and the characters that carry a line over.
func readPowerShell(line string, more func() (string, bool)) Shape {
	var (
		depth  int
		closer string // what ends the open string or comment
	)
	for ok := true; ok; line, ok = more() {
		var last byte
		for i := 0; i < len(line); i++ {
			rest := line[i:]
			switch {
			case closer != "":
				// A here-string ends only at the start of a line.
				if strings.HasPrefix(rest, closer) && (i == 0 || !strings.HasSuffix(closer, "@")) {
					i += len(closer) - 1
					closer = ""
					last = 0
				} else if closer == `"` && rest[0] == '`' {
					i++
				}
			case strings.HasPrefix(rest, "<#"):
				closer = "#>"
			case rest[0] == '#' && (i == 0 || endsWord(line[i-1])):
				i = len(line)
			case rest == `@"`, rest == "@'":
				i++
				closer = rest[1:] + "@"
			case rest[0] == '"', rest[0] == '\'':
				closer = rest[:1]
			case rest[0] == '`' && len(rest) > 1:
				i++
				last = 0
			case rest[0] != ' ' && rest[0] != '\t':
				last = rest[0]
				depth += strings.Count("({", rest[:1]) - strings.Count(")}", rest[:1])
			}
		}
		if closer == "" && depth <= 0 && strings.IndexByte("`|,=", last) < 0 {
			return Shape{}
		}
	}
	return Shape{Open: true}
}
