package watchdog

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync/atomic"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
)

const (
	// A log grows by some hundred bytes for each event. Memory that grows by more than this is out of proportion.
	fairPerEvent = 16 << 10
	// Nodes may take this much just to start, however low the limit is.
	fairAtStart = 16 << 20
	// The runtime needs about this much besides the heap.
	runtimeOverhead = 32 << 20
)

// A gauge holds the live heap to a limit. Its sizes are in bytes, and leave out ballast.
type gauge struct {
	limit   int64
	tenancy Tenancy

	previous int64 // the heap at the last look
	foreign  int64 // what other tests held at the last census

	// The event that was in progress when the limit was passed, if it has not ended since, and the heap at that time.
	pending     *Watch
	pendingStep int
	pendingHeap int64
}

// A growth is the point from which a run's memory is measured: its start, or the last time that the heap was low.
type growth struct {
	seen bool
	step int
	heap int64
}

// weighsRuns is set where a death cannot be tried again in a new process. There each run reads the heap as it begins,
// so that it is not charged with what others have left since the last look.
var weighsRuns atomic.Bool

func (g *growth) begin() {
	if weighsRuns.Load() {
		g.seen = true
		g.heap, _ = readHeap()
	}
}

func newGauge(megabytes uint64, tenancy Tenancy) *gauge {
	weighsRuns.Store(tenancy == Shared && megabytes > 0)
	g := &gauge{limit: int64(megabytes << 20), tenancy: tenancy}
	if tenancy == Alone && g.limit > 0 {
		// Left to itself, the collector would let a heap that is near the limit double.
		ceiling := g.limit + g.limit/4 + int64(garbage.Ballast()) + runtimeOverhead
		debug.SetMemoryLimit(min(ceiling, debug.SetMemoryLimit(-1)))
		// Each sample of the heap costs passing runs some time, and a census needs no more than this many.
		const samples = 256
		runtime.MemProfileRate = int(g.limit / samples)
	}
	g.previous, _ = readHeap()
	return g
}

// readHeap returns the size of all objects, and of those that the last collection kept.
func readHeap() (heap, live int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	ballast := int64(garbage.Ballast())
	return int64(samples[0].Value.Uint64()) - ballast, int64(samples[1].Value.Uint64()) - ballast
}

func (g *gauge) check(runs []*Watch) *Alarm {
	if g.limit == 0 {
		return nil
	}
	heap, live := readHeap()
	g.note(runs, heap)
	if slices.Contains(runs, g.pending) && g.pending.steps == g.pendingStep {
		return g.checkPending(heap)
	}
	g.pending = nil
	// Garbage does not count, and a collection to find out about it is worth its time only after some growth.
	allowed := g.limit + g.foreign
	if heap <= allowed || live <= allowed && heap < live+g.limit/4 || g.tenancy == Shared && len(runs) == 0 {
		return nil
	}
	return g.examine(runs, heap)
}

func (g *gauge) note(runs []*Watch, heap int64) {
	for _, w := range runs {
		if !w.growth.seen {
			w.growth = growth{seen: true, heap: g.previous}
		}
		// From as low as a quarter, no single slice reaches the limit by doubling.
		if heap <= max(g.limit/4, w.growth.heap) {
			w.growth.step, w.growth.heap = w.steps, heap
		}
	}
	g.previous = heap
}

// examine finds out whether a heap that seems to be over the limit is so, and whose fault that is.
func (g *gauge) examine(runs []*Watch, heap int64) *Alarm {
	runtime.GC()
	_, live := readHeap()
	owners := takeCensus()
	if g.tenancy == Shared {
		g.foreign = owners.foreign
	}
	held := live - g.foreign
	if held <= g.limit {
		return nil
	}
	if owners.nodes > max(held/2, fairAtStart) && slices.ContainsFunc(runs, func(w *Watch) bool { return g.ranAway(w, min(heap, live)) }) {
		return g.runaway(owners.largest)
	}
	// One handler can also fill the simulator's memory, as by sending for ever. That shows if it goes on doing so.
	for _, w := range runs {
		step := w.steps
		if !w.Traced && slices.Contains(look(), w) && w.steps == step {
			g.pending, g.pendingStep = w, step
			g.pendingHeap, _ = readHeap()
			return nil
		}
	}
	return g.outgrown()
}

func (g *gauge) outgrown() *Alarm {
	return &Alarm{Cause: Outgrown, Message: fmt.Sprintf(
		"the work needs more than %d MB of memory, and no node's is running away; raise %s", g.limit>>20, MemoryVariable)}
}

// ranAway reports whether the heap has grown to some size out of all proportion to a run's events.
func (g *gauge) ranAway(w *Watch, heap int64) bool {
	events := int64(w.steps - w.growth.step)
	return !w.Traced && heap-w.growth.heap > max(g.limit/4, events*fairPerEvent)
}

func (g *gauge) checkPending(heap int64) *Alarm {
	if heap-g.pendingHeap < max(g.limit/2, fairAtStart) {
		return nil
	}
	culprit, _ := takeStacks().culprit(g.pending)
	if culprit.Tested() == nil {
		return g.outgrown()
	}
	return g.runaway(culprit.Tested())
}

func (g *gauge) runaway(frames []traceback.Frame) *Alarm {
	site := handler(frames)
	return &Alarm{Cause: Runaway, Site: site, Stack: traceback.Format(frames), Message: fmt.Sprintf(
		"runaway memory in or below %s: the heap is over %d MB (the limit %s)", site, g.limit>>20, MemoryVariable)}
}
