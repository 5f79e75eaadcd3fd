// Package watchdog notices a node that never returns, or that takes memory without bound.
// It is the only wall-clock limit in a run.
package watchdog

import (
	"fmt"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

var busy, beats atomic.Int64

// Enter is called before a bounded number of events are run.
func Enter() {
	busy.Add(1)
	beats.Add(1)
}

// Leave is called after them.
func Leave() { busy.Add(-1) }

// Limits are how far nodes may go.
type Limits struct {
	Patience time.Duration // for one batch of events
	Memory   uint64        // bytes of heap
}

// Default are limits that no sound node comes near.
var Default = Limits{Patience: 10 * time.Second, Memory: 2 << 30}

// An Alarm says which limit was passed.
type Alarm struct {
	Hang    bool // otherwise memory
	Message string
}

// Wait blocks until a limit is passed while nodes run.
func Wait(limits Limits) Alarm {
	const tick = 50 * time.Millisecond
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	// Ticks are counted, not the clock read, so that a suspended process or machine is not taken for a hang.
	for last, still := beats.Load(), time.Duration(0); ; {
		time.Sleep(tick)
		if now := beats.Load(); now != last || busy.Load() == 0 {
			last, still = now, 0
		} else if still += tick; still >= limits.Patience {
			return Alarm{true, fmt.Sprintf("a handler has not returned for %s: an endless loop, or it blocks", limits.Patience)}
		}
		if metrics.Read(heap); heap[0].Value.Uint64() > limits.Memory && busy.Load() > 0 {
			return Alarm{false, fmt.Sprintf("runaway memory: the nodes have taken over %d MB", limits.Memory>>20)}
		}
	}
}
