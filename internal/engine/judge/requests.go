package judge

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

type request struct {
	client sim.ID
	seq    uint64
}

func (r request) String() string { return fmt.Sprintf("request %s#%d", r.client, r.seq) }

// requests knows where each request took effect, and how far each node has applied.
type requests struct {
	sent  [][]sentRequest // by client and number
	arena *arena.Arena[sentRequest]
	count int
	nodes []applier
}

type sentRequest struct {
	effect claim // whose value is the index
	place  int32 // in the history
	failed bool  // its client saw it fail, so it must have no effect
}

// An applier has applied everything below index since it last started, and at index the requests in batch;
// or all of them there, if it got there by a snapshot.
type applier struct {
	index    uint64
	batch    []request
	restored bool
}

func newRequests(s *kernel.Sim, nodes, clients int) requests {
	return requests{arena: arena.Of[sentRequest](s.Arenas()), sent: make([][]sentRequest, clients), nodes: make([]applier, nodes+1)}
}

// Invoked tells the checker that a client has begun its next operation.
func (v *Invariants) Invoked(client sim.ID) {
	sent := &v.requests.sent[client.Client()-1]
	*sent = append(v.requests.arena.Grow(*sent, 1), sentRequest{place: int32(v.requests.count)})
	v.requests.count++
}

// Failed judges a client's word, in a step of the kernel, that its request did not and will not take effect.
func (v *Invariants) Failed(client sim.ID, seq uint64, step int) *checkers.Violation {
	sent := &v.requests.sent[client.Client()-1][seq-1]
	sent.failed = true
	if sent.effect.node == 0 {
		return nil
	}
	broken := v.misapplied(checkers.Validity, request{client, seq}, sent, sent.effect, "which its client later sees fail")
	broken.Steps[1] = step
	return broken
}

func (r *requests) moveTo(node sim.ID, index uint64, restored bool) {
	a := &r.nodes[node]
	a.index, a.batch, a.restored = index, a.batch[:0], restored
}

func (v *Invariants) applied(r request, now claim) *checkers.Violation {
	node, index := sim.ID(now.node), now.value
	k := r.client.Client() - 1
	if k < 0 || k >= len(v.requests.sent) || r.seq-1 >= uint64(len(v.requests.sent[k])) {
		return v.misapplied(checkers.Validity, r, &sentRequest{effect: now, place: -1}, now, "which no client has sent")
	}
	sent, a := &v.requests.sent[k][r.seq-1], &v.requests.nodes[node]
	known := sent.effect.node != 0
	if !known {
		sent.effect = now
	}
	switch {
	case sent.failed:
		return v.misapplied(checkers.Validity, r, sent, now, "which its client saw fail")
	case sent.effect.value != index:
		return v.misapplied(checkers.AtMostOnce, r, sent, now,
			fmt.Sprintf("which took effect at %s %d on %s", v.words.Index, sent.effect.value, sim.ID(sent.effect.node)))
	case index <= a.index && a.restored && known:
		return v.misapplied(checkers.AtMostOnce, r, sent, now, fmt.Sprintf("which its snapshot up to %d already holds", a.index))
	case index < a.index:
		return v.misapplied(checkers.ApplyOrder, r, sent, now, fmt.Sprintf("after %s %d", v.words.Index, a.index))
	case index > a.index:
		v.requests.moveTo(node, index, false)
	case slices.Contains(a.batch, r):
		return v.misapplied(checkers.AtMostOnce, r, sent, now, "for the second time")
	}
	a.batch = append(a.batch, r)
	return nil
}

func (v *Invariants) misapplied(check string, r request, sent *sentRequest, now claim, why string) *checkers.Violation {
	broken := conflict(check, sent.effect, now)
	broken.Index = &now.value
	broken.Message = fmt.Sprintf("at %s %d, %s applies %s, %s", v.words.Index, now.value, sim.ID(now.node), r, why)
	if sent.place >= 0 {
		broken.Operations = []int{int(sent.place)}
	}
	return broken
}
