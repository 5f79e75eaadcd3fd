// Package garbage moves garbage collection to the gaps between runs, in a process that does nothing else.
//
// A run leaves next to nothing behind, so a collection between two runs has little to mark and takes no time.
// One that starts by itself keeps the write barrier on until the scheduler gets round to it, many runs later.
package garbage

import (
	"runtime"
	"runtime/metrics"
)

const (
	collectAfter = 12 << 20 // bytes allocated
	lookEvery    = 4        // runs
)

var (
	ballast   []byte // never touched, so it takes no real memory; it keeps the collector from starting first
	runs      int
	collected uint64
	allocated = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
)

// TakeOver makes Gap collect. From then on only one goroutine may run simulations.
func TakeOver() { ballast = make([]byte, 2*collectAfter) }

// Gap is called between runs.
func Gap() {
	if ballast == nil {
		return
	}
	if runs++; runs%lookEvery != 0 {
		return
	}
	metrics.Read(allocated)
	if now := allocated[0].Value.Uint64(); now-collected > collectAfter {
		collected = now
		runtime.GC()
	}
}
