// Locks and Map in quorumsim's bubbles. `simrun go` adds this file to package sync.

package sync

import (
	"internal/abi"
	"unsafe"
)

//go:linkname simInside runtime.simInside
func simInside() bool

//go:linkname simHold runtime.simHold
//go:noescape
func simHold(sema *uint32)

//go:linkname simUnhold runtime.simUnhold
//go:noescape
func simUnhold(sema *uint32)

//go:linkname simNoteKey runtime.simNoteKey
//go:noescape
func simNoteKey(t *abi.Type, key unsafe.Pointer)

//go:linkname simOrder runtime.simOrder
func simOrder(t *abi.Type, keys unsafe.Pointer, n int) []int

func (m *Mutex) simTried(locked bool) bool {
	if locked {
		simHold(m.mu.SimSema())
	}
	return locked
}

func simNote(key any) { simNoteKey(abi.TypeFor[any](), unsafe.Pointer(&key)) }

func (m *Map) simRange(f func(key, value any) bool) {
	var keys []any
	m.m.Range(func(key, _ any) bool {
		keys = append(keys, key)
		return true
	})
	for _, i := range simOrder(abi.TypeFor[any](), unsafe.Pointer(unsafe.SliceData(keys)), len(keys)) {
		if value, ok := m.m.Load(keys[i]); ok && !f(keys[i], value) {
			return
		}
	}
}
