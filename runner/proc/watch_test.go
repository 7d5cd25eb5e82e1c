package proc

import (
	"os"
	"slices"
	"testing"
)

// This program holds every shell's output, so as a stranger it would be taken for a filter and waited for.
func TestThisProgramIsNoStranger(t *testing.T) {
	// To a Watch that knows no ids every process is new, as after the ids have wrapped around.
	_, strangers := new(Watch).New(-1)
	if slices.Contains(strangers, os.Getpid()) {
		t.Errorf("%d is among %v", os.Getpid(), strangers)
	}
}
