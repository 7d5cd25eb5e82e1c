package update_test

import (
	"fmt"
	"strings"
	"testing"

	"shout/expect/update"
)

func BenchmarkUpdate(b *testing.B) {
	const size = 100_000
	numbered := func(format string, step int) string {
		var text strings.Builder
		for i := range size {
			fmt.Fprintf(&text, format, i*step%size)
		}
		return text.String()
	}
	shuffled := outputs(numbered("job %d is done\n", 7919))
	patterns := declared("@pattern UUID", "@pattern TIMESTAMP", "@pattern DATE", "@pattern TIME", "@pattern DURATION", "@pattern HASH", `@var ID k\d+`)
	for name, c := range map[string]struct {
		text    string
		session session
	}{
		"plain":               {"$ x\n", session{options: declared(), runs: shuffled}},
		"patterns":            {"$ x\n", session{options: patterns, runs: shuffled}},
		"unordered":           {"#: unordered\n$ x\n" + numbered("job %d was old\n", 1), session{runs: shuffled}},
		"unordered-wildcards": {"#: unordered\n$ x\n" + numbered("job %d was ...\n", 1), session{runs: shuffled}},
		"learning":            {"$ x\n", session{runs: outputs(numbered("job %d by 101\n", 1), numbered("job %d by 202\n", 1)), repeated: true}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				command, f := c.session.command(b, c.text)
				if _, outcomes := update.Edits(f, []*update.Command{command}); outcomes[0].Refusal != nil {
					b.Fatal(outcomes[0].Refusal)
				}
			}
		})
	}
}
