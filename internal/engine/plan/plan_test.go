package plan_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

const ms = time.Millisecond

// A pinger sends its instance's name to every other node every 10 ms, and leads epoch k at 100k ms if it is node k.
type pinger struct {
	env   *sim.Env
	heard func(from, to string)
}

func (p pinger) Receive(_ sim.ID, message any) { p.heard(message.(string), p.env.Name()) }

func (p pinger) Timer(int) {
	if id := p.env.ID(); p.env.Now() == time.Duration(id)*100*ms {
		p.env.Leads(uint64(id))
	}
	for id := range (sim.FirstNodes(3) &^ sim.SetOf(p.env.ID())).All() {
		p.env.Send(id, p.env.Name())
	}
	p.env.SetTimer(0, 10*ms)
}

// heardAt returns who hears whom, as "12" for n1 to n2, in the round of pings at some time.
func heardAt(t *testing.T, at time.Duration, list ...faults.Fault) string {
	var running *plan.Plan
	leaders := roster.New(3, 3)
	s := kernel.New(kernel.Config{Observe: func(e *kernel.Instance, o *trace.Observation) {
		leaders.Observe(e.ID(), o)
		running.Observe(e, o)
	}})
	defer s.Close()
	var heard []string
	vocabulary := plan.Vocabulary{Nodes: 3, Byzantine: sim.SetOf(1), Lies: []faults.Lie{
		{Name: "boast", Tell: func(*faults.Liar, any) any { return "n9" }},
	}}
	for _, nodes := range []sim.NodeSet{sim.FirstNodes(3), plan.Twins(list, vocabulary.Byzantine)} {
		for id := range nodes.All() {
			s.Add(id, func(e *sim.Env) sim.Node {
				e.SetTimer(0, 10*ms)
				return pinger{e, func(from, to string) {
					if s.Now() > at {
						heard = append(heard, from[1:]+to[1:])
					}
				}}
			})
		}
	}
	for i := range list {
		require.NoError(t, vocabulary.Validate(&list[i]))
	}
	wires := links.New(s, network.Config{Latency: sim.Range{Min: ms, Max: ms}})
	running = plan.Start(plan.World{Vocabulary: vocabulary, Roster: leaders, Stage: &stage.Stage{
		Sim: s, Network: wires, Nodes: s.Envs(), Byzantine: vocabulary.Byzantine, CalmAt: time.Second,
	}}, list)
	s.At(time.Second, 0, func() { running.Calm() })
	s.Run(at+5*ms, 1e6)
	slices.Sort(heard)
	return strings.Join(heard, " ")
}

func TestKinds(t *testing.T) {
	const all = "12 13 21 23 31 32"
	for want, f := range map[string]faults.Fault{
		"13 31":                   {Do: "crash", Node: "n2"},
		"12 21":                   {Do: "pause", Node: "n3", At: 5 * ms},
		"23 32":                   {Do: "isolate", Node: faults.Leader},
		"":                        {Do: "isolate", Node: faults.All},
		"13 23 31 32":             {Do: "cut", From: "n1", To: "n2"},
		"21 23 31 32":             {Do: "one-way", From: "n1", To: faults.Others},
		"12 21 23 32":             {Do: "bridge", Node: "n2", Side: "n1"},
		"12 13 21 31 32":          {Do: "drop", From: "n2", To: "n3", Nth: 5},
		"12 12 13 21 23 31 32 32": {Do: "duplicate", To: "n2", By: ms},
		"13 21 23 31":             {Do: "hold", To: "n2"},
		"12 21 23 31 32":          {Do: "silent", Node: "n1", To: "n3"},
		"13 21 23 31 32 92":       {Do: "lie", How: "boast", Node: "n1", To: "n2"},
		"1a2 1b3 21a 23 31b 32":   {Do: "twin", Node: "n1", Side: "n3"},
	} {
		require.Equal(t, want, heardAt(t, 50*ms, f), f.Do)
		if f.Do != "twin" {
			require.Equal(t, all, heardAt(t, 2*time.Second, f), "the calm phase heals %s", f.Do)
		}
	}
}

func TestTiming(t *testing.T) {
	const all, without2 = "12 13 21 23 31 32", "13 31"
	flap := faults.Fault{Do: "flap", Side: "n2", Every: 100 * ms}
	require.Equal(t, without2, heardAt(t, 50*ms, flap))
	require.Equal(t, all, heardAt(t, 150*ms, flap))
	require.Equal(t, without2, heardAt(t, 250*ms, flap))

	second := faults.Fault{When: "leads", Nth: 2, After: 15 * ms, Do: "isolate", Node: faults.That, For: 50 * ms}
	require.Equal(t, all, heardAt(t, 210*ms, second))
	require.Equal(t, without2, heardAt(t, 220*ms, second))
	require.Equal(t, all, heardAt(t, 270*ms, second))

	chain := []faults.Fault{
		{At: 150 * ms, Do: "pause", Node: "n1", For: ms},
		{Then: true, When: "leads", Do: "pause", Node: faults.That, For: ms},
		{Then: true, After: 25 * ms, Do: "isolate", Node: faults.That},
	}
	require.Equal(t, all, heardAt(t, 220*ms, chain...))
	require.Equal(t, without2, heardAt(t, 250*ms, chain...))

	require.Equal(t, without2, heardAt(t, 2*time.Second, faults.Fault{At: 250 * ms, Do: "crash", Node: faults.Leader, For: sim.Forever}))
	midBroadcast := faults.Fault{At: 45 * ms, When: "sends", On: "n3", Do: "crash", Node: faults.That}
	require.Equal(t, "12 21 31", heardAt(t, 50*ms, midBroadcast))
}

func TestValidate(t *testing.T) {
	v := plan.Vocabulary{Nodes: 3, Clients: 1, Messages: []string{"Vote"}, Marks: []string{"voted"}}
	for want, f := range map[string]faults.Fault{
		`did you mean "partition"`: {Do: "partion"},
		"crash needs node":         {Do: "crash"},
		"crash takes no side":      {Do: "crash", Node: "n1", Side: "n2"},
		"there is no n4":           {Do: "crash", Node: "n4"},
		"needs a node there":       {Do: "crash", Node: "c1"},
		"needs a trigger":          {Do: "crash", Node: faults.That},
		"only a Byzantine node":    {Do: "silent", Node: "n1"},
		`did you mean "Vote"`:      {Do: "drop", Message: "Vot"},
		`did you mean "voted"`:     {Do: "drop", When: "votes"},
	} {
		require.ErrorContains(t, v.Validate(&f), want)
	}
}
