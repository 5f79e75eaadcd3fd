package bench

import (
	"testing"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Both loads are the hold model of event queues: so many messages are in flight among five nodes,
// and each one that arrives makes its receiver send another, with a random latency.
const (
	nodes          = 5
	inFlight       = 32
	maxLatency     = 10 * time.Millisecond
	eventsPerSlice = 100_000
)

type event struct {
	at    time.Duration
	order uint64
	to    int
}

func (e *event) before(other *event) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

// eventHeap is a binary heap of values, with no interface call and no allocation.
type eventHeap []event

func (h *eventHeap) push(e event) {
	*h = append(*h, e)
	heap, hole := *h, len(*h)-1
	for parent := (hole - 1) / 2; hole > 0 && e.before(&heap[parent]); parent = (hole - 1) / 2 {
		heap[hole], hole = heap[parent], parent
	}
	heap[hole] = e
}

func (h *eventHeap) pop() event {
	heap, size := *h, len(*h)-1
	first, last, hole := heap[0], heap[size], 0
	for child := 1; child < size; child = 2*hole + 1 {
		if child+1 < size && heap[child+1].before(&heap[child]) {
			child++
		}
		if !heap[child].before(&last) {
			break
		}
		heap[hole], hole = heap[child], child
	}
	heap[hole], *h = last, heap[:size]
	return first
}

func bareHeap(*testing.B) load {
	var heap eventHeap
	var order uint64
	rand := sim.NewRand(1)
	send := func(now time.Duration, to int) {
		order++
		heap.push(event{now + rand.Between(0, maxLatency), order, to})
	}
	for i := range inFlight {
		send(0, i%nodes)
	}
	return func(uint64) int {
		for range eventsPerSlice {
			e := heap.pop()
			send(e.at, (e.to+1)%nodes)
		}
		return eventsPerSlice
	}
}

// relay passes each message on to the next node.
type relay struct{ env *sim.Env }

func (r *relay) Receive(_ sim.ID, message any) { r.env.Send(r.env.ID()%nodes+1, message) }
func (r *relay) Timer(int)                     {}

// wires is a network that only takes time.
type wires struct {
	world *kernel.Sim
	rand  sim.Rand
}

func (w *wires) Route(from *kernel.Instance, to sim.ID, typ trace.Name, body any) {
	w.world.Transmit(&kernel.Packet{From: from, To: w.world.Instances()[to-1], Body: body, Type: typ}, w.rand.Between(0, maxLatency))
}

// bareKernel runs the same through handlers, with the fingerprint that every run keeps.
func bareKernel(b *testing.B) load {
	world := kernel.New(kernel.Config{Seed: 1, Messages: sim.Messages{Type: func(any) string { return "Token" }}})
	b.Cleanup(world.Close)
	world.SetNetwork(&wires{world, sim.NewRand(1)})
	for id := range sim.FirstNodes(nodes).All() {
		world.Add(id, func(env *sim.Env) sim.Node { return &relay{env} }).Restart()
	}
	for i := range inFlight {
		env := world.Instances()[i%nodes]
		env.Do(func() { env.Node().Receive(0, new(int)) })
	}
	return func(uint64) int {
		before := world.Steps()
		world.Run(sim.Forever, before+eventsPerSlice)
		return world.Steps() - before
	}
}
