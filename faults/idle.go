package faults

import (
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

// A fault can start and still change nothing, as when a disk fails that is never used. A run is not said to have
// reached such a fault, and whoever wrote it is told.

// An Idle fault is one that changed nothing in a run.
type Idle struct {
	Index int    // in the plan
	Why   string // such as "no message matched"
}

// Why a fault did not start.
const (
	tooLate     = "the calm phase or the end came first"
	notPreceded = "the fault before it never fired"
	notCued     = "the trigger never came"
	fitsNobody  = "a role fitted nobody"
	notFaulty   = "the role fitted no Byzantine node"
)

// An outcome is what has come of one fault of the plan so far.
type outcome struct {
	fired   bool
	changed bool
	why     string // it has not changed anything
}

// Idle says, in a kind's Start, that the action changes nothing, and why.
func (a *Action) Idle(why string) { a.IdleUnless(never, why) }

func never() bool { return false }

// IdleUnless says, in a kind's Start, how to tell whether the action has changed anything so far, and what to say
// if it has not. It is asked until the action ends or, if that is over at once, until the run does.
func (a *Action) IdleUnless(hasChanged func() bool, why string) {
	a.hasChanged, a.outcomes[a.index].why = hasChanged, why
}

// grows returns a test of whether a count has grown since now.
func grows(count func() int) func() bool {
	before := count()
	return func() bool { return count() > before }
}

// growsOnNodes is grows for the sum of a count over the action's nodes.
func (a *Action) growsOnNodes(count func(*sim.Env) int) func() bool {
	return grows(func() (sum int) {
		for _, e := range a.Node {
			sum += count(e)
		}
		return sum
	})
}

// settle credits the action if it has changed anything by now, and reports whether it has.
func (a *Action) settle() bool {
	if a.hasChanged != nil && !a.hasChanged() {
		return false
	}
	a.hasChanged, a.outcomes[a.index].changed = nil, true
	if a.firing > 0 {
		a.firings[a.firing-1].Changed = true
	}
	if !slices.Contains(a.reached, a.kind) {
		a.reached = append(a.reached, a.kind)
		a.Sim.Reach("fault " + a.kind.Name)
	}
	return true
}

// Active reports whether a fault is in force that has changed something.
func (p *Plan) Active() bool { return slices.ContainsFunc(p.actions, (*Action).settle) }

func (p *Plan) settleAll() {
	for _, actions := range [...][]*Action{p.actions, p.awaited} {
		for _, a := range actions {
			a.settle()
		}
	}
}

// Changed reports whether the fault at a place in the plan has changed anything so far.
func (p *Plan) Changed(index int) bool { return p.outcomes[index].changed }

// Reached returns the kinds of the faults that are known to have changed something.
func (p *Plan) Reached() []*Kind { return p.reached }

// Conclude settles what each fault has done, at the end of a run, and returns those that changed nothing.
func (p *Plan) Conclude() (idle []Idle) {
	p.settleAll()
	for index, o := range p.outcomes {
		if o.changed {
			continue
		}
		if idle == nil {
			idle = make([]Idle, 0, len(p.outcomes)-index)
		}
		idle = append(idle, Idle{index, o.why})
	}
	return idle
}
