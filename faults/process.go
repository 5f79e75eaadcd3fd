package faults

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a process. A crash takes its memory and, depending on how, the writes that it had not synced;
// it restarts when the fault ends. A pause takes only time. A node that is down starts only once
// every crash and every pause of it has ended.

// A life is what the plan knows of one instance's ups and downs.
type life struct {
	keptDown int // by so many faults
	putOff   int // how often they have kept it from starting
}

// keepDown keeps an instance from starting until release is called.
func (p *Plan) keepDown(e *sim.Env) (release func()) {
	p.lives[e.Index()].keptDown++
	return func() {
		p.lives[e.Index()].keptDown--
		p.revive(e)
	}
}

// revive starts an instance that is down, unless something keeps it so.
func (p *Plan) revive(e *sim.Env) {
	if e.Up() {
		return
	}
	if l := &p.lives[e.Index()]; l.keptDown > 0 {
		l.putOff++
		return
	}
	e.Restart()
	for _, a := range p.actions {
		if a.restarted != nil {
			a.restarted(e)
		}
	}
}

func (p *Plan) startsPutOff(e *sim.Env) int { return p.lives[e.Index()].putOff }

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
	if loss != sim.LoseDisk && !slices.ContainsFunc(a.Node, (*sim.Env).Up) {
		a.IdleUnless(a.growsOnNodes(a.startsPutOff), "the node was down anyway")
	}
	return a.Each(func(e *sim.Env) func() {
		release := a.keepDown(e)
		e.Crash(loss)
		return release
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
		waits := func(e *sim.Env) int { return e.HeldUp() + a.startsPutOff(e) }
		a.IdleUnless(a.growsOnNodes(waits), "the node had nothing to do meanwhile")
		return a.Each(func(e *sim.Env) func() {
			release := a.keepDown(e)
			if !e.Up() {
				return release
			}
			return all(e.Pause(), release)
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
		if !a.Prompt(a.Node[0].ID(), a.Fault.How != "write") {
			a.Idle("no client was free, with an operation left to draw")
		}
		return nil
	},
	Tell: func(a *Action) string { return "a client turns to " + list(a.Node) },
}
