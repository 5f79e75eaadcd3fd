package judge

import (
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
)

// states knows the service's state at each index. Several requests may share an index, so a state is either
// complete, with all of them applied, or interim, with only so many.
type states struct {
	complete claims
	first    claims             // after the first request at an index
	later    map[uint64][]claim // after the second, the third and so on
	latest   []interim          // by node, until it leaves that index
}

type interim struct {
	index uint64
	state claim
}

// completeState judges a node's state with everything up to an index applied.
func (v *Invariants) completeState(index uint64, now claim) *checkers.Violation {
	earlier := v.states.complete.record(index, now)
	if earlier != nil {
		return v.differentStates(index, *earlier, now)
	}
	// If the state came in a snapshot, whoever took that has applied the whole index, and nobody can have applied more.
	furthest := v.states.furthest(index)
	if furthest.node != 0 && furthest.value != now.value {
		return v.differentStates(index, furthest, now)
	}
	return nil
}

// interimState judges a node's state after the request that it has applied last.
func (v *Invariants) interimState(index uint64, now claim) *checkers.Violation {
	s := &v.states
	if s.latest == nil {
		s.latest = make([]interim, len(v.requests.nodes))
	}
	previous := s.latest[now.node]
	s.latest[now.node] = interim{index, now}
	if previous.state.node != 0 && previous.index < index {
		// Only now is it known that no more requests shared that index.
		if broken := v.completeState(previous.index, previous.state); broken != nil {
			return broken
		}
	}
	applied := len(v.requests.nodes[now.node].batch)
	earlier := s.stakeInterim(index, applied, now)
	if earlier == nil {
		return nil
	}
	broken := v.differentStates(index, *earlier, now)
	if applied > 1 {
		broken.Message += fmt.Sprintf(", after %d of the requests there", applied)
	}
	return broken
}

// stakeInterim records the state after so many requests at an index, and returns the claim that contradicts it, if any.
func (s *states) stakeInterim(index uint64, applied int, now claim) *claim {
	if applied <= 1 {
		return s.first.record(index, now)
	}
	if s.later == nil {
		s.later = map[uint64][]claim{}
	}
	for len(s.later[index]) < applied-1 {
		s.later[index] = append(s.later[index], claim{})
	}
	return s.later[index][applied-2].record(now)
}

// furthest returns the interim state after the most requests at an index, or no claim.
func (s *states) furthest(index uint64) claim {
	if s.latest == nil {
		return claim{}
	}
	later := s.later[index]
	if len(later) > 0 {
		return later[len(later)-1]
	}
	return *s.first.at(index)
}

// interrupt notes a crash or a restore, which may fall between two requests of one index.
func (s *states) interrupt(node sim.ID) {
	if s.latest != nil {
		s.latest[node] = interim{}
	}
}

func (v *Invariants) differentStates(index uint64, first, second claim) *checkers.Violation {
	return v.disagreement(checkers.StateAgreement, "have different states", index, first, second)
}
