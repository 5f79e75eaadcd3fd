package watchdog

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/quorumsim/quorumsim/internal/traceback"
)

var busy, beats atomic.Int64

// Enter is called before a bounded number of events are run.
func Enter() {
	busy.Add(1)
	beats.Add(1)
}

// Leave is called after them.
func Leave() { busy.Add(-1) }

// The environment variables that set the limits.
const (
	HangVariable   = "QUORUMSIM_HANG"
	MemoryVariable = "QUORUMSIM_MEMORY_MB"
)

// Limits are how far nodes may go. Zero is no limit.
type Limits struct {
	Patience time.Duration // for one batch of events
	MemoryMB uint64        // of heap
}

// FromEnvironment returns the limits that the user has set, or else limits that no sound node comes near.
func FromEnvironment() (Limits, error) {
	hang, memory := cmp.Or(os.Getenv(HangVariable), "10s"), cmp.Or(os.Getenv(MemoryVariable), "2048")
	patience, err := time.ParseDuration(hang)
	if err != nil || patience < 0 {
		return Limits{}, fmt.Errorf("%s=%.40q is not a time such as 30s, or 0 for no limit", HangVariable, hang)
	}
	megabytes, err := strconv.ParseUint(memory, 10, 32)
	if err != nil {
		return Limits{}, fmt.Errorf("%s=%.40q is not a number of megabytes such as 4096, or 0 for no limit", MemoryVariable, memory)
	}
	return Limits{patience, megabytes}, nil
}

// An Alarm says which limit was passed. Its message and site do not depend on the moment at which it went off.
type Alarm struct {
	Hang    bool // otherwise memory
	Message string
	Site    string // the function that the message names
	Stack   string // of the code under test, at that moment
}

const tick = 50 * time.Millisecond

// Wait blocks until a limit is passed while nodes run.
func Wait(limits Limits) Alarm {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	// Ticks are counted, not the clock read, so that a suspended process or machine is not taken for a hang.
	for last, still := beats.Load(), time.Duration(0); ; {
		time.Sleep(tick)
		if now := beats.Load(); now != last || busy.Load() == 0 {
			last, still = now, 0
		} else if still += tick; limits.Patience > 0 && still >= limits.Patience {
			return hang(limits.Patience)
		}
		if metrics.Read(heap); limits.MemoryMB > 0 && heap[0].Value.Uint64() > limits.MemoryMB<<20 && busy.Load() > 0 {
			return glut(limits.MemoryMB)
		}
	}
}

func hang(patience time.Duration) Alarm {
	state, frames := culprit()
	a := Alarm{Hang: true, Site: handler(frames), Stack: traceback.Format(frames)}
	what := "an endless loop in or below " + a.Site
	if !isWorking(state) && frames != nil {
		a.Site = frames[0].Name()
		what = fmt.Sprintf("%s blocks (%s), which no handler may", a.Site, state)
	}
	a.Message = fmt.Sprintf("%s: no progress for %s (the limit %s)", what, patience, HangVariable)
	return a
}

func glut(megabytes uint64) Alarm {
	before := beats.Load()
	_, frames := culprit()
	a := Alarm{Stack: traceback.Format(frames)}
	// Memory that grows over many events is caught in whichever handler happens to run, so only one that stays is named.
	time.Sleep(tick)
	where := ""
	if beats.Load() == before && frames != nil {
		a.Site = handler(frames)
		where = " in or below " + a.Site
	}
	a.Message = fmt.Sprintf("runaway memory%s: the heap is over %d MB (the limit %s)", where, megabytes, MemoryVariable)
	return a
}

// handler names the outermost frame, for a loop is caught now in one of the functions that it calls, now in another.
func handler(frames []traceback.Frame) string {
	if frames == nil {
		return "a handler"
	}
	return frames[len(frames)-1].Name()
}

func isWorking(state string) bool {
	return !slices.ContainsFunc(waits, func(wait string) bool { return strings.HasPrefix(state, wait) })
}

// waits begin the states of a goroutine that waits for something other than the runtime.
var waits = []string{"chan ", "select", "sync.", "sleep", "IO wait"}

// culprit returns the goroutine in which the code under test is stuck: the simulation's, or one of a node's own.
func culprit() (state string, frames []traceback.Frame) {
	stacks := make([]byte, 4<<20)
	for _, g := range traceback.Parse(string(stacks[:runtime.Stack(stacks, true)])) {
		switch tested := g.Tested(); {
		case tested == nil:
		case g.Simulates() && !g.Calls("bubble."):
			return g.State, tested
		case frames == nil && isWorking(g.State):
			state, frames = g.State, tested
		}
	}
	return state, frames
}
