package faults

import (
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a disk. It can be slow, hang and return errors; a node that stops on such an error is restarted.
// Losing what was synced is outside the model of most protocols, and happens only on request.

func (a *Action) idleWithoutSyncs() {
	a.IdleUnless(a.growsOnNodes((*sim.Env).Syncs), "the node made no sync meanwhile")
}

var slowDisk = &Kind{
	Name: "slow-disk", Doc: "make each sync take longer by some time",
	Needs: KeyNode | KeyBy, Takes: KeyFor, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(5*sim.Percent, 50*sim.Percent)
		return drawVictim(d, f)
	},
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		return a.Each(func(e *sim.Env) func() {
			e.DiskFault().Slow += a.Fault.By
			return func() { e.DiskFault().Slow -= a.Fault.By }
		})
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("each sync on %s takes %s longer", list(a.Node), sim.FormatDuration(a.Fault.By))
	},
}

var stallDisk = &Kind{
	Name: "stall-disk", Doc: "let no new sync complete",
	Needs: KeyNode | KeyFor, Weight: 1, Draw: drawVictim,
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		until := a.Sim.Now() + sim.MaxTime
		if a.Fault.For != sim.Forever {
			until = min(a.Sim.Now()+a.Fault.For, a.CalmAt)
		}
		for _, e := range a.Node {
			e.DiskFault().StallUntil = max(e.DiskFault().StallUntil, until)
		}
		return func() {}
	},
	Tell: func(a *Action) string { return "the disk of " + list(a.Node) + " hangs" },
}

var diskError = &Kind{
	Name: "disk-error", Doc: "make syncs fail, with the writes still pending (sync) or gone (write)",
	Needs: KeyNode, Takes: KeyFor, Hows: []string{"sync", "write"}, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		f.How = sim.Pick(d.Rand, "sync", "write")
		return drawVictim(d, f)
	},
	Start: func(a *Action) func() {
		a.idleWithoutSyncs()
		return a.Each(func(e *sim.Env) func() {
			a.failDisk(e)
			return func() {
				e.DiskFault().FailSync, e.DiskFault().FailWrite = false, false
				for other := range a.overlapping(e) {
					if other.kind == a.kind {
						other.failDisk(e)
					}
				}
			}
		})
	},
	Tell: func(a *Action) string { return "the disk of " + list(a.Node) + " returns errors" },
}

func (a *Action) failDisk(e *sim.Env) {
	if a.Fault.How == "write" {
		e.DiskFault().FailWrite = true
	} else {
		e.DiskFault().FailSync = true
	}
}

var corrupt = &Kind{
	Name: "corrupt", Doc: "crash a node and damage data that it had synced",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, OnRequest: true, Whole: true, Kills: true, Draw: drawVictim,
	Start: func(a *Action) func() {
		restart := a.crash(sim.LoseAll)
		a.hasChanged = nil // The damage is done even to a node that was down.
		return func() {
			for _, e := range a.Node {
				e.Corrupt()
			}
			restart()
		}
	},
	Tell: tellCrash(", and its synced data is damaged", ", and their synced data is damaged"),
}

var wipe = &Kind{
	Name: "wipe", Doc: "crash a node and erase its disk",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, OnRequest: true, Whole: true, Kills: true, Draw: drawVictim,
	Start: func(a *Action) func() { return a.crash(sim.LoseDisk) },
	Tell:  tellCrash(", and its disk is erased", ", and their disks are erased"),
}
