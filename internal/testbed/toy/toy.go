package toy

import (
	"errors"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Hostile is text that acts on a page or a terminal that takes it for more than text.
const Hostile = `</script><img src=x onerror=alert(1)>{{data}}` + "\x1b[2J\u009b\n"

// A Flaw is what goes wrong on n2 when it hears from n1 for the third time.
type Flaw int

// The flaws. With none, nodes still answer from copies of their own, which is not linearizable.
const (
	None Flaw = iota
	Panics
	BreaksInvariant
)

// Target returns a target whose nodes pass a message round, each with so many words of noise.
func Target(flaw Flaw, noise int) *scenario.Target {
	return &scenario.Target{
		Name: "toy" + Hostile, Words: checkers.Words{Epoch: Hostile, Leader: Hostile},
		Marks: []scenario.Mark{{Name: "serves", Text: "serves {node} " + Hostile}},
		Messages: sim.Messages{
			Type: func(any) string { return "Gossip" + Hostile }, Describe: func(m any) string { return m.(string) },
		},
		Invariants: []scenario.Invariant{{Name: "quiet", Check: func(nodes []sim.Node) error {
			if n, up := nodes[2].(*node); up && flaw == BreaksInvariant && n.heard == 3 {
				return errors.New(Hostile + "is too loud")
			}
			return nil
		}}},
		Setup: func(*scenario.Config) (scenario.System, error) {
			return scenario.System{Timeout: 100 * time.Millisecond, Start: func(env *sim.Env) sim.Node {
				n := &node{env: env, machine: workload.KV.New(), flaw: flaw, noise: noise}
				env.Entered(1)
				if env.ID() == 1 {
					env.Leads(1)
					n.gossip()
				}
				return n
			}}, nil
		},
	}
}

// Scenario returns a run on two nodes in which, at a time, a read from n2 misses a write to n1.
func Scenario(t *scenario.Target, at time.Duration) *scenario.Scenario {
	s := scenario.New(t)
	s.Nodes, s.Network.Latency, s.Budget = 2, sim.Range{Min: time.Millisecond, Max: time.Millisecond}, 10_000_000
	s.Workload.List = []workload.Op{
		{Client: sim.ClientID(1), At: at, To: 1, Do: "put", Key: Hostile, Value: Hostile},
		{Client: sim.ClientID(2), At: at + 10*time.Millisecond, To: 2, Do: "get", Key: Hostile},
	}
	return s
}

type node struct {
	env          *sim.Env
	machine      workload.Machine
	flaw         Flaw
	noise, heard int
}

func (n *node) Receive(from sim.ID, message any) {
	if r, ok := message.(*workload.Request); ok {
		n.env.Mark("serves", uint64(from))
		n.env.Logf("%s", Hostile)
		workload.Answer(n.env, from, r.Seq, n.machine.Apply(r.Command))
		return
	}
	n.heard++
	if n.heard == 3 && n.flaw == Panics && n.env.ID() == 2 {
		panic(Hostile)
	}
	n.gossip()
}

func (n *node) gossip() {
	words := []byte(Hostile)
	for range n.noise {
		words = fmt.Appendf(words, "%x", n.env.Rand().Uint64())
	}
	n.env.Send(3-n.env.ID(), string(words))
}

func (*node) Timer(int) {}

func (n *node) Describe() []sim.Field {
	return []sim.Field{{Name: "role", Value: Hostile}, {Name: "heard" + Hostile, Value: fmt.Sprint(min(n.heard, 9))}}
}
