package watchdog

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// A census says who allocated the live heap, in bytes, by the samples that the runtime takes for its heap profile.
// What it does not count is the simulator's.
type census struct {
	nodes   int64
	foreign int64             // of tests, outside any simulation
	largest []traceback.Frame // the code under test that holds most
}

// takeCensus describes the heap as the last collection found it.
func takeCensus() (c census) {
	var most int64
	for _, record := range heapProfile() {
		size, stack := estimate(&record), stackOf(&record)
		switch ownerOf(stack, len(record.Stack()) == len(record.Stack0)) {
		case aTest:
			c.foreign += size
		case aNode:
			c.nodes += size
			if size > most {
				most, c.largest = size, stack.Tested()
			}
		}
	}
	return c
}

func heapProfile() []runtime.MemProfileRecord {
	const spare = 50 // for the records that are made meanwhile
	var records []runtime.MemProfileRecord
	for {
		count, fits := runtime.MemProfile(records, false)
		if fits {
			return records[:count]
		}
		records = make([]runtime.MemProfileRecord, count+spare)
	}
}

// estimate returns the bytes that a record stands for. The smaller an object, the less likely it is to be sampled.
func estimate(r *runtime.MemProfileRecord) int64 {
	if r.InUseObjects() <= 0 {
		return 0
	}
	sampled := float64(r.InUseBytes())
	chance := 1 - math.Exp(-sampled/float64(r.InUseObjects())/float64(runtime.MemProfileRate))
	return int64(sampled / chance)
}

func stackOf(r *runtime.MemProfileRecord) (g traceback.Goroutine) {
	frames := runtime.CallersFrames(r.Stack())
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		g.Frames = append(g.Frames, traceback.Frame{Function: f.Function, Place: fmt.Sprintf("%s:%d", f.File, f.Line)})
	}
	return g
}

type owner int

const (
	theSimulator owner = iota
	aNode
	aTest
)

// ownerOf says for whom a stack allocates. Of a deep stack only the inner part is known.
func ownerOf(stack traceback.Goroutine, deep bool) owner {
	// What a node writes to its disk is its own.
	stack.Frames = slices.DeleteFunc(slices.Clone(stack.Frames), func(f traceback.Frame) bool {
		return strings.HasPrefix(f.Name(), "journal.(*Log[")
	})
	viaSimulator := slices.ContainsFunc(stack.Frames, func(f traceback.Frame) bool { return traceback.IsSimulator(f.Function) })
	switch {
	case !viaSimulator && (stack.Calls("testing.") || stack.Calls("runtime.main")):
		return aTest
	case stack.InSimulator() || stack.Tested() == nil:
		return theSimulator
	case viaSimulator && !stack.Simulates() && !hostsGoroutines(stack) && !deep:
		return theSimulator // It has called a library or a service's model, between events or after them.
	}
	return aNode
}
