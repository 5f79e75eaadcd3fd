package unruly

import (
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Targets are named for their flaws. The one named sound has none, and those of the last group only seem to.
var Targets = []*scenario.Target{
	target("sound", func(*node) {}),

	target("map-order", sendInMapOrder),
	target("map-list", listInMapOrder),
	target("map-choice", chooseByMapOrder),
	target("wall-clock", stampWithTime),
	target("clock-jitter", jitterByTime),
	target("random", jitterAtRandom),
	target("counter", numberGlobally),
	target("cache", skipWhatWasSeen),
	target("reuse", reuseBuffer),

	sometimes("panic", divide),
	sometimes("exit", exit),
	sometimes("fatal", giveUp),
	sometimes("own-logger", giveUpAloud),
	sometimes("goexit", leave),
	sometimes("goroutine", panicElsewhere),
	sometimes("overflow", ping),
	sometimes("loop", spin),
	sometimes("block", wait),
	sometimes("storm", storm),
	sometimes("memory", hoard),
	sometimes("leak", leak),
	sometimes("scribble", scribble),
	sometimes("poll", poll),

	target("log", record),
	target("slow", toil),
	target("sleepy", doze),
	target("litter", dropLitter),
	target("weary", tire),
	sometimes("killed", getKilled),
}

// Target returns the one of that name.
func Target(name string) *scenario.Target {
	t, err := scenario.Find(name, Targets...)
	if err != nil {
		panic(err)
	}
	return t
}

// sometimes returns a target that misbehaves only under seeds that end in 3.
func sometimes(name string, flaw func(*node)) *scenario.Target {
	return target(name, func(n *node) {
		if n.seed%10 == 3 {
			flaw(n)
		}
	})
}

func target(name string, flaw func(*node)) *scenario.Target {
	return &scenario.Target{Name: name, Setup: func(c *scenario.Config) (scenario.System, error) {
		return scenario.System{
			Timeout: 100 * time.Millisecond, Deadline: sim.Forever, Excludes: []string{"crash"},
			Start: func(env *sim.Env) sim.Node {
				return &node{env: env, seed: c.Seed, replica: workload.NewReplica(env, c.Service.New()), flaw: flaw}
			},
		}, nil
	}}
}

type node struct {
	env     *sim.Env
	seed    uint64
	replica *workload.Replica
	index   uint64
	flaw    func(*node) // is called for each new request
	buffer  []int64
	kept    [][]byte
}

type note struct {
	Numbers []int64
	Echo    bool
}

func (n *node) Receive(_ sim.ID, message any) {
	switch m := message.(type) {
	case *workload.Request:
		if n.env.ID() != 1 {
			workload.Redirect(n.env, m.Client, m.Seq, 1)
		} else if n.replica.Expect(m) {
			n.flaw(n)
			n.index++
			n.replica.Commit(n.index, m.Entry)
		}
	case note:
		if m.Echo {
			storm(n)
		}
	}
}

func (n *node) Timer(int) {}

func (n *node) tell(to sim.ID, numbers ...int64) { n.env.Send(to, note{Numbers: numbers}) }

// tellIn sends a note now, and sets the timer.
func (n *node) tellIn(after time.Duration) {
	n.tell(2)
	n.env.SetTimer(0, after)
}
