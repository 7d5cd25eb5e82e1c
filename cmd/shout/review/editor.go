package review

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/fatih/color"

	"shout/parser/shellscan"
	"shout/runner/report"
)

// edit opens the user's editor at a failure, and waits for it to end.
func (s *session) edit(f *file, failed *failure) {
	path, line := report.Location(failed.result)
	if path == f.event.Path {
		line = f.lineNow(line)
	}
	editor := cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL"), "vi")
	// As for git, the variable is shell code. Nothing ends the editor, since it may hold unsaved text.
	cmd := exec.Command("/bin/sh", "-c", editor+` "$@"`, "sh")
	cmd.Args = append(cmd.Args, editorArguments(editor, path, line+1)...)
	if err := s.options.Terminal.Run(cmd); err != nil {
		s.say(fmt.Sprintf("the editor %q failed: %v", editor, err), color.FgRed)
	}
}

// editorArguments returns what opens a file at a line. Most editors take vi's "+LINE".
func editorArguments(editor, path string, line int) []string {
	program := ""
	if words, err := shellscan.Fields(editor); err == nil && len(words) > 0 {
		program = filepath.Base(words[0])
	}
	withLine := fmt.Sprintf("%s:%d", path, line)
	switch program {
	case "code", "code-insiders", "codium", "cursor":
		return []string{"--goto", withLine}
	case "hx", "helix", "subl", "zed":
		return []string{withLine}
	}
	return []string{fmt.Sprint("+", line), path}
}
