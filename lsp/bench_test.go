package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// BenchmarkKeystrokeBesideAWholeFile types into a file of 100,000 lines right after asking about all of it.
// It reports the time from the keystroke to its diagnostics.
func BenchmarkKeystrokeBesideAWholeFile(b *testing.B) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "## Section %d\n$ echo hello\nhello\n# a comment\n$ for n in 1 2; do\n>   echo $n\n> done\n1\n...\n\n", i)
	}
	for _, method := range []string{"documentSymbol", "codeLens", "semanticTokens/full"} {
		b.Run(method, func(b *testing.B) {
			e := start(b, nil, modern)
			e.open("a.shout", text.String())
			e.call("textDocument/codeLens", object{"textDocument": e.document("a.shout")}, nil)
			at := position{Line: 50_001, Character: 2}
			var times []time.Duration
			for version := 2; b.Loop(); version++ {
				request := e.Start("textDocument/"+method, object{"textDocument": e.document("a.shout")})
				typed := time.Now()
				e.Notify("textDocument/didChange", object{
					"textDocument":   object{"uri": e.uri("a.shout"), "version": version},
					"contentChanges": []object{{"range": span{at, at}, "text": "x"}},
				})
				if err := e.Until(func() bool { return e.versions["a.shout"] == version }); err != nil {
					b.Fatal(err)
				}
				times = append(times, time.Since(typed))
				_ = e.Finish(request, nil)
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms/keystroke")
			b.ReportMetric(times[len(times)*9/10].Seconds()*1000, "ms/p90")
		})
	}
}
