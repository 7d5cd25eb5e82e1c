package runner

import (
	"shout/project/plan"
	"shout/runner/shell"
)

// starter returns what starts the kind of session that a plan asks for.
func starter(p *plan.Plan) shell.Starter {
	switch p.Session.Kind {
	case plan.Piped:
		ending := shell.Ending{Optional: -1, Prose: p.Session.RefusesLateOutput}
		if p.Session.LastIsOptional {
			ending.Optional = len(p.Steps) - 1
		}
		return shell.Cram(ending)
	default:
		return shell.Start
	}
}
