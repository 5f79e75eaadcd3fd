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
}

// A ticket orders an input: by time, then by the order of scheduling. Its low bits say where the input is kept.
type ticket struct{ at, order uint64 }

const (
	slotBits = 22
	// MaxPending is the most events that can wait at once.
	MaxPending = 1 << slotBits
)

// before is 1 if t comes before u. It has no branch, for the outcome cannot be predicted.
func (t ticket) before(u ticket) uint64 {
	_, borrow := bits.Sub64(t.order, u.order, 0)
	_, borrow = bits.Sub64(t.at, u.at, borrow)
	return borrow
}

// queue holds small tickets over a pool of inputs, which never move. The tickets lie in a binary heap, but for a few
// that are due soon: in a small cluster most messages come and go there, and never disturb the timers in the heap.
type queue struct {
	soon   [8]ticket // the first few, sorted with the earliest last
	few    int
	heap   []ticket
	inputs []input
	free   []uint32
}

// push schedules a zero input, which the caller fills in. On the hot paths it does so field by field: a literal is
// built on the stack and copied, and a wide load of what narrow stores have just written stalls the processor.
func (q *queue) push(at time.Duration, order uint64, soon bool) *input {
	var slot uint32
	if n := len(q.free) - 1; n >= 0 {
		slot, q.free = q.free[n], q.free[:n]
		q.inputs[slot] = input{}
	} else {
		if len(q.inputs) == MaxPending {
			panic(errFlood)
		}
		slot = uint32(len(q.inputs))
		q.inputs = append(q.inputs, input{})
	}
	t := ticket{uint64(at), order<<slotBits | uint64(slot)}
	if i := q.few; soon && i < len(q.soon) {
		for ; i > 0 && q.soon[i-1].at <= t.at; i-- { // Of equal times, t was scheduled last.
			q.soon[i] = q.soon[i-1]
		}
		q.soon[i] = t
		q.few++
	} else {
		q.heap = append(q.heap, t)
		rise(q.heap, len(q.heap)-1, t)
	}
	return &q.inputs[slot]
}

// first returns the earliest ticket, and whether it is among the few. An empty queue's is later than any time.
func (q *queue) first() (t ticket, soon bool) {
	t.at = math.MaxUint64
	if len(q.heap) > 0 {
		t = q.heap[0]
	}
	if q.few > 0 && q.soon[q.few-1].before(t) != 0 {
		return q.soon[q.few-1], true
	}
	return t, false
}

// pop removes the ticket that first returned. The result is valid until the next push.
func (q *queue) pop(t ticket, soon bool) *input {
	if soon {
		q.few--
	} else {
		q.popHeap()
	}
	slot := uint32(t.order & (MaxPending - 1))
	q.free = append(q.free, slot)
	return &q.inputs[slot]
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
