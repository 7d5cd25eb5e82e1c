package shellscan

// position is where the next word stands, which decides whether it can be a keyword.
type position uint8

const (
	atCommand     position = iota // a command may start
	afterOperator                 // a command must follow, on this line or a later one
	afterCompound                 // just after "fi", "}", ")" or the like
	inArguments
	inPattern // among the patterns of a case
)

// commandList is the state of one list of commands.
type commandList struct {
	*scanner
	position position
	// awaited holds the keyword that each open compound command needs next,
	// innermost last. "body" is the "do" of a for loop, for which "{" may stand.
	awaited []string
	// outermost is set for the list that is in no other.
	outermost bool
}

// list reads commands through the ")" that closes a nested list, or else
// through the first line that leaves nothing open.
func (s *scanner) list(nested bool) {
	defer s.nest()()
	l := commandList{scanner: s, outermost: !nested}
	l.endStatement(false)
	for s.skipBlanks(); !s.done; s.skipBlanks() {
		switch c := s.peek(0); {
		case c == '#':
			s.pos = len(s.line)
		case c == '\n':
			s.heredocBodies()
			if !nested && len(l.awaited) == 0 && l.position != afterOperator {
				return
			}
			s.advance()
			if l.position == inArguments || l.position == afterCompound {
				l.position = atCommand
			}
		case c == ')' && l.position != inPattern:
			s.pos++
			s.done = !nested || len(l.awaited) > 0
			s.shape = Shape{}
			return
		default:
			s.shape = Shape{}
			l.token(c)
		}
	}
}

func (l *commandList) token(c byte) {
	switch {
	case l.position == inPattern:
		l.pattern()
	case !endsWord(c):
		l.command()
	case l.take(";;&", ";;", ";&", ";|"):
		l.expect("esac", "esac", inPattern)
	case l.flavor != POSIX && l.take("<(", ">("):
		l.substitution()
		l.position = inArguments
	case l.take("<<<", "<&", "<>", ">&", ">|", ">>", "&>"):
		l.redirect()
	case l.take("<<"):
		l.announceHeredoc()
		l.position = inArguments
	case l.take("<", ">"):
		l.redirect()
	case l.take("("):
		l.parenthesis()
	case l.position <= afterOperator && l.flavor != Zsh:
		l.done = true // an operator with no command before it
	case l.take("&&", "||", "|&", "|"):
		l.position = afterOperator
	case l.take(";"):
		l.endStatement(false)
	case l.flavor == Zsh && l.take("&!", "&|"), l.take("&"):
		l.endStatement(true)
		l.shape.Background = true
	}
}

// endStatement notes that a new command may start. background is set after "&".
func (l *commandList) endStatement(background bool) {
	l.position = atCommand
	if l.outermost && len(l.awaited) == 0 && !background {
		l.jobsStart = l.cursor()
	}
}

func (l *commandList) redirect() {
	l.skipBlanks()
	if l.peek(0) == '\n' {
		l.done = true
	}
	l.word()
	l.position = inArguments
}

func (l *commandList) pattern() {
	switch {
	case l.take(")"):
		l.position = atCommand
	case endsWord(l.peek(0)):
		l.pos++
	case l.word() == "esac" && l.peek(0) != '|':
		l.expect("esac", "", afterCompound)
	}
}

// parenthesis reads what follows a "(" that starts a token.
func (l *commandList) parenthesis() {
	arithmetic := l.peek(0) == '('
	l.skipBlanks()
	switch {
	case l.take(")"):
		l.position = afterOperator // a function's body follows
	case l.position == inArguments:
		l.done = l.done || l.flavor != Zsh
		l.until(')', false)
	case arithmetic:
		l.until(')', false)
		l.position = afterCompound
	default:
		l.list(true)
		l.position = afterCompound
	}
}

func (l *commandList) innermost() string {
	if len(l.awaited) == 0 {
		return ""
	}
	return l.awaited[len(l.awaited)-1]
}

func (l *commandList) open(awaited string, next position) {
	l.awaited = append(l.awaited, awaited)
	l.position = next
}

// expect moves the innermost compound command on from awaiting one keyword to
// awaiting another, or closes it when there is none.
func (l *commandList) expect(from, to string, next position) {
	if l.innermost() != from {
		l.done = true
		return
	}
	l.awaited = l.awaited[:len(l.awaited)-1]
	l.position = next
	if to != "" {
		l.open(to, next)
	}
}

// command reads a word and acts on it if it is a keyword where it stands.
func (l *commandList) command() {
	word := "{"
	if l.flavor != Zsh || l.position == inArguments || !l.take("{") {
		word = l.word()
	}
	if l.position == inArguments && (word != "}" || l.flavor != Zsh) {
		return
	}
	// The short forms of zsh, and bash's "for …; { …; }", have no "then" or "do".
	head := l.innermost()
	if word != "do" && word != "then" && (head == "body" || l.position == afterCompound && (head == "do" || head == "then")) {
		l.expect(head, "", atCommand)
	}
	if !l.keyword(word) && !l.extendedKeyword(word) {
		l.position = inArguments
	}
}

func (l *commandList) keyword(word string) bool {
	switch word {
	case "if":
		l.open("then", atCommand)
	case "then":
		l.expect("then", "fi", atCommand)
	case "elif", "else":
		l.branch(word == "elif")
	case "while", "until":
		l.open("do", atCommand)
	case "for":
		l.loopHead()
	case "do":
		if l.innermost() == "body" {
			l.expect("body", "done", atCommand)
		} else {
			l.expect("do", "done", atCommand)
		}
	case "case":
		l.skipBlanks()
		l.word()
		l.open("esac", inPattern) // "in" passes for a pattern
	case "{":
		l.open("}", atCommand)
	case "fi", "done", "esac", "}":
		l.expect(word, "", afterCompound)
	case "!":
		l.position = atCommand
	default:
		return false
	}
	return true
}

// branch goes on with an "if", which in zsh's "if (…) {…} else {…}" has closed already.
func (l *commandList) branch(hasCondition bool) {
	switch short := l.flavor == Zsh && l.innermost() != "fi"; {
	case short && hasCondition:
		l.open("then", atCommand)
	case short:
		l.position = afterOperator
	case hasCondition:
		l.expect("fi", "then", atCommand)
	default:
		l.expect("fi", "fi", atCommand)
	}
}

func (l *commandList) extendedKeyword(word string) bool {
	switch zsh := l.flavor == Zsh; {
	case l.flavor == POSIX:
		return false
	case word == "[[":
		l.condition()
	case word == "select", zsh && word == "repeat":
		l.loopHead()
	case word == "function":
		l.skipBlanks()
		if l.peek(0) != '{' {
			l.word()
		}
		l.position = afterOperator
	case word == "time", word == "coproc":
		l.position = atCommand
	case zsh && word == "always" && l.position == afterCompound:
		l.position = afterOperator
	case zsh && word == "foreach":
		l.open("end", inArguments)
	case zsh && word == "end":
		l.expect("end", "", afterCompound)
	default:
		return false
	}
	return true
}

// loopHead reads what stands between "for" and its body.
func (l *commandList) loopHead() {
	l.open("body", afterCompound)
	l.skipBlanks()
	l.word()
	l.skipBlanks()
	switch {
	case l.take("("):
		l.until(')', false)
	case l.peek(0) == 'i' && l.peek(1) == 'n' && endsWord(l.peek(2)):
		l.position = inArguments
	}
}

// condition reads the rest of "[[ … ]]".
func (l *commandList) condition() {
	for !l.done {
		if endsWord(l.peek(0)) {
			l.advance()
		} else if l.word() == "]]" {
			break
		}
	}
	l.position = afterCompound
}
