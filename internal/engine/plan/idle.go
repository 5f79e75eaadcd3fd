package plan

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
)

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

	passedOn cue // by its first firing, to a fault that follows it
}

// settle credits the action if it has changed anything by now, and reports whether it has.
func (a *action) settle() bool {
	p, backstage := a.plan, hidden.Of(&a.Action)
	if backstage.HasChanged != nil && !backstage.HasChanged() {
		p.outcomes[a.index].why = backstage.Why
		return false
	}
	backstage.HasChanged, p.outcomes[a.index].changed = nil, true
	if a.firing > 0 {
		p.firings[a.firing-1].Changed = true
	}
	if !slices.Contains(p.reached, a.kind) {
		p.reached = append(p.reached, a.kind)
		p.sim.Reach("fault " + a.kind.Name)
	}
	return true
}

// Active reports whether a fault is in force that has changed something.
func (p *Plan) Active() bool { return slices.ContainsFunc(p.inForce, (*action).settle) }

func (p *Plan) settleAll() {
	for _, actions := range [...][]*action{p.inForce, p.awaited} {
		for _, a := range actions {
			a.settle()
		}
	}
}

// Changed reports whether the fault at a place in the plan has changed anything so far.
func (p *Plan) Changed(index int) bool { return p.outcomes[index].changed }

// Reached returns the kinds of the faults that are known to have changed something.
func (p *Plan) Reached() []*faults.Kind { return p.reached }

// Conclude settles what each fault has done, at the end of a run, and returns those that changed nothing.
func (p *Plan) Conclude() (idle []faults.Idle) {
	p.settleAll()
	for index, o := range p.outcomes {
		if o.changed {
			continue
		}
		if idle == nil {
			idle = make([]faults.Idle, 0, len(p.outcomes)-index)
		}
		idle = append(idle, faults.Idle{Index: index, Why: o.why})
	}
	return idle
}
