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
	tookOver  bool
	runs      int
	collected uint64
	allocated = []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
)

// TakeOver makes Gap collect. From then on only one goroutine may run simulations.
func TakeOver() {
	tookOver = true
	AddBallast(2 * collectAfter) // It keeps the collector from starting first.
}

// Gap is called between runs.
func Gap() {
	if !tookOver {
		return
	}
	runs++
	if runs%lookEvery != 0 {
		return
	}
	metrics.Read(allocated)
	if now := allocated[0].Value.Uint64(); now-collected > collectAfter {
		collected = now
		runtime.GC()
	}
}
