package sim

import (
	"math/bits"
	"time"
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
	typ         Name
	to, from    int16 // instances
	incarnation int32
	arg         int32 // a timer's or sync's id, or the step in which a message set out
	cause       int32 // in the trace
}

// A ticket orders an input: by time, then by the order of scheduling. Its low bits say where the input is kept.
type ticket struct{ at, order uint64 }

const (
	slotBits   = 22
	maxPending = 1 << slotBits
)

// before is 1 if t comes before u. It has no branch, for the outcome cannot be predicted.
func (t ticket) before(u ticket) uint64 {
	_, borrow := bits.Sub64(t.order, u.order, 0)
	_, borrow = bits.Sub64(t.at, u.at, borrow)
	return borrow
}

// queue is a binary heap of small tickets over a pool of inputs, which never move.
type queue struct {
	heap   []ticket
	inputs []input
	free   []uint32
}

// push schedules an input, which the caller fills in.
func (q *queue) push(at time.Duration, order uint64) *input {
	var slot uint32
	if n := len(q.free) - 1; n >= 0 {
		slot, q.free = q.free[n], q.free[:n]
	} else {
		if len(q.inputs) == maxPending {
			panic(errFlood)
		}
		slot = uint32(len(q.inputs))
		q.inputs = append(q.inputs, input{})
	}
	t := ticket{uint64(at), order<<slotBits | uint64(slot)}
	q.heap = append(q.heap, t)
	rise(q.heap, len(q.heap)-1, t)
	return &q.inputs[slot]
}

// pop removes the first input. The result is valid until the next push.
func (q *queue) pop() *input {
	heap := q.heap
	slot := uint32(heap[0].order & (maxPending - 1))
	n := len(heap) - 1
	// Sink the hole to the bottom, then let the last ticket rise from there: it rarely goes far.
	hole := 0
	for child := 1; child < n; child = 2*hole + 1 {
		child += int(heap[child+1].before(heap[child]))
		heap[hole] = heap[child]
		hole = child
	}
	rise(heap, hole, heap[n])
	q.heap = q.heap[:n]
	q.free = append(q.free, slot)
	return &q.inputs[slot]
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
