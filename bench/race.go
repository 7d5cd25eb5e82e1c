package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// contender is one way to do a workload.
type contender struct {
	dir  string
	args []string
	// status and proof, which must be in the output, show that it really did the work.
	status int
	proof  string
	// reset restores what a run changes.
	reset func()

	times []time.Duration
}

func (c *contender) run(prefix ...string) (output string) {
	if c.reset != nil {
		c.reset()
	}
	// A file, so that reading the output costs the contender no core.
	out := must(os.Create(root + "/output"))
	args := append(prefix, c.args...) //nolint:gocritic // a new slice is meant
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, out, out
	start := time.Now()
	err := cmd.Run()
	c.times = append(c.times, time.Since(start))
	check(out.Close())
	output = string(must(os.ReadFile(out.Name())))
	if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(output, c.proof) {
		log.Panicf("%.200s: %v, want status %d and %q in:\n%.2000s", fmt.Sprint(c.args), err, c.status, c.proof, output)
	}
	return output
}

// race runs the contenders in turn, after a run of each to warm the caches. A nil one is left out.
func race(contenders ...*contender) {
	for round := range *runs + 1 {
		for _, c := range contenders {
			// Three runs are enough of one that is far behind.
			if c != nil && (len(c.times) < 3 || c.times[0] < 3*time.Second) {
				c.run()
				if round == 0 {
					c.times = nil
				}
			}
		}
	}
}

func (c *contender) median() time.Duration { return median(c.times) }

// launchFlag makes this program a small parent for another. A child's peak
// memory starts from its parent's, and the benchmark itself is large.
const launchFlag = "-launch"

func launch(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	_ = cmd.Run() // its status is passed on
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Printf("\n%d MB", (peak+512)/1024)
	os.Exit(cmd.ProcessState.ExitCode())
}

// memory returns the peak of the contender's largest process.
func (c *contender) memory() string {
	times := c.times
	output := c.run(must(os.Executable()), launchFlag)
	c.times = times
	return output[strings.LastIndexByte(output, '\n')+1:]
}
