// Map order in quorumsim's bubbles. `simrun go` adds this file to internal/runtime/maps.
//
// A map of one group fills its slots in order, so only the starting slot needs a seed.
// A larger one is laid out by hashes, which depend on the process, the CPU and addresses;
// it is iterated over a snapshot of its keys, in an order that the runtime gives.

package maps

import (
	"internal/abi"
	"unsafe"
)

// Package runtime sets these when it is initialised.
var (
	SimOffset  func() (offset uint64, inside bool)
	SimOrder   func(t *abi.Type, keys unsafe.Pointer, n int) []int
	SimNoteKey func(t *abi.Type, key unsafe.Pointer)
)

// simSnapshotted in Iter.dirIdx says that Iter.group holds a *simSnapshot. The compiler
// knows the size of Iter, which therefore cannot have a field for it.
const simSnapshotted = -2

type simSnapshot struct {
	keys  unsafe.Pointer
	elems []unsafe.Pointer
	order []int
}

func simNote(typ *abi.MapType, key unsafe.Pointer) {
	if SimNoteKey != nil {
		SimNoteKey(typ.Key, abi.NoEscape(key))
	}
}

func (it *Iter) simInit() {
	if SimOffset == nil {
		return
	}
	offset, inside := SimOffset()
	if !inside {
		return
	}
	it.entryOffset = offset
	if it.m.dirLen == 0 {
		return
	}
	t := it.typ.Key
	s := &simSnapshot{keys: newarray(t, int(it.m.used)), elems: make([]unsafe.Pointer, it.m.used)}
	for i := range s.elems {
		it.Next()
		typedmemmove(t, unsafe.Add(s.keys, uintptr(i)*t.Size_), it.key)
		s.elems[i] = it.elem
	}
	s.order = SimOrder(t, s.keys, len(s.elems))
	it.group.data, it.dirIdx = unsafe.Pointer(s), simSnapshotted
}

// simNext looks each key up again, since the loop may have changed or deleted its entry.
func (it *Iter) simNext() {
	s, t := (*simSnapshot)(it.group.data), it.typ.Key
	for len(s.order) > 0 && it.clearSeq == it.m.clearSeq {
		i := s.order[0]
		s.order = s.order[1:]
		key := unsafe.Add(s.keys, uintptr(i)*t.Size_)
		var found bool
		it.key, it.elem, found = it.m.getWithKey(it.typ, key)
		if found {
			return
		}
		if !t.Equal(key, key) { // NaN, which nothing can find, change or delete
			it.key, it.elem = key, s.elems[i]
			return
		}
	}
	it.key, it.elem = nil, nil
}
