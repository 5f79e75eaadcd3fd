// Randomness and map order in quorumsim's bubbles. `simrun go` adds this file to package runtime.

package runtime

import (
	"internal/abi"
	"internal/runtime/maps"
	"unsafe"
)

// simStream is a SplitMix64 generator.
type simStream uint64

func simMix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (r *simStream) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	return simMix(uint64(*r))
}

func (r *simStream) below(n uint32) uint32 { return uint32(r.next() >> 32 * uint64(n) >> 32) }

// simSelectOrder is cheaprandn for the order in which select polls its cases.
func simSelectOrder(n uint32) uint32 {
	if s := simOf(getg()); s != nil {
		return s.ties.below(n)
	}
	return cheaprandn(n)
}

// simRand is the source of the top-level functions of math/rand and math/rand/v2.
//
//go:linkname simRand
func simRand() uint64 {
	if s := simOf(getg()); s != nil {
		return s.user.next()
	}
	return rand()
}

// simRead fills b in place of the operating system's generator, inside a bubble only.
//
//go:linkname simRead
func simRead(b []byte) bool {
	s := simOf(getg())
	if s == nil {
		return false
	}
	for i := range b {
		b[i] = byte(s.user.next())
	}
	return true
}

func init() { maps.SimOffset, maps.SimOrder, maps.SimNoteKey = simMapOffset, simOrder, simNoteKey }

// simMapOffset returns where an iteration starts. It depends on the turn and consumes no
// stream: a table that a library builds on first use must not change the rest of that run.
func simMapOffset() (offset uint64, inside bool) {
	s := simOf(getg())
	if s == nil {
		return 0, false
	}
	return simMix(s.seed ^ simMix(s.turns)), true
}

// simNoteKey ranks the pointers in a key that is being stored. An address differs from
// run to run; the order in which pointers were last stored does not.
//
//go:linkname simNoteKey
func simNoteKey(t *abi.Type, key unsafe.Pointer) {
	s := simOf(getg())
	if s == nil || !t.Pointers() {
		return
	}
	switch t.Kind() {
	case abi.Pointer, abi.Chan, abi.UnsafePointer:
		if s.ranks == nil {
			s.ranks = map[uintptr]uint64{}
		}
		s.rank++
		s.ranks[*(*uintptr)(key)] = s.rank
	case abi.Interface:
		if dynamic, value := simUnbox(t, key); dynamic != nil {
			simNoteKey(dynamic, value)
		}
	case abi.Array:
		array := t.ArrayType()
		for i := range array.Len {
			simNoteKey(array.Elem, add(key, i*array.Elem.Size_))
		}
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			simNoteKey(field.Typ, add(key, field.Offset))
		}
	}
}

// simUnbox returns the type and address of the value in the interface at p.
func simUnbox(t *abi.Type, p unsafe.Pointer) (*abi.Type, unsafe.Pointer) {
	box := (*eface)(p)
	dynamic := box._type
	if dynamic == nil {
		return nil, nil
	}
	if len(t.InterfaceType().Methods) > 0 {
		dynamic = (*iface)(p).tab.Type
	}
	if dynamic.IsDirectIface() {
		return dynamic, unsafe.Pointer(&box.data)
	}
	return dynamic, box.data
}

// simOrder returns the order in which to visit an array of n keys: sorted, which removes
// every trace of hashes and addresses, and then shuffled by the seed.
//
//go:linkname simOrder
func simOrder(t *abi.Type, keys unsafe.Pointer, n int) []int {
	s := simOf(getg())
	order, merged := make([]int, n), make([]int, n)
	for i := range order {
		order[i] = i
	}
	key := func(i int) unsafe.Pointer { return add(keys, uintptr(order[i])*t.Size_) }
	for width := 1; width < n; width *= 2 {
		for start := 0; start < n; start += 2 * width {
			middle, end := min(start+width, n), min(start+2*width, n)
			for out, left, right := start, start, middle; out < end; out++ {
				if right == end || left < middle && s.compare(t, key(left), key(right)) <= 0 {
					merged[out] = order[left]
					left++
				} else {
					merged[out] = order[right]
					right++
				}
			}
		}
		order, merged = merged, order
	}
	offset, _ := simMapOffset()
	shuffle := simStream(offset)
	for i := range order {
		j := shuffle.below(uint32(i + 1))
		order[i], order[j] = order[j], order[i]
	}
	return order
}

// compare is a total order on the values of a comparable type, the same on every machine.
func (s *simBubble) compare(t *abi.Type, a, b unsafe.Pointer) (order int) {
	switch t.Kind() {
	case abi.String:
		return simCompare(*(*string)(a), *(*string)(b))
	case abi.Pointer, abi.Chan, abi.UnsafePointer:
		return simCompare(s.ranks[*(*uintptr)(a)], s.ranks[*(*uintptr)(b)])
	case abi.Interface:
		ta, va := simUnbox(t, a)
		tb, vb := simUnbox(t, b)
		if ta != tb || ta == nil {
			return simCompare(simTypeName(ta), simTypeName(tb))
		}
		return s.compare(ta, va, vb)
	case abi.Array:
		array := t.ArrayType()
		for i := uintptr(0); i < array.Len && order == 0; i++ {
			order = s.compare(array.Elem, add(a, i*array.Elem.Size_), add(b, i*array.Elem.Size_))
		}
		return order
	case abi.Struct:
		for _, field := range t.StructType().Fields {
			if order == 0 {
				order = s.compare(field.Typ, add(a, field.Offset), add(b, field.Offset))
			}
		}
		return order
	}
	switch t.Size_ { // a number or a bool, by its bits
	case 1:
		return simCompare(*(*uint8)(a), *(*uint8)(b))
	case 2:
		return simCompare(*(*uint16)(a), *(*uint16)(b))
	case 4:
		return simCompare(*(*uint32)(a), *(*uint32)(b))
	}
	for at := uintptr(0); at < t.Size_ && order == 0; at += 8 {
		order = simCompare(*(*uint64)(add(a, at)), *(*uint64)(add(b, at)))
	}
	return order
}

func simTypeName(t *abi.Type) string {
	if t == nil {
		return ""
	}
	return toRType(t).pkgpath() + toRType(t).string()
}

func simCompare[T string | uint8 | uint16 | uint32 | uint64](a, b T) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	return 0
}
