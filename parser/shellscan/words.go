package shellscan

import "strings"

// maxDepth bounds recursion on absurdly nested input.
const maxDepth = 500

// scanner is a cursor over lines that arrive on demand.
type scanner struct {
	flavor   Flavor
	line     string
	pos      int
	more     func() (string, bool)
	heredocs []heredoc // announced on this line; their bodies follow it
	depth    int
	done     bool // the lines ran out, or there was a syntax error
	shape    Shape

	// lines counts those before the present one.
	lines int
	// jobsStart is where the statements start that have so far all ended in "&".
	jobsStart cursor
	// bodies holds the heredocs that were read.
	bodies []heredoc
}

// cursor is a byte in a line. The command's first line is 0.
type cursor struct{ line, pos int }

func (s *scanner) cursor() cursor { return cursor{s.lines, s.pos} }

func (c cursor) before(other cursor) bool {
	return c.line < other.line || c.line == other.line && c.pos < other.pos
}

type heredoc struct {
	delimiter string
	quoted    bool
	stripTabs bool
	announced cursor
	// firstLine and lastLine bound the body, with its delimiter.
	firstLine, lastLine int
}

// peek returns the byte ahead of the cursor by n, or a newline past the line's end.
func (s *scanner) peek(n int) byte {
	if s.pos+n < len(s.line) {
		return s.line[s.pos+n]
	}
	return '\n'
}

// take moves past the first of the tokens that is next, if any is.
func (s *scanner) take(tokens ...string) bool {
	for _, token := range tokens {
		if strings.HasPrefix(s.line[s.pos:], token) {
			s.pos += len(token)
			return true
		}
	}
	return false
}

func (s *scanner) nextLine() {
	line, ok := s.more()
	s.line, s.pos = line, 0
	s.lines++
	if !ok {
		s.done = true
		s.shape = Shape{Open: true}
	}
}

// advance moves by one byte, or to the next line.
func (s *scanner) advance() {
	if s.pos < len(s.line) {
		s.pos++
	} else if !s.done {
		s.nextLine()
	}
}

// skipBlanks also skips line joins, which a shell removes before it sees words.
func (s *scanner) skipBlanks() {
	for !s.done {
		switch c := s.peek(0); {
		case c == ' ' || c == '\t':
			s.pos++
		case c == '\\' && s.peek(1) == '\n':
			s.nextLine()
		default:
			return
		}
	}
}

// nest counts one level of recursion, until the returned function is called.
func (s *scanner) nest() func() {
	s.depth++
	if s.depth > maxDepth {
		s.done = true
	}
	return func() { s.depth-- }
}

func endsWord(c byte) bool {
	switch c {
	case ' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')':
		return true
	}
	return false
}

// word reads one word and returns it as written, or "" if it spans lines.
func (s *scanner) word() string {
	line, start := s.line, s.pos
	braces := 0
	for !s.done {
		c := s.peek(0)
		switch {
		case c == '(' && s.pos > 0 && s.groupInWord():
			s.pos++
			s.until(')', s.line[s.pos-2] == '=')
			continue
		case endsWord(c):
		case c == '}' && s.flavor == Zsh && braces == 0 && s.pos > start && endsWord(s.peek(1)):
			// zsh closes a group in "{echo a}".
		default:
			switch c {
			case '{':
				braces++
			case '}':
				braces--
			}
			s.part(false)
			continue
		}
		break
	}
	if s.line != line || s.pos < start {
		return ""
	}
	return line[start:s.pos]
}

// groupInWord reports whether the "(" at the cursor opens an array or a pattern.
func (s *scanner) groupInWord() bool {
	before := s.line[s.pos-1]
	if s.flavor == POSIX || before != '=' && strings.HasPrefix(strings.TrimLeft(s.line[s.pos+1:], " \t"), ")") {
		return false
	}
	return s.flavor == Zsh || strings.IndexByte("=@!?*+", before) >= 0
}

// part reads one byte of a word, or one whole quotation or substitution.
func (s *scanner) part(inQuotes bool) {
	switch c := s.peek(0); {
	case c == '\\':
		s.pos++
		s.advance()
	case c == '\'' && !inQuotes:
		s.pos++
		s.literal('\'', false)
	case c == '"':
		s.pos++
		s.until('"', false)
	case c == '`':
		s.pos++
		s.literal('`', true)
	case c != '$':
		s.advance()
	case s.take("$$"):
	case !inQuotes && s.flavor != POSIX && s.take("$'"):
		s.literal('\'', true)
	case s.flavor != POSIX && s.take("$["):
		s.until(']', false)
	case s.take("$(("):
		s.pos--
		s.until(')', false)
	case s.take("$("):
		s.substitution()
	case s.take("${"):
		s.parameter(inQuotes)
	default:
		s.pos++
	}
}

// substitution reads the rest of "$(…)". A heredoc announced before it starts after it.
func (s *scanner) substitution() {
	outer := s.heredocs
	s.heredocs = nil
	s.list(true)
	s.heredocs = append(outer, s.heredocs...)
}

// literal reads through the closer of text in which nothing nests.
func (s *scanner) literal(closer byte, escapes bool) {
	for !s.done {
		c := s.peek(0)
		s.advance()
		if c == closer {
			return
		}
		if c == '\\' && escapes {
			s.advance()
		}
	}
}

// until reads through the closer of a double quote or a bracket.
func (s *scanner) until(closer byte, comments bool) {
	defer s.nest()()
	for !s.done {
		switch c := s.peek(0); {
		case c == closer:
			s.pos++
			return
		case c == '(' && closer == ')', c == '[' && closer == ']':
			s.pos++
			s.until(closer, false)
		case c == '#' && comments && (s.pos == 0 || endsWord(s.line[s.pos-1])):
			s.pos = len(s.line)
		default:
			s.part(closer == '"')
		}
	}
}

// parameter reads the rest of "${…}".
func (s *scanner) parameter(inQuotes bool) {
	defer s.nest()()
	// Between double quotes, bash alone pairs the single quotes in "${a:-it's}".
	inQuotes = inQuotes && s.flavor != Bash
	for !s.done && !s.take("}") {
		s.part(inQuotes)
	}
}

// announceHeredoc reads the delimiter that follows "<<".
func (s *scanner) announceHeredoc() {
	announced := s.cursor()
	stripTabs := s.take("-")
	s.skipBlanks()
	written := s.word()
	fields, _ := Fields(written)
	if len(fields) != 1 {
		s.done = true
		return
	}
	s.heredocs = append(s.heredocs, heredoc{delimiter: fields[0], quoted: fields[0] != written, stripTabs: stripTabs, announced: announced})
}

// heredocBodies reads the bodies announced on the line that just ended.
func (s *scanner) heredocBodies() {
	for _, h := range s.heredocs {
		h.firstLine = s.lines + 1
		for joined := false; !s.done; {
			s.nextLine()
			line := s.line
			if h.stripTabs {
				line = strings.TrimLeft(line, "\t")
			}
			if line == h.delimiter && !joined {
				break
			}
			joined = !h.quoted && Joins(line)
		}
		h.lastLine = s.lines
		s.bodies = append(s.bodies, h)
	}
	s.heredocs = nil
	s.pos = len(s.line)
}
