package faults

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a process. A crash takes its memory and, depending on how, the writes that it had not synced;
// it restarts when the fault ends. A pause takes only time. A node that is down starts only once
// every crash and every pause of it has ended.

var processKinds = []*Kind{crash, pause}

var crashHows = []string{kernel.LoseAll: "lose", kernel.KeepAll: "keep", kernel.Tear: "tear"}

var crash = &Kind{
	Name: "crash", Doc: "kill a node and restart it later; unsynced writes are lost, kept or torn",
	Needs: KeyNode, Takes: KeyFor, Hows: crashHows, Weight: 6, Whole: true, Kills: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = d.Victim(f)
		f.How = sim.Pick(d.Rand, "", "", "keep", "tear") // Losing all, the default, does the most harm.
		if d.Rand.OneIn(12) {                            // A power failure, after which nobody can fill in what another has lost.
			f.Node = All
		}
		if d.Rand.OneIn(2) { // Back before anyone notices, and in the middle of what it was doing.
			f.For = d.Span(sim.Percent/2, 30*sim.Percent)
		}
		return true
	},
	Start: func(a *Action) func() {
		if a.Fault.How == "" {
			return a.crash(kernel.LoseAll)
		}
		return a.crash(kernel.Loss(slices.Index(crashHows, a.Fault.How)))
	},
	Plainer: asIsolation,
	Tell: func(a *Action) string {
		switch {
		case !a.stage().Processes:
			return tellCrash("", "")(a)
		case a.Fault.How == crashHows[kernel.KeepAll]:
			return a.tellDown(" is killed", " are killed")
		}
		return a.tellDown(" loses power", " lose power")
	},
}

// asIsolation returns the fault that takes the same nodes out of reach, and lets them run on.
func asIsolation(f Fault) []Fault {
	f.Do = isolate.Name
	f.How = ""
	return []Fault{f}
}

// tellCrash returns a Tell that says who crashes and who is down already, and then more of one node, or of several.
func tellCrash(one, several string) func(*Action) string {
	return func(a *Action) string { return a.tellDown(" crashes", " crash") + agree(a.Node, one, several) }
}

// tellDown says who is down already, and how the others go down: one of them, or several.
func (a *Action) tellDown(one, several string) string {
	down := slices.DeleteFunc(slices.Clone(a.Node), (*sim.Env).Up)
	up := stage.Except(a.Node, down)
	var parts []string
	if len(down) > 0 {
		parts = append(parts, list(down)+agree(down, " is kept down", " are kept down"))
	}
	if len(up) > 0 {
		parts = append(parts, list(up)+agree(up, one, several))
	}
	return strings.Join(parts, " and ")
}

// crash kills the action's nodes, and keeps them down until restart is called.
func (a *Action) crash(loss kernel.Loss) (restart func()) {
	if loss != kernel.LoseDisk && !slices.ContainsFunc(a.Node, (*sim.Env).Up) {
		a.IdleUnless(a.growsOnNodes(a.stage().StartsPutOff), "the node was down anyway")
	}
	return a.eachInstance(func(e *kernel.Instance) func() {
		release := a.stage().KeepDown(e)
		e.Crash(loss)
		return release
	})
}

// A Terminator is a node that can be asked to stop, as a process is by SIGTERM.
type Terminator interface{ Terminate() }

// Stop is the kind for targets whose nodes implement [Terminator].
var Stop = &Kind{
	Name: "stop", Doc: "send SIGTERM, and restart the node later; one that still runs by then is killed",
	Needs: KeyNode, Takes: KeyFor, Weight: 4, Fitful: true, Whole: true, Draw: drawVictim,
	Start: func(a *Action) func() {
		Ask(a, Terminator.Terminate)
		return a.eachInstance(func(e *kernel.Instance) func() {
			release, incarnation := a.stage().KeepDown(e), e.Incarnation()
			return func() {
				if e.Incarnation() == incarnation {
					e.Crash(kernel.KeepAll)
				}
				release()
			}
		})
	},
	Plainer: func(f Fault) []Fault {
		f.Do, f.How = crash.Name, crashHows[kernel.KeepAll]
		return []Fault{f}
	},
	Tell: tell("gets SIGTERM", "get SIGTERM"),
}

// drawOneOrSeveral aims at one node, or at several: their timers then run out together, and they act at once.
func drawOneOrSeveral(d *Draw, f *Fault) bool {
	f.Node = sim.Pick(d.Rand, d.Victim(f), Follower, Follower+","+Follower, d.Some(sim.FirstNodes(d.Nodes)), All)
	return true
}

var pause = &Kind{
	Name: "pause", Doc: "freeze a node; its clock runs on and its input waits",
	Needs: KeyNode, Takes: KeyFor, Whole: true, Untimely: true, Draw: drawOneOrSeveral,
	Start: func(a *Action) func() {
		waits := func(e *kernel.Instance) int { return e.HeldUp() + a.stage().StartsPutOff(e) }
		a.IdleUnless(a.growsOnNodes(waits), "the node had nothing to do meanwhile")
		return a.eachInstance(func(e *kernel.Instance) func() {
			release := a.stage().KeepDown(e)
			if !e.Up() {
				return release
			}
			return stage.Both(e.Pause(), release)
		})
	},
	Plainer: asIsolation,
	Tell:    tell("is paused", "are paused"),
}
