package check

import (
	"iter"
	"math"

	"shout/parser"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// Found checks the files that a search found, and yields each problem with its file.
func Found(found *discover.Found) iter.Seq2[discover.Target, parser.Problem] {
	return func(yield func(discover.Target, parser.Problem) bool) {
		files := &source.Files{}
		// A setup file that is named alone is still one to the transcripts beside it.
		setups := found.Setups(files, true)
		for _, target := range found.Files {
			context := Context{Path: target.Path, Files: files, Settings: target.Settings}
			if uses, ok := setups[source.Real(target.Path)]; ok {
				context.UsedBy = &uses
			}
			for _, p := range checkTarget(target, context) {
				if !yield(target, p) {
					return
				}
			}
		}
	}
}

func checkTarget(target discover.Target, context Context) []parser.Problem {
	if target.Err != nil {
		return []parser.Problem{plan.Unreadable(target.Err)}
	}
	if !target.Format.Expectations && context.UsedBy == nil {
		_, problems := target.Format.Read(target.Path, context.Files, context.Settings)
		return problems
	}
	text, err := source.Read(target.Path)
	if err != nil {
		return []parser.Problem{plan.Unreadable(err)}
	}
	return New(context, text.Body).Problems(math.MaxInt)
}
