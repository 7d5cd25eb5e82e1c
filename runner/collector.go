package runner

import (
	"slices"
	"sync"

	"shout/expect/update"
	"shout/project/plan"
	"shout/runner/event"
)

// collector turns the runs of a file's tasks into events. A step that runs in
// several cases or repeats gets one result for each row, and results come in the
// file's order however the tasks overlap.
type collector struct {
	file *fileRun
	// runsOf holds, for each step, how many times it runs for one row.
	runsOf []int
	// holds is set if the events wait for the file's end, where an update may change them.
	holds bool

	mu   sync.Mutex // guards what follows
	rows []*rowResults
	// nextRow is the first row that has events to come.
	nextRow int
	// commands holds, by step, what an update needs from the rows so far.
	commands map[int]*commandRuns
	held     []event.Event
	// sharedFailures holds the shared commands that have failed in each case that is running.
	sharedFailures map[*task][]*plan.Step
}

// rowResults is what one row has not yet reported.
type rowResults struct {
	steps []stepRuns
	// nextStep is the first step whose result has not been reported in order.
	nextStep int
	runsLeft int
	others   otherEvents
}

// commandRuns is the runs of one step in all rows.
type commandRuns struct {
	update.Command
	rowsDone int
	failed   bool
}

func newCollector(f *fileRun) *collector {
	c := &collector{
		file: f, runsOf: make([]int, len(f.plan.Steps)), holds: f.suite.options.Update && f.plan.Format.Expectations,
		rows: make([]*rowResults, len(f.plan.Rows)), commands: map[int]*commandRuns{}, sharedFailures: map[*task][]*plan.Step{},
	}
	for i := range f.sequences {
		for index := range f.sequences[i].Indexes() {
			c.runsOf[index] += f.suite.options.Repeat
		}
	}
	return c
}

// coversFile reports whether every command of the file was selected.
func (c *collector) coversFile() bool {
	for i, runs := range c.runsOf {
		if step := &c.file.plan.Steps[i]; step.Write == nil && (runs == 0 || !c.file.selection.Has(step)) {
			return false
		}
	}
	return true
}

func (c *collector) row(index int) *rowResults {
	if c.rows[index] == nil {
		c.rows[index] = &rowResults{steps: make([]stepRuns, len(c.runsOf)), runsLeft: c.runsPerRow()}
	}
	return c.rows[index]
}

func (c *collector) runsPerRow() int { return len(c.file.sequences) * c.file.suite.options.Repeat }

// addStep takes one run's result for the step with an index.
func (c *collector) addStep(t *task, index int, result *event.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	options := &c.file.suite.options
	runs := &c.row(t.row).steps[index]
	if options.Mismatches {
		runs.keepComparison(t.order, result)
	}
	if c.runsOf[index] > options.Repeat {
		result.Case = t.sequence.Case
	}
	c.trackSharedFailures(t, &c.file.plan.Steps[index], result)
	runs.add(t.order, result)
	c.report(t.row, index)
	if !options.AnyOrder && runs.worst != nil {
		runs.worst = withoutPassingOutput(runs.worst)
	}
}

// trackSharedFailures puts a shared command's failure on the case's own results, since its one result cannot name every case.
func (c *collector) trackSharedFailures(t *task, step *plan.Step, result *event.Result) {
	switch {
	case t.sequence.Case == "":
	case step.Section == t.sequence.Case:
		result.SharedFailures = c.sharedFailures[t]
	case result.Verdict == event.Failed:
		c.sharedFailures[t] = append(c.sharedFailures[t], step)
	}
}

// addUnreached takes the news that a run ended without a result for a step.
func (c *collector) addUnreached(t *task, index int, fileSkipped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	runs := &c.row(t.row).steps[index]
	runs.ended++
	if !fileSkipped {
		runs.unfinished++
	}
	c.report(t.row, index)
}

// endRun takes a run's other events, once it has accounted for all its steps.
func (c *collector) endRun(t *task, others []event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.sharedFailures, t)
	row := c.row(t.row)
	row.others.add(t.order, others)
	row.runsLeft--
	c.reportInOrder()
}

// report emits what has become ready now that a step has had a run.
func (c *collector) report(row, index int) {
	if c.file.suite.options.AnyOrder && c.rows[row].steps[index].ended == c.runsOf[index] {
		c.reportStep(c.rows[row], index)
	}
	c.reportInOrder()
}

func (c *collector) reportInOrder() {
	for c.nextRow < len(c.rows) && c.rows[c.nextRow] != nil {
		row := c.rows[c.nextRow]
		for row.nextStep < len(row.steps) && row.steps[row.nextStep].ended == c.runsOf[row.nextStep] {
			c.reportStep(row, row.nextStep)
			row.nextStep++
		}
		if row.runsLeft > 0 {
			return
		}
		for _, e := range row.others.inOrder(c.runsPerRow()) {
			c.emit(e)
		}
		c.rows[c.nextRow] = nil
		c.nextRow++
	}
}

// reportStep emits the result of a step whose runs in a row have all ended, unless it has been.
func (c *collector) reportStep(row *rowResults, index int) {
	runs := row.steps[index]
	if runs.reported || runs.ended == 0 {
		return
	}
	row.steps[index] = stepRuns{ended: runs.ended, reported: true}
	step := &c.file.plan.Steps[index]
	selected := c.file.selection.Has(step)
	// A command that only prepares for the selected ones is reported if it fails.
	if result := runs.merged(); result != nil && (selected || result.Verdict == event.Failed && step.Rules.Skip == "") {
		c.emit(result)
	}
	if c.file.suite.options.Mismatches && selected {
		c.addToCommand(index, &runs)
	}
}

// addToCommand emits a step's Mismatch once all rows are in, if it has failed in any.
func (c *collector) addToCommand(index int, runs *stepRuns) {
	command := c.commands[index]
	if command == nil {
		command = &commandRuns{Command: update.Command{Repeated: c.file.suite.options.Repeat > 1}}
		c.commands[index] = command
	}
	slices.SortStableFunc(runs.comparisons, func(a, b orderedComparison) int { return a.order - b.order })
	for _, run := range runs.comparisons {
		command.Runs = append(command.Runs, run.comparison)
		command.failed = command.failed || !run.comparison.OK()
	}
	command.Unfinished += runs.unfinished
	command.rowsDone++
	if command.rowsDone < len(c.rows) {
		return
	}
	delete(c.commands, index)
	if command.failed {
		c.emit(&event.Mismatch{File: c.file.file, Plan: c.file.plan, Step: &c.file.plan.Steps[index], Command: &command.Command})
	}
}

func (c *collector) emit(e event.Event) {
	if !c.holds {
		c.file.suite.emit(e)
		return
	}
	if result, ok := e.(*event.Result); ok {
		e = withoutPassingOutput(result)
	}
	c.held = append(c.held, e)
}
