//go:build linux && (amd64 || arm64)

package linux

import (
	"runtime"
	"strings"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// Computing takes no time, so nothing could happen between two statements of a goroutine that does not block. On Linux anything
// can. While the simulator asks for it, goroutines lose the processor just before they take a lock, at some places.

// placesPerPreempted is among how many places one is chosen. A request passes a few hundred, and should still be served.
const placesPerPreempted = 24

// callers are the innermost return addresses of a goroutine.
type callers = [4]uintptr

var preemption struct {
	seed    uint64
	longest int64
	delays  map[callers]int64 // zero at the places that are not chosen
}

func preempt(seed uint64, longest int64) {
	preemption.seed, preemption.longest, preemption.delays = seed, longest, map[callers]int64{}
	process.WatchLocks(longest > 0)
}

// AtLock chooses places by the names of functions, so that a scenario outlasts an edit of the program.
func (kernel) AtLock(stack callers) {
	delay, known := preemption.delays[stack]
	if !known {
		place := placeOf(stack)
		hash := preemption.seed
		for _, letter := range []byte(place) {
			hash = (hash ^ uint64(letter)) * 0x9e3779b97f4a7c15
			hash ^= hash >> 32
		}
		if hash%placesPerPreempted == 0 {
			delay = 1 + int64(hash/placesPerPreempted%uint64(preemption.longest))
			emit(frame.Frame{Kind: frame.Preempted, Name: place, A: delay})
		}
		preemption.delays[stack] = delay
	}
	if delay > 0 {
		process.Sleep(delay)
	}
}

// placeOf names the function that takes a lock, and its caller.
func placeOf(stack callers) string {
	var names []string
	frames := runtime.CallersFrames(stack[:])
	for more := true; more && len(names) < 2; {
		var f runtime.Frame
		f, more = frames.Next()
		if f.Function != "" && !strings.HasPrefix(f.Function, "sync.") {
			names = append(names, f.Function[strings.LastIndexByte(f.Function, '/')+1:])
		}
	}
	return strings.Join(names, ", called from ")
}
