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
