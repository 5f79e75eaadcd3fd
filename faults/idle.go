package faults

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// A fault can start and still change nothing, as when a disk fails that is never used. A run is not said to have
// reached such a fault, and whoever wrote it is told.

// An Idle fault is one that changed nothing in a run.
type Idle struct {
	Index int    // in the plan
	Why   string // such as "no message matched"
}

// Idle says, in a kind's Start, that the action changes nothing, and why.
func (a *Action) Idle(why string) { a.IdleUnless(never, why) }

func never() bool  { return false }
func always() bool { return true }

// IdleUnless says, in a kind's Start, how to tell whether the action has changed anything so far, and what to say
// if it has not. It is asked until the action ends or, if that is over at once, until the run does.
func (a *Action) IdleUnless(hasChanged func() bool, why string) {
	a.stage().HasChanged, a.stage().Why = hasChanged, why
}

// changed says that the action has changed something, whatever was said before.
func (a *Action) changed() { a.stage().HasChanged = nil }

// grows returns a test of whether a count has grown since now.
func grows(count func() int) func() bool {
	before := count()
	return func() bool { return count() > before }
}

// growsOnNodes is grows for the sum of a count over the action's nodes.
func (a *Action) growsOnNodes(count func(*kernel.Instance) int) func() bool {
	return grows(func() (sum int) {
		for _, e := range a.Node {
			sum += count(kernel.Of(e))
		}
		return sum
	})
}

const wasDown = "the node was down"

// anyRuns returns a test of whether any of some instances has been up since now. Nil stands for everyone.
func anyRuns(envs []*sim.Env) func() bool {
	if envs == nil || slices.ContainsFunc(envs, (*sim.Env).Up) {
		return always
	}
	return grows(func() (sum int) {
		for _, e := range envs {
			sum += kernel.Of(e).Incarnation()
		}
		return sum
	})
}
