package runner

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"shout/parser"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
	"shout/runner/event"
)

const (
	// These are how long to read on after a hook that has left a process holding its output.
	// A failure gets longer, since only its output is shown.
	briefWait, failureWait = 5 * time.Millisecond, 500 * time.Millisecond
	// hookGrace is how long an interrupted hook gets between TERM and KILL.
	hookGrace = 2 * time.Second
)

// withHooks calls runTests between the "before" and "after" commands of each
// shout.toml that has a test among the targets. If a "before" fails, no test runs.
func (s *suite) withHooks(ctx context.Context, targets []discover.Target, runTests func()) {
	ready := true
	var toFinish []*config.Settings
	for _, project := range s.projectsWithHooks(targets) {
		if project.Before != "" {
			if !ready || ctx.Err() != nil {
				continue
			}
			ready = s.runBefore(ctx, project)
		}
		toFinish = append(toFinish, project)
	}
	if ready {
		runTests()
	}
	for _, project := range slices.Backward(toFinish) {
		if project.After != "" {
			s.runAfter(ctx, project)
		}
	}
}

func (s *suite) projectsWithHooks(targets []discover.Target) []*config.Settings {
	var projects []*config.Settings
	for _, target := range targets {
		project := target.Settings
		if project.Before+project.After == "" {
			continue
		}
		if !slices.ContainsFunc(projects, func(known *config.Settings) bool { return known.File == project.File }) && s.hasTest(target) {
			projects = append(projects, project)
		}
	}
	return projects
}

// hasTest reports whether a target has a command to run. Its plan cannot tell yet,
// because "before" may make its fixtures and setup files.
func (s *suite) hasTest(target discover.Target) bool {
	if target.Err != nil || !target.Format.Expectations {
		return target.Err == nil
	}
	text, err := s.options.Files.Read(target.Path)
	file := target.Format.Parse(text.Body, target.Settings.Dir)
	return err == nil && file.HasCommand()
}

// runBefore reports whether the command succeeded. A failure is reported as one of shout.toml, so that every report shows it.
func (s *suite) runBefore(ctx context.Context, project *config.Settings) bool {
	start := time.Now()
	output, err := s.runHook(ctx, project, "before", project.Before)
	if err == nil || ctx.Err() != nil {
		return err == nil
	}
	file := &event.File{Index: -1, Path: project.File, Name: source.Name(s.options.Dir, project.File)}
	step := &plan.Step{
		Case: parser.Case{Line: max(project.Line("before")-1, 0), Code: project.Before, StatusLine: -1},
		Path: project.File, Via: plan.OwnFile, Run: project.Before, AnyOutput: true, Rules: &plan.Rules{},
	}
	s.emit(&event.FileStart{File: file, Stop: func() {}})
	s.emit(&event.Result{
		File: file, Verdict: event.Failed, WholeFile: true, Step: step,
		Reason: fmt.Sprintf("before %v, so no test ran", err), Output: output, Duration: time.Since(start),
	})
	s.emit(&event.FileEnd{File: file, Duration: time.Since(start)})
	return false
}

func (s *suite) runAfter(ctx context.Context, project *config.Settings) {
	ctx, cancel := outlastInterrupt(ctx, 0)
	defer cancel()
	output, err := s.runHook(ctx, project, "after", project.After)
	if err != nil {
		name := source.Name(s.options.Dir, project.File)
		s.emit(&event.Warning{Message: fmt.Sprintf("%s:%d: after %v", name, project.Line("after"), err), Output: output})
	}
}

// runHook runs a command in sh, with the user's own environment. Its error follows the hook's name in a sentence.
func (s *suite) runHook(ctx context.Context, project *config.Settings, name, code string) (output string, err error) {
	s.emit(&event.HookStart{Name: name, Code: code, Path: project.File})
	printed, err := newHookOutput()
	if err != nil {
		return "", fmt.Errorf("could not start: %w", err)
	}

	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", code)
	cmd.Dir = filepath.Dir(project.File)
	cmd.Stdout, cmd.Stderr = printed.writer, printed.writer
	// In a session of its own, what it leaves running does not get the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = hookGrace
	err = s.runWatched(cmd)
	if err == nil {
		printed.finish(briefWait)
		return "", nil
	}
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // there may be none left
	}
	return printed.finish(failureWait), describeHookError(err)
}

// runWatched runs a command that ends if shout is killed. What it leaves running when it has finished lives on.
func (s *suite) runWatched(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = s.pool.Watch(cmd.Process.Pid) // the first test reports a watchdog that cannot start
	defer s.pool.Unwatch(cmd.Process.Pid)
	return cmd.Wait()
}

func describeHookError(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	switch {
	case !ok:
		return fmt.Errorf("could not run: %w", err)
	case exit.Exited():
		return fmt.Errorf("failed with status %d", exit.ExitCode())
	}
	return fmt.Errorf("was stopped by a %w", exit)
}
