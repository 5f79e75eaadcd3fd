package watchdog

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// stacks are the goroutines of the process at one moment, apart from the watchdog's.
type stacks []traceback.Goroutine

func takeStacks() stacks {
	const least, most = 32 << 10, 64 << 20
	for size := least; ; size *= 4 {
		buffer := make([]byte, size)
		used := runtime.Stack(buffer, true)
		if used < size || size >= most {
			return traceback.Parse(string(buffer[:used]))[1:]
		}
	}
}

// working returns how many goroutines are using a processor, or waiting only for one.
func (all stacks) working() (count int) {
	for _, g := range all {
		if isWorking(g) {
			count++
		}
	}
	return count
}

// workingStates begin the states of a goroutine that waits for nothing but a processor or the collector.
var workingStates = []string{"running", "runnable", "preempted", "copystack", "GC ", "garbage collection", "wait for GC"}

func isWorking(g traceback.Goroutine) bool {
	return slices.ContainsFunc(workingStates, func(state string) bool { return strings.HasPrefix(g.State, state) })
}

// culprit returns the goroutine that a run is waiting for: the simulation's, or one of a node's own.
// It reports false if the run is no longer executing events.
func (all stacks) culprit(w *Watch) (traceback.Goroutine, bool) {
	// Goroutines have no names, but a stack shows the receiver of each method on it.
	receiver := fmt.Sprintf("(%p", w)
	runsIt := func(f traceback.Frame) bool {
		return f.Name() == "watchdog.(*Watch).Run" && strings.HasPrefix(f.Arguments, receiver)
	}
	at := slices.IndexFunc(all, func(g traceback.Goroutine) bool { return slices.ContainsFunc(g.Frames, runsIt) })
	if at < 0 {
		return traceback.Goroutine{}, false
	}
	if !hostsGoroutines(all[at]) {
		return all[at], true
	}
	for _, g := range all {
		hasTheTurn := isWorking(g) || g.State == "syscall"
		if hasTheTurn && g.Tested() != nil && !g.Simulates() && !g.Calls("testing.") {
			return g, true
		}
	}
	return all[at], true
}

func hostsGoroutines(g traceback.Goroutine) bool { return g.Calls("bubble.") }

// handler names the outermost frame, for a loop is caught now in one of the functions that it calls, now in another.
func handler(frames []traceback.Frame) string {
	if frames == nil {
		return "a handler"
	}
	return frames[len(frames)-1].Name()
}
