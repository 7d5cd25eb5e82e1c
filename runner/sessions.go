package runner

import (
	"shout/project/plan"
	"shout/runner/shell"
	"shout/runner/terminal"
)

// starter returns what starts the kind of session that a plan asks for.
func starter(p *plan.Plan) shell.Starter {
	switch p.Session.Kind {
	case plan.Piped:
		ending := shell.Ending{Optional: -1, RefusesLateOutput: p.Session.RefusesLateOutput}
		if p.Session.LastIsOptional {
			ending.Optional = len(p.Steps) - 1
		}
		return shell.Piped(ending)
	case plan.OnTerminal:
		size := p.Session.Terminal
		return terminal.Options{Columns: size.Columns, Rows: size.Rows, Color: size.Color}.Start
	default:
		return shell.Start
	}
}
