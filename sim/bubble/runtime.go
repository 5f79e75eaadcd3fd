package bubble

import (
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strings"
)

// scheduler is a bubble as the deterministic runtime offers it: a set of goroutines that
// run one at a time, on a clock of their own, and only during Run.
type scheduler interface {
	// Go queues f as a new goroutine.
	Go(f func())
	// Run sets the clock, in Unix nanoseconds, and runs goroutines until all are blocked
	// or have had that many turns, which leaves the bubble busy. Next is the time of the
	// earliest timer, or 0.
	Run(now int64, turns int) (next int64, busy bool)
	// Kill ends every goroutine without running its deferred calls.
	Kill()
}

// patched is nil on a stock runtime. The deterministic one adds a method to a type of
// package runtime, so that the same source builds on both.
var patched, _ = any(new(runtime.Frames)).(interface {
	NewSimBubble(seed uint64, panicked func(any)) any
})

// Check returns nil in a program that was built with the deterministic runtime, and otherwise
// an error that says how to build one. It is the value for a Target's Unavailable.
func Check() error {
	if patched != nil {
		return nil
	}
	info, _ := debug.ReadBuildInfo()
	return fmt.Errorf("this target runs goroutines and needs the deterministic runtime; get it with: simrun go %s", rebuild(info))
}

// rebuild returns the arguments of the go command that makes this program again.
func rebuild(info *debug.BuildInfo) string {
	switch {
	case info == nil || info.Path == "" || strings.HasSuffix(info.Path, ".test"):
		return "test ./..."
	case info.Main.Sum != "": // It came from a module proxy, not from a checkout.
		return "install " + info.Path + "@" + info.Main.Version
	case info.Main.Path == "": // It was built from a list of files.
		return "build ."
	}
	return "build -o " + path.Base(info.Path) + " ." + strings.TrimPrefix(info.Path, info.Main.Path)
}

// newScheduler returns an empty bubble. A goroutine that would die of a panic calls
// panicked, and nothing runs after it.
func newScheduler(seed uint64, panicked func(any)) scheduler {
	return patched.NewSimBubble(seed, panicked).(scheduler)
}
