package check

import (
	"iter"
	"math"

	"shout/parser"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// Report is what a check has to say of one file.
type Report struct {
	Target discover.Target
	// File is nil for a file that could not be read, or that holds no commands.
	File     *parser.File
	Problems []parser.Problem
}

// Found checks the files that a search found.
func Found(found *discover.Found) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		files := &source.Files{}
		// A setup file that is named alone is still one to the transcripts that use it.
		setups := found.Setups(files, discover.InProject)
		dirs := source.RealDirs{}
		for _, target := range found.Files {
			context := Context{Path: target.Path, Files: files, Settings: target.Settings}
			if uses, ok := setups[dirs.Real(target.Path)]; ok {
				context.UsedBy = &uses
			}
			file, problems := checkTarget(target, context)
			if !yield(Report{target, file, problems}) {
				return
			}
		}
	}
}

func checkTarget(target discover.Target, context Context) (*parser.File, []parser.Problem) {
	if target.Err != nil {
		return nil, []parser.Problem{plan.Unreadable(target.Err)}
	}
	if !target.Format.Expectations && context.UsedBy == nil {
		_, problems := target.Format.Read(target.Path, context.Files, context.Settings)
		return nil, problems
	}
	text, err := source.Read(target.Path)
	if err != nil {
		return nil, []parser.Problem{plan.Unreadable(err)}
	}
	checker := New(context, text.Body)
	if err := plan.CheckLimits(checker.File); err != nil {
		return nil, []parser.Problem{plan.Unreadable(err)}
	}
	return checker.File, checker.Problems(math.MaxInt)
}
