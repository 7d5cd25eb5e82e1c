package report

import (
	"fmt"
	"strings"

	"shout/expect"
	"shout/expect/update"
	"shout/parser"
	"shout/parser/lazy"
	"shout/runner/event"
)

// values says what the variables in the differing lines of a result stood for.
func values(r *event.Result) []Line {
	var lines []Line
	for _, value := range r.Comparison.Values() {
		if value.Unset {
			lines = append(lines, note("$%s is not set, so it matches nothing; set it, or give @var %[1]s a regular expression to capture it", value.Name))
			continue
		}
		line := note(`$%s is "%s"`, value.Name, Visible(clip(value.Text, headlineWidth)))
		if strings.Contains(value.Text, "\n") {
			line.Text += ", which matches nothing, since a name stands for a part of one line"
		}
		lines = append(lines, line)
	}
	return lines
}

// hints suggests repairs for a result that has a comparison.
func hints(r *event.Result) []Line {
	c := r.Comparison
	var texts []string
	for _, mistake := range c.Mistakes() {
		// An update that was refused has said so already.
		if !strings.Contains(r.Reason, mistake.Message) {
			texts = append(texts, mistake.Message)
		}
	}
	texts = append(texts, statusAsOutputHint(c), notFoundHint(r))
	if !r.WholeFile && !strings.HasPrefix(r.Reason, "not updated") {
		texts = append(texts, varyingHint(c))
	}
	var lines []Line
	for _, text := range texts {
		if text != "" {
			lines = append(lines, note("hint: %s", Visible(text)))
		}
	}
	return lines
}

// statusAsOutputHint is for a command whose last line of output is written as its status.
func statusAsOutputHint(c *expect.Comparison) string {
	if c.OutputOK || c.Case.StatusLine < 0 {
		return ""
	}
	status := "[" + c.Case.Status.String() + "]"
	output := strings.TrimRight(c.Output, "\n")
	if output[strings.LastIndexByte(output, '\n')+1:] != status {
		return ""
	}
	for _, a := range c.Alignments() {
		if !a.Stderr && a.Input == nil && a.Differs() && a.Ops[len(a.Ops)-1].Differs() {
			return fmt.Sprintf(`%s on line %d is read as the exit status; if it is output, write \%[1]s`, status, c.Case.StatusLine+1)
		}
	}
	return ""
}

// saysNotFound matches what the shells and env print for a missing program.
var saysNotFound = lazy.Regexp(`not found|[Nn]o such file|not recognized`)

func notFoundHint(r *event.Result) string {
	const notFound = 127
	switch {
	case r.Comparison.Status != notFound || r.Comparison.Case.Status.Allows(notFound) && r.Comparison.Case.Status != parser.AnyStatus:
		return ""
	case r.Suggestion != "":
		return fmt.Sprintf("status 127 means that a program was not found; did you mean %q?", r.Suggestion)
	case r.Output != "" && !saysNotFound().MatchString(r.Output):
		// The output gives another cause. bash exits 127 after a failed ${x?} too.
		return ""
	}
	return `status 127 means that a program was not found; add its directory with --path, or call it by "$SHOUT_SOURCE_DIR/…"`
}

func varyingHint(c *expect.Comparison) string {
	builtins, ok := update.OnlyIncidental(c)
	if !ok {
		return ""
	}
	hint := fmt.Sprintf(`only a time, an id or a duration differs; "shout test -u --repeat 3" puts a wildcard (%s) where the output varies`, parser.Ellipsis)
	if len(builtins) > 0 {
		hint += `, or declare "@pattern ` + strings.Join(builtins, `" and "@pattern `) + `" and update`
	}
	return hint
}
