package kernel

import (
	"math"
	"math/bits"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

type inputKind uint8

const (
	messageInput inputKind = iota
	timerInput
	callInput    // body is a func() to run as a handler
	syncInput    // a blocking sync completes
	syncedInput  // a non-blocking sync completes
	controlInput // body is a func() that belongs to no node
)

// An input is something that will happen to a node.
type input struct {
	body        any
	kind        inputKind
	typ         trace.Name
	to, from    int16 // instances
	incarnation int32
	arg         int32 // a timer's or sync's id, or the step in which a message set out
	cause       int32 // in the trace
	nextFree    int32 // while its slot is free: see queue.free
}

// A ticket orders an input: by time, then by the order of scheduling. Its low bits say where the input is kept.
type ticket struct{ at, order uint64 }

const (
	slotBits = 22
	// MaxPending is the most events that can wait at once.
	MaxPending = 1 << slotBits
)

func newTicket(at time.Duration, order uint64, slot int32) ticket {
	return ticket{uint64(at), order<<slotBits | uint64(slot)}
}

// before is 1 if t comes before u. It has no branch, for the outcome cannot be predicted.
func (t ticket) before(u ticket) uint64 {
	_, borrow := bits.Sub64(t.order, u.order, 0)
	_, borrow = bits.Sub64(t.at, u.at, borrow)
	return borrow
}

// The sorted list takes a ticket while it is shorter than these. A long plan of control events leaves room for inputs.
const (
	roomForInputs   = 64
	roomForControls = 40
)

// queue holds small tickets over a pool of inputs, which never move. The tickets lie in a short sorted list, which is
// faster than a heap and is all that a small cluster needs. Those for which it has no room lie in a binary heap.
type queue struct {
	sorted [roomForInputs]ticket // so many as few says, with the earliest last
	few    int
	heap   []ticket
	inputs []input
	free   int32 // the slot that was freed last, from 1, or 0 if none is free
}

// allot returns a zero input, which the caller fills in, and its slot. On the hot paths it does so field by field: a literal
// is built on the stack and copied, and a wide load of what narrow stores have just written stalls the processor.
func (q *queue) allot() (*input, int32) {
	if q.free == 0 {
		q.addSlot()
	}
	slot := q.free - 1
	in := &q.inputs[slot]
	q.free = in.nextFree
	*in = input{}
	return in, slot
}

func (q *queue) addSlot() {
	if len(q.inputs) == MaxPending {
		panic(errFlood)
	}
	q.inputs = append(q.inputs, input{})
	q.free = int32(len(q.inputs))
}

// pushSorted adds a ticket to the sorted list, which must have room.
func (q *queue) pushSorted(t ticket) {
	q.few++
	sorted := q.sorted[:q.few]
	i := len(sorted) - 1
	for ; i > 0 && sorted[i-1].at <= t.at; i-- {
		if sorted[i-1].at == t.at && sorted[i-1].order > t.order {
			break
		}
		sorted[i] = sorted[i-1]
	}
	sorted[i] = t
}

func (q *queue) pushHeap(t ticket) {
	q.heap = append(q.heap, t)
	rise(q.heap, len(q.heap)-1, t)
}

// first returns the earliest ticket, and whether it is in the sorted list. An empty queue's is later than any time.
func (q *queue) first() (t ticket, listed bool) {
	t.at = math.MaxUint64
	if len(q.heap) > 0 {
		t = q.heap[0]
	}
	if q.few > 0 && q.sorted[q.few-1].before(t) != 0 {
		return q.sorted[q.few-1], true
	}
	return t, false
}

// pop removes the ticket that first returned.
func (q *queue) pop(listed bool) {
	if listed {
		q.few--
	} else {
		q.popHeap()
	}
}

// redeem returns the input of a ticket that has been popped, and frees its slot. The result is valid until the next allot.
func (q *queue) redeem(t ticket) *input {
	slot := int32(t.order & (MaxPending - 1))
	in := &q.inputs[slot]
	in.nextFree, q.free = q.free, slot+1
	return in
}

// popHeap sinks the hole to the bottom, then lets the last ticket rise from there: it rarely goes far.
func (q *queue) popHeap() {
	heap, n, hole := q.heap, len(q.heap)-1, 0
	for child := 1; child < n; child = 2*hole + 1 {
		child += int(heap[child+1].before(heap[child]))
		heap[hole] = heap[child]
		hole = child
	}
	rise(heap, hole, heap[n])
	q.heap = heap[:n]
}

func rise(heap []ticket, hole int, t ticket) {
	for hole > 0 {
		parent := (hole - 1) >> 1
		if t.before(heap[parent]) == 0 {
			break
		}
		heap[hole] = heap[parent]
		hole = parent
	}
	heap[hole] = t
}
