package faults

import (
	"fmt"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a disk. It can be slow, hang and return errors; a node that stops on such an error is restarted.
// Losing what was synced is outside the model of most protocols, and happens only on request.

var diskKinds = []*Kind{slowDisk, stallDisk, diskError, corrupt, wipe}

// impair puts a fault in force on the disks of the action's nodes.
func (a *Action) impair(f kernel.DiskFault, why string) (undo func()) {
	f.Path = a.Fault.Path
	a.IdleUnless(func() bool { return f.Acted > 0 }, why)
	return a.eachInstance(func(e *kernel.Instance) func() { return e.Impair(&f) })
}

const noSync = "the node made no sync meanwhile"

// forPath returns the words that limit a fault to its files, if it has any.
func (a *Action) forPath() string {
	if a.Fault.Path == "" {
		return ""
	}
	return " for " + a.Fault.Path
}

var slowDisk = &Kind{
	Name: "slow-disk", Doc: "make each sync take longer by some time",
	Needs: KeyNode | KeyBy, Takes: KeyFor | KeyPath, Weight: 1, Untimely: true, Slows: slowsBy,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(5*sim.Percent, 50*sim.Percent)
		return drawDisk(d, f)
	},
	Start: func(a *Action) func() { return a.impair(kernel.DiskFault{Slow: a.Fault.By}, noSync) },
	Tell: func(a *Action) string {
		return fmt.Sprintf("each sync on %s takes %s longer%s", list(a.Node), sim.FormatDuration(a.Fault.By), a.forPath())
	},
}

var stallDisk = &Kind{
	Name: "stall-disk", Doc: "let no new sync complete",
	Needs: KeyNode | KeyFor, Takes: KeyPath, Weight: 1, Untimely: true, Draw: drawDisk,
	Start: func(a *Action) func() {
		// A sync is given its end when it is asked for, so the stall must know its own end from the start.
		until := a.Now() + sim.MaxTime
		if a.Fault.For != sim.Forever {
			until = min(a.Now()+a.Fault.For, a.stage().CalmAt)
		}
		return a.impair(kernel.DiskFault{StallUntil: until}, noSync)
	},
	Tell: func(a *Action) string { return a.tellOf("disk", "hangs", "hang") + a.forPath() },
}

var diskError = &Kind{
	Name: "disk-error", Doc: "make syncs fail, with the writes still pending (sync) or gone (write)",
	Needs: KeyNode, Takes: KeyFor | KeyPath, Hows: []string{"sync", "write"}, Weight: 1, Fitful: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.How = sim.Pick(d.Rand, "sync", "write")
		return drawDisk(d, f)
	},
	Start: func(a *Action) func() {
		return a.impair(kernel.DiskFault{FailSyncs: true, FailWrites: a.Fault.How == "write"}, noSync)
	},
	Tell: func(a *Action) string { return a.tellOf("disk", "returns", "return") + " errors" + a.forPath() },
}

// FullDisk is a kind for targets whose nodes are whole programs.
var FullDisk = &Kind{
	Name: "full-disk", Doc: "make writes fail that need more space",
	Needs: KeyNode, Takes: KeyFor | KeyPath, Weight: 1, Fitful: true, Draw: drawDisk,
	Start: func(a *Action) func() {
		return a.impair(kernel.DiskFault{Full: true}, "the node needed no space meanwhile")
	},
	Tell: func(a *Action) string { return a.tellOf("disk", "is", "are") + " full" + a.forPath() },
}

var corrupt = &Kind{
	Name: "corrupt", Doc: "crash a node and damage data that it had synced",
	Needs: KeyNode, Takes: KeyFor | KeyPath, Weight: 6, OnRequest: true, Whole: true, Kills: true, Draw: drawDisk,
	Start: func(a *Action) func() {
		restart := a.crash(kernel.LoseAll)
		a.changed() // The damage is done even to a node that was down.
		return func() {
			for _, e := range a.Node {
				kernel.Of(e).Corrupt(a.Fault.Path)
			}
			restart()
		}
	},
	Tell: tellCrash(", to find its synced data damaged", ", to find their synced data damaged"),
}

var wipe = &Kind{
	Name: "wipe", Doc: "crash a node and erase its disk",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, OnRequest: true, Whole: true, Kills: true, Draw: drawVictim,
	Start: func(a *Action) func() { return a.crash(kernel.LoseDisk) },
	Tell:  tellCrash(", and its disk is erased", ", and their disks are erased"),
}
