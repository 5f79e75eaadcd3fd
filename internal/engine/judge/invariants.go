package judge

import (
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Invariants checks the safety promises that observations can break, one observation at a time.
type Invariants struct {
	words    checkers.Words
	leaders  claims
	commits  claims
	states   states
	requests requests
	epochs   []claim // each node's present one, if they must rise
}

// NewInvariants returns a checker for a run that has not begun.
func NewInvariants(s *kernel.Sim, words checkers.Words, nodes, clients int) *Invariants {
	none := claims{arena: arena.Of[claim](s.Arenas())}
	return &Invariants{
		words: words.OrDefault(), leaders: none, commits: none,
		states: states{complete: none, first: none}, requests: newRequests(s, nodes, clients),
	}
}

// DemandRisingEpochs turns on the check that no node goes back to an earlier epoch, except by restarting.
func (v *Invariants) DemandRisingEpochs() { v.epochs = v.leaders.arena.Make(len(v.requests.nodes)) }

// Observe judges what an honest node reports in a step of the kernel.
func (v *Invariants) Observe(node sim.ID, step int, o *trace.Observation) *checkers.Violation {
	now := claim{value: o.Args[1], step: int32(step), node: int32(node)}
	switch o.Kind {
	case trace.Enters:
		now.value = o.Args[0]
		return v.entered(now)
	case trace.Leads:
		now.value = uint64(node)
		if first := v.leaders.record(o.Args[0], now); first != nil {
			return v.twoLeaders(o.Args[0], *first, now)
		}
	case trace.Commits:
		if first := v.commits.record(o.Args[0], now); first != nil {
			return v.disagreement(checkers.Agreement, "commit different entries", o.Args[0], *first, now)
		}
	case trace.HasState:
		if o.Args[2] != 0 {
			return v.interimState(o.Args[0], now)
		}
		return v.completeState(o.Args[0], now)
	case trace.Applies:
		now.value = o.Args[0]
		return v.applied(request{o.Peer, o.Args[1]}, now)
	case trace.Restores:
		v.states.interrupt(node)
		v.requests.moveTo(node, o.Args[0], true)
	case trace.Crashes:
		v.states.interrupt(node)
		v.requests.moveTo(node, 0, false)
		if v.epochs != nil {
			v.epochs[node] = claim{}
		}
	}
	return nil
}

func conflict(check string, first, second claim) *checkers.Violation {
	return &checkers.Violation{
		Check: check, Nodes: sim.SetOf(sim.ID(first.node), sim.ID(second.node)), Steps: []int{int(first.step), int(second.step)},
	}
}

func (v *Invariants) twoLeaders(epoch uint64, first, second claim) *checkers.Violation {
	broken := conflict(checkers.ElectionSafety, first, second)
	broken.Epoch = &epoch
	broken.Message = fmt.Sprintf("%s and %s both lead %s %s",
		sim.ID(first.node), sim.ID(second.node), v.words.Epoch, sim.FormatEpoch(epoch))
	return broken
}

func (v *Invariants) entered(now claim) *checkers.Violation {
	if v.epochs == nil {
		return nil
	}
	before := v.epochs[now.node]
	v.epochs[now.node] = now
	if now.value >= before.value {
		return nil
	}
	broken := conflict(checkers.EpochOrder, before, now)
	broken.Epoch = new(before.value)
	broken.Message = fmt.Sprintf("%s goes back from %s %s to %s",
		sim.ID(now.node), v.words.Epoch, sim.FormatEpoch(before.value), sim.FormatEpoch(now.value))
	return broken
}

func (v *Invariants) disagreement(check, how string, index uint64, first, second claim) *checkers.Violation {
	broken := conflict(check, first, second)
	broken.Index = &index
	other := sim.ID(second.node).String()
	if first.node == second.node {
		other = "later " + other + " itself"
	}
	broken.Message = fmt.Sprintf("%s and %s %s at %s %d (%s and %s)",
		sim.ID(first.node), other, how, v.words.Index, index, checkers.ShortDigest(first.value), checkers.ShortDigest(second.value))
	return broken
}
