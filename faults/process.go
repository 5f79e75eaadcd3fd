package faults

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a process. A crash takes its memory and, depending on how, the writes that it had not synced;
// it restarts when the fault ends. A pause takes only time.

var crashHows = []string{sim.LoseAll: "lose", sim.KeepAll: "keep", sim.Tear: "tear"}

var crash = &Kind{
	Name: "crash", Doc: "kill a node and restart it later; unsynced writes are lost, kept or torn",
	Needs: KeyNode, Takes: KeyFor, Hows: crashHows, Weight: 6, Whole: true, Kills: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node, f.How = d.Victim(f), sim.Pick(d.Rand, "", "", "keep", "tear")
		if d.Rand.OneIn(12) {
			f.Node = All
		}
		if d.Rand.OneIn(2) {
			f.For = d.Span(sim.Percent/2, 30*sim.Percent)
		}
		return true
	},
	Start: func(a *Action) func() { return a.crash(sim.Loss(max(slices.Index(crashHows, a.Fault.How), 0))) },
	Tell:  tellCrash("", ""),
}

// tellCrash returns a Tell that says who crashes and who is down already, and then more of one node, or of several.
func tellCrash(one, several string) func(*Action) string {
	return func(a *Action) string {
		down := slices.DeleteFunc(slices.Clone(a.Node), (*sim.Env).Up)
		up := except(a.Node, down)
		var parts []string
		if len(down) > 0 {
			parts = append(parts, list(down)+agree(down, " is kept down", " are kept down"))
		}
		if len(up) > 0 {
			parts = append(parts, list(up)+agree(up, " crashes", " crash"))
		}
		return strings.Join(parts, " and ") + agree(a.Node, one, several)
	}
}

// agree returns the words that fit the number of some nodes.
func agree(envs []*sim.Env, one, several string) string {
	if setOf(envs).Len() > 1 {
		return several
	}
	return one
}

func (a *Action) crash(loss sim.Loss) (restart func()) {
	return a.Each(func(e *sim.Env) func() {
		a.down[e.Index()]++
		e.Crash(loss)
		return func() {
			a.down[e.Index()]--
			a.revive(e)
		}
	})
}

// drawSleepers aims at one node, or at several: their timers then run out together, and they act at once.
func drawSleepers(d *Draw, f *Fault) bool {
	f.Node = sim.Pick(d.Rand, d.Victim(f), Follower, Follower+","+Follower, d.Some(sim.FirstNodes(d.Nodes)), All)
	return true
}

var pause = &Kind{
	Name: "pause", Doc: "freeze a node; its clock runs on and its input waits",
	Needs: KeyNode, Takes: KeyFor, Whole: true, Draw: drawSleepers,
	Start: func(a *Action) func() {
		if !a.started {
			return a.crash(sim.KeepAll) // It starts late.
		}
		return a.Each(func(e *sim.Env) func() {
			if !e.Up() {
				return func() {}
			}
			return e.Pause()
		})
	},
	Tell: tell("is paused", "are paused"),
}

var request = &Kind{
	Name: "request", Doc: "make an idle client send its next drawn operation to a node at this moment",
	Needs: KeyNode, Hows: []string{"read", "write"},
	Draw: func(d *Draw, f *Fault) bool {
		f.Node, f.How = d.Victim(f), sim.Pick(d.Rand, "read", "write")
		return f.Cued()
	},
	Start: func(a *Action) func() {
		a.Prompt(a.Node[0].ID(), a.Fault.How != "write")
		return nil
	},
	Tell: func(a *Action) string { return "a client turns to " + list(a.Node) },
}
