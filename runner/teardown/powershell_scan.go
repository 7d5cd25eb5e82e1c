package teardown

import (
	"regexp"
	"slices"
	"strings"

	"shout/parser/lazy"
)

// script is PowerShell code as it is being read. No Go library parses PowerShell,
// so this follows only strings, comments, brackets and variables.
type script struct {
	code  string
	usage usage
	// functions holds the assignments that outlast a call, by the function's name in lower case.
	functions map[string][]assignment
	// words are the bare words, in lower case. Any may be a call.
	words []string

	// open holds the brackets and strings that the scan is within, innermost last.
	open []opening
	// function is the name of one whose body has yet to start.
	function string
	// setFrom holds the offset from which each assigned variable has its value.
	setFrom map[string]int
	// tested is a variable whose "if" has yet to reach its block.
	tested string
}

type opening struct {
	closer string
	// function names the function whose body this is, and tested a variable that its "if" found set.
	function, tested string
	isParameters     bool
}

// psVariablePattern has a drive and a name in its first two groups, or in its last two.
const psVariablePattern = `\$(?:\{(?:(\w+):)?(\w+)\}|(?:(\w+):)?(\w+))`

var (
	psVariable    = lazy.Regexp(`^` + psVariablePattern)
	psAnyVariable = lazy.Regexp(psVariablePattern)
	psWord        = lazy.Regexp(`^[\w-]+`)
	// psInert matches a comment, an escaped character, or a string in which nothing is expanded.
	psInert    = lazy.Regexp("^(?s:<#.*?#>|#[^\n]*|`.|@'\n.*?\n'@|'[^']*')")
	psFunction = lazy.Regexp(`^(?i:function|filter)\s+(?:\w+:)?([\w-]+)`)
	// psAssignment follows the first variable of "$a = x", "$a, $b = x" and "$a ??= x".
	psAssignment = lazy.Regexp(`^(?:\s*,\s*\$[\w:]+)*\s*(?:\?\?)?=\s*((?:'[^']*'|"[^"]*"|[^;\n}])*)`)
	psLoop       = lazy.Regexp(`^\s+(?i:in)\s`)
	psDefault    = lazy.Regexp(`^\s*\?\?`)
	psLiteral    = lazy.Regexp(`^(?:'([^']*)'|"([^"$]*)"|@\(\)|@\{|\$null)$`)
	psTestEnd    = lazy.Regexp(`^\s*\)\s*\{`)
	psTestStart  = lazy.Regexp(`(?i)\bif\s*\(\s*(?:\$null\s+-ne\s+)?$`)
	// psSetter matches a cmdlet, parameter or method that assigns the variable that it names.
	psSetter = lazy.Regexp(`^(?i:(?:(?:Set|New)-Variable(?:\s+-Name)?|-OutVariable)\s+['"]?(\w+)|` +
		`(?:(?:Set|New)-Item\s+(?:-Path\s+)?['"]?env:[/\\]?|SetEnvironmentVariable\(\s*['"])(\w+))`)
)

func scanPowerShell(code string) *script {
	s := &script{code: code, functions: map[string][]assignment{}, setFrom: map[string]int{}}
	s.usage.runsUnseenCode = true
	for at := 0; at < len(code); {
		at += s.token(at)
	}
	return s
}

func (s *script) innermost() opening {
	if len(s.open) == 0 {
		return opening{}
	}
	return s.open[len(s.open)-1]
}

// token reads what starts at an offset, and returns its length.
func (s *script) token(at int) int {
	rest := s.code[at:]
	closer := s.innermost().closer
	isInString := strings.Contains(closer, `"`)
	switch {
	case closer != "" && strings.HasPrefix(rest, closer):
		s.open = s.open[:len(s.open)-1]
		return len(closer)
	case strings.HasPrefix(rest, "$("):
		s.open = append(s.open, opening{closer: ")"})
		return 2
	case rest[0] == '$':
		return s.variable(at, isInString)
	case isInString && rest[0] == '`':
		return 2
	case isInString:
		return 1
	case strings.HasPrefix(rest, "@\"\n"):
		s.open = append(s.open, opening{closer: "\n\"@"})
		return 2
	case rest[0] == '"':
		s.open = append(s.open, opening{closer: `"`})
	case rest[0] == '(':
		isParam := len(s.words) > 0 && s.words[len(s.words)-1] == "param" && strings.HasSuffix(strings.ToLower(s.before(at)), "param")
		s.open = append(s.open, opening{closer: ")", isParameters: s.function != "" || isParam})
	case rest[0] == '{':
		s.open = append(s.open, opening{closer: "}", function: s.function, tested: s.tested})
		s.function = ""
		s.tested = ""
	case rest[0] == '#' && at > 0 && !strings.ContainsRune(" \t\n;(){}", rune(s.code[at-1])):
		// Within a word, it starts no comment.
	default:
		return max(1, len(psInert().FindString(rest)), s.word(at))
	}
	return 1
}

// before returns the little that precedes an offset, less blanks at its end.
func (s *script) before(at int) string { return strings.TrimRight(s.code[max(0, at-40):at], " \t") }

func (s *script) word(at int) int {
	rest := s.code[at:]
	if match := psFunction().FindStringSubmatch(rest); match != nil {
		s.function = strings.ToLower(match[1])
		return len(match[0])
	}
	if match := psSetter().FindStringSubmatch(rest); match != nil && match[1] != "" {
		s.assign(powerShell{}.shellName(match[1]), value{}, true, at+len(match[0]))
	} else if match != nil {
		s.assign(environmentPrefix+match[2], value{}, true, at+len(match[0]))
	}
	word := psWord().FindString(rest)
	if word != "" {
		s.words = append(s.words, strings.ToLower(word))
	}
	return len(word)
}

func (s *script) variable(at int, isInString bool) int {
	match := psVariable().FindStringSubmatch(s.code[at:])
	if match == nil {
		return 1
	}
	name, drive := powerShellName(match), strings.ToLower(match[1]+match[3])
	end := at + len(match[0])
	after := s.code[end:]
	if isInString {
		after = ""
	}
	outlastsCall := slices.Contains([]string{"env", "global", "script"}, drive)
	isTest := psTestEnd().MatchString(after) && psTestStart().MatchString(s.before(at)+" ")
	hasDefault := isTest || psDefault().MatchString(after)

	switch right := psAssignment().FindStringSubmatch(after); {
	case s.innermost().isParameters && !isInString && !strings.HasSuffix(s.before(at), "="):
		s.setFrom[name] = at
	case psLoop().MatchString(after):
		s.assign(name, value{}, outlastsCall, end)
	case right != nil && !extends(right[1], match[0]):
		if hasDefault {
			s.read(name, at, end, true)
		}
		s.assign(name, powerShellValue(right[1]), outlastsCall, end+len(right[0]))
	case right != nil:
		s.read(name, at, end, hasDefault)
		s.usage.extensions = append(s.usage.extensions, assignment{name: name, reach: maybe, value: powerShellValue(right[1])})
	default:
		s.read(name, at, end, hasDefault)
	}
	if isTest {
		s.tested = name
	}
	return len(match[0])
}

// powerShellName returns the name of the variable in a match of psVariablePattern.
func powerShellName(match []string) string {
	if strings.EqualFold(match[1]+match[3], "env") {
		return environmentPrefix + match[2] + match[4]
	}
	return powerShell{}.shellName(match[2] + match[4])
}

// extends reports whether the right side of an assignment joins the variable with more, as "$x:$env:A" does.
func extends(right, variable string) bool {
	isJoin := strings.HasPrefix(right, `"`) || strings.Contains(right, "+")
	bare := strings.Trim(variable, "${}")
	return isJoin && regexp.MustCompile(`(?i)\$\{?`+bare+`\b`).MatchString(right)
}

func powerShellValue(right string) value {
	if match := psLiteral().FindStringSubmatch(strings.TrimSpace(right)); match != nil {
		return literalValue(match[1] + match[2])
	}
	if strings.Contains(right, "??") {
		return value{}
	}
	return value{recipe: recipeOfText(strings.TrimSpace(right), psAnyVariable(), powerShellName)}
}

func (s *script) read(name string, start, end int, hasDefault bool) {
	if !hasDefault && slices.ContainsFunc(s.open, func(o opening) bool { return o.tested == name }) {
		return
	}
	from, isSet := s.setFrom[name]
	s.usage.reads = append(s.usage.reads, read{name: name, start: start, end: end, hasDefault: hasDefault, isSetFirst: isSet && from <= start})
}

// assign records an assignment that is complete at the offset end.
func (s *script) assign(name string, v value, outlastsCall bool, end int) {
	if _, isSet := s.setFrom[name]; !isSet {
		s.setFrom[name] = end
	}
	a := assignment{name: name, reach: always, value: v}
	if len(s.open) > 0 {
		a.reach = maybe
	}
	if i := slices.IndexFunc(s.open, func(o opening) bool { return o.function != "" }); i >= 0 {
		if !outlastsCall {
			return
		}
		s.functions[s.open[i].function] = append(s.functions[s.open[i].function], a)
		a.reach = never
	}
	if slices.Contains(s.words, "return") {
		a.reach = min(a.reach, maybe)
	}
	s.usage.assignments = append(s.usage.assignments, a)
	s.usage.emptyLooksUnset = append(s.usage.emptyLooksUnset, name)
}
