package plan

import (
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// The built-in kinds that the plan or the search knows by more than their fields.
var (
	Crash     = builtIn("crash")
	Pause     = builtIn("pause")
	Isolate   = builtIn("isolate")
	SlowDisk  = builtIn("slow-disk")
	Partition = builtIn("partition")
	Cut       = builtIn("cut")
	OneWay    = builtIn("one-way")
	Drop      = builtIn("drop")
	Duplicate = builtIn("duplicate")
	Delay     = builtIn("delay")
	Hold      = builtIn("hold")
	Jump      = builtIn("jump")
	Request   = builtIn("request")
	Twin      = builtIn("twin")
	Replay    = builtIn("replay")
	Lie       = builtIn("lie")
)

func builtIn(name string) *faults.Kind {
	kind := faults.Named(name)
	if kind == nil {
		panic("there is no built-in fault " + name)
	}
	return kind
}

// ChanceOf returns a network's chance of doing to any message what a kind does to some, or nil if it has none.
func ChanceOf(k *faults.Kind, n *network.Config) *sim.Ratio {
	switch k {
	case Drop:
		return &n.Loss
	case Duplicate:
		return &n.Duplicate
	case Delay:
		return &n.Delay
	}
	return nil
}

// ForIncident returns the fault that does to one message what a rule of another fault did to it.
// For what chance did, that other is the zero Fault.
func ForIncident(cause faults.Fault, i links.Incident) faults.Fault {
	one := faults.Fault{To: faults.Who(i.To), Message: i.Type, Nth: i.Nth, By: i.By}
	if cause.Node != "" { // A Byzantine node did it.
		one.Do, one.How, one.Node = cause.Do, cause.How, faults.Who(i.From)
		return one
	}
	kinds := [...]*faults.Kind{links.Drop: Drop, links.Duplicate: Duplicate, links.Delay: Delay, links.Hold: Hold}
	one.Do, one.From = kinds[i.Action].Name, faults.Who(i.From)
	if i.Action == links.Hold && cause.For != 0 {
		one.For = cause.At + min(cause.For, sim.Forever-cause.At) // It begins at time zero, and ends when its cause does.
	}
	return one
}

// Twins returns the nodes of which a plan needs a second copy.
func Twins(plan []faults.Fault, byzantine sim.NodeSet) (nodes sim.NodeSet) {
	for i := range plan {
		f := &plan[i]
		if f.Do != Twin.Name {
			continue
		}
		for term := range f.Node.Terms() {
			if id, _ := term.Split(); id == 0 {
				return byzantine // A role may come to mean any of them.
			}
		}
		nodes |= f.Node.Named()
	}
	return nodes
}

// Preempt is the name of a kind that targets of whole programs have.
const Preempt = "preempt"
