package faults

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A Kind is one thing that a fault can do.
type Kind struct {
	Name, Doc string
	// Needs are the parameters that a fault must have, and Takes those that it may have. A kind that lasts takes KeyFor.
	Needs, Takes Keys
	Hows         []string // the values of How; the first is the default

	Weight    int  // how often seeds draw it, where 0 counts as 2
	Byzantine bool // only a Byzantine node does this
	OnRequest bool // it is outside the usual fault models, and drawn only when asked for
	Whole     bool // it puts its nodes wholly out of reach, and not only some of their messages
	Kills     bool // it crashes its nodes, and keeps them down while it lasts
	Fitful    bool // its nodes keep failing and coming back while it lasts
	Spares    bool // it has a use for nodes outside the first configuration
	// Untimely says that it only changes when nodes act, and when or whether messages arrive. Such kinds can stand in
	// for each other, so failures that differ only in them are reported as one.
	Untimely bool

	// Draw fills in a fault's parameters. For is already drawn, and may be changed. It reports false if the kind does not fit.
	Draw func(*Draw, *Fault) bool
	// Start does it, and returns what undoes it, or nil if it is over at once.
	// It can be called in the middle of a node's handler: use [Ask] or [sim.Env.Call] to call into a node.
	// A start counts as a change to the run, unless it calls [Action.Idle] or [Action.IdleUnless].
	Start func(*Action) (undo func())
	// Exceeds reports, for a kind that changes clocks, whether a fault breaks a bound on their drift.
	Exceeds func(f *Fault, bound sim.Ratio) bool
	// Plainer returns faults of simpler kinds that may do the same harm as one of this kind. Shrinking tries them in order.
	Plainer func(Fault) []Fault
	// Slows is for a kind under which nodes keep working. It returns by how much a fault slows each message or sync,
	// or [sim.Forever] if it does worse. While that fits in a time-out, progress is due even if the fault never ends.
	Slows func(*Fault) time.Duration
	// Tell puts it in words for the trace and the story, such as "n1 is paused".
	Tell func(*Action) string
}

// Kinds are the kinds of fault that every target has, such as crash, pause, partition, drop, drift and disk-error;
// "simrun list raft" prints them all. Those that are drawn only on request come last.
// Each file of this package lists its own family, so a new kind is written, and listed, in its family's file.
var Kinds = usualFirst(processKinds, partitionKinds, messageKinds, clockKinds, diskKinds, clientKinds, byzantineKinds)

func usualFirst(families ...[]*Kind) []*Kind {
	var usual, onRequest []*Kind
	for _, k := range slices.Concat(families...) {
		if k.OnRequest {
			onRequest = append(onRequest, k)
		} else {
			usual = append(usual, k)
		}
	}
	return append(usual, onRequest...)
}

// Named returns the built-in kind of that name, or nil. A target's own kind can borrow its Start and Tell.
func Named(name string) *Kind {
	for _, k := range Kinds {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Lasts reports whether the kind is in force for a while, and not over at once.
func (k *Kind) Lasts() bool { return (k.Needs|k.Takes)&KeyFor != 0 }
