package faults

import (
	"fmt"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a disk. It can be slow, hang and return errors; a node that stops on such an error is restarted.
// Losing what was synced is outside the model of most protocols, and happens only on request.

var diskKinds = []*Kind{slowDisk, stallDisk, diskError, corrupt, wipe}

func (a *Action) idleWithoutSyncs() {
	a.IdleUnless(a.growsOnNodes((*kernel.Instance).Syncs), "the node made no sync meanwhile")
}

var slowDisk = &Kind{
	Name: "slow-disk", Doc: "make each sync take longer by some time",
	Needs: KeyNode | KeyBy, Takes: KeyFor, Weight: 1, Untimely: true, Slows: slowsBy,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(5*sim.Percent, 50*sim.Percent)
		return drawVictim(d, f)
	},
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		return a.eachInstance(func(e *kernel.Instance) func() { return e.SlowDisk(a.Fault.By) })
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("each sync on %s takes %s longer", list(a.Node), sim.FormatDuration(a.Fault.By))
	},
}

var stallDisk = &Kind{
	Name: "stall-disk", Doc: "let no new sync complete",
	Needs: KeyNode | KeyFor, Weight: 1, Untimely: true, Draw: drawVictim,
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		// A sync is given its end when it is asked for, so the stall must know its own end from the start.
		until := a.Now() + sim.MaxTime
		if a.Fault.For != sim.Forever {
			until = min(a.Now()+a.Fault.For, a.stage().CalmAt)
		}
		for _, e := range a.Node {
			kernel.Of(e).StallDisk(until)
		}
		return func() {} // It lasts, though there is nothing to undo.
	},
	Tell: func(a *Action) string { return a.tellOf("disk", "hangs", "hang") },
}

var diskError = &Kind{
	Name: "disk-error", Doc: "make syncs fail, with the writes still pending (sync) or gone (write)",
	Needs: KeyNode, Takes: KeyFor, Hows: []string{"sync", "write"}, Weight: 1, Fitful: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.How = sim.Pick(d.Rand, "sync", "write")
		return drawVictim(d, f)
	},
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		return a.eachInstance(func(e *kernel.Instance) func() { return e.FailDisk(a.Fault.How == "write") })
	},
	Tell: func(a *Action) string { return a.tellOf("disk", "returns", "return") + " errors" },
}

var corrupt = &Kind{
	Name: "corrupt", Doc: "crash a node and damage data that it had synced",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, OnRequest: true, Whole: true, Kills: true, Draw: drawVictim,
	Start: func(a *Action) func() {
		restart := a.crash(kernel.LoseAll)
		a.changed() // The damage is done even to a node that was down.
		return func() {
			for _, e := range a.Node {
				kernel.Of(e).Corrupt()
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
